//! What keeps an agent from its target.

use glam::Vec3;

use crate::agents::{AgentId, CROWD, CrowdState};
use crate::navigation::Order;
use crate::simulation::AgentRef;

/// Below this share of its top speed, an agent with a body close ahead is held up by that.
const HELD_UP_SHARE: f32 = 0.1;
/// It looks this many metres for the middle of a body that it touches, which is the radius of a large vehicle.
const LARGEST_BODY: f32 = 16.0;

/// What is in an agent's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount)]
#[non_exhaustive]
pub enum Obstruction {
    /// There is no way to its target.
    NoWay,
    /// It has asked for a route, and waits for its turn at the search.
    WaitingForRoute,
    /// It waits for its turn at a link or in a crowd.
    Queueing {
        /// This one is next ahead, and is waiting too. `None` at the head of a link's queue.
        behind: Option<AgentId>,
    },
    /// A body that is in no queue stands in its way.
    Blocked {
        /// This is that body.
        by: AgentId,
    },
    /// It presses against an obstacle or an edge, and has no route round that.
    Obstacle,
}

impl<'a> AgentRef<'a> {
    /// Returns what is in its way. `None` if it is getting on, or has nowhere to go.
    pub fn obstruction(&self) -> Option<Obstruction> {
        let (agent, order) = (self.agent, self.order());
        let aim = match &order {
            _ if self.is_suspended() || agent.transit().is_some() => return None,
            Order::Arrived => return None,
            Order::Unreachable => return Some(Obstruction::NoWay),
            Order::Pending if agent.mind().routes.iter().any(|route| route.asked.is_some()) => {
                return Some(Obstruction::WaitingForRoute);
            }
            Order::Following(route) => route.corners.first().copied(),
            _ => self.target_position(),
        };
        let ahead = aim.and_then(|aim| (aim - agent.position()).try_normalize()).unwrap_or(agent.heading());
        let (is_stalled, is_queueing) = (self.stalled_for() > 0.0, self.is_queueing());
        let is_slow =
            agent.velocity().dot(ahead) < HELD_UP_SHARE * agent.vehicle().max_speed * self.speed_scale();
        if !(is_stalled || is_queueing || (is_slow && aim.is_some())) {
            return None;
        }
        match self.body_ahead(ahead) {
            Some(other) if other.is_queueing() || (is_queueing && other.is_under_way()) => {
                Some(Obstruction::Queueing { behind: Some(other.id()) })
            }
            Some(other) => Some(Obstruction::Blocked { by: other.id() }),
            None if is_queueing => Some(Obstruction::Queueing { behind: None }),
            None => {
                let feeler = agent.position() + ahead * CROWD.in_the_way_reach * agent.radius();
                self.cast(feeler, agent.radius()).filter(|_| is_stalled).map(|_| Obstruction::Obstacle)
            }
        }
    }

    fn is_queueing(&self) -> bool {
        let avoidance = self.agent.avoidance();
        avoidance.is_in_queue || avoidance.state == CrowdState::Queueing
    }

    fn is_under_way(&self) -> bool {
        self.agent.is_scripted() && matches!(self.order(), Order::Following(_))
    }

    /// Returns the body that it would meet first, among those that are close `ahead` and that it cannot pass through.
    fn body_ahead(&self, ahead: Vec3) -> Option<AgentRef<'a>> {
        let (position, radius, vehicle) = (self.position(), self.agent.radius(), self.agent.vehicle());
        let gap = |other: &AgentRef| {
            let (offset, touching) = (other.position() - position, radius + other.agent.radius());
            let is_heeded = (vehicle.solid && other.agent.vehicle().solid) || vehicle.avoid_horizon > 0.0;
            let is_close = offset.dot(ahead) > 0.0 && offset.length() < CROWD.in_the_way_reach * touching;
            (is_heeded && is_close && !other.is_spot() && !other.is_suspended())
                .then(|| offset.reject_from_normalized(ahead).length() / touching)
        };
        let near = self.simulation.agents_near(position, CROWD.in_the_way_reach * (radius + LARGEST_BODY));
        near.filter_map(|other| Some((gap(&other)?, other)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, other)| other)
    }
}
