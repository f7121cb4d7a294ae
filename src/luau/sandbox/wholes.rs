//! Luau casts numbers to C's integers, and processors disagree on one that does not fit. So none is left that does not.

use std::ops::RangeInclusive;

use super::text::conversions;
use crate::luau::ffi::{Item, Slot, Stack};

/// Makes a NaN 0, and anything else fit.
fn settle(stack: &mut Stack, slot: Slot, range: RangeInclusive<f64>) {
    if let Some(number) = stack.coerced_number(slot).filter(|number| !range.contains(number)) {
        stack.push(Item::Number(if number.is_nan() {
            0.0
        } else {
            number.clamp(*range.start(), *range.end())
        }));
        stack.pop_into(slot);
    }
}

/// This range has room to spare, as Luau adds one to some numbers and negates others.
const INT: RangeInclusive<f64> = -2_147_483_646.0..=2_147_483_646.0;
/// The ends are the last numbers that fit and whose low 32 bits are 0, as are those of any that is larger still.
const LONG: RangeInclusive<f64> = -9_223_372_036_854_775_808.0..=9_223_372_032_559_808_512.0;
const LONG_OR_UNSIGNED: RangeInclusive<f64> = *LONG.start()..=18_446_744_073_709_549_568.0;

/// Prepares a function that takes an `int` in each slot from `FIRST` to `LAST`.
pub(super) fn ints<const FIRST: Slot, const LAST: Slot>(stack: &mut Stack) {
    (FIRST..=LAST.min(stack.top())).for_each(|slot| settle(stack, slot, INT));
}

/// Prepares a function of `bit32`, which takes `COUNT` sets of bits and then `int`s.
pub(super) fn bits<const COUNT: Slot>(stack: &mut Stack) {
    (1..=stack.top()).for_each(|slot| settle(stack, slot, if slot <= COUNT { LONG } else { INT }));
}

pub(super) fn before_insert(stack: &mut Stack) {
    if stack.top() == 3 {
        settle(stack, 2, INT);
    }
}

/// It takes the low bits of each as an `int`. From 2^24 up a float is whole, and the noise there is 0.
pub(super) fn before_noise(stack: &mut Stack) {
    (1..=3).for_each(|slot| settle(stack, slot, -1e9..=1e9));
}

pub(super) fn before_format(stack: &mut Stack) {
    for (slot, conversion) in (2..).zip(conversions(stack)) {
        match conversion {
            b'c' => settle(stack, slot, INT),
            b'd' | b'i' => settle(stack, slot, LONG),
            b'o' | b'u' | b'x' | b'X' => settle(stack, slot, LONG_OR_UNSIGNED),
            _ => {}
        }
    }
}

pub(super) fn before_pack(stack: &mut Stack) {
    let format = stack.bytes(1).unwrap_or_default();
    // The option after an `X` only gives an alignment.
    let options = (0..format.len()).filter(|&at| at == 0 || format[at - 1] != b'X').map(|at| format[at]);
    let taking: Vec<_> =
        options.filter(|it| b"bBhHlLjJTiIfdnszc".contains(it)).take(stack.top() as usize).collect();
    for (slot, _) in (2..).zip(taking).filter(|(_, option)| !b"fdnszc".contains(option)) {
        settle(stack, slot, LONG);
    }
}
