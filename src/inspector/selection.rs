//! The selected agent, for the page: its body, its stack and its brain.

use serde_json::{Value as Json, json};

use super::source::script_of;
use super::state::Inspector;
use crate::agents::{AgentId, Target, Value};
use crate::editing::show_value;
use crate::mind::{Drawing, Purpose, Shape};
use crate::navigation::Order;
use crate::pack::Place;
use crate::scene::{BrainReport, Stage};
use crate::simulation::{AgentRef, Simulation};

/// A value is shown with at most this many characters.
const LONGEST: usize = 200;
/// The tiers of detail are drawn round this many viewers.
const MOST_VIEWERS: usize = 8;

fn drawing(&Drawing { purpose, shape }: &Drawing) -> Json {
    let purpose = match purpose {
        Purpose::Perception => "perception",
        Purpose::Feeler => "feelers",
        Purpose::Route => "route",
        Purpose::Script => "script",
    };
    match shape {
        Shape::Line(from, to) => json!({ "purpose": purpose, "at": from, "to": to }),
        Shape::Circle(at, radius) => json!({ "purpose": purpose, "at": at, "radius": radius.min(1e9) }),
        Shape::Point(at) => json!({ "purpose": purpose, "at": at }),
    }
}

/// Returns each key, its value in words, and whether those could be typed back in.
fn record<'a>(values: impl Iterator<Item = (&'a str, &'a Value)>) -> Json {
    let row = |(key, value): (&str, &Value)| {
        let text = show_value(value);
        let is_plain =
            !matches!(value, Value::Agent(_) | Value::List(_) | Value::Record(_)) && text.len() <= LONGEST;
        json!([key, text.chars().take(LONGEST).collect::<String>(), is_plain])
    };
    values.map(row).collect()
}

impl Inspector {
    /// Returns its brain's states, each before those inside it.
    fn states(&self, report: &BrainReport) -> Vec<Json> {
        let (program, agent) = (report.simulation.program(), report.agent);
        let (timers, cooldowns): (Vec<_>, Vec<_>) = (report.timers().collect(), report.cooldowns().collect());
        let (claims, active): (Vec<_>, _) = (report.claims().collect(), &program.role(agent.role()).chain);
        let (mut states, mut waiting) =
            (Vec::new(), program.role(active[0]).children.iter().rev().copied().collect::<Vec<_>>());
        while let Some(index) = waiting.pop() {
            let (role, left) = (program.role(index), |all: &[(u32, f64)]| {
                all.iter().find(|it| it.0 == index).map(|it| it.1.min(1e30))
            });
            waiting.extend(role.children.iter().rev());
            let name = role.state.clone().unwrap_or_default();
            // A parent that the agent has left scores nothing.
            let score = self.take.scores.get(&name).filter(|_| active.contains(&role.parent()));
            let claims = claims.iter().filter(|it| it.claim.role == index).map(|it| {
                let holders: Vec<_> = it.holders.iter().map(|&id| json!({ "id": id, "label": report.who(id) })).collect();
                json!({ "name": it.claim.name, "on": it.subject, "isHeld": it.is_held, "places": it.claim.places, "taken": it.taken, "holders": holders })
            });
            states.push(json!({
                "name": name, "subBrain": role.sub_brain.as_ref().map(|(name, _)| name), "depth": role.depth() - 1, "isActive": active.contains(&index),
                "isScored": role.score.is_some(), "score": score.and_then(|it| it.score), "bonus": score.map_or(0.0, |it| it.bonus),
                "endsIn": left(&timers), "coolsFor": left(&cooldowns), "isAwaited": agent.mind().awaited() == Some(index),
                "claims": claims.collect::<Vec<_>>(), "isWatched": self.watches.contains(&(agent.id(), name.to_string())),
            }));
        }
        states
    }

    pub(super) fn selection(&self, simulation: &Simulation, stage: Option<&Stage>, agent: AgentRef) -> Json {
        let (vehicle, explanation) = (agent.vehicle(), simulation.explanation().cloned().unwrap_or_default());
        let entries = explanation.entries.iter().filter_map(|entry| {
            let (site, place) = simulation.program().sites.get(entry.site).map(|it| (&it.key, &it.place))?;
            // A function that is written in a stack has no name, but it has a line.
            let line = place.as_ref().filter(|_| &*entry.label == "function").map(Place::line_number);
            let label = line.map_or(entry.label.to_string(), |line| format!("function, line {line}"));
            Some(json!({
                "label": label, "site": site, "depth": entry.depth, "outcome": entry.outcome.name(),
                "weight": entry.weight, "urgency": entry.urgency, "share": entry.share,
                "desired": entry.desired, "acceleration": entry.acceleration,
                "hindrance": simulation.hindrance_at(entry.site),
            }))
        });
        let label = |id: AgentId| {
            let other = simulation.agent(id).ok()?;
            let name = stage
                .and_then(|stage| stage.roster.name_of(other))
                .map_or(String::new(), |name| format!(" ({name})"));
            Some(format!("{} {id}{name}", other.behaviour()))
        };
        let quarry = if let Some(Target::Agent(id)) = agent.target() {
            Some(json!({ "id": id, "label": label(id) }))
        } else {
            None
        };
        let is_routing = explanation.drawings.iter().any(|drawing| drawing.purpose == Purpose::Route);
        let route = match agent.order() {
            Order::Following(route) if is_routing => Some(route.corners),
            _ => agent.route().filter(|_| is_routing),
        };
        let report = BrainReport { simulation, roster: stage.map(|stage| &stage.roster), agent };
        let program = simulation.program();
        let behaviour = program.behaviour(program.role(agent.role()).behaviour);
        let brain =
            behaviour.script.as_ref().and_then(|name| simulation.catalogue().brains.get(name)?.as_ref());
        let viewers = simulation
            .agents()
            .filter(|it| !behaviour.detail.is_empty() && it.has_tag("viewer"))
            .take(MOST_VIEWERS);
        let tiers = behaviour
            .detail
            .iter()
            .map(|it| json!({ "beyond": it.beyond, "every": Some(it.every).filter(|it| it.is_finite()) }));
        let transitions = self.take.history.transitions(agent.id(), simulation.steps());
        json!({
            "id": agent.id(),
            "label": label(agent.id()),
            "behaviour": agent.behaviour(),
            "state": agent.state(),
            "position": agent.position(),
            "velocity": agent.velocity(),
            "acceleration": explanation.acceleration,
            "maxAcceleration": vehicle.max_force / vehicle.mass,
            "radius": vehicle.radius,
            "stalledFor": agent.stalled_for(),
            "isSuspended": agent.is_suspended(),
            "turnInterval": Some(agent.turn_interval()).filter(|seconds| seconds.is_finite() && *seconds > 0.0),
            "region": agent.region(),
            "link": agent.link(),
            "target": agent.target_position(),
            "quarry": quarry,
            "route": route,
            "entries": entries.collect::<Vec<_>>(),
            "drawings": explanation.drawings.iter().map(drawing).collect::<Vec<_>>(),
            "states": self.states(&report),
            "order": report.order(),
            "code": script_of(simulation, agent).map_or(&behaviour.file.name, |file| &file.name),
            "files": brain.map_or(&[][..], |brain| &brain.files),
            "sights": explanation.sights,
            "tiers": tiers.collect::<Vec<_>>(),
            "viewers": viewers.map(|it| it.position()).collect::<Vec<_>>(),
            "obstruction": report.obstruction(),
            "memory": record(agent.memories()),
            "team": agent.team(),
            "teamRecord": record(simulation.team_record(agent.team())),
            "ownValues": record(agent.own_values()),
            "transitions": transitions.map(|it| json!([it.step, it.from, it.to])).collect::<Vec<_>>(),
        })
    }
}
