//! The one order in which `pairs`, `next` and `for … in` visit keys.
//!
//! Luau's own depends on addresses, even for a string that once shared a table with one.

use std::cmp::Ordering;

use super::call::Call;
use super::record_name::RecordName;
use crate::luau::ffi::{Cursor, Item, Peek, Returned, Slot, Stack};
use crate::luau::vm_state::VmState;
use crate::mind::{Failure, Turn};

const SUBJECT: Slot = 1;

/// A float that can be sorted. Keys are never NaN, and the two zeros are one key.
#[derive(Clone, Copy, PartialEq)]
struct Number(f64);

impl Eq for Number {}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).unwrap_or_else(|| self.0.is_nan().cmp(&other.0.is_nan()))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A table or a function, by something other than its address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Agent(u64),
    Point(usize),
    Path(usize),
    Params,
    /// The number says when it was made.
    Other(u64),
}

/// Keys are visited in the order of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Position<'a> {
    /// 1, 2, 3 and so on.
    Item(u64),
    Number(Number),
    Text(&'a [u8]),
    Boolean(bool),
    Vector([Number; 3]),
    Object(Identity),
}

/// What tells views from other tables. There are none while files load.
struct Viewer<'a, 'w> {
    vm: &'a mut VmState,
    turn: Option<&'a mut Turn<'w>>,
}

impl Viewer<'_, '_> {
    fn identity(&self, stack: &Stack, slot: Slot) -> Identity {
        let (views, address) = (&self.vm.views, stack.address(slot));
        if let (Some(rank), Some(turn)) = (views.rank_of(address), &self.turn) {
            Identity::Agent(turn.world.senses.body(rank).id.0)
        } else if let Some(id) = views.gone.subject(address) {
            Identity::Agent(id.0)
        } else if let Some(index) = views.points.index_of(address) {
            Identity::Point(index)
        } else if let Some(index) = views.paths.index_of(address) {
            Identity::Path(index)
        } else if views.params.is_current(address) {
            Identity::Params
        } else {
            Identity::Other(stack.creation_number(slot))
        }
    }

    fn position<'s>(&self, stack: &'s Stack, key: Slot) -> Position<'s> {
        match stack.get(key) {
            Peek::Number(number) if (1.0..9e15).contains(&number) && number.fract() == 0.0 => {
                Position::Item(number as u64)
            }
            Peek::Number(number) => Position::Number(Number(number)),
            Peek::Text(text) => Position::Text(text),
            Peek::Boolean(flag) => Position::Boolean(flag),
            Peek::Vector(vector) => Position::Vector(vector.to_array().map(|part| Number(part.into()))),
            Peek::Nil | Peek::Table | Peek::Function => Position::Object(self.identity(stack, key)),
        }
    }

    /// Pushes every key of the subject, and says whether it is a record.
    fn push_keys(&mut self, stack: &mut Stack) -> bool {
        if let Some(turn) = &mut self.turn
            && let Some(name) = RecordName::at(&Call { stack, vm: self.vm, turn }, SUBJECT)
        {
            let (record, scope) = name.open(turn);
            for (key, _) in record.iter(scope) {
                stack.push(key);
            }
            return true;
        }
        let mut cursor = Cursor::default();
        while stack.push_pair(SUBJECT, &mut cursor).is_some() {
            stack.pop();
        }
        false
    }
}

fn with_viewer(stack: &mut Stack, native: impl FnOnce(&mut Stack, Viewer) -> Returned) -> Returned {
    let returned = stack.borrow(|stack, vm: &mut VmState, turn| native(stack, Viewer { vm, turn }));
    returned.unwrap_or_else(|| Err(Failure::ordinary("a table cannot be walked here")))
}

/// Returns the fuel for comparing each of the keys in `slots` once.
fn weight(stack: &Stack, slots: impl Iterator<Item = Slot>) -> u64 {
    slots.map(|slot| 1 + stack.bytes(slot).map_or(0, <[u8]>::len) as u64 / 128).sum()
}

/// Returns the subject's length, if it is a list with no gaps and no other keys.
fn length_if_plain_list(stack: &mut Stack) -> Option<usize> {
    // Counting does not depend on the order in which Luau gives the keys, as stopping early would.
    let (mut count, mut highest, mut are_all_items) = (0, 0.0, true);
    let mut cursor = Cursor::default();
    while let Some((key, _)) = stack.push_pair(SUBJECT, &mut cursor) {
        let number = stack.number(key).unwrap_or(0.0);
        are_all_items &= number >= 1.0 && number.fract() == 0.0;
        highest = number.max(highest);
        count += 1;
        stack.truncate(key - 1);
    }
    (are_all_items && count > 0 && highest == count as f64).then_some(count)
}

/// Takes a table and perhaps a key. Returns a list of the keys that follow it, how many they are, and
/// whether the table is a record. For a plain list there is no need of the first.
pub(super) fn ordered_keys(stack: &mut Stack) -> Returned {
    const AFTER: Slot = 2;
    if stack.is_nil(AFTER)
        && let Some(length) = length_if_plain_list(stack)
    {
        stack.charge(2 + length as u64 / 2)?;
        stack.push(Item::Nil);
        stack.push(length as f64);
        return Ok(2);
    }
    with_viewer(stack, |stack, mut viewer| {
        let has_after = !stack.is_nil(AFTER);
        let first = stack.top() + 1;
        let is_record = viewer.push_keys(stack);
        let slots = first..stack.top() + 1;
        stack.charge(8 + weight(stack, slots.clone()) * u64::from((slots.len() + 2).ilog2()) / 2)?;

        let mut keys: Vec<_> = slots.map(|slot| (viewer.position(stack, slot), slot)).collect();
        if has_after {
            let after = viewer.position(stack, AFTER);
            keys.retain(|&(position, _)| position > after);
        }
        keys.sort_unstable();
        let sorted: Vec<_> = keys.into_iter().map(|(_, slot)| slot).collect();
        let list = stack.push_table(sorted.len(), 0);
        for (index, &key) in sorted.iter().enumerate() {
            stack.set_item(list, index, Item::Copy(key));
        }
        stack.push(sorted.len() as f64);
        stack.push(is_record);
        Ok(3)
    })
}

/// Returns a table's first key, and whether the table is a record.
pub(super) fn first_key(stack: &mut Stack) -> Returned {
    let first_item = stack.push_item(SUBJECT, 0);
    if !stack.is_nil(first_item) {
        stack.push(1.0);
        return Ok(1);
    }
    with_viewer(stack, |stack, mut viewer| {
        let is_record = viewer.push_keys(stack);
        let slots = first_item + 1..stack.top() + 1;
        stack.charge(2 + weight(stack, slots.clone()) / 2)?;
        let first = slots.min_by_key(|&slot| viewer.position(stack, slot));
        stack.push(first.map(Item::Copy));
        stack.push(is_record);
        Ok(2)
    })
}

/// Returns whether any key is a table or a function, other than an agent.
pub(super) fn has_nameless_keys(stack: &mut Stack) -> Returned {
    with_viewer(stack, |stack, viewer| {
        let (mut count, mut has_any) = (0, false);
        let mut cursor = Cursor::default();
        while let Some((key, _)) = stack.push_pair(SUBJECT, &mut cursor) {
            has_any |= matches!(stack.get(key), Peek::Table | Peek::Function)
                && !matches!(viewer.identity(stack, key), Identity::Agent(_));
            count += 1;
            stack.truncate(key - 1);
        }
        stack.charge(count / 4)?;
        stack.push(has_any);
        Ok(1)
    })
}

/// Returns whether a table has its own way of being looped over.
pub(super) fn iterates_itself(stack: &mut Stack) -> Returned {
    let ways = stack
        .push_metatable(SUBJECT)
        .map(|metatable| [c"__iter", c"__call"].map(|way| stack.push_field(metatable, way)));
    let has_a_way = ways.into_iter().flatten().any(|way| !stack.is_nil(way));
    stack.push(has_a_way);
    Ok(1)
}

/// Tells one call of an agent's from the next.
pub(super) fn call_number(stack: &mut Stack) -> Returned {
    with_viewer(stack, |stack, viewer| {
        stack.push(viewer.vm.call_number as f64);
        Ok(1)
    })
}
