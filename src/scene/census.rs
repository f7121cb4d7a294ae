//! Which agents a `Count` counts, or a measure is of.

use glam::Vec3;

use super::roster::Roster;
use super::scenery::{area, distance_outside};
use crate::pack::{Diagnostic, Fields, Name, Node};
use crate::simulation::{AgentRef, Simulation};

#[derive(Clone, Debug)]
pub(super) struct Census {
    pub tag: Option<Name>,
    /// It must be in one of these, at any level, unless there are none.
    pub states: Vec<Name>,
    inside: Option<(Vec3, Vec3)>,
}

impl Census {
    pub fn read(fields: &Fields) -> Result<Self, Diagnostic> {
        Ok(Self {
            tag: fields.read("tag", Node::name)?,
            states: fields.read("states", |node| node.list(Node::name))?.unwrap_or_default(),
            inside: fields.read("inside", area)?,
        })
    }

    /// Among the agents called `name`. With neither that nor a tag, among those that have a script.
    pub fn members<'a>(
        &'a self,
        name: Option<&'a Name>,
        roster: &'a Roster,
        simulation: &'a Simulation,
    ) -> impl Iterator<Item = AgentRef<'a>> {
        let named = name.map(|name| roster.members(&name.key, simulation));
        let any = name
            .is_none()
            .then(|| simulation.agents().filter(|it| self.tag.is_some() || it.state().is_some()));
        named.into_iter().flatten().chain(any.into_iter().flatten()).filter(|agent| self.includes(agent))
    }

    fn includes(&self, agent: &AgentRef) -> bool {
        self.tag.as_ref().is_none_or(|tag| agent.has_tag(&tag.key))
            && (self.states.is_empty() || self.states.iter().any(|state| agent.is_in(&state.key)))
            && self.inside.is_none_or(|(min, max)| distance_outside(agent.position(), min, max) == 0.0)
    }
}
