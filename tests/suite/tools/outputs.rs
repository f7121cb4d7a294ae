//! The files that `run` writes, and the scene that it watches.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::*;

const RUN: &str = "run seek --steps 3";

#[cfg(unix)]
#[test]
fn a_save_goes_through_a_link_or_into_a_pipe_and_replaces_neither() {
    use std::os::unix::fs::{FileTypeExt, symlink};
    let folder = Folder::with(&[("saves/old", "old")]);
    folder.moonsteer(&format!("{RUN} --save plain"));
    let expected = std::fs::read(folder.join("plain")).unwrap();
    for target in ["saves/old", "saves/new"] {
        symlink(target, folder.join("link")).unwrap();
        assert_eq!(folder.moonsteer(&format!("{RUN} --save link")).code, 0);
        assert!(folder.join("link").is_symlink() && std::fs::read(folder.join(target)).unwrap() == expected);
        std::fs::remove_file(folder.join("link")).unwrap();
    }
    let pipe = folder.join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(move || std::fs::read(pipe).unwrap());
    assert_eq!(folder.moonsteer(&format!("{RUN} --save pipe")).code, 0);
    assert!(
        folder.join("pipe").metadata().unwrap().file_type().is_fifo() && reader.join().unwrap() == expected
    );
}

#[test]
fn a_bad_path_is_refused_before_the_run_and_nothing_is_written() {
    let folder = Folder::with(&[("trace", "kept"), ("folder.png/file", "")]);
    for bad in ["--save nowhere/save", "--save folder.png", "--picture nowhere/a.png", "--picture folder.png"]
    {
        let ran = folder.moonsteer(&format!("run seek --steps 99999999999 --trace trace {bad}"));
        assert!(ran.code == 1 && ran.err.contains(bad.split(' ').nth(1).unwrap()), "{}", ran.err);
        assert!(folder.read("trace") == "kept" && folder.path().read_dir().unwrap().count() == 2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_and_loses_no_other_file() {
    let names = ["out.jsonl", "out.save", "out.png"];
    for full in names {
        let folder = Folder::with(&[]);
        std::os::unix::fs::symlink("/dev/full", folder.join(full)).unwrap();
        let ran = folder.moonsteer(&format!("{RUN} --trace out.jsonl --save out.save --picture out.png"));
        assert!(ran.code == 1 && ran.err.contains(&format!("cannot write {full}: No space")), "{}", ran.err);
        assert!(names.iter().all(|&name| name == full || folder.join(name).metadata().unwrap().len() > 0));
    }
}

#[test]
fn a_watched_run_starts_again_when_its_scene_or_its_map_changes() {
    let scene = |agents| {
        format!(r#"(steps: 3600, map: "room.map", agents: [(behaviour: "player", count: {agents})])"#)
    };
    let map = |cell| format!("type octile\nheight 1\nwidth 2\nmap\n.{cell}\n");
    let folder = Folder::with(&[("it.ron", &scene(1)), ("room.map", &map('.'))]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_moonsteer"));
    command.current_dir(folder.path()).args(["run", "it.ron", "--watch", "--realtime", "--trace", "-"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let (starts, started) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let steps = lines.map_while(|line| serde_json::from_str::<serde_json::Value>(&line.ok()?).ok());
        steps
            .filter(|step| step["step"] == 0)
            .try_for_each(|step| starts.send(step["agents"].as_array().unwrap().len()))
    });
    assert_eq!(started.recv(), Ok(1));
    folder.write("it.ron", "(steps: oops)");
    assert!(errors.any(|line| line.contains("the last good scene is still running")));
    folder.write("it.ron", scene(2));
    assert_eq!(started.recv(), Ok(2));
    folder.write("room.map", map('@'));
    assert_eq!(started.recv(), Ok(2));
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn an_agent_that_a_script_spawns_can_be_explained_by_its_id() {
    let folder = Folder::with(&[
        (
            "scripts/brains/it.lua",
            "return brain { enter = function(me) me:spawn('seeker', vec(2, 0), { target = vec(9, 0) }) end }",
        ),
        ("behaviours/it.ron", r#"(script: "it")"#),
        ("scenes/a.ron", r#"(steps: 6, agents: [(behaviour: "it")])"#),
    ]);
    let ran = folder.moonsteer("run a --explain 1");
    assert!(ran.code == 0 && ran.out.contains("seek"), "{ran:?}");
    assert_eq!(folder.moonsteer("run a --explain 2").code, 2);
}
