//! From a save to the simulation. A checksum stops accidents, and the checks here stop a save that
//! was made to break what a step assumes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::envelope::damaged;
use super::v2;
use crate::crowd::{
    Agent, AgentId, Agents, Course, Dodge, Mind, Pose, Progress, Random, Record, Scope, Slot, Target, Value,
};
use crate::mind::Message;
use crate::navigation::{Corner, Job, Plan, Planner, Route, SavedPlanner};
use crate::pack::Limits;
use crate::program::Program;
use crate::simulation::Error;
use crate::simulation::state::{STEP_LENGTHS, State};
use crate::space::{Bounds, Edge, FlowField, Map, Obstacle, ObstacleId, Path, Space, Terrain, Track};

/// Counters stay below this, so that scripts can hold them exactly.
const COUNTABLE: u64 = 1 << 53;

fn ensure(is_in_range: bool) -> Result<(), Error> {
    if is_in_range { Ok(()) } else { Err(damaged("a number in it is out of range")) }
}

pub(super) fn restore(save: v2::Save, program: &Program, limits: &Limits) -> Result<State, Error> {
    let v2::Save { dt, seed, steps, cell, next_agent, .. } = save;
    if save.agents.len() > limits.agents {
        let message =
            format!("the save has {} agents, and the limit is {}", save.agents.len(), limits.agents);
        return Err(Error::Invalid(message));
    }
    ensure(STEP_LENGTHS.contains(&dt) && (0.01..=1e4).contains(&cell) && steps.max(next_agent) < COUNTABLE)?;
    ensure(
        save.agents.is_sorted_by(|a, b| a.id < b.id) && save.agents.iter().all(|agent| agent.id < next_agent),
    )?;

    let mut roles = Vec::new();
    for v2::Role { behaviour, state } in &save.roles {
        let behaviour =
            program.behaviour_named(behaviour).ok_or_else(|| Error::no_such_behaviour(behaviour, program))?;
        roles.push((behaviour, program.role_in_state(behaviour, state.as_deref()), state.is_some()));
    }
    let mut agents = Agents::default();
    agents.next_id = next_agent;
    for saved in save.agents {
        let &(behaviour, role, was_scripted) =
            roles.get(saved.role as usize).ok_or_else(|| damaged("a role is missing"))?;
        let mut agent = Agent { scripted: was_scripted, ..agent(saved)? };
        ensure(agent.is_sound())?;
        program.cast(&mut agent, behaviour, role, Random::new(seed), steps);
        agents.all.push(agent);
    }

    let terrain = terrain(save.terrain, limits)?;
    let planner = Planner::restore(planner(save.planner), &terrain);
    let planner = planner.ok_or_else(|| damaged("its routes do not fit its obstacles"))?;
    let mail = save.mail.into_iter().map(message).collect();
    Ok(State { dt, seed, steps, agents, terrain, vars: record(save.vars), mail, cell, planner })
}

fn vectors(vectors: Vec<[f32; 3]>) -> Vec<Vec3> {
    vectors.into_iter().map(Vec3::from).collect()
}

fn terrain(saved: v2::Terrain, limits: &Limits) -> Result<Terrain, Error> {
    let v2::Terrain { next_obstacle, revision, .. } = saved;
    ensure(next_obstacle.max(revision) < COUNTABLE && saved.obstacles.keys().all(|&id| id < next_obstacle))?;
    let space = if let v2::Space::Plane = saved.space { Space::Plane } else { Space::Volume };
    let bounds = saved.bounds.map(|v2::Bounds { min, max, edge }| {
        Bounds::new(min.into(), max.into(), if let v2::Edge::Wrap = edge { Edge::Wrap } else { Edge::Solid })
    });
    bounds.iter().try_for_each(Bounds::check).map_err(damaged)?;
    let map = saved.map.map(|map| Map::new(map.columns as usize, map.cells()));
    map.iter().try_for_each(|map| map.check(limits.map_cells)).map_err(Error::Invalid)?;
    let obstacles: BTreeMap<_, _> =
        saved.obstacles.into_iter().map(|(id, saved)| (ObstacleId(id), obstacle(saved))).collect();
    obstacles.values().try_for_each(Obstacle::check).map_err(damaged)?;

    let mut terrain = Terrain { next_obstacle, revision, ..Terrain::new(space, bounds, map, obstacles) };
    for (name, path) in saved.paths {
        terrain.paths.insert(name, track(path)?);
    }
    for (name, saved) in saved.fields {
        let field =
            FlowField::new(saved.origin.into(), saved.cell, saved.columns as usize, vectors(saved.vectors));
        field.check().map_err(damaged)?;
        terrain.fields.insert(name, field);
    }
    Ok(terrain)
}

fn obstacle(saved: v2::Obstacle) -> Obstacle {
    match saved {
        v2::Obstacle::Circle { centre, radius } => Obstacle::Circle { centre: centre.into(), radius },
        v2::Obstacle::Wall { from, to } => Obstacle::Wall { from: from.into(), to: to.into() },
        v2::Obstacle::Polygon { points } => Obstacle::Polygon { points: vectors(points) },
    }
}

fn track(saved: v2::Path) -> Result<Arc<Track>, Error> {
    let path =
        Path::new(vectors(saved.points)).looped(saved.looped).radius(saved.radius).smooth(saved.smooth);
    Track::try_from(path).map(Arc::new).map_err(damaged)
}

fn planner(v2::Planner { explored, job, setbacks }: v2::Planner) -> SavedPlanner {
    let job = job.map(|v2::Job { goal, radius, members, ticks }| Job {
        goal: goal.into(),
        radius,
        members: members.into_iter().map(|(owner, start)| (owner, start.into())).collect(),
        ticks,
    });
    SavedPlanner { explored, job, setbacks }
}

/// It has yet to be given its behaviour.
fn agent(saved: v2::Agent) -> Result<Agent, Error> {
    let v2::Progress { anchor, wished, elapsed, stalled_for } = saved.progress;
    let v2::Dodge { reach, detour, remaining } = saved.dodge;
    let mut agent = Agent {
        velocity: saved.velocity.into(),
        heading: saved.heading.into(),
        placed: saved.placed,
        mind: mind(saved.mind)?,
        progress: Progress { anchor: anchor.into(), wished, elapsed, stalled_for },
        dodge: Dodge { reach, detour, remaining },
        previous: Pose { position: saved.previous_position.into(), heading: saved.previous_heading.into() },
        corrections: saved.corrections,
        ..Agent::new(AgentId(saved.id), saved.position.into())
    };
    agent.vehicle.radius = saved.radius;
    Ok(agent)
}

fn mind(saved: v2::Mind) -> Result<Mind, Error> {
    Ok(Mind {
        role: 0,
        entering: saved.entering,
        speed_scale: saved.speed_scale,
        target: saved.target.map(|target| match target {
            v2::Target::Point(point) => Target::Point(point.into()),
            v2::Target::Agent(id) => Target::Agent(AgentId(id)),
        }),
        facing: saved.facing.map(Into::into),
        entered: saved.entered,
        path: match saved.path {
            None => None,
            Some(v2::Course::Named(name)) => Some(Course::Named(name)),
            Some(v2::Course::Own(path)) => Some(Course::Own(track(path)?)),
        },
        routes: saved.routes.into_iter().map(route).collect(),
        record: record(saved.record),
    })
}

fn route(saved: v2::Route) -> Route {
    let plan = match saved.plan {
        v2::Plan::Unknown => Plan::Unknown,
        v2::Plan::Unreachable => Plan::Unreachable,
        v2::Plan::Found { corners, next } => Plan::Found {
            corners: corners.into_iter().map(|(point, left)| Corner { point: point.into(), left }).collect(),
            next: next as usize,
        },
    };
    Route { goal: saved.goal.into(), asked: saved.asked, plan, planned: saved.planned }
}

fn message(saved: v2::Message) -> Message {
    Message {
        to: AgentId(saved.to),
        sender: saved.sender.map(AgentId),
        name: saved.name,
        value: saved.value.map(value),
    }
}

fn record(saved: Vec<v2::Slot>) -> Record {
    let slot =
        |saved: v2::Slot| Slot { scope: Scope(saved.scope), key: saved.key, value: value(saved.value) };
    Record::from_slots(saved.into_iter().map(slot).collect())
}

fn value(saved: v2::Value) -> Value {
    match saved {
        v2::Value::Number(number) => Value::Number(number),
        v2::Value::Bool(flag) => Value::Bool(flag),
        v2::Value::Text(text) => Value::Text(text),
        v2::Value::Vector(vector) => Value::Vector(vector.into()),
        v2::Value::Agent(id) => Value::Agent(AgentId(id)),
        v2::Value::List(items) => Value::List(items.into_iter().map(item).collect()),
    }
}

fn item(saved: v2::Item) -> Value {
    match saved {
        v2::Item::Number(number) => Value::Number(number),
        v2::Item::Bool(flag) => Value::Bool(flag),
        v2::Item::Text(text) => Value::Text(text),
        v2::Item::Vector(vector) => Value::Vector(vector.into()),
        v2::Item::Agent(id) => Value::Agent(AgentId(id)),
    }
}
