//! What Luau's library functions cost, by the bytes and items that they touch.
//!
//! Each rule reads the arguments, which have yet to be checked. Luau refuses bad ones afterwards.

use crate::luau::ffi::{Cursor, Slot, Stack};

/// One unit of fuel copies this many bytes.
const BYTES_COPIED: u64 = 32;
/// One unit of fuel looks at this many bytes one by one.
const BYTES_SCANNED: u64 = 8;
/// A list's items that can be shifted along.
const ITEMS_SHIFTED: u64 = 32;
/// One unit of fuel reads or writes this many items one by one.
const ITEMS_VISITED: u64 = 4;

fn size(stack: &Stack, slot: Slot) -> u64 {
    stack.length(slot) as u64
}

/// Luau's library takes a whole number to be a C `int`.
fn whole(stack: &Stack, slot: Slot) -> Option<i64> {
    stack.coerced_number(slot).map(|number| i64::from(number as i32))
}

/// Returns a position in the string in slot 1. A negative one counts from the end.
fn position(stack: &Stack, slot: Slot, default: i64) -> u64 {
    let length = size(stack, 1) as i64;
    let position = whole(stack, slot).unwrap_or(default);
    if position < 0 { length + position + 1 } else { position }.clamp(0, length) as u64
}

fn text_bytes(stack: &Stack, slots: impl Iterator<Item = Slot>) -> u64 {
    slots.filter_map(|slot| stack.bytes(slot)).map(|text| text.len() as u64).sum()
}

pub(super) fn nothing(_: &mut Stack) -> u64 {
    0
}

pub(super) fn all_text(stack: &mut Stack) -> u64 {
    text_bytes(stack, 1..=stack.top()) / BYTES_SCANNED
}

pub(super) fn first_text(stack: &mut Stack) -> u64 {
    text_bytes(stack, 1..2) / BYTES_SCANNED
}

/// Returns the stretch between the positions in the second and third arguments.
pub(super) fn text_range(stack: &mut Stack) -> u64 {
    position(stack, 3, -1).saturating_sub(position(stack, 2, 1)) / BYTES_SCANNED
}

/// `utf8.offset`, which passes over characters of up to four bytes.
pub(super) fn characters_skipped(stack: &mut Stack) -> u64 {
    (4 * whole(stack, 2).unwrap_or(0).unsigned_abs()).min(size(stack, 1)) / BYTES_SCANNED
}

/// A plain search may compare the whole of what it seeks at each of `positions`.
fn comparisons(stack: &Stack, positions: u64) -> u64 {
    let sought = size(stack, 2);
    positions.saturating_sub(sought).saturating_mul(sought / 64) / BYTES_SCANNED
}

pub(super) fn split(stack: &mut Stack) -> u64 {
    first_text(stack) + comparisons(stack, size(stack, 1))
}

fn is_plain_find(stack: &Stack, arguments: Slot) -> bool {
    let is_special = |byte: &u8| b"^$*+?.([%-".contains(byte);
    (arguments >= 4 && stack.is_true(4)) || !stack.bytes(2).unwrap_or_default().iter().any(is_special)
}

pub(super) fn find(stack: &mut Stack) -> u64 {
    let positions =
        if is_plain_find(stack, stack.top()) { size(stack, 1) - position(stack, 3, 1) } else { 0 };
    comparisons(stack, positions) + text_bytes(stack, 2..3) / BYTES_SCANNED
}

/// Returns what each of the matcher's interrupts costs. Between two of them it may read the whole pattern, and for `%b`
/// or a back reference the whole text.
pub(super) fn matcher_tick(stack: &Stack) -> u64 {
    let pattern = stack.bytes(2).unwrap_or_default();
    let scans_text = pattern.windows(2).any(|pair| matches!(pair, [b'%', b'b' | b'1'..=b'9']));
    1 + pattern.len() as u64 / 32 + if scans_text { size(stack, 1) / 256 } else { 0 }
}

/// `table.insert` and `table.remove`, at the position in the second argument.
pub(super) fn shift(stack: &mut Stack) -> u64 {
    let from = whole(stack, 2).map_or(u64::MAX, i64::unsigned_abs);
    size(stack, 1).saturating_sub(from) / ITEMS_SHIFTED
}

pub(super) fn moved_range(stack: &mut Stack) -> u64 {
    let count = whole(stack, 3).unwrap_or(0) - whole(stack, 2).unwrap_or(0);
    count.max(0) as u64 / ITEMS_VISITED
}

pub(super) fn list_length(stack: &mut Stack) -> u64 {
    size(stack, 1) / (4 * ITEMS_VISITED)
}

/// Returns how many values the table in slot 1 has, and the length of its longest string.
fn contents(stack: &mut Stack) -> (u64, u64) {
    let (mut count, mut longest) = (0, 0);
    if stack.is_table(1) {
        let mut cursor = Cursor::default();
        while let Some((key, value)) = stack.push_pair(1, &mut cursor) {
            count += 1;
            longest = text_bytes(stack, value..value + 1).max(longest);
            stack.truncate(key - 1);
        }
    }
    (count, longest)
}

pub(super) fn every_key(stack: &mut Stack) -> u64 {
    let (count, _) = contents(stack);
    count / ITEMS_VISITED
}

/// `table.concat` may copy all but its last item, and then fail with no result to be charged for.
pub(super) fn joined_items(stack: &mut Stack) -> u64 {
    let first = whole(stack, 3).unwrap_or(1).max(1) as usize;
    let last = whole(stack, 4).map_or(size(stack, 1), |last| last.max(0) as u64) as usize;
    if !stack.is_table(1) {
        return 0;
    }
    let (mut items, mut bytes) = (0, 0);
    for index in first..=last {
        let item = stack.push_item(1, index - 1);
        let is_missing = stack.is_nil(item);
        bytes += size(stack, item) + size(stack, 2);
        items += 1;
        stack.pop();
        if is_missing {
            break;
        }
    }
    items / 2 + bytes / (2 * BYTES_COPIED)
}

/// Sorting cannot be interrupted, and each comparison may read the longest string.
pub(super) fn sort(stack: &mut Stack) -> u64 {
    let (count, longest) = contents(stack);
    let comparisons = count * u64::from((count + 1).ilog2());
    (comparisons / 2).saturating_mul(1 + longest / 256)
}

/// Returns what is charged once a function has returned the values from `first` up: for each, and for the text or the
/// list that it made.
pub(super) fn results(stack: &Stack, first: Slot) -> u64 {
    let count = (stack.top() + 1 - first) as u64;
    count / ITEMS_VISITED + text_bytes(stack, first..=stack.top()) / BYTES_COPIED
}

/// Costs what [`results`] does, for a function that returns a new list.
pub(super) fn new_list(stack: &Stack, first: Slot) -> u64 {
    size(stack, first) / ITEMS_VISITED
}

/// `table.create` sets room aside even when it has nothing to put there.
pub(super) fn room_made(stack: &Stack, _: Slot) -> u64 {
    whole(stack, 1).unwrap_or(0).max(0) as u64 / (2 * ITEMS_VISITED)
}

/// For a function that hands back what it was given, and copies no text.
pub(super) fn count_only(stack: &Stack, first: Slot) -> u64 {
    (stack.top() + 1 - first) as u64 / ITEMS_VISITED
}

/// `string.find` returns the two ends of what it matched. A plain one has not paid on its way there.
pub(super) fn found_range(stack: &Stack, first: Slot) -> u64 {
    let arguments = first - 1;
    let (start, end) = (whole(stack, first), whole(stack, first + 1));
    let scanned = if is_plain_find(stack, arguments) {
        let from = if arguments >= 3 { position(stack, 3, 1) } else { 1 };
        end.map_or(size(stack, 1), i64::unsigned_abs).saturating_sub(from)
    } else {
        (end.unwrap_or(0) - start.unwrap_or(0)).max(0) as u64
    };
    scanned / BYTES_SCANNED + results(stack, first)
}
