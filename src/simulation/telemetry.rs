use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::agents::AgentId;
use crate::mind::Output;
use crate::program::Program;

/// Running totals. Clone it, and subtract later, to measure a stretch.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Telemetry {
    /// Steps taken.
    pub steps: u64,
    /// Agents in each step, added up.
    pub agent_steps: u64,
    /// Calls of `me:neighbours` and `me:flock`.
    pub queries: u64,
    /// Neighbours that those found.
    pub neighbours: u64,
    /// Times that an obstacle or a solid edge stopped a body. Good steering needs none.
    pub corrections: u64,
    /// Times that an agent became stalled.
    pub stalls: u64,
    /// Routes that the planner answered.
    pub routes: u64,
    /// Script errors reported.
    pub script_errors: u64,
    /// Times that the world has gone back to a save or a snapshot.
    pub restores: u64,
    /// The first id that had yet to be given out, in the state that it last went back to.
    pub restored_next_id: AgentId,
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
