//! Runs a random brain twice, compiled and in the VM, and panics at the first difference.

use std::time::Duration;

use glam::Vec3;

use super::Simulation;
use super::random_brain::{HELPERS, random_brain};
use crate::agents::{AgentId, Random};
use crate::pack::Limits;
use crate::space::{Bounds, Edge, FlowField, Obstacle, Path, Space};

const AGENTS: u64 = 64;
const STEPS: usize = 8;

const BEHAVIOUR: &str =
    r#"(script: "it", public: ["a"], vary: { "params.gain": 0.3, "vehicle.max_speed": 0.2 })"#;

/// `setting` picks the world and the limits.
fn populated(brain: &str, setting: u8, compiles: bool) -> Result<Simulation, super::Error> {
    let files = [
        ("scripts/brains/it.lua", brain),
        ("scripts/lib/helpers.lua", HELPERS),
        ("behaviours/it.ron", BEHAVIOUR),
        (
            "behaviours/rare.ron",
            r#"(script: "it", steer_interval: 0.04, team: "few", think_interval: 0.05, params: { "reach": 2, "keen": false })"#,
        ),
    ];
    let mut limits = Limits { call_time: Duration::MAX, ..Limits::default() };
    match setting % 8 {
        1 => limits.fuel = 3_000,
        2 => (limits.fuel, limits.step_fuel, limits.step_fuel_per_agent) = (3_000, 0, 4 * u64::from(setting)),
        3 => (limits.events, limits.messages, limits.record_keys) = (2, 2, 4),
        _ => {}
    }
    let space = if setting % 5 == 4 { Space::Volume } else { Space::Plane };
    let bounds = Bounds::new(Vec3::splat(-20.0), Vec3::splat(20.0), Edge::Solid);
    let builder = Simulation::builder().pack_from_memory("twins", files).space(space).bounds(bounds);
    let mut simulation = builder.limits(limits).compile(compiles).build()?;
    simulation.add_obstacle(Obstacle::Circle { centre: Vec3::new(3.0, 3.0, 0.0), radius: 1.0 })?;
    simulation.add_path("loop", Path::new([Vec3::ZERO, Vec3::X * 9.0, Vec3::Y * 9.0]).looped(true))?;
    simulation
        .add_field("wind", FlowField::new(Vec3::ZERO, 4.0, 2, [Vec3::X, Vec3::Y, -Vec3::X, Vec3::ONE]))?;
    simulation.set_var("a", Some(2.0.into()))?;
    let mut random = Random::new(1);
    for number in 0..AGENTS {
        let position = random.direction(space) * 10.0 * random.unit() as f32;
        let id = simulation.spawn(if number % 6 == 5 { "rare" } else { "it" }, position)?;
        simulation.set_motion(id, position, random.direction(space) * (number % 3) as f32)?;
        simulation.set_path(id, (number % 2 == 0).then_some("loop"))?;
        match number % 4 {
            1 => simulation.set_target(id, AgentId(number / 8))?,
            2 => simulation.set_target(id, -position)?,
            _ => {}
        }
    }
    Ok(simulation)
}

/// Returns the calls that compiled code finished, and those that it handed over, in steering.
pub(crate) fn compare_twins(choices: &[u8]) -> (usize, usize) {
    let (&setting, choices) = choices.split_first().unwrap_or((&0, &[]));
    let brain = random_brain(choices);
    let mut twins = [true, false].map(|compiles| match populated(&brain, setting, compiles) {
        Ok(simulation) => simulation,
        Err(error) => panic!("{error}\n{brain}"),
    });
    let (mut finished, mut departed) = (0, 0);
    for step in 0..STEPS {
        let [compiled, reference] = twins.each_mut().map(|simulation| {
            simulation.step();
            let events: Vec<_> = simulation.drain_events().map(|event| format!("{event:?}")).collect();
            (events, simulation.hash(), simulation.telemetry.queries, simulation.telemetry.neighbours)
        });
        if compiled != reference {
            let [agents, others] = twins
                .each_ref()
                .map(|it| it.state.agents.living().map(|it| format!("{:?}", (it.details(), it.body_row()))));
            let mut pairs = compiled.0.into_iter().zip(reference.0).chain(agents.zip(others));
            let (compiled, reference) = pairs.find(|(a, b)| a != b).unwrap_or_default();
            panic!("step {step}, setting {setting}\ncompiled: {compiled}\nVM:       {reference}\n{brain}");
        }
        let [compiled, reference] = twins.each_ref().map(|simulation| &simulation.scratch.outputs[0]);
        for (site, exact) in &reference.accounts {
            let bound = compiled.accounts.get(site).map_or(0, |account| account.fuel);
            assert!(
                bound >= exact.fuel,
                "site {site} was charged {bound}, and in the VM {}:\n{brain}",
                exact.fuel
            );
        }
        finished += compiled.compiled_calls.iter().map(|(_, calls)| calls).sum::<usize>();
        departed += compiled.departures.iter().map(|departure| departure.calls).sum::<usize>();
    }
    (finished, departed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::NARROWEST;

    #[test]
    fn random_brains_do_the_very_same_compiled_and_in_the_vm_at_any_vector_width() {
        let cases = std::env::var("TWINS").map_or(120, |cases| cases.parse().unwrap());
        let (mut finished, mut departed) = (0, 0);
        for seed in 0..cases {
            NARROWEST.set(seed % 4 == 3);
            let mut random = fastrand::Rng::with_seed(seed);
            let calls =
                compare_twins(&std::iter::repeat_with(|| random.u8(..)).take(4_000).collect::<Vec<_>>());
            (finished, departed) = (finished + calls.0, departed + calls.1);
        }
        assert!(
            finished > departed && departed > finished / 20,
            "{finished} finished and {departed} departed"
        );
    }
}
