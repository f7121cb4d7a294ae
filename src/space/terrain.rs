use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::obstacles::Hit;
use super::path::Track;
use super::{Bounds, Edge, FlowField, Map, Obstacle, ObstacleId, Obstacles, Piece, Space};

/// A map's walls take ids from here up, clear of any that a host is given.
const FIRST_MAP_WALL: u64 = 1 << 62;

/// Everything in a world that is not an agent.
#[derive(Debug, Default)]
pub(crate) struct Terrain {
    pub space: Space,
    pub bounds: Option<Bounds>,
    pub map: Option<Map>,
    /// The host's obstacles and the map's walls.
    pub obstacles: Obstacles,
    pub next_obstacle: u64,
    /// Goes up whenever an obstacle comes or goes.
    pub revision: u64,
    pub paths: BTreeMap<String, Arc<Track>>,
    pub fields: BTreeMap<String, FlowField>,
}

impl Terrain {
    pub fn new(
        space: Space,
        bounds: Option<Bounds>,
        map: Option<Map>,
        mut placed: BTreeMap<ObstacleId, Obstacle>,
    ) -> Self {
        placed.extend((FIRST_MAP_WALL..).map(ObstacleId).zip(map.iter().flat_map(Map::walls)));
        Self { space, bounds, map, obstacles: Obstacles::new(placed, space), ..Self::default() }
    }

    /// The obstacles that are not part of the map.
    pub fn placed(&self) -> impl Iterator<Item = (ObstacleId, &Obstacle)> {
        self.obstacles.shapes().range(..ObstacleId(FIRST_MAP_WALL)).map(|(&id, obstacle)| (id, obstacle))
    }

    pub fn is_map_wall(id: ObstacleId) -> bool {
        id.0 >= FIRST_MAP_WALL
    }

    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> ObstacleId {
        let id = ObstacleId(self.next_obstacle);
        self.next_obstacle += 1;
        self.revision += 1;
        self.obstacles.insert(id, obstacle, self.space);
        id
    }

    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Option<Obstacle> {
        let removed = (!Self::is_map_wall(id)).then(|| self.obstacles.remove(id, self.space))?;
        removed.inspect(|_| self.revision += 1)
    }

    /// The first obstacle or solid edge that a body of `padding` touches, and the pieces tried.
    pub fn cast(&self, start: DVec3, motion: DVec3, padding: f64) -> (Option<Hit>, usize) {
        let (hit, tried) = self.obstacles.cast(start, motion, padding);
        let sides = self.sides().filter_map(|side| side.hit(start, motion, padding));
        let hits = hit.into_iter().chain(sides.map(|(share, normal)| Hit { share, normal }));
        (hits.min_by(|a, b| a.share.total_cmp(&b.share)), tried)
    }

    /// Whether nothing can stop a body.
    pub fn is_open(&self) -> bool {
        self.obstacles.is_empty() && self.solid_bounds().is_none()
    }

    pub fn solid_bounds(&self) -> Option<&Bounds> {
        self.bounds.as_ref().filter(|bounds| bounds.edge == Edge::Solid)
    }

    /// The sides of solid bounds.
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

    /// Whether `point` is in a polygon or a blocked cell, where no piece need be near.
    pub fn buries(&self, point: DVec3) -> bool {
        self.map.as_ref().is_some_and(|map| map.blocks(point.truncate()))
            || self.obstacles.polygon_at(point.truncate()).is_some()
    }
}
