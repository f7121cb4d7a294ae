use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::motion::is_sane;

/// Whether agents can leave the ground. x and y are the ground, and z is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    /// z stays 0, or follows the ground of a level.
    #[default]
    Plane,
    /// z is free, for birds and fish.
    Volume,
}

impl Space {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Plane { "Plane" } else { "Volume" }
    }

    /// Drops the part of `vector` that this space does not have.
    #[inline]
    pub(crate) fn confine(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Plane => vector.with_z(0.0),
            Self::Volume => vector,
        }
    }

    /// This is [`confine`](Self::confine) in `f64`.
    #[inline]
    pub(crate) fn confine_exact(self, vector: DVec3) -> DVec3 {
        if self == Self::Plane { vector.with_z(0.0) } else { vector }
    }
}

/// What happens to an agent at the edge of the [`Bounds`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Edge {
    /// It comes back on the other side. Senses stop at the edge.
    Wrap,
    /// It stops, as at a wall.
    Solid,
}

impl Edge {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Wrap { "Wrap" } else { "Solid" }
    }
}

/// The box that a world fits in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bounds {
    /// This is the lowest corner.
    pub min: Vec3,
    /// This is the highest corner. If its z equals `min.z`, height is not limited.
    pub max: Vec3,
    /// What happens at the edge.
    pub edge: Edge,
}

impl Bounds {
    /// Makes the box from `min` to `max`.
    pub fn new(min: Vec3, max: Vec3, edge: Edge) -> Self {
        Self { min, max, edge }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let Self { min, max, .. } = *self;
        if is_sane(min) && is_sane(max) && min.x < max.x && min.y < max.y && min.z <= max.z {
            Ok(())
        } else {
            Err("bounds need a finite `min` that is below `max` in every direction")
        }
    }

    /// Returns how many axes are limited.
    #[inline]
    pub(crate) fn axes(&self, space: Space) -> usize {
        if space == Space::Volume && self.min.z < self.max.z { 3 } else { 2 }
    }

    /// Returns whether `position` is inside, or on an edge.
    #[inline(always)]
    pub(crate) fn holds(&self, position: Vec3, space: Space) -> bool {
        let is_within = position.cmpge(self.min) & position.cmple(self.max);
        is_within.x && is_within.y && (self.axes(space) == 2 || is_within.z)
    }

    /// Returns how far `position` is from the nearest edge, in a wrapping world.
    pub(crate) fn way_to_wrap(&self, position: Vec3, space: Space) -> Option<f32> {
        let gaps = (position - self.min).min(self.max - position).to_array();
        gaps.into_iter().take(self.axes(space)).reduce(f32::min).filter(|_| self.edge == Edge::Wrap)
    }

    /// Returns where `position` comes back in, if it has left a wrapping world.
    #[inline]
    pub(crate) fn wrapped(&self, mut position: Vec3, space: Space) -> Option<Vec3> {
        let mut left = false;
        for axis in 0..self.axes(space) {
            let (min, max) = (self.min[axis], self.max[axis]);
            if self.edge == Edge::Wrap && !(min..=max).contains(&position[axis]) {
                position[axis] = (min + (position[axis] - min).rem_euclid(max - min)).min(max);
                left = true;
            }
        }
        left.then_some(position)
    }
}
