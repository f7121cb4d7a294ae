use std::time::{Duration, Instant};

use moonsteer::{AgentId, Event, Simulation};
use proptest::prelude::*;

use crate::support::*;

const BRAIN: &str = r#"local constant = require("lib.constant")
return brain {
  start = "calm",
  think = function(me)
    me.memory.count, me.memory.constant = (me.memory.count or 0) + 1, constant
  end,
  states = { calm = { think = function() return "flee" end }, flee = { steer = "cruise" } },
}"#;
const CONSTANT: &str = "pack/scripts/lib/constant.lua";

fn pack_folder() -> Folder {
    Folder::with(&[
        ("pack/scripts/brains/it.lua", BRAIN),
        (CONSTANT, "return 1"),
        ("pack/behaviours/it.ron", r#"(script: "it")"#),
    ])
}

fn watched() -> (Folder, Simulation, AgentId) {
    let folder = pack_folder();
    let (sim, id) = lone(Simulation::builder().pack(folder.join("pack")).watch(true));
    (folder, sim, id)
}

/// Waits, without stepping, for the outcome of a save.
fn outcome(sim: &mut Simulation) -> Event {
    let began = Instant::now();
    loop {
        sim.advance(0.0);
        if let Some(event) = sim.drain_events().find(|event| event.agent().is_none()) {
            return event;
        }
        assert!(began.elapsed() < Duration::from_secs(30), "no reload");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A save that takes several moves may be seen halfway, on a busy machine.
fn await_constant(sim: &mut Simulation, id: AgentId, constant: f64) {
    while outcome(sim) != Event::Reloaded || {
        sim.step();
        number(sim, id, "constant") != constant
    } {}
}

#[test]
fn a_reload_keeps_state_and_runs_required_modules_afresh() {
    let (folder, mut sim, id) = watched();
    (0..200).for_each(|_| sim.step());
    folder.write(CONSTANT, "return 2");
    assert_eq!(outcome(&mut sim), Event::Reloaded);
    assert_eq!(step(&mut sim), []);
    assert_eq!(
        (number(&sim, id, "count"), number(&sim, id, "constant"), sim.agent(id).unwrap().state()),
        (201.0, 2.0, Some("flee"))
    );
}

#[test]
fn a_change_of_tuning_takes_effect_and_runs_no_script_again() {
    let folder = pack_folder();
    let brain = "print('loaded') return brain { params = { size = 1 }, think = function(me, p) me.memory.size = p.size end }";
    folder.write("pack/scripts/brains/it.lua", brain);
    let (mut sim, id) = lone(Simulation::builder().pack(folder.join("pack")).threads(2).watch(true));
    assert_eq!(step(&mut sim).len(), 1);
    let mut after = |file: &str, text: &str| {
        folder.write(file, text);
        sim.reload().unwrap();
        let has_printed = step(&mut sim).iter().any(|event| matches!(event, Event::Printed { .. }));
        (number(&sim, id, "size"), has_printed)
    };
    assert_eq!(after("pack/behaviours/it.ron", r#"(script: "it", params: { "size": 2 })"#), (2.0, false));
    assert_eq!(after(CONSTANT, "return 5"), (2.0, true));
    // The watcher catches up by itself, from scripts that are no longer those in use.
    folder.write("pack/behaviours/it.ron", r#"(script: "it", params: { "size": 3 })"#);
    while number(&sim, id, "size") != 3.0 {
        assert_eq!(outcome(&mut sim), Event::Reloaded);
        sim.step();
    }
}

#[test]
fn three_saves_by_rename_are_three_reloads() {
    let (folder, mut sim, _) = watched();
    for constant in 2..5 {
        folder.write("pack/scripts/lib/constant.tmp", format!("return {constant}"));
        std::fs::rename(folder.join("pack/scripts/lib/constant.tmp"), folder.join(CONSTANT)).unwrap();
        assert_eq!(outcome(&mut sim), Event::Reloaded);
        std::thread::sleep(Duration::from_millis(700));
        sim.advance(0.0);
        assert_eq!(sim.drain_events().count(), 0);
    }
}

#[test]
fn a_broken_save_keeps_the_last_good_version_until_it_is_mended() {
    let (folder, mut sim, id) = watched();
    folder.write("pack/behaviours/new.ron", "(\nscript: 3)");
    assert!(
        matches!(outcome(&mut sim), Event::ReloadFailed { diagnostics } if diagnostics[0].line() == Some(2))
    );
    folder.write("pack/behaviours/it.ron", r#"(script: "it", vehicle: (max_speed: 1))"#);
    assert!(matches!(outcome(&mut sim), Event::ReloadFailed { .. }));
    run(&mut sim, 2.0);
    assert!(speed(&sim, id) > 3.9, "a reload is whole or not at all");
    folder.write("pack/behaviours/new.ron", "()");
    assert_eq!(outcome(&mut sim), Event::Reloaded);
    sim.step();
    assert!(speed(&sim, id) < 1.01 && sim.behaviours().any(|name| name == "new"));
}

#[test]
fn a_behaviour_can_be_renamed_only_when_nobody_uses_it() {
    let (folder, mut sim, id) = watched();
    std::fs::rename(folder.join("pack/behaviours/it.ron"), folder.join("pack/behaviours/other.ron")).unwrap();
    assert!(
        matches!(outcome(&mut sim), Event::ReloadFailed { diagnostics } if diagnostics[0].file().ends_with("it.ron"))
    );
    sim.despawn(id).unwrap();
    sim.reload().unwrap();
    assert!(sim.spawn("it", at(0.0, 0.0)).is_err() && sim.spawn("other", at(0.0, 0.0)).is_ok());
}

#[test]
fn a_folder_can_be_replaced_and_is_still_watched() {
    let (folder, mut sim, id) = watched();
    for (round, replaced) in [(1, "pack/scripts"), (2, "pack"), (3, "pack/scripts/lib")] {
        let newer = pack_folder();
        newer.write(CONSTANT, format!("return {round}0"));
        std::fs::rename(folder.join(replaced), folder.join(&format!("old{round}"))).unwrap();
        std::fs::rename(newer.join(replaced), folder.join(replaced)).unwrap();
        await_constant(&mut sim, id, f64::from(round) * 10.0);
        std::fs::remove_file(folder.join(CONSTANT)).unwrap();
        folder.write(CONSTANT, format!("return {round}1"));
        await_constant(&mut sim, id, f64::from(round) * 10.0 + 1.0);
    }
}

#[test]
fn an_agent_whose_state_is_gone_starts_again() {
    let (folder, mut sim, id) = watched();
    sim.step();
    folder.write("pack/scripts/brains/it.lua", "return brain { enter = function(me) me:emit('again') end }");
    assert_eq!(outcome(&mut sim), Event::Reloaded);
    assert_eq!(emitted(&run(&mut sim, 0.1), "again").len(), 1);
    assert_eq!((sim.agent(id).unwrap().state(), number(&sim, id, "count")), (Some("main"), 1.0));
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn no_mix_of_saves_spawns_and_despawns_loses_an_agents_state(moves in prop::collection::vec((0..6u8, 0..99usize), 80)) {
        let folder = pack_folder();
        let mut sim = Simulation::builder().pack(folder.join("pack")).build().unwrap();
        let (mut born, mut constant) = (Vec::new(), 1);
        for (kind, pick) in moves {
            match kind {
                0 | 1 => {
                    folder.write(CONSTANT, format!("return {pick}{}", if kind == 0 { "" } else { " +" }));
                    prop_assert_eq!(sim.reload().is_ok(), kind == 0);
                    constant = if kind == 0 { pick } else { constant };
                }
                2 | 3 => born.push((sim.spawn("it", at(0.0, 0.0)).unwrap(), sim.steps())),
                4 if !born.is_empty() => sim.despawn(born.remove(pick % born.len()).0).unwrap(),
                _ => {}
            }
            sim.step();
            prop_assert_eq!(sim.agent_count(), born.len());
            for &(id, birth) in &born {
                prop_assert_eq!((number(&sim, id, "count"), number(&sim, id, "constant")), ((sim.steps() - birth) as f64, constant as f64));
                prop_assert_eq!(sim.agent(id).unwrap().state(), Some("flee"));
            }
        }
    }
}
