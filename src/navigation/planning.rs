//! What the planner has under way. Unlike the planner's cache, this is part of the state, and is saved.

use std::sync::Arc;

use super::alteration::{Alteration, Alterations};
use super::errand::Errand;
use super::meshed_blocks::MeshedBlocks;
use super::reach::DeadEnd;
use crate::motion::is_sane;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Planning {
    /// The budget ran out on this errand, after so many ticks.
    pub paused: Option<(Arc<Errand>, u64)>,
    /// Changes to the ground have made the oldest errand begin again this many times.
    pub setbacks: u32,
    /// These floods have run out since the ground last changed. The newest is last.
    pub dead_ends: Vec<Arc<DeadEnd>>,
    pub meshed: MeshedBlocks,
    /// Agents have yet to notice these.
    pub alterations: Alterations,
}

impl Planning {
    pub(super) const MOST_DEAD_ENDS: usize = 4;

    /// Call it for each change to the ground that routes are planned on.
    pub fn note(&mut self, alteration: Alteration) {
        if self.paused.take().is_some() {
            self.setbacks = self.setbacks.saturating_add(1);
        }
        self.dead_ends.clear();
        self.alterations.add(alteration);
    }

    /// Returns the changes since it was last asked.
    pub fn take_alterations(&mut self) -> Alterations {
        let alterations = std::mem::take(&mut self.alterations);
        alterations.0.iter().filter(|it| it.changes_mesh).for_each(|it| self.meshed.forget(it.area));
        alterations
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |errand: &Errand| {
            errand.profile.is_sound()
                && is_sane(errand.goal)
                && errand.travellers.iter().all(|it| is_sane(it.start))
        };
        self.paused.as_ref().is_none_or(|(errand, _)| is_sound(errand))
            && self.dead_ends.len() <= Self::MOST_DEAD_ENDS
            && self.dead_ends.iter().all(|it| it.profile.is_sound() && is_sane(it.origin.as_vec3()))
            && self.alterations.is_sound()
    }
}
