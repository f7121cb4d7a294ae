//! How far an agent has got with its order.

use std::borrow::Cow;

use crate::navigation::Order;
use crate::simulation::AgentRef;

impl AgentRef<'_> {
    /// Returns what has become of its order to go to its target.
    ///
    /// Only a recipe that routes, such as `go_to`, asks for a route. Without one, a target that is out of
    /// sight stays [`Pending`](Order::Pending).
    pub fn order(&self) -> Order {
        let (agent, state) = (self.agent, &self.simulation.state);
        let Some(goal) = self.target_position() else { return Order::Idle };
        if agent.has_arrived(agent.mind().order, goal) {
            return Order::Arrived;
        }
        let goal = state.agents.destination(goal, agent.mind().target);
        // It has yet to notice what has changed since the last step.
        let (terrain, alterations) = (&self.simulation.terrain, &state.planning.alterations);
        let shared = || terrain.route_of_chaser(agent.position(), goal, agent.radius(), state.agents.count());
        if let Some(route) = agent.mind().reads_field.then(shared).flatten() {
            return Order::Following(route);
        }
        let mut routes = Cow::Borrowed(&agent.mind().routes[..]);
        if !alterations.is_empty() {
            routes
                .to_mut()
                .iter_mut()
                .for_each(|it| it.notice(alterations, agent.position(), agent.radius(), terrain));
        }
        agent.route_follower(terrain, state.steps, state.dt).outlook(&routes, goal)
    }
}
