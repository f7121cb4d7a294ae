//! How far an agent has got with its order.

use std::sync::Arc;

use super::AgentRef;
use crate::crowd::{ARRIVED, Agents, Arrival};
use crate::mind::Event;
use crate::navigation::Order;

/// Under this share of its top speed, a body that has chosen to stand has settled.
const SETTLED: f32 = 0.1;

pub(super) fn note_arrivals(agents: &mut Agents, events: &[Event]) {
    for event in events {
        if let Event::Emitted { agent, name, .. } = event
            && **name == *ARRIVED
            && let Some(goal) = agents.get(*agent).and_then(|agent| agents.position_of(agent.mind.target?))
            && let Some(agent) = agents.get_mut(*agent)
        {
            let distance = agent.position.distance(goal);
            agent.arrival = Some(Arc::new(Arrival { order: agent.mind.order, goal, distance }));
        }
    }
}

impl AgentRef<'_> {
    /// What has become of its order to go to its target.
    ///
    /// Only a recipe that routes, such as `go_to`, asks for a route. Without one, a target that is out of
    /// sight stays [`Pending`](Order::Pending).
    pub fn order(&self) -> Order {
        let (agent, state) = (self.agent, &self.simulation.state);
        let Some(goal) = self.target_position() else { return Order::Idle };
        let is_resting = agent.is_idle() && agent.velocity.length() <= SETTLED * agent.vehicle.max_speed;
        let is_settled = is_resting || agent.vehicle.min_speed > 0.0;
        let arrival = agent.arrival.as_ref().filter(|arrival| arrival.order == agent.mind.order);
        if arrival.is_some_and(|it| it.holds(agent.position, agent.vehicle.radius, is_settled, goal)) {
            return Order::Arrived;
        }
        agent.traveller(&self.simulation.terrain, state.steps, state.dt).outlook(&agent.mind.routes, goal)
    }
}
