//! Every obstacle's pieces, in an R-tree.
//!
//! The tree's shape depends on the order of past edits, which a save does not keep. So no result
//! may depend on the order it yields pieces in: ties go to the lowest [`Part::key`].

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3};
use rstar::{AABB, RTree, RTreeNode, RTreeObject};
use smallvec::SmallVec;

use super::occupancy::Occupancy;
use crate::space::{Obstacle, ObstacleId, ObstacleOptions, Piece, Space};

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

impl RTreeObject for Part {
    type Envelope = Envelope;

    fn envelope(&self) -> Envelope {
        envelope(self.piece.footprint())
    }
}

type Filling = rstar::primitives::GeomWithData<rstar::primitives::Rectangle<[f64; 2]>, ObstacleId>;

/// Returns the parts whose boxes pass `touches`, which must also pass any box around them. rstar's own walk takes twice
/// as long.
#[inline]
fn select(tree: &RTree<Part>, touches: impl Fn(DVec2, DVec2) -> bool) -> impl Iterator<Item = &Part> {
    let (mut siblings, mut waiting) = (tree.root().children().iter(), SmallVec::<[_; 24]>::new());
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

/// This is where a cast stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// How much of the way it had gone, from 0 to 1.
    pub share: f64,
    pub normal: DVec3,
}

#[derive(Debug, Default)]
pub(crate) struct Obstacles {
    shapes: BTreeMap<ObstacleId, Obstacle>,
    /// Only obstacles that are not plain are listed.
    options: BTreeMap<ObstacleId, ObstacleOptions>,
    has_rim: bool,
    parts: RTree<Part>,
    fillings: RTree<Filling>,
    occupancy: Occupancy,
    /// This counts the parts that it has marked, and that have since gone.
    stale_marks: usize,
}

static PLAIN: ObstacleOptions = ObstacleOptions { lets_through: Vec::new(), heights: None };

/// The pieces of a level's rim take ids from here up, clear of any that a host is given.
const FIRST_RIM: u64 = 1 << 63;

fn parts_of(
    id: ObstacleId,
    obstacle: &Obstacle,
    is_plain: bool,
    space: Space,
) -> impl Iterator<Item = Part> + use<> {
    let (extent, kind) = (obstacle.extent(), if is_plain { PartKind::Plain } else { PartKind::Conditional });
    let part = move |(piece, number)| Part { key: (id, number), piece, kind, extent };
    obstacle.pieces(space).into_iter().zip(0..).map(part)
}

fn rim_parts(rim: &[[Vec3; 2]]) -> impl Iterator<Item = Part> {
    rim.iter().zip(FIRST_RIM..).flat_map(|(&[from, to], id)| {
        let wall = parts_of(ObstacleId(id), &Obstacle::Wall { from, to }, true, Space::Plane);
        wall.map(move |part| Part { kind: PartKind::Rim([from.z, to.z]), ..part })
    })
}

fn occupancy_of(parts: &RTree<Part>) -> Occupancy {
    let mut occupancy = Occupancy::default();
    parts.iter().for_each(|part| occupancy.mark(part.piece.footprint()));
    occupancy
}

fn filling_of(id: ObstacleId, obstacle: &Obstacle) -> Option<Filling> {
    let Obstacle::Polygon { points } = obstacle else { return None };
    let corners: Vec<_> = points.iter().map(|point| point.truncate().as_dvec2().to_array()).collect();
    Some(Filling::new(AABB::from_points(&corners).into(), id))
}

impl Obstacles {
    pub fn new(
        shapes: BTreeMap<ObstacleId, Obstacle>,
        options: BTreeMap<ObstacleId, ObstacleOptions>,
        rim: &[[Vec3; 2]],
        space: Space,
    ) -> Self {
        let parts = shapes.iter().flat_map(|(&id, it)| parts_of(id, it, !options.contains_key(&id), space));
        let parts = RTree::bulk_load(parts.chain(rim_parts(rim)).collect());
        let fillings = shapes.iter().filter_map(|(&id, obstacle)| filling_of(id, obstacle)).collect();
        let (fillings, occupancy) = (RTree::bulk_load(fillings), occupancy_of(&parts));
        Self { shapes, options, has_rim: !rim.is_empty(), parts, fillings, occupancy, stale_marks: 0 }
    }

    pub fn insert(&mut self, id: ObstacleId, obstacle: Obstacle, options: ObstacleOptions, space: Space) {
        for part in parts_of(id, &obstacle, options.is_plain(), space) {
            self.occupancy.mark(part.piece.footprint());
            self.parts.insert(part);
        }
        self.options.extend((!options.is_plain()).then_some((id, options)));
        if let Some(filling) = filling_of(id, &obstacle) {
            self.fillings.insert(filling);
        }
        self.shapes.insert(id, obstacle);
    }

    pub fn remove(&mut self, id: ObstacleId, space: Space) -> Option<Obstacle> {
        let obstacle = self.shapes.remove(&id)?;
        for part in parts_of(id, &obstacle, self.options.remove(&id).is_none(), space) {
            self.parts.remove(&part);
            self.stale_marks += 1;
        }
        if self.stale_marks > self.parts.size() {
            (self.occupancy, self.stale_marks) = (occupancy_of(&self.parts), 0);
        }
        if let Some(filling) = filling_of(id, &obstacle) {
            self.fillings.remove(&filling);
        }
        Some(obstacle)
    }

    pub fn shapes(&self) -> &BTreeMap<ObstacleId, Obstacle> {
        &self.shapes
    }

    pub fn options(&self, id: ObstacleId) -> &ObstacleOptions {
        self.options.get(&id).unwrap_or(&PLAIN)
    }

    pub fn all_options(&self) -> &BTreeMap<ObstacleId, ObstacleOptions> {
        &self.options
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.parts.size() == 0
    }

    /// Returns whether every part is solid for everyone, everywhere.
    #[inline]
    pub fn are_all_plain(&self) -> bool {
        self.options.is_empty() && !self.has_rim
    }

    /// Returns the parts whose boxes meet that from `min` to `max`, in no fixed order.
    pub fn within(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = &Part> {
        select(&self.parts, move |low, high| overlap((min, max), (low, high)))
    }

    /// Returns the corners of the box around them all, and how many pieces they have.
    pub fn spread(&self) -> (DVec2, DVec2, usize) {
        let around = if self.is_empty() { AABB::from_point([0.0; 2]) } else { self.parts.root().envelope() };
        (around.lower().into(), around.upper().into(), self.parts.size())
    }

    /// False only if no part's box meets that from `min` to `max`.
    #[inline]
    pub fn may_meet(&self, min: DVec2, max: DVec2) -> bool {
        !self.is_empty() && self.occupancy.may_meet(min, max)
    }

    /// Fills `found` with the parts whose boxes come within `reach` of `point`, by key.
    pub fn near(&self, point: DVec3, reach: f64, found: &mut Vec<Part>) {
        found.clear();
        let (min, max) = (point.truncate() - reach, point.truncate() + reach);
        if self.may_meet(min, max) {
            found.extend(self.within(min, max));
            found.sort_unstable_by_key(|part| part.key);
        }
    }

    /// Returns the parts that a body of `padding` may touch on its way, in no fixed order.
    pub fn along(&self, start: DVec3, motion: DVec3, padding: f64) -> impl Iterator<Item = &Part> {
        let (from, to) = (start.truncate(), (start + motion).truncate());
        let padding = padding + 1e-6;
        let (around, across) = ((from.min(to) - padding, from.max(to) + padding), (to - from).perp());
        // A long diagonal must not open all that is in its box.
        select(&self.parts, move |min, max| {
            let half = (max - min) / 2.0;
            overlap(around, (min, max))
                && (min + half - from).dot(across).abs() <= (half + padding).dot(across.abs())
        })
    }

    /// Returns the polygons that `point` is inside, in no fixed order.
    pub fn polygons_at(&self, point: DVec2) -> impl Iterator<Item = ObstacleId> {
        let boxed = self.fillings.locate_all_at_point(point.to_array()).map(|filling| filling.data);
        boxed.filter(move |id| self.shapes[id].fills(point))
    }
}
