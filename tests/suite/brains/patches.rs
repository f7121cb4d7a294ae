//! Mods change one brain together.

use moonsteer::{Builder, Diagnostics, Simulation, Vec3};

use crate::support::*;

const BASE: &str = r#"return brain {
  params = { pace = param { 1, min = 0, max = 3 } },
  start = "idle",
  on = { poke = function(me) me:emit("base") end },
  states = {
    idle = { steer = function(_, p) return vec(p.pace, 0) end, on = { go = function() return "work" end } },
    work = {
      enter = function(me) me:emit("enter") end,
      next = "idle",
      sequence = { { name = "fetch", lasts = 0.1 }, { name = "carry", lasts = 0.1 } },
    },
  },
}"#;

/// Each of the `changes` is a patch in a pack of its own, and all have one path.
fn patched(base: &str, changes: &[&str]) -> Builder {
    changes.iter().enumerate().fold(brain(base), |builder, (number, changes)| {
        let text = format!("-- A mod.\nreturn patch('it', {{\n{changes}\n}})");
        builder.pack_from_memory(&format!("mod{number}"), [("scripts/patches/change.lua", text)])
    })
}

fn story(builder: Builder, message: &str) -> String {
    let (mut sim, id) = lone(builder);
    sim.step();
    sim.send(id, message, None).unwrap();
    let changes = history(&mut sim, id, 30);
    changes.iter().map(|change| change.split_once(' ').unwrap().1).collect::<Vec<_>>().join(" ")
}

fn heard(builder: Builder, message: &str) -> String {
    let (mut sim, id) = lone(builder);
    sim.send(id, message, None).unwrap();
    said(&step(&mut sim))
}

fn velocity(builder: Builder) -> Vec3 {
    let (mut sim, id) = lone(builder);
    run(&mut sim, 2.0);
    (sim.agent(id).unwrap().velocity() * 10.0).round() / 10.0
}

#[track_caller]
fn assert_only(found: &Diagnostics, is_warning: bool, (file, line): (&str, usize), words: &[&str]) {
    let all: Vec<_> = found.iter().collect();
    assert!(all.len() == 1 && all[0].is_warning() == is_warning, "{found}");
    assert!(all[0].file().starts_with(file) && all[0].line() == Some(line), "{found}");
    assert!(words.iter().all(|word| found.to_string().contains(word)), "{found}");
}

#[test]
fn hooks_are_added_and_the_latest_goes_first() {
    let says = |word: &str| format!("on = {{ poke = function(me) me:emit('{word}') end }}");
    let by_name = [("scripts/patches/b.lua", "b"), ("Scripts/Patches/a.lua", "a")]
        .map(|(path, word)| (path, format!("return patch('it', {{ {} }})", says(word))));
    let builder = patched(BASE, &[&says("first"), &says("second")]).pack_from_memory("last", by_name);
    assert_eq!(heard(builder, "poke"), "b a second first base");
    assert_eq!(
        heard(patched(BASE, &["states = { work = { enter = function(me) me:emit('mod') end } }"]), "go"),
        "mod enter"
    );
}

#[test]
fn a_hook_that_returns_a_state_skips_the_earlier_one_and_false_removes_it() {
    assert_eq!(heard(patched(BASE, &["on = { poke = function() return 'work' end }"]), "poke"), "enter");
    assert_eq!(heard(patched(BASE, &["on = { poke = false }"]), "poke"), "");
    assert_eq!(heard(patched(BASE, &["states = { work = { enter = false } }"]), "go"), "");
    let base = "return brain { think = function(me) me.memory.thought = 1 end, steer = 'wander' }";
    for compiles in [false, true] {
        let builder = patched(base, &["think = function(me) return me.id % 2 == 0 and 'main' end"]);
        let (mut sim, ids) = row::<40>(builder.compile(compiles));
        run(&mut sim, 1.0);
        let thinkers = ids.iter().filter(|&&id| sim.agent(id).unwrap().memory("thought").is_some());
        assert_eq!(thinkers.count(), 20);
    }
}

#[test]
fn steers_stack_through_inherited_and_params_keep_their_range() {
    let adding = |wish: &str| {
        format!("states = {{ idle = {{ steer = priority {{ function() return {wish} end, inherited }} }} }}")
    };
    let builder = || patched(BASE, &["params = { pace = 2 }", &adding("nil"), &adding("nil")]);
    assert_eq!(velocity(builder()), at(2.0, 0.0));
    assert!(builder().check().is_empty());
    assert_eq!(velocity(patched(BASE, &[&adding("vec(0, 1)"), &adding("nil")])), at(0.0, 1.0));
    assert_eq!(velocity(patched(BASE, &["states = { idle = { steer = false } }"])), Vec3::ZERO);
    assert_only(&patched(BASE, &["params = { pace = 9 }"]).check(), false, ("<mod0>", 3), &["pace"]);
    let tuning = [("behaviours/it.ron", r#"(extends: "it", params: { "drift": 3 })"#)];
    let drifting =
        "params = { drift = 1 }, states = { idle = { steer = function(_, p) return vec(0, p.drift) end } }";
    assert_eq!(velocity(patched(BASE, &[drifting]).pack_from_memory("tuning", tuning)), at(0.0, 3.0));
}

#[test]
fn states_are_found_anywhere_and_added_where_they_are_written() {
    assert_eq!(story(patched(BASE, &[]), "go"), "fetch carry idle");
    let resting = "states = { carry = { next = 'rest' }, rest = { lasts = 0.1, next = 'idle' } }";
    assert_eq!(story(patched(BASE, &[resting]), "go"), "fetch carry rest idle");
    let longer = "states = { work = { sequence = { { name = 'carry' }, { name = 'drop', lasts = 0.1 }, { name = 'fetch' } } } }";
    assert_eq!(story(patched(BASE, &[longer]), "go"), "carry drop fetch idle");
    assert_eq!(
        story(patched(BASE, &["states = { fetch = false }", "states = { fetch = false }"]), "go"),
        "carry idle"
    );
}

#[test]
fn a_brain_with_no_states_can_be_given_some() {
    let napping = "on = { go = function() return 'a_nap' end }, states = { a_nap = { lasts = 0.1 } }";
    let base = "return brain { steer = function() return vec(1, 0) end }";
    assert_eq!(story(patched(base, &[napping]), "go"), "a_nap main");
    assert_eq!(velocity(patched(base, &[napping, "steer = { inherited, name = 'old' }"])), at(1.0, 0.0));
}

#[test]
fn a_mistake_points_into_the_patch_and_gives_the_nearest_name() {
    for (changes, words) in [
        ("states = { idel = { lasts = 1 } }", "did you mean `idle`"),
        ("states = { wrok = false }", "did you mean `work`"),
        ("states = { work = { states = { cary = {} } } }", "did you mean `carry`"),
        ("states = { work = { next = 'idl' } }", "did you mean `idle`"),
        ("states = { work = { nxt = 'idle' } }", "did you mean `next`"),
        ("states = { idle = false }, start = 'work'", "it.lua:9 still names it"),
        (
            "states = { work = { sequence = { { name = 'fetch' }, { name = 'cary' } } } }",
            "did you mean `carry`",
        ),
        ("states = { idle = { steer = blend { 'inherited' } } }", "no quotes"),
        ("states = { idle = { steer = blend { inherit } } }", "did you mean `inherited`"),
        ("states = false", "all of a brain's states"),
        ("steer = 'wander'", "move it into a state"),
        ("think = function(me) return me.positon end", "position"),
        ("states = { work = { sequence = { { name = 'idle' } } } }", "two states are named"),
    ] {
        assert_only(
            &patched(BASE, &[changes]).check(),
            false,
            ("<mod0>/scripts/patches/change.lua", 3),
            &[words],
        );
    }
    let stray = pack(&[("scripts/patches/a.lua", "\nreturn patch('gaurd', {})")]).check();
    assert_only(&stray, false, ("<test>", 2), &["no brain `gaurd`", "`guard`"]);
    assert_only(
        &brain("return brain { steer = inherited }").check(),
        false,
        ("<test>", 1),
        &["only in a patch"],
    );
    assert_only(&pack(&[("scripts/patches/a.lua", "return {}")]).check(), true, ("<test>", 1), &["no patch"]);
    assert_only(
        &pack(&[("scripts/a.lua", "return patch('guard', {})")]).check(),
        true,
        ("<test>", 1),
        &["patches/"],
    );
}

#[test]
fn a_likely_slip_draws_a_warning() {
    for (changes, words) in [
        ("params = { pase = 2 }", "did you mean `pace`"),
        ("on = { poek = false }", "did you mean `poke`"),
        ("states = { work = false }", "it.lua:6 still names it"),
    ] {
        let found = patched(BASE, &[changes]).check();
        assert!(
            found.iter().any(|it| it.file().starts_with("<mod0>")) && found.to_string().contains(words),
            "{found}"
        );
    }
}

#[test]
fn two_mods_can_add_the_same_recipe() {
    let adding = "states = { idle = { steer = priority { 'separation', inherited } } }";
    assert!(patched(BASE, &[adding, adding]).check().is_empty());
    assert_eq!(velocity(patched(BASE, &[adding, adding])), at(1.0, 0.0));
}

#[test]
fn check_names_both_packs_that_clash() {
    for changes in [
        "states = { carry = { lasts = 2 } }",
        "params = { pace = 2 }",
        "states = { idle = { steer = 'wander' } }",
    ] {
        assert_only(
            &patched(BASE, &[changes, changes]).check(),
            true,
            ("<mod1>", 3),
            &["<mod0>/scripts/patches/change.lua:3"],
        );
    }
    let removed = patched(BASE, &["states = { fetch = false }", "states = { fetch = { lasts = 1 } }"]);
    assert_only(&removed.check(), true, ("<mod1>", 3), &["<mod0>", "has removed"]);
    let replacing =
        |builder: Builder, name| builder.pack_from_memory(name, [("scripts/brains/it.lua", BASE)]);
    assert!(replacing(brain(BASE), "one").check().is_empty());
    assert_only(
        &replacing(replacing(brain(BASE), "one"), "two").check(),
        true,
        ("<two>", 1),
        &["<one>/scripts/brains/it.lua"],
    );
}

#[test]
fn patches_cannot_grow_a_brain_past_the_limits() {
    let doubling = ["states = { idle = { steer = blend { inherited, inherited } } }"; 40];
    let deepening = ["states = { idle = { steer = blend { inherited } } }"; 200];
    for changes in [&doubling[..], &deepening] {
        assert!(patched(BASE, changes).check().to_string().contains("limit"));
    }
    let knotted = "states = { work = { next = 'late', states = { work = false, zed = {} } }, late = {} }, start = 'zed'";
    assert!(patched(BASE, &[knotted]).build().is_err());
}

#[test]
fn a_patch_that_comes_and_goes_leaves_agents_where_they_are() {
    let (mut sim, id) = lone(brain(BASE).pack_from_memory("mod", [("notes.txt", "")]));
    let lay = |sim: &mut Simulation, changes: Option<&str>| {
        let files =
            changes.map(|changes| ("scripts/patches/a.lua", format!("return patch('it', {{ {changes} }})")));
        sim.set_pack("mod", files).unwrap();
        sim.step();
    };
    sim.send(id, "go", None).unwrap();
    sim.step();
    lay(&mut sim, Some("start = 'away', states = { away = {}, fetch = { lasts = 5 } }"));
    run(&mut sim, 1.0);
    assert_eq!(state(&sim, id), "fetch");
    let save = sim.save();
    lay(&mut sim, None);
    assert_eq!(state(&sim, id), "carry");
    sim.load(&save).unwrap();
    assert_eq!(state(&sim, id), "fetch");
}

#[test]
fn list_shows_the_files_that_made_a_brain_and_a_behaviour() {
    let folder = Folder::with(&[
        ("scripts/patches/keen.lua", "return patch('guard', { params = { sight = 20 } })"),
        ("behaviours/guard.ron", r#"(extends: "guard")"#),
    ]);
    let out = folder.moonsteer("list").out.replace('\\', "/");
    assert!(out.contains("from <built-in>/scripts/brains/guard.lua, scripts/patches/keen.lua"), "{out}");
    assert!(out.contains("from <built-in>/behaviours/guard.ron, behaviours/guard.ron"), "{out}");
}
