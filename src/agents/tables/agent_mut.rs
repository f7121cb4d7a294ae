use std::ops::{Deref, DerefMut};

use glam::Vec3;

use super::body_mut::BodyMut;
use super::body_tables::BodyTables;
use super::details::Details;

/// This is one agent, to change. It derefs to the agent's [`Details`], and when it is dropped it makes the rows that
/// come from those again. So no change can leave them out of date.
pub(crate) struct AgentMut<'a> {
    pub(super) bodies: &'a mut BodyTables,
    pub(super) rank: usize,
    pub(super) details: &'a mut Details,
}

impl AgentMut<'_> {
    pub fn position(&self) -> Vec3 {
        self.bodies.motion[self.rank].position
    }

    pub fn body(&mut self) -> BodyMut<'_> {
        self.bodies.summarise(self.rank, self.details);
        self.bodies.body_mut(self.rank, self.details)
    }

    /// Its size, tags or costs have changed, and with them where it fits and which way is best.
    pub fn reassess_ground(&mut self) {
        self.bodies.motion[self.rank].is_placed = true;
        for route in &mut self.details.mind.routes {
            route.is_stale = true;
            route.sighting = None;
        }
    }
}

impl Deref for AgentMut<'_> {
    type Target = Details;

    #[inline]
    fn deref(&self) -> &Details {
        self.details
    }
}

impl DerefMut for AgentMut<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Details {
        self.details
    }
}

impl Drop for AgentMut<'_> {
    #[inline]
    fn drop(&mut self) {
        self.bodies.summarise(self.rank, self.details);
    }
}
