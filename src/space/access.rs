//! What makes the ground differ from one agent to the next: its tags, and what regions cost it.

use std::sync::Arc;

/// What all the agents of one behaviour carry.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BehaviourAccess {
    pub tags: Vec<Arc<str>>,
    /// Each cost comes after a region's name. Infinity forbids it.
    pub costs: Vec<(Arc<str>, f32)>,
}

/// This is one agent, as gates, links and regions see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroundAccess<'a> {
    pub behaviour_access: &'a BehaviourAccess,
    /// These tags are turned on or off, whatever the behaviour has.
    pub own_tags: &'a [(Arc<str>, bool)],
    /// Routes are planned and followed as if obstacles that keep moving were not there.
    pub overlooks_moving: bool,
}

static NO_ACCESS: BehaviourAccess = BehaviourAccess { tags: Vec::new(), costs: Vec::new() };

impl<'a> GroundAccess<'a> {
    pub const NOBODY: GroundAccess<'static> =
        GroundAccess { behaviour_access: &NO_ACCESS, own_tags: &[], overlooks_moving: false };

    /// Returns the tags that the agent has. One may come twice.
    pub fn tags(self) -> impl Iterator<Item = &'a str> {
        let listed = self.behaviour_access.tags.iter().chain(self.own_tags.iter().map(|(tag, _)| tag));
        listed.filter(move |&tag| self.has_any(std::slice::from_ref(tag))).map(|tag| &**tag)
    }

    pub fn has_any(self, tags: &[Arc<str>]) -> bool {
        tags.iter().any(|tag| match self.own_tags.iter().find(|(own, _)| own == tag) {
            Some(&(_, is_on)) => is_on,
            None => self.behaviour_access.tags.contains(tag),
        })
    }

    /// Returns what a metre of the region `name` counts as, if it counts as `usual` for others.
    pub fn cost(self, name: &str, usual: f32) -> f64 {
        let own = self.behaviour_access.costs.iter().rfind(|(region, _)| **region == *name);
        f64::from(own.map_or(usual, |&(_, cost)| cost)).max(LEAST_COST)
    }
}

/// Ground that cost nothing would make every way across it as good as any other.
pub(super) const LEAST_COST: f64 = 1e-3;
