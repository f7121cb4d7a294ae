use std::sync::Arc;

use crate::space::{BehaviourAccess, GroundAccess};

/// All that decides which way a body goes. Bodies that have one profile can share a search.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Profile {
    pub radius: f64,
    /// A link's time is turned into a cost by this speed, in metres a second.
    pub speed: f64,
    pub behaviour_access: Arc<BehaviourAccess>,
    pub own_tags: Vec<(Arc<str>, bool)>,
    /// A forbidden region that it is in, and so must be let out of.
    pub escapes: Option<Arc<str>>,
}

impl Profile {
    pub(super) fn access(&self, overlooks_moving: bool) -> GroundAccess<'_> {
        GroundAccess { behaviour_access: &self.behaviour_access, own_tags: &self.own_tags, overlooks_moving }
    }

    pub fn is_sound(&self) -> bool {
        (1e-5..=1e11).contains(&self.radius)
            && (0.0..=1e15).contains(&self.speed)
            && self.behaviour_access.costs.iter().all(|&(_, cost)| cost >= 0.0)
    }
}
