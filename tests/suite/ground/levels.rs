//! Floors, stairs and edges. Most of these play in the shipped keep, whose upper floor is at 3 m.

use moonsteer::{
    AgentId, Builder, Error, Level, Link, Obstacle, ObstacleOptions, Region, Simulation, Space, Up, Vec3,
};
use proptest::prelude::*;

use moonsteer::glam::DVec3;

use super::pieces::{Triangles, cut, level_of};
use crate::support::*;

pub fn keep() -> Level {
    Level::read(format!("{ROOT}/examples/scenes/keep.obj")).unwrap()
}

fn upstairs(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 3.0)
}

/// Each quad's corners go round it.
pub fn quads(quads: &[[[f32; 3]; 4]]) -> Level {
    let triangles =
        (0..quads.len() as u32).flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|at| 4 * quad + at)));
    Level::new(
        quads.iter().flatten().map(|&corner| corner.into()).collect::<Vec<_>>(),
        triangles.collect::<Vec<_>>(),
    )
}

/// Between two values of x, from y = -3 to 3, and from one height to another.
pub fn strip((left, low): (f32, f32), (right, high): (f32, f32)) -> [[f32; 3]; 4] {
    [[left, -3.0, low], [right, -3.0, high], [right, 3.0, high], [left, 3.0, low]]
}

fn can_walk(level: Level, goal: Vec3) -> bool {
    let (mut sim, id) = lone(traveller(0.3).level(level));
    sim.set_target(id, goal).unwrap();
    let events = run(&mut sim, 8.0);
    assert_eq!(emitted(&events, "arrived").len() + unreachable(&events), 1);
    position(&sim, id).distance(goal) < 0.3
}

#[test]
fn the_floor_above_is_reached_by_the_stairs_and_height_follows_the_ground() {
    let mut sim = traveller(0.3).level(keep()).build().unwrap();
    let id = sim.spawn("it", at(3.0, -3.0)).unwrap();
    let places = journey(&mut sim, id, upstairs(3.0, -3.0));
    assert!(places.last().unwrap().distance(upstairs(3.0, -3.0)) < 0.15);
    assert!(places.windows(2).all(|pair| (pair[1].z - pair[0].z).abs() < 0.3));
    let on_stairs = places.iter().filter(|place| (4.5..8.0).contains(&place.x) && place.y > 3.9);
    assert!(on_stairs.clone().count() > 30);
    assert!(on_stairs.into_iter().all(|place| (place.z - (place.x - 2.75) / 2.0).abs() < 0.3));
    assert_eq!(sim.telemetry().corrections, 0);
}

#[test]
fn one_level_serves_every_radius_that_fits_its_door() {
    for (radius, fits) in [(0.05, true), (0.85, true), (1.1, false)] {
        let mut sim = traveller(radius).level(keep()).build().unwrap();
        let id = sim.spawn("it", at(-5.0, 4.0)).unwrap();
        sim.set_target(id, at(3.0, -3.0)).unwrap();
        assert_eq!(emitted(&run(&mut sim, 8.0), "arrived").len(), usize::from(fits), "{radius}");
    }
}

#[test]
fn climb_slope_and_headroom_each_decide_what_can_be_walked() {
    let floor = strip((-3.0, 0.0), (4.0, 0.0));
    let step = quads(&[floor, strip((4.0, 0.0), (4.0, 0.4)), strip((4.0, 0.4), (12.0, 0.4))]);
    let ramp = quads(&[floor, strip((4.0, 0.0), (7.0, 2.0)), strip((7.0, 2.0), (12.0, 2.0))]);
    let tunnel = quads(&[strip((-3.0, 0.0), (12.0, 0.0)), strip((4.0, 1.5), (7.0, 1.5))]);
    for (open, shut, height) in [
        (step.clone(), step.climb(0.25), 0.4),
        (ramp.clone(), ramp.slope(0.4), 2.0),
        (tunnel.clone().headroom(1.2), tunnel, 0.0),
    ] {
        let goal = Vec3::new(10.0, 0.0, height);
        assert_eq!((can_walk(open, goal), can_walk(shut, goal)), (true, false), "{goal}");
    }
}

#[test]
fn a_baked_mesh_is_used_as_it_is_though_its_corners_do_not_meet() {
    let bridge = [[4.0, 1.0, 0.0], [8.0, 1.0, 5.0], [8.0, 1.7, 5.0], [4.0, 1.7, 0.0]];
    let level = quads(&[strip((-3.0, 0.0), (4.0, 0.0)), bridge, strip((8.005, 5.0), (12.0, 5.0))]);
    assert!(can_walk(level.clone().baked(true), Vec3::new(10.0, 0.0, 5.0)));
    assert!(!can_walk(level, Vec3::new(10.0, 0.0, 5.0)));
}

#[test]
fn no_speed_or_blow_takes_a_body_over_an_edge_or_to_another_floor() {
    let source = "return brain { steer = function(me) return vec(math.cos(me.id + world.time), math.sin(me.id + world.time)) * 300 end }";
    let builder = brain(source).set("it.vehicle.max_speed", "300").set("it.vehicle.max_force", "3000");
    let mut sim = builder
        .level(quads(&[strip((0.0, 0.0), (20.0, 0.0)), strip((5.0, 2.0), (12.0, 4.0))]))
        .build()
        .unwrap();
    let ids = [0.0, 3.0].map(|z| [(); 8].map(|()| sim.spawn("it", Vec3::new(8.0, 0.0, z)).unwrap()));
    ids.iter().flatten().for_each(|&id| sim.push(id, at(500.0, -90.0)).unwrap());
    watch(&mut sim, 7.0, |sim| {
        let [low, high] = ids.map(|floor| floor.map(|id| position(sim, id)));
        assert!(low.iter().all(|it| (0.0..20.0).contains(&it.x) && it.y.abs() < 3.0 && it.z.abs() < 0.1));
        assert!(high.iter().all(|it| (5.0..12.0).contains(&it.x) && it.y.abs() < 3.0 && it.z > 1.9));
    });
}

#[test]
fn bodies_on_different_floors_neither_touch_nor_avoid_each_other() {
    for (height, is_undisturbed) in [(3.0, true), (0.0, false)] {
        let mut sim = Simulation::builder().level(keep()).build().unwrap();
        let other = sim.spawn("walker", Vec3::new(6.0, -4.0, height)).unwrap();
        let id = sim.spawn("walker", at(2.0, -4.0)).unwrap();
        let places = journey(&mut sim, id, at(10.0, -4.0));
        assert_eq!(
            places.iter().chain([&position(&sim, other)]).all(|place| place.y == -4.0),
            is_undisturbed
        );
    }
}

#[test]
fn casts_and_sight_keep_to_one_floor() {
    let body = "local vision = require('lib.vision')
        local function hit(x1, y1, z1, x2, y2, z2) return world.cast(vec(x1, y1, z1), vec(x2, y2, z2)) end
        assert(math.abs(hit(2, -1, 0, 10, -1, 0) - 3.5) < 0.2, 'the pillar')
        assert(not hit(2, -1, 3, 10, -1, 3), 'over the pillar')
        assert(not hit(-5, 0, 0, 4, 0, 0), 'the door')
        assert(math.abs(hit(4, 0, 3, -5, 0, 3) - 3.6) < 0.2, 'over the door')
        assert(hit(2, -3, 0, 4, -3, 3) and hit(2, -3, 3, 2, -3, 0), 'the ceiling')
        assert(not hit(1, 4.6, 0, 11, 4.6, 3), 'up the stairs')
        assert(world.is_free(vec(6, -1, 3), 0.3) and not world.is_free(vec(6, 4, 9), 0.3))
        assert(not world.is_free(vec(16, 0, 0), 0.3), 'beyond the yard')
        assert(vision.sees(me, vec(4, 0, 0), 20, 7) and not vision.sees(me, vec(4, 0, 3), 20, 7))";
    let (mut sim, _) = lone(
        brain(&format!("return brain {{ think = function(me) {body} me:emit('done') end }}")).level(keep()),
    );
    assert_eq!(emitted(&run(&mut sim, 1.0 / 60.0), "done").len(), 1);
}

#[test]
fn obstacles_and_regions_with_heights_are_on_their_own_floor_alone() {
    for (heights, blocked) in [((0.0, 3.0), [true, false]), ((3.0, 6.0), [false, true])] {
        let mut sim = Simulation::builder().level(keep()).build().unwrap();
        let options = ObstacleOptions::default().heights(heights.0, heights.1);
        sim.add_obstacle_with(Obstacle::Circle { centre: at(6.0, -4.0), radius: 0.6 }, options).unwrap();
        sim.add_region(Region::new("rug", rectangle((1.0, -5.0), (3.0, -3.0))).heights(heights.0, heights.1))
            .unwrap();
        for (z, is_blocked) in [0.0, 3.0].into_iter().zip(blocked) {
            let id = sim.spawn("traveller", Vec3::new(2.0, -4.0, z)).unwrap();
            assert_eq!(sim.agent(id).unwrap().region().is_some(), is_blocked);
            let places = journey(&mut sim, id, Vec3::new(10.0, -4.0, z));
            assert_eq!(places.iter().any(|place| place.y != -4.0), is_blocked, "{heights:?} at {z}");
        }
    }
}

#[test]
fn a_point_goes_to_its_own_floor_or_is_refused() {
    let mut sim = Simulation::builder().level(keep()).build().unwrap();
    for (given, expected) in [
        (Vec3::new(3.0, -3.0, 1.0), at(3.0, -3.0)),
        (Vec3::new(3.0, -3.0, 2.0), at(3.0, -3.0)),
        (Vec3::new(3.0, -3.0, 2.6), upstairs(3.0, -3.0)),
        (Vec3::new(-5.0, 0.0, -4.0), at(-5.0, 0.0)),
        (at(-13.0, 0.0), at(-9.7, 0.0)),
    ] {
        let id = sim.spawn("traveller", given).unwrap();
        sim.step();
        assert!(position(&sim, id).distance(expected) < 0.2, "{given}: {}", position(&sim, id));
    }
    let error = sim.spawn("traveller", at(-20.0, 0.0)).unwrap_err();
    assert!(matches!(&error, Error::Invalid(text) if text.contains("within 5 m")), "{error}");
    let id = sim.spawn("traveller", at(-5.0, 0.0)).unwrap();
    assert!(journey(&mut sim, id, at(-12.0, 3.0)).last().unwrap().distance(at(-9.7, 3.0)) < 0.3);
    sim.set_target(id, at(-30.0, 3.0)).unwrap();
    assert_eq!(unreachable(&run(&mut sim, 0.1)), 1);
}

#[test]
fn a_level_with_no_ground_says_what_to_try() {
    let refusal = |level| Simulation::builder().level(level).build().err().unwrap().to_string();
    let flat = || quads(&[strip((0.0, 0.0), (20.0, 0.0))]);
    for (level, expected) in [
        (flat().up(Up::Y), "up: Z"),
        (flat().scale(0.001), "larger `scale`"),
        (flat().scale(1000.0), "the limit is"),
        (flat().slope(45.0), "radians"),
        (Level::new([], []), "no triangles"),
        (Level::new([Vec3::ZERO], [[0, 0, 1]]), "vertex 1"),
        (Level::new([Vec3::ZERO, Vec3::X, Vec3::NAN], [[0, 1, 2]]), "finite"),
        (Level::new([Vec3::ZERO], [[0, 0, 0]]), "no walkable ground"),
    ] {
        let text = refusal(level);
        assert!(text.contains(expected), "{text}");
    }
    let mut limits = untimed();
    limits.level_triangles = 1;
    assert!(Simulation::builder().limits(limits).level(flat()).build().is_err());
    assert!(Simulation::builder().space(Space::Volume).level(flat()).build().is_err());
}

#[test]
fn a_level_can_be_replaced_under_its_agents() {
    let (mut sim, id) = lone(traveller(0.3));
    sim.set_level(Some(quads(&[strip((-3.0, 2.0), (20.0, 2.0))]))).unwrap();
    assert!((journey(&mut sim, id, at(9.0, 0.0))[0].z - 2.0).abs() < 0.01);
    let hash = sim.hash();
    assert!(sim.set_level(Some(quads(&[strip((50.0, 0.0), (60.0, 0.0))]))).is_err() && sim.hash() == hash);
    sim.set_level(None).unwrap();
    assert!(journey(&mut sim, id, at(9.0, 30.0)).iter().all(|place| place.z == 0.0));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_wall_with_no_thickness_seals_a_floor_at_any_angle_and_the_floor_has_no_holes(
        angle in 0.0..6.3f32,
        (x, y) in (-2.0..2f32, -2.0..2f32),
        slope in 0.0..0.5f32,
    ) {
        let (across, along) = (at(angle.cos(), angle.sin()), at(-angle.sin(), angle.cos()));
        let place = |ahead: f32, aside: f32| at(x, y) + across * ahead + along * aside + Vec3::Z * aside * slope;
        let floor = [(-6.0, -9.0), (6.0, -9.0), (6.0, 9.0), (-6.0, 9.0)].map(|(ahead, aside)| place(ahead, aside).into());
        let wall = [(-9.0, -1.0), (9.0, -1.0), (9.0, 3.0), (-9.0, 3.0)].map(|(aside, up)| (place(0.0, aside) + Vec3::Z * up).into());
        let mut sim = traveller(0.1).level(quads(&[floor, wall])).build().unwrap();
        let id = sim.spawn("it", place(-3.0, -8.0)).unwrap();
        sim.set_target(id, place(3.0, 0.0)).unwrap();
        prop_assert_eq!(unreachable(&step(&mut sim)), 1);
        for aside in [8.0, -8.0] {
            prop_assert!(walked(&journey(&mut sim, id, place(-3.0 + aside / 4.0, aside))) < 16.6);
        }
    }
}

/// Walkers of many sizes, with a ladder, a gate and a region.
fn bustle(builder: Builder) -> Simulation {
    let mut sim = builder.level(keep()).build().unwrap();
    sim.add_link(Link::new("ladder", at(6.0, -7.0), upstairs(6.0, -4.8)).both_ways(true).seconds(0.5))
        .unwrap();
    sim.add_region(Region::new("mud", rectangle((-6.0, -4.0), (-2.0, 4.0))).cost(3.0).speed(0.5)).unwrap();
    let gate = ObstacleOptions::default().lets_through(["it"]);
    sim.add_obstacle_with(Obstacle::Wall { from: at(-8.0, 5.0), to: at(0.0, 5.0) }, gate).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = || Vec3::new(random.f32() * 22.0 - 9.0, random.f32() * 16.0 - 8.0, random.f32() * 3.0);
    for number in 0..60 {
        let id = sim.spawn(["it", "walker"][number % 2], place()).unwrap();
        sim.set_target(id, place()).unwrap();
    }
    sim
}

#[test]
fn a_level_plays_alike_on_any_threads_and_when_it_is_loaded_afresh() {
    let builder = || {
        let mut limits = untimed();
        limits.route_work = 500;
        behaviour(r#"(extends: "walker", tags: ["it"], vary: { "vehicle.radius": 0.5 })"#).limits(limits)
    };
    let (mut unbroken, mut resumed) = (bustle(builder()), bustle(builder().threads(3)));
    for number in 0..400 {
        if number % 20 == 3 {
            let save = resumed.save();
            resumed = builder().threads(2).build().unwrap();
            resumed.load(&save).unwrap();
        }
        if number % 100 == 50 {
            let rock = Obstacle::Circle { centre: at(number as f32 / 30.0 - 4.0, 1.0), radius: 0.5 };
            [&mut unbroken, &mut resumed]
                .into_iter()
                .for_each(|sim| _ = sim.add_obstacle(rock.clone()).unwrap());
        }
        assert!(
            step(&mut unbroken) == step(&mut resumed) && unbroken.hash() == resumed.hash(),
            "step {number}"
        );
    }
    assert!(unbroken.telemetry().routes > 40 && unbroken.telemetry().script_errors == 0);
}

/// Returns a y-up OBJ file's level, halved so many times by upright planes that lie askew.
fn pieces_of(path: &std::path::Path, cuts: u8) -> Vec<Level> {
    let (text, mut vertices, mut whole) = (std::fs::read_to_string(path).unwrap(), Vec::new(), Vec::new());
    for (kind, rest) in text.lines().filter_map(|line| line.split_once(' ')) {
        let numbers =
            || rest.split_whitespace().map(|word| word.split('/').next().unwrap().parse::<f32>().unwrap());
        if kind == "v" {
            let [x, y, z] = Vec3::from_slice(&Vec::from_iter(numbers())).to_array();
            vertices.push(Vec3::new(x, -z, y));
        } else if kind == "f" {
            let corners: Vec<_> = numbers().map(|number| vertices[number as usize - 1]).collect();
            whole.extend((2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]]));
        }
    }
    let halve = |pieces: Vec<Triangles>, round: u8| {
        let middle = |piece: &Triangles| {
            piece.as_flattened().iter().map(|it| it.as_dvec3()).sum::<DVec3>() / (3 * piece.len()) as f64
        };
        pieces
            .iter()
            .flat_map(|piece| cut(piece, middle(piece).as_vec3(), Vec3::X.rotate_z(1.3 * f32::from(round))))
            .collect()
    };
    (0..cuts).fold(vec![whole], halve).iter().map(|piece| level_of(piece)).collect()
}

#[test]
#[ignore = "needs Recast's test levels"]
fn every_benchmark_trip_on_a_level_ends_on_its_floor_and_is_no_longer_than_detours() {
    walk_every_trip("LEVELS", 1.0);
}

#[test]
#[ignore = "needs Recast's dungeon"]
fn every_benchmark_trip_in_the_dungeon_ends_on_its_floor_and_is_within_a_hundredth_of_detours() {
    walk_every_trip("EXPERIMENTS", 1.01);
}

/// Needs the folder that `variable` names to hold OBJ files. Beside each is a `.trips`, whose rows are a
/// start, a goal and the length of Detour's route. Each level is walked whole and in pieces.
fn walk_every_trip(variable: &str, most_mean_length: f32) {
    let files =
        std::fs::read_dir(std::env::var(variable).unwrap()).unwrap().map(|entry| entry.unwrap().path());
    let levels: Vec<_> = files.filter(|path| path.extension().unwrap() == "obj").collect();
    assert!(!levels.is_empty());
    for (path, cuts) in levels.iter().flat_map(|path| [(path, 0), (path, 2), (path, 4)]) {
        let mut sim = traveller(0.3).build().unwrap();
        for (key, piece) in (0..).zip(pieces_of(path, cuts)) {
            // A piece may have nothing but walls.
            piece.bake().iter().for_each(|piece| sim.put_level_piece(key, piece).unwrap());
        }
        let rows = std::fs::read_to_string(path.with_extension("trips")).unwrap();
        let trip = |row: &str| {
            let numbers: Vec<f32> = row.split_whitespace().map(|word| word.parse().unwrap()).collect();
            let (id, goal) =
                (sim.spawn("it", Vec3::from_slice(&numbers)).unwrap(), Vec3::from_slice(&numbers[3..]));
            sim.set_target(id, goal).unwrap();
            (id, goal, numbers[6], vec![position(&sim, id)])
        };
        let mut trips: Vec<(AgentId, Vec3, f32, Vec<Vec3>)> = rows.lines().map(trip).collect();
        let events =
            watch(&mut sim, 90.0, |sim| trips.iter_mut().for_each(|trip| trip.3.push(position(sim, trip.0))));
        let lost: Vec<_> =
            trips.iter().filter(|(id, goal, ..)| position(&sim, *id).distance(*goal) > 0.5).collect();
        let lost: Vec<_> = lost.iter().map(|(id, goal, ..)| (id, position(&sim, *id), goal)).collect();
        let ratios = || trips.iter().map(|(.., length, places)| walked(places) / length);
        let (mean, worst) = (ratios().sum::<f32>() / trips.len() as f32, ratios().fold(0.0, f32::max));
        let corrections = sim.telemetry().corrections;
        println!(
            "{path:?}, {cuts} cuts: {} trips, mean {mean:.3}, worst {worst:.3}, {corrections} corrections",
            trips.len()
        );
        assert!(lost.is_empty() && emitted(&events, "arrived").len() == trips.len(), "{lost:?}");
        assert!(mean <= most_mean_length);
    }
}
