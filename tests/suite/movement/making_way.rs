//! Who yields to whom, and what happens when nobody will.

use moonsteer::{AgentId, Bounds, Edge, Event, Simulation, Vec3};

use crate::support::*;

const WAYS_TO_KEEP_APART: [&str; 3] =
    ["solid: true", "avoid_horizon: 1.5", "solid: true, avoid_horizon: 1.5"];

/// `it` and `other` both go to their targets.
fn two_kinds(both: &str, it: &str, other: &str) -> Simulation {
    let kind = |own| format!(r#"(script: "go_to", vehicle: (max_speed: 2, {both}, {own}))"#);
    let bounds = Bounds::new(at(-20.0, -20.0), at(20.0, 20.0), Edge::Solid);
    let files = [("behaviours/it.ron", &*kind(it)), ("behaviours/other.ron", &*kind(other))];
    pack(&files).bounds(bounds).build().unwrap()
}

fn post_other(sim: &mut Simulation, place: Vec3) -> (AgentId, Vec3) {
    let id = sim.spawn("other", place).unwrap();
    sim.set_target(id, place).unwrap();
    (id, place)
}

/// A wall along x = 0, with a door of 1 m at each of `doors`, which go upwards.
fn wall_with_doors(sim: &mut Simulation, doors: &[f32]) {
    let jambs = doors.iter().flat_map(|door| [door - 0.5, door + 0.5]);
    let ends: Vec<_> = [-20.0].into_iter().chain(jambs).chain([20.0]).collect();
    ends.chunks(2).for_each(|ends| _ = wall(sim, at(0.0, ends[0]), at(0.0, ends[1])));
}

#[test]
fn an_idle_agent_leaves_the_only_door_and_goes_back_without_arriving_again() {
    for vehicle in WAYS_TO_KEEP_APART {
        for mass in ["mass: 1", "mass: 10, max_force: 120"] {
            let mut sim = two_kinds(vehicle, "", mass);
            wall_with_doors(&mut sim, &[0.0]);
            let (idle, post) = post_other(&mut sim, Vec3::ZERO);
            run(&mut sim, 1.0);
            let id = send(&mut sim, at(-6.0, 0.0), at(6.0, 0.0));
            assert_eq!(emitted(&run(&mut sim, 25.0), "arrived").len(), 1, "{vehicle} {mass}");
            assert!(position(&sim, id).x > 5.8, "{vehicle} {mass}");
            assert!(position(&sim, idle).distance(post) < 0.25, "{vehicle} {mass}");
        }
    }
}

#[test]
fn a_tank_crosses_a_light_crowd_which_closes_behind_it() {
    for vehicle in WAYS_TO_KEEP_APART {
        let mut sim = two_kinds(vehicle, "radius: 1.5, mass: 30, max_force: 200", "radius: 0.3");
        for y in [-4.0, 4.0] {
            wall(&mut sim, at(-20.0, y), at(20.0, y));
        }
        let place = |number: u8| at(f32::from(number / 7), f32::from(number % 7) - 3.0);
        let crowd: Vec<_> = (0..42).map(|number| post_other(&mut sim, place(number))).collect();
        let tank = send(&mut sim, at(-8.0, 0.0), at(14.0, 0.0));
        watch(&mut sim, 20.0, |sim| assert!(position(sim, tank).y.abs() < 1.5, "{vehicle}"));
        assert!(position(&sim, tank).x > 13.8, "{vehicle}: {}", position(&sim, tank));
        run(&mut sim, 20.0);
        assert!(crowd.iter().all(|&(id, post)| position(&sim, id).distance(post) < 0.25), "{vehicle}");
    }
}

#[test]
fn priority_and_then_mass_decide_who_keeps_its_line() {
    let heavy = "mass: 10, max_force: 120";
    for vehicle in WAYS_TO_KEEP_APART {
        for (firm, yielding) in
            [("priority: 1", ""), (heavy, ""), ("priority: 1", heavy), ("", "priority: -1")]
        {
            let mut sim = two_kinds(vehicle, yielding, firm);
            let ids =
                [sim.spawn("other", at(-6.0, 0.0)).unwrap(), send(&mut sim, at(6.0, 0.0), at(-6.0, 0.0))];
            sim.set_target(ids[0], at(6.0, 0.0)).unwrap();
            let mut swerves = [0f32; 2];
            let events = watch(&mut sim, 15.0, |sim| {
                swerves = [0, 1].map(|index| swerves[index].max(position(sim, ids[index]).y.abs()));
            });
            assert_eq!(emitted(&events, "arrived").len(), 2, "{vehicle}: {firm} against {yielding}");
            assert!(
                swerves[0] < 0.2 && swerves[1] > 0.6,
                "{vehicle}: {firm} against {yielding}: {swerves:?}"
            );
        }
    }
}

#[test]
fn a_body_that_will_not_move_is_routed_round_through_another_door() {
    for vehicle in WAYS_TO_KEEP_APART {
        for blocker in ["player", "other"] {
            let mut sim = two_kinds(vehicle, "", "priority: 1");
            wall_with_doors(&mut sim, &[0.0, 7.0]);
            let blocker = sim.spawn(blocker, Vec3::ZERO).unwrap();
            let id = send(&mut sim, at(-5.0, 0.0), at(5.0, 0.0));
            let places = journey(&mut sim, id, at(5.0, 0.0));
            assert!(places.iter().any(|place| place.y > 6.5) && sim.time() < 25.0, "{vehicle}");
            assert!(position(&sim, blocker).length() < 0.3, "{vehicle}");
        }
    }
}

#[test]
fn with_no_other_door_it_stalls_and_goes_on_when_the_body_has_gone() {
    for vehicle in WAYS_TO_KEEP_APART {
        let mut sim = two_kinds(vehicle, "", "");
        wall_with_doors(&mut sim, &[0.0]);
        let player = sim.spawn("player", Vec3::ZERO).unwrap();
        let id = send(&mut sim, at(-5.0, 0.0), at(5.0, 0.0));
        let events = run(&mut sim, 15.0);
        assert!(events.contains(&Event::Stalled { agent: id }), "{vehicle}");
        assert!(unreachable(&events) == 0 && said(&events).is_empty(), "{vehicle}");
        sim.despawn(player).unwrap();
        assert_eq!(said(&run(&mut sim, 8.0)), "arrived", "{vehicle}");
    }
}

#[test]
fn scripts_see_who_is_idle() {
    let (mut sim, id) = lone(brain(
        r#"return brain { steer = "arrive", think = function(me) me.memory.idle = me.idle and 1 or 0 end }"#,
    ));
    sim.set_target(id, at(6.0, 0.0)).unwrap();
    run(&mut sim, 0.5);
    assert_eq!(number(&sim, id, "idle"), 0.0);
    run(&mut sim, 6.0);
    assert_eq!(number(&sim, id, "idle"), 1.0);
}

#[test]
fn two_that_cannot_pass_in_a_lane_do_not_push_each_other_home_for_ever() {
    for vehicle in ["solid: true", "solid: true, avoid_horizon: 1.5"] {
        let mut sim = two_kinds(vehicle, "", "");
        for y in [-0.6, 0.6] {
            wall(&mut sim, at(-20.0, y), at(20.0, y));
        }
        let (idle, post) = post_other(&mut sim, Vec3::ZERO);
        let id = send(&mut sim, at(-6.0, 0.0), at(5.0, 0.0));
        assert_eq!(said(&run(&mut sim, 60.0)), "arrived arrived", "{vehicle}");
        watch(&mut sim, 10.0, |sim| assert!(speed(sim, id).max(speed(sim, idle)) < 0.05, "{vehicle}"));
        sim.despawn(id).unwrap();
        run(&mut sim, 10.0);
        assert!(position(&sim, idle).distance(post) < 0.25, "{vehicle}");
    }
}

#[test]
fn a_crowd_waits_at_a_door_that_is_held_and_goes_through_when_it_is_free() {
    let mut sim = two_kinds("solid: true, avoid_horizon: 1.5", "radius: 0.3", "");
    wall_with_doors(&mut sim, &[0.0]);
    let player = sim.spawn("player", Vec3::ZERO).unwrap();
    for number in 0..16u8 {
        send(&mut sim, at(-4.0 - f32::from(number / 4), f32::from(number % 4) - 1.5), at(9.0, 0.0));
    }
    let (mut events, mut metres) = (run(&mut sim, 20.0), 0.0);
    events.extend(watch(&mut sim, 20.0, |sim| {
        metres += sim.agents().map(|agent| agent.velocity().length()).sum::<f32>() / 60.0;
    }));
    assert!(said(&events).is_empty() && metres / 16.0 < 2.0, "{metres}");
    sim.despawn(player).unwrap();
    assert_eq!(emitted(&run(&mut sim, 30.0), "arrived").len(), 16);
}
