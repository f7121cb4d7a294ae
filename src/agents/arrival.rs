//! Remembers that an agent has arrived, for a game that polls instead of listening.

use glam::Vec3;

/// The event by which a recipe says so.
pub(crate) const ARRIVED: &str = "arrived";

/// How far a crowd may shove a settled body from where it arrived, in radii.
const MOST_SHOVE: f32 = 10.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    /// The number of the order that it arrived for.
    pub order: u32,
    /// Where the target was.
    pub goal: Vec3,
    /// The body was this many metres from the target.
    pub distance: f32,
}

impl Arrival {
    /// Returns whether a body at `position`, whose target is now at `goal`, is still there. `settled_within` is the
    /// metres that it circles within, and `None` while it is on its way somewhere.
    pub fn holds(&self, position: Vec3, radius: f32, settled_within: Option<f32>, goal: Vec3) -> bool {
        let drift = position.distance(goal) - self.distance;
        let has_goal_stayed = goal.distance(self.goal) <= radius;
        let most_drift = match settled_within {
            Some(circling) if has_goal_stayed => MOST_SHOVE * radius + self.distance + circling,
            Some(_) => radius + self.distance,
            None => radius,
        };
        drift <= most_drift
    }
}
