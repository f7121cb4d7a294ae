//! Keeps addresses, and the sign of NaN, out of strings.

use crate::luau::ffi::{Item, Peek, Slot, Stack};

/// Replaces a table or a function by a name for it, unless it has its own `__tostring`.
fn name_instead_of_address(stack: &mut Stack, slot: Slot) {
    let name = match stack.get(slot) {
        Peek::Function => "function".into(),
        Peek::Table => match name_of_table(stack, slot) {
            Some(name) => name,
            None => return,
        },
        _ => return,
    };
    stack.push(name.as_str());
    stack.pop_into(slot);
}

fn name_of_table(stack: &mut Stack, table: Slot) -> Option<String> {
    let Some(metatable) = stack.push_metatable(table) else { return Some("table".into()) };
    let own_way = stack.push_field(metatable, c"__tostring");
    let kind = stack.push_field(metatable, c"__metatable");
    let id = stack.push_field(table, c"id");
    let name = match (stack.bytes(kind), stack.number(id)) {
        _ if !stack.is_nil(own_way) => None,
        (Some(b"agent"), Some(id)) if !id.is_nan() => Some(format!("agent {id}")),
        _ => Some("table".into()),
    };
    stack.truncate(metatable - 1);
    name
}

pub(super) fn before_tostring(stack: &mut Stack) {
    name_instead_of_address(stack, 1);
}

/// Processors disagree on which NaN an operation gives.
pub(super) fn settle_nans(stack: &mut Stack) {
    for slot in 1..=stack.top() {
        if stack.number(slot).is_some_and(f64::is_nan) {
            stack.push(Item::Number(f64::from_bits(0x7ff8 << 48)));
            stack.pop_into(slot);
        }
    }
}

/// Returns the letter of each of a format's conversions, as far as there are arguments for them.
pub(super) fn conversions(stack: &Stack) -> Vec<u8> {
    let (mut format, mut found) = (stack.bytes(1).unwrap_or_default().iter(), Vec::new());
    while format.any(|&byte| byte == b'%') && found.len() + 1 < stack.top() as usize {
        found.extend(format.find(|byte| !b"-+ #.0123456789".contains(byte)).filter(|&&byte| byte != b'%'));
    }
    found
}

/// Only `%*`, which backtick strings also use, takes a table or a function.
pub(super) fn before_format(stack: &mut Stack) {
    settle_nans(stack);
    for (slot, _) in (2..).zip(conversions(stack)).filter(|&(_, conversion)| conversion == b'*') {
        name_instead_of_address(stack, slot);
    }
}
