//! Notices a heading that turns fast one way, and soon after as fast the other way.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::agents::AgentId;
use crate::simulation::AgentRef;

/// A turn is fast above this many radians a second.
const FAST_TURN: f32 = 1.0;
/// The turn back must come within this many seconds. A slower one reads as a choice, and not as a shake.
const SOON: f64 = 0.2;

/// It has each agent's last fast turn, as the axis of that and its time.
#[derive(Clone, Default)]
pub(super) struct TwitchCounter(FxHashMap<AgentId, (Vec3, f64)>);

impl TwitchCounter {
    /// Returns whether the agent twitched in the step that ended at `time`.
    pub fn has_twitched(&mut self, agent: &AgentRef, time: f64, dt: f64) -> bool {
        let before = agent.previous_heading();
        let axis = before.cross(agent.heading());
        let angle = libm::atan2f(axis.length(), before.dot(agent.heading()));
        angle > FAST_TURN * dt as f32
            && self
                .0
                .insert(agent.id(), (axis, time))
                .is_some_and(|(last, at)| last.dot(axis) < 0.0 && time - at < SOON)
    }

    /// Drops the turns that are too old to matter, so that agents which have gone take no room.
    pub fn forget_before(&mut self, time: f64) {
        self.0.retain(|_, (_, at)| time - *at < SOON);
    }
}
