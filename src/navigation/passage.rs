//! The link that a route is about to take.

use glam::Vec3;

use super::route::{Aim, KeptRoute};
use crate::space::{GroundAccess, LinkId, Terrain};

/// One link, in the direction that a route takes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passage {
    pub id: LinkId,
    pub entry: Vec3,
    pub landing: Vec3,
    pub seconds: f32,
    pub places: Option<u32>,
    pub is_manual: bool,
}

impl KeptRoute {
    /// Returns the link that starts at the next corner, if the agent may still take it. The plan may be older than the
    /// agent's tags.
    pub fn next_passage(&self, terrain: &Terrain, access: GroundAccess) -> Option<Passage> {
        let [entry, landing, ..] = *self.plan.ahead() else { return None };
        let id = entry.link.filter(|_| self.aim != Aim::Measure)?;
        let link = terrain.links.all().get(&id).filter(|link| link.carries(access, 0))?;
        Some(Passage {
            id,
            entry: entry.point,
            landing: landing.point,
            seconds: link.seconds,
            places: link.places,
            is_manual: link.manual,
        })
    }
}
