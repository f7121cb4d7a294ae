//! A run as JSON Lines.

use std::io::Write;

use glam::Vec3;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::roster::Roster;
use crate::agents::Value;
use crate::mind::Event;
use crate::pack::Diagnostic;
use crate::simulation::Simulation;
use crate::space::Space;

#[derive(Serialize)]
struct TracedAgent<'a> {
    id: u64,
    name: Option<&'a str>,
    behaviour: &'a str,
    state: Option<&'a str>,
    position: Vec3,
    velocity: Vec3,
    heading: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    up: Option<Vec3>,
}

#[derive(Serialize)]
struct Line<'a> {
    step: u64,
    time: f64,
    agents: Vec<TracedAgent<'a>>,
    events: Vec<Json>,
}

fn value_json(value: &Value) -> Json {
    match value {
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 9e15 => json!(*number as i64),
        Value::Number(number) => json!(number),
        Value::Bool(flag) => json!(flag),
        Value::Text(text) => json!(text),
        Value::Vector(vector) => json!(vector),
        Value::Agent(id) => json!({ "agent": id.0 }),
        Value::List(items) => items.iter().map(value_json).collect(),
        Value::Record(fields) => fields.iter().map(|(key, value)| (key.clone(), value_json(value))).collect(),
    }
}

fn event_json(event: &Event) -> Json {
    let fault = |kind: &str, diagnostic: Option<&Diagnostic>| {
        let (file, message) = diagnostic.map(|found| (found.file(), found.message())).unzip();
        json!({ "kind": kind, "file": file, "line": diagnostic.and_then(Diagnostic::line), "message": message })
    };
    let mut json = match event {
        Event::Emitted { name, value, .. } => {
            json!({ "kind": "emitted", "name": name, "value": value.as_ref().map(value_json) })
        }
        Event::StateChanged { from, to, .. } => json!({ "kind": "state_changed", "from": from, "to": to }),
        Event::Spawned { behaviour, parent, .. } => {
            json!({ "kind": "spawned", "behaviour": behaviour, "parent": parent.0 })
        }
        Event::Despawned { .. } => json!({ "kind": "despawned" }),
        Event::Stalled { .. } => json!({ "kind": "stalled" }),
        Event::Unreachable { goal, .. } => json!({ "kind": "unreachable", "goal": goal }),
        Event::LinkEntered { link, from, to, .. } => {
            json!({ "kind": "link_entered", "name": link, "from": from, "to": to })
        }
        Event::LinkLeft { link, .. } => json!({ "kind": "link_left", "name": link }),
        Event::Reloaded => json!({ "kind": "reloaded" }),
        Event::ReloadFailed { diagnostics } => fault("reload_failed", diagnostics.first()),
        Event::ScriptError { diagnostic, .. } => fault("script_error", Some(diagnostic)),
        Event::CueFailed { diagnostic } => fault("cue_failed", Some(diagnostic)),
        Event::RecordingFailed { diagnostic } => fault("recording_failed", Some(diagnostic)),
        Event::Printed { text, .. } => json!({ "kind": "printed", "text": text }),
    };
    if let Some(agent) = event.agent() {
        json["agent"] = agent.0.into();
    }
    json
}

pub(crate) fn write_step(
    out: &mut impl Write,
    roster: &Roster,
    simulation: &Simulation,
    events: &[Event],
) -> std::io::Result<()> {
    let agents = simulation.agents().map(|agent| TracedAgent {
        id: agent.id().0,
        name: roster.name_of(agent),
        behaviour: agent.behaviour(),
        state: agent.state(),
        position: agent.position(),
        velocity: agent.velocity(),
        heading: agent.heading(),
        up: (simulation.space() == Space::Volume).then(|| agent.pose().up),
    });
    let (agents, events) = (agents.collect(), events.iter().map(event_json).collect());
    serde_json::to_writer(
        &mut *out,
        &Line { step: simulation.steps(), time: simulation.time(), agents, events },
    )?;
    out.write_all(b"\n")?;
    out.flush()
}
