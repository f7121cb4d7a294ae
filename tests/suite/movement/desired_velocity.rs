//! What an agent wants, for a game whose animations move the body.

use moonsteer::{AgentId, Simulation, Vec3};

use crate::support::*;

fn desired(sim: &Simulation, id: AgentId) -> Vec3 {
    sim.agent(id).unwrap().desired_velocity()
}

#[test]
fn a_weak_body_wants_its_top_speed_at_once_and_the_other_way_at_once() {
    for extra in ["", "steer_interval: 0.2,"] {
        let ron =
            format!(r#"(script: "go_to", {extra} vehicle: (max_speed: 3, max_force: 1, avoid_horizon: 1))"#);
        let (mut sim, id) = lone(behaviour(&ron));
        for way in [Vec3::X, -Vec3::X, Vec3::Y] {
            sim.set_target(id, position(&sim, id) + way * 500.0).unwrap();
            run(&mut sim, 0.25);
            assert!(desired(&sim, id).distance(way * 3.0) < 0.01, "{}", desired(&sim, id));
            assert!(sim.agent(id).unwrap().velocity().dot(way) < 0.3);
            run(&mut sim, 2.0);
        }
        let before = desired(&sim, id);
        sim.load(&sim.save()).unwrap();
        assert_eq!(desired(&sim, id), before);
    }
}

#[test]
fn one_that_brakes_for_its_goal_never_wants_to_go_back() {
    let (mut sim, id) = lone(traveller(0.3));
    sim.set_target(id, at(9.0, 0.0)).unwrap();
    watch(&mut sim, 8.0, |sim| assert!(desired(sim, id).x > -1e-4, "{}", desired(sim, id)));
    assert!(desired(&sim, id).length() < 1e-3);
}

#[test]
fn walkers_that_a_game_moves_as_they_desire_pass_each_other_and_arrive() {
    let ron = r#"(script: "go_to", vehicle: (max_speed: 2, radius: 0.4, avoid_horizon: 1.5))"#;
    let mut sim = behaviour(ron).build().unwrap();
    let ids = [-6.0, 6.0].map(|x| send(&mut sim, at(x, 0.0), at(-x, 0.0)));
    let mut events = Vec::new();
    for _ in 0..720 {
        let before = ids.map(|id| position(&sim, id));
        events.extend(step(&mut sim));
        for (id, before) in ids.into_iter().zip(before) {
            sim.set_motion(id, before + desired(&sim, id) / 60.0, desired(&sim, id)).unwrap();
        }
        assert!(least_gap(&sim) > 0.78, "{}", least_gap(&sim));
    }
    assert_eq!(emitted(&events, "arrived").len(), 2);
}
