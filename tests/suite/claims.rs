//! States that only so many agents may be in.

use moonsteer::{AgentId, Simulation};

use crate::support::*;

/// Each asks for `use` while its `wants` is set, and leaves when it is not.
fn queue(claim: &str) -> String {
    format!(
        "return brain {{ start = 'wait', states = {{
          wait = {{ think = function(me) return me.memory.wants and 'use' end }},
          use = {{ claim = function(me) return {claim} end, done = function(me) return not me.memory.wants end,
            steer = 'cruise', enter = function(me) me:emit('in') end, exit = function(me) me:emit('out') end }},
        }} }}"
    )
}

fn want(sim: &mut Simulation, ids: &[AgentId], wants: bool) {
    ids.iter().for_each(|&id| sim.set_memory(id, "wants", Some(wants.into())).unwrap());
}

/// Takes a step, and says who is then in `use`.
fn users(sim: &mut Simulation) -> Vec<AgentId> {
    run(sim, sim.dt());
    sim.agents().filter(|agent| agent.state() == Some("use")).map(|agent| agent.id()).collect()
}

#[test]
fn places_go_to_whoever_has_asked_longest_and_then_by_id() {
    let (mut sim, [a, b, c, d, e]) = row(brain(&queue("'door', 'way', 2")));
    want(&mut sim, &[e, d, c], true);
    assert_eq!(users(&mut sim), [c, d]);
    assert!(speed(&sim, c) > 0.0 && speed(&sim, e) == 0.0, "a winner steers in that step");
    want(&mut sim, &[a, b], true);
    assert_eq!(users(&mut sim), [c, d]);
    want(&mut sim, &[c], false);
    assert_eq!(users(&mut sim), [d, e]);
    sim.despawn(d).unwrap();
    assert_eq!(users(&mut sim), [a, e]);
}

#[test]
fn a_request_stands_between_thinks_and_lapses_when_one_does_not_repeat_it() {
    let (mut sim, [a, b, c]) = row(brain(&queue("'door'")).dt(0.1).set("it.think_interval", "1"));
    for id in [a, b, c] {
        want(&mut sim, &[id], true);
        run(&mut sim, 1.0);
    }
    want(&mut sim, &[b], false);
    run(&mut sim, 1.0);
    want(&mut sim, &[b], true);
    run(&mut sim, 1.2);
    sim.despawn(a).unwrap();
    assert_eq!(users(&mut sim), [c]);
}

#[test]
fn subjects_and_names_have_their_own_places_and_nil_refuses() {
    let (mut sim, ids @ [a, b, c, d, e]) = row(brain(&queue("me.target, me.memory.name")));
    want(&mut sim, &ids, true);
    for (id, target) in [(a, e), (b, e), (c, e), (d, a)] {
        sim.set_target(id, target).unwrap();
    }
    sim.set_memory(c, "name", Some("other".into())).unwrap();
    assert_eq!(users(&mut sim), [a, c, d]);
}

#[test]
fn a_refused_child_of_a_sequence_is_tried_in_each_step_while_the_parent_steers() {
    let source = "return brain { states = { trip = { steer = 'cruise', next = 'over', sequence = {
      { name = 'use', claim = function() return 'door' end, lasts = 0.3 } } }, over = {} }, start = 'trip' }";
    let (mut sim, [a, b]) = row(brain(source).dt(0.1).set("it.think_interval", "9"));
    assert_eq!((users(&mut sim), state(&sim, b)), (vec![a], "trip"));
    assert!(speed(&sim, b) > 0.0);
    assert_eq!(history(&mut sim, b, 9), ["3 use", "6 over"]);
}

#[test]
fn a_scored_child_with_no_place_is_passed_over_and_keeps_asking() {
    let source = "return brain { states = {
      use = { score = 2, claim = function() return 'door' end, lasts = 0.3, cooldown = 9 },
      wait = { score = 1, enter = function(me) me:emit('waits') end } } }";
    let (mut sim, [a, b]) = row(brain(source).dt(0.1));
    assert_eq!((said(&step(&mut sim)).as_str(), state(&sim, a), state(&sim, b)), ("waits", "use", "wait"));
    assert_eq!(history(&mut sim, b, 5), ["3 use"]);
}

#[test]
fn a_reload_and_a_save_keep_places_and_the_order_of_the_queue() {
    let source = queue("'door'");
    let folder =
        Folder::with(&[("scripts/brains/it.lua", &source), ("behaviours/it.ron", r#"(script: "it")"#)]);
    let builder = || Simulation::builder().pack(folder.path());
    let (mut sim, [a, b, c]) = row(builder());
    for id in [c, b, a] {
        want(&mut sim, &[id], true);
        assert_eq!(users(&mut sim), [c]);
    }
    let save = sim.save();
    folder.write("scripts/brains/it.lua", source.replace("states = {", "states = { added = {},"));
    sim.reload().unwrap();
    let mut loaded = builder().build().unwrap();
    loaded.load(&save).unwrap();
    for sim in [&mut sim, &mut loaded] {
        assert_eq!(said(&step(sim)), "");
        want(sim, &[c], false);
        assert_eq!(users(sim), [b]);
    }
}
