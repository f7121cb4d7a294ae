//! `run --record`, `replay`, `diff` and `--lines`.

use serde_json::json;

use crate::support::*;

const BRAIN: &str = "local function double(amount)
  local doubled = amount * 2
  return doubled
end
return brain { steer = 'go_to', think = function(me)
  local wage = double(world.vars.wage or 1)
  if wage > 5 then
    me.memory.gold = wage
  else
    me.memory.gold = nil
  end
end }";
const SCENE: &str = r#"(steps: 200, agents: [(behaviour: "wolf"), (name: "ann", behaviour: "it", position: (0, 9))],
    timeline: [(at: 1, action: SetVar("wage", 4)), (at: 2, action: SetTarget("ann", Point((30, 9))))])"#;

fn recorded() -> Folder {
    let folder = Folder::with(&[
        ("game/scripts/brains/it.lua", BRAIN),
        ("game/behaviours/it.ron", r#"(script: "it")"#),
        ("game/scenes/s.ron", SCENE),
        ("game/scenes/lazy.ron", &SCENE.replace("at: 2", "at: 3")),
        ("edited/scripts/brains/it.lua", &BRAIN.replace("* 2", "* 3")),
    ]);
    folder.moonsteer("run s --pack game --record a.replay --json").json();
    folder
}

#[test]
fn a_recorded_scene_replays_with_no_packs_and_writes_the_same_trace() {
    let folder = recorded();
    folder.moonsteer("run s --pack game --trace run.jsonl --json").json();
    std::fs::remove_dir_all(folder.join("game")).unwrap();
    let replayed = folder.moonsteer("replay a.replay --json --threads 2 --trace replay.jsonl");
    assert_eq!(replayed.json(), [json!({ "same": true })]);
    assert!(folder.read("run.jsonl") == folder.read("replay.jsonl"));
}

#[test]
fn every_shipped_scene_replays() {
    let folder = Folder::with(&[]);
    for line in std::fs::read_to_string(format!("{ROOT}/tests/fixtures/hashes.txt")).unwrap().lines() {
        let scene = line.split(' ').next().unwrap();
        let hash = folder.moonsteer(&format!("run {scene} --steps 130 --record a --json")).hash();
        let ran = folder.moonsteer("replay a");
        assert!(ran.code == 0 && ran.out.contains(&hash), "{scene}: {} {}", ran.out, ran.err);
    }
}

#[test]
fn a_difference_is_given_as_json_with_only_the_keys_that_apply() {
    let folder = recorded();
    folder.moonsteer("run lazy --pack game --record b.replay --json").json();
    let difference = |command: &str| {
        let ran = folder.moonsteer(command);
        assert_eq!(ran.code, 1, "{}", ran.err);
        (serde_json::from_str::<serde_json::Value>(&ran.out).unwrap(), ran.err)
    };
    assert_eq!(
        difference("diff a.replay b.replay --json").0,
        json!({ "same": false, "step": 120, "agent": 1, "field": "target", "call": "set_target" })
    );
    let (found, words) = difference("replay a.replay --pack edited --json");
    let place = "edited/scripts/brains/it.lua:8";
    assert_eq!(
        found,
        json!({ "same": false, "step": 61, "agent": 1, "field": "memory.gold", "place": place })
    );
    assert!(words.contains("no longer react"), "{words}");
    let ran = folder.moonsteer("diff a.replay game/scenes/s.ron");
    assert!(ran.code == 1 && ran.err.contains("s.ron") && ran.err.contains("not a moonsteer"), "{}", ran.err);
}

#[test]
fn lines_are_those_that_ran_with_what_they_set() {
    let folder = recorded();
    let own_lines = |command: &str| -> Vec<String> {
        let ran = folder.moonsteer(command);
        assert_eq!(ran.code, 0, "{}", ran.err);
        let lines =
            ran.out.lines().filter_map(|line| line.split_once("brains/it.lua:")).map(|(_, rest)| rest);
        lines
            .map(|it| format!("{} {}", it.split(' ').next().unwrap(), it.split("  -- ").nth(1).unwrap_or("")))
            .collect()
    };
    let rich = ["6 wage = 8", "1 amount = 4", "2 doubled = 8", "3 ", "7 ", "8 me.memory.gold = 8"];
    assert_eq!(own_lines("replay a.replay --explain ann --at 61 --lines"), rich);
    assert_eq!(own_lines("run s --pack game --explain 1 --at 61 --lines"), rich);
    assert_eq!(own_lines("replay a.replay --explain 1 --at 60 --lines").last().unwrap(), "10 ");
    let late = folder.moonsteer("replay a.replay --explain ann --at 150");
    assert!(late.out.starts_with("step 150") && late.out.contains("order: following"), "{}", late.out);
    for misuse in ["--explain ann --at 999", "--explain bob", "--lines"] {
        assert_eq!(folder.moonsteer(&format!("replay a.replay {misuse}")).code, 2, "{misuse}");
    }
}

#[test]
fn tracing_lines_changes_no_result() {
    let folder = Folder::with(&[]);
    for scene in ["meadow", "colony", "stealth"] {
        let run = |more: &str| folder.moonsteer(&format!("run {scene} --steps 100 --json{more}")).hash();
        assert_eq!(run(" --explain 1 --lines"), run(""), "{scene}");
    }
}
