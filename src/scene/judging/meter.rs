//! Follows one measure through a run.

use std::collections::HashSet;

use super::expectation_tracker::ExpectationTracker;
use super::measure::{Formula, Measure};
use super::step_view::StepView;
use super::twitches::TwitchCounter;
use crate::agents::{AgentId, Value};
use crate::mind::Event;
use crate::scene::roster::Roster;
use crate::simulation::Simulation;

#[derive(Clone, Default)]
pub(super) struct Meter {
    sum: f64,
    samples: u64,
    /// A value that is final.
    settled: Option<f64>,
    /// The events of these agents count. They may have gone by the time that one is heard.
    emitters: HashSet<AgentId>,
    twitches: TwitchCounter,
    awaited: Option<ExpectationTracker>,
}

impl Meter {
    pub fn hear(&mut self, Measure { agent, formula }: &Measure, view: &StepView) {
        let (&StepView { simulation, roster, .. }, name) = (view, agent.as_ref());
        match formula {
            _ if self.settled.is_some() => {}
            // A run that is resumed after that time has missed it.
            &Formula::Count(ref agent_filter, Some(at))
                if view.has_reached(at) && !view.has_reached(at + simulation.dt()) =>
            {
                self.settled = Some(roster.counted_by(agent_filter, name, simulation).count() as f64);
            }
            Formula::Emitted { name: wanted, from } => {
                self.emitters.extend(name.into_iter().flat_map(|_| view.newcomers(name)).map(|it| it.id()));
                let counts = |event: &&&Event| {
                    matches!(event, Event::Emitted { agent, name: event, .. }
                        if **event == **wanted && (name.is_none() || self.emitters.contains(agent)))
                };
                if view.has_reached(*from) {
                    self.sum += view.events.iter().filter(counts).count() as f64;
                }
            }
            Formula::MeanSpeed { agent_filter, from }
                if view.has_reached(*from) && simulation.steps() > 0 =>
            {
                for agent in roster.counted_by(agent_filter, name, simulation) {
                    self.sum += f64::from(agent.velocity().length());
                    self.samples += 1;
                }
            }
            Formula::Twitches { agent_filter, from } if view.has_reached(*from) && simulation.steps() > 0 => {
                self.twitches.forget_before(simulation.time());
                for agent in roster.counted_by(agent_filter, name, simulation) {
                    self.sum +=
                        f64::from(self.twitches.has_twitched(&agent, simulation.time(), simulation.dt()));
                    self.samples += 1;
                }
            }
            Formula::TimeTo(expectation) => {
                let tracker =
                    self.awaited.get_or_insert_with(|| ExpectationTracker::new(expectation, f64::INFINITY));
                tracker.hear(expectation, view);
                self.settled = tracker.is_met(expectation).then(|| simulation.time());
            }
            _ => {}
        }
    }

    /// Returns what it would be if the run ended now. `None` if it has had no agents, or its time has not come.
    pub fn value(
        &self,
        Measure { agent, formula }: &Measure,
        roster: &Roster,
        simulation: &Simulation,
    ) -> Option<f64> {
        let mean = |sum: f64, count: u64| (count > 0).then(|| sum / count as f64);
        let value = match formula {
            Formula::Count(agent_filter, None) => {
                Some(roster.counted_by(agent_filter, agent.as_ref(), simulation).count() as f64)
            }
            Formula::Count(_, Some(_)) => self.settled,
            Formula::Emitted { .. } => Some(self.sum),
            Formula::MeanSpeed { .. } => mean(self.sum, self.samples),
            Formula::Twitches { .. } => mean(self.sum / simulation.dt(), self.samples),
            Formula::Mean(agent_filter, key) => {
                let numbers = roster.counted_by(agent_filter, agent.as_ref(), simulation).filter_map(|it| {
                    match *it.memory(key)? {
                        Value::Bool(flag) => Some(f64::from(flag)),
                        ref other => other.as_number(),
                    }
                });
                let (sum, count) = numbers.fold((0.0, 0), |(sum, count), number| (sum + number, count + 1));
                mean(sum, count)
            }
            Formula::TimeTo(_) => Some(self.settled.unwrap_or(simulation.time())),
        };
        value.filter(|value| value.is_finite())
    }
}
