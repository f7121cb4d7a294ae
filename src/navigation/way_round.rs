//! Plans round bodies that will not move. They are made obstacles for the one search.

use super::plan::Plan;
use super::planner::{Planner, RouteRequest};
use super::route::{Alteration, Bystander};
use crate::space::{Obstacle, ObstacleId, ObstacleOptions, Terrain};

/// Clear of the ids of a host's obstacles, and of a map's walls.
const FIRST_ID: u64 = 1 << 61;

impl Planner {
    /// Returns `None` if there is no way round. `terrain` is left as it was.
    pub fn plan_round(
        &mut self,
        terrain: &mut Terrain,
        request: RouteRequest,
        bystanders: &[Bystander],
    ) -> Option<Plan> {
        let circle = |it: &Bystander| Obstacle::Circle { centre: it.position.with_z(0.0), radius: it.radius };
        let numbered = || (FIRST_ID..).map(ObstacleId).zip(bystanders);
        for (id, bystander) in numbered() {
            let (mut options, feet) = (ObstacleOptions::default(), bystander.position.z);
            if terrain.ground.is_some() {
                options = options.heights(feet, feet + 1.0);
            }
            terrain.obstacles.insert(id, circle(bystander), options, terrain.space);
            self.notice(&Alteration::obstacle(&circle(bystander), true), terrain);
        }
        let plan = self.work(terrain, &[request], 1).pop().flatten();
        for (id, bystander) in numbered() {
            terrain.obstacles.remove(id, terrain.space);
            self.notice(&Alteration::obstacle(&circle(bystander), false), terrain);
        }
        plan.filter(|plan| !plan.says_no_way())
    }
}
