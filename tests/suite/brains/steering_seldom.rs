//! `steer_interval`: agents that run their stacks only now and then.

use moonsteer::{AgentId, Builder, Simulation};

use crate::support::*;

const COUNTING: &str =
    "return brain { start = 'east', on = { turn = function() return 'north' end }, states = {
    east = { steer = function(me) me.memory.calls = (me.memory.calls or 0) + 1 return vec(2, 0) end },
    north = { steer = function() return vec(0, 2) end } } }";

fn every(seconds: &str) -> Builder {
    brain(COUNTING).dt(0.05).set("it.steer_interval", seconds)
}

fn crowd(builder: Builder) -> (Simulation, Vec<AgentId>) {
    let mut sim = builder.build().unwrap();
    let ids = (0..600u16).map(|number| sim.spawn("it", at(0.0, number.into())).unwrap()).collect();
    (sim, ids)
}

#[test]
fn a_crowd_steers_in_turns_and_keeps_its_wish_in_between() {
    let (mut sim, ids) = crowd(every("0.5"));
    let calls = |sim: &Simulation| ids.iter().map(|&id| number(sim, id, "calls")).sum::<f64>();
    step(&mut sim);
    for later in 0..40 {
        assert_eq!(calls(&sim), 600.0 + 60.0 * f64::from(later));
        step(&mut sim);
    }
    let (mut eager, id) = lone(every("0"));
    (0..41).for_each(|_| eager.step());
    assert!(
        ids.iter()
            .all(|&it| (position(&sim, it).x - position(&eager, id).x).abs() < 0.2 && speed(&sim, it) < 2.01)
    );
}

#[test]
fn one_agent_can_be_given_an_interval_and_have_it_taken_away() {
    let (mut sim, [near, far]) = row(every("0"));
    sim.set_steer_interval(far, Some(1.0)).unwrap();
    run(&mut sim, 3.0);
    assert_eq!([near, far].map(|id| number(&sim, id, "calls")), [60.0, 4.0]);
    sim.set_steer_interval(far, None).unwrap();
    run(&mut sim, 1.0);
    assert_eq!(number(&sim, far, "calls"), 24.0);
    let before = sim.hash();
    assert!([-1.0, f64::NAN].iter().all(|&seconds| sim.set_steer_interval(far, Some(seconds)).is_err()));
    assert_eq!(sim.hash(), before);
}

#[test]
fn a_new_state_steers_at_once() {
    let (mut sim, id) = lone(every("60"));
    run(&mut sim, 1.0);
    sim.send(id, "turn", None).unwrap();
    run(&mut sim, 1.0);
    assert!(sim.agent(id).unwrap().velocity().distance(at(0.0, 2.0)) < 0.01);
}

#[test]
fn a_walker_still_arrives_and_comes_to_rest() {
    for seconds in ["0.05", "0.1", "0.25", "1"] {
        let mut sim = Simulation::builder().set("walker.steer_interval", seconds).build().unwrap();
        wall(&mut sim, at(5.0, -3.0), at(5.0, 3.0));
        let id = sim.spawn("walker", at(0.0, 0.0)).unwrap();
        sim.set_target(id, at(10.0, 1.0)).unwrap();
        assert_eq!(emitted(&run(&mut sim, 25.0), "arrived").len(), 1, "{seconds}");
        watch(&mut sim, 3.0, |sim| assert!(speed(sim, id) < 0.01, "{seconds}"));
    }
}

#[test]
fn it_still_collides_in_every_step() {
    let (mut sim, id) = lone(every("60").set("it.vehicle.solid", "true"));
    wall(&mut sim, at(3.0, -5.0), at(3.0, 5.0));
    sim.spawn("it", at(-1.0, 0.0)).unwrap();
    watch(&mut sim, 4.0, |sim| assert!(position(sim, id).x < 2.61 && least_gap(sim) > 0.78));
    assert!(position(&sim, id).x > 2.5 && least_gap(&sim) < 0.82);
}

#[test]
fn threads_saves_and_the_vm_change_nothing() {
    let wandering =
        || brain("return brain { steer = blend { 'wander', 'separation' } }").set("it.steer_interval", "0.2");
    let (mut sim, ids) = crowd(wandering());
    sim.set_steer_interval(ids[5], Some(0.7)).unwrap();
    run(&mut sim, 0.3);
    let save = sim.save();
    run(&mut sim, 1.0);
    for builder in [wandering().threads(3), wandering().compile(false)] {
        let mut resumed = builder.build().unwrap();
        resumed.load(&save).unwrap();
        run(&mut resumed, 1.0);
        assert_eq!(resumed.hash(), sim.hash());
    }
}

#[test]
fn a_scene_sets_it_for_some_agents_and_they_can_be_explained_in_any_step() {
    let scene = r#"(steps: 40, agents: [(name: "far", behaviour: "walker", position: (0, 0), target: Point((9, 0)), set: { "steer_interval": 5 })])"#;
    let ran = Folder::with(&[("scenes/far.ron", scene)]).moonsteer("run far --explain far");
    assert!(ran.code == 0 && ran.out.contains("go_to"), "{ran:?}");
}
