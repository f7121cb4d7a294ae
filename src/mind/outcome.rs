//! How an agent's order has ended, as its scripts are told.

use super::turn::Turn;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OrderOutcome {
    Arrived,
    Unreachable,
    Stalled,
}

impl OrderOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Arrived => "arrived",
            Self::Unreachable => "unreachable",
            Self::Stalled => "stalled",
        }
    }
}

impl Turn<'_> {
    /// Returns `None` if it has no target, or is still on its way.
    pub fn outcome(&self) -> Option<OrderOutcome> {
        let (agent, mind) = (self.agent(), self.mind());
        let Some(goal) = self.world.agents.position_of(mind.target?) else {
            return Some(OrderOutcome::Unreachable);
        };
        if agent.has_arrived(mind.order, goal) && (mind.has_just_arrived || agent.stands_at_arrival(goal)) {
            Some(OrderOutcome::Arrived)
        } else if mind.routes.iter().any(|route| route.refuses(agent.position(), goal)) {
            Some(OrderOutcome::Unreachable)
        } else {
            (agent.progress().is_stalled() && mind.order == agent.mind().order)
                .then_some(OrderOutcome::Stalled)
        }
    }
}
