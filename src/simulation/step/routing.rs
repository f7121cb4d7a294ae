//! The pass that plans routes. It first lets bodies board their links.

use super::boarding::board;
use super::scratch::Scratch;
use crate::agents::{Agent, AgentId, Agents};
use crate::crowd::bystanders;
use crate::mind::Event;
use crate::navigation::{Aim, Answer, KeptRoute, Plan, Planner, RouteRequest};
use crate::simulation::cached_terrain::CachedTerrain;
use crate::simulation::state::State;
use crate::space::{ObstacleId, Space};

/// Searches round other bodies that may be made in one step. Each must mesh the ground afresh.
const MOST_WAYS_ROUND: usize = 2;
/// Such a search may do this much work whatever the budget, which is enough for a way round a large building.
const LEAST_WAY_ROUND_WORK: usize = 10_000;
/// A body that has waited this many seconds for a route sets off without it. A player would see a longer wait.
const LONGEST_STANDING: f64 = 0.09;

/// What the pass has come to.
#[derive(Default)]
pub(super) struct Routed {
    pub answered: u64,
    /// These obstacles keep moving, and agents cannot go round them.
    pub blocking: Vec<ObstacleId>,
}

/// Passes waiting routes to the planner, which may do so much `work`, and its answers back.
pub(super) fn route(
    state: &mut State,
    terrain: &mut CachedTerrain,
    scratch: &mut Scratch,
    events: &mut Vec<Event>,
    work: usize,
) -> Routed {
    if !scratch.is_routing && state.planning.paused.is_none() {
        return Routed::default();
    }
    if !terrain.links.is_empty() {
        board(&mut state.agents, &scratch.senses, terrain, state.dt, events);
    }
    let blocking =
        if terrain.obstacles.moving().count() > 0 { take_blocking(&mut state.agents) } else { Vec::new() };
    let mut delivery = Delivery {
        scratch,
        events,
        most_work: (work / MOST_WAYS_ROUND).max(LEAST_WAY_ROUND_WORK),
        ways_round: 0,
        answered: 0,
    };
    let mut budget = Planner::budget(&state.planning, terrain, work);
    budget -= set_off(state, terrain, budget / 2);
    let (ground, planner) = terrain.with_planner();
    for answer in planner.resume(ground, &mut state.planning, &mut budget) {
        delivery.deliver(state, terrain, answer);
    }
    let mut is_routing = true;
    if state.planning.paused.is_none() && budget > 0 {
        let (ground, planner) = terrain.with_planner();
        let will_have_field = delivery.scratch.chases.newly_formed(&state.agents, ground);
        is_routing = false;
        let waiting = state.agents.awake_by_id(is_waiting).inspect(|_| is_routing = true);
        let requests: Vec<_> =
            waiting.filter(|&it| !will_have_field(it)).flat_map(waiting_requests).collect();
        for answer in planner.work(ground, &mut state.planning, &requests, &mut budget) {
            delivery.deliver(state, terrain, answer);
        }
    }
    let answered = delivery.answered;
    scratch.is_routing = is_routing;
    Routed { answered, blocking }
}

/// Gives a first corner to each that has long waited for its first plan, as far as `budget` goes. Returns the work done.
fn set_off(state: &mut State, terrain: &mut CachedTerrain, budget: usize) -> usize {
    if terrain.space != Space::Plane {
        return 0;
    }
    let (steps, dt) = (state.steps, state.dt);
    let has_long_waited = |route: &KeptRoute| {
        matches!(route.plan, Plan::Unknown)
            && route.aim != Aim::Measure
            && route.asked.is_some_and(|asked| steps.saturating_sub(asked) as f64 * dt >= LONGEST_STANDING)
    };
    let (mut corners, mut left, (ground, planner)) = (Vec::new(), budget, terrain.with_planner());
    for agent in state.agents.awake_by_id(|agent| agent.intent().awaits_first_plan && agent.is_on_foot()) {
        for (slot, route) in agent.mind().routes.iter().enumerate().filter(|it| has_long_waited(it.1)) {
            if left > 0 {
                let corner =
                    planner.first_corner(ground, &mut state.planning, request(agent, route), &mut left);
                corners.push((agent.rank(), slot, corner));
            }
        }
    }
    for (rank, slot, corner) in corners {
        state.agents.at_mut(rank).mind.routes[slot].plan = Plan::Begun(corner);
    }
    budget - left
}

fn take_blocking(agents: &mut Agents) -> Vec<ObstacleId> {
    let mut blocking = Vec::new();
    for rank in 0..agents.awake_count() as u32 {
        if agents.at(rank).intent().is_blocked {
            blocking.extend(agents.at_mut(rank).mind.routes.iter_mut().filter_map(|it| it.blocked_by.take()));
        }
    }
    blocking.sort_unstable();
    blocking.dedup();
    blocking
}

/// A suspended agent has nowhere to start from yet.
fn is_waiting(agent: Agent) -> bool {
    agent.intent().awaits_route && !agent.motion().is_suspended
}

fn waiting_requests(agent: Agent<'_>) -> impl Iterator<Item = RouteRequest<'_>> {
    let waiting = agent.mind().routes.iter().filter(|route| route.asked.is_some());
    waiting.map(move |route| request(agent, route))
}

fn request<'a>(agent: Agent<'a>, route: &KeptRoute) -> RouteRequest<'a> {
    RouteRequest {
        since: route.asked.unwrap_or_default(),
        sees_no_corner: matches!(route.plan, Plan::Begun(None)),
        ..agent.route_request(route.goal, route.aim)
    }
}

/// Gives agents the planner's answers.
struct Delivery<'a> {
    scratch: &'a Scratch,
    events: &'a mut Vec<Event>,
    /// A search round other bodies may do this much work.
    most_work: usize,
    ways_round: usize,
    answered: u64,
}

impl Delivery<'_> {
    /// An answer that has taken some steps may no longer be wanted.
    fn deliver(
        &mut self,
        state: &mut State,
        terrain: &mut CachedTerrain,
        Answer { traveller, goal, plan }: Answer,
    ) {
        let Some(agent) = state.agents.get(AgentId(traveller.asker)).filter(|it| !it.motion().is_suspended)
        else {
            return;
        };
        let is_for_it =
            |route: &KeptRoute| route.asked.is_some() && (route.goal, route.aim) == (goal, traveller.aim);
        let Some(slot) = agent.mind().routes.iter().position(is_for_it) else { return };
        let old = &agent.mind().routes[slot];
        let needs_way_round = (agent.avoidance().wants_way_round || !old.bystanders().is_empty())
            && old.aim != Aim::Measure
            && terrain.space == Space::Plane
            && !plan.says_no_way();
        let is_over_budget = self.ways_round == MOST_WAYS_ROUND;
        if needs_way_round && is_over_budget && !old.bystanders().is_empty() {
            // It asks again in the next step.
            return;
        }
        // The body may have been put elsewhere while it waited.
        let has_left = traveller.start.distance(request(agent, old).start)
            > agent.radius() + agent.limits().unscaled_speed;
        if has_left && plan.says_no_way() {
            return;
        }
        let (asked, planned, sighting) = (None, state.steps, None);
        let mut new =
            KeptRoute { asked, plan, planned, is_stale: has_left, sighting, bystanders: None, ..*old };
        let find_standing =
            || bystanders((&state.agents, &self.scratch.senses, terrain), agent, goal, old, !is_over_budget);
        let standing = if needs_way_round { find_standing() } else { Vec::new() };
        if is_over_budget && !standing.is_empty() {
            // The bystanders mark it as wanting a way round when it asks again.
            new = KeptRoute { asked: old.asked, bystanders: Some(standing.into()), ..new };
        } else if !standing.is_empty() {
            self.ways_round += 1;
            let (ground, planner) = terrain.with_planner();
            if let Some(plan) = planner.plan_round(ground, request(agent, old), &standing, self.most_work) {
                new = KeptRoute { plan, bystanders: Some(standing.into()), ..new };
            }
        }
        if new.plan.says_no_way() && !old.plan.says_no_way() && old.aim != Aim::Measure {
            self.events.push(Event::Unreachable { agent: agent.id(), goal });
        }
        self.answered += u64::from(new.asked.is_none());
        let rank = agent.rank();
        state.agents.at_mut(rank).mind.routes[slot] = new;
    }
}
