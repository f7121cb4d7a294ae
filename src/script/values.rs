//! Values on their way between Lua and Rust.

use glam::Vec3;

use super::raw::{Kind, Stack};
use super::session::Session;
use super::views::Aim;
use crate::crowd::{AgentId, Target, Value};
use crate::motion::is_sane;

pub(super) fn describe(stack: Stack, at: i32) -> &'static str {
    match stack.kind(at) {
        Kind::Nil => "nil",
        Kind::Boolean => "a boolean",
        Kind::Number if stack.number(at).is_some_and(f64::is_nan) => "NaN",
        Kind::Number => "a number",
        Kind::Vector if stack.vector(at).is_some_and(Vec3::is_nan) => "a vector with NaN in it",
        Kind::Vector if !stack.vector(at).is_some_and(is_sane) => "a vector that is infinite or over 1e12",
        Kind::Vector => "a vector",
        Kind::String => "a string",
        Kind::Table => "a table",
        Kind::Other => "a function",
    }
}

#[cold]
pub(super) fn wrong(stack: Stack, at: i32, name: &str, wanted: &str) -> String {
    format!("{name} must be {wanted}, not {}", describe(stack, at))
}

#[inline]
pub(super) fn number(stack: Stack, at: i32, name: &str) -> Result<f64, String> {
    stack.number(at).filter(|number| !number.is_nan()).ok_or_else(|| wrong(stack, at, name, "a number"))
}

#[inline]
pub(super) fn optional_number(stack: Stack, at: i32, name: &str) -> Result<Option<f64>, String> {
    (stack.kind(at) != Kind::Nil).then(|| number(stack, at, name)).transpose()
}

pub(super) fn text<T>(stack: Stack, at: i32, name: &str, read: impl FnOnce(&str) -> T) -> Result<T, String> {
    let read = stack.bytes(at, |bytes| std::str::from_utf8(bytes).map(read));
    read.ok_or_else(|| wrong(stack, at, name, "a string"))?.map_err(|_| format!("{name} must be UTF-8 text"))
}

/// A key or a name, cut short, for a message.
pub(super) fn quoted(stack: Stack, at: i32) -> String {
    let shown = stack.bytes(at, |bytes| String::from_utf8_lossy(&bytes[..bytes.len().min(80)]).into_owned());
    shown.unwrap_or_else(|| describe(stack, at).into())
}

impl Session<'_> {
    #[inline]
    pub fn point(&self, stack: Stack, at: i32, name: &str) -> Result<Vec3, String> {
        let point = stack.vector(at).filter(|&point| is_sane(point));
        point
            .map(|point| self.world.terrain.space.admit(point))
            .ok_or_else(|| wrong(stack, at, name, "a vector"))
    }

    /// The rank of the living agent at `at`.
    #[inline]
    pub fn rank_at(&self, stack: Stack, at: i32) -> Option<u32> {
        let address = stack.address(at);
        if address == self.vm.me.address {
            return Some(self.rank());
        }
        self.vm.views.borrow().agents.subject(address).copied()
    }

    /// The id of the agent at `at`, living or not.
    pub fn id_at(&self, stack: Stack, at: i32) -> Option<AgentId> {
        let living = self.rank_at(stack, at).map(|rank| self.world.senses.body(rank).id);
        living.or_else(|| self.vm.views.borrow().gone.subject(stack.address(at)).copied())
    }

    pub fn push_rank(&self, stack: Stack, rank: u32) {
        if rank == self.rank() {
            stack.push_ref(self.vm.me.reference);
        } else {
            self.vm.views.borrow_mut().push_agent(stack, self.world.senses, rank);
        }
    }

    pub fn push_id(&self, stack: Stack, id: AgentId) {
        match self.world.rank_of(id) {
            Some(rank) => self.push_rank(stack, rank),
            None => self.vm.views.borrow_mut().push_gone(stack, id),
        }
    }

    #[inline]
    pub fn aim_of(&self, target: Option<Target>) -> Aim {
        match target {
            None => Aim::Nothing,
            Some(Target::Point(position)) => Aim::Point { position, velocity: Vec3::ZERO },
            Some(Target::Agent(id)) => self.world.rank_of(id).map_or(Aim::Nothing, Aim::Agent),
        }
    }

    #[inline]
    pub fn push_aim(&self, stack: Stack, aim: Aim) {
        match aim {
            Aim::Nothing => stack.push_nil(),
            Aim::Point { position, velocity } => {
                self.vm.views.borrow_mut().push_point(stack, position, velocity)
            }
            Aim::Agent(rank) => self.push_rank(stack, rank),
        }
    }

    /// A vector, an agent, anything with a `position`, or nothing. `at` must count from the bottom.
    pub fn aim_at(&self, stack: Stack, at: i32) -> Result<Aim, String> {
        match stack.kind(at) {
            Kind::Nil => Ok(Aim::Nothing),
            Kind::Boolean if !stack.is_true(at) => Ok(Aim::Nothing),
            Kind::Vector => {
                Ok(Aim::Point { position: self.point(stack, at, "a target")?, velocity: Vec3::ZERO })
            }
            Kind::Table => {
                if let Some(id) = self.id_at(stack, at) {
                    return Ok(self.aim_of(Some(id.into())));
                }
                stack.push_field(at, c"position");
                stack.push_field(at, c"velocity");
                let position = self.point(stack, -2, "a target's `position`")?;
                let is_still = stack.kind(-1) == Kind::Nil;
                let velocity =
                    if is_still { Vec3::ZERO } else { self.point(stack, -1, "a target's `velocity`")? };
                stack.pop(2);
                Ok(Aim::Point { position, velocity })
            }
            _ => Err(wrong(stack, at, "a target", "a vector, an agent or nil")),
        }
    }

    pub fn push_value(&self, stack: Stack, value: Option<&Value>) {
        match value {
            None => stack.push_nil(),
            Some(Value::Number(number)) => stack.push_number(*number),
            Some(Value::Bool(flag)) => stack.push_boolean(*flag),
            Some(Value::Vector(vector)) => stack.push_vector(*vector),
            Some(Value::Agent(id)) => self.push_id(stack, *id),
            Some(Value::Text(text)) => {
                self.meter().charge(text.len() / 16);
                stack.push_text(text);
            }
            Some(Value::List(items)) => {
                self.meter().charge(16 + items.len() * 2);
                stack.push_table(items.len(), 0);
                for (index, item) in items.iter().enumerate() {
                    self.push_value(stack, Some(item));
                    stack.set_item(index);
                }
                stack.set_frozen(true);
            }
        }
    }

    /// `at` must count from the bottom.
    #[inline]
    pub fn value_at(&self, stack: Stack, at: i32) -> Result<Option<Value>, String> {
        let mut room = self.meter().limits.record_bytes;
        let value = match self.item_at(stack, at, &mut room)? {
            None if stack.kind(at) == Kind::Nil => return Ok(None),
            None if stack.kind(at) == Kind::Table => self.list_at(stack, at, &mut room)?,
            None => return Err("a function cannot be stored or sent".into()),
            Some(value) => value,
        };
        value.check()?;
        Ok(Some(value))
    }

    pub fn take_room(&self, room: &mut usize, bytes: usize) -> Result<(), String> {
        let meter = self.meter();
        meter.charge(bytes / 8);
        let too_big =
            || meter.stop(format!("a value is over the limit of {} bytes", meter.limits.record_bytes));
        *room = room.checked_sub(bytes).ok_or_else(too_big)?;
        Ok(())
    }

    #[inline]
    fn item_at(&self, stack: Stack, at: i32, room: &mut usize) -> Result<Option<Value>, String> {
        Ok(match stack.kind(at) {
            Kind::Number => stack.number(at).map(Value::Number),
            Kind::Vector => stack.vector(at).map(Value::Vector),
            Kind::Boolean => Some(stack.is_true(at).into()),
            Kind::String => {
                self.take_room(room, stack.length(at))?;
                Some(text(stack, at, "a stored string", |text| text.into())?)
            }
            Kind::Table => match self.vm.views.borrow().points.subject(stack.address(at)) {
                Some(&(position, _)) => Some(position.into()),
                None => self.id_at(stack, at).map(Value::Agent),
            },
            Kind::Nil | Kind::Other => None,
        })
    }

    fn list_at(&self, stack: Stack, at: i32, room: &mut usize) -> Result<Value, String> {
        const ITEMS: &str = "numbers, booleans, strings, vectors or agents";
        let (mut items, mut cursor) = (Vec::new(), 0);
        while let Some(next) = stack.push_pair(at, cursor) {
            stack.pop(2);
            stack.push_item(at, items.len());
            if stack.kind(-1) == Kind::Nil {
                return Err(format!("a table can be stored or sent only if it is a plain list of {ITEMS}"));
            }
            self.take_room(room, 16)?;
            let item = self.item_at(stack, -1, room)?;
            items.push(
                item.ok_or_else(|| format!("a list can hold only {ITEMS}, not {}", describe(stack, -1)))?,
            );
            stack.pop(1);
            cursor = next;
        }
        Ok(items.into())
    }
}
