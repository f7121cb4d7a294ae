//! How far an agent has got with its order.

use std::borrow::Cow;

use crate::navigation::Order;
use crate::simulation::AgentRef;

/// Under this share of its top speed, a body that has chosen to stand has settled.
const SETTLED: f32 = 0.1;
/// How far a body that cannot stop goes before it is back over its goal, in turning radii.
const CIRCLING: f32 = 6.0;

impl AgentRef<'_> {
    /// Returns what has become of its order to go to its target.
    ///
    /// Only a recipe that routes, such as `go_to`, asks for a route. Without one, a target that is out of
    /// sight stays [`Pending`](Order::Pending).
    pub fn order(&self) -> Order {
        let (agent, state) = (self.agent, &self.simulation.state);
        let Some(goal) = self.target_position() else { return Order::Idle };
        let is_resting = agent.is_idle() && agent.velocity().length() <= SETTLED * agent.vehicle().max_speed;
        let vehicle = agent.vehicle();
        let turning_radius =
            vehicle.turning_radius.max(vehicle.max_speed.powi(2) * vehicle.mass / vehicle.max_force);
        let settled_within =
            if vehicle.min_speed > 0.0 { Some(CIRCLING * turning_radius) } else { is_resting.then_some(0.0) };
        let arrival = agent.details().arrival.as_ref().filter(|arrival| arrival.order == agent.mind().order);
        if arrival.is_some_and(|it| it.holds(agent.position(), vehicle.radius, settled_within, goal)) {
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
                .for_each(|it| it.notice(alterations, agent.position(), vehicle.radius, terrain));
        }
        agent.route_follower(terrain, state.steps, state.dt).outlook(&routes, goal)
    }
}
