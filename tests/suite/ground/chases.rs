//! A crowd that chases one agent shares a field, and goes as well by that as by routes of its own.

use moonsteer::{AgentId, Builder, Event, Map, Obstacle, Order, Region, Simulation, Spawn, Vec3};

use crate::support::*;

const SIDE: usize = 48;
const CROWD: usize = 700;
const RADIUS: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
enum Land {
    Rocks,
    Forest,
    Rooms,
}

struct Chase {
    sim: Simulation,
    quarry: AgentId,
    chasers: Vec<AgentId>,
}

impl Chase {
    fn new(builder: Builder, land: Land, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut is_blocked = |cell: usize| {
            let (x, y) = (cell % SIDE, cell / SIDE);
            match land {
                Land::Rocks => false,
                Land::Forest => random.u8(..25) == 0,
                // Each wall has a door that is one cell wide.
                Land::Rooms => (x % 8 == 7 && y % 8 != x / 8) || (y % 8 == 7 && x % 8 != y / 8),
            }
        };
        let map = Map::new(SIDE, (0..SIDE * SIDE).map(&mut is_blocked).collect::<Vec<_>>());
        let mut sim = builder.map(map).build().unwrap();
        let mut anywhere = || at(random.f32(), random.f32()) * (SIDE as f32 - 2.0) + at(1.0, 1.0);
        for number in 0..if matches!(land, Land::Rocks) { 40 } else { 0 } {
            sim.add_obstacle(Obstacle::Circle { centre: anywhere(), radius: 0.3 + number as f32 / 25.0 })
                .unwrap();
        }
        let goal = sim.nearest_free(at(19.5, 19.5), 1.0).unwrap();
        let (quarry, mut chasers) = (sim.spawn("player", goal).unwrap(), Vec::new());
        while chasers.len() < CROWD {
            let start = anywhere();
            if sim.is_free(start, RADIUS) && sim.find_route(start, goal, RADIUS).is_some() {
                chasers.push(sim.spawn_with(&Spawn::new("it", start).target(quarry)).unwrap());
            }
        }
        Self { sim, quarry, chasers }
    }

    /// No field serves a world that has a region, however far off.
    fn with_own_routes(mut self) -> Self {
        let far_off = rectangle((900.0, 900.0), (901.0, 901.0));
        self.sim.add_region(Region::new("elsewhere", far_off)).unwrap();
        self
    }

    fn order(&self, id: AgentId) -> Order {
        self.sim.agent(id).unwrap().order()
    }

    /// Has the quarry walk to and fro for so many `seconds`.
    fn lead(&mut self, seconds: f64) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..(seconds * 60.0) as u32 {
            let place = at(19.5 + 2.0 * (self.sim.steps() as f32 / 40.0).sin(), 19.5);
            let place = self.sim.nearest_free(place, 0.5).unwrap();
            self.sim.set_motion(self.quarry, place, Vec3::ZERO).unwrap();
            events.extend(step(&mut self.sim));
        }
        events
    }

    /// Returns the steps that each chaser takes to come near, and how often one swings one way and straight back.
    fn run_in(&mut self) -> (Vec<u64>, usize) {
        let goal = position(&self.sim, self.quarry);
        let (mut steps, mut turns, mut twitches) = (vec![0; CROWD], vec![(0.0, 0); CROWD], 0);
        let mut headings = vec![Vec3::X; CROWD];
        while steps.contains(&0) {
            self.sim.step();
            let now = self.sim.steps();
            assert!(now < 3600);
            for (index, &id) in self.chasers.iter().enumerate() {
                let agent = self.sim.agent(id).unwrap();
                let turn = std::mem::replace(&mut headings[index], agent.heading())
                    .truncate()
                    .angle_to(agent.heading().truncate());
                if steps[index] == 0 && turn.abs() > 1.0 / 60.0 {
                    let (last, then) = std::mem::replace(&mut turns[index], (turn, now));
                    twitches += usize::from(last * turn < 0.0 && now - then < 12);
                }
                if steps[index] == 0 && agent.position().distance(goal) < 1.0 {
                    steps[index] = now;
                }
            }
        }
        (steps, twitches)
    }
}

#[test]
fn a_crowd_that_shares_a_field_goes_smoothly_and_arrives_about_as_soon_as_by_its_own_routes() {
    for (land, seed) in [Land::Rocks, Land::Forest, Land::Rooms].into_iter().flat_map(|it| [(it, 1), (it, 2)])
    {
        let (shared, twitches) = Chase::new(traveller(RADIUS), land, seed).run_in();
        let (own, _) = Chase::new(traveller(RADIUS), land, seed).with_own_routes().run_in();
        let [in_all, own_in_all] = [&shared, &own].map(|steps| steps.iter().sum::<u64>() as f64);
        let worst =
            shared.iter().zip(&own).map(|(&a, &b)| (a + 30) as f64 / (b + 30) as f64).fold(0.0, f64::max);
        assert!(
            shared != own && in_all < 1.03 * own_in_all && worst < 1.35,
            "{land:?} {in_all} {own_in_all} {worst}"
        );
        // This is half of what the crowd scenes allow. Most are the bends of a door, which its own routes have too.
        assert!((twitches as f64) < 0.15 * in_all / 60.0, "{land:?} {twitches}");
    }
}

#[test]
fn a_crowd_that_shares_a_field_does_not_scrape_along_rocks() {
    for seed in 1..4 {
        let mut chase = Chase::new(traveller(RADIUS), Land::Rocks, seed);
        chase.run_in();
        let corrections = chase.sim.telemetry().corrections;
        assert!(corrections < CROWD as u64 / 10, "{seed}: {corrections}");
    }
}

#[test]
fn a_crowd_that_chases_one_agent_asks_for_few_routes() {
    let [shared, own] = [|it| it, Chase::with_own_routes].map(|prepare| {
        let mut chase = prepare(Chase::new(traveller(RADIUS), Land::Rooms, 1));
        chase.lead(1.0);
        let before = chase.sim.telemetry().routes;
        chase.lead(3.0);
        chase.sim.telemetry().routes - before
    });
    assert!(10 * shared < own, "{shared} {own}");
}

#[test]
fn a_chaser_s_order_has_its_whole_way() {
    for land in [Land::Rocks, Land::Forest, Land::Rooms] {
        let mut chase = Chase::new(traveller(RADIUS), land, 3);
        chase.lead(1.5);
        let goal = position(&chase.sim, chase.quarry);
        for &id in &chase.chasers {
            let (Order::Following(route), start) = (chase.order(id), position(&chase.sim, id)) else {
                assert_eq!(chase.order(id), Order::Arrived);
                continue;
            };
            let best = chase.sim.find_route(start, goal, RADIUS).unwrap().length;
            assert!((route.length - best).abs() < 0.5 + 0.1 * best, "{land:?} {} {best}", route.length);
            let mut legs = [&start].into_iter().chain(&route.corners).zip(&route.corners);
            assert!(
                legs.all(|(&from, &to)| chase.sim.cast(from, to, 0.0).is_none()),
                "{land:?} {start} {route:?}"
            );
        }
    }
}

#[test]
fn a_field_is_the_same_after_a_load_or_a_rollback_and_however_scripts_run() {
    let solid = || behaviour(r#"(script: "go_to", vehicle: (radius: 0.3, solid: true))"#);
    let orders = |chase: &Chase| chase.chasers.iter().map(|&id| chase.order(id)).collect::<Vec<_>>();
    let mut first = Chase::new(solid(), Land::Forest, 4);
    first.lead(1.0);
    let (save, snapshot, told) = (first.sim.save(), first.sim.snapshot(), orders(&first));
    let go_on = |chase: &mut Chase| {
        assert!(orders(chase) == told);
        chase.lead(0.3);
        chase.sim.set_cells(14, 14, 1, 12, true).unwrap();
        chase.lead(0.7);
        chase.sim.hash()
    };
    let hash = go_on(&mut first);
    first.sim.restore(&snapshot).unwrap();
    assert_eq!(go_on(&mut first), hash);
    let mut second = Chase::new(solid().threads(3).compile(false), Land::Forest, 4);
    second.sim.load(&save).unwrap();
    assert_eq!(go_on(&mut second), hash);
}

#[test]
fn chasers_hear_that_the_quarry_is_shut_in_and_go_on_when_it_is_not() {
    let mut chase = Chase::new(traveller(RADIUS), Land::Rooms, 5);
    chase.lead(0.5);
    let doors = [(15, 17), (23, 18), (17, 15), (18, 23)];
    doors.iter().for_each(|&(x, y)| chase.sim.set_cell(x, y, true).unwrap());
    let events = chase.lead(1.0);
    let is_outside = |&&id: &&AgentId| (position(&chase.sim, id) - at(19.5, 19.5)).abs().max_element() > 4.0;
    let outside: Vec<_> = chase.chasers.iter().filter(is_outside).copied().collect();
    assert!(outside.iter().all(|&id| chase.order(id) == Order::Unreachable && speed(&chase.sim, id) < 0.01));
    assert_eq!(events.iter().filter(|it| matches!(it, Event::Unreachable { .. })).count(), outside.len());
    chase.sim.set_cell(15, 17, false).unwrap();
    chase.lead(1.0);
    assert!(outside.iter().all(|&id| speed(&chase.sim, id) > 0.1));
}

#[test]
fn far_chasers_do_not_stop_while_the_quarry_passes_through_a_rock_or_when_few_are_left() {
    let mut chase = Chase::new(traveller(RADIUS), Land::Rocks, 6);
    chase.lead(1.0);
    let goal = position(&chase.sim, chase.quarry);
    let is_far = |&&id: &&AgentId| position(&chase.sim, id).distance(goal) > 18.0;
    let far: Vec<_> = chase.chasers.iter().filter(is_far).take(100).copied().collect();
    let keeps_going = |sim: &mut Simulation| {
        watch(sim, 0.5, |sim| assert!(far.iter().map(|&id| speed(sim, id)).sum::<f32>() > 300.0));
    };
    let rock = chase.sim.add_obstacle(Obstacle::Circle { centre: goal, radius: 0.6 }).unwrap();
    keeps_going(&mut chase.sim);
    chase.sim.remove_obstacle(rock).unwrap();
    chase.chasers.iter().filter(|id| !far.contains(id)).for_each(|&id| chase.sim.despawn(id).unwrap());
    keeps_going(&mut chase.sim);
}
