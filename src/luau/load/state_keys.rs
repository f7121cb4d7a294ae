//! Reads one key of a state, for a brain and for a patch alike.

use super::fields::Fields;
use super::reader::Reader;
use super::tree::Tree;
use crate::agents::ARRIVED;
use crate::luau::ffi::Peek;
use crate::pack::Diagnostic;
use crate::program::{Ending, Function, QuantityDefinition};

pub(super) const BRAIN_KEYS: [&str; 10] =
    ["params", "start", "stickiness", "steer", "think", "on", "enter", "exit", "states", "sequence"];
/// They are read in this order, because a child's `inherited` may be its parent's `steer`, and `params` are those of the
/// `brain`. A state has a `name` only in a sequence.
#[rustfmt::skip]
pub(super) const STATE_KEYS: [&str; 20] = [
    "name", "steer", "think", "on", "enter", "exit", "brain", "params", "states", "sequence", "start",
    "lasts", "done", "next", "otherwise", "resume", "cooldown", "score", "stickiness", "claim",
];

pub(super) fn refuse_conduct(brain: &Fields) -> Result<(), Diagnostic> {
    let Some(key) = ["steer", "exit"].into_iter().find(|key| brain.has(key)) else { return Ok(()) };
    let message = format!("a brain with `states` cannot have its own `{key}`");
    Err(brain.writing.key(key).error(message, "move it into a state"))
}

impl Reader<'_, '_> {
    /// Gives a state one of the `fields`, unless that lists children. A hook goes before those that are there.
    pub(super) fn set_key(
        &mut self,
        tree: &mut Tree,
        index: u32,
        fields: &Fields,
        key: &str,
    ) -> Result<(), Diagnostic> {
        match key {
            "enter" | "exit" | "think" => {
                tree.state(index).hooks(key).splice(..0, self.function(fields, key)?);
            }
            "on" => {
                let Some(handlers) = self.handlers(fields)? else { return Ok(()) };
                handlers.named.keys().try_for_each(|name| self.add_handler(tree, index, &handlers, name))?;
            }
            "steer" => {
                let steer = self.steer(fields.named[key], &fields.writing.value(key))?;
                tree.is_broken |= steer.is_none();
                tree.state(index).steer = steer;
            }
            "start" | "next" | "otherwise" => {
                *tree.links(index, &fields.writing).named(key) = fields.name(self.stack, key)?
            }
            "lasts" | "cooldown" | "score" | "stickiness" => {
                *tree.state(index).quantity(key) = self.quantity(fields, key)?
            }
            "done" => tree.state(index).done = self.ending(fields)?,
            "claim" => tree.state(index).claim = self.function(fields, key)?,
            "resume" => tree.state(index).resumes = self.resumes(fields)?,
            "brain" => self.add_sub_brain(tree, index, fields)?,
            "params" => self.tune_sub_brain(tree, index, fields)?,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn handlers(&mut self, fields: &Fields) -> Result<Option<Fields>, Diagnostic> {
        let handlers = fields.table(self.stack, "on")?;
        handlers.iter().try_for_each(|handlers| handlers.refuse_items(self.stack, "`on`")).map(|()| handlers)
    }

    pub(super) fn add_handler(
        &mut self,
        tree: &mut Tree,
        index: u32,
        handlers: &Fields,
        name: &str,
    ) -> Result<(), Diagnostic> {
        let (handler, on) = (self.function(handlers, name)?, &mut tree.state(index).on);
        let place = on.partition_point(|(known, _)| **known < *name);
        on.splice(place..place, handler.map(|handler| (name.into(), handler)));
        Ok(())
    }

    fn ending(&mut self, fields: &Fields) -> Result<Option<Ending<Function>>, Diagnostic> {
        match self.stack.get(fields.named["done"]) {
            Peek::Text(text) if text == ARRIVED.as_bytes() => Ok(Some(Ending::Arrival)),
            Peek::Text(_) => {
                let hint = "to go elsewhere when there is no way, give `otherwise`";
                Err(fields
                    .writing
                    .value("done")
                    .place
                    .error("`done` must be a function or \"arrived\"", hint))
            }
            _ => Ok(self.function(fields, "done")?.map(Ending::Test)),
        }
    }

    fn resumes(&self, fields: &Fields) -> Result<bool, Diagnostic> {
        let flag = |value: Peek, _| if let Peek::Boolean(flag) = value { Some(flag) } else { None };
        Ok(fields.read(self.stack, "resume", "true or false", flag)?.unwrap_or_default())
    }

    fn quantity(&mut self, fields: &Fields, key: &str) -> Result<Option<QuantityDefinition>, Diagnostic> {
        if self.stack.get(fields.named[key]) == Peek::Function {
            return Ok(self.function(fields, key)?.map(QuantityDefinition::Computed));
        }
        let (least, wanted) = match key {
            "score" => (f64::NEG_INFINITY, "a number or a function"),
            "stickiness" => (f64::MIN, "a number or a function"),
            _ => (0.0, "0 or more seconds, or a function"),
        };
        let in_range = |_: Peek, slot| self.stack.number(slot).filter(|&number| number >= least);
        let number = fields.read(self.stack, key, wanted, in_range)?;
        Ok(number.map(|number| QuantityDefinition::Fixed(number, fields.writing.key(key))))
    }
}
