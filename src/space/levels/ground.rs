//! A world's walkable ground: its heights and its floors, whichever pieces they are in.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::baked::BakedLevel;
use super::face::Face;
use super::pieces::{LevelPieces, PiecesByKey};
use super::surface::{CRACK, FloorHit};
use super::walkable::Stature;
use crate::space::collision::part_tree::PartKind;
use crate::space::collision::piece::Piece;

/// How far a point may be from the ground, and still be brought to it.
pub(crate) const GROUND_REACH: f64 = 5.0;
/// Sight keeps this share of the headroom above the ground, which is two of the voxels that the ground was found with.
const LIFT: f64 = 1.0 / 18.0;
/// How far past the edge of an upper floor a point that is level with it still belongs to it, in metres.
const EDGE_REACH: f64 = 1.0;
/// No ground rises faster than this over any distance that matters, stairs included.
const STEEPEST: f64 = 4.0;

#[derive(Clone, Debug)]
pub(crate) struct Ground {
    pieces: LevelPieces,
    pub stature: Stature,
    /// Heights that differ by no more than this, at one place, are of one floor.
    pub band: f64,
}

/// Returns the place on `face` that is nearest to `point` as seen from above, and clear of its edge.
fn just_inside(face: &Face, point: DVec3) -> DVec3 {
    let near = face.nearest(point.truncate());
    near + (face.middle() - near).clamp_length_max(2.0 * CRACK)
}

impl Ground {
    pub fn new(levels: &PiecesByKey) -> Self {
        let mut ground =
            Self { pieces: LevelPieces::default(), stature: Stature::USUAL, band: Stature::USUAL.band() };
        levels.iter().for_each(|(&key, level)| drop(ground.put(key, Some(level.clone()))));
        ground
    }

    #[inline]
    pub fn pieces(&self) -> &LevelPieces {
        &self.pieces
    }

    /// Adds, replaces or removes a piece, and returns the old one.
    pub fn put(&mut self, key: u64, level: Option<BakedLevel>) -> Option<BakedLevel> {
        let old = self.pieces.put(key, level);
        self.stature =
            self.pieces.levels().values().next().map_or(Stature::USUAL, |it| it.walkable().stature);
        self.band = self.stature.band();
        old
    }

    /// Returns every piece's triangles.
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.pieces.levels().values().flat_map(|level| level.walkable().corners())
    }

    /// Returns where the ground ends.
    pub fn rim(&self) -> Vec<[Vec3; 2]> {
        let mut parts: Vec<_> = self.pieces.rim_within(DVec2::MIN, DVec2::MAX).collect();
        parts.sort_unstable_by_key(|part| part.key);
        let ends = |piece, kind| match (piece, kind) {
            (Piece::Edge { from, to }, PartKind::Rim([low, high])) => {
                Some([from.as_vec2().extend(low), to.as_vec2().extend(high)])
            }
            _ => None,
        };
        parts.into_iter().filter_map(|part| ends(part.piece, part.kind)).collect()
    }

    /// Calls `visit` with each face that is under or over `point`, or just beside it.
    #[inline]
    fn floor_hits(&self, point: DVec2, mut visit: impl FnMut(FloorHit)) {
        self.pieces.at(point).for_each(|piece| {
            piece.baked().surface.floor_hits(point).for_each(&mut visit);
            piece.bridges().into_iter().for_each(|bridges| bridges.floor_hits(point).for_each(&mut visit));
        });
    }

    /// Returns the floor that is nearest to `point`'s height, if one is within `reach` of that. A bridge is the last resort.
    #[inline]
    fn floor_hit(&self, point: DVec3, reach: f64) -> Option<FloorHit<'_>> {
        let (mut best, near) = (None::<FloorHit>, || self.pieces.at(point.truncate()));
        let rank = |hit: &FloorHit| (hit.is_beside, (hit.height - point.z).abs());
        near().for_each(|piece| {
            if let Some(hit) = piece.baked().surface.floor_hit(point, reach)
                && best.is_none_or(|best| rank(&hit) < rank(&best))
            {
                best = Some(hit);
            }
        });
        best.or_else(|| near().find_map(|piece| piece.bridges()?.floor_hit(point, reach)))
    }

    /// Returns the faces in order, with some that are further off.
    fn faces_near(&self, point: DVec2, reach: f64) -> impl Iterator<Item = &Face> {
        let near = self.pieces.within(point - reach, point + reach);
        near.flat_map(move |piece| piece.baked().surface.faces_near(point, reach))
    }

    /// Raises an end of a line of sight that is on the ground. The level's own floor may lie a little above the baked one.
    pub fn lifted(&self, point: DVec3) -> DVec3 {
        let lift = f64::from(self.stature.headroom) * LIFT;
        self.height_near(point, lift).map_or(point, |floor| point.with_z(floor + lift))
    }

    /// Returns the piece and the island of the floor at `point`.
    fn island_at(&self, point: DVec3) -> Option<(u64, u32)> {
        self.pieces.at(point.truncate()).find_map(|piece| {
            let hit = piece.baked().surface.floor_hit(point, self.band)?;
            Some((piece.key, piece.baked().walkable.islands[hit.index as usize]))
        })
    }

    /// Returns the height of each floor at `point`, from the lowest.
    pub fn floors(&self, point: DVec2) -> SmallVec<[f64; 4]> {
        let mut heights = SmallVec::new();
        self.floor_hits(point, |floor_hit| heights.push(floor_hit.height));
        heights.sort_unstable_by(f64::total_cmp);
        heights.dedup_by(|higher, lower| *higher - *lower <= self.band);
        heights
    }

    /// Returns the highest floor that a point at `height` belongs to.
    fn highest_floor_for(&self, height: f64) -> f64 {
        height + self.stature.step()
    }

    /// Returns the height of the floor that `point` belongs to: the one under it, or one that is a step above it.
    pub fn floor_of(&self, point: DVec3) -> Option<f64> {
        let (highest, mut best) = (self.highest_floor_for(point.z), None);
        self.floor_hits(point.truncate(), |FloorHit { height, .. }| {
            if height <= highest && best.is_none_or(|best| height > best) {
                best = Some(height);
            }
        });
        best
    }

    /// Returns what [`floor_of`](Self::floor_of) does, or else the lowest floor that is over `point`.
    pub fn floor_under(&self, point: DVec3) -> Option<f64> {
        self.floor_of(point).or_else(|| self.floors(point.truncate()).first().copied())
    }

    /// Returns the height of the nearest floor, if that is within `reach` of `point`'s.
    pub fn height_near(&self, point: DVec3, reach: f64) -> Option<f64> {
        self.floor_hit(point, reach).map(|floor_hit| floor_hit.height)
    }

    /// Returns the height at which a straight walk from `from` reaches `to`. `None` if the ground gives out.
    pub fn walk(&self, from: DVec3, to: DVec2) -> Option<f64> {
        let (way, length) = (to - from.truncate()).normalize_and_length();
        let (mut at, mut walked) = (from, 0.0);
        loop {
            let face = self.floor_hit(at, self.band)?.face;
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
        let mut plumb = SmallVec::<[f64; 4]>::new();
        self.floor_hits(point.truncate(), |hit| plumb.extend((!hit.is_beside).then_some(hit.height)));
        let heights = || plumb.iter().copied().filter(|height| (height - point.z).abs() <= GROUND_REACH);
        let highest = self.highest_floor_for(point.z);
        match heights().filter(|&height| height <= highest).max_by(f64::total_cmp) {
            Some(floor) if point.z - floor <= self.stature.headroom.into() => Some(point.with_z(floor)),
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
        let is_joined =
            |&high: &DVec3| self.island_at(beside).is_some_and(|low| Some(low) == self.island_at(high));
        let is_as_near = |high: &DVec3| high.z - self.highest_floor_for(point.z) <= beside.distance(point);
        let straight_up =
            overhead.filter(|high| (is_as_near(high) && is_joined(high)) || self.leads_to(beside, *high));
        // A tree or a rock may stand on that very place.
        let sideways = |place: DVec3| place.truncate().distance(point.truncate());
        let spare = Some(sideways(beside) - EDGE_REACH).filter(|&spare| spare > 0.0);
        straight_up.or_else(|| {
            let spare = spare?;
            let faces = self.faces_near(point.truncate(), spare);
            let places = faces.map(|face| just_inside(face, point)).filter(|&place| sideways(place) < spare);
            places.filter(is_as_near).filter(is_joined).min_by(|&a, &b| sideways(a).total_cmp(&sideways(b)))
        })
    }

    pub fn leads_to(&self, from: DVec3, to: DVec3) -> bool {
        self.walk(from, to.truncate()).is_some_and(|height| (height - to.z).abs() <= self.band)
    }

    /// Returns the nearest ground within `reach` whose height `suits`.
    fn nearest_beside(&self, point: DVec3, reach: f64, suits: impl Fn(f64) -> bool) -> Option<DVec3> {
        let places = self.faces_near(point.truncate(), reach).map(|face| just_inside(face, point));
        let gap = |place: &DVec3| place.distance(point);
        places.filter(|place| gap(place) <= reach && suits(place.z)).min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }
}
