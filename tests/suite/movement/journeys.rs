//! A journey that gets no nearer is a stall, and one that is only set back is not.

use moonsteer::{Event, Vec3};

use crate::support::*;

fn stalls(events: &[Event]) -> usize {
    events.iter().filter(|event| matches!(event, Event::Stalled { .. })).count()
}

#[test]
fn a_body_that_circles_its_goal_stalls_until_it_gets_nearer() {
    let source = "return brain { steer = function(me, _, target, own)
        local offset = target.position - me.position
        if me:settle(own, target.position, length(offset), 0.1) then return vec(0, 0) end
        local round = me.memory.is_cured and vec(0, 0) or perpendicular(direction(offset)) * 3
        return round + direction(offset) * (length(offset) - (me.memory.is_cured and 0 or 4))
    end }";
    for extra in ["", "steer_interval: 0.3"] {
        let ron = format!(r#"(script: "it", {extra})"#);
        let (mut sim, id) = lone(pack(&[("scripts/brains/it.lua", source), ("behaviours/it.ron", &ron)]));
        sim.set_target(id, at(4.0, 0.0)).unwrap();
        assert_eq!(stalls(&run(&mut sim, 30.0)), 1, "{extra}");
        assert!(speed(&sim, id) > 2.0 && sim.agent(id).unwrap().stalled_for() > 15.0);
        sim.set_memory(id, "is_cured", Some(true.into())).unwrap();
        run(&mut sim, 3.5);
        assert_eq!(sim.agent(id).unwrap().stalled_for(), 0.0);
    }
}

#[test]
fn a_long_way_round_a_door_that_has_shut_is_no_stall() {
    let (mut sim, id) = lone(traveller(0.3));
    wall(&mut sim, at(20.0, 1.0), at(20.0, 70.0));
    wall(&mut sim, at(20.0, -1.0), at(20.0, -70.0));
    sim.set_target(id, at(24.0, 0.0)).unwrap();
    (0..900).find(|_| step(&mut sim).is_empty() && position(&sim, id).x > 17.0).unwrap();
    wall(&mut sim, at(20.0, -1.0), at(20.0, 1.0));
    let events = run(&mut sim, 70.0);
    assert_eq!((stalls(&events), emitted(&events, "arrived").len()), (0, 1));
}

#[test]
fn a_chase_that_gains_nothing_and_a_walk_that_is_put_back_are_no_stalls() {
    let mut sim = traveller(0.3).build().unwrap();
    let quarry = send(&mut sim, at(9.0, 0.0), at(900.0, 0.0));
    let hunter = sim.spawn("it", Vec3::ZERO).unwrap();
    sim.set_target(hunter, quarry).unwrap();
    let creep = send(&mut sim, at(0.0, 9.0), at(90.0, 9.0));
    for _ in 0..8 {
        assert_eq!(stalls(&run(&mut sim, 5.0)), 0);
        sim.set_motion(creep, at(0.0, 9.0), Vec3::ZERO).unwrap();
    }
}

#[test]
fn a_new_order_that_stalls_too_is_heard_of_too() {
    let (mut sim, id) = lone(behaviour(r#"(script: "arrive")"#));
    wall(&mut sim, at(1.0, -9.0), at(1.0, 9.0));
    for goal in [at(9.0, 0.0), at(19.0, 0.0)] {
        sim.set_target(id, goal).unwrap();
        assert_eq!(stalls(&run(&mut sim, 5.0)), 1);
    }
}

#[test]
fn one_that_slides_along_a_crate_in_the_only_door_stalls_soon_and_one_that_can_go_round_does_not() {
    for (crate_radius, half_door, stalls_expected) in
        [(0.5, 0.6, 1), (0.3, 0.5, 1), (1.0, 1.2, 1), (1.0, 3.0, 0)]
    {
        let box_ron = format!("(vehicle: (solid: true, radius: {crate_radius}))");
        let files = [
            ("behaviours/it.ron", r#"(script: "go_to", vehicle: (solid: true))"#),
            ("behaviours/crate.ron", &box_ron),
        ];
        let bounds = moonsteer::Bounds::new(at(-5.0, -6.0), at(15.0, 6.0), moonsteer::Edge::Solid);
        let mut sim = pack(&files).bounds(bounds).build().unwrap();
        for side in [-1.0, 1.0] {
            wall(&mut sim, at(5.0, side * half_door), at(5.0, side * 6.0));
        }
        send(&mut sim, Vec3::ZERO, at(10.0, 0.0));
        sim.spawn("crate", at(5.0, 0.0)).unwrap();
        assert_eq!(stalls(&run(&mut sim, 8.0)).min(1), stalls_expected, "{crate_radius} in {half_door}");
    }
}
