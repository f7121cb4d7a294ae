//! The baked levels that make up a world's ground, each joined to those beside it.
//!
//! All that is worked out here depends only on which pieces there are, and never on the order in which they came.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::baked::{Baked, BakedLevel};
use super::seams::{Seam, widest_gap};
use super::surface::Surface;
use crate::space::ObstacleId;
use crate::space::collision::part_tree::{Part, PartKind, PartTree};

/// A game's keys are 32 bits. The level of `set_level` has this one, and a scene's pieces have those after it.
pub(crate) const MAIN_PIECE: u64 = 1 << 32;
/// The parts of a rim take ids from here up, clear of any that a host is given. An id holds its piece's key, and then
/// this many bits for its edge.
const FIRST_RIM: u64 = 1 << 63;
const EDGE_BITS: u32 = 29;
/// With no more pieces than this, it is quickest to try them all.
const FEW: usize = 4;
/// Pieces are listed by the squares of this many metres that they meet. One that meets more than so many is not.
const SQUARE: f64 = 64.0;
const MOST_SQUARES: f64 = 70_000.0;
/// A wall that is only known by the rim is taken to be this many times the headroom high, which is about a storey.
const GUESSED_WALL: f64 = 1.5;

pub(crate) type PiecesByKey = BTreeMap<u64, BakedLevel>;

#[derive(Clone, Debug)]
pub(super) struct LevelPiece {
    pub key: u64,
    pub level: BakedLevel,
    /// These are the corners of a box round it and its bridges, seen from above.
    min: DVec2,
    max: DVec2,
    joins: Option<Arc<Joins>>,
}

#[derive(Debug)]
struct Joins {
    /// The key is an edge's index in the rim.
    seams: FxHashMap<u32, Seam>,
    stubs: PartTree,
    bridges: Surface,
}

impl LevelPiece {
    fn new(key: u64, level: BakedLevel) -> Self {
        let [min, max] = level.reach();
        Self { key, level, min, max, joins: None }
    }

    #[inline]
    pub fn baked(&self) -> &Baked {
        &self.level.0
    }

    #[inline]
    fn meets(&self, min: DVec2, max: DVec2) -> bool {
        (self.min.x <= max.x) & (self.min.y <= max.y) & (min.x <= self.max.x) & (min.y <= self.max.y)
    }

    #[inline]
    pub fn bridges(&self) -> Option<&Surface> {
        self.joins.as_ref().map(|joins| &joins.bridges).filter(|bridges| !bridges.faces.is_empty())
    }

    /// Returns what is still rim, of the parts that `select` takes from a tree.
    #[inline]
    fn rim<'a, I: Iterator<Item = &'a Part>>(
        &'a self,
        select: impl Fn(&'a PartTree) -> I,
    ) -> impl Iterator<Item = Part> {
        let is_whole = |part: &&Part| {
            self.joins.as_ref().is_none_or(|it| !it.seams.contains_key(&(part.key.0.0 as u32)))
        };
        let stubs =
            self.joins.as_ref().filter(|joins| joins.stubs.count() > 0).map(|joins| select(&joins.stubs));
        select(&self.baked().rim).filter(is_whole).chain(stubs.into_iter().flatten()).map(|part| Part {
            key: (ObstacleId(FIRST_RIM | self.key << EDGE_BITS | part.key.0.0), part.key.1),
            ..*part
        })
    }

    fn hides(&self, [from, to]: [DVec3; 2]) -> bool {
        let Baked { occluders, has_own_triangles, walkable, .. } = self.baked();
        let is_walled = |part: Part| {
            let (PartKind::Rim([first, last]), Some(share)) =
                (part.kind, part.piece.crossing(from.truncate(), to.truncate()))
            else {
                return false;
            };
            let point = from.lerp(to, share);
            let foot =
                f64::from(first) + f64::from(last - first) * part.piece.share_nearest(point.truncate());
            (0.0..=GUESSED_WALL * f64::from(walkable.stature.headroom)).contains(&(point.z - foot))
        };
        occluders.hide([from, to])
            || (!has_own_triangles && self.rim(|tree| tree.along(from, to - from, 0.0)).any(is_walled))
    }

    fn squares(&self) -> Option<impl Iterator<Item = I64Vec2> + use<>> {
        squares_between(self.min, self.max, MOST_SQUARES)
    }
}

#[inline]
fn square_at(point: DVec2) -> I64Vec2 {
    // Any rounding that keeps order will do, and this one is quick.
    (point / SQUARE + 1e12).as_i64vec2()
}

fn squares_between(min: DVec2, max: DVec2, most: f64) -> Option<impl Iterator<Item = I64Vec2> + use<>> {
    let (low, high) = (square_at(min), square_at(max));
    let squares = (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| I64Vec2::new(x, y)));
    (((max - min) / SQUARE + 1.0).element_product() <= most).then_some(squares)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LevelPieces {
    /// Snapshots share this.
    levels: Arc<PiecesByKey>,
    /// These are in order of key.
    all: Vec<LevelPiece>,
    /// Each square has the keys of the pieces that meet it, in order.
    squares: FxHashMap<I64Vec2, SmallVec<[u64; 4]>>,
    /// This counts the pieces that are too wide to list.
    unlisted: usize,
    rim_edges: usize,
    /// No piece's triangles stick out of its footprint by more metres than this.
    overhang: f64,
}

impl LevelPieces {
    pub fn levels(&self) -> &Arc<PiecesByKey> {
        &self.levels
    }

    /// Returns the edges that the pieces' rims had, before any was joined.
    pub fn rim_edges(&self) -> usize {
        self.rim_edges
    }

    /// Adds, replaces or removes a piece, and returns the old one.
    pub fn put(&mut self, key: u64, level: Option<BakedLevel>) -> Option<BakedLevel> {
        let old = self.index_of(key).ok().map(|index| self.all.remove(index));
        if let Some(old) = &old {
            Arc::make_mut(&mut self.levels).remove(&key);
            self.rim_edges -= old.baked().walkable.rim.len();
            self.unlisted -= usize::from(old.squares().is_none());
            for square in old.squares().into_iter().flatten() {
                let keys = self.squares.entry(square).or_default();
                keys.retain(|other| *other != key);
                if keys.is_empty() {
                    self.squares.remove(&square);
                }
            }
        }
        let new = level.map(|level| LevelPiece::new(key, level));
        if let Some(new) = &new {
            Arc::make_mut(&mut self.levels).insert(key, new.level.clone());
            self.rim_edges += new.baked().walkable.rim.len();
            self.unlisted += usize::from(new.squares().is_none());
            for square in new.squares().into_iter().flatten() {
                let keys = self.squares.entry(square).or_default();
                keys.insert(keys.partition_point(|&other| other < key), key);
            }
            self.all.insert(self.index_of(key).unwrap_or_else(|index| index), new.clone());
        }
        self.overhang = self.all.iter().map(|piece| piece.level.overhang()).fold(0.0, f64::max);
        for changed in old.iter().chain(&new) {
            let near: Vec<_> = self.within(changed.min, changed.max).map(|piece| piece.key).collect();
            near.into_iter().for_each(|near| self.join(near, changed));
        }
        old.map(|old| old.level)
    }

    fn index_of(&self, key: u64) -> Result<usize, usize> {
        self.all.binary_search_by_key(&key, |piece| piece.key)
    }

    /// Works out afresh how one piece is joined, as far as it is near a piece that has `changed`.
    fn join(&mut self, key: u64, changed: &LevelPiece) {
        let Ok(index) = self.index_of(key) else { return };
        let piece = &self.all[index];
        let (own, mut seams) =
            (piece.baked(), piece.joins.as_ref().map(|it| it.seams.clone()).unwrap_or_default());
        let others: Vec<_> = self.within(piece.min, piece.max).filter(|other| other.key != key).collect();
        // Only an edge that is near another piece can be joined, so a new piece need not try all of its own.
        let causes = if changed.key == key { others.clone() } else { vec![changed] };
        let reach_of = |other: &LevelPiece| {
            let ([min, max], gap) = (other.level.footprint(), widest_gap(own, other.baked()));
            (min - gap, max + gap)
        };
        let near = causes.into_iter().map(reach_of).flat_map(|(min, max)| own.rim.within(min, max));
        let edges: BTreeMap<_, _> = near.map(|part| (part.key.0.0 as u32, part.piece.footprint())).collect();
        if edges.is_empty() {
            return;
        }
        for (number, (low, high)) in edges {
            let is_near = |other: &&&LevelPiece| {
                let (min, max) = reach_of(other);
                min.cmple(high).all() && low.cmple(max).all()
            };
            let beyond: SmallVec<[_; 4]> = others.iter().filter(is_near).map(|other| other.baked()).collect();
            let edge = own.walkable.rim[number as usize];
            match edge.is_open.then(|| Seam::of(own, edge.ends, &beyond)).flatten() {
                Some(seam) => seams.insert(number, seam),
                None => seams.remove(&number),
            };
        }
        self.all[index].joins = (!seams.is_empty()).then(|| Joins::new(seams).into());
    }

    /// Returns the pieces that may have ground at `point`, in order of key.
    #[inline]
    pub(super) fn at(&self, point: DVec2) -> impl Iterator<Item = &LevelPiece> {
        let (all, keys): (&[LevelPiece], &[u64]) = if self.all.len() <= FEW || self.unlisted > 0 {
            (&self.all, &[])
        } else {
            (&[], self.squares.get(&square_at(point)).map_or(&[], |keys| keys))
        };
        let listed = keys.iter().filter_map(|&key| self.all.get(self.index_of(key).ok()?));
        all.iter().chain(listed).filter(move |piece| piece.meets(point, point))
    }

    /// Returns the pieces that may have ground in a box, in order of key.
    #[inline]
    pub(super) fn within(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = &LevelPiece> {
        let is_listed = self.all.len() > FEW && self.unlisted == 0;
        let squares = is_listed.then(|| squares_between(min, max, (self.all.len() / FEW) as f64)).flatten();
        let (all, mut keys) =
            (if squares.is_some() { &[][..] } else { &self.all }, SmallVec::<[u64; 8]>::new());
        if let Some(squares) = squares {
            keys.extend(squares.filter_map(|square| self.squares.get(&square)).flatten().copied());
            keys.sort_unstable();
            keys.dedup();
        }
        let listed = keys.into_iter().filter_map(|key| self.all.get(self.index_of(key).ok()?));
        all.iter().chain(listed).filter(move |piece| piece.meets(min, max))
    }

    /// Returns whether any piece blocks a line of sight.
    pub fn hide(&self, line: [DVec3; 2]) -> bool {
        let [from, to] = line.map(DVec3::truncate);
        self.within(from.min(to) - self.overhang, from.max(to) + self.overhang).any(|piece| piece.hides(line))
    }

    /// Returns the parts of the rim whose boxes meet that from `min` to `max`, in no fixed order.
    #[inline]
    pub fn rim_within(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = Part> {
        self.within(min, max).flat_map(move |piece| piece.rim(move |tree| tree.within(min, max)))
    }

    /// Returns the parts of the rim that a body of `padding` may touch on its way, in no fixed order.
    #[inline]
    pub fn rim_along(&self, start: DVec3, motion: DVec3, padding: f64) -> impl Iterator<Item = Part> {
        let (from, to) = (start.truncate(), (start + motion).truncate());
        let near = self.within(from.min(to) - padding, from.max(to) + padding);
        near.flat_map(move |piece| piece.rim(move |tree| tree.along(start, motion, padding)))
    }
}

impl Joins {
    fn new(seams: FxHashMap<u32, Seam>) -> Self {
        let in_order: BTreeMap<_, _> = seams.iter().collect();
        let stubs = in_order.iter().flat_map(|(&&edge, seam)| {
            seam.stubs.iter().zip(0..).map(move |(&ends, number)| Part::of_rim(ends, (edge.into(), number)))
        });
        let bridges = Surface::sparse(in_order.values().flat_map(|seam| seam.bridges.iter().copied()));
        Self { stubs: PartTree::new(stubs.collect()), bridges, seams }
    }
}
