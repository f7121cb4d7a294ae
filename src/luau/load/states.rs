//! Reads a brain's tree of states.

use super::fields::Fields;
use super::reader::Reader;
use super::tree::{Links, Tree};
use crate::agents::ARRIVED;
use crate::luau::ffi::{Peek, Slot};
use crate::luau::source::Writing;
use crate::pack::{Diagnostic, Name};
use crate::program::{Brain, Ending, Function, QuantityDefinition, StateDefinition};

pub(super) const BRAIN_KEYS: [&str; 10] =
    ["params", "start", "states", "sequence", "stickiness", "steer", "think", "on", "enter", "exit"];
/// A state has a `name` only in a sequence.
#[rustfmt::skip]
pub(super) const STATE_KEYS: [&str; 18] = [
    "name", "steer", "think", "on", "enter", "exit", "states", "start", "sequence",
    "lasts", "done", "next", "otherwise", "resume", "cooldown", "score", "stickiness", "claim",
];

/// A brain that lists no states gives these keys to the one that it has.
pub(super) const CONDUCT_KEYS: [&str; 3] = ["steer", "enter", "exit"];

pub(super) fn refuse_conduct(brain: &Fields) -> Result<(), Diagnostic> {
    let Some(key) = ["steer", "exit"].into_iter().find(|key| brain.has(key)) else { return Ok(()) };
    let message = format!("a brain with `states` cannot have its own `{key}`");
    Err(brain.writing.key(key).error(message, "move it into a state"))
}

impl Reader<'_, '_> {
    /// Returns the brain itself and its states, which have yet to be linked.
    pub(super) fn states(&mut self, brain: &Fields) -> Result<Tree, Diagnostic> {
        brain.allow(self.stack, "a brain", &BRAIN_KEYS)?;
        self.entries = 0;
        let mut tree = Tree::default();
        let root = tree.add_root(self.links(brain)?);
        if brain.has("states") || brain.has("sequence") {
            refuse_conduct(brain)?;
            tree.state(root).enter.extend(self.function(brain, "enter")?);
            self.children(&mut tree, root, brain)?;
        } else {
            let name = Name { key: Brain::ONLY_STATE.into(), place: brain.place().clone(), value: () };
            let only = tree.add(root, name)?;
            tree.has_only_main = true;
            self.conduct(&mut tree, only, brain)?;
        }
        self.reactions(tree.state(root), brain)?;
        tree.state(root).stickiness = self.quantity(brain, "stickiness", f64::MIN)?;
        Ok(tree)
    }

    fn children(&mut self, tree: &mut Tree, parent: u32, fields: &Fields) -> Result<(), Diagnostic> {
        let nesting = self.stack.meter().limits.nesting;
        match (fields.table(self.stack, "states")?, fields.table(self.stack, "sequence")?) {
            (None, None) => {}
            _ if tree.depth(parent) >= nesting => {
                return Err(fields
                    .place()
                    .error(format!("states are nested past the limit of {nesting}"), ""));
            }
            (Some(_), Some(_)) => {
                let place = fields.writing.key("sequence");
                return Err(place
                    .error("a state cannot have both `states` and `sequence`", "put one inside the other"));
            }
            (Some(listed), None) => {
                listed.refuse_items(self.stack, "`states`")?;
                self.warn_of_repeated_names(&listed.writing);
                for (name, &slot) in &listed.named {
                    let name = Name { key: name.clone(), place: listed.writing.key(name), value: () };
                    self.child(tree, parent, slot, listed.writing.value(&name.key), Some(name));
                }
            }
            (None, Some(sequence)) => {
                if let Some(key) = sequence.named.keys().next() {
                    let hint = format!("write `{{ name = \"{key}\", … }}`, as only a list has an order");
                    return Err(sequence.writing.key(key).error("a `sequence` is a list of states", hint));
                }
                for (&slot, writing) in sequence.items.iter().zip(sequence.writing.items()) {
                    self.child(tree, parent, slot, writing, None);
                }
            }
        }
        Ok(())
    }

    /// Lua keeps the last of two equal keys, and says nothing.
    pub(super) fn warn_of_repeated_names(&mut self, states: &Writing) {
        for (name, place) in states.repeated_keys() {
            let message = format!("two states are named `{name}`, and only this one is kept");
            self.loading.warnings.push(place.warning(message, "rename one of them"));
        }
    }

    /// `key` is what `states` lists it under. It has none in a sequence.
    fn child(&mut self, tree: &mut Tree, parent: u32, slot: Slot, writing: Writing, key: Option<Name>) {
        if self.loading.errors.is_full() || tree.is_past_its_limit() {
            tree.is_broken = true;
            return;
        }
        let read = self.keep(|reader| {
            let (fields, name) = reader.named_fields(slot, writing, key)?;
            let state = tree.add(parent, name)?;
            reader.state(tree, state, &fields)
        });
        tree.is_broken |= read.is_none();
    }

    pub(super) fn named_fields(
        &mut self,
        slot: Slot,
        writing: Writing,
        key: Option<Name>,
    ) -> Result<(Fields, Name), Diagnostic> {
        if !self.stack.is_table(slot) {
            let found = self.stack.get(slot).describe();
            return Err(match key {
                Some(Name { key, place, .. }) => {
                    place.error(format!("`{key}` must be a table, not {found}"), "")
                }
                None => writing
                    .place
                    .error(format!("a `sequence` holds states, not {found}"), "write `{ name = \"…\" }`"),
            });
        }
        let fields = Fields::of(self.stack, slot, writing)?;
        fields.allow(self.stack, "a state", &STATE_KEYS[usize::from(key.is_some())..])?;
        let name = key.or(fields.name(self.stack, "name")?);
        let name = name.ok_or_else(|| fields.place().error("a state in a `sequence` needs a `name`", ""))?;
        Ok((fields, name))
    }

    fn state(&mut self, tree: &mut Tree, index: u32, fields: &Fields) -> Result<(), Diagnostic> {
        tree.set_links(index, self.links(fields)?);
        let state = tree.state(index);
        self.reactions(state, fields)?;
        state.done = self.ending(fields)?;
        state.resumes = self.resumes(fields)?;
        state.claim = self.function(fields, "claim")?;
        state.lasts = self.quantity(fields, "lasts", 0.0)?;
        state.cooldown = self.quantity(fields, "cooldown", 0.0)?;
        state.score = self.quantity(fields, "score", f64::NEG_INFINITY)?;
        state.stickiness = self.quantity(fields, "stickiness", f64::MIN)?;
        self.conduct(tree, index, fields)?;
        self.children(tree, index, fields)
    }

    pub(super) fn ending(&mut self, fields: &Fields) -> Result<Option<Ending<Function>>, Diagnostic> {
        match fields.named.get("done").map(|&slot| self.stack.get(slot)) {
            Some(Peek::Text(text)) if text == ARRIVED.as_bytes() => Ok(Some(Ending::Arrival)),
            Some(Peek::Text(_)) => {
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

    pub(super) fn resumes(&self, fields: &Fields) -> Result<bool, Diagnostic> {
        let flag = |value: Peek, _| if let Peek::Boolean(flag) = value { Some(flag) } else { None };
        Ok(fields.read(self.stack, "resume", "true or false", flag)?.unwrap_or_default())
    }

    fn links(&self, fields: &Fields) -> Result<Links, Diagnostic> {
        Ok(Links {
            start: fields.name(self.stack, "start")?,
            next: fields.name(self.stack, "next")?,
            otherwise: fields.name(self.stack, "otherwise")?,
            list: ["states", "sequence"].into_iter().find(|key| fields.has(key)),
            writing: fields.writing.clone(),
        })
    }

    /// `think` and `on`, which a brain has for all its states.
    fn reactions(&mut self, state: &mut StateDefinition, fields: &Fields) -> Result<(), Diagnostic> {
        state.think.extend(self.function(fields, "think")?);
        if let Some(handlers) = fields.table(self.stack, "on")? {
            handlers.refuse_items(self.stack, "`on`")?;
            for name in handlers.named.keys() {
                state.on.extend(self.function(&handlers, name)?.map(|handler| (name.clone(), handler)));
            }
        }
        Ok(())
    }

    /// `steer`, `enter` and `exit`, which a brain has only if it lists no states.
    fn conduct(&mut self, tree: &mut Tree, index: u32, fields: &Fields) -> Result<(), Diagnostic> {
        tree.state(index).enter.extend(self.function(fields, "enter")?);
        tree.state(index).exit.extend(self.function(fields, "exit")?);
        if let Some(&steer) = fields.named.get("steer") {
            let steer = self.steer(steer, &fields.writing.value("steer"))?;
            tree.is_broken |= steer.is_none();
            tree.state(index).steer = steer;
        }
        Ok(())
    }

    pub(super) fn quantity(
        &mut self,
        fields: &Fields,
        key: &str,
        least: f64,
    ) -> Result<Option<QuantityDefinition>, Diagnostic> {
        if fields.named.get(key).is_some_and(|&slot| self.stack.get(slot) == Peek::Function) {
            return Ok(self.function(fields, key)?.map(QuantityDefinition::Computed));
        }
        let wanted = if least == 0.0 { "0 or more seconds, or a function" } else { "a number or a function" };
        let in_range = |_: Peek, slot| self.stack.number(slot).filter(|&number| number >= least);
        let number = fields.read(self.stack, key, wanted, in_range)?;
        Ok(number.map(|number| QuantityDefinition::Fixed(number, fields.writing.key(key))))
    }
}
