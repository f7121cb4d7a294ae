//! Obstacles, fields, paths and routes.

use std::sync::Arc;

use glam::Vec3;

use super::{on_me, unknown};
use crate::script::explanation::{Purpose, Shape};
use crate::script::raw::{Outcome, Stack};
use crate::script::session::Session;
use crate::script::values::{number, optional_number, quoted, text};
use crate::space::{Directions, Sweeper, Track, Traveller, directions};

/// Fuel for trying one piece of an obstacle.
const PIECE: usize = 4;

pub(super) fn missing(_: &Session, stack: Stack) -> Outcome {
    if stack.bytes(2, |key| key == b"bounds") == Some(true) {
        return Ok(0);
    }
    Err(unknown(
        "`world` has no field",
        &quoted(stack, 2),
        ["dt", "time", "space", "bounds", "vars", "cast", "is_free", "field"],
    ))
}

pub(super) fn cast(session: &Session, stack: Stack) -> Outcome {
    let from = session.point(stack, 1, "`from` in `world.cast(from, to)`")?;
    let to = session.point(stack, 2, "`to` in `world.cast(from, to)`")?;
    let padding = optional_number(stack, 3, "the padding")?.unwrap_or(0.0).clamp(0.0, 1e9);
    let (start, motion) = (from.as_dvec3(), to.as_dvec3() - from.as_dvec3());
    let (hit, tried) = session.world.terrain.cast(start, motion, padding);
    session.meter().charge(10 + tried * PIECE);
    let end = hit.map_or(to, |hit| (start + motion * hit.share).as_vec3());
    session.draw(Purpose::Feeler, || Shape::Line(from, end));
    let Some(hit) = hit else {
        stack.push_nil();
        return Ok(1);
    };
    stack.push_number(hit.share * motion.length());
    stack.push_vector(hit.normal.as_vec3());
    stack.push_vector((start + motion * hit.share - hit.normal * padding).as_vec3());
    Ok(3)
}

pub(super) fn is_free(session: &Session, stack: Stack) -> Outcome {
    let point = session.point(stack, 1, "`point` in `world.is_free(point)`")?;
    let radius = optional_number(stack, 2, "the radius")?.unwrap_or(0.0).clamp(0.0, 1e9);
    let mut sweeper = Sweeper::default();
    stack.push_boolean(sweeper.is_free(session.world.terrain, point.as_dvec3(), radius));
    session.meter().charge(100 + sweeper.pieces_tried() * PIECE);
    Ok(1)
}

pub(super) fn field(session: &Session, stack: Stack) -> Outcome {
    let fields = &session.world.terrain.fields;
    let field = text(stack, 1, "`name` in `world.field(name, position)`", |name| fields.get(name))?;
    let position = session.point(stack, 2, "`position` in `world.field(name, position)`")?;
    match field {
        Some(field) => stack.push_vector(session.world.terrain.space.admit(field.sample(position))),
        None if session.is_trial => stack.push_vector(Vec3::X),
        None => return Err(unknown("there is no field", &quoted(stack, 1), fields.keys())),
    }
    Ok(1)
}

/// Nearest first.
pub(super) fn obstacles(session: &Session, stack: Stack) -> Outcome {
    on_me(session, stack, "obstacles")?;
    let (radius, position) = (number(stack, 2, "the radius")?.min(1e13), session.agent().position.as_dvec3());
    let mut parts = Vec::new();
    session.world.terrain.obstacles.near(position, radius.max(0.0), &mut parts);
    session.meter().charge(20 + parts.len() * 40);
    let nearest_pieces = parts.chunk_by(|a, b| a.key.0 == b.key.0).filter_map(|parts| {
        let gaps = parts.iter().map(|part| part.piece.gap(position));
        Some((gaps.min_by(|a, b| a.distance.total_cmp(&b.distance))?, parts[0].extent))
    });
    let mut found: Vec<_> = nearest_pieces.filter(|(gap, _)| gap.distance <= radius).collect();
    found.sort_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
    stack.push_table(found.len(), 0);
    for (index, (gap, (middle, size))) in found.into_iter().enumerate() {
        stack.push_table(0, 3);
        stack.push_vector(session.world.terrain.space.admit(middle));
        stack.set_field(c"position");
        stack.push_number(size.into());
        stack.set_field(c"radius");
        stack.push_vector((position - gap.normal * gap.distance).as_vec3());
        stack.set_field(c"closest");
        stack.set_item(index);
    }
    Ok(1)
}

fn track(session: &Session, stack: Stack, method: &str) -> Result<Arc<Track>, String> {
    let track = session.vm.views.borrow().paths.subject(stack.address(1)).cloned();
    track.ok_or_else(|| format!("call this on `me.path`, with a colon: `me.path:{method}(…)`"))
}

fn distance_along(number: f64) -> f64 {
    number.clamp(-1e15, 1e15)
}

pub(super) fn path_point(session: &Session, stack: Stack) -> Outcome {
    let track = track(session, stack, "point")?;
    stack.push_vector(track.point(distance_along(number(stack, 2, "the distance along the path")?)));
    Ok(1)
}

pub(super) fn project(session: &Session, stack: Stack) -> Outcome {
    let (track, point) = (track(session, stack, "project")?, session.point(stack, 2, "the point")?);
    let (s, tried) = track.project(point, optional_number(stack, 3, "`from_s`")?.map(distance_along));
    session.meter().charge(tried * PIECE);
    stack.push_number(s);
    Ok(1)
}

pub(super) fn route(session: &Session, stack: Stack) -> Outcome {
    on_me(session, stack, "route")?;
    let (agent, goal) = (session.agent(), session.point(stack, 2, "the goal")?);
    let traveller = Traveller {
        position: agent.position,
        radius: agent.vehicle.radius,
        is_stalled: agent.progress.is_stalled(),
        step: session.world.step,
        dt: session.world.dt,
    };
    let (found, change) =
        session.mind(|mind| directions(session.world.terrain, &mind.routes, &traveller, goal));
    session.meter().charge(100);
    if let Some(change) = change {
        session.edit(|mind| change.apply(&mut mind.routes));
    }
    let Some(Directions { direction, left, corner, onward }) = found else {
        stack.push_nil();
        return Ok(1);
    };
    session.draw(Purpose::Route, || Shape::Point(corner));
    stack.push_vector(direction);
    stack.push_number(left.into());
    stack.push_vector(corner);
    stack.push_vector(onward);
    Ok(4)
}
