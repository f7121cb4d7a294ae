//! What is in an agent's way.

use moonsteer::{Obstruction, Simulation, Spawn, Vec3};

use crate::support::*;

const SOLID: &str = r#"(script: "go_to", vehicle: (radius: 0.5, solid: true, avoid_horizon: 0.7))"#;

/// It has room for one body abreast, and is closed round both ends.
fn corridor() -> Simulation {
    let files =
        [("behaviours/it.ron", SOLID), ("behaviours/crate.ron", "(vehicle: (radius: 0.6, solid: true))")];
    let mut sim = pack(&files).build().unwrap();
    let corners = rectangle((-20.0, -0.7), (20.0, 0.7));
    (0..4).for_each(|side| _ = wall(&mut sim, corners[side], corners[(side + 1) % 4]));
    sim
}

#[test]
fn the_first_is_blocked_by_a_body_and_the_next_queue_behind_it() {
    let mut sim = corridor();
    let blocker = sim.spawn("crate", Vec3::ZERO).unwrap();
    let ids = [-6.0, -8.0, -10.0]
        .map(|x| sim.spawn_with(&Spawn::new("it", at(x, 0.0)).target(at(15.0, 0.0))).unwrap());
    let obstructions = |sim: &Simulation| ids.map(|id| sim.agent(id).unwrap().obstruction());
    run(&mut sim, 0.5);
    assert_eq!(obstructions(&sim), [None; 3]);
    run(&mut sim, 8.0);
    let queueing = |index: usize| Some(Obstruction::Queueing { behind: Some(ids[index]) });
    let (wanted, mut agreed) = ([Some(Obstruction::Blocked { by: blocker }), queueing(0), queueing(1)], 0);
    watch(&mut sim, 10.0, |sim| agreed += usize::from(obstructions(sim) == wanted));
    assert!(agreed > 540, "{agreed} of 600: {:?}", obstructions(&sim));
    sim.despawn(blocker).unwrap();
    run(&mut sim, 20.0);
    assert_eq!(obstructions(&sim)[0], None);
}

#[test]
fn there_may_be_no_way_or_no_route_yet_or_only_a_wall() {
    let mut limits = untimed();
    limits.route_work = 1;
    let mut sim = traveller(0.5).limits(limits).build().unwrap();
    room(&mut sim, 2.0);
    let id = send(&mut sim, at(-30.0, 3.0), at(10.0, 0.0));
    step(&mut sim);
    assert_eq!(sim.agent(id).unwrap().obstruction(), Some(Obstruction::WaitingForRoute));
    wall(&mut sim, at(13.0, -3.0), at(13.0, 3.0));
    run(&mut sim, 10.0);
    assert_eq!(sim.agent(id).unwrap().obstruction(), Some(Obstruction::NoWay));

    let (mut sim, id) = lone(behaviour(r#"(script: "seek")"#));
    wall(&mut sim, at(3.0, -50.0), at(3.0, 50.0));
    sim.set_target(id, at(9.0, 0.0)).unwrap();
    run(&mut sim, 5.0);
    assert_eq!(sim.agent(id).unwrap().obstruction(), Some(Obstruction::Obstacle));
}
