//! From the simulation to a save.

use glam::Vec3;

use super::ground::{capture_path, capture_terrain};
use super::planning::{capture_aim, capture_planning};
use super::v4;
use super::values::{capture_record, capture_value};
use crate::agents::{
    Agent, Arrival, AvoidanceState, Bid, BodyRow, Claim, Course, Details, Headway, Individual, Journey,
    Manoeuvre, Mind, Motion, Pace, PreviousPose, Progress, RareMotion, RareState, Record, Stop, Stride,
    Subject, Timer, Transit, Wait,
};
use crate::mind::Message;
use crate::motion::Gear;
use crate::navigation::{Corner, KeptRoute, Plan, Sighting};
use crate::program::Program;
use crate::simulation::active_program::SwitchedOff;
use crate::simulation::state::{LastMove, State};
use crate::space::Layout;

/// Lists only the roles in use, in the order that they are met.
struct Roles<'a> {
    program: &'a Program,
    numbers: Vec<Option<u32>>,
    listed: Vec<v4::Role>,
}

/// Says whether a plan that has been found is captured with its corners.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Corners {
    Listed,
    LeftOut,
}

impl Roles<'_> {
    fn number(&mut self, role: u32) -> u32 {
        *self.numbers[role as usize].get_or_insert_with(|| {
            let role = self.program.role(role);
            let behaviour = self.program.behaviour(role.behaviour).name.clone();
            self.listed.push(v4::Role { behaviour, state: role.state.clone() });
            self.listed.len() as u32 - 1
        })
    }
}

/// Hands each of `agents` to `take`, and returns the roles that they name. The hash then never holds the whole crowd.
pub(super) fn capture_agents<'a>(
    agents: impl Iterator<Item = Agent<'a>>,
    program: &Program,
    corners: Corners,
    mut take: impl FnMut(Agent<'a>, v4::Agent),
) -> Vec<v4::Role> {
    let mut roles = Roles { program, numbers: vec![None; program.roles.len()], listed: Vec::new() };
    agents.for_each(|living| take(living, agent(living, &mut roles, corners)));
    roles.listed
}

pub(in crate::simulation) fn capture_whole(
    state: &State,
    program: &Program,
    layout: &Layout,
    switched_off: Option<SwitchedOff>,
) -> v4::Save {
    let mut agents = Vec::with_capacity(state.agents.count());
    let roles =
        capture_agents(state.agents.living(), program, Corners::Listed, |_, agent| agents.push(agent));
    v4::Save { agents, roles, terrain: capture_terrain(layout), ..capture(state, switched_off) }
}

/// Returns all but the terrain, the agents and their roles.
pub(super) fn capture(state: &State, switched_off: Option<SwitchedOff>) -> v4::Save {
    v4::Save {
        dt: state.dt,
        seed: state.seed,
        steps: state.steps,
        cell: state.cell,
        terrain: v4::Terrain::default(),
        vars: capture_record(&state.vars),
        teams: state.teams.0.iter().map(|(name, record)| (name.clone(), capture_record(record))).collect(),
        roles: Vec::new(),
        agents: Vec::new(),
        next_agent: state.agents.next_id,
        mail: state.mail.iter().map(message).collect(),
        emitted: state.emitted.clone().into_iter().collect(),
        planning: capture_planning(&state.planning),
        moved_obstacles: state
            .moved_obstacles
            .iter()
            .map(|(id, &LastMove { step, blocked_at })| (id.0, step, blocked_at.map(Into::into)))
            .collect(),
        origin: v4::Origin::default(),
        switched_off: switched_off
            .map(|off| v4::SwitchedOff { fingerprint: off.fingerprint, sites: off.keys }),
    }
}

/// Every row is taken apart in full, so that a new field cannot be left out of a save by mistake.
fn agent(agent: Agent, roles: &mut Roles, corners: Corners) -> v4::Agent {
    let Details {
        id,
        vehicle,
        game_speed,
        arrival,
        is_offspring,
        mind: own_mind,
        record,
        individual: own_individual,
        last_thought,
        corrections,
        user_data,
        // These follow from the role, or from where the agent is.
        behaviour: _,
        behaviour_access: _,
        is_scripted: _,
        region_speed: _,
    } = agent.details();
    let BodyRow {
        motion,
        previous,
        remainder,
        desired,
        progress: own_progress,
        avoidance: own_avoidance,
        rare,
    } = agent.body_row();
    // Each step works out afresh who is suspended.
    let Motion { position, velocity, heading, is_placed, pace, is_groundless, is_suspended: _ } = motion;
    let PreviousPose { position: previous_position, heading: previous_heading } = previous;
    let &RareMotion { slide, transit: ref own_transit, manoeuvre, up, previous_up, stride } = rare.or_none();
    let ups = [up, previous_up];
    v4::Agent {
        role: roles.number(own_mind.role),
        radius: vehicle.radius,
        id: id.0,
        position: position.into(),
        velocity: velocity.into(),
        slide: slide.is_moving().then(|| slide.0.into()),
        transit: own_transit.as_ref().map(|own| Box::new(transit(own))),
        heading: heading.into(),
        placed: is_placed,
        is_offspring: *is_offspring,
        mind: mind(own_mind, record, roles, corners),
        individual: own_individual.unless_default().map(|own| Box::new(individual(own))),
        last_thought: *last_thought,
        progress: progress(own_progress),
        windows_to_reminder: own_progress.windows_to_reminder,
        avoidance: avoidance(own_avoidance, manoeuvre),
        up: (ups != [Vec3::Z; 2]).then(|| Box::new(ups.map(Into::into))),
        previous_position: previous_position.into(),
        previous_heading: previous_heading.into(),
        corrections: *corrections,
        desired_velocity: desired.into(),
        user_data: *user_data,
        pace: match pace {
            Pace::Near => v4::Pace::Near,
            Pace::Thinking | Pace::Steering | Pace::Striding => {
                v4::Pace::Far(stride.map(|Stride { end, heading, until, period }| {
                    v4::Stride { end: end.into(), heading: heading.into(), until, period }.into()
                }))
            }
            Pace::Drowsy => v4::Pace::Drowsy,
            Pace::Asleep => v4::Pace::Asleep,
        },
        is_groundless,
        remainder: (remainder != Vec3::ZERO).then(|| remainder.into()),
        game_speed: Some(*game_speed).filter(|&speed| speed != 1.0),
        arrival: arrival.as_deref().map(|&Arrival { order, goal, distance }| v4::Arrival {
            order,
            goal: goal.into(),
            distance,
        }),
    }
}

fn transit(&Transit { ref link, place_on, to, steps, steps_left, arc, is_manual }: &Transit) -> v4::Transit {
    let place_on = place_on.map(|id| id.0);
    v4::Transit { link: link.clone(), to: to.into(), steps_left, steps, place_on, arc, is_manual }
}

fn journey(&Journey { scope, stop, wait, headway }: &Journey) -> v4::Journey {
    v4::Journey {
        scope: scope.0,
        stop: stop.map(|Stop { goal, distance, leash, reported_for }| v4::Stop {
            goal: goal.into(),
            distance,
            leash,
            reported_for,
        }),
        wait: wait.map(|Wait { left, since }| (left, since)),
        headway: headway.map(|Headway { goal, nearest, farthest, travelled, reviewed, circles_until }| {
            v4::Headway { goal: goal.into(), nearest, farthest, travelled, reviewed, circles_until }
        }),
    }
}

fn progress(
    Progress { anchor, wished, elapsed, stalled_for, lingering, post, windows_to_reminder: _ }: Progress,
) -> v4::Progress {
    v4::Progress {
        anchor: anchor.into(),
        wished,
        elapsed,
        stalled_for,
        stall_anchor: lingering.stall_anchor.into(),
        owed: lingering.owed.into(),
        sought: lingering.sought,
        lingered: lingering.seconds,
        post: post.map(Into::into),
    }
}

/// The state is left out, because each step chooses it afresh from the rest.
fn avoidance(
    AvoidanceState { reach, detour, remaining, wants_way_round, is_in_queue, gear, state: _ }: AvoidanceState,
    Manoeuvre { legs, done, order }: Manoeuvre,
) -> v4::AvoidanceState {
    let gear = match gear {
        Gear::Ahead => v4::Gear::Ahead,
        Gear::Swinging => v4::Gear::Swinging,
        Gear::Backing => v4::Gear::Backing,
    };
    let manoeuvre = (legs, done, order);
    v4::AvoidanceState { reach, detour, remaining, wants_way_round, is_in_queue, gear, manoeuvre }
}

fn individual(Individual { team, label, settings, .. }: &Individual) -> v4::Individual {
    let settings = settings.iter().map(|(key, value)| (key.clone(), capture_value(value))).collect();
    v4::Individual { team: team.clone(), label: label.clone(), settings }
}

fn mind(mind: &Mind, record: &Record, roles: &mut Roles, corners: Corners) -> v4::Mind {
    let &Mind {
        role: _,
        ref stays,
        speed_scale,
        target,
        order,
        facing,
        ref path,
        ref routes,
        reads_field,
        has_just_arrived,
        ref journeys,
        rare: ref own_rare,
    } = mind;
    v4::Mind {
        stays: timers(stays, roles),
        speed_scale,
        target: target.map(Into::into),
        order,
        facing: facing.map(Into::into),
        path: path.as_ref().map(|course| match course {
            Course::Named(name) => v4::Course::Named(name.clone()),
            Course::Own(track) => v4::Course::Own(capture_path(&track.path)),
        }),
        routes: routes.iter().map(|it| route(it, corners)).collect(),
        reads_field,
        has_just_arrived,
        journeys: journeys.iter().map(journey).collect(),
        record: capture_record(record),
        rare: own_rare.unless_default().map(|own| Box::new(rare(own, roles))),
    }
}

fn timers(timers: &[Timer], roles: &mut Roles) -> Vec<v4::Timer> {
    let timer = |timer: &Timer| v4::Timer {
        role: roles.number(timer.role),
        since: timer.since,
        drawn: timer.drawn(),
    };
    timers.iter().map(timer).collect()
}

fn rare(rare: &RareState, roles: &mut Roles) -> v4::RareState {
    // No agent is left admitted when a step ends.
    let RareState {
        cooldowns,
        bookmarks,
        claims: held,
        bids,
        awaited,
        tags,
        spacing,
        is_admitted: _,
        forced_state,
    } = rare;
    v4::RareState {
        cooldowns: timers(cooldowns, roles),
        bookmarks: bookmarks.iter().map(|it| (roles.number(it.role), it.spent, it.drawn)).collect(),
        claims: claims(held, roles),
        bids: bids.iter().map(|own| bid(own, roles)).collect(),
        awaited: awaited.map(|role| roles.number(role)),
        tags: tags.clone(),
        spacing: *spacing,
        forced_state: forced_state.clone(),
    }
}

fn claims(claims: &[Claim], roles: &mut Roles) -> Vec<v4::Claim> {
    let claim = |claim: &Claim| v4::Claim {
        role: roles.number(claim.role),
        subject: match &claim.subject {
            Subject::Agent(id) => v4::Subject::Agent(id.0),
            Subject::Text(text) => v4::Subject::Text(text.clone()),
        },
        name: claim.name.clone(),
        places: claim.places,
    };
    claims.iter().map(claim).collect()
}

fn bid(bid: &Bid, roles: &mut Roles) -> v4::Bid {
    let &Bid { since, renewed, depth, .. } = bid;
    v4::Bid { role: roles.number(bid.role), claims: claims(&bid.claims, roles), since, renewed, depth }
}

fn route(route: &KeptRoute, wanted: Corners) -> v4::Route {
    let plan = match &route.plan {
        Plan::Unknown => v4::Plan::Unknown,
        // A whole plan has at least two corners.
        &Plan::Begun(corner) => {
            let corners =
                Vec::from_iter(corner.map(|it| v4::Corner { point: it.into(), left: 0.0, link: None }));
            v4::Plan::Found { corners, next: 0, falls_short: false }
        }
        Plan::Unreachable => v4::Plan::Unreachable,
        &Plan::Found { ref corners, next, falls_short } => {
            let corner = |&Corner { point, left, link }| v4::Corner {
                point: point.into(),
                left,
                link: link.map(|id| id.0),
            };
            let corners = if wanted == Corners::Listed { &corners[..] } else { &[] };
            v4::Plan::Found { corners: corners.iter().map(corner).collect(), next: next as u64, falls_short }
        }
    };
    let aim = capture_aim(route.aim);
    let KeptRoute { asked, planned, is_stale, .. } = *route;
    let sighting = route.sighting.map(|Sighting { from, goal, is_direct }| v4::Sighting {
        from: from.into(),
        goal: goal.into(),
        is_direct,
    });
    let bystanders = route.bystanders().iter().map(|it| (it.position.into(), it.radius)).collect();
    v4::Route { goal: route.goal.into(), aim, asked, plan, planned, is_stale, sighting, bystanders }
}

fn message(message: &Message) -> v4::Message {
    v4::Message {
        to: message.to.0,
        sender: message.sender.map(|sender| sender.0),
        name: message.name.clone(),
        value: message.value.as_ref().map(capture_value),
    }
}
