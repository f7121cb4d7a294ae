//! Decides which obstacles count as moving. Those are solid like any other, but routes are planned without them.

use glam::Vec3;

use crate::simulation::Simulation;
use crate::simulation::state::LastMove;
use crate::space::{Obstacle, ObstacleId, ObstacleOptions, Space};

/// An obstacle keeps moving if its moves are no more than this many seconds apart, which allows for a game that moves it
/// five times a second.
const LONGEST_PAUSE: f64 = 0.25;

impl Simulation {
    /// The obstacle is about to go `to` another place. Returns its velocity, if it then counts as moving.
    pub(in crate::simulation) fn note_obstacle_move(
        &mut self,
        id: ObstacleId,
        to: &Obstacle,
    ) -> Option<Vec3> {
        let (step, last) = (self.state.steps, self.state.moved_obstacles.get(&id).copied());
        let (middle, radius) = to.extent();
        let blocked_at =
            last.and_then(|last| last.blocked_at).filter(|place| place.distance(middle) <= 2.0 * radius);
        self.state.moved_obstacles.insert(id, LastMove { step, blocked_at });
        let from = self.terrain.obstacle(id)?.extent().0;
        let velocity =
            |last: LastMove| (middle - from).with_z(0.0) / ((step - last.step) as f64 * self.state.dt) as f32;
        let motion =
            last.filter(|last| last.step < step).map(velocity).or(self.terrain.obstacles.options(id).motion);
        motion.filter(|_| blocked_at.is_none() && self.space() == Space::Plane)
    }

    pub(super) fn settle_obstacles_at_rest(&mut self) {
        let (steps, dt) = (self.state.steps, self.state.dt);
        // The step that follows a move is no pause, however long it is.
        let is_at_rest =
            |last: &LastMove| steps.saturating_sub(last.step).saturating_sub(1) as f64 * dt > LONGEST_PAUSE;
        let at_rest: Vec<_> = self.state.moved_obstacles.extract_if(.., |_, last| is_at_rest(last)).collect();
        at_rest.into_iter().for_each(|(id, _)| self.fix_obstacle(id));
    }

    /// Has routes take notice of an obstacle that agents cannot go round.
    pub(super) fn fix_blocking_obstacle(&mut self, id: ObstacleId) {
        if let (Some(last), Some(obstacle)) =
            (self.state.moved_obstacles.get_mut(&id), self.terrain.obstacle(id))
        {
            last.blocked_at = Some(obstacle.extent().0);
        }
        self.fix_obstacle(id);
    }

    fn fix_obstacle(&mut self, id: ObstacleId) {
        let options = self.terrain.obstacles.options(id);
        if let Some(obstacle) = self.terrain.obstacle(id).filter(|_| options.is_moving()) {
            let fixed = (obstacle.clone(), ObstacleOptions { motion: None, ..options.clone() });
            self.replace_obstacle(id, Some(fixed));
        }
    }
}
