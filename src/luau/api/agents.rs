//! The fields of an agent that are looked up when a script reads or assigns them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::call::{Call, text};
use crate::agents::{Course, Mind, Scope};
use crate::luau::ffi::{Item, Peek, Returned, Slot};
use crate::mind::{Failure, Pass};
use crate::space::{Path, Region, Track};

/// Where `__newindex` finds the value.
const ASSIGNED: Slot = 3;

pub(super) fn has_tag(call: &mut Call) -> Returned {
    let Some(name) = call.stack.bytes(2) else {
        return Err(call.wrong(2, "the tag in `agent:has_tag(tag)`", "a string"));
    };
    let tag = call.turn.tag(name);
    let body = call.rank_at(1).map(|rank| (rank, call.turn.world.senses.body(rank).behaviour));
    call.give(tag.zip(body).is_some_and(|(tag, (rank, behaviour))| tag.includes(rank, behaviour)))
}

pub(super) fn is_in(call: &mut Call) -> Returned {
    let Some(name) = call.stack.bytes(2) else {
        return Err(call.wrong(2, "the state in `agent:is_in(state)`", "a string"));
    };
    let is_in = call.rank_at(1).is_some_and(|rank| call.turn.is_in(rank, name));
    call.give(is_in)
}

pub(super) fn team_name(call: &mut Call, rank: u32) -> Slot {
    let world = call.turn.world;
    let team = world.program.team_of(world.agent(rank));
    call.turn.charge(team.len() / 16);
    call.stack.push(&**team)
}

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

pub(super) fn since_think(call: &mut Call, _: u32) -> Slot {
    call.stack.push(call.turn.world.seconds_since(call.turn.agent().details().last_thought))
}

pub(super) fn target(call: &mut Call, rank: u32) -> Slot {
    let focus = call.turn.world.focus_on(call.turn.mind_of(rank).target);
    call.push_focus(focus)
}

pub(super) fn state(call: &mut Call, rank: u32) -> Slot {
    let role = call.turn.world.program.role(call.turn.mind_of(rank).role);
    call.stack.push(role.state.as_deref())
}

pub(super) fn max_speed(call: &mut Call, rank: u32) -> Slot {
    call.stack.push(call.turn.max_speed_of(rank))
}

pub(super) fn region(call: &mut Call, rank: u32) -> Slot {
    let world = call.turn.world;
    call.turn.charge(20);
    call.stack.push(world.terrain.regions.at(world.agent(rank).position().as_dvec3()).map(Region::name))
}

pub(super) fn link(call: &mut Call, rank: u32) -> Slot {
    call.stack.push(call.turn.world.agent(rank).transit().map(|transit| &*transit.link))
}

pub(super) fn idle(call: &mut Call, rank: u32) -> Slot {
    call.stack.push(call.turn.world.agent(rank).is_idle())
}

pub(super) fn order(call: &mut Call, _: u32) -> Slot {
    call.stack.push(f64::from(call.turn.mind().order))
}

pub(super) fn speed_scale(call: &mut Call, _: u32) -> Slot {
    call.stack.push(call.turn.mind().speed_scale)
}

pub(super) fn time_in_state(call: &mut Call, _: u32) -> Slot {
    call.stack.push(
        call.turn.world.seconds_since(call.turn.mind().stays.last().map_or(u64::MAX, |stay| stay.since)),
    )
}

pub(super) fn stalled_for(call: &mut Call, _: u32) -> Slot {
    call.stack.push(call.turn.agent().progress().stalled_for)
}

pub(super) fn path(call: &mut Call, _: u32) -> Slot {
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

/// A list of points, which may also set `looped`, `smooth` and `radius`.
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
