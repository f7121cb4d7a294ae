//! What baking finds out about a level, as plain data.

use glam::Vec3;

use crate::motion::is_sane;

/// The step that the ground's own unevenness needs, in metres, whatever a level's `climb`.
const LEAST_CLIMB: f64 = 0.1;

/// What a level was baked for, in metres. All the pieces of one world have the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stature {
    pub climb: f32,
    pub headroom: f32,
}

impl Stature {
    pub const USUAL: Self = Self { climb: 0.5, headroom: 1.8 };

    /// Returns the highest step. With no steps at all, rounding still needs some room.
    #[inline]
    pub fn step(self) -> f64 {
        f64::from(self.climb).max(LEAST_CLIMB)
    }

    /// Heights that differ by no more than this, at one place, are of one floor.
    pub fn band(self) -> f64 {
        self.climb.max(self.headroom / 2.0).into()
    }
}

/// A place where the ground ends. Seen from above, the ground is on its left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RimEdge {
    pub ends: [Vec3; 2],
    /// No wall stands there, so it joins any other piece that lies beyond it.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Walkable {
    pub vertices: Vec<Vec3>,
    /// Each runs anticlockwise, seen from above.
    pub triangles: Vec<[u32; 3]>,
    /// Triangles that can be walked between have the same number here.
    pub islands: Vec<u32>,
    pub rim: Vec<RimEdge>,
    pub stature: Stature,
    /// This is the width of the voxels that it was found with. It is 0 for ground that was given exactly.
    pub cell: f32,
}

impl Walkable {
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }

    pub(super) fn is_sound(&self) -> bool {
        let Stature { climb, headroom } = self.stature;
        self.triangles.iter().flatten().all(|&index| (index as usize) < self.vertices.len())
            && self.islands.len() == self.triangles.len()
            && self.vertices.iter().copied().chain(self.rim.iter().flat_map(|edge| edge.ends)).all(is_sane)
            && [climb, headroom, self.cell].iter().all(|metres| (0.0..=100.0).contains(metres))
    }
}
