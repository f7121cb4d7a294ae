//! Values that are stored or sent, on their way between Lua and Rust. Each crossing makes a copy.

use std::collections::BTreeMap;

use super::call::{Call, text};
use super::record_name::RecordName;
use crate::agents::Value;
use crate::luau::ffi::{Cursor, Item, Peek, Slot};
use crate::mind::Failure;

/// What a list's item or a record's field counts as, besides what it holds.
const ITEM_BYTES: usize = 16;

/// What is left of the limits on one value.
pub(super) struct Room {
    bytes: usize,
    depth: usize,
}

impl Call<'_, '_, '_> {
    pub fn push_value(&mut self, value: Option<&Value>) -> Slot {
        match value {
            None => self.stack.push(Item::Nil),
            Some(Value::Number(number)) => self.stack.push(*number),
            Some(Value::Bool(flag)) => self.stack.push(*flag),
            Some(Value::Vector(vector)) => self.stack.push(*vector),
            Some(Value::Agent(id)) => self.push_id(*id),
            Some(Value::Text(text)) => {
                self.turn.charge(text.len() / 16);
                self.stack.push(&**text)
            }
            Some(Value::List(items)) => {
                self.turn.charge(16 + items.len() * 2);
                let list = self.stack.push_table(items.len(), 0);
                for (index, item) in items.iter().enumerate() {
                    let item = self.push_value(Some(item));
                    self.stack.set_item(list, index, Item::Copy(item));
                    self.stack.pop();
                }
                self.stack.set_frozen(list, true);
                list
            }
            Some(Value::Record(fields)) => {
                self.push_record(fields.iter().map(|(key, value)| (key.as_str(), value)))
            }
        }
    }

    /// Pushes a read-only table.
    pub(super) fn push_record<'v>(&mut self, fields: impl Iterator<Item = (&'v str, &'v Value)>) -> Slot {
        self.turn.charge(16);
        let record = self.stack.push_table(0, fields.size_hint().0);
        for (key, value) in fields {
            self.turn.charge(4 + key.len() / 16);
            let value = self.push_value(Some(value));
            self.stack.set(record, key, Item::Copy(value));
            self.stack.pop();
        }
        self.stack.set_frozen(record, true);
        record
    }

    /// Returns a copy of the value in `slot`, to store or send. `None` is nil.
    #[inline]
    pub(super) fn value_at(&mut self, slot: Slot) -> Result<Option<Value>, Failure> {
        let value = self.value_within(slot, &mut self.whole_room())?;
        value.iter().try_for_each(Value::check).map_err(Failure::ordinary)?;
        Ok(value)
    }

    #[inline]
    pub(super) fn whole_room(&self) -> Room {
        Room { bytes: self.turn.world.limits.record_bytes, depth: Value::MOST_DEPTH }
    }

    pub(super) fn take_room(&mut self, room: &mut Room, bytes: usize) -> Result<(), Failure> {
        let limit = self.turn.world.limits.record_bytes;
        let too_big = || Failure::over_limit(format!("a value is over the limit of {limit} bytes"));
        room.bytes = room.bytes.checked_sub(bytes).ok_or_else(too_big)?;
        self.turn.charge(bytes / 8);
        Ok(())
    }

    #[inline]
    fn value_within(&mut self, slot: Slot, room: &mut Room) -> Result<Option<Value>, Failure> {
        Ok(Some(match self.stack.get(slot) {
            Peek::Nil => return Ok(None),
            Peek::Number(number) => number.into(),
            Peek::Vector(vector) => vector.into(),
            Peek::Boolean(flag) => flag.into(),
            Peek::Text(bytes) => {
                self.take_room(room, bytes.len())?;
                text(self.stack, self.turn, slot, "a stored string")?.into()
            }
            Peek::Table => self.table_at(slot, room)?,
            Peek::Function => return Err(Failure::ordinary("a function cannot be stored or sent")),
        }))
    }

    #[inline(never)]
    fn table_at(&mut self, table: Slot, room: &mut Room) -> Result<Value, Failure> {
        if let Some(point) = self.vm.views.points.subject(self.stack.address(table)) {
            return Ok(point.position.into());
        }
        if let Some(id) = self.id_at(table) {
            return Ok(id.into());
        }
        if let Some(name) = RecordName::at(self, table) {
            let (record, scope) = name.open(self.turn);
            let fields = record.iter(scope).map(|(key, value)| (key.to_owned(), value.clone()));
            let copy = Value::from(fields.collect::<BTreeMap<_, _>>());
            return self.take_room(room, copy.bulk()).map(|()| copy);
        }
        room.depth = room.depth.checked_sub(1).ok_or_else(|| Failure::ordinary(Value::TOO_DEEP))?;
        let value = match self.count_keys(table) {
            (count, 0) => self.list_at(table, count, room),
            (count, named) if count == named => self.record_at(table, count, room),
            _ => Err(neither_list_nor_record()),
        };
        room.depth += 1;
        value
    }

    /// Returns all of a table's keys, and those that are strings. Counting does not depend on the order in which Luau
    /// gives them, as stopping at the first wrong one would.
    fn count_keys(&mut self, table: Slot) -> (usize, usize) {
        let (mut count, mut named) = (0, 0);
        let mut cursor = Cursor::default();
        while let Some((key, _)) = self.stack.push_pair(table, &mut cursor) {
            count += 1;
            named += usize::from(self.stack.bytes(key).is_some());
            self.stack.truncate(key - 1);
        }
        self.turn.charge(count / 2);
        (count, named)
    }

    fn list_at(&mut self, table: Slot, count: usize, room: &mut Room) -> Result<Value, Failure> {
        let mut items = Vec::new();
        for index in 0..count {
            self.take_room(room, ITEM_BYTES)?;
            let item = self.stack.push_item(table, index);
            items.push(self.value_within(item, room)?.ok_or_else(neither_list_nor_record)?);
            self.stack.truncate(item - 1);
        }
        Ok(items.into())
    }

    fn record_at(&mut self, table: Slot, count: usize, room: &mut Room) -> Result<Value, Failure> {
        let most_keys = self.turn.world.limits.record_keys;
        if count > most_keys {
            return Err(Failure::over_limit(format!("a record may hold at most {most_keys} keys")));
        }
        let top = self.stack.top();
        let mut cursor = Cursor::default();
        let mut pairs: Vec<_> = std::iter::from_fn(|| self.stack.push_pair(table, &mut cursor)).collect();
        let bytes: usize = pairs.iter().map(|&(key, _)| ITEM_BYTES + self.stack.length(key)).sum();
        self.take_room(room, bytes)?;
        self.turn.charge(16 + 4 * count);
        pairs.sort_by_key(|&(key, _)| self.stack.bytes(key));
        let mut fields = BTreeMap::new();
        for (key, value) in pairs {
            let key = text(self.stack, self.turn, key, "a record's key")?.to_owned();
            fields.extend(self.value_within(value, room)?.map(|value| (key, value)));
        }
        self.stack.truncate(top);
        Ok(fields.into())
    }
}

fn neither_list_nor_record() -> Failure {
    Failure::ordinary(
        "a table can be stored or sent only if it is a plain list, or a record whose keys are all strings",
    )
}
