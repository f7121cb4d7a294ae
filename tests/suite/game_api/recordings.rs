//! Recording a game, playing it again, and finding the first difference.

use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use moonsteer::{
    AgentId, Builder, Desire, Difference, Event, FlowField, Level, Link, Map, Obstacle, ObstacleOptions,
    Path, Region, Simulation, Spawn, Value, Vec3,
};
use proptest::prelude::*;

use super::garbling::garble;
use crate::support::*;

/// It is a disk with so much room.
#[derive(Clone)]
struct Disk(Arc<Mutex<Vec<u8>>>, usize);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let mut written = self.0.lock().unwrap();
        match bytes.len().min(self.1 - written.len()) {
            0 => Err(std::io::ErrorKind::StorageFull.into()),
            room => written.write(&bytes[..room]),
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn record(sim: &mut Simulation, play: impl FnOnce(&mut Simulation)) -> Vec<u8> {
    let disk = Disk(Arc::default(), usize::MAX);
    sim.record_into(disk.clone()).unwrap();
    play(sim);
    sim.stop_recording().unwrap();
    disk.0.lock().unwrap().clone()
}

#[track_caller]
fn assert_replays(recording: &[u8], sim: &Simulation) {
    let mut replay = Simulation::builder().threads(2).limits(untimed()).replay(recording).unwrap();
    let comparison = replay.finish().unwrap();
    assert_eq!((&comparison.difference, &comparison.notes[..]), (&None, &[][..]));
    assert_eq!(replay.simulation().hash(), sim.hash());
}

fn diff(first: &[u8], second: &[u8]) -> Option<Difference> {
    Simulation::builder().diff(first, second).unwrap().difference
}

fn steps(sim: &mut Simulation, count: usize) {
    (0..count).for_each(|_| sim.step());
}

const WORKER: &str = "return brain { start = 'work', states = { work = { steer = 'go_to' }, rest = {} } }";
const ONE: AgentId = nth(1);

/// Ids are given in order, from 0.
const fn nth(number: u64) -> AgentId {
    AgentId::from_bits(number)
}

fn rock(x: f32) -> Obstacle {
    Obstacle::Circle { centre: at(x, 20.0), radius: 1.0 }
}

fn floor() -> Level {
    Level::new(rectangle((0.0, 0.0), (30.0, 30.0)), vec![[0, 1, 2], [0, 2, 3]])
}

fn field() -> FlowField {
    FlowField::new(Vec3::ZERO, 1.0, 1, vec![Vec3::X])
}

/// Three workers walk, and a fourth waits on a link. There is one of each thing that can be removed.
fn yard() -> Simulation {
    let mut blocked = vec![false; 900];
    (0..30).for_each(|row| blocked[row * 30 + 27] = true);
    let mut sim = brain(WORKER).map(Map::new(30, blocked)).build().unwrap();
    for y in [3.0, 6.0, 9.0] {
        sim.spawn_with(&Spawn::new("it", at(2.0, y)).target(at(25.0, y))).unwrap();
    }
    sim.spawn_with(&Spawn::new("it", at(25.5, 25.0)).target(at(29.0, 25.0))).unwrap();
    sim.add_link(Link::new("door", at(26.0, 25.0), at(29.0, 25.0)).manual(true)).unwrap();
    sim.add_obstacle(rock(5.0)).unwrap();
    sim.add_region(Region::new("mud", rectangle((1.0, 14.0), (3.0, 16.0)))).unwrap();
    sim.add_path("round", Path::new(vec![at(1.0, 1.0), at(9.0, 1.0)])).unwrap();
    sim.add_field("wind", field()).unwrap();
    sim
}

fn first<Id, T>(mut all: impl Iterator<Item = (Id, T)>) -> Id {
    all.next().unwrap().0
}

type Call = fn(&mut Simulation) -> Result<(), Box<dyn std::error::Error>>;

macro_rules! calls {
    ($sim:ident; $($name:literal $field:literal $call:expr;)*) => {
        &[$(($name, $field, |$sim| Ok($call.map(drop)?))),*]
    };
}

/// Each has its name, and the field that it changes first.
const CALLS: &[(&str, &str, Call)] = calls! { sim;
    "spawn" "exists" sim.spawn("it", at(9.0, 12.0));
    "spawn_with" "exists" sim.spawn_with(&Spawn::new("it", at(9.0, 12.0)).memory("gold", 3).state("rest").tag("new", true));
    "set_motion" "velocity" sim.set_motion(ONE, at(4.0, 12.0), Vec3::Y);
    "finish_link" "position" sim.finish_link(nth(3));
    "nudge" "position" sim.nudge(ONE, Vec3::Y);
    "set_speed_scale" "speed_scale" sim.set_speed_scale(ONE, 0.5);
    "push" "knock_back" sim.push(ONE, Vec3::Y);
    "set_heading" "heading" sim.set_heading(ONE, Vec3::NEG_Y);
    "set_target" "target" sim.set_target(ONE, nth(0));
    "clear_target" "target" sim.clear_target(ONE);
    "set_path" "path" sim.set_path(ONE, Some("round"));
    "set_state" "state" sim.set_state(ONE, "rest");
    "set_facing" "facing" sim.set_facing(ONE, Some(Vec3::Y));
    "set_tag" "tags" sim.set_tag(ONE, "hurt", true);
    "set_team" "team" sim.set_team(ONE, Some("red"));
    "set_own_value" "own_values" sim.set_own_value(ONE, "vehicle.max_speed", Some(1.into()));
    "set_user_data" "user_data" sim.set_user_data(ONE, 7);
    "set_memory" "memory.gold" sim.set_memory(ONE, "gold", Some(vec![Value::from(1), Value::from("a")].into()));
    "send" "messages" sim.send(ONE, "hello", None);
    "set_behaviour" "behaviour" sim.set_behaviour(ONE, "wolf");
    "despawn" "exists" sim.despawn(ONE);
    "add_obstacle" "obstacles" sim.add_obstacle_with(rock(9.0), ObstacleOptions::default().lets_through(["it"]));
    "put_obstacle" "obstacles" sim.put_obstacle(7, rock(12.0), ObstacleOptions::default());
    "move_obstacle" "obstacles" sim.move_obstacle(first(sim.obstacles()), rock(6.0));
    "remove_obstacle" "obstacles" sim.remove_obstacle(first(sim.obstacles()));
    "add_region" "regions" sim.add_region(Region::new("ice", rectangle((8.0, 2.0), (12.0, 10.0))).speed(0.5));
    "remove_region" "regions" sim.remove_region(first(sim.regions()));
    "add_link" "links" sim.add_link(Link::new("hop", at(3.0, 3.0), at(20.0, 3.0)));
    "remove_link" "links" sim.remove_link(first(sim.links()));
    "set_cell" "map" sim.set_cell(15, 6, true);
    "set_cells" "map" sim.set_cells(17, 2, 2, 3, true);
    "add_path" "paths" sim.add_path("back", Path::new(vec![at(9.0, 1.0), at(1.0, 1.0)]).looped(true));
    "remove_path" "paths" sim.remove_path("round");
    "add_field" "fields" sim.add_field("tide", field());
    "remove_field" "fields" sim.remove_field("wind");
    "set_var" "vars.alarm" sim.set_var("alarm", Some(true.into()));
    "set_level" "level" sim.set_level(Some(floor()));
    "put_level_piece" "level" sim.put_level_piece(4, &floor().bake()?);
    "remove_level_piece" "level" sim.put_level_piece(5, &floor().bake()?).and_then(|()| sim.remove_level_piece(5));
    "set" "radius" sim.set("it.vehicle.radius", "0.3");
    "reload" "radius" sim.set_pack("mod", [("behaviours/it.ron", r#"(extends: "it", vehicle: (radius: 0.2))"#)]);
};

#[test]
fn every_call_is_replayed_and_diff_names_it_with_its_step() {
    let play = |call: Call| {
        let mut sim = yard();
        let recording = record(&mut sim, |sim| {
            steps(sim, 75);
            call(sim).unwrap();
            steps(sim, 50);
        });
        (recording, sim)
    };
    let (plain, _) = play(|_| Ok(()));
    assert_eq!(diff(&plain, &plain), None);
    let mut wrong = Vec::new();
    for &(name, field, call) in CALLS {
        let (recording, sim) = play(call);
        assert_replays(&recording, &sim);
        let found = diff(&plain, &recording).unwrap();
        let name = name.replace("remove_level", "put_level");
        if (found.step, found.call.as_deref(), &*found.field) != (75, Some(&*name), field) {
            wrong.push(format!("{name}: {found}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_call_that_fails_or_changes_nothing_is_no_difference() {
    let play = |is_idle: bool| {
        record(&mut yard(), |sim| {
            steps(sim, 10);
            if is_idle {
                sim.set_target(ONE, at(25.0, 6.0)).unwrap();
                sim.set_target(ONE, Vec3::NAN).unwrap_err();
            }
            steps(sim, 190);
            sim.set_memory(nth(2), "gold", Some(u8::from(is_idle).to_string().into())).unwrap();
        })
    };
    let found = diff(&play(false), &play(true)).unwrap();
    assert_eq!((found.step, found.agent, &*found.field), (200, Some(nth(2)), "memory.gold"));
}

#[test]
fn two_saves_show_the_cause_long_after_it_and_say_when_their_packs_differ() {
    let save = |call: Call| {
        let mut sim = yard();
        call(&mut sim).unwrap();
        steps(&mut sim, 200);
        sim.save()
    };
    let plain = save(|_| Ok(()));
    assert_eq!(diff(&plain, &plain), None);
    for &(name, field, call) in CALLS {
        if ["set_target", "set_speed_scale", "set_memory", "set_cell"].contains(&name) {
            let found = diff(&plain, &save(call)).unwrap();
            assert_eq!((&*found.field, found.agent), (field, Some(ONE).filter(|_| field != "map")));
        }
    }
    let tuned = save(|sim| Ok(sim.set("wolf.vehicle.mass", "2")?));
    let comparison = Simulation::builder().diff(&plain, &tuned).unwrap();
    assert!(
        comparison.difference.is_none() && comparison.notes[0].contains("the packs differ"),
        "{comparison:?}"
    );
    let old = std::fs::read(format!("{ROOT}/tests/fixtures/format-3.save")).unwrap();
    assert!(Simulation::builder().diff(&plain, &old).unwrap().notes[0].contains("the releases differ"));
    let recording = record(&mut yard(), |sim| steps(sim, 300));
    assert_eq!(diff(&recording, &plain), None);
    assert_eq!(diff(&save(|sim| Ok(sim.set_user_data(ONE, 1)?)), &recording).unwrap().field, "user_data");
}

const ASKER: &str = "return brain { steer = 'shy', think = function(me)
  me.memory.roll = host.roll(1) + host.roll(2)
  me.memory.failed = not pcall(host.fail)
end }";

/// Its functions answer differently each time, and its recipe searches.
fn game_with_code() -> Simulation {
    let rolls = AtomicU32::new(0);
    let builder = brain(ASKER)
        .threads(2)
        .function("roll", move |_| Ok(Some(f64::from(rolls.fetch_add(1, Ordering::Relaxed)).into())))
        .function("fail", |_| Err("no".into()))
        .recipe("shy", &[("range", 9.into())], |it| {
            let other = it.neighbours(9.0, None).into_iter().next()?;
            Some(Desire::new(it.position() - other.position).urgency(0.5))
        });
    let mut sim = builder.build().unwrap();
    (0..150).for_each(|index| _ = sim.spawn("it", at((index % 15) as f32, (index / 15) as f32)).unwrap());
    sim
}

#[test]
fn the_games_own_functions_and_recipes_are_answered_from_the_recording() {
    let mut sim = game_with_code();
    let recording = record(&mut sim, |sim| steps(sim, 70));
    assert!(number(&sim, ONE, "roll") > 100.0 && speed(&sim, ONE) > 0.0);
    assert_replays(&recording, &sim);
    let edit = [("scripts/brains/it.lua", ASKER.replace("roll(2)", "roll(3)"))];
    let mut replay = Simulation::builder().pack_from_memory("edit", edit).replay(recording).unwrap();
    assert_eq!(replay.finish().unwrap().difference.as_ref().unwrap().field, "host.roll");
}

#[test]
fn an_entry_that_the_clock_switched_off_is_off_in_the_replay() {
    let mut limits = untimed();
    limits.call_time = std::time::Duration::from_millis(20);
    let slow = |_: &[Value]| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        Ok(None)
    };
    let source =
        "return brain { think = function(me) for _ = 1, 500 do host.slow() end me.memory.done = true end }";
    let (mut sim, id) = lone(brain(source).limits(limits).function("slow", slow));
    let recording = record(&mut sim, |sim| steps(sim, 3));
    assert_eq!(sim.agent(id).unwrap().memory("done"), None);
    assert_replays(&recording, &sim);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_game_that_rolls_back_loads_and_reloads_replays_to_its_hash(
        moves in prop::collection::vec((0..8u8, 0..50usize), 5..40),
    ) {
        let mut sim = yard();
        let mut snapshots = vec![sim.snapshot()];
        let recording = record(&mut sim, |sim| {
            for (kind, number) in moves {
                match kind {
                    0 | 1 => snapshots.push(sim.snapshot()),
                    2 | 3 => sim.restore(&snapshots[snapshots.len() - 1 - number % snapshots.len()]).unwrap(),
                    4 => sim.set_target(ONE, at(number as f32 / 2.0, 12.0)).unwrap(),
                    5 if number < 10 => sim.load(&sim.save()).unwrap(),
                    5 if number < 20 => sim.set("it.vehicle.max_speed", &number.to_string()).unwrap(),
                    _ => steps(sim, number),
                }
            }
        });
        assert_replays(&recording, &sim);
    }
}

#[test]
fn a_rollback_in_every_frame_costs_the_file_little() {
    let sizes = [false, true].map(|rolls_back| {
        let (mut sim, mut snapshots) = (yard(), Vec::new());
        let recording = record(&mut sim, |sim| {
            for frame in 0..600 {
                if rolls_back && frame >= 4 {
                    sim.restore(&snapshots[frame - 4]).unwrap();
                    snapshots.truncate(frame - 4);
                }
                while snapshots.len() <= frame {
                    snapshots.push(sim.snapshot());
                    sim.step();
                }
            }
        });
        assert_replays(&recording, &sim);
        recording.len()
    });
    assert!(sizes[1] < sizes[0] + 3000, "{sizes:?}");
}

#[test]
fn seeking_gives_the_state_of_any_step_in_any_order() {
    let (mut sim, mut hashes) = (pack(&[]).dt(0.1).build().unwrap(), Vec::new());
    (0..5).for_each(|index| _ = sim.spawn("wolf", at(index as f32, 0.0)).unwrap());
    steps(&mut sim, 10);
    let recording = record(&mut sim, |sim| {
        for step in 10..1500 {
            hashes.push(sim.hash());
            if step == 700 {
                sim.set_pack("mod", [("behaviours/new.ron", r#"(script: "wander")"#)]).unwrap();
                sim.spawn("new", Vec3::ZERO).unwrap();
            }
            sim.step();
        }
    });
    let mut replay = Simulation::builder().replay(recording).unwrap();
    assert_eq!(replay.steps(), 10..=1500);
    for step in [1400, 10, 1211, 700, 701, 610, 609, 611, 11, 1499] {
        let before = replay.simulation().telemetry().steps;
        replay.seek(step).unwrap();
        assert_eq!(replay.simulation().hash(), hashes[step as usize - 10], "{step}");
        assert!(replay.simulation().telemetry().steps - before <= 610);
    }
    assert_eq!(replay.comparison().difference, None);
}

const MINER: &str = "return brain { steer = 'wander', think = function(me)
  local rate = 1
  if world.time > 1 then
    me.memory.gold = (me.memory.gold or 0) + rate
  end
end }";

fn mine() -> (Vec<u8>, Simulation) {
    let (mut sim, _) = lone(brain(MINER));
    (record(&mut sim, |sim| steps(sim, 300)), sim)
}

#[test]
fn an_edit_is_found_where_it_first_matters_and_then_carries_on_as_a_guide() {
    let (recording, sim) = mine();
    let edited =
        |source: &str| Simulation::builder().pack_from_memory("edit", [("scripts/brains/it.lua", source)]);
    let mut replay = edited(&MINER.replace("rate = 1", "rate = 2")).replay(&recording[..]).unwrap();
    let comparison = replay.finish().unwrap().clone();
    let found = comparison.difference.unwrap();
    assert_eq!((found.step, found.agent, &*found.field, found.call), (62, Some(nth(0)), "memory.gold", None));
    assert_eq!(found.place.unwrap(), "<edit>/scripts/brains/it.lua:4");
    assert!(comparison.notes[0].contains("no longer react"));
    assert_eq!(number(replay.simulation(), nth(0), "gold"), 2.0 * number(&sim, nth(0), "gold"));
    let mut harmless = edited(&format!("-- A remark.\n{MINER}")).replay(&recording[..]).unwrap();
    assert_eq!(harmless.finish().unwrap(), &Default::default());
    let mut tuned = Simulation::builder().set("it.vehicle.max_speed", "0.1").replay(recording).unwrap();
    assert_eq!(tuned.finish().unwrap().difference.as_ref().unwrap().agent, Some(nth(0)));
}

#[test]
fn a_variable_that_is_named_like_a_field_is_not_blamed_for_it() {
    let source = "return brain { steer = 'go_to', think = function(me)\n  me.target = vec(5, 0)\nend }";
    let recording = record(&mut lone(brain(source)).0, |sim| steps(sim, 3));
    let edit = [("scripts/brains/it.lua", source.replace('5', "6"))];
    let mut replay = Simulation::builder().pack_from_memory("edit", edit).replay(recording).unwrap();
    let found = replay.finish().unwrap().difference.clone().unwrap();
    assert_eq!((&*found.field, found.place.as_deref()), ("target", Some("<edit>/scripts/brains/it.lua:2")));
}

#[test]
fn a_copy_of_the_games_own_pack_on_top_changes_nothing() {
    let files = [
        ("scripts/brains/it.lua", MINER),
        ("behaviours/it.ron", r#"(script: "it")"#),
        (
            "scripts/patches/it.lua",
            "return patch('it', { think = function(me) me.memory.n = (me.memory.n or 0) + 1 end })",
        ),
    ];
    let recording = record(&mut lone(pack(&files)).0, |sim| steps(sim, 5));
    assert_eq!(pack(&files).replay(&recording[..]).unwrap().finish().unwrap().difference, None);
    let mut replay = pack(&[(files[2].0, &files[2].1.replace("+ 1", "+ 3"))]).replay(recording).unwrap();
    replay.finish().unwrap();
    assert_eq!(number(replay.simulation(), nth(0), "n"), 15.0);
}

fn failures(sim: &mut Simulation) -> Vec<String> {
    let message = |event| match event {
        Event::RecordingFailed { diagnostic, .. } => Some(diagnostic.to_string()),
        _ => None,
    };
    sim.drain_events().filter_map(message).collect()
}

#[test]
fn a_bad_path_or_a_full_disk_ends_the_recording_with_one_event_and_the_game_goes_on() {
    let ((whole, played), (mut sim, _)) = (mine(), lone(brain(MINER)));
    let folder = Folder::with(&[]);
    sim.record_to(folder.join("missing/a.replay")).unwrap();
    assert!(
        matches!(&failures(&mut sim)[..], [message] if message.contains("a.replay")) && !sim.is_recording()
    );
    let disk = Disk(Arc::default(), whole.len() - 700);
    sim.record_into(disk.clone()).unwrap();
    steps(&mut sim, 300);
    sim.stop_recording().unwrap();
    assert_eq!((failures(&mut sim).len(), sim.hash()), (1, played.hash()));
    let mut replay = Simulation::builder().replay(disk.0.lock().unwrap().clone()).unwrap();
    assert_eq!(replay.finish().unwrap().difference, None);
    assert!((100..300).contains(&replay.simulation().steps()));
}

#[test]
fn a_recording_that_is_never_stopped_is_whole_once_the_simulation_is_dropped() {
    let (folder, (mut sim, _)) = (Folder::with(&[]), lone(brain(MINER)));
    sim.record_to(folder.join("a")).unwrap();
    steps(&mut sim, 47);
    let hash = sim.hash();
    drop(sim);
    let mut replay = Simulation::builder().replay_file(folder.join("a")).unwrap();
    assert_eq!(replay.finish().unwrap(), &Default::default());
    assert_eq!(replay.simulation().hash(), hash);
}

#[test]
fn a_file_that_is_cut_short_plays_as_far_as_it_goes_and_a_damaged_one_is_refused() {
    let (whole, _) = mine();
    let mut reached = Vec::new();
    for cut in (1..1500).step_by(113) {
        let zeros = if cut % 2 == 0 { cut } else { 0 };
        let recording = [&whole[..whole.len() - cut], &vec![0; zeros + 40 * usize::from(zeros > 0)]].concat();
        let mut replay = Simulation::builder().replay(recording).unwrap();
        assert_eq!(replay.finish().unwrap().difference, None);
        reached.push(replay.simulation().steps());
    }
    assert!(
        reached.is_sorted_by(|a, b| a >= b) && reached[0] >= 270 && *reached.last().unwrap() < 150,
        "{reached:?}"
    );
    let refusal = |bytes: &[u8]| Simulation::builder().replay(bytes).unwrap_err().to_string();
    for place in (24..whole.len()).step_by(211).chain(whole.len() - 200..whole.len()) {
        let mut damaged = whole.clone();
        damaged[place] ^= 0x10;
        assert!(refusal(&damaged).contains("damaged"), "{place}");
    }
    assert!(refusal(&whole[..100]).contains("cut off") && refusal(b"").contains("not a moonsteer recording"));
    assert!(refusal(&[&whole[..20], &[9], &whole[21..]].concat()).contains("newer"));
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.join("vast")).unwrap().set_len(1 << 31).unwrap();
    assert!(
        Simulation::builder().replay_file(folder.join("vast")).unwrap_err().to_string().contains("limit")
    );
}

#[test]
fn a_recording_runs_under_the_viewers_limits() {
    let busy =
        || brain("return brain { think = function(me) for _ = 1, 50000 do end me.memory.done = 1 end }");
    let recording = record(&mut lone(busy()).0, |sim| steps(sim, 2));
    let mut limits = untimed();
    limits.fuel = 20_000;
    let mut replay = Simulation::builder().limits(limits.clone()).replay(recording).unwrap();
    let comparison = replay.finish().unwrap();
    assert!(comparison.difference.is_some() && comparison.notes[0].contains("`fuel`"), "{comparison:?}");
    let (mut frugal, _) = lone(Builder::limits(busy(), limits));
    assert_replays(&record(&mut frugal, |sim| steps(sim, 2)), &frugal);
}

/// The file is never regenerated: it stands for the recordings that users have.
fn fixture() -> Vec<u8> {
    std::fs::read(format!("{ROOT}/tests/fixtures/format-1.replay")).unwrap()
}

#[test]
fn a_recording_of_format_1_shows_its_snapshots_and_makes_its_calls() {
    let mut replay = Simulation::builder().replay(fixture()).unwrap();
    assert!(replay.comparison().notes[0].contains("the motion between them may differ"));
    assert_eq!(replay.steps(), 0..=120);
    replay.seek(116).unwrap();
    assert_eq!(position(replay.simulation(), nth(0)), at(8.200001, 3.0));
    replay.seek(115).unwrap();
    let sim = replay.simulation();
    assert_eq!((sim.agent_count(), sim.obstacles().count(), sim.level_pieces().count()), (5, 2, 1));
    assert!(sim.var("alarm").is_some() && sim.map().unwrap().is_blocked(15, 6));
    assert_eq!([number(sim, nth(5), "gold"), number(sim, nth(2), "roll")], [3.0, 2.0]);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_recording_that_is_made_to_do_harm_plays_or_is_refused(changes in prop::collection::vec(any::<(u8, u16, u8)>(), 1..4)) {
        if let Ok(mut replay) = Simulation::builder().replay(garble(&fixture(), &changes)) {
            replay.finish().ok();
            prop_assert!(replay.simulation().agents().all(|agent| agent.pose().position.is_finite()));
        }
    }
}
