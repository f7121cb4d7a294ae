//! What a host does to the ground between steps: obstacles, regions, links and the map.

use glam::Vec3;

use crate::navigation::Alteration;
use crate::simulation::recording::format::Call;
use crate::simulation::save::{capture_link, capture_obstacle, capture_options, capture_region};
use crate::simulation::{Error, Simulation};
use crate::space::{
    Footprint, GROUND_REACH, Heights, Link, LinkId, Map, Obstacle, ObstacleId, ObstacleOptions, Region,
    RegionId, Space,
};

pub(super) fn off_the_ground(what: &str, point: Vec3) -> Error {
    Error::Invalid(format!(
        "the {what} {point} is not within {GROUND_REACH} m of the level's walkable ground"
    ))
}

/// Things that go by floors have no meaning in a volume.
pub(in crate::simulation) fn need_plane(space: Space, what: &str) -> Result<(), Error> {
    if space == Space::Plane { Ok(()) } else { Err(Error::Invalid(format!("a `Volume` cannot have {what}"))) }
}

/// # Ground
impl Simulation {
    /// Tells the planner of a change. Agents notice it as the next step begins.
    pub(in crate::simulation) fn alter(&mut self, alteration: Alteration) {
        self.terrain.remesh(&alteration);
        self.state.planning.note(alteration);
    }

    /// This is for a world that is being loaded, since it drops any search that is under way.
    pub(crate) fn mesh_ahead(&mut self) {
        let _call = self.call(|| Call::MeshAhead);
        self.notice_alterations();
        self.terrain.mesh_ahead(&mut self.state.planning, &self.progress);
    }

    fn check_heights(&self, heights: Option<Heights>) -> Result<(), Error> {
        heights.iter().try_for_each(|heights| {
            need_plane(self.space(), "`heights`").and(heights.check().map_err(Error::invalid))
        })
    }

    /// Adds an obstacle. Bodies that it lands on are put outside it in the next step.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId, Error> {
        self.add_obstacle_with(obstacle, ObstacleOptions::default())
    }

    /// Adds a gate, or an obstacle that stands on only some floors, or that stops only bodies or only sight.
    pub fn add_obstacle_with(
        &mut self,
        obstacle: Obstacle,
        options: ObstacleOptions,
    ) -> Result<ObstacleId, Error> {
        let _call = self.call(|| Call::AddObstacle(capture_obstacle(&obstacle), capture_options(&options)));
        let id = ObstacleId(self.terrain.next_obstacle);
        self.stand_obstacle(id, obstacle, options).map(|()| id)
    }

    /// Adds an obstacle under a number of the game's own, or changes the one that has that number. Its id is
    /// then the same in every save, and after every rollback.
    pub fn put_obstacle(
        &mut self,
        key: u32,
        obstacle: Obstacle,
        options: ObstacleOptions,
    ) -> Result<ObstacleId, Error> {
        let id = ObstacleId::of_key(key);
        self.stand_obstacle(id, obstacle, options).map(|()| id)
    }

    /// It takes the place of any that has `id`.
    pub(crate) fn stand_obstacle(
        &mut self,
        id: ObstacleId,
        obstacle: Obstacle,
        options: ObstacleOptions,
    ) -> Result<(), Error> {
        let _call =
            self.call(|| Call::PutObstacle(id.0, capture_obstacle(&obstacle), capture_options(&options)));
        obstacle.check().map_err(Error::invalid)?;
        match options.heights {
            Some(_) if self.space() == Space::Volume && matches!(obstacle, Obstacle::Circle { .. }) => {
                return Err(Error::invalid("a circle in a `Volume` is a sphere, and cannot have `heights`"));
            }
            heights => heights.into_iter().try_for_each(Heights::check).map_err(Error::invalid)?,
        }
        let (old, old_options) = (self.terrain.obstacle(id), self.terrain.obstacles.options(id));
        let has_same_options =
            *old_options == ObstacleOptions { motion: old_options.motion, ..options.clone() };
        let motion = match old.filter(|_| has_same_options) {
            Some(old) if *old == obstacle => return Ok(()),
            Some(_) if options.stops_bodies() => self.note_obstacle_move(id, &obstacle),
            _ => None,
        };
        self.replace_obstacle(id, Some((obstacle, ObstacleOptions { motion, ..options })));
        Ok(())
    }

    /// The planner hears only of an obstacle that stands still.
    pub(in crate::simulation) fn replace_obstacle(
        &mut self,
        id: ObstacleId,
        new: Option<(Obstacle, ObstacleOptions)>,
    ) {
        let was_meshed = self.terrain.obstacles.options(id).is_meshed();
        if let Some(old) = self.terrain.edit().remove_obstacle(id).filter(|_| was_meshed) {
            self.alter(Alteration::obstacle(&old, false));
        }
        let Some((obstacle, options)) = new else { return };
        let alteration = options.is_meshed().then(|| Alteration::obstacle(&obstacle, true));
        self.terrain.edit().add_obstacle(id, obstacle, options);
        alteration.into_iter().for_each(|alteration| self.alter(alteration));
    }

    /// Obstacles that are added from now on take ids from `first` up.
    pub(crate) fn skip_obstacle_ids(&mut self, first: u64) {
        let _call = self.call(|| Call::SkipObstacleIds(first));
        self.terrain.edit().next_obstacle = first.max(self.terrain.next_obstacle);
    }

    /// Gives an obstacle another place or shape. It keeps its id and its options.
    ///
    /// One that is moved again and again is cheap. Agents go round it, and plan afresh only when it stops or blocks them.
    pub fn move_obstacle(&mut self, id: ObstacleId, to: Obstacle) -> Result<(), Error> {
        let _call = self.call(|| Call::MoveObstacle(id.0, capture_obstacle(&to)));
        self.obstacle(id)?;
        self.stand_obstacle(id, to, self.terrain.obstacles.options(id).clone())
    }

    /// Removes an obstacle, and gives it back.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<Obstacle, Error> {
        let _call = self.call(|| Call::RemoveObstacle(id.0));
        let obstacle = self.obstacle(id)?.clone();
        self.replace_obstacle(id, None);
        self.state.moved_obstacles.remove(&id);
        Ok(obstacle)
    }

    /// Returns one obstacle.
    pub fn obstacle(&self, id: ObstacleId) -> Result<&Obstacle, Error> {
        self.terrain.obstacle(id).ok_or(Error::NoSuchObstacle(id))
    }

    /// Returns every obstacle that was added and still stands.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, &Obstacle)> {
        self.terrain.placed()
    }

    /// Adds a region, over any that are there.
    pub fn add_region(&mut self, region: Region) -> Result<RegionId, Error> {
        let _call = self.call(|| Call::AddRegion(capture_region(&region)));
        let id = RegionId(self.terrain.next_region);
        self.lay_region(id, region).map(|()| id)
    }

    /// Regions that are added from now on take ids from `first` up.
    pub(crate) fn skip_region_ids(&mut self, first: u64) {
        let _call = self.call(|| Call::SkipRegionIds(first));
        if first > self.terrain.next_region {
            self.terrain.edit().next_region = first;
        }
    }

    /// It takes the place of any that has `id`.
    pub(crate) fn lay_region(&mut self, id: RegionId, region: Region) -> Result<(), Error> {
        let _call = self.call(|| Call::LayRegion(id.0, capture_region(&region)));
        region.check().map_err(Error::invalid)?;
        self.check_heights(region.heights)?;
        if self.terrain.regions.all().get(&id) == Some(&region) {
            return Ok(());
        }
        self.remove_region(id).ok();
        let (alteration, terrain) = (Alteration::region(&region), self.terrain.edit());
        terrain.next_region = terrain.next_region.max(id.0 + 1);
        terrain.regions.insert(id, region);
        self.alter(alteration);
        Ok(())
    }

    /// Removes a region, and gives it back.
    pub fn remove_region(&mut self, id: RegionId) -> Result<Region, Error> {
        let _call = self.call(|| Call::RemoveRegion(id.0));
        let region = self.terrain.edit().regions.remove(id).ok_or(Error::NoSuchRegion(id))?;
        if self.terrain.regions.is_empty() {
            self.state.agents.for_each_mut(|agent| agent.region_speed = 1.0);
        }
        self.alter(Alteration::region(&region));
        Ok(region)
    }

    /// Returns every region, in the order that they were added.
    pub fn regions(&self) -> impl Iterator<Item = (RegionId, &Region)> {
        self.terrain.regions.all().iter().map(|(&id, region)| (id, region))
    }

    /// Adds a link. On a level, its ends go to the nearest ground.
    pub fn add_link(&mut self, mut link: Link) -> Result<LinkId, Error> {
        let _call = self.call(|| Call::AddLink(capture_link(&link)));
        link.check().map_err(Error::invalid)?;
        need_plane(self.space(), "links")?;
        let terrain = self.terrain.edit();
        for end in &mut link.ends {
            *end = terrain
                .settle(terrain.confine_point(*end))
                .ok_or_else(|| off_the_ground("link's end", *end))?;
        }
        let (id, ends) = (LinkId(terrain.next_link), link.ends);
        terrain.next_link += 1;
        terrain.links.insert(id, link);
        self.alter(Alteration::link(ends[0], true));
        Ok(id)
    }

    /// Removes a link, and gives it back. Bodies that are on it still reach its end.
    pub fn remove_link(&mut self, id: LinkId) -> Result<Link, Error> {
        let _call = self.call(|| Call::RemoveLink(id.0));
        let link = self.terrain.edit().links.remove(id).ok_or(Error::NoSuchLink(id))?;
        link.ends.into_iter().for_each(|end| self.alter(Alteration::link(end, false)));
        Ok(link)
    }

    /// Returns every link, in the order that they were added.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.terrain.links.all().iter().map(|(&id, link)| (id, link))
    }

    /// Returns the map, as it is now.
    pub fn map(&self) -> Option<&Map> {
        self.terrain.map.as_deref()
    }

    /// Blocks or frees one cell of the map. A body in a cell that is blocked is put outside it in the next step.
    pub fn set_cell(&mut self, column: usize, row: usize, is_blocked: bool) -> Result<(), Error> {
        let _call = self.call(|| Call::SetCell(column as u64, row as u64, is_blocked));
        self.set_cells(column, row, 1, 1, is_blocked)
    }

    /// Does the same to a rectangle of so many `columns` and `rows`, which begins at that cell. It must lie within the map.
    pub fn set_cells(
        &mut self,
        column: usize,
        row: usize,
        columns: usize,
        rows: usize,
        is_blocked: bool,
    ) -> Result<(), Error> {
        let _call =
            self.call(|| Call::SetCells([column, row, columns, rows].map(|it| it as u64), is_blocked));
        let map = self.map().ok_or_else(|| Error::invalid("the world has no map"))?;
        let (width, height) = map.size();
        let last = (column.saturating_add(columns.max(1) - 1), row.saturating_add(rows.max(1) - 1));
        if last.0 >= width || last.1 >= height {
            return Err(Error::Invalid(format!("there is no cell {last:?} in a map of {width} by {height}")));
        }
        let (columns, rows) = (column..column + columns, row..row + rows);
        if rows.clone().all(|row| columns.clone().all(|column| map.is_blocked(column, row) == is_blocked)) {
            return Ok(());
        }
        let corners = [map.corner(column, row), map.corner(columns.end, rows.end)].map(|it| it.as_dvec2());
        let walls = self.terrain.edit().set_cells(columns, rows, is_blocked);
        // A block that is filled in loses walls, so the mesh may be simpler than it was.
        self.alter(Alteration { may_have_removed: true, ..Alteration::solid(corners, is_blocked) });
        let is_within = |[min, max]: &Footprint| min.cmpge(corners[0]).all() && max.cmple(corners[1]).all();
        walls
            .into_iter()
            .filter(|wall| !is_within(wall))
            .for_each(|wall| self.alter(Alteration::of_mesh(wall)));
        Ok(())
    }
}
