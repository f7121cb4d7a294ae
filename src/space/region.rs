use std::sync::Arc;

use glam::Vec3;

use super::{Heights, Obstacle};
use crate::motion::is_sane;

/// Names a region for as long as it is there. Only going back to an earlier state gives it out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(pub(crate) u64);

impl RegionId {
    /// Returns a number for a game's own saves and messages.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Returns the id with that number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Ground that is costlier or cheaper to cross, such as a swamp or a road. Where regions overlap, the
/// one that was added last counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub(crate) name: Arc<str>,
    pub(crate) points: Vec<Vec3>,
    pub(crate) cost: f32,
    pub(crate) speed: f32,
    pub(crate) heights: Option<Heights>,
}

impl Region {
    pub(crate) const MOST_SPEED: f32 = 1e3;

    /// Makes the ground inside an outline, which may be concave. Regions may share a name.
    pub fn new(name: &str, points: impl Into<Vec<Vec3>>) -> Self {
        Self { name: name.into(), points: points.into(), cost: 1.0, speed: 1.0, heights: None }
    }

    /// Returns what `me.region` and a behaviour's `costs` call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A route counts each metre in it as this many. 1 by default, and infinity forbids it.
    pub fn cost(self, cost: f32) -> Self {
        Self { cost, ..self }
    }

    /// Scales the `max_speed` of a body in it. 1 by default.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Limits it to the floors from `low` up to, but not including, `high`.
    pub fn heights(self, low: f32, high: f32) -> Self {
        Self { heights: Some(Heights { low, high }), ..self }
    }

    pub(crate) fn outline(&self) -> Obstacle {
        Obstacle::Polygon { points: self.points.clone() }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.points.len() < 3 {
            Err("a region needs at least three points")
        } else if !self.points.iter().copied().all(is_sane) {
            Err("a region's points must be finite")
        } else if !(0.0..=f32::INFINITY).contains(&self.cost) {
            Err("a region's cost must be 0 or more")
        } else if !(0.0..=Self::MOST_SPEED).contains(&self.speed) {
            Err("a region's speed must be from 0 to 1000")
        } else {
            self.heights.map_or(Ok(()), Heights::check)
        }
    }
}
