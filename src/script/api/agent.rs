//! The fields of an agent that are looked up when a script reads or assigns them.

use std::sync::Arc;

use super::unknown;
use crate::crowd::{Agent, Course, Mind, Target};
use crate::script::raw::{Kind, Outcome, Stack};
use crate::script::session::Session;
use crate::script::values::{number, optional_number, quoted, text, wrong};
use crate::script::views::Aim;
use crate::space::{Path, Track};

const SHARED: [&str; 16] = [
    "id",
    "position",
    "velocity",
    "heading",
    "speed",
    "state",
    "target",
    "alive",
    "radius",
    "mass",
    "max_speed",
    "max_force",
    "response_time",
    "solid",
    "avoid_horizon",
    "has_tag",
];
const PRIVATE: [&str; 16] = [
    "memory",
    "path",
    "speed_scale",
    "time_in_state",
    "stalled_for",
    "neighbours",
    "nearest",
    "flock",
    "obstacles",
    "route",
    "face",
    "emit",
    "send",
    "draw_line",
    "draw_circle",
    "draw_point",
];
const STALE: &str = "this agent was kept from an earlier call; keep agents in `me.memory`";

pub(super) fn has_tag(session: &Session, stack: Stack) -> Outcome {
    let tag = stack.bytes(2, |name| session.filter(name));
    let tag = tag.ok_or_else(|| wrong(stack, 2, "the tag in `agent:has_tag(tag)`", "a string"))?;
    let behaviour = session.rank_at(stack, 1).map(|rank| session.world.senses.body(rank).behaviour as usize);
    stack.push_boolean(
        tag.zip(behaviour).is_some_and(|(tag, behaviour)| tag.carried.get(behaviour) == Some(&true)),
    );
    Ok(1)
}

pub(super) fn read(session: &Session, stack: Stack) -> Outcome {
    let rank = session.rank_at(stack, 1).ok_or(STALE)?;
    let (agent, is_me) = (session.world.agent(rank), rank == session.rank());
    let push = |key: &[u8]| match is_me {
        true => session.mind(|mind| {
            push_field(session, stack, agent, mind, key) || push_private(session, stack, mind, key)
        }),
        false => push_field(session, stack, agent, &agent.mind, key),
    };
    if stack.bytes(2, push) == Some(true) {
        return Ok(1);
    }
    let key = quoted(stack, 2);
    if PRIVATE.contains(&key.as_str()) {
        return Err(format!("only `me` has `{key}`, not other agents"));
    }
    Err(unknown("an agent has no field", &key, SHARED.iter().chain(&PRIVATE)))
}

fn push_field(session: &Session, stack: Stack, agent: &Agent, mind: &Mind, key: &[u8]) -> bool {
    match key {
        b"target" => session.push_aim(stack, session.aim_of(mind.target)),
        b"state" => match &session.world.program.role(mind.role).state {
            Some(state) => stack.push_text(state),
            None => stack.push_nil(),
        },
        b"mass" => stack.push_number(agent.vehicle.mass.into()),
        b"max_speed" => stack.push_number((agent.vehicle.max_speed * mind.speed_scale).into()),
        b"solid" => stack.push_boolean(agent.vehicle.solid),
        b"avoid_horizon" => stack.push_number(agent.vehicle.avoid_horizon.into()),
        b"max_force" => stack.push_number(agent.vehicle.max_force.into()),
        b"response_time" => stack.push_number(agent.vehicle.response_time.into()),
        _ => return false,
    }
    true
}

fn push_private(session: &Session, stack: Stack, mind: &Mind, key: &[u8]) -> bool {
    let world = &session.world;
    match key {
        b"speed_scale" => stack.push_number(mind.speed_scale.into()),
        b"time_in_state" => stack.push_number(world.step.saturating_sub(mind.entered) as f64 * world.dt),
        b"stalled_for" => stack.push_number(session.agent().progress.stalled_for.into()),
        b"path" => match mind.path.as_ref().and_then(|course| course.track(world.terrain)) {
            Some(track) => session.vm.views.borrow_mut().push_path(stack, track),
            None => stack.push_nil(),
        },
        _ => return false,
    }
    true
}

pub(super) fn write(session: &Session, stack: Stack) -> Outcome {
    let is = |name: &str| stack.bytes(2, |key| key == name.as_bytes()) == Some(true);
    if stack.address(1) != session.vm.me.address {
        return Err("another agent is read-only; tell it something with `me:send`".into());
    } else if is("target") {
        let target = match session.aim_at(stack, 3)? {
            Aim::Nothing => None,
            Aim::Point { position, .. } => Some(Target::Point(position)),
            Aim::Agent(rank) => Some(Target::Agent(session.world.senses.body(rank).id)),
        };
        if session.mind(|mind| mind.target != target) {
            session.edit(|mind| mind.target = target);
        }
    } else if is("speed_scale") {
        let scale = number(stack, 3, "`speed_scale`")?;
        if !(0.0..=Mind::MOST_SPEED_SCALE.into()).contains(&scale) {
            return Err(format!("`speed_scale` must be from 0 to {}, not {scale}", Mind::MOST_SPEED_SCALE));
        }
        session.set_speed_scale(scale as f32);
    } else if is("path") {
        let course = course(session, stack, 3)?;
        session.edit(|mind| mind.path = course);
    } else {
        let key = quoted(stack, 2);
        return Err(format!(
            "`me.{key}` cannot be assigned; `target`, `path`, `speed_scale` and `me.memory.{key}` can"
        ));
    }
    Ok(0)
}

fn course(session: &Session, stack: Stack, at: i32) -> Result<Option<Course>, String> {
    let paths = &session.world.terrain.paths;
    match stack.kind(at) {
        Kind::Nil => Ok(None),
        Kind::String => match text(stack, at, "a path's name", |name| paths.get_key_value(name))? {
            Some((name, _)) => Ok(Some(Course::Named(name.as_str().into()))),
            None if session.is_trial => Ok(session.agent().mind.path.clone()),
            None => Err(unknown("there is no path", &quoted(stack, at), paths.keys())),
        },
        Kind::Table => {
            let seen = session.vm.views.borrow().paths.subject(stack.address(at)).cloned();
            Ok(Some(Course::Own(seen.map_or_else(|| track(session, stack, at), Ok)?)))
        }
        _ => Err(wrong(stack, at, "`me.path`", "a name, a list of points or nil")),
    }
}

/// A list of points, which may also set `looped`, `smooth` and `radius`.
fn track(session: &Session, stack: Stack, at: i32) -> Result<Arc<Track>, String> {
    [c"looped", c"smooth", c"radius"].into_iter().for_each(|key| stack.push_field(at, key));
    let (looped, smooth) = (stack.is_true(-3), stack.is_true(-2));
    let radius = optional_number(stack, -1, "a path's `radius`")?;
    let (count, mut room) = (stack.length(at), session.meter().limits.record_bytes);
    session.take_room(&mut room, count * 16)?;
    session.meter().charge(count * if smooth { 60 } else { 5 });
    let point = |index| {
        stack.push_item(at, index);
        session.point(stack, -1, "each point of a path").inspect(|_| stack.pop(1))
    };
    let path = Path::new((0..count).map(point).collect::<Result<Vec<_>, _>>()?).looped(looped).smooth(smooth);
    let radius = radius.map_or(path.radius, |radius| radius as f32);
    Ok(Track::new(path.radius(radius), session.world.terrain.space)?.into())
}
