//! The pass that plans routes, and puts bodies on the links that they have come to.

use glam::Vec3;

use crate::agents::{Agent, Timer, Transit};
use crate::crowd::bystanders;
use crate::mind::Event;
use crate::navigation::{Aim, KeptRoute, Plan, RouteRequest};
use crate::simulation::Simulation;
use crate::simulation::state::State;
use crate::space::{Space, Sweeper, Terrain};

/// Searches round other bodies that may be made in one step. Each must mesh the ground afresh.
const MOST_WAYS_ROUND: usize = 2;

impl Simulation {
    /// Passes waiting routes to the planner, and its answers back.
    pub(in crate::simulation) fn route(&mut self) {
        if !self.scratch.is_routing {
            return;
        }
        let (State { agents, steps, dt, .. }, terrain) = (&mut self.state, &mut self.terrain);
        if !terrain.links.is_empty() {
            self.outbox.pending.extend(agents.all.iter_mut().filter_map(|agent| board(agent, terrain, *dt)));
        }
        let (mut requests, mut askers) = (Vec::new(), Vec::new());
        for (index, agent) in agents.all.iter().enumerate() {
            for (slot, route) in agent.mind.routes.iter().enumerate() {
                let Some(since) = route.asked else { continue };
                askers.push((index, slot));
                requests.push(RouteRequest {
                    since,
                    start: departure(agent, terrain),
                    goal: route.goal,
                    aim: route.aim,
                    radius: agent.vehicle.radius,
                    max_speed: agent.vehicle.max_speed,
                    access: agent.access(),
                });
            }
        }
        self.scratch.is_routing = !requests.is_empty();
        let plans = terrain.plan(&requests, self.loader.limits.route_work);
        let (mut answers, mut ways_round) = (Vec::new(), 0);
        for (((index, slot), request), plan) in askers.into_iter().zip(requests).zip(plans) {
            let Some(plan) = plan else { continue };
            let (agent, mut standing) = (&agents.all[index], Vec::new());
            let known = agent.mind.routes[slot].bystanders();
            if (agent.avoidance.is_balked || !known.is_empty())
                && request.aim != Aim::Measure
                && terrain.space == Space::Plane
                && !plan.says_no_way()
                && ways_round < MOST_WAYS_ROUND
            {
                standing =
                    bystanders((&agents.all, &self.scratch.senses, terrain), index, request.goal, known);
            }
            ways_round += usize::from(!standing.is_empty());
            let way_round = (!standing.is_empty()).then(|| terrain.plan_round(request, &standing)).flatten();
            let standing = way_round.is_some().then(|| standing.into());
            answers.push((index, slot, way_round.unwrap_or(plan), standing));
        }
        for (index, slot, plan, bystanders) in answers {
            let agent = &mut agents.all[index];
            let route = &mut agent.mind.routes[slot];
            if plan.says_no_way() && !route.plan.says_no_way() && route.aim != Aim::Measure {
                self.outbox.pending.push(Event::Unreachable { agent: agent.id, goal: route.goal });
            }
            *route = KeptRoute {
                asked: None,
                plan,
                planned: *steps,
                is_stale: false,
                sighting: None,
                bystanders,
                ..*route
            };
            self.telemetry.routes += 1;
        }
    }
}

/// Where an agent will next be free to walk: at the end of its link, or outside what it has been put in.
fn departure(agent: &Agent, terrain: &Terrain) -> Vec3 {
    let freed =
        || Sweeper::default().put_outside(terrain, agent.position, agent.vehicle.radius, agent.access());
    let landing = agent.transit.as_ref().map(|transit| transit.to);
    landing.or_else(|| agent.placed.then(freed)?).unwrap_or(agent.position)
}

/// Starts an agent along the link that one of its routes has brought it to.
fn board(agent: &mut Agent, terrain: &Terrain, dt: f64) -> Option<Event> {
    let mut boarded = None;
    for slot in 0..agent.mind.routes.len() {
        if !std::mem::take(&mut agent.mind.routes[slot].is_boarding) || agent.transit.is_some() {
            continue;
        }
        let [entry, landing, ..] = *agent.mind.routes[slot].plan.ahead() else { continue };
        let link = entry.link.and_then(|id| terrain.links.all().get(&id));
        // The plan may be older than the agent's tags.
        let Some(link) = link.filter(|link| link.carries(agent.access(), 0)) else { continue };
        if let Plan::Found { corners, next, .. } = &mut agent.mind.routes[slot].plan {
            *next = (*next + 2).min(corners.len() - 1);
        }
        let steps_left = Timer::steps_in(link.seconds.into(), dt).max(1);
        agent.transit = Some(Box::new(Transit { link: link.name.clone(), to: landing.point, steps_left }));
        boarded = Some(Event::LinkEntered { agent: agent.id, link: link.name.clone() });
    }
    boarded
}
