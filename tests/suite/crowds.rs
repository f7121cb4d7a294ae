use moonsteer::{Event, Obstacle, Simulation, Vec3};

use crate::support::*;

fn walker(recipe: &str, vehicle: &str) -> moonsteer::Builder {
    behaviour(&format!(r#"(script: "{recipe}", vehicle: (radius: 0.5, {vehicle}))"#))
}

fn send(sim: &mut Simulation, from: Vec3, to: Vec3) -> moonsteer::AgentId {
    let id = sim.spawn("it", from).unwrap();
    sim.set_target(id, to).unwrap();
    id
}

#[test]
fn agents_exactly_head_on_pick_sides() {
    let mut sim = walker("arrive", "max_speed: 1.5, avoid_horizon: 2").build().unwrap();
    [-5.0, 5.0].into_iter().for_each(|x| _ = send(&mut sim, at(x, 0.0), at(-x, 0.0)));
    assert_eq!(emitted(&watch(&mut sim, 12.0, |sim| assert!(least_gap(sim) >= 1.0)), "arrived").len(), 2);
}

#[test]
fn a_group_sent_to_one_point_settles_round_it() {
    for (count, vehicle) in [
        (8, "solid: true"),
        (8, "solid: true, avoid_horizon: 2"),
        (40, "solid: true"),
        (40, "solid: true, avoid_horizon: 1"),
    ] {
        let mut sim = walker("go_to", vehicle).build().unwrap();
        for angle in (0..count).map(|number| std::f32::consts::TAU * number as f32 / count as f32) {
            send(&mut sim, at(angle.cos(), angle.sin()) * 10.0, Vec3::ZERO);
        }
        run(&mut sim, if count == 8 { 9.0 } else { 20.0 });
        watch(&mut sim, 3.0, |sim| {
            assert!(least_gap(sim) >= 0.95, "{count} {vehicle}");
            assert!(sim.agents().all(|agent| agent.velocity().length() < 0.01), "{count} {vehicle}");
            assert!(
                sim.agents().all(|agent| agent.position().length() < (count as f32).sqrt()),
                "{count} {vehicle}"
            );
        });
    }
}

#[test]
fn a_goal_under_a_bigger_body_is_reached_at_its_edge() {
    for vehicle in ["solid: true", "avoid_horizon: 2"] {
        let giant = [("behaviours/giant.ron", "(vehicle: (radius: 3, solid: true))")];
        let mut sim = walker("go_to", vehicle).pack_from_memory("giant", giant).build().unwrap();
        sim.spawn("giant", Vec3::ZERO).unwrap();
        let id = send(&mut sim, at(9.0, 0.0), Vec3::ZERO);
        assert_eq!(emitted(&run(&mut sim, 12.0), "arrived").len(), 1, "{vehicle}");
        assert!(speed(&sim, id) < 0.01 && position(&sim, id).length() < 4.1, "{vehicle}");
    }
}

#[test]
fn followers_come_to_rest_behind_a_still_leader() {
    let mut sim = walker("follow_leader", "solid: true").build().unwrap();
    let leader = sim.spawn("player", Vec3::ZERO).unwrap();
    for y in -2..=2i8 {
        let id = sim.spawn("it", at(-8.0, f32::from(y) * 2.0)).unwrap();
        sim.set_target(id, leader).unwrap();
    }
    assert_eq!(emitted(&run(&mut sim, 15.0), "arrived"), []);
    watch(&mut sim, 2.0, |sim| assert!(sim.agents().all(|agent| agent.velocity().length() < 0.01)));
}

#[test]
fn an_agent_gets_past_one_that_stands_beside_a_wall() {
    for side in [-1.0, 1.0] {
        for vehicle in ["solid: true, avoid_horizon: 2", "avoid_horizon: 2", "solid: true"] {
            for (stander, off_wall) in [("player", 0.5), ("player", 0.9), ("it", 0.55)] {
                let mut sim = walker("go_to", &format!("max_speed: 1.5, {vehicle}")).build().unwrap();
                sim.add_obstacle(Obstacle::Wall { from: at(-20.0, 0.0), to: at(20.0, 0.0) }).unwrap();
                let standing = sim.spawn(stander, at(0.0, off_wall * side)).unwrap();
                let id = send(&mut sim, at(-5.0, 0.55 * side), at(5.0, 0.55 * side));
                watch(&mut sim, 20.0, |sim| assert!(least_gap(sim) > 0.87));
                assert!(position(&sim, standing).x < 2.0, "{side} {vehicle}: it was driven along");
                assert!(
                    position(&sim, id).x > 4.85,
                    "{side} {vehicle} {stander} {off_wall}: {}",
                    position(&sim, id)
                );
            }
        }
    }
}

#[test]
fn a_player_is_given_way_to_and_never_pushed() {
    let (mut sim, id) = lone(walker("stop", "solid: true, avoid_horizon: 2"));
    let player = sim.spawn("player", Vec3::ZERO).unwrap();
    sim.set_motion(player, at(-6.0, 0.0), at(2.0, 0.0)).unwrap();
    watch(&mut sim, 6.0, |sim| assert!(least_gap(sim) >= 0.9));
    assert!(position(&sim, player).distance(at(6.0, 0.0)) < 1e-3 && position(&sim, id).y.abs() >= 0.9);
}

#[test]
fn a_crowd_presses_nobody_through_a_wall_or_into_another() {
    let mut sim = walker("seek", "solid: true").build().unwrap();
    sim.add_obstacle(Obstacle::Wall { from: at(5.0, -90.0), to: at(5.0, 90.0) }).unwrap();
    (0..100u8).for_each(|number| {
        _ = send(&mut sim, at(-f32::from(number / 10), f32::from(number % 10) - 4.5) * 1.1, at(9.0, 0.0))
    });
    watch(&mut sim, 8.0, |sim| {
        assert!(sim.agents().all(|agent| agent.position().x <= 4.5));
        assert!(least_gap(sim) > 0.95, "{}", least_gap(sim));
    });
}

#[test]
fn solid_bodies_spawned_on_one_spot_spread_out() {
    let mut sim = walker("stop", "solid: true").build().unwrap();
    (0..100).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
    run(&mut sim, 1.0);
    assert!(least_gap(&sim) > 0.98 && sim.agents().all(|agent| agent.position().length() < 12.0));
}

#[test]
fn pushing_at_a_wall_is_a_stall_and_is_reported_once() {
    let mut sim = walker("seek", "").build().unwrap();
    sim.add_obstacle(Obstacle::Wall { from: at(2.0, -9.0), to: at(2.0, 9.0) }).unwrap();
    let id = send(&mut sim, Vec3::ZERO, at(9.0, 0.0));
    assert_eq!(run(&mut sim, 6.0), [Event::Stalled { agent: id }]);
    assert!(sim.agent(id).unwrap().stalled_for() > 4.0);
}

#[test]
fn each_formation_closes_up_when_a_member_goes() {
    for shape in ["line", "wedge", "ring", "column"] {
        let places = |count: u8, despawn: bool| {
            let mut sim = Simulation::builder().set("soldier.params.shape", shape).build().unwrap();
            let leader = sim.spawn("decoy_wolf", Vec3::ZERO).unwrap();
            let squad: Vec<_> =
                (0..count).map(|number| sim.spawn("soldier", at(-8.0, f32::from(number))).unwrap()).collect();
            squad.iter().for_each(|&id| sim.set_target(id, leader).unwrap());
            run(&mut sim, 10.0);
            if despawn {
                sim.despawn(squad[1]).unwrap();
            }
            run(&mut sim, 15.0);
            sim.agents().map(|agent| agent.position()).collect::<Vec<_>>()
        };
        let (closed, fresh) = (places(5, true), places(4, false));
        assert!(
            closed.iter().zip(&fresh).all(|(a, b)| a.distance(*b) < 0.1),
            "{shape}: {closed:?} {fresh:?}"
        );
    }
}
