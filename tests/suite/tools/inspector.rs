//! The inspector's server, as a client of the test's own simulation. The page is tested in a browser.

use std::io::{Read, Write};
use std::net::TcpStream;

use moonsteer::Simulation;
use serde_json::{Value as Json, json};

use crate::support::*;

const IT: &str =
    "\u{feff}// Mine.\r\n(\r\n\tscript: \"arrive\", // why not\r\n\tparams: { \"slow_radius\": 3 },\r\n)";

fn host(sim: &Simulation) -> String {
    sim.inspector_address().unwrap().trim_start_matches("http://").trim_end_matches('/').into()
}

/// Sends a request, does `meanwhile` until it is answered, and returns the status and the body.
fn exchange_with(host: &str, head: String, body: String, mut meanwhile: impl FnMut()) -> (u16, Vec<u8>) {
    let mut stream = TcpStream::connect(host).unwrap();
    let client = std::thread::spawn(move || {
        write!(stream, "{head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
            .unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        reply
    });
    while !client.is_finished() {
        meanwhile();
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let reply = client.join().unwrap();
    let start = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
    (String::from_utf8_lossy(&reply[9..12]).parse().unwrap(), reply[start..].to_vec())
}

fn exchange(sim: &mut Simulation, head: String, body: String) -> (u16, Vec<u8>) {
    exchange_with(&host(sim), head, body, || _ = sim.advance(0.001))
}

fn ask_at(host: &str, commands: Json, meanwhile: impl FnMut()) -> Json {
    let head = format!("POST /api HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json");
    let (_, body) =
        exchange_with(host, head, json!({ "commands": commands, "panel": "log" }).to_string(), meanwhile);
    serde_json::from_slice(&body[4..4 + u32::from_le_bytes(body[..4].try_into().unwrap()) as usize]).unwrap()
}

fn ask(sim: &mut Simulation, commands: Json) -> Json {
    ask_at(&host(sim), commands, || _ = sim.advance(0.001))
}

fn set(path: &str, value: f64) -> Json {
    json!({ "do": "set", "path": path, "value": value })
}

fn tuned() -> (Folder, Simulation) {
    let folder = Folder::with(&[("pack/behaviours/it.ron", IT)]);
    let (sim, _) = lone(Simulation::builder().pack(folder.join("pack")).inspector(0));
    (folder, sim)
}

#[test]
fn only_its_own_host_and_origin_are_answered() {
    let (_, mut sim) = tuned();
    let own = host(&sim);
    for (headers, status) in [
        (format!("Host: {own}\r\nOrigin: http://{own}"), 200),
        (format!("Host: {own}\r\nOrigin: http://example.invalid"), 403),
        (format!("Host: {own}\r\nOrigin: null"), 403),
        (format!("Host: {own}.example.invalid"), 403),
    ] {
        assert_eq!(
            exchange(&mut sim, format!("GET / HTTP/1.1\r\n{headers}"), String::new()).0,
            status,
            "{headers}"
        );
    }
}

#[test]
fn a_client_that_goes_silent_holds_nothing_up_and_a_busy_port_is_explained() {
    let (_, mut sim) = tuned();
    let mut silent = TcpStream::connect(host(&sim)).unwrap();
    silent.write_all(b"POST /api HTTP/1.1\r\n").unwrap();
    assert_eq!(ask(&mut sim, json!([]))["paused"], false);
    let port = host(&sim).rsplit(':').next().unwrap().parse().unwrap();
    assert!(
        Simulation::builder()
            .inspector(port)
            .build()
            .unwrap_err()
            .to_string()
            .contains(&format!("cannot use port {port}"))
    );
}

#[test]
fn saving_changes_only_the_value_and_a_built_in_behaviour_gets_an_override() {
    let (folder, mut sim) = tuned();
    ask(&mut sim, json!([set("it.params.slow_radius", 4.5), set("deer.vehicle.mass", 2.0)]));
    folder.write("pack/behaviours/it.ron", IT.replace("Mine", "Edited"));
    ask(&mut sim, json!([{ "do": "save" }]));
    assert_eq!(folder.read("pack/behaviours/it.ron"), IT.replace("Mine", "Edited").replace('3', "4.5"));
    assert_eq!(
        folder.read("pack/behaviours/deer.ron"),
        "(\n    vehicle: (mass: 2),\n    extends: \"deer\",\n)\n"
    );
}

#[test]
fn saving_never_overwrites_an_editors_change_to_the_same_value() {
    let (folder, mut sim) = tuned();
    ask(&mut sim, json!([set("it.params.slow_radius", 4.5)]));
    folder.write("pack/behaviours/it.ron", IT.replace('3', "7"));
    assert_eq!(ask(&mut sim, json!([{ "do": "save" }]))["unsaved"], json!([]));
    assert_eq!(folder.read("pack/behaviours/it.ron"), IT.replace('3', "7"));
}

#[test]
fn only_a_sliders_own_path_and_range_can_be_set() {
    let (_, mut sim) = tuned();
    let frame = ask(
        &mut sim,
        json!([set("../x.vehicle.mass", 1.0), set("it.script", 1.0), set("it.vehicle.mass", -1.0)]),
    );
    assert_eq!((frame["notices"].as_array().unwrap().len(), &frame["unsaved"]), (3, &json!([])));
}

#[cfg(unix)]
#[test]
fn saving_never_follows_a_link_out_of_the_pack() {
    let (folder, mut sim) = tuned();
    folder.write("outside.ron", "()");
    std::os::unix::fs::symlink(folder.join("outside.ron"), folder.join("pack/behaviours/deer.ron")).unwrap();
    let frame = ask(&mut sim, json!([set("deer.vehicle.mass", 2.0), { "do": "save" }]));
    assert_eq!((&frame["notices"][0]["failed"], &*folder.read("outside.ron")), (&json!(true), "()"));
}

#[test]
fn looking_changes_nothing_and_a_rewind_replays_exactly() {
    let meadow = |builder: moonsteer::Builder| {
        let mut sim = builder.build().unwrap();
        ["deer", "deer", "wolf"]
            .into_iter()
            .zip([0.0, 1.0, 6.0])
            .for_each(|(name, x)| _ = sim.spawn(name, at(x, 0.0)).unwrap());
        sim
    };
    let (mut plain, mut seen) = (meadow(Simulation::builder()), meadow(Simulation::builder().inspector(0)));
    ask(&mut seen, json!([{ "do": "select", "id": 0 }, { "do": "pause", "paused": true }]));
    let finish = |sim: &mut Simulation| {
        (sim.steps()..200).for_each(|_| sim.step());
        sim.hash()
    };
    assert_eq!(finish(&mut seen), finish(&mut plain));
    let frame = ask(&mut seen, json!([{ "do": "rewind", "step": 100 }]));
    assert!((90..=100).contains(&seen.steps()) && frame["selected"]["entries"][0]["label"] == "budget");
    assert_eq!(finish(&mut seen), plain.hash());
}

#[test]
fn saving_leaves_a_read_only_file_and_all_the_others_as_they_were() {
    let (folder, mut sim) = tuned();
    let path = folder.join("pack/behaviours/it.ron");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    let frame = ask(
        &mut sim,
        json!([set("deer.vehicle.mass", 2.0), set("it.params.slow_radius", 4.5), { "do": "save" }]),
    );
    assert!(frame["notices"][0]["text"].as_str().unwrap().contains("read-only"));
    assert_eq!(
        (frame["unsaved"].as_array().unwrap().len(), folder.read("pack/behaviours/it.ron")),
        (2, IT.into())
    );
    assert!(!folder.join("pack/behaviours/deer.ron").exists());
}

/// A limit on the size of files stands in for the disk: the small one fits, and the large one does not.
#[cfg(unix)]
#[test]
fn saving_to_a_full_disk_changes_no_file_and_keeps_the_values() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    let large = format!("{IT}\n// {}", "x".repeat(9000));
    let folder = Folder::with(&[("behaviours/a.ron", IT), ("behaviours/b.ron", &large)]);
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" seek --no-open --port 0";
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_moonsteer")]).current_dir(folder.path());
    let mut game = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let line = BufReader::new(game.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let commands =
        json!([set("a.params.slow_radius", 4.5), set("b.params.slow_radius", 4.5), { "do": "save" }]);
    let frame = ask_at(line.split('/').nth(2).unwrap(), commands, || {});
    game.kill().and_then(|()| game.wait()).unwrap();
    assert!(
        frame["notices"][0]["text"].as_str().unwrap().contains("Nothing is saved"),
        "{}",
        frame["notices"]
    );
    assert_eq!([folder.read("behaviours/a.ron"), folder.read("behaviours/b.ron")], [IT, &large]);
    assert_eq!(
        (frame["unsaved"].as_array().unwrap().len(), folder.join("behaviours").read_dir().unwrap().count()),
        (2, 2)
    );
}

#[test]
fn saving_never_leaves_a_pack_that_does_not_load() {
    let folder = Folder::with(&[("behaviours/it.ron", IT)]);
    let (mut sim, _) =
        lone(Simulation::builder().pack(folder.path()).set("it.vehicle.max_speed", "50").inspector(0));
    let frame = ask(&mut sim, json!([set("it.vehicle.min_speed", 20.0), { "do": "save" }]));
    assert!(frame["notices"][0]["text"].as_str().unwrap().contains("would not load"));
    assert_eq!(folder.read("behaviours/it.ron"), IT);
}

#[test]
fn two_tabs_that_tune_at_once_lose_nothing() {
    let (folder, mut sim) = tuned();
    let host = host(&sim);
    std::thread::scope(|scope| {
        let tune = |path: &'static str| {
            let moves = (1..=20).map(move |value| json!([set(path, value.into()), { "do": "save" }]));
            let host = &host;
            scope.spawn(move || {
                moves.for_each(|commands| assert_eq!(ask_at(host, commands, || {})["unsaved"], json!([])))
            })
        };
        let tabs = ["it.params.slow_radius", "it.vehicle.mass"].map(tune);
        while !tabs.iter().all(|tab| tab.is_finished()) {
            sim.advance(0.001);
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    });
    let saved = folder.read("pack/behaviours/it.ron");
    assert!(saved.contains("\"slow_radius\": 20") && saved.contains("mass: 20"), "{saved}");
}

#[test]
fn a_save_adds_no_fault_to_packs_that_are_broken_already() {
    let brain = r#"return brain { steer = blend { "wander", "separation" } }"#;
    let file = r#"(script: "it", weights: { "separation": 2 })"#;
    let folder = Folder::with(&[("scripts/brains/it.lua", brain), ("behaviours/it.ron", file)]);
    let (mut sim, _) = lone(Simulation::builder().pack(folder.path()).inspector(0));
    ask(&mut sim, json!([set("it.weights.wander", 1.5)]));
    let renamed = brain.replace("wander", "cruise").replace("separation", "cohesion");
    std::fs::write(folder.join("scripts/brains/it.lua"), renamed).unwrap();
    let frame = ask(&mut sim, json!([{ "do": "save" }]));
    assert_eq!(folder.read("behaviours/it.ron"), file);
    assert!(frame.to_string().contains("would not load"), "{frame}");
}

#[test]
fn in_a_game_it_takes_no_events_keeps_the_games_values_and_follows_its_rollbacks() {
    let source = r#"return brain { start = "a", think = function(me) if world.time < 0.01 then print("first") end end,
        states = { a = { lasts = 0.5, next = "b" }, b = {} } }"#;
    let (mut sim, id) = lone(brain(source).inspector(0));
    sim.step();
    let frame = ask(
        &mut sim,
        json!([{ "do": "pause", "paused": true }, { "do": "select", "id": 0 }, set("it.vehicle.mass", 3.0)]),
    );
    assert_eq!(frame["newest"]["text"], "first");
    assert!(frame["tuning"]["caution"].as_str().unwrap().contains("no pack on disk"));
    sim.set("it.vehicle.radius", "2").unwrap();
    let (vehicle, snapshot) = (sim.agent(id).unwrap().vehicle(), sim.snapshot());
    assert_eq!((vehicle.mass, vehicle.radius), (3.0, 2.0));

    ask(
        &mut sim,
        json!([{ "do": "watch", "id": 0, "state": "b", "on": true }, { "do": "pause", "paused": false }]),
    );
    (0..9).for_each(|_| _ = sim.advance(0.2));
    assert_eq!((sim.steps(), sim.drain_events().count()), (31, 2));
    assert_eq!(ask(&mut sim, json!([]))["selected"]["transitions"], json!([[31, "a", "b"]]));
    sim.restore(&snapshot).unwrap();
    sim.set_state(id, "a").unwrap();
    (0..30).for_each(|_| sim.step());
    let frame = ask(&mut sim, json!([]));
    assert!(!frame["selected"]["transitions"].to_string().contains('b'));
    assert!(!frame["log"].to_string().contains("→ b"), "{}", frame["log"]);
}

#[test]
fn the_games_functions_are_called_only_in_its_steps_and_are_dropped_with_the_simulation() {
    let calls = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let counter = calls.clone();
    let count = move |_: &[moonsteer::Value]| {
        counter.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        Ok(None)
    };
    let source = "return brain { enter = function(me) me:nearest(1, 'nobodys') end, think = function() host.count() end }";
    let mut sim = brain(source).function("count", count).watch(true).threads(2).inspector(0).build().unwrap();
    // The warning shows that the trial has run.
    while !ask(&mut sim, json!([])).to_string().contains("nobodys") {}
    drop(sim);
    assert_eq!(std::sync::Arc::into_inner(calls).map(|calls| calls.into_inner()), Some(0));
}
