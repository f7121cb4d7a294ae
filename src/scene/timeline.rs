use glam::Vec3;

use super::read::{aim, datum, obstacle};
use super::{Aim, Datum, Name, NamedObstacle};
use crate::pack::{Diagnostic, Node, Place};

/// What happens to each agent of one name.
#[derive(Clone, Debug)]
pub(super) enum Order {
    Despawn,
    SetTarget(Option<Aim>),
    SetPath(Option<Name>),
    SetBehaviour(Name),
    SetVelocity(Vec3),
    SetMemory(String, Option<Datum>),
    Send(String, Option<Datum>),
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    AddObstacle(NamedObstacle),
    RemoveObstacle(Name),
    SetVar(String, Option<Datum>),
    Agents(Name, Order),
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
        let order = |order| Ok::<_, Diagnostic>(Action::Agents(fields.need("agent")?.name()?, order));
        let action = match kind {
            "AddObstacle" => Action::AddObstacle(obstacle(fields.need("obstacle")?)?),
            "RemoveObstacle" => Action::RemoveObstacle(fields.need("name")?.name()?),
            "SetVar" => Action::SetVar(fields.need("key")?.string()?, fields.read("value", datum)?),
            "Despawn" => order(Order::Despawn)?,
            "SetTarget" => order(Order::SetTarget(fields.read("target", aim)?))?,
            "SetPath" => order(Order::SetPath(fields.read("path", Node::name)?))?,
            "SetBehaviour" => order(Order::SetBehaviour(fields.need("behaviour")?.name()?))?,
            "SetVelocity" => order(Order::SetVelocity(fields.need("velocity")?.vector()?))?,
            "SetMemory" => {
                order(Order::SetMemory(fields.need("key")?.string()?, fields.read("value", datum)?))?
            }
            _ => order(Order::Send(fields.need("name")?.string()?, fields.read("value", datum)?))?,
        };
        Ok(Self { at, place: node.place(), action })
    }

    /// It happens once this many steps are done. The margin lets `dt: 0.0166667` mean a sixtieth.
    pub fn step(&self, dt: f64) -> u64 {
        (self.at / dt * (1.0 - 1e-5)).ceil() as u64
    }
}
