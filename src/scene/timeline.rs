use glam::Vec3;

use super::cast::{Datum, WrittenTarget, datum, target};
use super::scenery::{NamedObstacle, obstacle};
use crate::pack::{Diagnostic, Name, Node, Place};

/// What happens to each agent of one name.
#[derive(Clone, Debug)]
pub(super) enum AgentAction {
    Despawn,
    SetTarget(Option<WrittenTarget>),
    SetPath(Option<Name>),
    SetBehaviour(Name),
    SetVelocity(Vec3),
    SetMemory(String, Option<Datum>),
    Send(Name, Option<Datum>),
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    AddObstacle(NamedObstacle),
    RemoveObstacle(Name),
    SetVar(String, Option<Datum>),
    Agents(Name, AgentAction),
}

/// One item of `timeline`.
#[derive(Clone, Debug)]
pub(super) struct Cue {
    pub at: f64,
    pub place: Place,
    pub action: Action,
}

/// Each action's arguments, which may be given by name or in this order.
const ACTIONS: [(&str, &[&str]); 10] = [
    ("AddObstacle", &["obstacle"]),
    ("RemoveObstacle", &["name"]),
    ("SetVar", &["key", "value"]),
    ("Despawn", &["agent"]),
    ("SetTarget", &["agent", "target"]),
    ("SetPath", &["agent", "path"]),
    ("SetBehaviour", &["agent", "behaviour"]),
    ("SetVelocity", &["agent", "velocity"]),
    ("SetMemory", &["agent", "key", "value"]),
    ("Send", &["agent", "name", "value"]),
];

impl Cue {
    pub fn read(node: Node) -> Result<Self, Diagnostic> {
        let fields = node.record("a timeline item", &["at", "action"])?;
        let (at, node) = (fields.need("at")?.amount("at")?, fields.need("action")?);
        let (kind, fields) = node.call("an action", &ACTIONS)?;
        let for_agents = |action| Ok::<_, Diagnostic>(Action::Agents(fields.need("agent")?.name()?, action));
        let action = match kind {
            "AddObstacle" => Action::AddObstacle(obstacle(fields.need("obstacle")?)?),
            "RemoveObstacle" => Action::RemoveObstacle(fields.need("name")?.name()?),
            "SetVar" => Action::SetVar(fields.need("key")?.string()?, fields.read("value", datum)?),
            "Despawn" => for_agents(AgentAction::Despawn)?,
            "SetTarget" => for_agents(AgentAction::SetTarget(fields.read("target", target)?))?,
            "SetPath" => for_agents(AgentAction::SetPath(fields.read("path", Node::name)?))?,
            "SetBehaviour" => for_agents(AgentAction::SetBehaviour(fields.need("behaviour")?.name()?))?,
            "SetVelocity" => for_agents(AgentAction::SetVelocity(fields.need("velocity")?.vector()?))?,
            "SetMemory" => for_agents(AgentAction::SetMemory(
                fields.need("key")?.string()?,
                fields.read("value", datum)?,
            ))?,
            _ => for_agents(AgentAction::Send(fields.need("name")?.name()?, fields.read("value", datum)?))?,
        };
        Ok(Self { at, place: node.place(), action })
    }

    /// It happens once this many steps are done. The margin lets `dt: 0.0166667` mean a sixtieth.
    pub fn step(&self, dt: f64) -> u64 {
        (self.at / dt * (1.0 - 1e-5)).ceil() as u64
    }
}
