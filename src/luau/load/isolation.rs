//! Keeps one script from changing what another has returned.

use crate::luau::ffi::{Cursor, Item, Slot, Stack};
use crate::luau::vm_state::{Constructed, Loading};
use crate::mind::Failure;

/// Copying one table costs this much fuel, besides its fields.
const TABLE_FUEL: u64 = 8;

/// Freezes the value in `root`, and every table that it leads to. It must stay alive until loading ends, as
/// tables are remembered by address.
pub(super) fn freeze_deeply(stack: &mut Stack, root: Slot, loading: &mut Loading) {
    // Tables may nest deeper than a stack could, so they wait in a list.
    let waiting = stack.push_table(0, 0);
    let mut count = 0;
    let mut enlist = |stack: &mut Stack, count: &mut usize, slot: Slot| {
        if stack.is_table(slot) && loading.frozen.insert(stack.address(slot)) {
            stack.set_item(waiting, *count, Item::Copy(slot));
            *count += 1;
        }
    };
    enlist(stack, &mut count, root);
    while count > 0 {
        count -= 1;
        let table = stack.push_item(waiting, count);
        stack.set_frozen(table, true);
        if let Some(metatable) = stack.push_metatable(table) {
            enlist(stack, &mut count, metatable);
        }
        let mut cursor = Cursor::default();
        while let Some((key, value)) = stack.push_pair(table, &mut cursor) {
            enlist(stack, &mut count, key);
            enlist(stack, &mut count, value);
            stack.truncate(table);
        }
        stack.truncate(waiting);
    }
    stack.pop();
}

/// Replaces the table on top by a copy that can be changed at any depth. A table with a metatable is shared.
pub(super) fn replace_by_copy(stack: &mut Stack, loading: &mut Loading) -> Result<(), Failure> {
    let root = stack.top();
    // The copies are both listed in the order that they are made, and kept under their originals.
    let copies = stack.push_table(0, 0);
    let mut count = 0;
    let root_copy = push_copy(stack, root, copies, &mut count, loading);
    let mut filled = 0;
    while filled < count {
        stack.charge(TABLE_FUEL)?;
        let copy = stack.push_item(copies, filled);
        let mut cursor = Cursor::default();
        while let Some((key, value)) = stack.push_pair(copy, &mut cursor) {
            stack.charge(1)?;
            if stack.is_table(value) && stack.push_metatable(value).is_none() {
                let inner = push_copy(stack, value, copies, &mut count, loading);
                stack.set(copy, Item::Copy(key), Item::Copy(inner));
            }
            stack.truncate(copy);
        }
        stack.truncate(root_copy);
        filled += 1;
    }
    stack.pop_into(root);
    stack.truncate(root);
    Ok(())
}

/// Pushes the shallow copy of `original` that `copies` has, or else makes it.
fn push_copy(
    stack: &mut Stack,
    original: Slot,
    copies: Slot,
    count: &mut usize,
    loading: &mut Loading,
) -> Slot {
    let known = stack.push_value_of(copies, Item::Copy(original));
    if !stack.is_nil(known) {
        return known;
    }
    stack.pop();
    let copy = stack.push_clone(original);
    stack.set(copies, Item::Copy(original), Item::Copy(copy));
    stack.set_item(copies, *count, Item::Copy(copy));
    *count += 1;
    if let Some(made) = loading.constructed.get(&stack.address(original)) {
        let table = stack.keep(copy);
        let made = Constructed { constructor: made.constructor, origin: made.origin.clone(), table };
        loading.constructed.insert(made.table.address, made);
    }
    copy
}
