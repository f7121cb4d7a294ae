//! A level's walkable ground: its heights, its floors and its rim.

use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::face::Face;
use super::islands::Islands;
use super::surface::{CRACK, Surface};

/// How far a point may be from the ground, and still be brought to it.
pub(crate) const GROUND_REACH: f64 = 5.0;
/// How far past the edge of an upper floor a point that is level with it still belongs to it, in metres.
const EDGE_REACH: f64 = 1.0;
/// The step that the ground's own unevenness needs, in metres, whatever a level's `climb`.
const LEAST_CLIMB: f64 = 0.1;
/// No ground rises faster than this over any distance that matters, stairs included.
const STEEPEST: f64 = 4.0;

/// The triangles that can be walked on, as they are saved.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Walkable {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub climb: f32,
    pub headroom: f32,
    /// Faces that are joined meet exactly. Those that overlap or nearly meet have a thin wall between them.
    pub is_seamless: bool,
}

#[derive(Debug)]
pub(crate) struct Ground {
    pub walkable: Walkable,
    surface: Surface,
    islands: Islands,
    /// Heights that differ by no more than this, at one place, are of one floor.
    pub band: f64,
    /// This is where the ground ends.
    pub rim: Vec<[Vec3; 2]>,
    /// The ground never changes, so its share of the hash is worked out once.
    pub digest: OnceLock<u64>,
}

impl Walkable {
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }
}

/// Returns the place on `face` that is nearest to `point` as seen from above, and clear of its edge.
fn just_inside(face: &Face, point: DVec3) -> DVec3 {
    let near = face.nearest(point.truncate());
    near + (face.middle() - near).clamp_length_max(2.0 * CRACK)
}

impl Ground {
    pub fn new(walkable: Walkable) -> Self {
        let (surface, band) = (Surface::new(walkable.corners()), walkable.climb.max(walkable.headroom / 2.0));
        let mut ground = Self {
            walkable,
            surface,
            islands: Islands::default(),
            band: band.into(),
            rim: Vec::new(),
            digest: OnceLock::new(),
        };
        (ground.rim, ground.islands) = ground.find_rim_and_islands();
        ground
    }

    /// A side of a face is on the rim if it has no ground beyond it, and otherwise joins that ground.
    fn find_rim_and_islands(&self) -> (Vec<[Vec3; 2]>, Islands) {
        let sides = || {
            let corners = self.surface.faces.iter().map(|face| face.corners).zip(0..);
            corners.flat_map(|([a, b, c], face)| [[a, b], [b, c], [c, a]].map(|side| (side, face)))
        };
        let key = |ends: [DVec3; 2]| ends.map(|end| (end + 0.0).to_array().map(f64::to_bits));
        // Of faces that repeat a side, the last speaks for all.
        let owners: FxHashMap<_, u32> = sides().map(|(side, face)| (key(side), face)).collect();
        let (mut rim, mut joins) = (Vec::new(), Vec::new());
        for ([from, to], face) in sides() {
            let repeated = || Some(owners[&key([from, to])]).filter(|&owner| owner != face);
            if let Some(other) = owners.get(&key([to, from])).copied().or_else(repeated) {
                joins.push([face, other]);
                continue;
            }
            for ends in self.split_at_neighbours(from, to).windows(2) {
                match self.face_beyond(ends[0], ends[1]) {
                    Some(other) => joins.push([face, other]),
                    None => rim.push([ends[0].as_vec3(), ends[1].as_vec3()]),
                }
            }
        }
        (rim, Islands::new(self.surface.faces.len(), joins))
    }

    /// Returns a side, with the corners of other faces that lie along it.
    fn split_at_neighbours(&self, from: DVec3, to: DVec3) -> Vec<DVec3> {
        let (way, length) = (to - from).truncate().normalize_and_length();
        let near = self.surface.faces_near(from.midpoint(to).truncate(), length / 2.0);
        let share_at = |corner: DVec3| {
            let offset = (corner - from).truncate();
            let share = offset.dot(way) / length;
            let is_on_it = (CRACK..length - CRACK).contains(&offset.dot(way))
                && offset.perp_dot(way).abs() < CRACK
                && (from.lerp(to, share).z - corner.z).abs() <= self.walkable.climb.into();
            is_on_it.then_some(share)
        };
        let mut shares: Vec<_> = near.flat_map(|face| face.corners).filter_map(share_at).collect();
        shares.sort_unstable_by(f64::total_cmp);
        shares.dedup_by(|later, earlier| (*later - *earlier) * length < CRACK);
        [from].into_iter().chain(shares.into_iter().map(|share| from.lerp(to, share))).chain([to]).collect()
    }

    /// Returns one of the faces beyond a side, if the ground goes on all along it.
    fn face_beyond(&self, from: DVec3, to: DVec3) -> Option<u32> {
        let rounding = 1e-4 + 4e-7 * from.abs().max_element();
        let outward = -(to - from).truncate().perp().normalize_or_zero();
        let outward = outward * if self.walkable.is_seamless { rounding } else { CRACK };
        let floor_hit_at = |share: f64| {
            let point = from.lerp(to, share);
            self.surface.floor_hits(point.truncate() + outward).find(|floor_hit| {
                !floor_hit.is_beside
                    && (floor_hit.height - point.z).abs() <= f64::from(self.walkable.climb).max(LEAST_CLIMB)
                    && !(self.walkable.is_seamless && floor_hit.face.covers(point.truncate() - outward))
            })
        };
        floor_hit_at(0.2)
            .and_then(|_| floor_hit_at(0.8))
            .and_then(|_| floor_hit_at(0.5))
            .map(|floor_hit| floor_hit.index)
    }

    /// Returns the height of each floor at `point`, from the lowest.
    pub fn floors(&self, point: DVec2) -> SmallVec<[f64; 4]> {
        let mut heights: SmallVec<_> =
            self.surface.floor_hits(point).map(|floor_hit| floor_hit.height).collect();
        heights.sort_unstable_by(f64::total_cmp);
        heights.dedup_by(|higher, lower| *higher - *lower <= self.band);
        heights
    }

    /// Returns the highest floor that a point at `height` belongs to. With no steps at all, rounding still needs some
    /// room.
    fn highest_floor_for(&self, height: f64) -> f64 {
        height + f64::from(self.walkable.climb).max(LEAST_CLIMB)
    }

    /// Returns the height of the floor that `point` belongs to: the one under it, or one that is a step above it.
    pub fn floor_of(&self, point: DVec3) -> Option<f64> {
        let heights = self.surface.floor_hits(point.truncate()).map(|floor_hit| floor_hit.height);
        heights.filter(|&height| height <= self.highest_floor_for(point.z)).max_by(f64::total_cmp)
    }

    /// Returns what [`floor_of`](Self::floor_of) does, or else the lowest floor that is over `point`.
    pub fn floor_under(&self, point: DVec3) -> Option<f64> {
        self.floor_of(point).or_else(|| self.floors(point.truncate()).first().copied())
    }

    /// Returns the height of the nearest floor, if that is within `reach` of `point`'s.
    pub fn height_near(&self, point: DVec3, reach: f64) -> Option<f64> {
        self.surface.floor_hit(point, reach).map(|floor_hit| floor_hit.height)
    }

    /// Returns the height at which a straight walk from `from` reaches `to`. `None` if the ground gives out.
    pub fn walk(&self, from: DVec3, to: DVec2) -> Option<f64> {
        let (way, length) = (to - from.truncate()).normalize_and_length();
        let (mut at, mut walked) = (from, 0.0);
        loop {
            let face = self.surface.floor_hit(at, self.band)?.face;
            walked += face.room_along(at.truncate(), way) + 1.5 * CRACK;
            if walked >= length {
                return Some(face.nearest(to).z);
            }
            let next = from.truncate() + way * walked;
            at = next.extend(face.nearest(next).z);
        }
    }

    /// As [`walk`](Self::walk), where it does not matter whether the ground gives out on the way.
    pub fn floor_reached(&self, from: DVec3, to: DVec2) -> Option<f64> {
        match self.floors(to)[..] {
            [] => None,
            [only] => Some(only),
            _ => self.walk(from, to),
        }
    }

    /// Returns whether two places that are not far apart are on one floor.
    pub fn is_one_floor(&self, from: DVec3, to: DVec3) -> bool {
        let (rise, run) = ((to.z - from.z).abs(), from.truncate().distance(to.truncate()));
        if rise <= self.band && run <= self.band {
            return true;
        }
        rise <= self.band + STEEPEST * run && self.leads_to(from, to)
    }

    /// Returns the ground that `point` belongs to, within [`GROUND_REACH`]. That is its own floor, if it has one.
    pub fn nearest(&self, point: DVec3) -> Option<DVec3> {
        let heights = || {
            let plumb = self.surface.floor_hits(point.truncate()).filter(|floor_hit| !floor_hit.is_beside);
            plumb.map(|floor_hit| floor_hit.height).filter(|height| (height - point.z).abs() <= GROUND_REACH)
        };
        let highest = self.highest_floor_for(point.z);
        match heights().filter(|&height| height <= highest).max_by(f64::total_cmp) {
            Some(floor) if point.z - floor <= self.walkable.headroom.into() => Some(point.with_z(floor)),
            // It is a storey up, and may be just inside a wall there, or just over an edge.
            Some(floor) => {
                let is_level_with_it = |height: f64| (height - point.z).abs() <= highest - point.z;
                self.nearest_beside(point, EDGE_REACH, is_level_with_it).or(Some(point.with_z(floor)))
            }
            None => {
                let overhead = heights().min_by(f64::total_cmp).map(|height| point.with_z(height));
                match self.nearest_beside(point, GROUND_REACH, |height| height <= highest) {
                    Some(beside) => Some(self.top_of_hill(point, beside, overhead).unwrap_or(beside)),
                    None => overhead.or_else(|| self.nearest_beside(point, GROUND_REACH, |_| true)),
                }
            }
        }
    }

    /// Returns where `point` comes out, if it is inside a hill that rises from the ground `beside` it. The top of a
    /// block cannot be walked to, and the storey over a wall is further off than the wall's foot.
    fn top_of_hill(&self, point: DVec3, beside: DVec3, overhead: Option<DVec3>) -> Option<DVec3> {
        let is_joined = |&high: &DVec3| {
            let floor_hits =
                self.surface.floor_hit(beside, self.band).zip(self.surface.floor_hit(high, self.band));
            floor_hits.is_some_and(|(low, high)| self.islands.are_joined(low.index, high.index))
        };
        let is_as_near = |high: &DVec3| high.z - self.highest_floor_for(point.z) <= beside.distance(point);
        let straight_up =
            overhead.filter(|high| (is_as_near(high) && is_joined(high)) || self.leads_to(beside, *high));
        // A tree or a rock may stand on that very place.
        let sideways = |place: DVec3| place.truncate().distance(point.truncate());
        let spare = Some(sideways(beside) - EDGE_REACH).filter(|&spare| spare > 0.0);
        straight_up.or_else(|| {
            let spare = spare?;
            let faces = self.surface.faces_near(point.truncate(), spare);
            let places = faces.map(|face| just_inside(face, point)).filter(|&place| sideways(place) < spare);
            places.filter(is_as_near).filter(is_joined).min_by(|&a, &b| sideways(a).total_cmp(&sideways(b)))
        })
    }

    pub fn leads_to(&self, from: DVec3, to: DVec3) -> bool {
        self.walk(from, to.truncate()).is_some_and(|height| (height - to.z).abs() <= self.band)
    }

    /// Returns the nearest ground within `reach` whose height `suits`.
    fn nearest_beside(&self, point: DVec3, reach: f64, suits: impl Fn(f64) -> bool) -> Option<DVec3> {
        let places = self.surface.faces_near(point.truncate(), reach).map(|face| just_inside(face, point));
        let gap = |place: &DVec3| place.distance(point);
        places.filter(|place| gap(place) <= reach && suits(place.z)).min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }
}
