//! The pass that plans routes, and puts bodies on the links that they have come to.

use glam::Vec3;

use super::scratch::Scratch;
use crate::agents::{Agent, AgentMut, Agents, Timer, Transit};
use crate::crowd::bystanders;
use crate::mind::Event;
use crate::navigation::{Aim, KeptRoute, Plan, RouteRequest};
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
        agents.for_each_mut(|agent| events.extend(board(agent, terrain, state.dt)));
    }
    let (askers, requests) = waiting_requests(agents, terrain);
    scratch.is_routing = !requests.is_empty();
    let plans = terrain.plan(&requests, work);
    let (mut answers, mut ways_round) = (Vec::new(), 0);
    for (((agent, slot), request), plan) in askers.into_iter().zip(requests).zip(plans) {
        let Some(plan) = plan else { continue };
        let mut standing = Vec::new();
        let known = agent.mind().routes[slot].bystanders();
        if (agent.avoidance().wants_way_round || !known.is_empty())
            && request.aim != Aim::Measure
            && terrain.space == Space::Plane
            && !plan.says_no_way()
            && ways_round < MOST_WAYS_ROUND
        {
            standing = bystanders((agents, &scratch.senses, terrain), agent, request.goal, known);
        }
        ways_round += usize::from(!standing.is_empty());
        let way_round = (!standing.is_empty()).then(|| terrain.plan_round(request, &standing)).flatten();
        let standing = way_round.is_some().then(|| standing.into());
        answers.push((agent.rank(), slot, way_round.unwrap_or(plan), standing));
    }
    let answered = answers.len() as u64;
    for (rank, slot, plan, bystanders) in answers {
        let agent = &mut *agents.at_mut(rank);
        let route = &mut agent.mind.routes[slot];
        if plan.says_no_way() && !route.plan.says_no_way() && route.aim != Aim::Measure {
            events.push(Event::Unreachable { agent: agent.id, goal: route.goal });
        }
        *route = KeptRoute {
            asked: None,
            plan,
            planned: state.steps,
            is_stale: false,
            sighting: None,
            bystanders,
            ..*route
        };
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

/// Starts an agent along the link that one of its routes has brought it to.
fn board(agent: &mut AgentMut, terrain: &Terrain, dt: f64) -> Option<Event> {
    let mut boarded = None;
    for slot in 0..agent.mind.routes.len() {
        if !std::mem::take(&mut agent.mind.routes[slot].is_boarding)
            || agent.body().rare.or_none().transit.is_some()
        {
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
        agent.body().rare.make_mut().transit =
            Some(Transit { link: link.name.clone(), to: landing.point, steps_left });
        boarded = Some(Event::LinkEntered { agent: agent.id, link: link.name.clone() });
    }
    boarded
}
