//! `math.random`, and the game's own functions.

use super::call::Call;
use crate::luau::ffi::Returned;
use crate::mind::{Failure, HostFunction, OutsideInput};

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
    let result = function.call(&arguments, call.turn)?;
    call.push_value(result.as_ref());
    Ok(1)
}

/// This stands for a function that this game does not have, though another may.
pub(super) fn missing_host_function(call: &mut Call) -> Returned {
    call.turn.note_outside_input(OutsideInput::AnyValues);
    Ok(0)
}
