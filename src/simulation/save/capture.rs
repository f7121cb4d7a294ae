//! From the simulation to a save.

use glam::Vec3;

use super::v2;
use crate::crowd::{Agent, Course, Mind, Record, Target, Value};
use crate::mind::Message;
use crate::navigation::{Job, Plan, Route, SavedPlanner};
use crate::simulation::minds::Minds;
use crate::simulation::state::State;
use crate::space::{Bounds, Edge, FlowField, Obstacle, Path, Space, Terrain};

pub(super) fn capture(state: &State, minds: &Minds) -> v2::Save {
    let program = &minds.program;
    // Only the roles in use are listed, in the order that they are met.
    let mut roles = Vec::new();
    let mut numbers = vec![None; program.roles.len()];
    let mut number_of = |agent: &Agent| {
        *numbers[agent.mind.role as usize].get_or_insert_with(|| {
            let behaviour = program.behaviour(agent.behaviour).name.clone();
            roles.push(v2::Role { behaviour, state: program.role(agent.mind.role).state.clone() });
            roles.len() as u32 - 1
        })
    };
    let agents = state.agents.living().map(|living| agent(living, number_of(living))).collect();
    let sites = program.sites.iter().zip(&minds.switched_off).filter(|(_, is_off)| **is_off);
    let sites: Vec<_> = sites.map(|(site, _)| site.key.clone()).collect();
    v2::Save {
        dt: state.dt,
        seed: state.seed,
        steps: state.steps,
        cell: state.cell,
        terrain: terrain(&state.terrain),
        planner: planner(state.planner.save(&state.terrain)),
        vars: record(&state.vars),
        roles,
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

fn agent(agent: &Agent, role: u32) -> v2::Agent {
    let Agent { progress, dodge, .. } = agent;
    v2::Agent {
        role,
        radius: agent.vehicle.radius,
        id: agent.id.0,
        position: agent.position.into(),
        velocity: agent.velocity.into(),
        heading: agent.heading.into(),
        placed: agent.placed,
        mind: mind(&agent.mind),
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

fn mind(mind: &Mind) -> v2::Mind {
    v2::Mind {
        entering: mind.entering,
        speed_scale: mind.speed_scale,
        target: mind.target.map(|target| match target {
            Target::Point(point) => v2::Target::Point(point.into()),
            Target::Agent(id) => v2::Target::Agent(id.0),
        }),
        facing: mind.facing.map(Into::into),
        entered: mind.entered,
        path: mind.path.as_ref().map(|course| match course {
            Course::Named(name) => v2::Course::Named(name.clone()),
            Course::Own(track) => v2::Course::Own(path(&track.path)),
        }),
        routes: mind.routes.iter().map(route).collect(),
        record: record(&mind.record),
    }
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
        value: message.value.as_ref().map(value),
    }
}

fn record(record: &Record) -> Vec<v2::Slot> {
    let slots = record.slots().iter();
    slots
        .map(|slot| v2::Slot { scope: slot.scope.0, key: slot.key.clone(), value: value(&slot.value) })
        .collect()
}

fn value(value: &Value) -> v2::Value {
    match value {
        Value::Number(number) => v2::Value::Number(*number),
        Value::Bool(flag) => v2::Value::Bool(*flag),
        Value::Text(text) => v2::Value::Text(text.clone()),
        Value::Vector(vector) => v2::Value::Vector(vector.to_array()),
        Value::Agent(id) => v2::Value::Agent(id.0),
        Value::List(items) => v2::Value::List(items.iter().filter_map(item).collect()),
    }
}

fn item(item: &Value) -> Option<v2::Item> {
    match item {
        Value::Number(number) => Some(v2::Item::Number(*number)),
        Value::Bool(flag) => Some(v2::Item::Bool(*flag)),
        Value::Text(text) => Some(v2::Item::Text(text.clone())),
        Value::Vector(vector) => Some(v2::Item::Vector(vector.to_array())),
        Value::Agent(id) => Some(v2::Item::Agent(id.0)),
        Value::List(_) => None,
    }
}
