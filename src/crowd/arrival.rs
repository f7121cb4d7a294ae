//! Remembers that an agent has arrived, for a game that polls instead of listening.

use glam::Vec3;

/// The event by which a recipe says so.
pub(crate) const ARRIVED: &str = "arrived";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    /// The mind's count of orders then.
    pub order: u32,
    /// Where the target was, and how far off.
    pub goal: Vec3,
    pub distance: f32,
}

impl Arrival {
    /// Whether a body at `position`, whose target is now at `goal`, is still there. A crowd may have
    /// shoved it some way before it settled again.
    pub fn holds(&self, position: Vec3, radius: f32, is_settled: bool, goal: Vec3) -> bool {
        let distance = position.distance(goal);
        let has_goal_stayed = goal.distance(self.goal) <= radius;
        distance <= self.distance + radius
            || (is_settled && (has_goal_stayed || distance <= 2.0 * self.distance + radius))
    }
}
