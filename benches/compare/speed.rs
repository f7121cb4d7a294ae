use moonsteer::{Obstacle, Simulation, Vec3};

use crate::workloads::{PACK, TIMED, best, cost, deepest_overlap, flock, flock_with, scatter, seconds};
use crate::{peers, report};

/// Nanoseconds for each agent-step, the steps until all have arrived, and the deepest overlap.
fn our_circle() -> [f64; 3] {
    let (mut sim, mut deepest) = (Simulation::builder().dt(0.25).build().unwrap(), 0f64);
    let starts: Vec<_> = peers::ring().iter().map(|start| start.extend(0.0)).collect();
    for &start in &starts {
        let id = sim.spawn("circler", start).unwrap();
        sim.set_target(id, -start).unwrap();
    }
    while sim.steps() < 6000
        && sim.agents().zip(&starts).any(|(agent, &start)| agent.position().distance(-start) > 1.5)
    {
        sim.step();
        let places: Vec<_> = sim.agents().map(|agent| agent.position()).collect();
        deepest = deepest.max(deepest_overlap(&places, 1.5));
    }
    [
        sim.telemetry().stepping().as_secs_f64() * 1e9 / sim.telemetry().agent_steps as f64,
        sim.steps() as f64,
        deepest,
    ]
}

pub fn circle() {
    let [ours, steps, overlap, theirs, their_steps] = best(|| {
        let ([ours, steps, overlap], (theirs, their_steps)) = (our_circle(), peers::circle());
        [ours, steps, overlap, theirs, their_steps as f64]
    });
    report(
        "Circle / dodgy_2d, each agent-step",
        ours / theirs,
        0.0..=1.0,
        format!("{ours:.0} and {theirs:.0} ns"),
    );
    report(
        "Circle / dodgy_2d, until all arrive",
        ours * steps / (theirs * their_steps),
        0.0..=1.0,
        String::new(),
    );
    report("Circle, steps", steps, 0.0..=3000.0, format!("dodgy_2d takes {their_steps}"));
    report("Circle, deepest overlap in metres", overlap, 0.0..=0.15, String::new());
}

/// Squads of nine soldiers, each on the march behind a leader of its own.
pub fn squads() {
    let marching = |count: u16| {
        let mut sim = Simulation::builder().set("soldier.params.shape", "box").build().unwrap();
        for start in (0..count).map(|squad| Vec3::new(0.0, 12.0 * f32::from(squad), 0.0)) {
            let leader = sim.spawn("sergeant", start).unwrap();
            sim.set_target(leader, start + Vec3::X * 100.0).unwrap();
            for place in (0..9u8).map(|number| Vec3::new(-3.0, f32::from(number) - 4.0, 0.0)) {
                let soldier = sim.spawn("soldier", start + place).unwrap();
                sim.set_target(soldier, leader).unwrap();
            }
        }
        cost(&mut sim, TIMED)
    };
    let [few, many] = best(|| [100, 1000].map(marching));
    report(
        "10,000 / 1,000 soldiers in squads, each",
        many / few,
        0.0..=1.3,
        format!("{many:.0} and {few:.0} ns"),
    );
}

pub fn scale() {
    let [small, large] =
        best(|| [10_000, 100_000].map(|count| cost(&mut flock("catalogue_boid", count, 1), 20)));
    report(
        "100,000 / 10,000 agents, each agent",
        large / small,
        0.0..=1.25,
        format!("{large:.0} and {small:.0} ns"),
    );
}

pub fn threads() {
    let [apart, together] = best(|| {
        let mut pair = [(); 2].map(|()| flock("catalogue_boid", 100_000, 1));
        let both = seconds(|| {
            std::thread::scope(|scope| pair.iter_mut().for_each(|sim| drop(scope.spawn(|| cost(sim, 10)))))
        });
        [both * 1e9 / 2e6, cost(&mut flock("catalogue_boid", 100_000, 2), 20)]
    });
    report(
        "two threads / two separate runs, throughput",
        apart / together,
        0.85..=f64::MAX,
        format!("{together:.0} and {apart:.0} ns"),
    );
}

/// Worlds that users really bring. Each should cost no more than its neighbours account for.
pub fn awkward_worlds() {
    let usual = cost(&mut flock("catalogue_boid", 10_000, 1), TIMED);
    let show = |what: &str, sim: &mut Simulation, steps: usize, between: &dyn Fn(&mut Simulation)| {
        let before = sim.telemetry().clone();
        let time = seconds(|| (0..steps).for_each(|_| (between(sim), sim.step()).1));
        let (after, each) = (sim.telemetry(), time * 1e9 / (steps * sim.agent_count()) as f64);
        let neighbours =
            (after.neighbours - before.neighbours) as f64 / (after.queries - before.queries).max(1) as f64;
        println!(
            "{what:<46} {:>8.2}  times the flock's cost   {each:.0} ns, {neighbours:.1} neighbours",
            each / usual
        );
    };
    let placed = |count: u16, place: fn(f32) -> Vec3| {
        let mut sim = Simulation::builder().pack(PACK).build().unwrap();
        (0..count).for_each(|number| _ = sim.spawn("catalogue_boid", place(number.into())).unwrap());
        sim
    };

    let mut clumped = flock("catalogue_boid", 2000, 1);
    cost(&mut clumped, 3600);
    show("a flock after a minute", &mut clumped, TIMED, &|_| {});
    show("5,000 on one spot", &mut placed(5000, |_| Vec3::ZERO), 2, &|_| {});
    show(
        "10,000 a million metres apart",
        &mut placed(10_000, |at| Vec3::new(at % 100.0, (at / 100.0).floor(), 0.0) * 1e6),
        TIMED,
        &|_| {},
    );

    let kinds = (0..50).map(|kind| (format!("behaviours/kind{kind}.ron"), r#"(extends: "catalogue_boid")"#));
    let builder = Simulation::builder().pack(PACK).pack_from_memory("kinds", kinds);
    show(
        "50 behaviours of 4 agents",
        &mut flock_with(builder, 200, |number| format!("kind{}", number % 50)),
        600,
        &|_| {},
    );

    let mut littered = flock("catalogue_boid", 10_000, 1);
    for (centre, _) in scatter(10_000) {
        littered
            .add_obstacle(Obstacle::Circle { centre: centre.perp().abs().extend(0.0), radius: 0.3 })
            .unwrap();
    }
    show("10,000 obstacles", &mut littered, TIMED, &|_| {});

    show("500 spawns and despawns a step", &mut flock("catalogue_boid", 10_000, 1), TIMED, &|sim| {
        for (id, position) in
            sim.agents().step_by(20).map(|agent| (agent.id(), agent.position())).collect::<Vec<_>>()
        {
            sim.despawn(id).unwrap();
            sim.spawn("catalogue_boid", position).unwrap();
        }
    });
}
