use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::step_times::{Histogram, StepTimes};
use crate::agents::AgentId;
use crate::mind::Output;
use crate::program::Program;

/// These are running totals. Clone it, and subtract later, to measure a stretch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Telemetry {
    /// This many steps have been taken.
    pub steps: u64,
    /// This adds up the number of agents in each step.
    pub agent_steps: u64,
    /// This counts the calls of `me:neighbours` and `me:flock`.
    pub queries: u64,
    /// Those queries have found this many neighbours.
    pub neighbours: u64,
    /// This counts the times that an obstacle or a solid edge stopped a body. Good steering needs none.
    pub corrections: u64,
    /// This counts the times that an agent became stalled.
    pub stalls: u64,
    /// This counts the routes that the planner answered.
    pub routes: u64,
    /// This many script errors have been reported.
    pub script_errors: u64,
    /// This counts the times that the world has gone back to a save or a snapshot.
    pub restores: u64,
    /// The first id that had yet to be given out, in the state that it last went back to.
    pub restored_next_id: AgentId,
    /// These are of every step since the simulation was built.
    pub ns_per_step: StepTimes,
    step_times: Histogram,
    pub(super) passes: [Duration; 7],
    pub(super) recipes: BTreeMap<Arc<str>, Duration>,
}

impl Telemetry {
    pub(super) fn add(&mut self, output: &Output, program: &Program) {
        self.queries += output.queries;
        self.neighbours += output.neighbours;
        for &(site, time) in &output.samples {
            *self.recipes.entry(program.sites[site].account.clone()).or_default() += time;
        }
    }

    pub(super) fn time_step(&mut self, time: Duration) {
        let slowest = self.ns_per_step.slowest.max(time.as_nanos() as f64);
        self.ns_per_step = StepTimes { median: self.step_times.add(time).min(slowest), slowest };
    }

    /// Wall time in each pass: `index`, `think`, `steer`, `route`, `avoid`, `integrate` and `contacts`.
    pub fn passes(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        ["index", "think", "steer", "route", "avoid", "integrate", "contacts"].into_iter().zip(self.passes)
    }

    /// Time in each recipe and each hook, on all threads. It is estimated from a sample of calls.
    pub fn recipes(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.recipes.iter().map(|(name, time)| (&**name, *time))
    }

    /// Wall time in all the passes.
    pub fn stepping(&self) -> Duration {
        self.passes.iter().sum()
    }
}
