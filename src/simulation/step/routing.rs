//! The pass that plans routes. It first lets bodies board their links.

use glam::Vec3;

use super::boarding::board;
use super::scratch::Scratch;
use crate::agents::{Agent, Agents};
use crate::crowd::bystanders;
use crate::mind::Event;
use crate::navigation::{Aim, KeptRoute, RouteRequest};
use crate::simulation::cached_terrain::CachedTerrain;
use crate::simulation::state::State;
use crate::space::{Space, Sweeper, Terrain};

/// Searches round other bodies that may be made in one step. Each must mesh the ground afresh.
const MOST_WAYS_ROUND: usize = 2;

/// Passes waiting routes to the planner, which may do so much `work`, and its answers back. Returns how many it
/// answered.
pub(super) fn route(
    state: &mut State,
    terrain: &mut CachedTerrain,
    scratch: &mut Scratch,
    events: &mut Vec<Event>,
    work: usize,
) -> u64 {
    if !scratch.is_routing {
        return 0;
    }
    let agents = &mut state.agents;
    if !terrain.links.is_empty() {
        board(agents, &scratch.senses, terrain, state.dt, events);
    }
    let (askers, requests) = waiting_requests(agents, terrain);
    scratch.is_routing = !requests.is_empty();
    let plans = terrain.plan(&requests, work);
    let mut planned: Vec<_> = askers.into_iter().zip(requests).zip(plans).collect();
    // Those that have waited longest are the first to get a way round.
    planned.sort_by_key(|((_, request), _)| request.since);
    let (mut answers, mut ways_round) = (Vec::new(), 0);
    for (((agent, slot), request), plan) in planned {
        let Some(plan) = plan else { continue };
        let old = &agent.mind().routes[slot];
        let needs_way_round = (agent.avoidance().wants_way_round || !old.bystanders().is_empty())
            && request.aim != Aim::Measure
            && terrain.space == Space::Plane
            && !plan.says_no_way();
        let mut new = KeptRoute {
            asked: None,
            plan,
            planned: state.steps,
            is_stale: false,
            sighting: None,
            bystanders: None,
            ..*old
        };
        let find_standing = || bystanders((agents, &scratch.senses, terrain), agent, request.goal, old);
        let is_over_budget = ways_round == MOST_WAYS_ROUND;
        if needs_way_round && is_over_budget && !old.bystanders().is_empty() {
            // It asks again in the next step.
            continue;
        }
        let standing = if needs_way_round { find_standing() } else { Vec::new() };
        if is_over_budget && !standing.is_empty() {
            // The bystanders mark it as wanting a way round when it asks again.
            new = KeptRoute { asked: old.asked, bystanders: Some(standing.into()), ..new };
        } else if !standing.is_empty() {
            ways_round += 1;
            if let Some(plan) = terrain.plan_round(request, &standing) {
                new = KeptRoute { plan, bystanders: Some(standing.into()), ..new };
            }
        }
        if new.plan.says_no_way() && !old.plan.says_no_way() && old.aim != Aim::Measure {
            events.push(Event::Unreachable { agent: agent.id(), goal: old.goal });
        }
        answers.push((agent.rank(), slot, new));
    }
    let answered = answers.len() as u64;
    for (rank, slot, route) in answers {
        agents.at_mut(rank).mind.routes[slot] = route;
    }
    answered
}

/// They come in order of id, with the agent that asks and which of its routes it asks for.
fn waiting_requests<'a>(
    agents: &'a Agents,
    terrain: &Terrain,
) -> (Vec<(Agent<'a>, usize)>, Vec<RouteRequest<'a>>) {
    let (mut askers, mut requests) = (Vec::new(), Vec::new());
    for agent in agents.living() {
        for (slot, route) in agent.mind().routes.iter().enumerate() {
            let Some(since) = route.asked else { continue };
            askers.push((agent, slot));
            requests.push(RouteRequest {
                since,
                start: departure(agent, terrain),
                goal: route.goal,
                aim: route.aim,
                radius: agent.radius(),
                max_speed: agent.vehicle().max_speed,
                access: agent.access(),
            });
        }
    }
    (askers, requests)
}

/// Returns where an agent will next be free to walk: at the end of its link, or outside what it has been put in.
fn departure(agent: Agent, terrain: &Terrain) -> Vec3 {
    let freed = || Sweeper::default().put_outside(terrain, agent.position(), agent.radius(), agent.access());
    let landing = agent.transit().map(|transit| transit.to);
    landing.or_else(|| agent.motion().is_placed.then(freed)?).unwrap_or(agent.position())
}
