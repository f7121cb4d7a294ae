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

#[test]
fn a_new_behaviour_does_not_put_an_agent_in_a_claimed_state_without_a_place() {
    let free = "return brain { states = { use = {} } }";
    let files = [("scripts/brains/free.lua", free), ("behaviours/free.ron", r#"(script: "free")"#)];
    let mut sim = brain(&queue("'door'")).pack_from_memory("more", files).build().unwrap();
    let ids = [0.0, 2.0, 4.0].map(|x| sim.spawn("free", at(x, 0.0)).unwrap());
    want(&mut sim, &ids, true);
    assert_eq!(users(&mut sim), ids);
    ids.iter().for_each(|&id| sim.set_behaviour(id, "it").unwrap());
    assert_eq!([(); 2].map(|()| users(&mut sim)), [[ids[0]], [ids[0]]]);
}

#[test]
fn a_start_with_a_claim_goes_before_the_scores() {
    let inner = "start = 'use', states = { use = { claim = function() return 'door' end, lasts = 9 }, roam = { score = 1 } }";
    for body in [inner.to_string(), format!("states = {{ outer = {{ {inner} }} }}")] {
        let (mut sim, id) = lone(brain(&format!("return brain {{ {body} }}")));
        assert_eq!(users(&mut sim), [id], "{body}");
    }
}

#[test]
fn of_two_places_that_open_together_it_takes_the_better() {
    let source = "local function of(name, from) return function() return name, name, world.time > 0.75 and 1 or 0 end end
      return brain { states = { idle = { score = 1 }, second = { score = 2, claim = of('a'), enter = function(me) me:emit('wrong') end },
        use = { score = function() return world.time > 0.35 and 3 end, claim = of('b') } } }";
    let (mut sim, id) = lone(brain(source).dt(0.1));
    assert!(emitted(&run(&mut sim, 1.2), "wrong").is_empty());
    assert_eq!(users(&mut sim), [id]);
}
