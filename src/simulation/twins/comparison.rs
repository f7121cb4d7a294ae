//! Runs a random brain twice, compiled and in the VM, and panics at the first difference.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::random_brain::random_brain;
use super::worlds::populated;
use crate::mind::Event;

const STEPS: usize = 8;

/// What a comparison has tried.
#[derive(Default)]
pub(crate) struct Coverage {
    /// These count the calls in steering that compiled code finished, and that it handed to the VM.
    finished: usize,
    departed: usize,
    /// These are the names of the events that had a value.
    emitted: BTreeSet<Arc<str>>,
}

pub(crate) fn compare_twins(choices: &[u8], coverage: &mut Coverage) {
    let (&setting, choices) = choices.split_first().unwrap_or((&0, &[]));
    let brain = random_brain(choices);
    let mut twins = [true, false].map(|compiles| match populated(&brain, setting, compiles) {
        Ok(simulation) => simulation,
        Err(error) => panic!("{error}\n{brain}"),
    });
    for step in 0..STEPS {
        let [compiled, reference] = twins.each_mut().map(|simulation| {
            simulation.step();
            let mut events = Vec::new();
            for event in simulation.drain_events() {
                events.push(format!("{event:?}"));
                if let Event::Emitted { name, value: Some(_), .. } = event {
                    coverage.emitted.insert(name);
                }
            }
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
        coverage.finished += compiled.compiled_calls.iter().map(|(_, calls)| calls).sum::<usize>();
        coverage.departed += compiled.departures.iter().map(|departure| departure.calls).sum::<usize>();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::NARROWEST;
    use crate::script_api::MEMBERS;

    #[test]
    fn random_brains_do_the_very_same_compiled_and_in_the_vm_at_any_vector_width() {
        let cases = std::env::var("TWINS").map_or(120, |cases| cases.parse().unwrap());
        let mut coverage = Coverage::default();
        for seed in 0..cases {
            NARROWEST.set(seed % 4 == 3);
            let mut random = fastrand::Rng::with_seed(seed);
            compare_twins(
                &std::iter::repeat_with(|| random.u8(..)).take(4_000).collect::<Vec<_>>(),
                &mut coverage,
            );
        }
        let Coverage { finished, departed, emitted } = coverage;
        assert!(
            finished > departed && departed > finished / 20,
            "{finished} finished and {departed} departed"
        );
        let untried: Vec<_> =
            MEMBERS.iter().filter(|member| !emitted.contains(&*format!("{member:?}"))).collect();
        assert!(untried.is_empty(), "no brain got a value from {untried:?}");
    }
}
