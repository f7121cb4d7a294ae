use super::Simulation;
use super::state::State;
use crate::crowd::AgentId;
use crate::mind::Event;
use crate::navigation::{Plan, Route, RouteRequest};

impl Simulation {
    /// Passes waiting routes to the planner, and its answers back.
    pub(super) fn route(&mut self) {
        if !self.scratch.is_routing {
            return;
        }
        let State { agents, terrain, planner, steps, .. } = &mut self.state;
        let requests = &mut self.scratch.requests;
        requests.clear();
        for agent in &agents.all {
            for route in &agent.mind.routes {
                requests.extend(route.asked.map(|since| RouteRequest {
                    since,
                    owner: agent.id.0,
                    start: agent.position.truncate(),
                    goal: route.goal,
                    radius: agent.vehicle.radius,
                }));
            }
        }
        self.scratch.is_routing = !requests.is_empty() || planner.is_busy();
        if !self.scratch.is_routing {
            return;
        }
        planner.work(terrain, requests, self.loader.limits.route_work, |owner, goal, plan| {
            let Some(agent) = agents.get_mut(AgentId(owner)) else { return };
            let is_waiting = |route: &&mut Route| route.asked.is_some() && route.goal == goal;
            let Some(route) = agent.mind.routes.iter_mut().find(is_waiting) else { return };
            if matches!(plan, Plan::Unreachable) && !matches!(route.plan, Plan::Unreachable) {
                self.outbox.pending.push(Event::Unreachable { agent: agent.id, goal: goal.extend(0.0) });
            }
            *route = Route { goal, asked: None, plan, planned: (*steps, terrain.revision) };
            self.telemetry.routes += 1;
        });
    }
}
