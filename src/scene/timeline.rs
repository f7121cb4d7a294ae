use glam::Vec3;

use super::ground::{link, region};
use super::groups::{Datum, Group, WrittenTarget, datum, group, target};
use super::level::LevelReader;
use super::scenery::{NamedObstacle, obstacle};
use crate::pack::{Diagnostic, Name, Node, Place};
use crate::space::{BakedLevel, Link, Region};

/// What happens to each agent of one name.
#[derive(Clone, Debug)]
pub(super) enum AgentAction {
    Despawn,
    FinishLink,
    SetTarget(Option<WrittenTarget>),
    SetPath(Option<Name>),
    SetBehaviour(Name),
    SetVelocity(Vec3),
    SetPosition(Vec3),
    Push(Vec3),
    SetMemory(String, Option<Datum>),
    Send(Name, Option<Datum>),
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    AddObstacle(NamedObstacle),
    RemoveObstacle(Name),
    AddRegion(Region),
    RemoveRegion(Name),
    AddLink(Link),
    RemoveLink(Name),
    PutLevel(Name, BakedLevel),
    RemoveLevel(Name),
    SetVar(String, Option<Datum>),
    Spawn(Vec<Group>),
    Agents(Name, AgentAction),
}

/// The times are in seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repeat {
    every: f64,
    until: f64,
}

/// This is one item of `timeline`.
#[derive(Clone, Debug)]
pub(super) struct Cue {
    /// It is infinite for a cue that has `on`.
    pub at: f64,
    /// It is played once for each event of this name, in the step after a script has emitted that.
    pub on: Option<Name>,
    pub repeat: Option<Repeat>,
    pub place: Place,
    pub action: Action,
}

/// These are each action's arguments, which may be given by name or in this order.
const ACTIONS: [(&str, &[&str]); 20] = [
    ("AddObstacle", &["obstacle"]),
    ("RemoveObstacle", &["name"]),
    ("AddRegion", &["region"]),
    ("RemoveRegion", &["name"]),
    ("AddLink", &["link"]),
    ("RemoveLink", &["name"]),
    ("PutLevel", &["name", "level"]),
    ("RemoveLevel", &["name"]),
    ("SetVar", &["key", "value"]),
    ("Spawn", &["agents"]),
    ("Despawn", &["agent"]),
    ("FinishLink", &["agent"]),
    ("Push", &["agent", "impulse"]),
    ("SetPosition", &["agent", "position"]),
    ("SetTarget", &["agent", "target"]),
    ("SetPath", &["agent", "path"]),
    ("SetBehaviour", &["agent", "behaviour"]),
    ("SetVelocity", &["agent", "velocity"]),
    ("SetMemory", &["agent", "key", "value"]),
    ("Send", &["agent", "name", "value"]),
];

/// Returns one group, or a list of them.
fn groups(node: Node) -> Result<Vec<Group>, Diagnostic> {
    if node.is_list() { node.list(group) } else { Ok(vec![group(node)?]) }
}

impl Action {
    fn read(node: Node, levels: &LevelReader) -> Result<Self, Diagnostic> {
        // `Spawn(behaviour: …)` means what `Spawn((behaviour: …))` does.
        let is_bare = |argument| {
            node.has_names() && node.entries().is_ok_and(|all| all.iter().all(|it| it.key != argument))
        };
        match node.word() {
            "Spawn" if is_bare("agents") => return groups(node).map(Self::Spawn),
            "AddRegion" if is_bare("region") => return Ok(Self::AddRegion(region(node)?.value)),
            "AddLink" if is_bare("link") => return Ok(Self::AddLink(link(node)?.value)),
            _ => {}
        }
        let (kind, fields) = node.call("an action", &ACTIONS)?;
        let for_agents = |action| Ok::<_, Diagnostic>(Action::Agents(fields.need("agent")?.name()?, action));
        Ok(match kind {
            "AddObstacle" => Action::AddObstacle(obstacle(fields.need("obstacle")?)?),
            "RemoveObstacle" => Action::RemoveObstacle(fields.need("name")?.name()?),
            "AddRegion" => Action::AddRegion(region(fields.need("region")?)?.value),
            "RemoveRegion" => Action::RemoveRegion(fields.need("name")?.name()?),
            "AddLink" => Action::AddLink(link(fields.need("link")?)?.value),
            "RemoveLink" => Action::RemoveLink(fields.need("name")?.name()?),
            "PutLevel" => Action::PutLevel(fields.need("name")?.name()?, levels.read(fields.need("level")?)?),
            "RemoveLevel" => Action::RemoveLevel(fields.need("name")?.name()?),
            "SetVar" => Action::SetVar(fields.need("key")?.string()?, fields.read("value", datum)?),
            "Spawn" => Action::Spawn(groups(fields.need("agents")?)?),
            "Push" => for_agents(AgentAction::Push(fields.need("impulse")?.vector()?))?,
            "SetPosition" => for_agents(AgentAction::SetPosition(fields.need("position")?.vector()?))?,
            "Despawn" => for_agents(AgentAction::Despawn)?,
            "FinishLink" => for_agents(AgentAction::FinishLink)?,
            "SetTarget" => for_agents(AgentAction::SetTarget(fields.read("target", target)?))?,
            "SetPath" => for_agents(AgentAction::SetPath(fields.read("path", Node::name)?))?,
            "SetBehaviour" => for_agents(AgentAction::SetBehaviour(fields.need("behaviour")?.name()?))?,
            "SetVelocity" => for_agents(AgentAction::SetVelocity(fields.need("velocity")?.vector()?))?,
            "SetMemory" => for_agents(AgentAction::SetMemory(
                fields.need("key")?.string()?,
                fields.read("value", datum)?,
            ))?,
            _ => for_agents(AgentAction::Send(fields.need("name")?.name()?, fields.read("value", datum)?))?,
        })
    }
}

impl Cue {
    pub fn read(node: Node, levels: &LevelReader) -> Result<Self, Diagnostic> {
        let fields = node.record("a timeline item", &["at", "on", "every", "until", "action"])?;
        let on = fields.read("on", Node::name)?;
        if let Some(node) =
            ["at", "every", "until"].into_iter().find_map(|key| fields.get(key).filter(|_| on.is_some()))
        {
            return Err(
                node.error("a cue with `on` has no time, because it plays when that event is emitted")
            );
        }
        let seconds = |name| fields.read(name, |node| node.amount(name));
        let every = fields.read("every", |node| node.number_in("every", 1e-6..=1e9))?;
        let at = match (&on, every) {
            (Some(_), _) => f64::INFINITY,
            (None, Some(_)) => seconds("at")?.unwrap_or(0.0),
            (None, None) => fields.need("at")?.amount("at")?,
        };
        let until = seconds("until")?.unwrap_or(f64::INFINITY);
        match fields.get("until") {
            Some(node) if every.is_none() => {
                return Err(node.error("`until` is for a cue that repeats, with `every`"));
            }
            Some(node) if until < at => return Err(node.error("`until` is earlier than `at`")),
            _ => {}
        }
        let (repeat, action) = (every.map(|every| Repeat { every, until }), fields.need("action")?);
        Ok(Self { at, on, repeat, place: action.place(), action: Action::read(action, levels)? })
    }

    pub fn may_play_again(&self) -> bool {
        self.repeat.is_some() || self.on.is_some()
    }

    /// It is played for the `nth` time, from 0, once this many steps are done. It is never played
    /// twice in a step.
    pub fn step_of(&self, nth: u64, dt: f64) -> u64 {
        let every = self.repeat.map_or(0.0, |repeat| repeat.every);
        step_at(self.at + nth as f64 * every, dt).max(step_at(self.at, dt).saturating_add(nth))
    }

    /// Returns how often it is played before `step`.
    pub fn plays_before(&self, step: u64, dt: f64) -> u64 {
        let Some(repeat) = self.repeat else { return (self.step_of(0, dt) < step).into() };
        let end = step.min(step_at(repeat.until, dt).saturating_add(1));
        let (mut least, mut most) = (0, end);
        while least < most {
            let middle = least.midpoint(most);
            if self.step_of(middle, dt) < end { least = middle + 1 } else { most = middle }
        }
        least
    }
}

/// The margin lets `dt: 0.0166667` mean a sixtieth.
fn step_at(time: f64, dt: f64) -> u64 {
    (time / dt * (1.0 - 1e-5)).ceil() as u64
}
