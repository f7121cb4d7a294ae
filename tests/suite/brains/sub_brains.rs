//! A state's `brain`.

use moonsteer::Builder;

use crate::support::*;

const ERRAND: &str = "return brain {
  params = { word = 'plain', time = param { 0.1, min = 0 } },
  enter = function(me, p) me:emit(`begin_{p.word}`) end,
  on = { skip = function() return 'second' end },
  sequence = {
    { name = 'first', lasts = function(_, p) return p.time end, steer = 'wander' },
    { name = 'second', lasts = 0.1, enter = function(me, p) me:emit(`{me.state}_{p.word}_{me:is_in('second')}`) end },
  },
}";

const TWICE: &str = "return brain {
  params = { word = 'outer' },
  start = 'a',
  states = {
    a = { brain = 'errand', params = { word = 'a' }, enter = function(me, p) me:emit(p.word) end, next = 'b' },
    b = { brain = 'errand', next = 'second' },
    second = {},
  },
}";

fn with_errand(brain: &str, more: &[(&str, &str)]) -> Builder {
    let files = [
        ("scripts/brains/errand.lua", ERRAND),
        ("scripts/brains/it.lua", brain),
        ("behaviours/it.ron", r#"(script: "it")"#),
    ];
    pack(&files).pack_from_memory("more", more.iter().copied())
}

fn error_of(brain: &str, more: &[(&str, &str)]) -> String {
    with_errand(brain, more).build().err().unwrap().to_string()
}

#[test]
fn each_use_has_its_own_names_and_params_and_ends_with_its_sequence() {
    let (mut sim, id) = lone(with_errand(TWICE, &[]));
    assert_eq!(state(&sim, id), "a/first");
    assert_eq!(said(&run(&mut sim, 1.0)), "outer begin_a second_a_true begin_plain second_plain_true");
    assert_eq!(state(&sim, id), "second");
}

#[test]
fn its_handlers_name_its_own_states_and_a_behaviour_tunes_one_use() {
    let tuning =
        r#"(script: "it", params: { "a.time": 50, "b.word": "tuned" }, weights: { "b/first.wander": 0.5 })"#;
    let (mut sim, id) = lone(with_errand(TWICE, &[("behaviours/it.ron", tuning)]));
    run(&mut sim, 1.0);
    assert_eq!(state(&sim, id), "a/first");
    sim.send(id, "skip", None).unwrap();
    assert_eq!(said(&run(&mut sim, 1.0)), "second_a_true begin_tuned second_tuned_true");
}

#[test]
fn compiled_hooks_use_the_same_names_and_params_at_any_depth() {
    let blink = "return brain { params = { gain = 1 }, start = 'off', states = {
        off = { think = function(me, p) me.memory.sum = (me.memory.sum or 0) + p.gain return me.state == 'off' and 'on' end },
        on = { think = function(me) return me:is_in('on') and 'off' end } } }";
    let middle = "return brain { states = { inner = { brain = 'blink', params = { gain = 2 } } } }";
    let outer = "return brain { start = 'on', states = { on = { brain = 'middle' }, off = {} } }";
    let more = [
        ("scripts/brains/blink.lua", blink),
        ("scripts/brains/middle.lua", middle),
        ("behaviours/it.ron", r#"(script: "it", params: { "on/inner.gain": 3 })"#),
    ];
    let hashes = [true, false].map(|compiles| {
        let (mut sim, ids) = row::<40>(with_errand(outer, &more).compile(compiles));
        run(&mut sim, 5.0 / 60.0);
        assert_eq!((number(&sim, ids[7], "sum"), state(&sim, ids[7])), (9.0, "on/inner/on"));
        sim.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn it_comes_with_its_patches_and_a_patch_can_change_or_replace_one_use() {
    let patches = [
        ("scripts/patches/a.lua", "return patch('errand', { params = { word = 'patched' } })"),
        (
            "scripts/patches/b.lua",
            "return patch('it', { states = { ['b/second'] = { enter = function(me, p) me:emit(`only_b_{p.word}`) end } } })",
        ),
        (
            "scripts/patches/c.lua",
            "return patch('it', { states = { a = { brain = 'coward', params = { rest = 0 } } } })",
        ),
    ];
    let (mut sim, id) = lone(with_errand(TWICE, &patches));
    assert_eq!(state(&sim, id), "a/run");
    assert_eq!(said(&run(&mut sim, 1.0)), "outer begin_patched only_b_outer second_patched_true");
}

#[test]
fn a_save_keeps_an_agent_inside_one() {
    let (mut sim, id) = lone(with_errand(TWICE, &[]));
    run(&mut sim, 0.25);
    let mut other = with_errand(TWICE, &[]).build().unwrap();
    other.load(&sim.save()).unwrap();
    assert_eq!(state(&other, id), "b/first");
    assert_eq!(said(&run(&mut other, 1.0)), "second_plain_true");
}

#[test]
fn mistakes_are_errors_with_a_place() {
    let using = |state: &str| format!("return brain {{ states = {{\n a = {{ {state} }} }} }}");
    let back = [("scripts/brains/back.lua", "return brain { states = { x = { brain = 'it' } } }")];
    for (state, more, words) in [
        ("brain = 'it'", &[][..], "the brain `it` contains itself"),
        ("brain = 'back'", &back, "`back` contains `it` contains `back`"),
        ("brain = 'erand'", &[], "did you mean `errand`"),
        ("brain = 'seek'", &[], "that is a recipe"),
        ("brain = 'errand', params = { wrd = 'x' }", &[], "did you mean `word`"),
        ("brain = 'errand', params = { time = -1 }", &[], "at least 0"),
        ("brain = 'errand', states = { b = {} }", &[], "both `brain` and `states`"),
        ("params = { x = 1 }", &[], "only beside `brain`"),
    ] {
        let error = error_of(&using(state), more);
        assert!(error.contains(words) && error.contains("it.lua:2"), "{state}: {error}");
    }
}

#[test]
fn brains_that_double_at_each_level_are_refused() {
    let level = |next: usize| {
        format!(
            "return brain {{ start = 'a', states = {{ a = {{ brain = 'b{next}' }}, b = {{ brain = 'b{next}' }} }} }}"
        )
    };
    let mut files: Vec<_> = (0..300).map(|at| (format!("scripts/brains/b{at}.lua"), level(at + 1))).collect();
    files.push(("scripts/brains/b300.lua".into(), "return brain {}".into()));
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
    assert!(error_of(&level(0), &files).contains("limit"));
}

#[test]
fn two_mods_of_the_guard_both_work_and_do_not_clash() {
    let (folder, mods) =
        (Folder::with(&[]), format!("--pack {ROOT}/examples/mods/darts --pack {ROOT}/examples/mods/wounds"));
    assert_eq!(folder.moonsteer(&format!("test two_mods {mods}")).code, 0);
    let checked = folder.moonsteer(&format!("check {mods}"));
    assert!(checked.code == 0 && !checked.err.contains("warning:"), "{}", checked.err);
}
