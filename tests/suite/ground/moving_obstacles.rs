//! An obstacle that keeps moving is avoided, and changes routes only when it stops or blocks one.

use moonsteer::{Obstacle, ObstacleId, Order, Simulation, Vec3};

use crate::support::*;

fn cart(centre: Vec3) -> Obstacle {
    Obstacle::Circle { centre, radius: 1.5 }
}

/// Keeps the cart swaying about `centre` for so many seconds. Returns the least gap between it and any agent.
fn sway(sim: &mut Simulation, id: ObstacleId, centre: Vec3, seconds: f64) -> f32 {
    let (end, mut least) = (sim.time() + seconds, f32::MAX);
    while sim.time() < end {
        let place = centre + at(0.0, 0.3 * sim.time().sin() as f32);
        sim.move_obstacle(id, cart(place)).unwrap();
        sim.step();
        least = sim
            .agents()
            .map(|it| it.position().distance(place) - 1.5 - it.vehicle().radius)
            .fold(least, f32::min);
    }
    least
}

#[test]
fn agents_go_round_it_without_touching_it_and_seldom_plan_again() {
    let mut sim = traveller(0.4).build().unwrap();
    wall(&mut sim, at(20.0, -9.0), at(20.0, 0.0));
    let id = sim.add_obstacle(cart(at(10.0, 0.0))).unwrap();
    sway(&mut sim, id, at(10.0, 0.0), 0.1);
    let agents = [-0.5, 0.0, 0.9].map(|y| send(&mut sim, at(0.0, y), at(24.0, -5.0)));
    assert!(sway(&mut sim, id, at(10.0, 0.0), 14.0) > 0.01);
    assert!(agents.iter().all(|&agent| position(&sim, agent).distance(at(24.0, -5.0)) < 1.0));
    assert!(sim.telemetry().routes <= 6, "{}", sim.telemetry().routes);
}

#[test]
fn one_that_blocks_a_door_sends_agents_to_the_other_door() {
    let mut sim = traveller(0.4).build().unwrap();
    for (from, to) in [(-40.0, -1.9), (1.9, 10.0), (13.0, 40.0)] {
        wall(&mut sim, at(10.0, from), at(10.0, to));
    }
    let id = sim.add_obstacle(cart(at(10.0, 0.0))).unwrap();
    sway(&mut sim, id, at(10.0, 0.0), 0.1);
    let agent = send(&mut sim, Vec3::ZERO, at(20.0, 0.0));
    sway(&mut sim, id, at(10.0, 0.0), 16.0);
    assert!(position(&sim, agent).distance(at(20.0, 0.0)) < 0.5, "{}", position(&sim, agent));
}

#[test]
fn a_query_sees_it_at_once_and_routes_do_when_it_has_stopped() {
    let mut sim = traveller(0.4).build().unwrap();
    let id = sim.add_obstacle(cart(at(50.0, 9.0))).unwrap();
    let agent = send(&mut sim, Vec3::ZERO, at(60.0, 0.0));
    sway(&mut sim, id, at(50.0, 9.0), 0.2);
    sway(&mut sim, id, at(50.0, 0.0), 0.5);
    let corners = |sim: &Simulation| match sim.agent(agent).unwrap().order() {
        Order::Following(route) => route.corners.len(),
        other => panic!("{other:?}"),
    };
    let straight = corners(&sim);
    assert!(sim.find_route(at(45.0, 0.0), at(55.0, 0.0), 0.4).unwrap().length > 10.3);
    assert!(sim.cast(at(45.0, 0.0), at(55.0, 0.0), 0.0).is_some() && !sim.is_free(at(50.0, 0.0), 0.1));
    run(&mut sim, 1.0);
    assert!(corners(&sim) > straight);
}

#[test]
fn agents_allow_for_where_it_is_going() {
    for (speed, start) in [(0.3, -1.5), (1.0, -3.0), (1.0, -4.5), (2.0, -5.0), (2.0, -7.0)] {
        let mut sim = traveller(0.4).build().unwrap();
        let id = sim.add_obstacle(cart(at(10.0, -20.0))).unwrap();
        let agent = send(&mut sim, Vec3::ZERO, at(24.0, 0.0));
        while position(&sim, agent).x < 23.0 {
            let place = at(10.0, start + speed * sim.time() as f32);
            sim.move_obstacle(id, cart(place)).unwrap();
            sim.step();
            assert!(position(&sim, agent).distance(place) > 1.92 && sim.time() < 7.0, "{speed} {start}");
        }
    }
}
