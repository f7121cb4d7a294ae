//! Counts and timings.

use std::time::Duration;

use crate::boundary::arguments::{AgentId, List, Text};
use crate::boundary::loan::Loan;
use crate::simulation::{Simulation, ask};
use crate::status::Status;

#[repr(C)]
pub struct Timing {
    name: Text,
    seconds: f64,
}

/// How long whole steps have taken, in nanoseconds of wall time.
#[repr(C)]
pub struct StepTimes {
    median: f64,
    slowest: f64,
}

/// Running totals since the simulation was built.
#[repr(C)]
pub struct Telemetry {
    steps: u64,
    agent_steps: u64,
    queries: u64,
    neighbours: u64,
    corrections: u64,
    stalls: u64,
    routes: u64,
    script_errors: u64,
    restores: u64,
    /// The first id that had yet to be given out, in the state that it last went back to.
    restored_next_id: AgentId,
    passes: List<Timing>,
    /// Estimated from a sample of calls.
    recipes: List<Timing>,
    ns_per_step: StepTimes,
}

impl Telemetry {
    fn lend(totals: &moonsteer::Telemetry, loan: &Loan) -> Self {
        let timing =
            |(name, time): (&str, Duration)| Timing { name: loan.text(name), seconds: time.as_secs_f64() };
        Self {
            steps: totals.steps,
            agent_steps: totals.agent_steps,
            queries: totals.queries,
            neighbours: totals.neighbours,
            corrections: totals.corrections,
            stalls: totals.stalls,
            routes: totals.routes,
            script_errors: totals.script_errors,
            restores: totals.restores,
            restored_next_id: totals.restored_next_id.into(),
            passes: loan.list(totals.passes().map(timing)),
            recipes: loan.list(totals.recipes().map(timing)),
            ns_per_step: StepTimes { median: totals.ns_per_step.median, slowest: totals.ns_per_step.slowest },
        }
    }
}

/// Subtract an earlier one to measure a stretch.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_telemetry(sim: Option<&Simulation>, out: Option<&mut Telemetry>) -> Status {
    ask(sim, out, |sim, loan| Ok(Telemetry::lend(sim.telemetry(), loan)))
}
