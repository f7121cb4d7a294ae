//! `me:neighbours`, `me:nearest` and `me:flock`.

use super::call::Call;
use crate::crowd::Tag;
use crate::luau::ffi::{Item, Peek, Returned};
use crate::mind::Failure;

/// The arguments that all three begin with.
#[inline(always)]
fn radius_and_tag<'w>(call: &mut Call<'_, '_, 'w>) -> Result<(f32, Option<&'w Tag>), Failure> {
    let radius = call.number(2, "the radius")? as f32;
    match call.stack.get(3) {
        Peek::Nil => Ok((radius, None)),
        Peek::Text(name) => Ok((radius, call.turn.tag(name))),
        _ => Err(call.wrong(3, "the tag", "a string")),
    }
}

pub(super) fn neighbours(call: &mut Call) -> Returned {
    let (radius, tag) = radius_and_tag(call)?;
    let senses = call.turn.world.senses;
    let ranks = call.turn.neighbours(radius, tag);
    call.vm.views.push_others(call.stack, senses, ranks);
    let fuel = 16 + 2 * ranks.len();
    call.turn.charge(fuel);
    Ok(1)
}

pub(super) fn nearest(call: &mut Call) -> Returned {
    let (radius, tag) = radius_and_tag(call)?;
    match call.turn.nearest(radius, tag) {
        Some(rank) => call.push_agent(rank),
        None => call.stack.push(Item::Nil),
    };
    Ok(1)
}

pub(super) fn flock(call: &mut Call) -> Returned {
    let (radius, tag) = radius_and_tag(call)?;
    let fov = call.optional_number(4, "the field of view")?.map_or(f32::INFINITY, |fov| fov as f32);
    let flock = call.turn.flock(radius, tag, fov);
    call.stack.push(flock.count as f64);
    call.stack.push(flock.centre);
    call.stack.push(flock.velocity);
    call.stack.push(flock.push);
    Ok(4)
}
