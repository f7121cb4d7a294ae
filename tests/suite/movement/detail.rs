//! Agents that are far from every viewer take turns seldom, or sleep.

use moonsteer::{
    AgentId, Bounds, Builder, Edge, Event, Map, Obstacle, Region, Simulation, Spawn, Value, Vec3,
};

use crate::support::*;

const TIERS: &str = "detail: [(beyond: 60, every: 0.25), (beyond: 120, every: 1), (beyond: 200, every: inf)]";

fn world(brain: &str, vehicle: &str) -> Builder {
    let behaviour = format!(r#"(script: "it", vehicle: ({vehicle}), {TIERS})"#);
    pack(&[("scripts/brains/it.lua", brain), ("behaviours/it.ron", &behaviour)])
}

fn viewer(sim: &mut Simulation, place: Vec3) -> AgentId {
    sim.spawn_with(&Spawn::new("player", place).tag("viewer", true)).unwrap()
}

fn forest() -> Map {
    let mut random = fastrand::Rng::with_seed(1);
    Map::new(30, (0..900).map(|cell| random.u8(..7) == 0 && ![31, 868].contains(&cell)).collect::<Vec<_>>())
}

#[test]
fn a_far_agent_keeps_its_pace_and_moves_smoothly_and_touches_no_wall() {
    for vehicle in ["radius: 0.3, max_speed: 2", "radius: 0.3, max_speed: 5, solid: true, avoid_horizon: 1"] {
        let [near, far, further] = [0.0, -65.0, -130.0].map(|x| {
            let mut sim =
                world(r#"return brain { steer = "go_to" }"#, vehicle).map(forest()).build().unwrap();
            viewer(&mut sim, at(x, 15.0));
            let id = sim.spawn("it", at(1.5, 1.5)).unwrap();
            let (places, top) =
                (journey(&mut sim, id, at(28.5, 28.5)), sim.agent(id).unwrap().vehicle().max_speed);
            assert!(places.windows(2).all(|pair| pair[0].distance(pair[1]) < top / 59.0), "{vehicle} {x}");
            assert!(places.iter().all(|&place| sim.is_free(place, 0.25)), "{vehicle} {x}");
            (places.len() as f32, sim.agent(id).unwrap().turn_interval())
        });
        assert_eq!([near.1, far.1, further.1], [0.0, 0.25, 1.0]);
        assert!(
            [far, further].iter().all(|it| (0.85..1.05).contains(&(it.0 / near.0))),
            "{near:?} {far:?} {further:?}"
        );
    }
}

#[test]
fn a_far_agent_stays_inside_a_wrapping_world_and_stops_at_a_wall_just_past_its_edge() {
    for speed in [3, 4, 5, 6] {
        let bounds = Bounds::new(Vec3::ZERO, at(60.0, 300.0), Edge::Wrap);
        let builder = world(r#"return brain { steer = "seek" }"#, &format!("max_speed: {speed}"));
        let mut sim = builder.bounds(bounds).build().unwrap();
        sim.add_obstacle(Obstacle::Wall { from: at(0.8, 0.0), to: at(0.8, 10.0) }).unwrap();
        viewer(&mut sim, at(30.0, 150.0));
        let id = send(&mut sim, at(50.0, 5.0), at(90.0, 5.0));
        watch(&mut sim, 6.0, |sim| assert!((0.0..=60.0).contains(&position(sim, id).x)));
        assert!(position(&sim, id).x < 0.8 && sim.agent(id).unwrap().turn_interval() == 1.0);
    }
}

#[test]
fn a_far_agent_is_slowed_from_the_border_of_a_region_and_stalls_no_sooner_than_a_near_one() {
    let [near, far] = [0.0, 150.0].map(|y| {
        let mut sim = world(r#"return brain { steer = "seek" }"#, "").build().unwrap();
        let strip = [at(5.0, -9.0), at(5.5, -9.0), at(5.5, 9.0), at(5.0, 9.0)];
        sim.add_region(Region::new("mud", strip).speed(0.0)).unwrap();
        sim.add_obstacle(Obstacle::Wall { from: at(-0.41, -9.0), to: at(-0.41, 9.0) }).unwrap();
        viewer(&mut sim, at(0.0, y));
        let [wader, _] = [(2.0, 60.0), (-2.0, -60.0)].map(|(y, x)| send(&mut sim, at(0.0, y), at(x, y)));
        let is_stall = |event: &Event| matches!(event, Event::Stalled { agent } if *agent != wader);
        let steps = (0..300).position(|_| step(&mut sim).iter().any(is_stall)).unwrap();
        run(&mut sim, 5.0);
        (steps, position(&sim, wader).x)
    });
    assert!((near.0 - 10..near.0 + 120).contains(&far.0) && (far.1 - near.1).abs() < 0.2, "{near:?} {far:?}");
}

const COUNTER: &str = r#"return brain {
    think = function(me) me.memory.thoughts = (me.memory.thoughts or 0) + 1 end,
    on = { hello = function(me) me:emit("heard") end },
    start = "a",
    states = { a = { steer = "seek", lasts = 0.35, next = "b" }, b = { steer = "seek", lasts = 0.6, next = "a" } },
}"#;

#[test]
fn it_thinks_once_in_its_interval_and_its_timers_end_on_time() {
    let [near, far] = [0.0, 150.0].map(|x| {
        let (mut sim, id) = lone(world(COUNTER, ""));
        viewer(&mut sim, at(x, 0.0));
        (history(&mut sim, id, 300), number(&sim, id, "thoughts"))
    });
    assert_eq!((&near.0, near.1, far.1), (&far.0, 300.0, 5.0));
}

#[test]
fn a_sleeper_has_one_turn_for_a_message_an_order_or_a_push_and_wakes_as_a_viewer_comes() {
    let (mut sim, id) = lone(world(COUNTER, ""));
    run(&mut sim, 0.1);
    assert_eq!(number(&sim, id, "thoughts"), 6.0, "with no viewer it is near");
    let eye = viewer(&mut sim, at(900.0, 0.0));
    run(&mut sim, 0.1);
    let thoughts = |sim: &mut Simulation| {
        let (before, heard) = (number(sim, id, "thoughts"), said(&run(sim, 3.0)));
        assert!(sim.agent(id).unwrap().is_suspended());
        (number(sim, id, "thoughts") - before, heard)
    };
    sim.set_memory(id, "mood", Some(Value::Number(1.0))).unwrap();
    assert_eq!(thoughts(&mut sim), (0.0, String::new()));
    sim.send(id, "hello", None).unwrap();
    assert_eq!(thoughts(&mut sim), (1.0, "heard".into()));
    for turns in [1.0, 0.0] {
        sim.set_target(id, at(0.0, 50.0)).unwrap();
        assert_eq!(thoughts(&mut sim).0, turns);
    }
    sim.push(id, at(9.0, 0.0)).unwrap();
    assert!(thoughts(&mut sim).0 >= 1.0 && position(&sim, id).x > 1.0);
    for x in (150..900u16).rev().map(f32::from) {
        sim.set_motion(eye, at(x, 0.0), Vec3::ZERO).unwrap();
        let is_far = position(&sim, id).distance(at(x, 0.0)) > 200.0;
        sim.step();
        assert_eq!(sim.agent(id).unwrap().is_suspended(), is_far, "{x}");
    }
}

#[test]
fn nothing_senses_a_sleeper_but_its_follower_knows_where_it_is() {
    let watcher = r#"return brain { think = function(me)
        me.memory.seen, me.memory.x = #me:neighbours(math.huge), me.target:has_tag("odd") and me.target.position.x or 0
    end }"#;
    let files = [
        ("scripts/brains/watcher.lua", watcher),
        ("behaviours/watcher.ron", r#"(script: "watcher", tags: ["viewer"])"#),
    ];
    let mut sim = world(COUNTER, "").pack_from_memory("more", files).build().unwrap();
    let ids = [100.0, 205.0, 500.0, 600.0]
        .map(|x| sim.spawn_with(&Spawn::new("it", at(x, 0.0)).tag("odd", true)).unwrap());
    let eye = sim.spawn_with(&Spawn::new("watcher", Vec3::ZERO).target(ids[3])).unwrap();
    run(&mut sim, 0.1);
    sim.despawn(ids[2]).unwrap();
    sim.spawn("player", at(1.0, 1.0)).unwrap();
    run(&mut sim, 0.1);
    assert_eq!([number(&sim, eye, "seen"), number(&sim, eye, "x")], [2.0, 600.0]);
}

#[test]
fn far_solid_bodies_that_crowd_to_one_place_do_not_pile_up() {
    let mut sim = world(r#"return brain { steer = "go_to" }"#, "radius: 0.4, max_speed: 2, solid: true")
        .build()
        .unwrap();
    viewer(&mut sim, at(90.0, 0.0));
    (0..40u8)
        .map(f32::from)
        .for_each(|turn| _ = send(&mut sim, Vec3::X.rotate_z(turn) * (8.0 + turn / 4.0), Vec3::ZERO));
    run(&mut sim, 25.0);
    assert!(least_gap(&sim) > 0.6, "{}", least_gap(&sim));
}

#[test]
fn a_world_with_tiers_is_the_same_across_saves_rollbacks_and_threads() {
    let brain = r#"return brain { steer = "go_to", on = { hello = function(me) me.target = me.position + vec(9, 2) end },
        think = function(me) if me.target and me.target.id and math.random() < 0.02 then me:send(me.target, "hello") end end }"#;
    let build = |threads| {
        world(brain, "radius: 0.4, max_speed: 6, solid: true, avoid_horizon: 1")
            .map(forest().cell(20.0))
            .threads(threads)
            .build()
            .unwrap()
    };
    let meddle = |sim: &mut Simulation, seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let (ids, place) =
            (Vec::from_iter(sim.agents().map(|it| it.id())), at(random.f32(), random.f32()) * 600.0);
        let [one, other] = [(); 2].map(|()| ids[random.usize(1..ids.len())]);
        match random.u8(..8) {
            0 => sim.set_motion(ids[0], place, at(50.0, 0.0)).unwrap(),
            1 => sim.despawn(one).unwrap(),
            2 => sim.set_target(one, other).unwrap(),
            3 => sim.push(one, at(3.0, 1.0)).unwrap(),
            4 => sim.set_tag(one, "viewer", seed % 4 == 0).unwrap(),
            5 => sim.set_cell(random.usize(..30), random.usize(..30), random.bool()).unwrap(),
            _ => _ = send(sim, place, at(300.0, 300.0)),
        }
        (0..5).for_each(|_| sim.step());
    };
    let [mut straight, mut rolling] = [1, 2].map(|threads| {
        let (mut sim, mut random) = (build(threads), fastrand::Rng::with_seed(1));
        viewer(&mut sim, at(300.0, 300.0));
        (0..400).for_each(|_| _ = send(&mut sim, at(random.f32(), random.f32()) * 600.0, at(30.0, 30.0)));
        sim
    });
    for round in 0..120 {
        let (snapshot, save) = (rolling.snapshot(), rolling.save());
        meddle(&mut rolling, 1000 + round);
        if round % 2 == 0 { rolling.load(&save) } else { rolling.restore(&snapshot) }.unwrap();
        [&mut straight, &mut rolling].into_iter().for_each(|sim| meddle(sim, round));
        assert_eq!(rolling.hash(), straight.hash(), "round {round}");
    }
    assert!(straight.agents().any(|it| it.is_suspended()) && straight.telemetry().script_errors == 0);
}

#[test]
fn tiers_that_make_no_sense_are_refused_with_their_place() {
    for tiers in [
        "(beyond: 9, every: 2), (beyond: 20, every: 1)",
        "(beyond: -1, every: 1)",
        "(beyond: 9)",
        "(beyond: 9, evry: 1)",
    ] {
        let error =
            behaviour(&format!("(script: \"seek\",\ndetail: [{tiers}])")).build().unwrap_err().to_string();
        assert!(error.contains("it.ron:2"), "{error}");
    }
}
