//! Snapshots, and what going back does to ids, events and time.

use moonsteer::{Event, Link, Map, Obstacle, Region, Simulation, Spawn, Vec3};

use crate::support::*;

const SIDE: usize = 40;

fn dungeon() -> Simulation {
    let mut random = fastrand::Rng::with_seed(1);
    let map = Map::new(SIDE, (0..SIDE * SIDE).map(|_| random.u8(..8) == 0).collect::<Vec<_>>());
    Simulation::builder().map(map.origin(at(-3.3, 0.7)).cell(1.1)).build().unwrap()
}

/// One step, after something that depends only on `seed`.
fn meddle(sim: &mut Simulation, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let [here, there] = [(); 2].map(|()| at(random.f32(), random.f32()) * 40.0);
    let post = Obstacle::Circle { centre: here, radius: 1.5 };
    let (obstacle, agent) = (sim.obstacles().next().map(|it| it.0), sim.agents().next().map(|it| it.id()));
    let (region, link) = (sim.regions().next().map(|it| it.0), sim.links().next().map(|it| it.0));
    match random.u8(..16) {
        0 => _ = sim.add_obstacle(post).unwrap(),
        1 => obstacle.into_iter().for_each(|id| sim.move_obstacle(id, post.clone()).unwrap()),
        2 => obstacle.into_iter().for_each(|id| _ = sim.remove_obstacle(id).unwrap()),
        3 => _ = sim.add_region(Region::new("mud", [here, there, here + Vec3::X * 5.0]).cost(3.0)).unwrap(),
        4 | 5 => region.into_iter().for_each(|id| _ = sim.remove_region(id).unwrap()),
        6 => _ = sim.add_link(Link::new("jump", here, there)).unwrap(),
        7 => link.into_iter().for_each(|id| _ = sim.remove_link(id).unwrap()),
        12 => _ = sim.put_obstacle(random.u32(..3), post, Default::default()).unwrap(),
        8 => agent.into_iter().for_each(|id| sim.despawn(id).unwrap()),
        9..12 => _ = sim.spawn_with(&Spawn::new("walker", here).target(there).user_data(seed)).unwrap(),
        _ => (0..6).for_each(|_| {
            sim.set_cell(random.usize(..SIDE), random.usize(..SIDE), random.u8(..4) == 0).unwrap()
        }),
    }
    sim.step();
}

#[test]
fn a_game_that_keeps_going_back_matches_one_that_never_does_and_one_built_afresh() {
    let (mut straight, mut rolling) = (dungeon(), dungeon());
    for round in 0..150 {
        let (snapshot, save) = (rolling.snapshot(), rolling.save());
        (0..4).for_each(|wrong| meddle(&mut rolling, 1_000 + round * 4 + wrong));
        assert_ne!(rolling.hash(), straight.hash());
        if round % 2 == 0 { rolling.restore(&snapshot) } else { rolling.load(&save) }.unwrap();
        assert!(rolling.save() == save);
        let mut fresh = (round % 15 == 0).then(|| Simulation::builder().build().unwrap());
        fresh.iter_mut().for_each(|fresh| fresh.restore(&snapshot).unwrap());
        let answers = [&mut straight, &mut rolling].into_iter().chain(&mut fresh).map(|sim| {
            meddle(sim, round);
            (0..3).for_each(|_| sim.step());
            (sim.hash(), sim.save(), sim.find_route(at(1.0, 2.0), at(38.0, 41.0 - round as f32 / 4.0), 0.3))
        });
        assert!(answers.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]), "round {round}");
    }
    assert!(straight.telemetry().routes > 50);
}

#[test]
fn a_snapshot_outlives_a_reload_unless_its_behaviour_has_gone() {
    let source = r#"return brain { start = "b", states = { b = {}, c = {} } }"#;
    let (mut sim, id) = lone(brain(source));
    sim.set_state(id, "c").unwrap();
    step(&mut sim);
    let snapshot = sim.snapshot();
    let wider = source.replace("b = {}", "a = {}, b = {}");
    sim.set_pack("later", [("scripts/brains/it.lua", &*wider), ("behaviours/aardvark.ron", "()")]).unwrap();
    sim.restore(&snapshot).unwrap();
    assert_eq!((sim.agent(id).unwrap().behaviour(), state(&sim, id)), ("it", "c"));
    let mut other = dungeon();
    let before = other.hash();
    assert!(other.restore(&snapshot).is_err() && other.hash() == before);
}

#[test]
fn going_back_drops_the_events_of_undone_steps_and_gives_their_ids_out_again() {
    let source = "return brain { think = function(me) me:emit('tick') assert(world.time < 0.03) end }";
    for uses_save in [false, true] {
        let (mut sim, _) = lone(brain(source));
        sim.step();
        let (snapshot, save) = (sim.snapshot(), sim.save());
        let undone = sim.spawn("player", Vec3::ZERO).unwrap();
        (0..5).for_each(|_| sim.step());
        if uses_save { sim.load(&save) } else { sim.restore(&snapshot) }.unwrap();
        // An error is reported only once, so it is kept.
        let events: Vec<_> = sim.drain_events().collect();
        assert!(matches!(events[..], [Event::Emitted { .. }, Event::ScriptError { .. }]), "{events:?}");
        assert_eq!(sim.spawn("player", Vec3::ZERO).unwrap(), undone);
    }
}

#[test]
fn a_game_that_saves_and_loads_in_every_frame_still_steps() {
    let (mut sim, _) = lone(traveller(0.5));
    for _ in 0..145 {
        sim.advance(1.0 / 144.0);
        sim.load(&sim.save()).unwrap();
        sim.restore(&sim.snapshot()).unwrap();
    }
    assert_eq!(sim.steps(), 60);
}
