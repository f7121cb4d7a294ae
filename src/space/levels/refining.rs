//! Splits ground triangles until they lie on the level's own.
//!
//! Voxels join a step to the floor beside it, and one long triangle may then slope from the step's top far out over
//! that floor. Whether a side is split depends only on its ends, so two triangles that share it stay joined.

use glam::{DVec3, Vec3};

use super::surface::Surface;

/// How far the ground may be above or below the floor, in metres.
const TOLERANCE: f64 = 0.1;
/// A side that is shorter than this, in voxels, is not split. A step is a slope of about this length.
const SHORTEST_SIDE: f64 = 3.0;
/// The most points at which one side is compared with the floor.
const MOST_SAMPLES: f64 = 8.0;
/// One triangle is split at most this many times, one inside another. It only stops a tangle from taking for ever.
const MOST_DEPTH: usize = 12;

pub(super) struct Refiner<'a> {
    /// These are the level's walkable triangles.
    pub floors: &'a Surface,
    /// The width of a voxel, in metres.
    pub cell: f64,
    /// How far from the ground its floor can be, in metres.
    pub reach: f64,
}

impl Refiner<'_> {
    /// Returns the top floor that is within reach of `point`, if that is too far from it.
    fn correction(&self, point: DVec3) -> Option<f64> {
        let heights = self.floors.floor_hits(point.truncate()).map(|floor_hit| floor_hit.height);
        let top = heights.filter(|height| (height - point.z).abs() <= self.reach).max_by(f64::total_cmp);
        top.filter(|top| (top - point.z).abs() > TOLERANCE)
    }

    fn on_floor(&self, point: DVec3) -> Vec3 {
        point.with_z(self.correction(point).unwrap_or(point.z)).as_vec3()
    }

    /// Returns the length of a side that strays from the floor, and the point to split it at.
    fn split(&self, mut ends: [Vec3; 2]) -> Option<(f64, Vec3)> {
        ends.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let [from, to] = ends.map(|end| end.as_dvec3());
        let length = from.truncate().distance(to.truncate());
        let pieces = (length / (SHORTEST_SIDE * self.cell)).ceil().min(MOST_SAMPLES);
        let strays_at = |piece| self.correction(from.lerp(to, f64::from(piece) / pieces)).is_some();
        (1..pieces as u32).any(strays_at).then(|| (length, self.on_floor(from.midpoint(to))))
    }

    pub fn refine(&self, corners: [Vec3; 3], refined: &mut Vec<[Vec3; 3]>) {
        let mut waiting = vec![(corners, 0)];
        while let Some(([a, b, c], depth)) = waiting.pop() {
            let turns = [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|_| depth < MOST_DEPTH);
            let splits = turns.filter_map(|turn| Some((turn, self.split([turn[0], turn[1]])?)));
            match splits.max_by(|(_, one), (_, other)| one.0.total_cmp(&other.0)) {
                Some(([a, b, c], (_, middle))) => {
                    waiting.extend([[a, middle, c], [middle, b, c]].map(|half| (half, depth + 1)))
                }
                None => refined.push([a, b, c]),
            }
        }
    }
}
