//! Routes through a volume, over and under things.

use moonsteer::glam::{Vec3Swizzles, vec3};
use moonsteer::{Bounds, Builder, Edge, Obstacle, ObstacleOptions, Order, Simulation, Space, Vec3};

use crate::support::*;

fn sky(params: &str) -> Builder {
    let flyer = format!(
        r#"(script: "go_to", vehicle: (radius: 0.4, max_speed: 6, max_force: 14), params: {{ {params} }})"#
    );
    behaviour(&flyer).space(Space::Volume)
}

fn sphere(sim: &mut Simulation, centre: Vec3, radius: f32) {
    sim.add_obstacle(Obstacle::Circle { centre, radius }).unwrap();
}

fn building(sim: &mut Simulation, min: (f32, f32), max: (f32, f32), [low, high]: [f32; 2]) {
    let points = rectangle(min, max);
    sim.add_obstacle_with(Obstacle::Polygon { points }, ObstacleOptions::default().heights(low, high))
        .unwrap();
}

/// Returns the metres that it flew, against the straight line.
fn fly(sim: &mut Simulation, from: Vec3, to: Vec3) -> f32 {
    let id = sim.spawn("it", from).unwrap();
    let places = journey(sim, id, to);
    assert!(
        position(sim, id).distance(to) < 0.3 && sim.telemetry().corrections == 0,
        "{from} {to}: {}",
        sim.telemetry().corrections
    );
    sim.despawn(id).unwrap();
    places.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() / from.distance(to)
}

#[test]
fn it_flies_over_a_sphere_that_fills_its_corridor_and_over_a_long_wall() {
    let mut sim = sky("").build().unwrap();
    [-4.0, 4.0].into_iter().for_each(|y| _ = wall(&mut sim, at(-90.0, y), at(90.0, y)));
    sphere(&mut sim, Vec3::ZERO, 5.0);
    assert!(fly(&mut sim, at(-20.0, 0.0), at(20.0, 0.0)) < 1.08);
    let mut sim = sky("").build().unwrap();
    let fence = Obstacle::Wall { from: at(0.0, -500.0), to: at(0.0, 500.0) };
    sim.add_obstacle_with(fence, ObstacleOptions::default().heights(f32::NEG_INFINITY, 10.0)).unwrap();
    assert!(fly(&mut sim, at(-20.0, 0.0), at(20.0, 0.0)) < 1.2);
}

#[test]
fn it_finds_its_way_through_a_cave_of_spheres() {
    for seed in 0..6 {
        let (mut sim, mut random) = (sky("").build().unwrap(), fastrand::Rng::with_seed(seed));
        // The cave is what is left of a block of rock, round a path that winds in all three directions.
        let mut path = vec![vec3(0.0, 3.0, 3.0)];
        while path[path.len() - 1].x < 15.0 {
            let way = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::Y, -Vec3::Z][random.usize(..5)];
            let next = path[path.len() - 1] + way * 3.0;
            path.extend(
                next.yz().cmpge([3.0; 2].into()).all().then_some(next).filter(|it| it.y.max(it.z) < 13.0),
            );
        }
        let places = (0..8 * 6 * 6u16)
            .map(|it| vec3((it % 8).into(), (it / 8 % 6).into(), (it / 48).into()) * 3.0 - Vec3::X * 3.0);
        places.filter(|place| !path.contains(place)).for_each(|place| sphere(&mut sim, place, 2.05));
        fly(&mut sim, path[0], path[path.len() - 1]);
        assert_eq!(sim.find_route(path[0], vec3(-30.0, 3.0, 3.0), 0.4), None, "{seed}");
    }
}

fn city(params: &str) -> Simulation {
    let bounds = Bounds::new(vec3(-10.0, -10.0, 0.0), vec3(130.0, 130.0, 60.0), Edge::Solid);
    let (mut sim, mut random) = (sky(params).bounds(bounds).build().unwrap(), fastrand::Rng::with_seed(1));
    for (x, y) in (0..36u8).map(|it| (f32::from(it % 6) * 20.0, f32::from(it / 6) * 20.0)) {
        building(&mut sim, (x, y), (x + 15.0, y + 15.0), [0.0, 8.0 + 35.0 * random.f32()]);
    }
    building(&mut sim, (15.0, 40.0), (20.0, 55.0), [4.0, 7.0]);
    sim
}

#[test]
fn it_flies_over_and_between_buildings_and_under_a_bridge() {
    let (mut sim, mut random) = (city(""), fastrand::Rng::with_seed(2));
    assert!(fly(&mut sim, vec3(17.5, 30.0, 2.0), vec3(17.5, 70.0, 5.0)) < 1.02);
    for _ in 0..20 {
        let mut places =
            std::iter::repeat_with(|| vec3(random.f32(), random.f32(), random.f32() / 4.0) * 120.0);
        let [from, to] = [(); 2].map(|()| places.find(|&place| sim.is_free(place, 0.6)).unwrap());
        assert!(fly(&mut sim, from, to) < 1.6, "{from} {to}");
    }
}

#[test]
fn a_building_is_solid_and_can_be_approached() {
    let mut sim = city(r#""approach": true"#);
    let hit = sim.cast(vec3(17.0, 45.0, 50.0), vec3(17.0, 45.0, 1.0), 0.0).unwrap();
    assert!(hit.normal == Vec3::Z && (hit.distance - 43.0).abs() < 1e-3, "{hit:?}");
    assert!(!sim.is_free(vec3(7.0, 7.0, 4.0), 0.1) && sim.is_free(vec3(7.0, 7.0, 50.0), 0.1));
    let [inside, outside] =
        [vec3(47.0, 47.0, 4.0), vec3(-5.0, 7.0, 3.0)].map(|from| send(&mut sim, from, vec3(27.0, 2.0, 3.0)));
    assert_eq!(unreachable(&run(&mut sim, 25.0)), 2);
    for id in [inside, outside] {
        assert!(
            sim.agent(id).unwrap().order() == Order::Unreachable
                && position(&sim, id).distance(vec3(27.0, 0.0, 3.0)) < 1.5,
            "{}",
            position(&sim, id)
        );
    }
}

#[test]
fn a_search_through_the_air_goes_on_across_a_save() {
    let mut limits = untimed();
    limits.route_work = 1000;
    let [mut straight, mut loaded] = [(); 2].map(|()| sky("").limits(limits.clone()).build().unwrap());
    straight.load(&city("").save()).unwrap();
    let id = send(&mut straight, vec3(-5.0, 7.0, 3.0), vec3(117.0, 107.0, 3.0));
    run(&mut straight, 0.1);
    assert_eq!(straight.agent(id).unwrap().order(), Order::Pending);
    loaded.load(&straight.save()).unwrap();
    [&mut straight, &mut loaded].into_iter().for_each(|sim| drop(run(sim, 30.0)));
    assert_eq!(straight.hash(), loaded.hash());
    assert!(position(&loaded, id).x > 20.0, "{:?}", loaded.agent(id).unwrap().order());
}
