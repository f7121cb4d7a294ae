//! Every obstacle, with its pieces.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use rstar::{AABB, RTree};

use super::part_tree::{Part, PartKind, PartTree};
use crate::space::{Blocks, Heights, Obstacle, ObstacleId, ObstacleOptions, Space};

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
    gates: usize,
    conditionals: usize,
    /// In a volume, this counts the obstacles that end at each height.
    ends: BTreeMap<i64, usize>,
    /// The parts of those that keep moving are apart, so that to move one is quick.
    fixed: PartTree,
    moving: PartTree,
    /// These block only sight, so no body meets them.
    screens: PartTree,
    fillings: RTree<Filling>,
}

static PLAIN: ObstacleOptions =
    ObstacleOptions { lets_through: Vec::new(), heights: None, blocks: Blocks::Both, motion: None };

fn parts_of(
    id: ObstacleId,
    obstacle: &Obstacle,
    options: &ObstacleOptions,
    space: Space,
) -> impl Iterator<Item = Part> + use<> {
    let (extent, kind) =
        (obstacle.extent(), if options.is_conditional() { PartKind::Conditional } else { PartKind::Plain });
    let part = move |(piece, number)| Part { key: (id, number), piece, kind, extent };
    let pieces = match options.heights.filter(|_| space == Space::Volume) {
        Some(heights) => obstacle.prism(obstacle.pieces(space), heights),
        None => obstacle.pieces(space),
    };
    pieces.into_iter().zip(0..).map(part)
}

/// Returns the heights at which an obstacle in a volume ends, in whole metres and outwards.
fn ends_of(
    obstacle: &Obstacle,
    options: &ObstacleOptions,
    space: Space,
) -> impl Iterator<Item = i64> + use<> {
    let ends = match *obstacle {
        Obstacle::Circle { centre, radius } => Some([centre.z - radius, centre.z + radius]),
        _ => options.heights.map(|Heights { low, high }| [low, high]),
    };
    let ends = ends
        .filter(|_| space == Space::Volume && options.stops_bodies())
        .into_iter()
        .flat_map(|[low, high]| [low.floor(), high.ceil()]);
    ends.map(|height| if height.is_finite() { height as i64 } else { 0 })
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
        space: Space,
    ) -> Self {
        let parts =
            shapes.iter().flat_map(|(&id, it)| parts_of(id, it, options.get(&id).unwrap_or(&PLAIN), space));
        let is_moving = |part: &Part| options.get(&part.key.0).is_some_and(|it| it.is_moving());
        let (parts, screens): (Vec<_>, _) =
            parts.partition(|part| options.get(&part.key.0).is_none_or(|it| it.stops_bodies()));
        let (moving, fixed) = parts.into_iter().partition(is_moving);
        let fillings = shapes.iter().filter_map(|(&id, obstacle)| filling_of(id, obstacle)).collect();
        let (fixed, moving, fillings) =
            (PartTree::new(fixed), PartTree::new(moving), RTree::bulk_load(fillings));
        let gates = options.values().filter(|it| it.is_gate()).count();
        let conditionals = options.values().filter(|it| it.is_conditional()).count();
        let mut ends = BTreeMap::new();
        let all_ends =
            shapes.iter().flat_map(|(id, it)| ends_of(it, options.get(id).unwrap_or(&PLAIN), space));
        all_ends.for_each(|end| *ends.entry(end).or_default() += 1);
        Self {
            shapes,
            options,
            gates,
            conditionals,
            ends,
            fixed,
            moving,
            screens: PartTree::new(screens),
            fillings,
        }
    }

    fn tree_for(&mut self, options: &ObstacleOptions) -> &mut PartTree {
        match options.stops_bodies() {
            false => &mut self.screens,
            true if options.is_moving() => &mut self.moving,
            true => &mut self.fixed,
        }
    }

    pub fn insert(&mut self, id: ObstacleId, obstacle: Obstacle, options: ObstacleOptions, space: Space) {
        let tree = self.tree_for(&options);
        parts_of(id, &obstacle, &options, space).for_each(|part| tree.insert(part));
        ends_of(&obstacle, &options, space).for_each(|end| *self.ends.entry(end).or_default() += 1);
        self.conditionals += usize::from(options.is_conditional());
        self.gates += usize::from(options.is_gate());
        self.options.extend((!options.is_plain()).then_some((id, options)));
        if let Some(filling) = filling_of(id, &obstacle) {
            self.fillings.insert(filling);
        }
        self.shapes.insert(id, obstacle);
    }

    pub fn remove(&mut self, id: ObstacleId, space: Space) -> Option<Obstacle> {
        let (obstacle, options) = (self.shapes.remove(&id)?, self.options.remove(&id).unwrap_or_default());
        let tree = self.tree_for(&options);
        parts_of(id, &obstacle, &options, space).for_each(|part| tree.remove(&part));
        for end in ends_of(&obstacle, &options, space) {
            let others = self.ends.remove(&end).unwrap_or(1) - 1;
            self.ends.extend((others > 0).then_some((end, others)));
        }
        self.conditionals -= usize::from(options.is_conditional());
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

    /// Returns the heights between which there is something that can be flown over or under, if there is any.
    pub fn airspace(&self) -> Option<[f64; 2]> {
        Some([*self.ends.first_key_value()?.0 as f64, *self.ends.last_key_value()?.0 as f64])
    }

    #[inline]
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
        self.conditionals == 0
    }

    /// False only if no part's box meets that from `min` to `max`.
    #[inline]
    pub fn may_meet(&self, min: DVec2, max: DVec2) -> bool {
        self.fixed.may_meet(min, max) || self.moving.may_meet(min, max)
    }

    /// Adds to `found` the parts whose boxes meet that from `min` to `max`, in no fixed order.
    pub fn within(&self, min: DVec2, max: DVec2, found: &mut Vec<Part>) {
        for tree in [&self.fixed, &self.moving].into_iter().filter(|tree| tree.count() > 0) {
            found.extend(tree.within(min, max));
        }
    }

    /// Returns the parts that a body of `padding` may touch on its way, in no fixed order.
    pub fn along(&self, start: DVec3, motion: DVec3, padding: f64) -> impl Iterator<Item = &Part> {
        let moving = (self.moving.count() > 0).then_some(&self.moving).into_iter();
        self.fixed
            .along(start, motion, padding)
            .chain(moving.flat_map(move |it| it.along(start, motion, padding)))
    }

    /// Returns the parts of any kind that a line may touch, in no fixed order.
    pub fn in_line(&self, start: DVec3, motion: DVec3) -> impl Iterator<Item = &Part> {
        let trees = [&self.fixed, &self.moving, &self.screens].into_iter().filter(|tree| tree.count() > 0);
        trees.flat_map(move |tree| tree.along(start, motion, 0.0))
    }

    /// Returns the polygons of any kind that `point` is inside, in no fixed order.
    pub fn polygons_at(&self, point: DVec2) -> impl Iterator<Item = ObstacleId> {
        let boxed = self.fillings.locate_all_at_point(point.to_array()).map(|filling| filling.data);
        boxed.filter(move |id| self.shapes[id].fills(point))
    }
}
