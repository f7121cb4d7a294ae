use moonsteer::{Obstacle, Path, Simulation, Space, Vec3};

use crate::support::*;

fn follower(vehicle: &str, points: &[(f32, f32)]) -> (Simulation, moonsteer::AgentId) {
    let (mut sim, id) = lone(behaviour(&format!(r#"(script: "follow_path", vehicle: ({vehicle}))"#)));
    sim.add_path("way", Path::new(points.iter().map(|&(x, y)| at(x, y)).collect::<Vec<_>>())).unwrap();
    sim.set_path(id, Some("way")).unwrap();
    (sim, id)
}

#[test]
fn a_follower_passes_every_point_in_order_and_stops_at_the_end() {
    let near_itself = [(0.0, 0.0), (10.0, 0.0), (10.0, 4.0), (5.0, 4.0), (5.0, 0.5)];
    let crossing = [(0.0, 0.0), (8.0, 0.0), (8.0, 4.0), (4.0, 4.0), (4.0, -4.0)];
    let repeated = [(0.0, 0.0), (4.0, 0.0), (4.0, 0.0), (4.0, 4.0)];
    let back_again = [(0.0, 0.0), (6.0, 0.0), (0.0, 0.0)];
    for points in [
        &near_itself[..],
        &crossing,
        &repeated,
        &back_again,
        &[(0.0, 0.2), (6.0, 0.0), (6.0, 6.0), (0.0, 0.0)],
        &[(3.0, 3.0)],
    ] {
        let (mut sim, id) = follower("max_speed: 2", points);
        let mut ahead = points.iter().map(|&(x, y)| at(x, y)).peekable();
        let events =
            watch(&mut sim, 20.0, |sim| _ = ahead.next_if(|point| point.distance(position(sim, id)) < 0.8));
        let &(x, y) = points.last().unwrap();
        assert_eq!((ahead.next(), emitted(&events, "arrived").len()), (None, 1), "{points:?}");
        assert!(position(&sim, id).distance(at(x, y)) < 0.11 && speed(&sim, id) < 1e-3, "{points:?}");
    }
}

#[test]
fn a_fast_follower_never_turns_back_for_a_waypoint() {
    let points: Vec<_> = (0..30u8).map(|number| (f32::from(number) * 10.4, 0.0)).collect();
    let (mut sim, id) = follower("max_speed: 50, max_force: 200", &points);
    watch(&mut sim, 10.0, |sim| assert!(sim.agent(id).unwrap().velocity().x >= -1e-4));
    assert!(position(&sim, id).distance(at(301.6, 0.0)) < 0.11);
}

#[test]
fn a_follower_carries_on_when_its_path_is_replaced() {
    let (mut sim, id) = follower("", &[(0.0, 0.0), (40.0, 0.0)]);
    run(&mut sim, 3.0);
    sim.add_path("way", Path::new([at(-20.0, 1.0), at(20.0, 1.0), at(20.0, 9.0)])).unwrap();
    let from = position(&sim, id).x;
    watch(&mut sim, 9.0, |sim| assert!(position(sim, id).x > from));
    assert!(position(&sim, id).distance(at(20.0, 9.0)) < 0.11);
}

#[test]
fn a_follower_climbs_a_path_in_a_volume() {
    let (mut sim, id) = lone(behaviour(r#"(script: "follow_path")"#).space(Space::Volume));
    sim.add_path("up", Path::new([Vec3::ZERO, Vec3::new(5.0, 0.0, 5.0), Vec3::splat(9.0)]).smooth(true))
        .unwrap();
    sim.set_path(id, Some("up")).unwrap();
    run(&mut sim, 10.0);
    assert!(position(&sim, id).distance(Vec3::splat(9.0)) < 0.11);
}

/// Arrives without a touch, and returns the least y on the way.
fn follow_among(steer: &str, points: &[Vec3], obstacle: Obstacle) -> f32 {
    let (mut sim, id) = lone(brain(&format!("return brain {{ steer = {steer} }}")));
    sim.add_obstacle(obstacle).unwrap();
    sim.add_path("way", Path::new(points.to_vec())).unwrap();
    sim.set_path(id, Some("way")).unwrap();
    let mut lowest = 0f32;
    let events = watch(&mut sim, 25.0, |sim| lowest = lowest.min(position(sim, id).y));
    assert_eq!((emitted(&events, "arrived").len(), sim.telemetry().corrections), (1, 0), "{steer}");
    lowest
}

const STACKS: [&str; 3] = [
    "'follow_path'",
    "budget { 'avoid_obstacles', 'follow_path' }",
    "priority { 'avoid_obstacles', 'follow_path' }",
];

#[test]
fn a_follower_goes_round_what_stands_on_its_path() {
    for steer in STACKS {
        for (length, half) in [(2.0, 1.0), (2.0, 3.0), (8.0, 2.0)] {
            let points = vec![at(9.0, -half), at(9.0 + length, -half), at(9.0 + length, half), at(9.0, half)];
            follow_among(steer, &[Vec3::ZERO, at(25.0, 0.0)], Obstacle::Polygon { points });
        }
        follow_among(
            steer,
            &[Vec3::ZERO, at(25.0, 0.0)],
            Obstacle::Circle { centre: at(10.0, 0.0), radius: 3.0 },
        );
        follow_among(
            steer,
            &[Vec3::ZERO, at(25.0, 0.0)],
            Obstacle::Wall { from: at(9.0, -4.0), to: at(9.0, 4.0) },
        );
    }
}

#[test]
fn a_follower_takes_a_corner_that_has_a_wall_beyond_it() {
    for steer in STACKS {
        let wall = Obstacle::Wall { from: at(11.0, -5.0), to: at(11.0, 15.0) };
        assert!(follow_among(steer, &[Vec3::ZERO, at(10.0, 0.0), at(10.0, 10.0)], wall) > -0.1, "{steer}");
    }
}
