//! Levels that are baked apart, and put into a world one piece at a time.

use moonsteer::{BakedLevel, Level, Simulation, Vec3};

use crate::support::*;

pub type Triangles = Vec<[Vec3; 3]>;

fn quad([a, b, c, d]: [Vec3; 4]) -> [[Vec3; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

fn floor([left, bottom]: [f32; 2], [right, top]: [f32; 2], z: f32) -> Triangles {
    quad([(left, bottom), (right, bottom), (right, top), (left, top)].map(|(x, y)| Vec3::new(x, y, z))).into()
}

fn sheet(from: Vec3, to: Vec3) -> Triangles {
    quad([from, to, to + Vec3::Z * 2.8, from + Vec3::Z * 2.8]).into()
}

fn block(min: [f32; 2], max: [f32; 2], top: f32) -> Triangles {
    let corners = rectangle(min.into(), max.into());
    let side = |at: usize| {
        let (from, to) = (corners[at], corners[(at + 1) % 4]);
        quad([from, to, to.with_z(top), from.with_z(top)])
    };
    (0..4).flat_map(side).chain(floor(min, max, top)).collect()
}

pub fn level_of(triangles: &[[Vec3; 3]]) -> Level {
    let indices: Vec<_> = (0..triangles.len() as u32).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect();
    Level::new(triangles.as_flattened(), indices)
}

fn baked(triangles: &[[Vec3; 3]]) -> BakedLevel {
    level_of(triangles).bake().unwrap()
}

/// Returns the parts of the triangles on each side of an upright plane through `point`.
pub fn cut(triangles: &[[Vec3; 3]], point: Vec3, normal: Vec3) -> [Triangles; 2] {
    [normal, -normal].map(|normal| {
        let clip = |corners: &[Vec3; 3]| {
            let mut kept = Vec::new();
            for (from, to) in (0..3).map(|at| (corners[at], corners[(at + 1) % 3])) {
                let [before, after] = [from, to].map(|it| (it - point).dot(normal));
                kept.extend((before >= 0.0).then_some(from));
                kept.extend((before * after < 0.0).then(|| from.lerp(to, before / (before - after))));
            }
            Vec::from_iter((2..kept.len()).map(|last| [kept[0], kept[last - 1], kept[last]]))
        };
        triangles.iter().flat_map(clip).collect()
    })
}

fn with_pieces(pieces: &[Triangles]) -> Simulation {
    let mut sim = traveller(0.3).build().unwrap();
    for (key, piece) in (0..).zip(pieces).filter(|(_, piece)| !piece.is_empty()) {
        sim.put_level_piece(key, &baked(piece)).unwrap();
    }
    sim
}

/// A yard with a wall that has a door, stairs beyond that, and a gallery which runs back over the yard.
fn yard() -> Triangles {
    let stairs = (0..15u8)
        .map(f32::from)
        .map(|step| block([14.0 + step * 0.3, 6.0], [14.3 + step * 0.3, 8.0], 0.2 * (step + 1.0)));
    let rest = [
        floor([0.0, 0.0], [22.0, 12.0], 0.0),
        block([9.9, 0.0], [10.1, 2.0], 2.5),
        block([9.9, 3.0], [10.1, 12.0], 2.5),
        floor([18.5, 6.0], [21.0, 11.0], 3.0),
        floor([2.0, 9.0], [18.5, 11.0], 3.0),
    ];
    stairs.chain(rest).flatten().collect()
}

#[test]
fn a_trip_is_the_same_wherever_the_level_is_cut() {
    let trip = |pieces: &[Triangles]| {
        let mut sim = with_pieces(pieces);
        let id = sim.spawn("it", at(3.0, 10.0)).unwrap();
        let places = journey(&mut sim, id, Vec3::new(3.0, 10.0, 3.0));
        assert!(places.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.25) && position(&sim, id).z > 2.9);
        (walked(&places), places.len() as f32)
    };
    let (whole, mut random) = (trip(&[yard()]), fastrand::Rng::with_seed(1));
    let mut cuts = vec![(at(10.0, 2.5), 0.0), (at(16.0, 7.0), 0.0), (at(6.4, 6.4), 0.0)];
    cuts.extend(
        (0..12).map(|_| (at(4.0 + 16.0 * random.f32(), 2.0 + 8.0 * random.f32()), 3.0 * random.f32())),
    );
    for (point, angle) in cuts {
        let halves = cut(&yard(), point, Vec3::X.rotate_z(angle));
        let (metres, steps) =
            trip(halves.map(|half| cut(&half, point, Vec3::Y.rotate_z(angle))).as_flattened());
        assert!(
            (metres / whole.0 - 1.0).abs() < 0.02 && steps < whole.1 * 1.05,
            "{point} {angle}: {metres} {steps} {whole:?}"
        );
    }
}

#[test]
fn a_join_in_open_ground_stops_no_cast() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..8 {
        let (point, angle) = (at(random.f32(), random.f32()), 3.0 * random.f32());
        let halves = cut(&floor([-12.0; 2], [12.0; 2], 0.0), point, Vec3::X.rotate_z(angle));
        let sim = with_pieces(halves.map(|half| cut(&half, point, Vec3::Y.rotate_z(angle))).as_flattened());
        for turn in 0..6u8 {
            let way = Vec3::X.rotate_z(f32::from(turn) / 2.0) * 6.0;
            assert_eq!(sim.cast(way, -way, 4.0), None, "{point} {angle}");
            assert_eq!(
                sim.find_route(point + way, point - way, 0.3).unwrap().corners.len(),
                1,
                "{point} {angle}"
            );
        }
    }
}

#[test]
fn a_wall_or_a_drop_at_a_join_is_not_crossed() {
    let (west, east) = (floor([0.0; 2], [8.0, 8.0], 0.0), floor([8.0, 0.0], [16.0, 8.0], 0.0));
    let wall = |x: f32| sheet(at(x, 0.0), at(x, 8.0));
    let cases = [
        [[west.clone(), wall(8.0)].concat(), east.clone()],
        [west.clone(), [east.clone(), wall(8.0)].concat()],
        [west.clone(), [east, wall(8.1)].concat()],
        [west.clone(), floor([8.0, 0.0], [16.0, 8.0], 0.7)],
        [west, floor([8.6, 0.0], [16.0, 8.0], 0.0)],
    ];
    for pieces in cases {
        let sim = with_pieces(&pieces);
        let (here, there) = (at(2.0, 4.0), Vec3::new(14.0, 4.0, pieces[1][0][0].z));
        assert!(
            sim.is_free(there, 0.3)
                && sim.cast(here, there, 0.0).is_some()
                && sim.cast(there, here, 0.0).is_some()
        );
        assert_eq!(sim.find_route(here, there, 0.1), None);
    }
}

#[test]
fn a_door_that_is_a_quarter_of_a_metre_wider_than_the_body_is_open_in_a_level_of_any_size() {
    let (mut triangles, mut random) = (floor([-1000.0; 2], [1000.0; 2], 0.0), fastrand::Rng::with_seed(3));
    let mut rooms = Vec::new();
    for number in 0..240u8 {
        let place = at(f32::from(number % 16), f32::from(number / 16)) * 110.0 - 850.0 * at(1.0, 1.0)
            + at(random.f32(), random.f32());
        let (angle, thickness) = (
            [0.0, std::f32::consts::FRAC_PI_4, 6.3 * random.f32()][usize::from(number % 3)],
            0.05 + 0.4 * random.f32(),
        );
        let walls = [([-2.0, -2.0], [-0.425, thickness - 2.0]), ([0.425, -2.0], [2.0, thickness - 2.0])];
        let sides = [([-2.2, -2.0], [-2.0, 2.0]), ([2.0, -2.0], [2.2, 2.0]), ([-2.2, 2.0], [2.2, 2.2])];
        let blocks = walls.into_iter().chain(sides).flat_map(|(min, max)| block(min, max, 2.5));
        triangles.extend(blocks.map(|corners| corners.map(|corner| place + corner.rotate_z(angle))));
        rooms.push(place);
    }
    let sim = with_pieces(&[triangles]);
    let shut = |radius| {
        rooms.iter().filter(|&&room| sim.find_route(room + at(5.0, 0.0), room, radius).is_none()).count()
    };
    assert_eq!((shut(0.3), shut(0.5)), (0, rooms.len()));
    // No crack between two patches of ground stands in a room as a wall.
    assert!(rooms.iter().all(|&room| sim.is_free(room, 1.35)));
}

#[test]
fn an_agent_whose_ground_has_gone_waits_where_it_is_and_carries_on_when_it_comes_back() {
    let pieces = [0.0, 10.0, 20.0].map(|x| floor([x, 0.0], [x + 10.0, 6.0], 1.0));
    let mut sim = with_pieces(&pieces);
    let [on_it, before_it] =
        [10.2, 1.0].map(|x| send(&mut sim, Vec3::new(x, 3.0, 1.0), Vec3::new(28.0, 3.0, 1.0)));
    run(&mut sim, 0.2);
    let (piece, place) = (sim.remove_level_piece(1).unwrap(), position(&sim, on_it));
    assert_eq!(unreachable(&run(&mut sim, 3.0)), 1);
    sim.set_motion(on_it, place, Vec3::X).unwrap();
    let place = place + 0.25 * Vec3::X;
    sim.set_motion(on_it, place, Vec3::X).unwrap();
    sim.nudge(on_it, Vec3::X).unwrap();
    sim.step();
    assert!(position(&sim, on_it) == place && sim.agent(on_it).unwrap().is_suspended());
    assert!(!sim.agent(before_it).unwrap().is_suspended() && sim.remove_level_piece(1).is_err());
    let mut loaded = traveller(0.3).build().unwrap();
    loaded.load(&sim.save()).unwrap();
    for sim in [&mut sim, &mut loaded] {
        sim.put_level_piece(1, &piece).unwrap();
        assert_eq!(emitted(&run(sim, 12.0), "arrived").len(), 2);
    }
    assert_eq!(sim.hash(), loaded.hash());
}

#[test]
fn an_agent_goes_on_when_its_piece_is_replaced_by_a_higher_or_a_lower_one() {
    for z in [-1.0, 1.0] {
        let mut sim = with_pieces(&[floor([0.0, 0.0], [10.0, 6.0], 0.0)]);
        let id = send(&mut sim, at(1.0, 3.0), at(9.0, 3.0));
        run(&mut sim, 0.5);
        sim.put_level_piece(0, &baked(&floor([0.0, 0.0], [10.0, 6.0], z))).unwrap();
        run(&mut sim, 6.0);
        assert!(position(&sim, id).distance(Vec3::new(9.0, 3.0, z)) < 0.3, "{}", position(&sim, id));
    }
}

#[test]
fn a_world_that_streams_is_the_same_across_saves_and_rollbacks() {
    let quarters = cut(&yard(), at(8.0, 5.0), at(1.0, 0.2)).map(|half| cut(&half, at(8.0, 5.0), Vec3::Y));
    let thirds = quarters.as_flattened().iter().flat_map(|it| cut(it, at(16.0, 0.0), Vec3::X));
    let pieces: Vec<_> = thirds.filter(|it| !it.is_empty()).map(|it| baked(&it)).collect();
    let meddle = |sim: &mut Simulation, seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let (key, [here, there]) =
            (random.usize(..pieces.len()), [(); 2].map(|()| at(21.0 * random.f32(), 11.0 * random.f32())));
        match random.u8(..8) {
            0 => _ = sim.remove_level_piece(key as u32),
            1..5 => sim.put_level_piece(key as u32, &pieces[key]).unwrap(),
            _ => _ = sim.spawn_with(&moonsteer::Spawn::new("it", here).target(there)),
        }
        (0..6).for_each(|_| sim.step());
    };
    let [mut straight, mut rolling] = [(); 2].map(|()| traveller(0.3).build().unwrap());
    for round in 0..80 {
        let (snapshot, save) = (rolling.snapshot(), rolling.save());
        (0..3).for_each(|wrong| meddle(&mut rolling, 1000 + 3 * round + wrong));
        if round % 10 == 9 {
            rolling = traveller(0.3).build().unwrap();
        }
        if round % 3 == 0 { rolling.load(&save) } else { rolling.restore(&snapshot) }.unwrap();
        [&mut straight, &mut rolling].into_iter().for_each(|sim| meddle(sim, round));
        assert_eq!(rolling.hash(), straight.hash(), "round {round}");
    }
    assert!(straight.telemetry().routes > 20);
}

#[test]
fn baked_ground_is_read_back_whole_or_refused() {
    let (piece, mut sim) = (baked(&yard()), with_pieces(&[floor([0.0; 2], [9.0; 2], 0.0)]));
    let bytes = piece.to_bytes();
    assert_eq!(BakedLevel::from_bytes(&bytes).unwrap(), piece);
    let changed = |at: usize| {
        Vec::from_iter(bytes.iter().enumerate().map(|(place, byte)| byte ^ (u8::from(place == at) * 2)))
    };
    let cases = [
        (&bytes[..9], "cut off"),
        (&bytes[..900], "cut off"),
        (&changed(17), "newer"),
        (&changed(99), "damaged"),
        (b"v 0 0 0", "not baked"),
    ];
    for (bytes, cause) in cases {
        assert!(BakedLevel::from_bytes(bytes).unwrap_err().to_string().contains(cause), "{cause}");
    }
    let before = sim.hash();
    let error = sim.put_level_piece(5, &level_of(&yard()).headroom(1.0).bake().unwrap()).unwrap_err();
    assert!(error.to_string().contains("`headroom` of 1,") && sim.hash() == before, "{error}");
}

/// The file is never regenerated: it stands for the ground that games have shipped.
#[test]
fn ground_that_was_baked_in_the_first_format_opens_with_both_its_floors() {
    let bytes = std::fs::read(format!("{ROOT}/tests/fixtures/format-1.ground")).unwrap();
    let mut sim = Simulation::builder().build().unwrap();
    sim.put_level_piece(0, &BakedLevel::from_bytes(&bytes).unwrap()).unwrap();
    let has_way = |from: [f32; 3], to: [f32; 3]| sim.find_route(from.into(), to.into(), 0.3).is_some();
    assert!(has_way([-19.0, -19.0, 0.0], [15.0, 15.0, 0.0]));
    assert!(has_way([11.0, 11.0, 3.0], [18.0, 18.0, 3.0]));
    assert!(!has_way([0.0, 0.0, 0.0], [15.0, 15.0, 3.0]));
}

#[test]
fn the_command_bakes_a_piece_that_a_scene_puts_in() {
    let scene = r#"(
        steps: 500,
        level: (file: "slab.ground"),
        agents: [(behaviour: "traveller", position: (1, 1), target: Point((17, 5)))],
        timeline: [
            (at: 1, action: PutLevel("east", (file: "slab.obj", up: Z, at: (10, 0, 0)))),
            (at: 8, action: RemoveLevel("east")),
        ],
        expect: [Arrives],
    )"#;
    let slab = "v 0 0 0\nv 10 0 0\nv 10 6 0\nv 0 6 0\nf 1 2 3 4\n";
    let folder = Folder::with(&[("scenes/slab.obj", slab), ("scenes/it.ron", scene)]);
    assert!(folder.moonsteer("bake scenes/slab.obj").err.contains("up: Z"));
    assert_eq!(folder.moonsteer("bake scenes/slab.obj --up Z --out scenes/slab.obj").code, 2);
    assert!(folder.moonsteer("bake scenes/slab.obj --up Z").out.contains("10 by 6 m"));
    let ran = folder.moonsteer("test scenes/it.ron");
    assert_eq!(ran.code, 0, "{ran:?}");
    folder.write("scenes/slab.ground", &std::fs::read(folder.join("scenes/slab.ground")).unwrap()[..60]);
    let error = folder.moonsteer("run scenes/it.ron").err;
    assert!(error.contains("it.ron:3") && error.contains("cut off"), "{error}");
}
