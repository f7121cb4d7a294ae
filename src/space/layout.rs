//! A terrain without its indices: what a snapshot or a save keeps, and how a terrain goes back to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::terrain::Footprint;
use super::{
    BakedLevel, Bounds, FlowField, Ground, Link, LinkId, Map, Obstacle, ObstacleId, ObstacleOptions,
    PiecesByKey, Region, RegionId, Space, Terrain, Track,
};

/// With more cells or obstacles than this to change, building afresh is quicker.
const MOST_EDITS: usize = 256;

/// The fields mean what [`Terrain`]'s do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub space: Space,
    pub bounds: Option<Bounds>,
    pub map: Option<Arc<Map>>,
    pub ground: Option<Arc<PiecesByKey>>,
    pub obstacles: BTreeMap<ObstacleId, (Obstacle, ObstacleOptions)>,
    pub regions: BTreeMap<RegionId, Region>,
    pub links: BTreeMap<LinkId, Link>,
    pub next_obstacle: u64,
    pub next_region: u64,
    pub next_link: u64,
    pub paths: BTreeMap<String, Arc<Track>>,
    pub fields: BTreeMap<String, Arc<FlowField>>,
}

/// Returns the keys that only one of the two has, or under which they differ.
fn differences<K: Ord + Copy, V: PartialEq>(old: &BTreeMap<K, V>, new: &BTreeMap<K, V>) -> Vec<K> {
    let changed = old.iter().filter(|&(key, value)| new.get(key) != Some(value)).map(|(key, _)| key);
    changed.chain(new.keys().filter(|key| !old.contains_key(key))).copied().collect()
}

impl Layout {
    pub fn of(terrain: &Terrain) -> Self {
        let with_options =
            |(id, shape): (_, &Obstacle)| (id, (shape.clone(), terrain.obstacles.options(id).clone()));
        let &Terrain { space, bounds, next_obstacle, next_region, next_link, .. } = terrain;
        Self {
            space,
            bounds,
            map: terrain.map.clone(),
            ground: terrain.ground.as_ref().map(|ground| ground.pieces().levels().clone()),
            obstacles: terrain.placed().map(with_options).collect(),
            regions: terrain.regions.all().clone(),
            links: terrain.links.all().clone(),
            next_obstacle,
            next_region,
            next_link,
            paths: terrain.paths.clone(),
            fields: terrain.fields.clone(),
        }
    }

    /// Returns the columns and rows in which `other`'s map differs. `None` if more than cells do.
    fn cells_to_flip(&self, other: &Self) -> Option<Vec<(usize, usize)>> {
        if (self.space, self.bounds, self.ground.is_some())
            != (other.space, other.bounds, other.ground.is_some())
        {
            return None;
        }
        match (&self.map, &other.map) {
            (None, None) => Some(Vec::new()),
            (Some(old), Some(new)) if old.is_grid_of(new) => {
                let rows = old.blocked.chunks(old.columns).zip(new.blocked.chunks(old.columns)).enumerate();
                let cells = rows.filter(|(_, (old, new))| old != new).flat_map(|(row, (old, new))| {
                    (0..old.len())
                        .filter(move |&column| old[column] != new[column])
                        .map(move |column| (column, row))
                });
                Some(cells.collect())
            }
            _ => None,
        }
    }

    /// Makes `terrain`, which is laid out as `present`, like this. It returns all that has changed for a mesh,
    /// or `None` if it has built the terrain afresh.
    pub fn impose(&self, terrain: &mut Terrain, present: &Self) -> Option<Vec<Footprint>> {
        let obstacles = differences(&present.obstacles, &self.obstacles);
        let cells = present.cells_to_flip(self).filter(|cells| cells.len() + obstacles.len() <= MOST_EDITS);
        let mut touched = Vec::new();
        if let Some(cells) = &cells {
            for &(column, row) in cells {
                let is_blocked = self.map.as_ref().is_some_and(|map| map.is_blocked(column, row));
                touched.extend(terrain.set_cells(column..column + 1, row..row + 1, is_blocked));
            }
            for id in obstacles {
                let is_meshed = terrain.obstacles.options(id).is_meshed();
                touched
                    .extend(terrain.remove_obstacle(id).filter(|_| is_meshed).map(|shape| shape.footprint()));
                if let Some((shape, options)) = self.obstacles.get(&id).cloned() {
                    touched.extend(options.is_meshed().then(|| shape.footprint()));
                    terrain.add_obstacle(id, shape, options);
                }
            }
            terrain.map = self.map.clone();
            if let (Some(ground), Some(old), Some(new)) = (&mut terrain.ground, &present.ground, &self.ground)
            {
                for key in differences(old, new) {
                    touched
                        .extend([old, new].into_iter().filter_map(|it| it.get(&key)).map(BakedLevel::reach));
                    ground.put(key, new.get(&key).cloned());
                }
            }
        } else {
            *terrain = self.walls_alone();
        }
        for id in differences(terrain.regions.all(), &self.regions) {
            touched.extend(terrain.regions.remove(id).map(|region| region.outline().footprint()));
            if let Some(region) = self.regions.get(&id) {
                touched.push(region.outline().footprint());
                terrain.regions.insert(id, region.clone());
            }
        }
        for id in differences(terrain.links.all(), &self.links) {
            terrain.links.remove(id);
            self.links.get(&id).into_iter().for_each(|link| terrain.links.insert(id, link.clone()));
        }
        (terrain.next_obstacle, terrain.next_region) = (self.next_obstacle, self.next_region);
        terrain.next_link = self.next_link;
        (terrain.paths, terrain.fields) = (self.paths.clone(), self.fields.clone());
        cells.map(|_| touched)
    }

    fn walls_alone(&self) -> Terrain {
        let (map, ground) = (self.map.clone(), self.ground.as_deref().map(Ground::new));
        let mut terrain =
            Terrain { space: self.space, bounds: self.bounds, map, ground, ..Terrain::default() };
        let shapes = self.obstacles.iter().map(|(&id, (shape, _))| (id, shape.clone()));
        let options = self.obstacles.iter().filter(|(_, (_, options))| !options.is_plain());
        let options = options.map(|(&id, (_, options))| (id, options.clone()));
        terrain.replace_obstacles(shapes.collect(), options.collect());
        terrain
    }
}
