//! The fields of an agent that make a table when they are read, or that can be assigned.

use std::sync::Arc;

use smallvec::SmallVec;

use super::call::{Call, text};
use crate::agents::{Course, Mind, Scope};
use crate::luau::ffi::{Item, Peek, Slot};
use crate::mind::{Failure, Pass};
use crate::space::{Path, Track};

/// Where `__newindex` finds the value.
const ASSIGNED: Slot = 3;

pub(super) fn public(call: &mut Call, rank: u32) -> Slot {
    let world = call.turn.world;
    let listed = &world.program.behaviour(world.agent(rank).behaviour()).public;
    let record = call.turn.record_of(rank);
    let shown = record
        .iter(Scope::MEMORY)
        .filter_map(|(key, value)| Some((listed.get(key)?.as_str(), value.clone())));
    let shown: SmallVec<[_; 4]> = shown.collect();
    call.turn.charge(record.len());
    call.push_record(shown.iter().map(|(key, value)| (*key, value)))
}

pub(super) fn path(call: &mut Call) -> Slot {
    match call.turn.track().cloned() {
        Some(track) => call.push_path(&track),
        None => call.stack.push(Item::Nil),
    }
}

pub(super) fn set_target(call: &mut Call) -> Result<(), Failure> {
    let target = call.target_at(ASSIGNED)?;
    call.turn.set_target(target);
    Ok(())
}

pub(super) fn set_speed_scale(call: &mut Call) -> Result<(), Failure> {
    let (scale, most) = (call.number(ASSIGNED, "`speed_scale`")?, Mind::MOST_SPEED_SCALE);
    if !(0.0..=most.into()).contains(&scale) {
        return Err(Failure::ordinary(format!("`speed_scale` must be from 0 to {most}, not {scale}")));
    }
    call.turn.mind_mut().speed_scale = scale as f32;
    call.vm.views.show_me(call.stack, call.turn);
    Ok(())
}

pub(super) fn set_path(call: &mut Call) -> Result<(), Failure> {
    let course = match call.stack.get(ASSIGNED) {
        Peek::Nil => None,
        Peek::Text(_) => named_course(call)?,
        Peek::Table => match call.vm.views.paths.subject(call.stack.address(ASSIGNED)) {
            Some(track) => Some(Course::Own(track.clone())),
            None => Some(Course::Own(track_through_points(call)?)),
        },
        _ => return Err(call.wrong(ASSIGNED, "`me.path`", "a name, a list of points or nil")),
    };
    call.turn.mind_mut().path = course;
    Ok(())
}

fn named_course(call: &mut Call) -> Result<Option<Course>, Failure> {
    let world = call.turn.world;
    let name = text(call.stack, call.turn, ASSIGNED, "a path's name")?;
    if world.terrain.paths.contains_key(name) {
        Ok(Some(Course::Named(name.into())))
    } else if world.pass == Pass::Trial {
        Ok(call.turn.agent().mind().path.clone())
    } else {
        Err(Failure::unknown("there is no path", &call.quoted(ASSIGNED), world.terrain.paths.keys()))
    }
}

/// Reads a list of points, which may also set `looped`, `smooth` and `radius`.
fn track_through_points(call: &mut Call) -> Result<Arc<Track>, Failure> {
    let [looped, smooth, radius] =
        [c"looped", c"smooth", c"radius"].map(|key| call.stack.push_field(ASSIGNED, key));
    let (looped, smooth) = (call.stack.is_true(looped), call.stack.is_true(smooth));
    let radius = call.optional_number(radius, "a path's `radius`")?;
    let count = call.stack.length(ASSIGNED);
    call.take_room(&mut call.whole_room(), count * 16)?;
    call.turn.charge(count * if smooth { 60 } else { 5 });
    let mut points = Vec::new();
    for index in 0..count {
        let point = call.stack.push_item(ASSIGNED, index);
        points.push(call.destination(point, "each point of a path")?);
        call.stack.pop();
    }
    let mut path = Path::new(points).looped(looped).smooth(smooth);
    if let Some(radius) = radius {
        path = path.radius(radius as f32);
    }
    Track::try_from(path).map(Arc::new).map_err(Failure::ordinary)
}
