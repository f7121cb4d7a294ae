//! What a run comes to.

use std::time::Duration;

use serde_json::json;

use super::talk::{plural, short};
use crate::simulation::Simulation;

pub(super) fn as_json(simulation: &Simulation, measures: &[(&str, Option<f64>)]) -> serde_json::Value {
    let telemetry = simulation.telemetry();
    let per_agent_step = |time: Duration| time.as_nanos() as f64 / telemetry.agent_steps.max(1) as f64;
    let table = |(name, time): (&str, Duration)| (name.to_owned(), json!(per_agent_step(time)));
    let compiled = |(key, hindrance): (&str, Option<String>)| {
        (key.to_owned(), hindrance.map_or(json!(true), Into::into))
    };
    json!({
        "steps": telemetry.steps,
        "agents": simulation.agent_count(),
        "hash": format!("{:016x}", simulation.hash()),
        "ns_per_agent_step": per_agent_step(telemetry.stepping()),
        "ns_per_step": { "median": telemetry.ns_per_step.median, "slowest": telemetry.ns_per_step.slowest },
        "mean_neighbours": telemetry.neighbours as f64 / telemetry.queries.max(1) as f64,
        "corrections": telemetry.corrections,
        "stalled": telemetry.stalls,
        "script_errors": telemetry.script_errors,
        "queries": telemetry.queries,
        "routes": telemetry.routes,
        "measures": measures.iter().map(|&(name, value)| (name.into(), json!(value))).collect::<serde_json::Map<_, _>>(),
        "compiled": simulation.hindrances().into_iter().map(compiled).collect::<serde_json::Map<_, _>>(),
        "ns_per_pass": telemetry.passes().map(table).collect::<serde_json::Map<_, _>>(),
        "ns_per_recipe": telemetry.recipes().map(table).collect::<serde_json::Map<_, _>>(),
    })
}

pub(super) fn in_words(simulation: &Simulation, measures: &[(&str, Option<f64>)]) -> String {
    let telemetry = simulation.telemetry();
    let count = |count: u64, noun| plural(count as usize, noun);
    let line = |&(name, value): &(&str, _)| format!("\n{}: {}", name.escape_debug(), short(value));
    format!(
        "{} of {} at {:.3} ms each: {}, {}, {}. Hash {:016x}.{}",
        count(telemetry.steps, "step"),
        plural(simulation.agent_count(), "agent"),
        telemetry.stepping().as_secs_f64() * 1e3 / telemetry.steps.max(1) as f64,
        count(telemetry.corrections, "correction"),
        count(telemetry.stalls, "stall"),
        count(telemetry.script_errors, "script error"),
        simulation.hash(),
        measures.iter().map(line).collect::<String>()
    )
}
