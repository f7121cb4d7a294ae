//! Obstacles, fields, paths and routes.

use std::sync::Arc;

use glam::Vec3;

use super::call::{Call, text};
use crate::luau::ffi::{Item, Returned, Slot};
use crate::mind::{Failure, Pass};
use crate::navigation::Aim;
use crate::space::Track;

/// A body's radius, which is 0 if it is left out.
fn body_radius(call: &Call, slot: Slot, name: &str) -> Result<f64, Failure> {
    Ok(call.optional_number(slot, name)?.unwrap_or(0.0).clamp(0.0, 1e9))
}

pub(super) fn cast(call: &mut Call) -> Returned {
    let from = call.point(1, "`from` in `world.cast(from, to)`")?;
    let to = call.point(2, "`to` in `world.cast(from, to)`")?;
    let padding = body_radius(call, 3, "the padding")?;
    let Some(impact) = call.turn.cast(from, to, padding) else { return call.give(Item::Nil) };
    call.stack.push(impact.distance);
    call.stack.push(impact.normal);
    call.stack.push(impact.point);
    Ok(3)
}

pub(super) fn is_free(call: &mut Call) -> Returned {
    let point = call.point(1, "`point` in `world.is_free(point)`")?;
    let radius = body_radius(call, 2, "the radius")?;
    let is_free = call.turn.is_free(point, radius);
    call.give(is_free)
}

pub(super) fn field(call: &mut Call) -> Returned {
    let world = call.turn.world;
    let name = text(call.stack, call.turn, 1, "`name` in `world.field(name, position)`")?;
    let position = call.point(2, "`position` in `world.field(name, position)`")?;
    match world.terrain.fields.get(name) {
        Some(field) => call.give(world.terrain.space.confine(field.sample(position))),
        None if world.pass == Pass::Trial => call.give(Vec3::X),
        None => Err(Failure::unknown("there is no field", &call.quoted(1), world.terrain.fields.keys())),
    }
}

pub(super) fn obstacles(call: &mut Call) -> Returned {
    let radius = call.number(2, "the radius")?.min(1e13);
    let found = call.turn.obstacles(radius);
    let list = call.stack.push_table(found.len(), 0);
    for (index, obstacle) in found.into_iter().enumerate() {
        let item = call.stack.push_table(0, 3);
        call.stack.set_field(item, c"position", obstacle.middle);
        call.stack.set_field(item, c"radius", obstacle.radius);
        call.stack.set_field(item, c"closest", obstacle.closest);
        call.stack.set_item(list, index, Item::Copy(item));
        call.stack.pop();
    }
    Ok(1)
}

/// The path that `method` was called on.
fn track(call: &Call, method: &str) -> Result<Arc<Track>, Failure> {
    let track = call.vm.views.paths.subject(call.stack.address(1)).cloned();
    track.ok_or_else(|| {
        Failure::ordinary(format!("call this on `me.path`, with a colon: `me.path:{method}(…)`"))
    })
}

fn distance_along(number: f64) -> f64 {
    number.clamp(-1e15, 1e15)
}

pub(super) fn path_point(call: &mut Call) -> Returned {
    let track = track(call, "point")?;
    let distance = distance_along(call.number(2, "the distance along the path")?);
    call.give(track.point(distance))
}

pub(super) fn project(call: &mut Call) -> Returned {
    let track = track(call, "project")?;
    let point = call.point(2, "the point")?;
    let from = call.optional_number(3, "`from_s`")?.map(distance_along);
    let (distance, pieces_tried) = track.project(point, from);
    call.turn.charge(pieces_tried * 4);
    call.give(distance)
}

pub(super) fn route(call: &mut Call) -> Returned {
    let goal = call.point(2, "the goal")?;
    let aim = if call.stack.top() >= 3 && call.stack.is_true(3) { Aim::Approach } else { Aim::Arrive };
    let Some(directions) = call.turn.route(goal, aim) else { return call.give(Item::Nil) };
    call.stack.push(directions.direction);
    call.stack.push(directions.left);
    call.stack.push(directions.corner);
    call.stack.push(directions.onward);
    if directions.falls_short {
        call.stack.push(true);
    }
    Ok(4 + i32::from(directions.falls_short))
}

pub(super) fn route_length(call: &mut Call) -> Returned {
    let goal = call.point(2, "`point` in `me:route_length(point)`")?;
    match call.turn.route(goal, Aim::Measure) {
        None => call.give(f64::INFINITY),
        Some(directions) if directions.left.is_finite() => call.give(directions.left),
        Some(_) => call.give(Item::Nil),
    }
}
