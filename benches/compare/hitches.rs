//! Scenes that each ask for a great deal in one step, at their usual size and at ten times that.

use moonsteer::{AgentId, Builder, Event, Map, Order, Power, Simulation, Vec3};

use crate::peers::flock_step;
use crate::report;
use crate::workloads::{at, is_wanted, seconds, steadied, worst};

/// The largest map that the default limits allow has this side.
const LARGEST_SIDE: usize = 2048;

/// Makes a scene at so many times its usual size.
type Make = fn(usize) -> Simulation;

/// Trees on this share of the cells, a clearing in two corners, and perhaps a river down one column.
fn forest(side: usize, trees: f32, river: Option<usize>) -> Map {
    let mut random = fastrand::Rng::with_seed(1);
    let is_blocked = |cell: usize| {
        let (x, y) = (cell % side, cell / side);
        let is_clearing =
            x.max(y) < 12 || x.min(y) >= side - 12 || river.is_some_and(|it| it == 20 && x < it);
        (random.f32() < trees && !is_clearing) || river == Some(x)
    };
    Map::new(side, (0..side * side).map(is_blocked).collect::<Vec<_>>())
}

/// The side of a map with `times` the area.
fn grown(side: usize, times: usize) -> usize {
    ((side as f32 * (times as f32).sqrt()) as usize).min(LARGEST_SIDE)
}

fn builder() -> Builder {
    let files = [
        ("behaviours/besieger.ron", r#"(extends: "traveller", params: { "approach": true })"#),
        ("behaviours/victim.ron", r#"(script: "stop")"#),
    ];
    Simulation::builder().pack_from_memory("hitches", files)
}

/// It has so many `nests`, and each makes a `call` so many times as it begins.
fn nest(builder: Builder, call: &str, nests: usize, count: usize) -> Simulation {
    let script = format!("return brain {{ enter = function(me) for _ = 1, {count} do {call} end end }}");
    let files = [("behaviours/nest.ron", r#"(script: "nest")"#), ("scripts/brains/nest.lua", &script)];
    let mut sim = builder.pack_from_memory("nest", files).allow(Power::Spawn).build().unwrap();
    (0..nests).for_each(|_| _ = sim.spawn("nest", at(9.0, 9.0)).unwrap());
    sim
}

fn scatter(sim: &mut Simulation, behaviour: &str, count: usize, [min, max]: [Vec3; 2]) -> Vec<AgentId> {
    let mut random = fastrand::Rng::with_seed(2);
    let spawn = |_| {
        let place = min + (max - min) * at(random.f32(), random.f32());
        sim.spawn(behaviour, sim.nearest_free(place, 0.3).unwrap()).unwrap()
    };
    (0..count).map(spawn).collect()
}

fn lone_order(map: Map, behaviour: &str, from: Vec3, to: Vec3) -> Simulation {
    let mut sim = builder().map(map).build().unwrap();
    let id = sim.spawn(behaviour, from).unwrap();
    sim.set_target(id, to).unwrap();
    sim
}

fn corner_to_corner(times: usize, has_river: bool) -> Simulation {
    let side = grown(1024, times);
    let far = side as f32 - 5.5;
    lone_order(forest(side, 0.1, has_river.then_some(side / 2)), "traveller", at(5.5, 5.5), at(far, far))
}

fn far_bank(times: usize) -> Simulation {
    let side = grown(256, times);
    let (far, middle) = (side as f32 - 6.5, side as f32 / 2.0);
    lone_order(forest(side, 0.1, Some(20)), "besieger", at(2.5, middle), at(far, middle))
}

fn siege(times: usize) -> Simulation {
    let side = grown(512, times);
    let mut sim = builder().map(forest(side, 0.05, Some(side / 2))).build().unwrap();
    let area = [at(1.0, 1.0), at(200.0, 500.0) * side as f32 / 512.0];
    for id in scatter(&mut sim, "besieger", 800 * times, area) {
        sim.set_target(id, at(1.0, 1.0) * (side as f32 - 7.0)).unwrap();
    }
    sim
}

fn spawns_in_rock(times: usize) -> Simulation {
    let side = grown(1024, times);
    let is_rock = |cell: usize| [cell % side, cell / side].iter().any(|it| !(1..60).contains(it));
    let call = format!(r#"me:spawn("traveller", vec(math.random() * {side}, math.random() * {side}))"#);
    let map = Map::new(side, (0..side * side).map(is_rock).collect::<Vec<_>>());
    nest(builder().map(map), &call, times, 2000)
}

/// Scripts may make no more than 100,000 agents.
fn pile(times: usize) -> Simulation {
    nest(builder(), r#"me:spawn("walker", vec(5, 5), { target = vec(60, 0) })"#, times.min(5), 20_000)
}

fn huddle(times: usize) -> Simulation {
    let mut sim = builder().build().unwrap();
    for id in scatter(&mut sim, "walker", 4000 * times, [Vec3::ZERO; 2]) {
        sim.set_target(id, at(1.0, 0.0)).unwrap();
    }
    sim
}

fn blast(times: usize) -> Simulation {
    let side = grown(256, times);
    let mut sim = builder().map(forest(side, 0.1, None)).build().unwrap();
    let victims = scatter(&mut sim, "victim", 100 * times, [at(20.0, 20.0), at(0.8, 0.8) * side as f32]);
    (0..2).for_each(|_| sim.step());
    for id in victims {
        sim.push(id, at(1e4, 1e4)).unwrap();
    }
    sim
}

/// What a run has come to, besides its times.
#[derive(Default)]
struct Outcome {
    agents: usize,
    /// The first agent had its whole route, or heard that there is none, in this step.
    answered: Option<u64>,
}

fn play(mut sim: Simulation, steps: usize, outcome: &mut Outcome) -> Vec<f64> {
    let step = |_| {
        let time = seconds(|| sim.step());
        let is_answered = sim.agents().next().is_some_and(|agent| agent.order() != Order::Pending);
        outcome.answered = outcome.answered.or(is_answered.then_some(sim.steps()));
        time
    };
    let times = (0..steps).map(step).collect();
    assert_eq!(sim.drain_events().find(|event| matches!(event, Event::ScriptError { .. })), None);
    outcome.agents = sim.agent_count();
    times
}

pub fn hitches() {
    let scenes: [(_, Make, _); _] = [
        ("first_route", |times| corner_to_corner(times, false), 200),
        ("no_way", |times| corner_to_corner(times, true), 200),
        ("far_bank", far_bank, 200),
        ("siege", siege, 200),
        ("spawns_in_rock", spawns_in_rock, 30),
        ("pile", pile, 10),
        ("huddle", huddle, 10),
        ("blast", blast, 30),
    ];
    let unit = flock_step();
    for (name, make, steps) in scenes.into_iter().filter(|scene| is_wanted(scene.0)) {
        for times in [1, 10] {
            let mut outcome = Outcome::default();
            let slowest = worst(&steadied(|| play(make(times), steps, &mut outcome)));
            let most = 2.0 + 20.0 * outcome.agents as f64 / 1e4;
            let detail = format!("{:.1} and {:.1} ms", slowest * 1e3, unit * 1e3);
            report(&format!("{name} x {times}: slowest step / F"), slowest / unit, 0.0..=most, detail);
            if outcome.agents == 1 {
                let answered = outcome.answered.map_or(f64::INFINITY, |step| step as f64);
                report(&format!("{name} x {times}: steps to an answer"), answered, 0.0..=60.0, String::new());
            }
        }
    }
}
