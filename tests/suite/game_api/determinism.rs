//! The same hash, whatever the threads, the frame rate or the saves in between.

use moonsteer::{Builder, Error, Event, Limits, Power, Simulation, Vec3};

use crate::support::*;

fn busy_pack() -> String {
    format!("{ROOT}/tests/fixtures/busy")
}

fn builder() -> Builder {
    // So small that searches are under way when a step ends.
    let mut limits = Limits::default();
    limits.route_work = 900;
    Simulation::builder().pack(busy_pack()).limits(limits)
}

fn busy_run(options: &str) -> Ran {
    moonsteer(
        busy_pack(),
        &[&["run", "busy", "--json"], &options.split_whitespace().collect::<Vec<_>>()[..]].concat(),
    )
}

/// Randomness, memory, messages, paths, routes, avoidance and contacts, all at once.
fn busy(seed: u64) -> Simulation {
    let folder = Folder::with(&[]);
    busy_run(&format!("--steps 0 --seed {seed} --save {}", folder.join("save").display())).json();
    let mut sim = builder().build().unwrap();
    sim.load(&std::fs::read(folder.join("save")).unwrap()).unwrap();
    sim
}

const PINNED_HASHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/hashes.txt");

/// Returns a line for each shipped scene, with its name and hash.
fn shipped_hashes(options: &[&str]) -> String {
    let files =
        std::fs::read_dir(format!("{ROOT}/examples/scenes")).unwrap().map(|entry| entry.unwrap().path());
    let mut scenes: Vec<_> = files.filter(|path| path.extension().unwrap() == "ron").collect();
    scenes.sort();
    let line = |scene: &std::path::PathBuf| {
        let name = scene.file_stem().unwrap().to_str().unwrap();
        format!("{name} {}\n", moonsteer(ROOT, &[&["run", name, "--json"], options].concat()).hash())
    };
    scenes.iter().map(line).collect()
}

/// A change that is meant to alter motion pins the new hashes, and says why in its commit.
#[test]
fn every_shipped_scene_has_its_pinned_hash() {
    let found = shipped_hashes(&[]);
    if std::env::var_os("PIN_HASHES").is_some() {
        std::fs::write(PINNED_HASHES, &found).unwrap();
    }
    let pinned = std::fs::read_to_string(PINNED_HASHES).unwrap();
    assert_eq!(found, pinned, "if that is meant, run this with PIN_HASHES=1");
}

#[test]
#[ignore = "takes a minute, so `.ci/run crowds` runs it"]
fn every_shipped_scene_has_the_same_hash_in_the_vm() {
    assert_eq!(shipped_hashes(&["--no-compile"]), std::fs::read_to_string(PINNED_HASHES).unwrap());
}

#[test]
fn machine_code_changes_nothing() {
    let hash = |is_allowed| {
        let pack = format!("{ROOT}/tests/fixtures/numbers");
        let mut sim = moonsteer::Simulation::builder().pack(pack).native_code(is_allowed).build().unwrap();
        sim.spawn("reckoner", moonsteer::Vec3::ZERO).unwrap();
        (0..20).for_each(|_| sim.step());
        assert_eq!(sim.telemetry().script_errors, 0);
        sim.hash()
    };
    assert_eq!(hash(true), hash(false));
}

#[test]
fn threads_change_nothing_and_the_seed_changes_everything() {
    let hashes = ["--threads 1", "--threads 2", "--threads 7 --no-compile", "--seed 9"]
        .map(|options| busy_run(options).hash());
    assert!(hashes[0] == hashes[1] && hashes[0] == hashes[2] && hashes[0] != hashes[3], "{hashes:?}");
}

/// Integration is shared out 2,048 agents at a time, and only once there are four such jobs.
#[test]
fn a_crowd_large_enough_to_be_moved_on_several_threads_moves_alike() {
    let outcome = |threads| {
        let bounds = moonsteer::Bounds::new(at(-1.0, -1.0), at(150.0, 150.0), moonsteer::Edge::Solid);
        let pushy = brain("return brain { steer = function() return vec(3, 0) end }").dt(0.25);
        let mut sim = pushy.bounds(bounds).threads(threads).build().unwrap();
        sim.add_obstacle(moonsteer::Obstacle::Wall { from: at(30.0, -1.0), to: at(30.0, 150.0) }).unwrap();
        (0..10_000u16)
            .for_each(|n| _ = sim.spawn("it", at(f32::from(n % 100), f32::from(n / 100)) * 1.45).unwrap());
        let events = run(&mut sim, 5.0);
        (events, sim.hash(), sim.telemetry().corrections)
    };
    let one = outcome(1);
    assert!(one.0.len() > 50 && one.2 > 500, "{} stalls, {} corrections", one.0.len(), one.2);
    assert!(one == outcome(5));
}

#[test]
fn an_agent_far_from_a_flock_changes_none_of_its_bits() {
    let flock = |strangers: &[(&str, u8)]| {
        let mut sim = pack(&[("behaviours/shy.ron", r#"(script: "separation", params: { "radius": 0.3 })"#)])
            .build()
            .unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        (0..150).for_each(|_| _ = sim.spawn("boid", at(random.f32(), random.f32()) * 25.0).unwrap());
        for &(behaviour, count) in strangers {
            (0..count).for_each(|n| _ = sim.spawn(behaviour, at(9000.0 + f32::from(n), 0.0)).unwrap());
        }
        run(&mut sim, 1.0);
        sim.agents().take(150).map(|agent| agent.position()).collect::<Vec<_>>()
    };
    let alone = flock(&[]);
    assert!([("boid", 1), ("shy", 1), ("shy", 250)].iter().all(|&strangers| flock(&[strangers]) == alone));
}

#[test]
fn a_script_that_passes_a_limit_is_dropped_alike_on_any_threads() {
    let outcome = |threads| {
        let source = "return brain { steer = blend { 'wander', function(me) me.memory.x = math.random() while me.id % 700 == 699 and world.time > 0 do end end } }";
        let mut sim = brain(source).threads(threads).build().unwrap();
        (0..3000u16).for_each(|number| _ = sim.spawn("it", at(number.into(), 0.0)).unwrap());
        ((0..4).flat_map(|_| step(&mut sim)).collect::<Vec<_>>(), sim.hash())
    };
    assert!(outcome(1).0.len() == 1 && outcome(1) == outcome(7));
}

#[test]
fn the_frame_rate_changes_nothing() {
    let hash_at = |rate: f32| {
        let mut sim = busy(0);
        while sim.steps() < 30 {
            sim.advance(1.0 / rate);
        }
        (sim.steps(), sim.hash())
    };
    assert!(hash_at(30.0) == hash_at(60.0) && hash_at(60.0) == hash_at(144.0));
}

#[test]
fn saving_and_loading_at_every_step_changes_nothing() {
    let (mut unbroken, mut pair) = (busy(0), [busy(0), builder().threads(2).build().unwrap()]);
    for number in 0..120 {
        let save = pair[0].save();
        pair.swap(0, 1);
        pair[0].load(&save).unwrap();
        for sim in [&mut unbroken, &mut pair[0]] {
            if number % 40 == 20 {
                sim.despawn(moonsteer::AgentId::from_bits(number)).unwrap();
                sim.add_obstacle(moonsteer::Obstacle::Circle {
                    centre: at(number as f32 / 5.0, 3.0),
                    radius: 1.0,
                })
                .unwrap();
            }
        }
        assert_eq!(step(&mut pair[0]), step(&mut unbroken), "step {number}");
        assert_eq!(pair[0].hash(), unbroken.hash(), "step {number}");
    }
    assert!(unbroken.telemetry().routes > 10 && unbroken.telemetry().script_errors == 0);
}

#[test]
fn a_resumed_run_plays_the_rest_of_its_timeline() {
    let folder = Folder::with(&[]);
    let save = folder.join("save").display().to_string();
    busy_run(&format!("--steps 45 --save {save}")).json();
    assert_eq!(busy_run(&format!("--steps 55 --resume {save}")).hash(), busy_run("--steps 100").hash());
}

#[test]
fn a_bad_save_is_refused_and_changes_nothing() {
    let mut sim = busy(0);
    let (good, hash) = (sim.save(), sim.hash());
    let changed = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    for (save, expected) in [
        (good[..good.len() - 1].to_vec(), "cut off"),
        (good[..20].to_vec(), "cut off"),
        (Vec::new(), "cut off"),
        (changed(900, !good[900]), "damaged"),
        (changed(15, 5), "newer"),
        (b"(steps: 1)".to_vec(), "not a moonsteer save"),
    ] {
        assert!(
            matches!(sim.load(&save), Err(Error::BadSave(message)) if message.contains(expected)),
            "{expected}"
        );
        assert_eq!(sim.hash(), hash);
    }
    assert!(matches!(Simulation::builder().build().unwrap().load(&good), Err(Error::NoSuchBehaviour { .. })));
}

#[test]
fn a_save_loads_under_changed_packs_by_the_rules_of_a_reload() {
    let (mut sim, id) = lone(brain(
        "return brain { start = 'a', states = { a = { think = function(me) me.memory.x = 7 return 'b' end }, b = {} } }",
    ));
    sim.step();
    for (states, expected) in [("c = {}, b = {}", "b"), ("c = {}", "c")] {
        let mut later = brain(&format!("return brain {{ start = 'c', states = {{ {states} }} }}"))
            .set("it.vehicle.mass", "3")
            .build()
            .unwrap();
        later.load(&sim.save()).unwrap();
        let agent = later.agent(id).unwrap();
        assert_eq!(
            (agent.state(), agent.vehicle().mass, number(&later, id, "x")),
            (Some(expected), 3.0, 7.0)
        );
    }
}

/// The file is never regenerated: it stands for the saves that users have.
#[test]
fn a_save_of_format_1_opens_whole() {
    let save = std::fs::read(format!("{ROOT}/tests/fixtures/format-1.save")).unwrap();
    let mut sim = builder().build().unwrap();
    sim.load(&save).unwrap();
    assert_eq!((sim.steps(), sim.agent_count(), sim.obstacles().count()), (40, 1100, 4));
    assert_eq!((save[15], sim.save()[15]), (1, 4), "it is written in the newest format");
    run(&mut sim, 0.2);
    assert!(sim.agents().all(|agent| agent.position().abs().cmplt(Vec3::splat(41.0)).all()));
}

fn lively(threads: usize) -> Simulation {
    let powers = [Power::Spawn, Power::Despawn, Power::Become, Power::Push];
    let builder = Simulation::builder().pack(format!("{ROOT}/tests/fixtures/lively")).threads(threads);
    powers.into_iter().fold(builder, Builder::allow).build().unwrap()
}

/// Claims, scores, timers, teams, tags, births, deaths and slides, all at once.
#[test]
fn trees_and_powers_play_alike_on_any_threads_and_across_a_save_or_a_reload_at_every_step() {
    let folder = Folder::with(&[]);
    folder
        .moonsteer(&format!(
            "run {ROOT}/tests/fixtures/lively/scenes/lively.ron --json --steps 2 --save save"
        ))
        .json();
    let [mut unbroken, mut saved, mut reloaded] = [1, 2, 5].map(|threads| {
        let mut sim = lively(threads);
        sim.load(&std::fs::read(folder.join("save")).unwrap()).unwrap();
        sim
    });
    let mut all = Vec::new();
    for number in 0..100 {
        saved.load(&saved.save()).unwrap();
        reloaded.reload().unwrap();
        reloaded.drain_events().for_each(drop);
        let events = step(&mut unbroken);
        for sim in [&mut saved, &mut reloaded] {
            assert!(step(sim) == events && sim.hash() == unbroken.hash(), "step {number}");
        }
        all.extend(events);
    }
    assert_eq!(faults(&all).len(), 0, "{:?}", faults(&all));
    assert!(all.iter().any(|event| matches!(event, Event::Spawned { .. })));
    assert!(all.iter().any(|event| matches!(event, Event::Despawned { .. })));
    assert!(unbroken.agents().any(|agent| agent.behaviour() == "ghost"));
}

/// Floors, links, regions, gates, making way, routes round bodies, formations and reversing, all at once.
#[test]
fn traffic_plays_alike_on_any_threads_and_across_a_save_at_every_step() {
    let folder = Folder::with(&[]);
    folder.moonsteer(&format!("run {ROOT}/tests/fixtures/traffic.ron --json --steps 1 --save save")).json();
    let [mut unbroken, mut saved] = [1, 3].map(|threads| {
        let mut sim = pack(&[]).threads(threads).build().unwrap();
        sim.load(&std::fs::read(folder.join("save")).unwrap()).unwrap();
        sim
    });
    let mut all = Vec::new();
    for number in 0..400 {
        saved.load(&saved.save()).unwrap();
        let events = step(&mut unbroken);
        assert!(step(&mut saved) == events && saved.hash() == unbroken.hash(), "step {number}");
        all.extend(events);
    }
    assert!(all.iter().any(|event| matches!(event, Event::LinkLeft { .. })));
    assert!(emitted(&all, "arrived").len() >= 3 && faults(&all).is_empty());
}
