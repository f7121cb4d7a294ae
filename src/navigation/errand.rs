//! A request for routes to one goal. It is all that a save needs, to make a paused search again.

use std::sync::Arc;

use glam::Vec3;

use super::profile::Profile;
use super::route::Aim;
use crate::space::{GroundAccess, Terrain};

#[derive(Clone, Copy, Debug)]
pub(crate) struct RouteRequest<'a> {
    /// This is the id of the agent that asks.
    pub asker: u64,
    /// The step on which it was made.
    pub since: u64,
    /// The body has no way to go meanwhile, so it is served before others that asked in that step.
    pub sees_no_corner: bool,
    pub start: Vec3,
    pub goal: Vec3,
    pub aim: Aim,
    pub radius: f32,
    pub max_speed: f32,
    pub access: GroundAccess<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Traveller {
    pub asker: u64,
    pub start: Vec3,
    pub aim: Aim,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Errand {
    pub profile: Profile,
    pub goal: Vec3,
    pub travellers: Vec<Traveller>,
}

/// Rounds up by under 2%, so that bodies that are nearly alike share a search.
#[inline]
pub(super) fn rounded(number: f32) -> f64 {
    f32::from_bits(number.max(1e-3).to_bits().next_multiple_of(1 << 17)).into()
}

impl<'a> RouteRequest<'a> {
    /// Returns the speed, the access and the region to escape that its profile has.
    pub(super) fn kind(&self, terrain: &'a Terrain) -> (f64, GroundAccess<'a>, Option<&'a Arc<str>>) {
        let is_same_for_all = !terrain.heeds_tags() && terrain.regions.is_empty();
        let region = terrain.regions.at(self.start.as_dvec3());
        (
            if terrain.links.is_empty() { 0.0 } else { rounded(self.max_speed) },
            if is_same_for_all { GroundAccess::NOBODY } else { self.access },
            region.filter(|it| self.access.cost(&it.name, it.cost).is_infinite()).map(|it| &it.name),
        )
    }

    /// Requests that differ in this cannot share a search.
    pub(super) fn search_key(&self) -> ([u32; 3], u64) {
        (self.goal.to_array().map(f32::to_bits), rounded(self.radius).to_bits())
    }

    /// Makes an errand for itself and those `alike`, which have its key and its kind.
    pub(super) fn errand(&self, terrain: &'a Terrain, alike: impl Iterator<Item = Self>) -> Errand {
        let (speed, access, escapes) = self.kind(terrain);
        let profile = Profile {
            radius: rounded(self.radius),
            speed,
            behaviour_access: access.behaviour_access.clone().into(),
            own_tags: access.own_tags.to_vec(),
            escapes: escapes.cloned(),
        };
        let traveller = |Self { asker, start, aim, .. }| Traveller { asker, start, aim };
        Errand {
            profile,
            goal: self.goal,
            travellers: [*self].into_iter().chain(alike).map(traveller).collect(),
        }
    }
}
