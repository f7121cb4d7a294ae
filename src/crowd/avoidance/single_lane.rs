//! Which of two vehicles backs out, when they meet where there is no room to pass.

use glam::Vec2;

use super::hold_up::HoldUp;
use super::limits::RESTING;
use crate::agents::{Agent, CROWD};
use crate::crowd::RightOfWay;

impl HoldUp<'_> {
    /// Returns whether the agent must reverse for an oncoming vehicle. Those behind it come to the same answer.
    pub fn must_back_out(&self) -> bool {
        let (agent, own) = (self.agent, self.own);
        if own.is_idle || agent.vehicle().reverse_speed == 0.0 || self.context.terrain.is_open() {
            return false;
        }
        let is_reversing = agent.velocity().dot(agent.heading()) < -RESTING;
        let reach = if is_reversing { CROWD.backing_end } else { CROWD.backing_start };
        let (way, mut own_convoy) = (own.wished.normalize_or_zero(), 0.0);
        for &neighbour in self.nearest {
            let (other, theirs) =
                (self.context.agents.at(neighbour), self.context.body_and_right_of_way(neighbour).1);
            let (offset, touching) =
                ((other.position() - agent.position()).truncate(), other.radius() + agent.radius());
            let is_ahead = offset.dot(way) > 0.0 && offset.perp_dot(way).abs() < touching;
            if !is_ahead
                || theirs.is_idle
                || !other.limits().has_turning_circle
                || !own.is_hindered_by(theirs)
            {
                continue;
            }
            if theirs.wished.dot(way) > 0.0 {
                own_convoy += CROWD.in_the_way_reach * touching;
            } else if offset.length() - own_convoy < reach * touching {
                return self.is_in_lane(other, theirs.wished, touching)
                    && (!self.is_in_lane(agent, way, touching) || self.loses_to(other, theirs));
            }
        }
        false
    }

    /// Returns whether the walls beside `vehicle` leave no room for two whose radii add up to `touching`.
    fn is_in_lane(&self, vehicle: Agent, way: Vec2, touching: f32) -> bool {
        self.context.terrain.is_narrower_than(2.0 * touching, vehicle.position(), way, vehicle.access())
    }

    /// Between equals the compass decides, and not an id, so that all who go one way decide alike.
    fn loses_to(&self, other: Agent, theirs: &RightOfWay) -> bool {
        let bearing =
            (self.own.wished.normalize_or_zero() - theirs.wished.normalize_or_zero()).dot(TIE_BREAK);
        other.vehicle().reverse_speed == 0.0
            || self.own.precedence(theirs).then(bearing.total_cmp(&0.0)).is_lt()
    }
}

/// The vehicle that goes more this way has the lane. Few lanes lie square across it.
const TIE_BREAK: Vec2 = Vec2::new(0.93, 0.37);
