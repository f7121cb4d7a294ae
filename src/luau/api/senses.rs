//! Finding other agents.

use super::call::{Call, for_agent, for_me};
use crate::agents::{Mind, Tag};
use crate::crowd::Formation;
use crate::luau::ffi::{Item, Peek, Returned, Slot, Stack};
use crate::mind::{Failure, OutsideInput, Purpose, Shape};

/// Where `me:nearest` finds its test.
const TEST: Slot = 4;

#[inline(always)]
fn tag_at<'w>(call: &mut Call<'_, '_, 'w>, slot: Slot) -> Result<Option<Tag<'w>>, Failure> {
    match call.stack.get(slot) {
        Peek::Nil => Ok(None),
        Peek::Text(name) => Ok(call.turn.tag(name)),
        _ => Err(call.wrong(slot, "the tag", "a string or nil")),
    }
}

/// The arguments that a search begins with.
#[inline(always)]
pub(super) fn radius_and_tag<'w>(call: &mut Call<'_, '_, 'w>) -> Result<(f32, Option<Tag<'w>>), Failure> {
    Ok((call.number(2, "the radius")? as f32, tag_at(call, 3)?))
}

pub(super) fn followers(call: &mut Call) -> Returned {
    if !call.stack.is_table(1) {
        return Err(Failure::ordinary("call this on an agent, with a colon: `agent:followers(tag)`"));
    }
    let (world, tag) = (call.turn.world, tag_at(call, 2)?);
    let leader = call.rank_at(1).map(|rank| world.senses.body(rank).id);
    let list = call.stack.push_table(0, 0);
    let mut count = 0;
    for rank in leader.into_iter().flat_map(|leader| world.followers_of(leader)) {
        call.turn.charge(3);
        if tag.is_none_or(|tag| tag.includes(rank, world.senses.body(rank).behaviour)) {
            let follower = call.push_agent(rank);
            call.stack.set_item(list, count, Item::Copy(follower));
            call.stack.pop();
            count += 1;
        }
    }
    call.turn.charge(16);
    Ok(1)
}

pub(super) fn slot(call: &mut Call) -> Returned {
    let name = call.stack.bytes(3).ok_or_else(|| call.wrong(3, "the shape", "a string"))?;
    let Some(&(_, shape)) = Formation::NAMED.iter().find(|(known, _)| known.as_bytes() == name) else {
        return Err(Failure::unknown(
            "there is no formation",
            &call.quoted(3),
            Formation::NAMED.map(|it| it.0),
        ));
    };
    let spacing = (call.number(4, "the spacing")? as f32).clamp(0.0, Mind::MOST_SPACING);
    let tag = tag_at(call, 5)?;
    if !call.stack.is_table(2) {
        return Err(call.wrong(2, "the leader", "an agent or a target"));
    }
    let slot = match call.rank_at(2) {
        Some(leader) => call.turn.slot(leader, shape, spacing, tag),
        None => shape.slot_of_one(spacing).extend(0.0),
    };
    call.give(slot)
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

/// A test may use the API itself, so this holds the agent only between the calls of one.
pub(super) fn nearest(stack: &mut Stack) -> Returned {
    if stack.top() < TEST || stack.get(TEST) != Peek::Function {
        return for_me(stack, "nearest", |call| call.ask(nearest_of_all));
    }
    let mut reaches = Vec::new();
    for_me(stack, "nearest", |call| {
        let (radius, tag) = radius_and_tag(call)?;
        call.turn.note_outside_input(OutsideInput::Answers);
        reaches.extend(call.turn.world.senses.widening(call.turn.rank(), radius, tag));
        call.turn.draw(Purpose::Perception, Shape::Circle(call.turn.agent().position(), radius));
        Ok(0)
    })?;
    let mut searched = None;
    for reach in reaches {
        let mut ring = Vec::new();
        for_agent(stack, |call| {
            let tag = tag_at(call, 3)?;
            ring = call.turn.ring(searched.replace(reach), reach, tag);
            Ok(0)
        })?;
        for rank in ring {
            if passes_test(stack, rank)? {
                return Ok(1);
            }
        }
    }
    stack.push(Item::Nil);
    Ok(1)
}

/// Leaves the agent on top.
fn passes_test(stack: &mut Stack, rank: u32) -> Result<bool, Failure> {
    stack.truncate(TEST);
    for_agent(stack, |call| Ok(call.push_agent(rank)))?;
    let other = stack.top();
    let test = stack.push(Item::Copy(TEST));
    stack.push(Item::Copy(other));
    stack.call(test);
    let passes = stack.top() >= test && stack.is_true(test);
    stack.truncate(other);
    Ok(passes)
}

fn nearest_of_all(call: &mut Call) -> Returned {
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
