//! Maths that gives the same bits on every processor. The C library's does not, so this is `libm`.

use crate::luau::ffi::{Returned, Slot, Stack};
use crate::mind::Failure;

/// Worded as Luau's own functions word it.
#[cold]
fn bad_argument(stack: &Stack, slot: Slot, function: &str, wanted: &str) -> Failure {
    let found = stack.get(slot).type_name();
    Failure::ordinary(format!("invalid argument #{slot} to '{function}' ({wanted} expected, got {found})"))
}

#[inline]
fn argument(stack: &Stack, slot: Slot, function: &str) -> Result<f64, Failure> {
    stack.coerced_number(slot).ok_or_else(|| bad_argument(stack, slot, function, "number"))
}

pub(super) fn of_one(stack: &mut Stack, name: &str, function: fn(f64) -> f64) -> Returned {
    let result = function(argument(stack, 1, name)?);
    stack.push(result);
    Ok(1)
}

/// C leaves open what the exponent of an infinity or a NaN is.
pub(super) fn frexp(stack: &mut Stack) -> Returned {
    let (fraction, exponent) = libm::frexp(argument(stack, 1, "frexp")?);
    stack.push(fraction);
    stack.push(f64::from(exponent));
    Ok(2)
}

pub(super) fn atan2(stack: &mut Stack) -> Returned {
    let angle = libm::atan2(argument(stack, 1, "atan2")?, argument(stack, 2, "atan2")?);
    stack.push(angle);
    Ok(1)
}

pub(super) fn pow(stack: &mut Stack) -> Returned {
    let power = libm::pow(argument(stack, 1, "pow")?, argument(stack, 2, "pow")?);
    stack.push(power);
    Ok(1)
}

pub(super) fn log(stack: &mut Stack) -> Returned {
    let number = argument(stack, 1, "log")?;
    let base = if stack.is_nil(2) { None } else { Some(argument(stack, 2, "log")?) };
    stack.push(match base {
        None => libm::log(number),
        Some(2.0) => libm::log2(number),
        Some(10.0) => libm::log10(number),
        Some(base) => libm::log(number) / libm::log(base),
    });
    Ok(1)
}

/// `vector.angle`: between two vectors, and signed if an axis is given.
pub(super) fn angle(stack: &mut Stack) -> Returned {
    let vector = |slot| stack.vector(slot).ok_or_else(|| bad_argument(stack, slot, "angle", "vector"));
    let (from, to) = (vector(1)?, vector(2)?);
    let across = from.cross(to);
    let is_backward = !stack.is_nil(3) && across.dot(vector(3)?) < 0.0;
    let angle = libm::atan2(across.length().into(), from.dot(to).into());
    stack.push(if is_backward { -angle } else { angle });
    Ok(1)
}
