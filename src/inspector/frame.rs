//! What the page is sent: a 32-bit length, that much JSON padded to four bytes, and a row of
//! 32-bit numbers for each agent. `page/link.js` reads it.

use serde_json::{Value as Json, json};

use super::desk::Inspector;
use super::protocol::{Notice, PageRequest};
use super::sliders::sliders;
use crate::crowd::{Target, Value};
use crate::mind::{Purpose, Shape};
use crate::program::{Param, Program};
use crate::scene::{Stage, value_json};
use crate::simulation::{AgentRef, Simulation};
use crate::space::{Obstacle, Space};

impl Inspector {
    pub(super) fn frame(
        &self,
        simulation: &Simulation,
        stage: Option<&Stage>,
        request: &PageRequest,
        notices: &[Notice],
    ) -> Vec<u8> {
        let telemetry = simulation.telemetry();
        let paths: Vec<_> = simulation.paths().map(|track| track.id).collect();
        let take = format!("{}.{}", std::process::id(), self.take);
        let world =
            format!("{take} {} {paths:?} {}", simulation.terrain_revision(), simulation.fields().len());
        let edition = format!("{take} {}", self.edition);
        let errors: Vec<_> =
            self.scene_error.iter().chain(&self.reload_error).chain(&self.script_errors).collect();
        let selected = simulation.explained_agent().and_then(|id| simulation.agent(id).ok());
        let json = json!({
            "step": simulation.steps(),
            "dt": simulation.dt(),
            "paused": self.is_paused,
            "speed": self.speed,
            "take": take,
            "scene": self.scene,
            "scenes": self.scenes,
            "summary": stage.map(|stage| stage.scene.summary()),
            "history": self.history.span(),
            "errors": errors,
            "stale": self.reload_error.is_some() || self.scene_error.is_some(),
            "notices": notices,
            "unsaved": self.tuning.unsaved().collect::<Vec<_>>(),
            "muted": self.muted,
            "selected": selected.map(|agent| self.selection(simulation, stage, agent)),
            "totals": {
                "steps": telemetry.steps,
                "ms": telemetry.stepping().as_secs_f64() * 1e3,
                "queries": telemetry.queries,
                "neighbours": telemetry.neighbours,
                "corrections": telemetry.corrections,
                "stalls": telemetry.stalls,
                "recipes": telemetry.recipes().map(|(name, time)| (name, time.as_secs_f64() * 1e3)).collect::<Vec<_>>(),
            },
            "world": (request.world != world).then(|| world_json(simulation, &world)),
            "catalogue": (request.edition != edition).then(|| catalogue(simulation.program(), &edition)),
        });
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let mut frame = [&(text.len() as u32).to_le_bytes()[..], &text].concat();
        frame.reserve(simulation.agent_count() * 48);
        simulation.agents().for_each(|agent| frame.extend_from_slice(bytemuck::cast_slice(&row(agent))));
        frame
    }

    fn selection(&self, simulation: &Simulation, stage: Option<&Stage>, agent: AgentRef) -> Json {
        let (vehicle, explanation) = (agent.vehicle(), simulation.explanation().cloned().unwrap_or_default());
        let entries = explanation.entries.iter().filter_map(|entry| {
            let site = &simulation.program().sites.get(entry.site)?.key;
            Some(json!({
                "label": entry.label, "site": site, "depth": entry.depth, "outcome": entry.outcome.name(),
                "weight": entry.weight, "urgency": entry.urgency, "share": entry.share,
                "desired": entry.desired, "acceleration": entry.acceleration,
                "hindrance": simulation.hindrance_at(entry.site),
            }))
        });
        let drawings = explanation.drawings.iter().map(|drawing| {
            let purpose = match drawing.purpose {
                Purpose::Perception => "perception",
                Purpose::Feeler => "feelers",
                Purpose::Route => "route",
                Purpose::Script => "script",
            };
            match drawing.shape {
                Shape::Line(from, to) => json!({ "purpose": purpose, "at": from, "to": to }),
                Shape::Circle(at, radius) => {
                    json!({ "purpose": purpose, "at": at, "radius": radius.min(1e9) })
                }
                Shape::Point(at) => json!({ "purpose": purpose, "at": at }),
            }
        });
        let is_routing = explanation.drawings.iter().any(|drawing| drawing.purpose == Purpose::Route);
        let route = agent.route().filter(|_| is_routing);
        let transitions = self.transitions.get(&agent.id()).into_iter().flatten();
        json!({
            "id": agent.id(),
            "name": stage.and_then(|stage| stage.roster.name_of(agent)),
            "behaviour": agent.behaviour(),
            "state": agent.state(),
            "position": agent.position(),
            "velocity": agent.velocity(),
            "acceleration": explanation.acceleration,
            "maxAcceleration": vehicle.max_force / vehicle.mass,
            "responseTime": vehicle.response_time.max(simulation.dt() as f32),
            "radius": vehicle.radius,
            "stalledFor": agent.stalled_for(),
            "target": agent.target_position(),
            "route": route,
            "entries": entries.collect::<Vec<_>>(),
            "drawings": drawings.collect::<Vec<_>>(),
            "memory": agent.memories().map(|(key, value)| (key, value.to_string().chars().take(200).collect::<String>())).collect::<Vec<_>>(),
            "transitions": transitions.filter(|(time, ..)| *time <= simulation.time()).collect::<Vec<_>>(),
        })
    }
}

/// Id, role, position, heading, radius, and a target that is a point, or else NaN.
fn row(agent: AgentRef) -> [u32; 12] {
    let aim = if let Some(Target::Point(point)) = agent.target() { point } else { glam::Vec3::NAN };
    let (at, to) = (agent.position(), agent.heading());
    let mut row = [0.0, 0.0, at.x, at.y, at.z, to.x, to.y, to.z, agent.vehicle().radius, aim.x, aim.y, aim.z]
        .map(f32::to_bits);
    (row[0], row[1]) = (agent.id().0 as u32, agent.role());
    row
}

fn world_json(simulation: &Simulation, version: &str) -> Json {
    let paths =
        simulation.paths().map(|track| json!({ "points": track.corners, "radius": track.path.radius }));
    let map = simulation.map().map(|map| json!({ "extent": map.extent(), "runs": map.blocked_runs() }));
    let rim = simulation.ground().into_iter().flat_map(|ground| &ground.rim);
    let obstacles = simulation.obstacles().map(|(_, obstacle)| obstacle.clone());
    let obstacles = obstacles.chain(rim.map(|&[from, to]| Obstacle::Wall { from, to }));
    json!({
        "version": version,
        "volume": simulation.space() == Space::Volume,
        "bounds": simulation.bounds(),
        "obstacles": obstacles.collect::<Vec<_>>(),
        "map": map,
        "paths": paths.collect::<Vec<_>>(),
        "fields": simulation.fields().collect::<Vec<_>>(),
    })
}

fn catalogue(program: &Program, edition: &str) -> Json {
    let behaviours = (0..).zip(&program.behaviours).map(|(index, behaviour)| {
        let sliders = sliders(program, index).into_iter().map(|slider| {
            let Param { name, value, min, max, doc } = &slider.param;
            // A vehicle's numbers are 32-bit, and would show their rounding.
            let short = |number: f64| format!("{}", number as f32).parse().map_or(Json::Null, |number| value_json(&Value::Number(number)));
            let value = value.as_number().map_or_else(|| value_json(value), short);
            json!({ "path": slider.path(&behaviour.name), "field": slider.field, "key": name, "value": value, "min": min, "max": max, "doc": doc })
        });
        json!({ "name": behaviour.name, "file": behaviour.file.name, "sliders": sliders.collect::<Vec<_>>() })
    });
    let roles = program.roles.iter().map(|role| (&program.behaviour(role.behaviour).name, &role.state));
    json!({ "edition": edition, "behaviours": behaviours.collect::<Vec<_>>(), "roles": roles.collect::<Vec<_>>() })
}
