//! What a game tells agents, and changes in the world and the packs.

use moonsteer::explain::{Outcome, Purpose, Shape};
use moonsteer::{
    AgentId, Error, Event, FlowField, Obstacle, ObstacleOptions, Path, Simulation, Spawn, Value, Vec3,
};

use crate::support::*;

const FIGHTER: &str = r#"return brain { start = "fight", params = { rage = param { 1, min = 0 } }, states = {
    fight = { enter = function(me) me:emit("fights") end, exit = function(me) me:emit("stops") end,
              think = function(me, p) me.memory.rage, me.speed_scale = p.rage, 1 end, steer = { "cruise" } },
    down = { start = "stunned", states = {
        stunned = { enter = function(me) me:emit("reels") end, lasts = 0.5, cooldown = 60, next = "fight" } } },
    boss = { claim = function() return "throne" end },
} }"#;

#[test]
fn a_state_that_the_game_sets_shows_at_once_and_runs_its_hooks() {
    let (mut sim, id) = lone(brain(FIGHTER));
    step(&mut sim);
    sim.set_state(id, "down").unwrap();
    assert!(sim.agent(id).unwrap().is_in("down"));
    sim.load(&sim.save()).unwrap();
    let events = step(&mut sim);
    assert_eq!((said(&events).as_str(), state(&sim, id)), ("stops reels", "stunned"));
    assert!(events.contains(&Event::StateChanged { agent: id, from: "fight".into(), to: "stunned".into() }));
    run(&mut sim, 0.25);
    // It starts afresh, though it has a cooldown.
    sim.set_state(id, "stunned").unwrap();
    assert_eq!(state(&sim, id), "stunned");
    assert_eq!(history(&mut sim, id, 60), ["17 stunned", "47 fight"]);
}

#[test]
fn a_brain_with_no_hooks_obeys_and_a_claim_still_has_one_holder() {
    let (mut sim, id) = lone(brain(
        r#"return brain { start = "wait", states = { wait = {}, go = { steer = { "cruise" } } } }"#,
    ));
    sim.set_state(id, "go").unwrap();
    run(&mut sim, 1.0);
    assert!(speed(&sim, id) > 1.0);
    let (mut sim, ids) = row::<2>(brain(FIGHTER));
    ids.into_iter().for_each(|id| sim.set_state(id, "boss").unwrap());
    run(&mut sim, 0.1);
    assert_eq!(ids.map(|id| state(&sim, id)), ["boss", "fight"]);
}

#[test]
fn one_agent_can_be_slowed_turned_and_tuned() {
    let (mut sim, [plain, slowed, tuned]) = row(brain(FIGHTER));
    sim.set_speed_scale(slowed, 0.25).unwrap();
    sim.set_facing(slowed, Some(Vec3::Y * 3.0)).unwrap();
    sim.set_own_value(tuned, "vehicle.max_speed", Some(1.into())).unwrap();
    sim.set_own_value(tuned, "params.rage", Some(7.into())).unwrap();
    sim.load(&sim.save()).unwrap();
    run(&mut sim, 4.0);
    assert!(
        (speed(&sim, slowed) / speed(&sim, plain) - 0.25).abs() < 0.01
            && (speed(&sim, tuned) - 1.0).abs() < 0.01
    );
    assert!(sim.agent(slowed).unwrap().heading().distance(Vec3::Y) < 1e-3);
    assert_eq!([plain, tuned].map(|id| number(&sim, id, "rage")), [1.0, 7.0]);
    sim.set_own_value(tuned, "params.rage", None).unwrap();
    sim.set_own_value(plain, "weights.fight.cruise", Some(0.into())).unwrap();
    run(&mut sim, 4.0);
    assert!(number(&sim, tuned, "rage") == 1.0 && speed(&sim, plain) < 0.01);
}

#[test]
fn one_definition_spawns_an_agent_whole() {
    let mut sim = brain(FIGHTER).build().unwrap();
    let spawn = Spawn::new("it", at(1.0, 2.0)).velocity(Vec3::Y).state("down").speed_scale(0.5).team("red");
    let spawn = spawn.tag("elite", true).tag("it", false).own_value("vehicle.radius", 2).memory("hp", 9);
    let id = sim.spawn_with(&spawn.target(at(5.0, 5.0)).user_data(u64::MAX)).unwrap();
    sim.load(&sim.save()).unwrap();
    let agent = sim.agent(id).unwrap();
    assert_eq!((agent.state(), agent.team(), agent.user_data()), (Some("stunned"), "red", u64::MAX));
    assert_eq!((agent.heading(), agent.speed_scale(), agent.vehicle().radius), (Vec3::Y, 0.5, 2.0));
    assert!(agent.has_tag("elite") && !agent.has_tag("it") && agent.target() == Some(at(5.0, 5.0).into()));
    let (mut other, definition) = (brain(FIGHTER).build().unwrap(), agent.to_spawn());
    other.spawn_with(&definition).unwrap();
    assert_eq!(other.hash(), sim.hash());
    assert_eq!((number(&sim, id, "hp"), said(&step(&mut sim))), (9.0, "reels".into()));
}

#[test]
fn a_bad_command_is_an_error_that_changes_nothing() {
    let (mut sim, [id, gone]) = row(brain(FIGHTER));
    let (standing, fallen) =
        (wall(&mut sim, at(5.0, 0.0), at(5.0, 1.0)), wall(&mut sim, at(6.0, 0.0), at(6.0, 1.0)));
    sim.despawn(gone).unwrap();
    sim.remove_obstacle(fallen).unwrap();
    let (before, spawn, nan) =
        ((sim.hash(), sim.pack_hash()), Spawn::new("it", Vec3::ZERO), Value::from(f64::NAN));
    let post = |radius| Obstacle::Circle { centre: Vec3::ZERO, radius };
    let refusals: [(Result<(), Error>, &str); _] = [
        (sim.set_state(id, "stuned"), "stunned"),
        (sim.set_state(gone, "fight"), "no agent"),
        (sim.set_facing(id, Some(Vec3::ZERO)), "zero"),
        (sim.set_speed_scale(id, f32::NAN), "NaN"),
        (sim.set_tag(gone, "it", true), "no agent"),
        (sim.nudge(id, Vec3::NAN), "finite"),
        (sim.set_own_value(id, "params.rage", Some(nan.clone())), "NaN"),
        (sim.set_own_value(id, "params.rage", Some((-1).into())), "at least 0"),
        (sim.set_own_value(id, "params.rag", None), "params.rage"),
        (sim.set_own_value(id, "vehicle.min_speed", Some(99.into())), "max_speed"),
        (sim.spawn_with(&spawn.clone().state("asleep")).map(drop), "asleep"),
        (sim.spawn_with(&spawn.clone().memory("hp", nan)).map(drop), "NaN"),
        (sim.spawn_with(&spawn.clone().velocity(Vec3::NAN)).map(drop), "velocity"),
        (sim.spawn_with(&spawn.target(AgentId::from_bits(2))).map(drop), "no agent 2"),
        (sim.move_obstacle(fallen, post(1.0)), "no such obstacle"),
        (sim.move_obstacle(standing, post(f32::NAN)), "radius"),
        (sim.remove_path("patrol").map(drop), "patrol"),
        (sim.remove_field("wind").map(drop), "wind"),
        (sim.set("it.params.rag", "2"), "rage"),
        (sim.set("it.params.rage", "NaN"), "setting it.params.rage"),
        (sim.set_pack("test", [("behaviours/other.ron", "()")]), "agents still use it"),
        (sim.explain(Some(gone)).map_err(Error::from), "no agent"),
    ];
    for (result, words) in refusals {
        let message = result.expect_err(words).to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!((sim.hash(), sim.pack_hash()), before);
    sim.reload().unwrap();
}

#[test]
fn a_nudge_stops_at_a_wall_that_a_teleport_passes() {
    let (mut sim, id) = lone(traveller(0.5));
    wall(&mut sim, at(2.0, -9.0), at(2.0, 9.0));
    sim.nudge(id, at(5.0, 1.0)).unwrap();
    assert!(position(&sim, id).distance(at(1.5, 1.0)) < 0.01);
    sim.set_motion(id, at(5.0, 1.0), Vec3::ZERO).unwrap();
    assert_eq!(position(&sim, id), at(5.0, 1.0));
}

#[test]
fn a_slow_body_far_out_moves_at_its_speed() {
    for (name, has_wall) in [("it", false), ("it", true), ("player", false)] {
        let mut sim = behaviour(r#"(script: "coast")"#).dt(1.0 / 240.0).build().unwrap();
        let id = sim.spawn_with(&Spawn::new(name, at(8200.0, -8200.0)).velocity(at(0.05, 0.03))).unwrap();
        if has_wall {
            wall(&mut sim, at(8190.0, -8201.0), at(8210.0, -8201.0));
        }
        for _ in 0..2400 {
            sim.step();
            sim.load(&sim.save()).unwrap();
        }
        assert!(position(&sim, id).distance(at(8200.5, -8199.7)) < 0.002, "{}", position(&sim, id));
    }
}

#[test]
fn an_obstacle_moves_with_its_options_and_paths_and_fields_can_go() {
    let (mut sim, id) = lone(behaviour(r#"(script: "follow_path")"#));
    let post = |x| Obstacle::Circle { centre: at(x, 5.0), radius: 1.0 };
    let gate = sim.add_obstacle_with(post(0.0), ObstacleOptions::default().lets_through(["it"])).unwrap();
    sim.move_obstacle(gate, post(9.0)).unwrap();
    assert!(sim.is_free(at(0.0, 5.0), 0.5) && !sim.is_free(at(9.0, 5.0), 0.5));
    assert!(sim.agent(id).unwrap().is_free(at(9.0, 5.0)) && *sim.obstacle(gate).unwrap() == post(9.0));

    sim.add_path("out", Path::new([Vec3::ZERO, at(99.0, 0.0)])).unwrap();
    sim.set_path(id, Some("out")).unwrap();
    run(&mut sim, 1.0);
    assert!(speed(&sim, id) > 1.0 && sim.remove_path("out").is_ok());
    run(&mut sim, 3.0);
    assert!(speed(&sim, id) < 0.01);
    let wind = FlowField::new(Vec3::ZERO, 1.0, 1, [Vec3::Y]);
    sim.add_field("wind", wind.clone()).unwrap();
    assert_eq!((sim.remove_field("wind").unwrap(), sim.field_at("wind", Vec3::ZERO)), (wind, None));
}

#[test]
fn numbers_and_packs_change_while_it_runs_and_outlast_the_watcher() {
    let folder = Folder::with(&[("behaviours/other.ron", "()")]);
    let (mut sim, id) = lone(brain(FIGHTER).pack(folder.path()).watch(true));
    let plain = sim.pack_hash();
    sim.set("it.params.rage", "4").unwrap();
    step(&mut sim);
    assert_eq!(number(&sim, id, "rage"), 4.0);
    assert!(sim.pack_hash() != plain);
    let changed = FIGHTER.replace("p.rage, 1", "p.rage * 2, 1");
    sim.set_pack("test", [("scripts/brains/it.lua", &*changed), ("behaviours/it.ron", r#"(script: "it")"#)])
        .unwrap();
    folder.write("behaviours/new.ron", "()");
    assert!((0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        sim.set("it.vehicle.mass", &(1 + sim.steps() % 2).to_string()).unwrap();
        step(&mut sim);
        sim.behaviours().any(|name| name == "new")
    }));
    assert_eq!(number(&sim, id, "rage"), 8.0);
}

#[test]
fn tuning_does_not_switch_a_runaway_script_on_again() {
    let (mut sim, _) = lone(brain("return brain { think = function() while true do end end }"));
    assert_eq!(faults(&step(&mut sim)).len(), 1);
    sim.set("it.vehicle.mass", "2").unwrap();
    assert_eq!(step(&mut sim), []);
}

#[test]
fn the_pack_hash_goes_by_names_and_text_alone() {
    let hash = |name: &str, text: &str| pack(&[(name, text)]).build().unwrap().pack_hash();
    let (name, text) = ("scripts/lib/a.lua", "-- a\nlocal b = 1\nreturn {}");
    let on_disk = Folder::with(&[(name, &format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")))]);
    assert_eq!(Simulation::builder().pack(on_disk.path()).build().unwrap().pack_hash(), hash(name, text));
    assert_ne!(hash("scripts/lib/aa.lua", text), hash(name, text));
    assert_ne!(hash(name, "-- alocal b = 1\nreturn {}"), hash(name, text));
    let [all, one] = [("deer.weights", "{\"separation\": 5}"), ("deer.weights.separation", "2")];
    let hash = |settings: [(&str, &str); 2]| {
        settings.iter().fold(pack(&[]), |it, set| it.set(set.0, set.1)).build().unwrap().pack_hash()
    };
    assert_ne!(hash([all, one]), hash([one, all]));
    assert_eq!(hash([one, ("wolf.vehicle.mass", "2")]), hash([("wolf.vehicle.mass", "2"), one]));
}

#[test]
fn an_explanation_and_poses_are_plain_data() {
    let source = r#"return brain { think = function(me) me:draw_circle(vec(1, 2), 3) end, steer = priority { "cruise", "stop" } }"#;
    let (mut sim, [id, other]) = row(brain(source));
    sim.explain(Some(id)).unwrap();
    sim.advance(0.025);
    let explanation = sim.explanation().unwrap();
    let outcomes: Vec<_> =
        explanation.entries[1..].iter().map(|entry| (&*entry.label, entry.outcome)).collect();
    assert_eq!(outcomes, [("cruise", Outcome::Wished), ("stop", Outcome::Starved)]);
    let drawing = explanation.drawings[0];
    assert_eq!((drawing.purpose, drawing.shape), (Purpose::Script, Shape::Circle(at(1.0, 2.0), 3.0)));
    assert!(sim.poses().eq([id, other].map(|id| (id, sim.agent(id).unwrap().pose()))));
}

#[test]
fn up_is_square_to_the_heading_however_that_is_set() {
    let layer = "return brain { enter = function(me) me:spawn('seeker', vec(5, 5), { heading = vec(0, 0, -1) }) end }";
    let (mut sim, id) = lone(brain(layer).space(moonsteer::Space::Volume).allow(moonsteer::Power::Spawn));
    sim.step();
    sim.set_heading(id, Vec3::Z).unwrap();
    sim.spawn_with(&Spawn::new("seeker", Vec3::ZERO).velocity(Vec3::ONE)).unwrap();
    assert_eq!(sim.agent_count(), 3);
    for (id, pose) in sim.poses() {
        assert!(pose.up.dot(pose.heading).abs() < 1e-6 && pose.up.is_normalized(), "{id}: {pose:?}");
    }
}
