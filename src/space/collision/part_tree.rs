//! Pieces of obstacles, in an R-tree.
//!
//! The tree's shape depends on the order of past edits, which a save does not keep. So no result
//! may depend on the order it yields pieces in: ties go to the lowest [`Part::key`].

use glam::{DVec2, DVec3, Vec3};
use rstar::{AABB, PointDistance, RTree, RTreeNode, RTreeObject};
use smallvec::SmallVec;

use super::occupancy::Occupancy;
use crate::space::{ObstacleId, Piece};

/// With more parts than this, marking them afresh would be a long step, and would leave little unmarked.
const MOST_TO_MARK_AGAIN: usize = 50_000;
/// For a box that is wider than this many metres, a walk of the tree is quicker than a glance at the occupancy.
const LARGEST_GLANCE: f64 = 16.0;

type Envelope = AABB<[f64; 2]>;

fn envelope((min, max): (DVec2, DVec2)) -> Envelope {
    AABB::from_corners(min.to_array(), max.to_array())
}

/// Says for whom a part is solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PartKind {
    Plain,
    /// Its obstacle's options say whom it stops.
    Conditional,
    /// The end of one floor of a level, with the heights of its two ends.
    Rim([f32; 2]),
}

/// A piece, and whose it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    pub key: (ObstacleId, u32),
    pub piece: Piece,
    pub kind: PartKind,
    /// The middle and radius of the whole obstacle.
    pub extent: (Vec3, f32),
}

impl Part {
    pub(in crate::space) fn of_rim([from, to]: [Vec3; 2], (edge, number): (u64, u32)) -> Self {
        Self {
            key: (ObstacleId(edge), number),
            piece: Piece::Edge { from: from.truncate().as_dvec2(), to: to.truncate().as_dvec2() },
            kind: PartKind::Rim([from.z, to.z]),
            extent: (from.midpoint(to), from.truncate().distance(to.truncate()) / 2.0),
        }
    }
}

impl RTreeObject for Part {
    type Envelope = Envelope;

    fn envelope(&self) -> Envelope {
        envelope(self.piece.footprint())
    }
}

impl PointDistance for Part {
    fn distance_2(&self, point: &[f64; 2]) -> f64 {
        let distance = match self.piece {
            Piece::Edge { .. } => self.piece.gap(DVec2::from(*point).extend(0.0)).distance,
            _ => return self.envelope().distance_2(point),
        };
        distance * distance
    }
}

/// Returns the parts whose boxes pass `touches`, which must also pass any box around them. rstar's own walk takes twice
/// as long.
#[inline]
fn select(nodes: &[RTreeNode<Part>], touches: impl Fn(DVec2, DVec2) -> bool) -> impl Iterator<Item = &Part> {
    let (mut siblings, mut waiting) = (nodes.iter(), SmallVec::<[_; 24]>::new());
    std::iter::from_fn(move || {
        loop {
            for node in siblings.by_ref() {
                match node {
                    RTreeNode::Parent(parent) => {
                        if touches(parent.envelope().lower().into(), parent.envelope().upper().into()) {
                            waiting.push(parent);
                        }
                    }
                    RTreeNode::Leaf(part) => {
                        let (min, max) = part.piece.footprint();
                        if touches(min, max) {
                            return Some(part);
                        }
                    }
                }
            }
            siblings = waiting.pop()?.children().iter();
        }
    })
}

#[inline]
fn overlap((min, max): (DVec2, DVec2), (low, high): (DVec2, DVec2)) -> bool {
    (min.x <= high.x) & (min.y <= high.y) & (low.x <= max.x) & (low.y <= max.y)
}

#[derive(Debug, Default)]
pub(crate) struct PartTree {
    parts: RTree<Part>,
    occupancy: Occupancy,
    /// This counts the parts that it has marked, and that have since gone.
    stale_marks: usize,
}

fn occupancy_of(parts: &RTree<Part>) -> Occupancy {
    let mut occupancy = Occupancy::default();
    parts.iter().for_each(|part| occupancy.mark(part.piece.footprint()));
    occupancy
}

impl PartTree {
    pub(in crate::space) fn new(parts: Vec<Part>) -> Self {
        let parts = RTree::bulk_load(parts);
        Self { occupancy: occupancy_of(&parts), parts, stale_marks: 0 }
    }

    pub(super) fn insert(&mut self, part: Part) {
        self.occupancy.mark(part.piece.footprint());
        self.parts.insert(part);
    }

    pub(super) fn remove(&mut self, part: &Part) {
        self.parts.remove(part);
        self.stale_marks += 1;
        if self.stale_marks > self.count() && self.count() <= MOST_TO_MARK_AGAIN {
            (self.occupancy, self.stale_marks) = (occupancy_of(&self.parts), 0);
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.parts.size()
    }

    /// Returns the corners of the box around them all.
    pub fn spread(&self) -> [DVec2; 2] {
        let around =
            if self.count() == 0 { AABB::from_point([0.0; 2]) } else { self.parts.root().envelope() };
        [around.lower().into(), around.upper().into()]
    }

    /// False only if no part's box meets that from `min` to `max`.
    #[inline]
    pub fn may_meet(&self, min: DVec2, max: DVec2) -> bool {
        self.count() > 0 && self.occupancy.may_meet(min, max)
    }

    /// Returns the top of the tree, unless it is plain at a glance that a small box meets nothing.
    #[inline]
    fn roots_for(&self, min: DVec2, max: DVec2) -> &[RTreeNode<Part>] {
        let is_small = (max - min).cmple(DVec2::splat(LARGEST_GLANCE)).all();
        if is_small && !self.may_meet(min, max) { &[] } else { self.parts.root().children() }
    }

    /// Returns the parts whose boxes meet that from `min` to `max`, in no fixed order.
    pub fn within(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = &Part> {
        select(self.roots_for(min, max), move |low, high| overlap((min, max), (low, high)))
    }

    /// Returns the parts that a body of `padding` may touch on its way, in no fixed order.
    pub fn along(&self, start: DVec3, motion: DVec3, padding: f64) -> impl Iterator<Item = &Part> {
        let (from, to) = (start.truncate(), (start + motion).truncate());
        let padding = padding + 1e-6;
        let (around, across) = ((from.min(to) - padding, from.max(to) + padding), (to - from).perp());
        // A long diagonal must not open all that is in its box.
        select(self.roots_for(around.0, around.1), move |min, max| {
            let half = (max - min) / 2.0;
            overlap(around, (min, max))
                && (min + half - from).dot(across).abs() <= (half + padding).dot(across.abs())
        })
    }

    /// Returns the nearest to `point` of the parts that are `wanted`.
    pub fn nearest(&self, point: DVec2, wanted: impl Fn(&Part) -> bool) -> Option<&Part> {
        let mut found =
            self.parts.nearest_neighbor_iter_with_distance_2(point.to_array()).filter(|it| wanted(it.0));
        let (first, least) = found.next()?;
        // Rounding may put a box a hair further off than a part that is in it.
        let ties = found.take_while(|&(_, squared)| squared <= least * (1.0 + 1e-9)).chain([(first, least)]);
        ties.min_by_key(|&(part, squared)| (squared.to_bits(), part.key)).map(|(part, _)| part)
    }
}
