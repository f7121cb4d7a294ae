//! What a script does besides wishing: events, messages, tags, facing, chance and drawings.

use std::sync::Arc;

use super::call::{Call, text};
use super::senses::radius_and_tag;
use crate::luau::ffi::{Returned, Slot};
use crate::mind::{Failure, HostFunction, OutsideInput, Purpose, Shape};

const LONGEST_NAME: usize = 256;

/// A name that is kept, such as an event's or a tag. Messages call it `what`.
pub(in crate::luau) fn name_at(call: &mut Call, slot: Slot, what: &str) -> Result<Arc<str>, Failure> {
    let name = text(call.stack, call.turn, slot, what)?;
    if name.len() > LONGEST_NAME {
        return Err(Failure::ordinary(format!("a name may have at most {LONGEST_NAME} bytes")));
    }
    Ok(name.into())
}

pub(super) fn emit(call: &mut Call) -> Returned {
    let (name, value) = (name_at(call, 2, "the name")?, call.value_at(3)?);
    call.turn.emit(name, value).map(|()| 0)
}

pub(super) fn report_arrival(call: &mut Call) -> Returned {
    let goal = call.point(2, "`goal` in `me:report_arrival(goal)`")?;
    call.turn.report_arrival(goal).map(|()| 0)
}

pub(super) fn send(call: &mut Call) -> Returned {
    let to = call.id_at(2).ok_or_else(|| call.wrong(2, "`other` in `me:send(other, name)`", "an agent"))?;
    let (name, value) = (name_at(call, 3, "the name")?, call.value_at(4)?);
    call.turn.send(to, name, value).map(|()| 0)
}

pub(super) fn broadcast(call: &mut Call) -> Returned {
    let (radius, tag) = radius_and_tag(call)?;
    let (name, value) = (name_at(call, 4, "`name` in `me:broadcast(radius, tag, name)`")?, call.value_at(5)?);
    call.turn.broadcast(radius, tag, name, value).map(|()| 0)
}

pub(super) fn set_tag(call: &mut Call) -> Returned {
    let tag = name_at(call, 2, "the tag")?;
    if call.stack.top() < 3 {
        return Err(Failure::ordinary("say whether the tag is on, as in `me:set_tag(tag, true)`"));
    }
    call.turn.set_tag(tag, call.stack.is_true(3)).map(|()| 0)
}

pub(super) fn face(call: &mut Call) -> Returned {
    let direction = if call.stack.is_nil(2) { None } else { Some(call.motion(2, "the direction")?) };
    call.turn.face(direction);
    Ok(0)
}

/// `math.random`, as Lua defines it.
pub(super) fn random(call: &mut Call) -> Returned {
    let bound =
        |slot| call.number(slot, "a bound of `math.random`").map(|bound| bound.trunc().clamp(-9e15, 9e15));
    let (low, high) = match call.stack.top() {
        0 => {
            let chance = call.turn.chance();
            return call.give(chance);
        }
        1 => (1.0, bound(1)?),
        _ => (bound(1)?, bound(2)?),
    };
    if low > high {
        return Err(Failure::ordinary(format!(
            "`math.random` has no whole number from {low} to {high} to choose"
        )));
    }
    let above_low = (call.turn.chance() * (high - low + 1.0)).floor();
    call.give((low + above_low).min(high))
}

pub(super) fn call_host(call: &mut Call, function: &HostFunction) -> Returned {
    let count = (1..=call.stack.top()).rfind(|&slot| !call.stack.is_nil(slot)).unwrap_or(0);
    let mut arguments = Vec::new();
    for slot in 1..=count {
        let missing = || Failure::ordinary(format!("argument {slot} of `host.{}` is nil", function.name));
        arguments.push(call.value_at(slot)?.ok_or_else(missing)?);
        // There may be any number of them, so the limits cannot wait for the last.
        let fuel = call.turn.take_charges();
        call.stack.charge(fuel + 1)?;
    }
    call.turn.charge(50);
    call.turn.note_outside_input(OutsideInput::AnyValues);
    let result = function.call(&arguments)?;
    call.push_value(result.as_ref());
    Ok(1)
}

/// A function that this game does not have, though another may.
pub(super) fn missing_host_function(call: &mut Call) -> Returned {
    call.turn.note_outside_input(OutsideInput::AnyValues);
    Ok(0)
}

// Arguments are checked even when nobody looks, so that looking changes nothing.

pub(super) fn draw_line(call: &mut Call) -> Returned {
    let line = Shape::Line(call.point(2, "the point")?, call.point(3, "the line's end")?);
    call.turn.draw(Purpose::Script, line);
    Ok(0)
}

pub(super) fn draw_circle(call: &mut Call) -> Returned {
    let circle = Shape::Circle(call.point(2, "the point")?, call.number(3, "the radius")? as f32);
    call.turn.draw(Purpose::Script, circle);
    Ok(0)
}

pub(super) fn draw_point(call: &mut Call) -> Returned {
    let point = Shape::Point(call.point(2, "the point")?);
    call.turn.draw(Purpose::Script, point);
    Ok(0)
}
