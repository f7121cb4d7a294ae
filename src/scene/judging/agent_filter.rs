//! Which agents a `Count` counts, or a measure is of.

use glam::Vec3;

use crate::pack::{Diagnostic, Fields, Name, Node};
use crate::scene::scenery::{area, distance_outside};
use crate::simulation::AgentRef;

#[derive(Clone, Debug)]
pub(in crate::scene) struct AgentFilter {
    pub tag: Option<Name>,
    /// It must be in one of these, at any level, unless there are none.
    pub states: Vec<Name>,
    inside: Option<(Vec3, Vec3)>,
}

impl AgentFilter {
    pub fn read(fields: &Fields) -> Result<Self, Diagnostic> {
        Ok(Self {
            tag: fields.read("tag", Node::name)?,
            states: fields.read("states", |node| node.list(Node::name))?.unwrap_or_default(),
            inside: fields.read("inside", area)?,
        })
    }

    pub fn includes(&self, agent: &AgentRef) -> bool {
        self.tag.as_ref().is_none_or(|tag| agent.has_tag(&tag.key))
            && (self.states.is_empty() || self.states.iter().any(|state| agent.is_in(&state.key)))
            && self.inside.is_none_or(|(min, max)| distance_outside(agent.position(), min, max) == 0.0)
    }
}
