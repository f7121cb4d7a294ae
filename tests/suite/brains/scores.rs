//! Choice by score.

use moonsteer::{AgentId, Builder, Simulation};

use crate::support::*;

fn scored(extra: &str) -> Builder {
    brain(&format!(
        "local function of(key) return function(me) return me.memory[key] end end
        return brain {{ {extra} states = {{ eat = {{ score = of('eat') }}, drink = {{ score = of('drink') }}, idle = {{ score = 0.2 }} }} }}"
    ))
}

fn choice(sim: &mut Simulation, id: AgentId, eat: f64, drink: f64) -> String {
    sim.set_memory(id, "eat", Some(eat.into())).unwrap();
    sim.set_memory(id, "drink", Some(drink.into())).unwrap();
    run(sim, sim.dt());
    state(sim, id).into()
}

#[test]
fn the_best_wins_ties_go_by_name_and_the_current_state_sticks() {
    let (mut sim, id) = lone(scored(""));
    let choices = [(0.5, 0.5), (0.59, 0.5), (0.61, 0.5), (0.0, 0.0)]
        .map(|(eat, drink)| choice(&mut sim, id, eat, drink));
    assert_eq!(choices, ["drink", "drink", "eat", "idle"]);

    let (mut sim, id) = lone(scored("stickiness = function() return 1 end,"));
    let choices = [(0.0, 0.5), (1.4, 0.5), (1.6, 0.5)].map(|(eat, drink)| choice(&mut sim, id, eat, drink));
    assert_eq!(choices, ["drink", "drink", "eat"]);
}

#[test]
fn a_score_of_nil_is_no_candidate() {
    let (mut sim, id) = lone(scored("").set("it.scores.idle", "0"));
    assert_eq!(history(&mut sim, id, 3), ["0 idle"]);
}

#[test]
fn a_behaviour_file_multiplies_scores_and_an_unknown_key_is_an_error() {
    let with = |scores: &str| {
        scored("")
            .pack_from_memory("more", [("behaviours/it.ron", format!("(script: \"it\",\nscores: {scores})"))])
    };
    let (mut sim, id) = lone(with(r#"{ "eat": 1.5 }"#));
    assert_eq!(choice(&mut sim, id, 0.5, 0.7), "eat");
    let error = with(r#"{ "eet": 1.5 }"#).build().err().unwrap().to_string();
    assert!(error.contains("it.ron:2") && error.contains("`eat`"), "{error}");
}

#[test]
fn a_cooling_child_is_passed_over_and_an_unscored_one_is_left_to_finish() {
    let source = "return brain { on = { hit = function() return 'hurt' end }, states = {
      dash = { score = 2, lasts = 0.2, cooldown = 0.5 }, walk = { score = 1 }, hurt = { lasts = 0.3 } } }";
    let (mut sim, id) = lone(brain(source).dt(0.1));
    assert_eq!(history(&mut sim, id, 6), ["0 dash", "2 walk"]);
    sim.send(id, "hit", None).unwrap();
    assert_eq!(history(&mut sim, id, 5), ["6 hurt", "9 dash"]);
}

#[test]
fn explain_shows_the_chain_scores_timers_cooldowns_and_holders() {
    let folder = Folder::with(&[
        ("behaviours/it.ron", r#"(script: "it", scores: { "wait": 0.5 })"#),
        ("scenes/s.ron", r#"(dt: 0.1, agents: [(name: "first", behaviour: "it"), (name: "second", behaviour: "it")])"#),
        (
            "scripts/brains/it.lua",
            "return brain { start = 'wake', states = { wake = { lasts = 0.1, cooldown = 3, next = 'work' },
              work = { lasts = 5, states = { wait = { score = 1 }, mine = { score = 2, claim = function() return 'shaft', 'pick' end } } } } }",
        ),
    ]);
    let out = folder.moonsteer("run s --steps 4 --explain second").out;
    let last = out.split("step 4").nth(1).unwrap();
    for part in [
        "work > wait",
        "timer: work ends in 4.80 s",
        "score: mine 2.00",
        "score: wait 0.50 + 0.10 stickiness",
        "cooldown: wake for 2.80 s",
        r#"mine asks for "pick" on "shaft"; 1 of 1 held by first (agent 0)"#,
    ] {
        assert!(last.contains(part), "{part}: {last}");
    }
}

#[test]
fn a_state_that_think_names_is_held_against_the_scores() {
    let source = "return brain { think = function(me) return world.time < 0.25 and 'flee' end,
      states = { graze = { score = 1 }, flee = {} } }";
    let (mut sim, id) = lone(brain(source).dt(0.1));
    let states = [(); 5].map(|()| choice(&mut sim, id, 0.0, 0.0));
    assert_eq!(states, ["flee", "flee", "flee", "graze", "graze"]);
}

#[test]
fn a_state_whose_score_turns_nil_is_left_even_with_nowhere_to_go() {
    let source = "return brain { states = { all = { states = {
      eat = { score = function(me) return me.memory.eat > 0 and 1 end } } } } }";
    let (mut sim, id) = lone(brain(source));
    assert_eq!([1.0, 0.0, 1.0].map(|eat| choice(&mut sim, id, eat, 0.0)), ["eat", "all", "eat"]);
}
