//! Every obstacle's pieces, in an R-tree.
//!
//! The tree's shape depends on the order of past edits, which a save does not keep. So no result
//! may depend on the order it yields pieces in: ties go to the lowest [`Part::key`].

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3};
use rstar::{AABB, Envelope, RTree, RTreeObject, SelectionFunction};

use super::{Obstacle, ObstacleId, Piece, Space};

type Footprint = AABB<[f64; 2]>;

fn footprint((min, max): (DVec2, DVec2)) -> Footprint {
    AABB::from_corners(min.to_array(), max.to_array())
}

/// A piece, and whose it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    pub key: (ObstacleId, u32),
    pub piece: Piece,
    /// The middle and radius of the whole obstacle.
    pub extent: (Vec3, f32),
}

impl RTreeObject for Part {
    type Envelope = Footprint;

    fn envelope(&self) -> Footprint {
        footprint(self.piece.footprint())
    }
}

type Filling = rstar::primitives::GeomWithData<rstar::primitives::Rectangle<[f64; 2]>, ObstacleId>;

/// Selects what a padded line may touch, so that a long diagonal does not open its whole box.
struct Along {
    around: Footprint,
    start: DVec2,
    across: DVec2,
    padding: f64,
}

impl Along {
    fn touches(&self, envelope: &Footprint) -> bool {
        let (min, max) = (DVec2::from(envelope.lower()), DVec2::from(envelope.upper()));
        let half = (max - min) / 2.0;
        self.around.intersects(envelope)
            && (min + half - self.start).dot(self.across).abs()
                <= (half + self.padding).dot(self.across.abs())
    }
}

impl SelectionFunction<Part> for Along {
    fn should_unpack_parent(&self, envelope: &Footprint) -> bool {
        self.touches(envelope)
    }

    fn should_unpack_leaf(&self, part: &Part) -> bool {
        self.touches(&part.envelope())
    }
}

/// Where a cast stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    /// How much of the way it had gone, from 0 to 1.
    pub share: f64,
    pub normal: DVec3,
}

#[derive(Debug, Default)]
pub(crate) struct Obstacles {
    shapes: BTreeMap<ObstacleId, Obstacle>,
    parts: RTree<Part>,
    fillings: RTree<Filling>,
}

fn parts_of(id: ObstacleId, obstacle: &Obstacle, space: Space) -> impl Iterator<Item = Part> + use<> {
    let extent = obstacle.extent();
    obstacle.pieces(space).into_iter().zip(0..).map(move |(piece, number)| Part {
        key: (id, number),
        piece,
        extent,
    })
}

fn filling_of(id: ObstacleId, obstacle: &Obstacle) -> Option<Filling> {
    let Obstacle::Polygon { points } = obstacle else { return None };
    let corners: Vec<_> = points.iter().map(|point| point.truncate().as_dvec2().to_array()).collect();
    Some(Filling::new(AABB::from_points(&corners).into(), id))
}

impl Obstacles {
    pub fn new(shapes: BTreeMap<ObstacleId, Obstacle>, space: Space) -> Self {
        let parts = shapes.iter().flat_map(|(&id, obstacle)| parts_of(id, obstacle, space)).collect();
        let fillings = shapes.iter().filter_map(|(&id, obstacle)| filling_of(id, obstacle)).collect();
        Self { shapes, parts: RTree::bulk_load(parts), fillings: RTree::bulk_load(fillings) }
    }

    pub fn insert(&mut self, id: ObstacleId, obstacle: Obstacle, space: Space) {
        parts_of(id, &obstacle, space).for_each(|part| self.parts.insert(part));
        if let Some(filling) = filling_of(id, &obstacle) {
            self.fillings.insert(filling);
        }
        self.shapes.insert(id, obstacle);
    }

    pub fn remove(&mut self, id: ObstacleId, space: Space) -> Option<Obstacle> {
        let obstacle = self.shapes.remove(&id)?;
        for part in parts_of(id, &obstacle, space) {
            self.parts.remove(&part);
        }
        if let Some(filling) = filling_of(id, &obstacle) {
            self.fillings.remove(&filling);
        }
        Some(obstacle)
    }

    pub fn shapes(&self) -> &BTreeMap<ObstacleId, Obstacle> {
        &self.shapes
    }

    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// The corners of the box around them all, and how many pieces they have.
    pub fn spread(&self) -> (DVec2, DVec2, usize) {
        let around = if self.is_empty() { AABB::from_point([0.0; 2]) } else { self.parts.root().envelope() };
        (around.lower().into(), around.upper().into(), self.parts.size())
    }

    /// Fills `found` with the parts whose boxes come within `reach` of `point`, by key.
    pub fn near(&self, point: DVec3, reach: f64, found: &mut Vec<Part>) {
        found.clear();
        if !self.is_empty() {
            let area = footprint((point.truncate() - reach, point.truncate() + reach));
            found.extend(self.parts.locate_in_envelope_intersecting(area));
            found.sort_unstable_by_key(|part| part.key);
        }
    }

    /// The parts that a body of `padding` may touch on its way, in no fixed order.
    pub fn along(&self, start: DVec3, motion: DVec3, padding: f64) -> impl Iterator<Item = &Part> {
        let (from, to) = (start.truncate(), (start + motion).truncate());
        let padding = padding + 1e-6;
        let around = footprint((from.min(to) - padding, from.max(to) + padding));
        self.parts.locate_with_selection_function(Along {
            around,
            start: from,
            across: (to - from).perp(),
            padding,
        })
    }

    /// The first thing that a body of `padding` touches on its way, and how many parts were tried.
    pub fn cast(&self, start: DVec3, motion: DVec3, padding: f64) -> (Option<Hit>, usize) {
        let mut tried = 0;
        let first = self
            .along(start, motion, padding)
            .inspect(|_| tried += 1)
            .filter_map(|part| Some((part.piece.hit(start, motion, padding)?, part.key)))
            .min_by(|(a, a_key), (b, b_key)| a.0.total_cmp(&b.0).then(a_key.cmp(b_key)));
        (first.map(|((share, normal), _)| Hit { share, normal }), tried)
    }

    /// The polygon that `point` is inside.
    pub fn polygon_at(&self, point: DVec2) -> Option<&Obstacle> {
        let holds = |id: &ObstacleId| self.shapes[id].fills(point);
        let id = self
            .fillings
            .locate_all_at_point(point.to_array())
            .map(|filling| filling.data)
            .filter(holds)
            .min()?;
        Some(&self.shapes[&id])
    }
}
