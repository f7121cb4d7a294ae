//! Every obstacle, with its pieces.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3};
use rstar::{AABB, RTree};

use super::part_tree::{Part, PartKind, PartTree};
use crate::space::{Obstacle, ObstacleId, ObstacleOptions, Space};

type Filling = rstar::primitives::GeomWithData<rstar::primitives::Rectangle<[f64; 2]>, ObstacleId>;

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
    gates: usize,
    /// The parts of those that keep moving are apart, so that to move one is quick.
    fixed: PartTree,
    moving: PartTree,
    fillings: RTree<Filling>,
}

static PLAIN: ObstacleOptions = ObstacleOptions { lets_through: Vec::new(), heights: None, motion: None };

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
        let is_moving = |part: &Part| options.get(&part.key.0).is_some_and(|it| it.is_moving());
        let (moving, fixed) = parts.chain(rim_parts(rim)).partition(is_moving);
        let fillings = shapes.iter().filter_map(|(&id, obstacle)| filling_of(id, obstacle)).collect();
        let (fixed, moving, fillings) =
            (PartTree::new(fixed), PartTree::new(moving), RTree::bulk_load(fillings));
        let gates = options.values().filter(|it| it.is_gate()).count();
        Self { shapes, options, gates, has_rim: !rim.is_empty(), fixed, moving, fillings }
    }

    pub fn insert(&mut self, id: ObstacleId, obstacle: Obstacle, options: ObstacleOptions, space: Space) {
        let tree = if options.is_moving() { &mut self.moving } else { &mut self.fixed };
        parts_of(id, &obstacle, options.is_plain(), space).for_each(|part| tree.insert(part));
        self.gates += usize::from(options.is_gate());
        self.options.extend((!options.is_plain()).then_some((id, options)));
        if let Some(filling) = filling_of(id, &obstacle) {
            self.fillings.insert(filling);
        }
        self.shapes.insert(id, obstacle);
    }

    pub fn remove(&mut self, id: ObstacleId, space: Space) -> Option<Obstacle> {
        let (obstacle, options) = (self.shapes.remove(&id)?, self.options.remove(&id).unwrap_or_default());
        let tree = if options.is_moving() { &mut self.moving } else { &mut self.fixed };
        parts_of(id, &obstacle, options.is_plain(), space).for_each(|part| tree.remove(&part));
        self.gates -= usize::from(options.is_gate());
        if let Some(filling) = filling_of(id, &obstacle) {
            self.fillings.remove(&filling);
        }
        Some(obstacle)
    }

    #[inline]
    pub fn fixed(&self) -> &PartTree {
        &self.fixed
    }

    #[inline]
    pub fn moving(&self) -> &PartTree {
        &self.moving
    }

    pub fn has_gates(&self) -> bool {
        self.gates > 0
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
        self.fixed.count() + self.moving.count() == 0
    }

    /// Returns whether every part is solid for everyone, everywhere.
    #[inline]
    pub fn are_all_plain(&self) -> bool {
        self.options.is_empty() && !self.has_rim
    }

    /// False only if no part's box meets that from `min` to `max`.
    #[inline]
    pub fn may_meet(&self, min: DVec2, max: DVec2) -> bool {
        self.fixed.may_meet(min, max) || self.moving.may_meet(min, max)
    }

    /// Fills `found` with the parts whose boxes come within `reach` of `point`, by key.
    pub fn near(&self, point: DVec3, reach: f64, found: &mut Vec<Part>) {
        found.clear();
        let (min, max) = (point.truncate() - reach, point.truncate() + reach);
        for tree in [&self.fixed, &self.moving].into_iter().filter(|tree| tree.may_meet(min, max)) {
            found.extend(tree.within(min, max));
        }
        found.sort_unstable_by_key(|part| part.key);
    }

    /// Returns the parts that a body of `padding` may touch on its way, in no fixed order.
    pub fn along(&self, start: DVec3, motion: DVec3, padding: f64) -> impl Iterator<Item = &Part> {
        let moving = (self.moving.count() > 0).then_some(&self.moving).into_iter();
        self.fixed
            .along(start, motion, padding)
            .chain(moving.flat_map(move |it| it.along(start, motion, padding)))
    }

    /// Returns the polygons that `point` is inside, in no fixed order.
    pub fn polygons_at(&self, point: DVec2) -> impl Iterator<Item = ObstacleId> {
        let boxed = self.fillings.locate_all_at_point(point.to_array()).map(|filling| filling.data);
        boxed.filter(move |id| self.shapes[id].fills(point))
    }
}
