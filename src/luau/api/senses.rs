//! Finding other agents.

use super::call::{Call, for_agent};
use crate::luau::ffi::{Item, Peek, Returned, Slot, Stack};
use crate::mind::{Failure, OutsideInput, Purpose, Shape};
use crate::script_api::{Arguments, Member, Scalar};

/// Where `me:nearest` finds its test.
const TEST: Slot = 4;

fn give_agents(call: &mut Call, ranks: Option<Vec<u32>>) -> Returned {
    let list = call.stack.push_table(0, 0);
    for (place, rank) in ranks.into_iter().flatten().enumerate() {
        let agent = call.push_agent(rank);
        call.stack.set_item(list, place, Item::Copy(agent));
        call.stack.pop();
    }
    Ok(1)
}

pub(super) fn followers(call: &mut Call, given: &Arguments) -> Returned {
    let tag = call.turn.tag(given.bytes(0));
    let followers = given.subject.map(|leader| call.turn.followers(leader, tag));
    give_agents(call, followers)
}

pub(super) fn holders(call: &mut Call, given: &Arguments) -> Returned {
    let holders = given.subject.map(|subject| call.turn.holders(subject, given.bytes(0)));
    give_agents(call, holders)
}

pub(super) fn neighbours(call: &mut Call, given: &Arguments) -> Returned {
    let (radius, tag) = (given.number(0) as f32, call.turn.tag(given.bytes(1)));
    let senses = call.turn.world.senses;
    let ranks = call.turn.neighbours(radius, tag, given.number(2) as usize);
    call.vm.views.push_others(call.stack, senses, ranks);
    let fuel = 2 * ranks.len();
    call.turn.charge(fuel);
    Ok(1)
}

/// A test may use the API itself, so this holds the agent only between the calls of one.
pub(super) fn nearest(stack: &mut Stack, member: &Member) -> Returned {
    let has_test = stack.top() >= TEST && stack.get(TEST) == Peek::Function;
    let (mut given, mut reaches) = (Arguments::default(), Vec::new());
    for_agent(stack, |call| {
        given = call.arguments(member)?;
        call.turn.charge(member.fuel);
        call.turn.note_outside_input(OutsideInput::Answers);
        let (radius, tag) = (given.number(0) as f32, call.turn.tag(given.bytes(1)));
        if !has_test {
            let nearest = call.turn.nearest(radius, tag);
            call.push_scalar(nearest.map_or(Scalar::Nil, Scalar::Agent));
            return Ok(1);
        }
        reaches.extend(call.turn.world.senses.widening(call.turn.rank(), radius, tag));
        call.turn.draw(Purpose::Perception, Shape::Circle(call.turn.agent().position(), radius));
        Ok(0)
    })?;
    if !has_test {
        return Ok(1);
    }
    let mut searched = None;
    for reach in reaches {
        let mut ring = Vec::new();
        for_agent(stack, |call| {
            let tag = call.turn.tag(given.bytes(1));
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
