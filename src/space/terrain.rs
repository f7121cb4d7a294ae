use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use super::map::Border;
use super::path::Track;
use super::{
    Bounds, Edge, FlowField, Ground, Links, Map, Obstacle, ObstacleId, ObstacleOptions, Obstacles, Part,
    PartKind, Piece, Regions, Space,
};

/// A map's walls take ids from here up, clear of any that a host is given.
const FIRST_MAP_WALL: u64 = 1 << 62;

/// The least and greatest corners of what a change has touched, seen from above.
pub(crate) type Footprint = [DVec2; 2];

fn map_walls(map: &Map, borders: impl IntoIterator<Item = Border>) -> BTreeMap<ObstacleId, Obstacle> {
    let walls = borders.into_iter().flat_map(|border| map.walls_on(border));
    walls.map(|(number, wall)| (ObstacleId(FIRST_MAP_WALL + number), wall)).collect()
}

/// Everything in a world that is not an agent.
#[derive(Debug, Default)]
pub(crate) struct Terrain {
    pub space: Space,
    pub bounds: Option<Bounds>,
    pub map: Option<Arc<Map>>,
    /// A world that has had a piece of level keeps this, even when that has gone.
    pub ground: Option<Ground>,
    /// These are the host's obstacles, and the map's walls.
    pub obstacles: Obstacles,
    pub regions: Regions,
    pub links: Links,
    pub next_obstacle: u64,
    pub next_region: u64,
    pub next_link: u64,
    pub paths: BTreeMap<String, Arc<Track>>,
    pub fields: BTreeMap<String, Arc<FlowField>>,
}

impl Terrain {
    pub fn new(space: Space, bounds: Option<Bounds>, map: Option<Map>, ground: Option<Ground>) -> Self {
        let mut terrain = Self { space, bounds, map: map.map(Arc::new), ground, ..Self::default() };
        terrain.replace_obstacles(BTreeMap::new(), BTreeMap::new());
        terrain
    }

    /// Replaces all that are not part of the map. It is much quicker than adding them one by one.
    pub fn replace_obstacles(
        &mut self,
        mut placed: BTreeMap<ObstacleId, Obstacle>,
        options: BTreeMap<ObstacleId, ObstacleOptions>,
    ) {
        placed.extend(self.map.iter().flat_map(|map| map_walls(map, map.borders())));
        self.obstacles = Obstacles::new(placed, options, self.space);
    }

    /// Returns the obstacles that are not part of the map.
    pub fn placed(&self) -> impl Iterator<Item = (ObstacleId, &Obstacle)> {
        self.obstacles.shapes().range(..ObstacleId(FIRST_MAP_WALL)).map(|(&id, obstacle)| (id, obstacle))
    }

    fn is_map_wall(id: ObstacleId) -> bool {
        id.0 >= FIRST_MAP_WALL
    }

    /// No obstacle may have `id` yet.
    pub fn add_obstacle(&mut self, id: ObstacleId, obstacle: Obstacle, options: ObstacleOptions) {
        if id.key().is_none() {
            self.next_obstacle = self.next_obstacle.max(id.0 + 1);
        }
        self.obstacles.insert(id, obstacle, options, self.space);
    }

    pub fn obstacle(&self, id: ObstacleId) -> Option<&Obstacle> {
        self.obstacles.shapes().get(&id).filter(|_| !Self::is_map_wall(id))
    }

    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Option<Obstacle> {
        (!Self::is_map_wall(id)).then(|| self.obstacles.remove(id, self.space))?
    }

    /// Blocks or frees a rectangle of the map, which must lie within that. It returns each wall that has changed, which
    /// may run far beyond it.
    pub fn set_cells(
        &mut self,
        columns: Range<usize>,
        rows: Range<usize>,
        is_blocked: bool,
    ) -> Vec<Footprint> {
        let Some(map) = self.map.as_mut().map(Arc::make_mut) else { return Vec::new() };
        let borders = Border::round(columns.clone(), rows.clone());
        let before = map_walls(map, borders.clone());
        rows.for_each(|row| map.blocked[row * map.columns..][columns.clone()].fill(is_blocked));
        let (after, mut touched) = (map_walls(map, borders), Vec::new());
        for (&id, wall) in before.iter().filter(|&(id, wall)| after.get(id) != Some(wall)) {
            touched.push(wall.footprint());
            self.obstacles.remove(id, self.space);
        }
        for (id, wall) in after.into_iter().filter(|(id, wall)| before.get(id) != Some(wall)) {
            touched.push(wall.footprint());
            self.obstacles.insert(id, wall, ObstacleOptions::default(), self.space);
        }
        touched
    }

    /// Returns the middle of the map's free cell that is nearest to a `point` which is in a blocked one.
    pub(super) fn nearest_free_cell(&self, point: DVec2) -> Option<DVec2> {
        let is_of_map = |part: &Part| part.kind == PartKind::Plain && Self::is_map_wall(part.key.0);
        let gap = self.obstacles.fixed().nearest(point, is_of_map)?.piece.gap(point.extend(0.0));
        self.map.as_ref()?.free_cell_beside(point - gap.normal.truncate() * gap.distance, point)
    }

    /// Returns how many parts stand still, with those of a level's rim.
    pub fn fixed_parts(&self) -> usize {
        self.obstacles.fixed().count() + self.ground.as_ref().map_or(0, |ground| ground.pieces().rim_edges())
    }

    /// Returns the box round those, unless there are none.
    pub fn spread(&self) -> Option<Footprint> {
        let levels = self.ground.iter().flat_map(|ground| ground.pieces().levels().values());
        let obstacles = (self.obstacles.fixed().count() > 0).then(|| self.obstacles.fixed().spread());
        levels
            .map(|level| level.footprint())
            .chain(obstacles)
            .reduce(|[min, max], [low, high]| [min.min(low), max.max(high)])
    }

    /// Returns whether an agent's tags make any difference to where it can go.
    pub fn heeds_tags(&self) -> bool {
        !self.links.is_empty() || self.obstacles.has_gates()
    }

    /// Drops the height of a point, unless the world has a use for it.
    #[inline]
    pub fn confine_point(&self, point: Vec3) -> Vec3 {
        if self.ground.is_some() { point } else { self.space.confine(point) }
    }

    /// On a level, it returns the nearest ground, if any is in reach. Elsewhere, `point` itself.
    #[inline]
    pub fn settle(&self, point: Vec3) -> Option<Vec3> {
        match &self.ground {
            Some(ground) => ground.nearest(point.as_dvec3()).map(|place| place.as_vec3()),
            None => Some(point),
        }
    }

    /// On a level, it returns where a straight walk from `from` towards `to` ends, unless the ground gives out.
    /// Elsewhere, `to` itself.
    #[inline]
    pub fn follow_ground(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        self.ground.as_ref().map_or(Some(to), |ground| Some(to.with_z(ground.walk(from, to.truncate())?)))
    }

    /// Returns whether bodies at these places could meet, as far as floors go.
    #[inline]
    pub fn is_one_floor(&self, one: Vec3, other: Vec3) -> bool {
        self.ground.as_ref().is_none_or(|ground| {
            f64::from((one.z - other.z).abs()) <= ground.band
                || ground.is_one_floor(one.as_dvec3(), other.as_dvec3())
        })
    }

    /// Returns whether nothing can stop a body.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.obstacles.is_empty() && self.ground.is_none() && self.solid_bounds().is_none()
    }

    #[inline(always)]
    pub fn is_in_bounds(&self, position: Vec3) -> bool {
        self.bounds.as_ref().is_none_or(|bounds| bounds.holds(position, self.space))
    }

    #[inline]
    pub fn solid_bounds(&self) -> Option<&Bounds> {
        self.bounds.as_ref().filter(|bounds| bounds.edge == Edge::Solid)
    }

    /// Returns the sides of solid bounds.
    pub fn sides(&self) -> impl Iterator<Item = Piece> {
        self.solid_bounds().into_iter().flat_map(|bounds| {
            (0..bounds.axes(self.space)).flat_map(|axis| {
                let normal = DVec3::AXES[axis];
                [
                    Piece::Beyond { normal, offset: bounds.min[axis].into() },
                    Piece::Beyond { normal: -normal, offset: (-bounds.max[axis]).into() },
                ]
            })
        })
    }
}
