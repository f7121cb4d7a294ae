//! Remembers that an agent has arrived, for a game that polls instead of listening.

use glam::Vec3;

use crate::motion::Vehicle;

/// Under this share of its top speed, a body that has chosen to stand has settled.
const SETTLED: f32 = 0.1;
/// How far a body that cannot stop goes before it is back over its goal, in turning radii.
const CIRCLING: f32 = 6.0;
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
    /// Returns whether a body at `position`, whose target is now at `goal`, is still there. `standing_at` is its speed, if it
    /// has chosen to stand.
    pub fn holds(&self, position: Vec3, vehicle: &Vehicle, standing_at: Option<f32>, goal: Vec3) -> bool {
        let Vehicle { radius, max_speed, .. } = *vehicle;
        // These are the metres that it circles within, unless it is on its way somewhere.
        let settled_within = if vehicle.min_speed > 0.0 {
            Some(CIRCLING * vehicle.turning_radius.max(max_speed.powi(2) * vehicle.mass / vehicle.max_force))
        } else {
            standing_at.filter(|&speed| speed <= SETTLED * max_speed).map(|_| 0.0)
        };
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
