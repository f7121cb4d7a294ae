//! What a native works with, and how it reads its arguments.

use glam::Vec3;

use crate::luau::ffi::{Item, Peek, Returned, Slot, Stack};
use crate::luau::vm_state::VmState;
use crate::mind::{Failure, Turn};
use crate::motion::is_sane;

/// Going into Rust and back costs this much fuel.
const NATIVE_CALL: u64 = 1;
/// A name that is kept may have this many bytes.
const LONGEST_NAME: usize = 256;

pub(in crate::luau) struct Call<'a, 's, 'w> {
    pub stack: &'a mut Stack<'s>,
    pub vm: &'a mut VmState,
    pub turn: &'a mut Turn<'w>,
}

/// Runs a native that needs an agent, and charges the call for the work that it did.
#[inline(always)]
pub(super) fn for_agent(stack: &mut Stack, native: impl FnOnce(&mut Call) -> Returned) -> Returned {
    let done = stack.borrow(|stack, vm: &mut VmState, turn| {
        let turn = turn?;
        let returned = native(&mut Call { stack, vm, turn });
        Some((returned, turn.take_charges()))
    });
    let Some((returned, fuel)) = done.flatten() else {
        return Err(Failure::ordinary(
            "this needs an agent, so it cannot be used while a file loads; move it into a function",
        ));
    };
    stack.charge(fuel + NATIVE_CALL)?;
    returned
}

impl Call<'_, '_, '_> {
    /// Returns one value.
    #[inline]
    pub(super) fn give<'i>(&mut self, value: impl Into<Item<'i>>) -> Returned {
        self.stack.push(value);
        Ok(1)
    }

    #[cold]
    pub fn wrong(&self, slot: Slot, name: &str, wanted: &str) -> Failure {
        let given = match self.stack.get(slot) {
            Peek::Table if wanted.starts_with("a vector") => "a table; for an agent, give its `position`",
            other => other.describe(),
        };
        Failure::ordinary(format!("{name} must be {wanted}, not {given}"))
    }

    #[inline(always)]
    pub(super) fn number(&self, slot: Slot, name: &str) -> Result<f64, Failure> {
        self.stack
            .number(slot)
            .filter(|number| !number.is_nan())
            .ok_or_else(|| self.wrong(slot, name, "a number"))
    }

    #[inline(always)]
    pub fn optional_number(&self, slot: Slot, name: &str) -> Result<Option<f64>, Failure> {
        match self.stack.get(slot) {
            Peek::Nil => Ok(None),
            Peek::Number(number) if !number.is_nan() => Ok(Some(number)),
            _ => Err(self.wrong(slot, name, "a number")),
        }
    }

    /// Reads a name that is kept, such as an event's or a tag. Messages call it `what`.
    pub fn name_at(&mut self, slot: Slot, what: &str) -> Result<&str, Failure> {
        let name = text(self.stack, self.turn, slot, what)?;
        if name.len() > LONGEST_NAME {
            return Err(Failure::ordinary(format!("a name may have at most {LONGEST_NAME} bytes")));
        }
        Ok(name)
    }

    /// Reads a vector within range, brought into the world's space.
    #[inline]
    pub(super) fn point(&self, slot: Slot, name: &str) -> Result<Vec3, Failure> {
        match self.stack.vector(slot) {
            Some(point) if is_sane(point) => Ok(self.turn.world.terrain.confine_point(point)),
            _ => Err(self.wrong(slot, name, "a vector")),
        }
    }

    /// Reads a direction or a velocity. It is like a [`point`](Self::point), but on a level it is horizontal.
    #[inline]
    pub(super) fn motion(&self, slot: Slot, name: &str) -> Result<Vec3, Failure> {
        self.point(slot, name).map(|vector| self.turn.world.terrain.space.confine(vector))
    }

    /// Reads a [`point`](Self::point), and puts it on the ground if any is in reach.
    #[inline]
    pub(super) fn destination(&mut self, slot: Slot, name: &str) -> Result<Vec3, Failure> {
        let point = self.point(slot, name)?;
        Ok(self.turn.settle(point).unwrap_or(point))
    }

    /// Returns a key or a name, cut short, for a message.
    pub fn quoted(&self, slot: Slot) -> String {
        match self.stack.bytes(slot) {
            Some(bytes) => String::from_utf8_lossy(&bytes[..bytes.len().min(80)]).into_owned(),
            None => self.stack.get(slot).describe().into(),
        }
    }
}

/// Reads a string argument, and charges `turn` for looking through it.
pub(super) fn text<'s>(
    stack: &'s Stack,
    turn: &mut Turn,
    slot: Slot,
    name: &str,
) -> Result<&'s str, Failure> {
    let Some(bytes) = stack.bytes(slot) else {
        return Err(Failure::ordinary(format!(
            "{name} must be a string, not {}",
            stack.get(slot).describe()
        )));
    };
    turn.charge(bytes.len() / 8);
    std::str::from_utf8(bytes).map_err(|_| Failure::ordinary(format!("{name} must be UTF-8 text")))
}
