//! Triangles that can be asked for their height at a place. That is asked many times in each step, so
//! they are listed by the squares that they cover, which is several times quicker than a tree.

use glam::{DVec2, DVec3, I64Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::face::Face;

/// A point this near a face, seen from above, is on it. Engines export meshes with cracks.
pub(super) const CRACK: f64 = 0.02;
/// Roughly, the squares that each face may be listed in; and all of them together, if they are few.
const SQUARES: (f64, f64) = (2.0, 40_000.0);

/// Squares are kept in blocks of this many along each side, so that those near a body share a line of the cache.
const BLOCK_SIDE: i64 = 4;
const BLOCK_SQUARES: usize = (BLOCK_SIDE * BLOCK_SIDE) as usize;

/// Returns a square's block, and its place in that.
#[inline]
fn block_of(square: I64Vec2) -> ([i64; 2], u8) {
    let [column, row] = square.to_array().map(|rank| rank.rem_euclid(BLOCK_SIDE));
    (square.to_array().map(|rank| rank.div_euclid(BLOCK_SIDE)), (row * BLOCK_SIDE + column) as u8)
}

/// A face under or over a point.
#[derive(Clone, Copy)]
pub(super) struct FloorHit<'a> {
    pub face: &'a Face,
    pub index: u32,
    pub height: f64,
    /// The point is just outside it.
    pub is_beside: bool,
}

#[derive(Debug)]
pub(super) struct Surface {
    pub faces: Vec<Face>,
    squares_per_metre: f64,
    /// Each block says where each of its squares begins in `listed`, and where the last ends. That holds indices of faces.
    blocks: FxHashMap<[i64; 2], [u32; BLOCK_SQUARES + 1]>,
    listed: Vec<u32>,
}

impl Surface {
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        Self::of_faces(triangles.filter_map(Face::new).collect())
    }

    pub fn of_faces(faces: Vec<Face>) -> Self {
        Self::with_squares(faces, SQUARES.1)
    }

    /// It is quick to make, and slower to ask.
    pub fn sparse(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        Self::with_squares(triangles.filter_map(Face::new).collect(), 1.0)
    }

    fn with_squares(faces: Vec<Face>, least_squares: f64) -> Self {
        let (mut area, mut length) = (0.0, 0.0);
        for [a, b, c] in faces.iter().map(|face| face.corners.map(DVec3::truncate)) {
            area += (b - a).perp_dot(c - a) / 2.0;
            length += a.distance(b).max(b.distance(c)).max(c.distance(a));
        }
        let squares = (SQUARES.0 * faces.len() as f64).max(least_squares);
        let side = (area / squares).sqrt().max(length / (2.0 * squares)).max(10.0 * CRACK);
        let mut surface =
            Self { faces, squares_per_metre: 1.0 / side, blocks: FxHashMap::default(), listed: Vec::new() };
        surface.list_faces(side);
        surface
    }

    fn list_faces(&mut self, side: f64) {
        let mut entries = Vec::new();
        for (face, index) in self.faces.iter().zip(0..) {
            let [a, b, c] = face.corners.map(|corner| corner.y);
            for row in self.rank(a.min(b).min(c) - CRACK)..=self.rank(a.max(b).max(c) + CRACK) {
                let (left, right) =
                    face.width_between(row as f64 * side - CRACK, (row + 1) as f64 * side + CRACK);
                let columns = self.rank(left - CRACK)..=self.rank(right + CRACK);
                let squares = columns.map(|column| block_of(I64Vec2::new(column, row)));
                entries.extend(squares.map(|(block, place)| (block, place, index)));
            }
        }
        entries.sort_unstable();
        for same in entries.chunk_by(|a, b| a.0 == b.0) {
            let first = self.listed.len() as u32;
            self.listed.extend(same.iter().map(|&(.., index): &(_, _, u32)| index));
            let start =
                |place: usize| first + same.partition_point(|entry| usize::from(entry.1) < place) as u32;
            self.blocks.insert(same[0].0, std::array::from_fn(start));
        }
    }

    /// Returns the row or column that a coordinate is in.
    #[inline]
    fn rank(&self, coordinate: f64) -> i64 {
        let scaled = coordinate * self.squares_per_metre;
        // `floor` would be a call into the C library.
        (scaled as i64).saturating_sub(i64::from((scaled as i64 as f64) > scaled))
    }

    #[inline]
    fn listed_in(&self, square: I64Vec2) -> &[u32] {
        let (block, place) = block_of(square);
        let list = |starts: &[u32; BLOCK_SQUARES + 1]| {
            &self.listed[starts[usize::from(place)] as usize..starts[usize::from(place) + 1] as usize]
        };
        self.blocks.get(&block).map_or(&[], list)
    }

    /// Returns the faces in order, with some that are further off.
    pub fn faces_near(&self, point: DVec2, reach: f64) -> impl Iterator<Item = &Face> {
        let ranks = |middle: f64| self.rank(middle - reach)..=self.rank(middle + reach);
        let mut indices = Vec::new();
        if (2.0 * reach * self.squares_per_metre).powi(2) > self.faces.len() as f64 {
            indices.extend(0..self.faces.len() as u32);
        } else {
            for row in ranks(point.y) {
                ranks(point.x).for_each(|column| indices.extend(self.listed_in(I64Vec2::new(column, row))));
            }
            indices.sort_unstable();
            indices.dedup();
        }
        indices.into_iter().map(|index| &self.faces[index as usize])
    }

    #[inline]
    fn faces_at(&self, point: DVec2) -> impl Iterator<Item = (u32, &Face)> {
        let listed = self.listed_in(I64Vec2::new(self.rank(point.x), self.rank(point.y)));
        listed.iter().map(|&index| (index, &self.faces[index as usize]))
    }

    /// Returns the faces that are straight above or below `point`, each with its index.
    pub fn faces_over(&self, point: DVec2) -> impl Iterator<Item = (usize, &Face)> {
        self.faces_at(point)
            .filter(move |(_, face)| face.covers(point))
            .map(|(index, face)| (index as usize, face))
    }

    #[inline]
    pub fn floor_hits(&self, point: DVec2) -> impl Iterator<Item = FloorHit<'_>> {
        self.faces_at(point).filter_map(move |(index, face)| {
            let depth = face.least_depth(point);
            if depth >= 0.0 {
                return Some(FloorHit { face, index, height: face.height_at(point), is_beside: false });
            }
            let near = (depth >= -CRACK).then(|| face.nearest(point))?;
            let is_in_reach = near.truncate().distance_squared(point) <= CRACK * CRACK;
            is_in_reach.then_some(FloorHit { face, index, height: near.z, is_beside: true })
        })
    }

    /// Returns the floor that is nearest to `point`'s height, if one is within `reach` of that.
    pub fn floor_hit(&self, point: DVec3, reach: f64) -> Option<FloorHit<'_>> {
        let (place, gap) = (point.truncate(), |floor_hit: &FloorHit| (floor_hit.height - point.z).abs());
        let mut best = None;
        for (index, face) in self.faces_at(place).filter(|(_, face)| face.covers(place)) {
            let floor_hit = FloorHit { face, index, height: face.height_at(place), is_beside: false };
            if gap(&floor_hit) <= best.as_ref().map_or(reach, gap) {
                best = Some(floor_hit);
            }
        }
        let beside = || self.floor_hits(place).filter(|floor_hit| gap(floor_hit) <= reach);
        best.or_else(|| beside().min_by(|a, b| gap(a).total_cmp(&gap(b))))
    }
}
