//! From the simulation to a save.

use glam::Vec3;

use super::v2;
use super::values::{capture_record, capture_value};
use crate::crowd::{Agent, Bid, Claim, Course, Individual, Mind, Subject, Target, Ties, Timer};
use crate::mind::Message;
use crate::navigation::{Job, Plan, Route, SavedPlanner};
use crate::program::Program;
use crate::simulation::minds::Minds;
use crate::simulation::state::State;
use crate::space::{Bounds, Edge, FlowField, Obstacle, Path, Space, Terrain};

/// Lists only the roles in use, in the order that they are met.
struct Roles<'a> {
    program: &'a Program,
    numbers: Vec<Option<u32>>,
    listed: Vec<v2::Role>,
}

impl Roles<'_> {
    fn number(&mut self, role: u32) -> u32 {
        *self.numbers[role as usize].get_or_insert_with(|| {
            let role = self.program.role(role);
            let behaviour = self.program.behaviour(role.behaviour).name.clone();
            self.listed.push(v2::Role { behaviour, state: role.state.clone() });
            self.listed.len() as u32 - 1
        })
    }
}

pub(super) fn capture(state: &State, minds: &Minds) -> v2::Save {
    let program = &minds.program;
    let mut roles = Roles { program, numbers: vec![None; program.roles.len()], listed: Vec::new() };
    let agents = state.agents.living().map(|living| agent(living, &mut roles)).collect();
    let sites = program.sites.iter().zip(&minds.switched_off).filter(|(_, is_off)| **is_off);
    let sites: Vec<_> = sites.map(|(site, _)| site.key.clone()).collect();
    v2::Save {
        dt: state.dt,
        seed: state.seed,
        steps: state.steps,
        cell: state.cell,
        terrain: terrain(&state.terrain),
        planner: planner(state.planner.save(&state.terrain)),
        vars: capture_record(&state.vars),
        teams: state.teams.0.iter().map(|(name, record)| (name.clone(), capture_record(record))).collect(),
        roles: roles.listed,
        agents,
        next_agent: state.agents.next_id,
        mail: state.mail.iter().map(message).collect(),
        switched_off: (!sites.is_empty())
            .then_some(v2::SwitchedOff { fingerprint: minds.fingerprint, sites }),
    }
}

fn vectors(vectors: &[Vec3]) -> Vec<[f32; 3]> {
    vectors.iter().map(Vec3::to_array).collect()
}

fn terrain(terrain: &Terrain) -> v2::Terrain {
    v2::Terrain {
        space: if terrain.space == Space::Plane { v2::Space::Plane } else { v2::Space::Volume },
        bounds: terrain.bounds.map(|Bounds { min, max, edge }| v2::Bounds {
            min: min.into(),
            max: max.into(),
            edge: if edge == Edge::Wrap { v2::Edge::Wrap } else { v2::Edge::Solid },
        }),
        map: terrain.map.as_ref().map(|map| v2::Map::new(map.columns as u64, &map.blocked)),
        obstacles: terrain.placed().map(|(id, placed)| (id.0, obstacle(placed))).collect(),
        next_obstacle: terrain.next_obstacle,
        revision: terrain.revision,
        paths: terrain.paths.iter().map(|(name, track)| (name.clone(), path(&track.path))).collect(),
        fields: terrain.fields.iter().map(|(name, flow)| (name.clone(), field(flow))).collect(),
    }
}

fn obstacle(obstacle: &Obstacle) -> v2::Obstacle {
    match *obstacle {
        Obstacle::Circle { centre, radius } => v2::Obstacle::Circle { centre: centre.into(), radius },
        Obstacle::Wall { from, to } => v2::Obstacle::Wall { from: from.into(), to: to.into() },
        Obstacle::Polygon { ref points } => v2::Obstacle::Polygon { points: vectors(points) },
    }
}

fn path(path: &Path) -> v2::Path {
    v2::Path { points: vectors(&path.points), looped: path.looped, radius: path.radius, smooth: path.smooth }
}

fn field(field: &FlowField) -> v2::Field {
    v2::Field {
        origin: field.origin.into(),
        cell: field.cell,
        columns: field.columns as u64,
        vectors: vectors(&field.vectors),
    }
}

fn planner(SavedPlanner { explored, job, setbacks }: SavedPlanner) -> v2::Planner {
    let job = job.map(|Job { goal, radius, members, ticks }| v2::Job {
        goal: goal.into(),
        radius,
        members: members.into_iter().map(|(owner, start)| (owner, start.into())).collect(),
        ticks,
    });
    v2::Planner { explored, job, setbacks }
}

fn agent(agent: &Agent, roles: &mut Roles) -> v2::Agent {
    let Agent { progress, dodge, .. } = agent;
    v2::Agent {
        role: roles.number(agent.mind.role),
        radius: agent.vehicle.radius,
        id: agent.id.0,
        position: agent.position.into(),
        velocity: agent.velocity.into(),
        slide: agent.slide.is_moving().then(|| agent.slide.0.into()),
        heading: agent.heading.into(),
        placed: agent.placed,
        is_offspring: agent.is_offspring,
        mind: mind(&agent.mind, roles),
        individual: agent.individual.unless_default().map(|own| Box::new(individual(own))),
        last_thought: agent.last_thought,
        progress: v2::Progress {
            anchor: progress.anchor.into(),
            wished: progress.wished,
            elapsed: progress.elapsed,
            stalled_for: progress.stalled_for,
        },
        dodge: v2::Dodge { reach: dodge.reach, detour: dodge.detour, remaining: dodge.remaining },
        previous_position: agent.previous.position.into(),
        previous_heading: agent.previous.heading.into(),
        corrections: agent.corrections,
    }
}

fn individual(Individual { team, label, settings, .. }: &Individual) -> v2::Individual {
    let settings = settings.iter().map(|(key, value)| (key.clone(), capture_value(value))).collect();
    v2::Individual { team: team.clone(), label: label.clone(), settings }
}

fn mind(mind: &Mind, roles: &mut Roles) -> v2::Mind {
    v2::Mind {
        stays: timers(&mind.stays, roles),
        speed_scale: mind.speed_scale,
        target: mind.target.map(|target| match target {
            Target::Point(point) => v2::Target::Point(point.into()),
            Target::Agent(id) => v2::Target::Agent(id.0),
        }),
        facing: mind.facing.map(Into::into),
        path: mind.path.as_ref().map(|course| match course {
            Course::Named(name) => v2::Course::Named(name.clone()),
            Course::Own(track) => v2::Course::Own(path(&track.path)),
        }),
        routes: mind.routes.iter().map(route).collect(),
        record: capture_record(&mind.record),
        ties: mind.ties.unless_default().map(|own| Box::new(ties(own, roles))),
    }
}

fn timers(timers: &[Timer], roles: &mut Roles) -> Vec<v2::Timer> {
    let timer = |timer: &Timer| v2::Timer {
        role: roles.number(timer.role),
        since: timer.since,
        drawn: timer.drawn(),
    };
    timers.iter().map(timer).collect()
}

fn ties(ties: &Ties, roles: &mut Roles) -> v2::Ties {
    v2::Ties {
        cooldowns: timers(&ties.cooldowns, roles),
        claims: claims(&ties.claims, roles),
        bids: ties.bids.iter().map(|own| bid(own, roles)).collect(),
        awaited: ties.awaited.map(|role| roles.number(role)),
        tags: ties.tags.clone(),
    }
}

fn claims(claims: &[Claim], roles: &mut Roles) -> Vec<v2::Claim> {
    let claim = |claim: &Claim| v2::Claim {
        role: roles.number(claim.role),
        subject: match &claim.subject {
            Subject::Agent(id) => v2::Subject::Agent(id.0),
            Subject::Text(text) => v2::Subject::Text(text.clone()),
        },
        name: claim.name.clone(),
        places: claim.places,
    };
    claims.iter().map(claim).collect()
}

fn bid(bid: &Bid, roles: &mut Roles) -> v2::Bid {
    let &Bid { since, renewed, depth, .. } = bid;
    v2::Bid { role: roles.number(bid.role), claims: claims(&bid.claims, roles), since, renewed, depth }
}

fn route(route: &Route) -> v2::Route {
    let plan = match &route.plan {
        Plan::Unknown => v2::Plan::Unknown,
        Plan::Unreachable => v2::Plan::Unreachable,
        Plan::Found { corners, next } => v2::Plan::Found {
            corners: corners.iter().map(|corner| (corner.point.into(), corner.left)).collect(),
            next: *next as u64,
        },
    };
    v2::Route { goal: route.goal.into(), asked: route.asked, plan, planned: route.planned }
}

fn message(message: &Message) -> v2::Message {
    v2::Message {
        to: message.to.0,
        sender: message.sender.map(|sender| sender.0),
        name: message.name.clone(),
        value: message.value.as_ref().map(capture_value),
    }
}
