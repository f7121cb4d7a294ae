//! Work that does not fit in one step waits for the next, and is never lost.

use moonsteer::{AgentId, Builder, Map, Obstacle, Order, Simulation, Vec3};

use crate::support::*;

const SIDE: usize = 96;

/// A forest with a river down one column, and clear ground along its west edge.
fn forest(seed: u64, river: Option<usize>) -> Map {
    let mut random = fastrand::Rng::with_seed(seed);
    let is_blocked = |cell| (random.u8(..10) == 0 && cell % SIDE > 3) || river == Some(cell % SIDE);
    Map::new(SIDE, (0..SIDE * SIDE).map(is_blocked).collect::<Vec<_>>())
}

fn with_route_work(work: usize) -> Builder {
    let mut limits = untimed();
    limits.route_work = work;
    let besieger = r#"(extends: "it", params: { "approach": true })"#;
    traveller(0.3).pack_from_memory("more", [("behaviours/besieger.ron", besieger)]).limits(limits)
}

fn order(sim: &mut Simulation, behaviour: &str, from: Vec3, to: Vec3) -> AgentId {
    let id = sim.spawn(behaviour, sim.nearest_free(from, 0.3).unwrap()).unwrap();
    sim.set_target(id, sim.nearest_free(to, 0.3).unwrap()).unwrap();
    id
}

/// Steps until the agent's order is answered, and returns how many steps that took.
fn wait_for_answer(sim: &mut Simulation, id: AgentId) -> u64 {
    let began = sim.steps();
    while sim.agent(id).unwrap().order() == Order::Pending {
        sim.step();
        assert!(sim.steps() < began + 3000);
    }
    sim.steps() - began
}

#[test]
fn a_search_that_pauses_finds_the_route_that_a_whole_one_does() {
    for (behaviour, river) in [("it", None), ("it", Some(50)), ("besieger", Some(50))] {
        let [(slow, paused), (quick, whole)] = [100, usize::MAX].map(|work| {
            let mut sim = with_route_work(work).map(forest(1, river)).build().unwrap();
            let id = order(&mut sim, behaviour, at(2.0, 2.0), at(90.0, 90.0));
            let steps = wait_for_answer(&mut sim, id);
            let Order::Following(route) = sim.agent(id).unwrap().order() else { return (steps, None) };
            (steps, Some(route.corners))
        });
        assert!(quick == 1 && slow > 3, "{quick} {slow}");
        assert!(paused == whole && whole.is_some() == river.is_none());
    }
}

#[test]
fn one_that_has_waited_for_a_moment_sets_off_round_what_is_before_it() {
    let mut sim = with_route_work(60).map(forest(1, None)).build().unwrap();
    sim.set_cells(0, 0, 12, 12, false).unwrap();
    sim.set_cells(3, 3, 2, 2, true).unwrap();
    let id = order(&mut sim, "it", at(1.0, 1.5), at(90.0, 90.0));
    run(&mut sim, 0.05);
    assert_eq!(speed(&sim, id), 0.0);
    run(&mut sim, 0.25);
    let agent = sim.agent(id).unwrap();
    assert!(
        agent.order() == Order::Pending && agent.velocity().dot(at(1.0, 1.0)) > 0.5,
        "{}",
        agent.velocity()
    );
    assert_eq!(agent.cast(agent.position() + agent.velocity().normalize() * 3.0, 0.25), None);
}

#[test]
fn those_who_chase_one_that_walks_through_a_rock_do_not_keep_a_route_for_each_step() {
    let mut sim = with_route_work(1).build().unwrap();
    sim.add_obstacle(Obstacle::Circle { centre: Vec3::ZERO, radius: 3.0 }).unwrap();
    let (quarry, chaser) =
        (sim.spawn("player", at(0.0, -2.5)).unwrap(), sim.spawn("it", at(7.0, 0.0)).unwrap());
    sim.set_motion(quarry, at(0.0, -2.5), at(0.0, 2.0)).unwrap();
    sim.set_target(chaser, quarry).unwrap();
    run(&mut sim, 0.2);
    let early = sim.save().len();
    run(&mut sim, 0.6);
    assert!(sim.save().len() < early + 200, "{early} {}", sim.save().len());
}

/// One step, after something that depends only on `seed`.
fn meddle(sim: &mut Simulation, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let [here, there] = [(); 2].map(|()| at(random.f32(), random.f32()) * 90.0 + at(1.0, 1.0));
    match random.u8(..24) {
        0..3 => _ = order(sim, "it", here, there),
        3 | 4 => {
            (0..3u8).for_each(|row| _ = order(sim, "besieger", here.with_y(f32::from(row) * 30.0), there))
        }
        5 => sim.set_cells(here.x as usize, here.y as usize, 3, 2, random.bool()).unwrap(),
        6 => _ = sim.find_route(here, there, 0.3 + random.f32()),
        7..12 => _ = sim.put_obstacle(0, Obstacle::Circle { centre: here, radius: 2.0 }, Default::default()),
        _ => {}
    }
    sim.step();
}

#[test]
fn paused_searches_are_the_same_across_saves_rollbacks_and_threads() {
    let build = |threads| with_route_work(400).map(forest(2, Some(50))).threads(threads).build().unwrap();
    let (mut straight, mut rolling, mut waits) = (build(1), build(2), 0);
    for round in 0..200 {
        let (snapshot, save) = (rolling.snapshot(), rolling.save());
        (0..2).for_each(|wrong| meddle(&mut rolling, 1_000 + round * 2 + wrong));
        match round % 20 {
            0 => rolling = with_route_work(400).threads(2).build().unwrap(),
            _ if round % 2 == 1 => rolling.restore(&snapshot).unwrap(),
            _ => {}
        }
        if round % 2 == 0 {
            rolling.load(&save).unwrap();
        }
        meddle(&mut straight, round);
        meddle(&mut rolling, round);
        assert_eq!(rolling.hash(), straight.hash(), "round {round}");
        waits += usize::from(straight.agents().any(|agent| agent.order() == Order::Pending));
    }
    assert!(waits > 100 && straight.telemetry().routes > 20, "{waits} {}", straight.telemetry().routes);
}

#[test]
fn ground_that_changes_in_every_step_does_not_starve_a_long_search() {
    let mut sim = with_route_work(100).map(forest(1, None)).build().unwrap();
    let id = order(&mut sim, "it", at(2.0, 2.0), at(90.0, 90.0));
    while sim.agent(id).unwrap().order() == Order::Pending {
        sim.set_cell(80, 5, sim.steps().is_multiple_of(2)).unwrap();
        sim.step();
        assert!(sim.steps() < 60);
    }
}

#[test]
fn approach_goes_to_the_nearest_place_however_far_that_is_from_the_goal() {
    let mut sim = with_route_work(2000).map(forest(3, Some(3))).build().unwrap();
    let id = order(&mut sim, "besieger", at(1.0, 5.0), at(93.5, 30.5));
    run(&mut sim, 15.0);
    assert!(position(&sim, id).distance(at(2.7, 30.5)) < 1.2, "{}", position(&sim, id));
}

#[test]
fn a_rectangle_of_cells_is_the_same_as_each_of_its_cells() {
    let [mut whole, mut each] = [(); 2].map(|()| traveller(0.3).map(forest(4, None)).build().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let ([column, row], [columns, rows]) =
            ([(); 2].map(|()| random.usize(..=24)), [(); 2].map(|()| random.usize(..6)));
        let is_blocked = random.u8(..3) == 0;
        whole.set_cells(column, row, columns, rows, is_blocked).unwrap();
        for (x, y) in (row..row + rows).flat_map(|y| (column..column + columns).map(move |x| (x, y))) {
            each.set_cell(x, y, is_blocked).unwrap();
        }
        let fresh = traveller(0.3).map(each.map().unwrap().clone()).build().unwrap();
        let routes = [&whole, &each, &fresh].map(|sim| sim.find_route(at(1.5, 40.5), at(30.5, 0.5), 0.3));
        assert!(whole.map() == each.map() && routes[0] == routes[2] && routes[1] == routes[2]);
    }
    let before = whole.hash();
    assert!(
        whole.set_cells(90, 0, 7, 1, true).is_err() && whole.set_cells(1, 1, usize::MAX, 1, true).is_err()
    );
    assert_eq!(whole.hash(), before);
}

#[test]
fn a_building_makes_only_those_who_would_pass_it_plan_again() {
    let mut sim = traveller(0.3).map(forest(5, None)).build().unwrap();
    let [north, _] = [85.0, 10.0].map(|y| order(&mut sim, "it", at(2.0, y), at(90.0, y)));
    run(&mut sim, 1.0);
    let (Order::Following(route), before) = (sim.agent(north).unwrap().order(), sim.telemetry().routes)
    else {
        panic!("it has no route")
    };
    let corner = route.corners[route.corners.len() / 2];
    sim.set_cells(corner.x as usize - 1, corner.y as usize - 1, 3, 3, true).unwrap();
    run(&mut sim, 1.0);
    assert_eq!(sim.telemetry().routes, before + 1);
}

#[test]
fn bodies_in_rock_that_must_wait_to_be_freed_are_not_sensed_and_all_come_out() {
    let is_rock = |cell| cell % SIDE > 9 || cell / SIDE > 9;
    let counter = "return brain { think = function(me) me.memory.seen = #me:neighbours(math.huge) end }";
    let files =
        [("scripts/brains/counter.lua", counter), ("behaviours/counter.ron", r#"(script: "counter")"#)];
    let builder = traveller(0.3).pack_from_memory("more", files);
    let mut sim =
        builder.map(Map::new(SIDE, (0..SIDE * SIDE).map(is_rock).collect::<Vec<_>>())).build().unwrap();
    let (counter, mut random) = (sim.spawn("counter", at(1.0, 1.0)).unwrap(), fastrand::Rng::with_seed(1));
    for _ in 0..2000 {
        sim.spawn("it", at(20.0, 20.0) + at(random.f32(), random.f32()) * 70.0).unwrap();
    }
    let freed = |sim: &Simulation| sim.agents().filter(|it| it.position().max_element() < 10.0).count() - 1;
    sim.step();
    assert!((100..2000).contains(&freed(&sim)), "{}", freed(&sim));
    assert_eq!(number(&sim, counter, "seen"), freed(&sim) as f64);
    let mut loaded = traveller(0.3).pack_from_memory("more", files).threads(2).build().unwrap();
    loaded.load(&sim.save()).unwrap();
    [&mut sim, &mut loaded].into_iter().for_each(|sim| drop(run(sim, 0.5)));
    assert_eq!((freed(&sim), loaded.hash()), (2000, sim.hash()));
}
