//! Searches that see more than the mesh has: bodies that will not move, or obstacles that keep moving.
//!
//! The tiles near those are set aside for the one search.

use super::errand::RouteRequest;
use super::mesh::square::Area;
use super::mesh::tiles::SetAside;
use super::plan::Plan;
use super::planner::Planner;
use super::route::Bystander;
use crate::space::{Obstacle, ObstacleId, ObstacleOptions, Terrain};

/// Clear of the ids of a host's obstacles, and of a map's walls.
const FIRST_ID: u64 = 1 << 61;

impl Planner {
    /// Returns `None` if it finds no way round within `most_work`. `terrain` is left as it was.
    pub fn plan_round(
        &mut self,
        terrain: &mut Terrain,
        request: RouteRequest,
        bystanders: &[Bystander],
        most_work: usize,
    ) -> Option<Plan> {
        let circle = |it: &Bystander| Obstacle::Circle { centre: it.position.with_z(0.0), radius: it.radius };
        let areas = [Area::round(bystanders.iter().flat_map(|it| circle(it).footprint()))];
        let set_aside = self.set_aside(&areas, terrain);
        let numbered = || (FIRST_ID..).map(ObstacleId).zip(bystanders);
        for (id, bystander) in numbered() {
            let (mut options, feet) = (ObstacleOptions::default(), bystander.position.z);
            if terrain.ground.is_some() {
                options = options.heights(feet, feet + 1.0);
            }
            terrain.obstacles.insert(id, circle(bystander), options, terrain.space);
        }
        let plan = self.plan_alone(terrain, request, most_work);
        numbered().for_each(|(id, _)| drop(terrain.obstacles.remove(id, terrain.space)));
        self.put_back(set_aside, &areas, terrain);
        plan.filter(|plan| !plan.says_no_way())
    }

    /// Searches at once, among all the obstacles as they now stand.
    pub fn plan_now(&mut self, terrain: &Terrain, request: RouteRequest) -> Option<Plan> {
        let moving = terrain.obstacles.all_options().iter().filter(|(_, options)| options.is_moving());
        let areas: Vec<_> =
            moving.map(|(id, _)| Area::round(terrain.obstacles.shapes()[id].footprint())).collect();
        let plan = self.plan_alone(terrain, request, usize::MAX)?;
        let Plan::Found { corners, .. } = &plan else { return Some(plan) };
        let is_touched = |area: &Area| {
            let padded = area.padded(request.radius.into());
            let mut legs =
                corners.windows(2).map(|leg| [0, 1].map(|end| leg[end].point.truncate().as_dvec2()));
            legs.any(|leg| padded.clip(leg).is_some())
        };
        if !areas.iter().any(is_touched) {
            return Some(plan);
        }
        let set_aside = self.set_aside(&areas, terrain);
        self.workshop.has_moving_obstacles = true;
        let plan = self.plan_alone(terrain, request, usize::MAX);
        self.workshop.has_moving_obstacles = false;
        self.put_back(set_aside, &areas, terrain);
        plan
    }

    fn set_aside(&mut self, areas: &[Area], terrain: &Terrain) -> Vec<SetAside> {
        self.workshop.meshes.iter_mut().map(|tiles| tiles.set_aside(areas, terrain)).collect()
    }

    fn put_back(&mut self, set_aside: Vec<SetAside>, areas: &[Area], terrain: &Terrain) {
        // The search may have begun a mesh of another class.
        let mut set_aside = set_aside.into_iter();
        for tiles in &mut self.workshop.meshes {
            tiles.meshing.has_moving_obstacles = false;
            tiles.put_back(set_aside.next().unwrap_or_default(), areas, terrain);
        }
    }
}
