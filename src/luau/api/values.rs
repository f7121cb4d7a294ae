//! Agents, targets and stored values on their way between Lua and Rust.

use std::sync::Arc;

use glam::Vec3;

use super::call::{Call, text};
use crate::crowd::{AgentId, Value};
use crate::luau::ffi::{Cursor, Item, Peek, Slot};
use crate::luau::views::Point;
use crate::mind::{Failure, Focus};
use crate::space::Track;

const LIST_ITEMS: &str = "numbers, booleans, strings, vectors or agents";

impl Call<'_, '_, '_> {
    /// The living agent in `slot`.
    #[inline]
    pub(super) fn rank_at(&self, slot: Slot) -> Option<u32> {
        self.vm.views.rank_of(self.stack.address(slot))
    }

    /// The agent in `slot`, living or not.
    pub(super) fn id_at(&self, slot: Slot) -> Option<AgentId> {
        match self.rank_at(slot) {
            Some(rank) => Some(self.turn.world.senses.body(rank).id),
            None => self.vm.views.gone.subject(self.stack.address(slot)).copied(),
        }
    }

    #[inline]
    pub(super) fn push_agent(&mut self, rank: u32) -> Slot {
        let view = self.vm.views.agent(self.stack, self.turn, rank);
        self.stack.push(view)
    }

    fn push_id(&mut self, id: AgentId) -> Slot {
        match self.turn.world.rank_of(id) {
            Some(rank) => self.push_agent(rank),
            None => self.vm.views.gone.push(self.stack, id, AgentId::eq),
        }
    }

    pub(super) fn push_path(&mut self, track: &Arc<Track>) -> Slot {
        self.vm.views.paths.push(self.stack, track.clone(), Arc::ptr_eq)
    }

    #[inline]
    pub fn push_focus(&mut self, focus: Focus) -> Slot {
        match focus {
            Focus::Nothing => self.stack.push(Item::Nil),
            Focus::Point { position, velocity } => {
                self.vm.views.points.push(self.stack, Point { position, velocity }, Point::eq)
            }
            Focus::Agent(rank) => self.push_agent(rank),
        }
    }

    /// A vector, an agent, anything with a `position`, or nothing.
    pub fn focus_at(&mut self, slot: Slot) -> Result<Focus, Failure> {
        match self.stack.get(slot) {
            Peek::Nil | Peek::Boolean(false) => Ok(Focus::Nothing),
            Peek::Vector(_) => {
                Ok(Focus::Point { position: self.point(slot, "a target")?, velocity: Vec3::ZERO })
            }
            Peek::Table => match self.id_at(slot) {
                Some(id) => Ok(self.turn.world.focus_on(Some(id.into()))),
                None => self.moving_point_at(slot),
            },
            _ => Err(self.wrong(slot, "a target", "a vector, an agent or nil")),
        }
    }

    fn moving_point_at(&mut self, table: Slot) -> Result<Focus, Failure> {
        let position = self.stack.push_field(table, c"position");
        let velocity = self.stack.push_field(table, c"velocity");
        let is_still = self.stack.is_nil(velocity);
        let focus = Focus::Point {
            position: self.point(position, "a target's `position`")?,
            velocity: if is_still { Vec3::ZERO } else { self.point(velocity, "a target's `velocity`")? },
        };
        self.stack.truncate(position - 1);
        Ok(focus)
    }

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
        }
    }

    /// A copy of the value in `slot`, to store or send. `None` is nil.
    #[inline]
    pub(super) fn value_at(&mut self, slot: Slot) -> Result<Option<Value>, Failure> {
        let mut room = self.turn.world.limits.record_bytes;
        let value = match self.item_at(slot, &mut room)? {
            Some(value) => value,
            None if self.stack.is_nil(slot) => return Ok(None),
            None if self.stack.is_table(slot) => self.list_at(slot, &mut room)?,
            None => return Err(Failure::ordinary("a function cannot be stored or sent")),
        };
        value.check().map_err(Failure::ordinary)?;
        Ok(Some(value))
    }

    /// Takes `bytes` from the `room` that is left in a value.
    pub(super) fn take_room(&mut self, room: &mut usize, bytes: usize) -> Result<(), Failure> {
        let limit = self.turn.world.limits.record_bytes;
        let too_big = || Failure::over_limit(format!("a value is over the limit of {limit} bytes"));
        *room = room.checked_sub(bytes).ok_or_else(too_big)?;
        self.turn.charge(bytes / 8);
        Ok(())
    }

    /// What a list may hold. `None` for anything else.
    #[inline]
    fn item_at(&mut self, slot: Slot, room: &mut usize) -> Result<Option<Value>, Failure> {
        Ok(match self.stack.get(slot) {
            Peek::Number(number) => Some(number.into()),
            Peek::Vector(vector) => Some(vector.into()),
            Peek::Boolean(flag) => Some(flag.into()),
            Peek::Text(bytes) => {
                self.take_room(room, bytes.len())?;
                Some(text(self.stack, self.turn, slot, "a stored string")?.into())
            }
            Peek::Table => match self.vm.views.points.subject(self.stack.address(slot)) {
                Some(point) => Some(point.position.into()),
                None => self.id_at(slot).map(Value::Agent),
            },
            Peek::Nil | Peek::Function => None,
        })
    }

    /// A table is a plain list if it has as many items in a row as it has keys.
    fn list_at(&mut self, table: Slot, room: &mut usize) -> Result<Value, Failure> {
        let mut items = Vec::new();
        let mut cursor = Cursor::default();
        while let Some((key, _)) = self.stack.push_pair(table, &mut cursor) {
            let slot = self.stack.push_item(table, items.len());
            if self.stack.is_nil(slot) {
                let message =
                    format!("a table can be stored or sent only if it is a plain list of {LIST_ITEMS}");
                return Err(Failure::ordinary(message));
            }
            self.take_room(room, 16)?;
            let Some(item) = self.item_at(slot, room)? else {
                let found = self.stack.get(slot).describe();
                return Err(Failure::ordinary(format!("a list can hold only {LIST_ITEMS}, not {found}")));
            };
            items.push(item);
            self.stack.truncate(key - 1);
        }
        Ok(items.into())
    }
}
