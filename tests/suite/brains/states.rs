//! Trees of states: nesting, sequences, timers and cooldowns. Steps here are a tenth of a second.

use moonsteer::{AgentId, Simulation};

use crate::support::*;

const HELPERS: &str = "local function say(word) return function(me) me:emit(word) end end
local function to(state) return function() return state end end\n";

fn source(body: &str) -> String {
    format!("{HELPERS}return brain {{ {body} }}")
}

fn thinker(body: &str) -> (Simulation, AgentId) {
    lone(brain(&source(body)).dt(0.1))
}

fn history_of(body: &str, steps: u64) -> Vec<String> {
    let (mut sim, id) = thinker(body);
    history(&mut sim, id, steps)
}

#[test]
fn outer_hooks_go_first_except_exit() {
    let level = |name: &str| {
        format!(
            "enter = say('+{name}'), exit = say('-{name}'), think = say('{name}?'), on = {{ hi = say('{name}!') }}"
        )
    };
    let (mut sim, id) = thinker(&format!(
        "start = 'a', on = {{ leave = to('c') }},
        states = {{ a = {{ {}, start = 'b', states = {{ b = {{ {} }} }} }}, c = {{ enter = say('+c') }} }}",
        level("a"),
        level("b")
    ));
    assert_eq!(state(&sim, id), "b");
    sim.send(id, "hi", None).unwrap();
    assert_eq!(said(&step(&mut sim)), "+a +b a! b! a? b?");
    sim.send(id, "leave", None).unwrap();
    assert_eq!(said(&step(&mut sim)), "-b -a +c");
}

#[test]
fn a_move_between_siblings_keeps_the_parent_and_one_to_a_cousin_enters_its_parent() {
    let (mut sim, _) = thinker(
        "start = 'a', states = {
          a = { exit = say('-a'), enter = say('+a'), start = 'a1', states = { a1 = { think = to('a2') }, a2 = { think = to('b2') } } },
          b = { enter = say('+b'), start = 'b1', states = { b1 = { enter = say('+b1') }, b2 = { enter = say('+b2'), think = to('b') } } },
        }",
    );
    assert_eq!([0; 3].map(|_| said(&step(&mut sim))), ["+a", "-a +b +b2", ""]);
}

#[test]
fn the_innermost_steer_counts_and_is_in_sees_every_level() {
    let (mut sim, id) = thinker(
        "start = 'outer', states = { other = {}, outer = {
          steer = function() return vec(0, 2) end,
          think = function(me) assert(me:is_in('outer') and me:is_in(me.state) and not me:is_in('other')) end,
          sequence = { { name = 'own', steer = function() return vec(2, 0) end, lasts = 2 }, { name = 'bare' } },
        } }",
    );
    for wanted in [at(2.0, 0.0), at(0.0, 2.0)] {
        run(&mut sim, 2.0);
        assert!(sim.agent(id).unwrap().velocity().distance(wanted) < 0.01, "{wanted}");
    }
}

#[test]
fn a_sequence_ends_its_parent_which_goes_to_next() {
    let history = history_of(
        "start = 'swing', states = {
          swing = { next = 'rest', sequence = {
            { name = 'up', lasts = 0.3 },
            { name = 'hold', done = function() return world.time > 0.55 end, lasts = 9 },
            { name = 'down', lasts = function() return 0.2 end },
          } },
          rest = { lasts = 0.1 },
        }",
        13,
    );
    assert_eq!(history, ["3 hold", "6 down", "8 rest", "9 up", "12 hold"]);
}

#[test]
fn a_timer_ends_to_the_step_whatever_the_think_interval_and_step_length() {
    for (dt, steps) in [(1.0 / 60.0, 27), (0.0166667, 27), (0.01, 45), (0.2, 3)] {
        let timed = source("start = 'a', states = { a = { lasts = 0.45, next = 'b' }, b = {} }");
        let (mut sim, id) = lone(brain(&timed).dt(dt).set("it.think_interval", "7"));
        assert_eq!(history(&mut sim, id, 50), [format!("{steps} b")], "{dt}");
    }
}

#[test]
fn a_parent_that_runs_out_cuts_its_children_short() {
    let history = history_of(
        "start = 'a', states = { b = {}, a = { lasts = 0.5, next = 'b', sequence = { { name = 'x', lasts = 0.3 }, { name = 'y', lasts = 0.3 } } } }",
        9,
    );
    assert_eq!(history, ["3 y", "5 b"]);
}

#[test]
fn a_cooling_state_refuses_those_who_ask_and_a_next_waits_for_it() {
    let asked =
        "start = 'idle', states = { idle = { think = to('dash') }, dash = { lasts = 0.2, cooldown = 0.5 } }";
    assert_eq!(history_of(asked, 10), ["0 dash", "2 idle", "7 dash", "9 idle"]);
    let awaited = "states = { loop = { sequence = { { name = 'a', lasts = 0.1, cooldown = 0.5 }, { name = 'b', lasts = 0.1, next = 'a' } } } }";
    assert_eq!(history_of(awaited, 8), ["1 b", "2 loop", "6 a", "7 b"]);
}

#[test]
fn states_that_last_no_time_pass_in_one_step_and_a_loop_of_them_is_switched_off() {
    let chain = "sequence = { { name = 'a', lasts = 0 }, { name = 'b', lasts = 0 }, { name = 'c' } }";
    assert_eq!(history_of(chain, 2), ["0 b", "0 c"]);

    let (mut sim, _) =
        thinker("start = 'a', states = { a = { lasts = 0, next = 'b' }, b = { lasts = 0, next = 'a' } }");
    let events: Vec<_> = (0..20).flat_map(|_| step(&mut sim)).collect();
    let found = faults(&events);
    assert!(
        found.len() == 1
            && found[0].to_string().contains("loop")
            && found[0].to_string().contains("it.lua:3"),
        "{found:?}"
    );
    assert!(events.len() < 5, "{events:?}");
}

#[test]
fn a_reload_keeps_the_deepest_state_that_is_left_with_its_timers_and_cooldowns() {
    let tree = |inner: &str| {
        source(&format!(
            "start = 'once', states = {{ once = {{ lasts = 0.1, cooldown = 1.5, next = 'outer' }},
              outer = {{ lasts = 1, next = 'after', enter = say('again'), sequence = {{ {inner} }} }},
              after = {{ think = to('once') }} }}"
        ))
    };
    let kept = "{ name = 'new' }, { name = 'inner', lasts = 0.7, next = 'new' }";
    for (inner, now, expected) in [
        (kept, "inner", &["8 new", "11 after", "16 once"][..]),
        ("{ name = 'renamed' }", "renamed", &["11 after", "16 once"]),
    ] {
        let folder = Folder::with(&[
            ("scripts/brains/it.lua", &tree("{ name = 'inner', lasts = 5 }")),
            ("behaviours/it.ron", r#"(script: "it")"#),
        ]);
        let (mut sim, id) = lone(Simulation::builder().pack(folder.path()).dt(0.1));
        run(&mut sim, 0.5);
        folder.write("scripts/brains/it.lua", tree(inner));
        sim.reload().unwrap();
        assert_eq!((said(&step(&mut sim)).as_str(), state(&sim, id)), ("", now));
        assert_eq!(history(&mut sim, id, 11), expected);
    }
}

#[test]
fn check_gives_the_line_and_cause_of_a_mistake_in_a_tree() {
    for (states, cause) in [
        ("a = {},\nb = { lasts = 1, next = 'aa' }", "there is no state `aa`"),
        ("a = {},\nb = { states = { a = {} } }", "two states are named `a`"),
        ("a = {},\nb = { states = { c = {}, d = {} } }", "`b` needs `start`"),
        ("a = {},\nb = { start = 'a', states = { c = {} } }", "not inside it"),
        ("a = {},\nb = { sequence = { { lasts = 1 } } }", "needs a `name`"),
        ("a = {},\nb = { sequence = {} }", "is empty"),
        ("a = {},\nb = { lasts = -1 }", "0 or more seconds"),
        ("a = {},\nb = { last = 1 }", "`lasts`"),
        ("a = {},\nb = { claim = 'door' }", "function"),
        ("a = {},\nb = { score = function() return 'high' end }", "a number or nil"),
        ("a = {},\nb = { lasts = 0, next = 'b' }", "loop"),
    ] {
        let file = format!("return brain {{ start = 'a', states = {{ {states} }} }}");
        let ran = Folder::with(&[("scripts/brains/it.lua", &file)]).moonsteer("check");
        assert!(
            ran.code == 1 && ran.err.contains(cause) && ran.err.contains("it.lua:2"),
            "{states}: {}",
            ran.err
        );
    }
}

#[test]
fn check_only_warns_of_what_may_be_meant() {
    for (body, cause) in [
        (
            "think = function(me)\nme:broadcast(5, nil, 'hallo') end, on = { hello = function() end }",
            "`hello`",
        ),
        ("think = function(me)\nme:send(me, 'nobody_listens') end", "no brain handles"),
        ("think = function(me)\nme:is_in('nowhere') end", "no brain has a state"),
        ("start = 'a', states = { a = {},\nb = { next = 'a' } }", "never ends"),
        ("sequence = {\n{ name = 'a' }, { name = 'b' } }", "never ends"),
        ("think = function(me) if me.id > 9e9 then\nme:become('dear') end end", "`deer`"),
        ("start = 'a', states = { a = {},\na = {} }", "two states are named"),
    ] {
        let file = format!("return brain {{ {body} }}");
        let ran = Folder::with(&[("scripts/brains/it.lua", &file)]).moonsteer("check");
        assert!(
            ran.code == 0 && ran.err.contains(cause) && ran.err.contains("it.lua:2"),
            "{body}: {}",
            ran.err
        );
    }
}
