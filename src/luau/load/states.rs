//! Reads a brain's tree of states.

use super::fields::Fields;
use super::reader::Reader;
use super::state_keys::{BRAIN_KEYS, STATE_KEYS, refuse_conduct};
use super::tree::Tree;
use crate::luau::ffi::Slot;
use crate::luau::source::Writing;
use crate::pack::{Diagnostic, Name};
use crate::program::Brain;

impl Reader<'_, '_> {
    /// Returns the brain itself and its states, which have yet to be linked.
    pub(super) fn states(&mut self, brain: &Fields) -> Result<Tree, Diagnostic> {
        brain.allow(self.stack, "a brain", &BRAIN_KEYS)?;
        let mut tree = Tree::new(&brain.writing);
        if brain.has("states") || brain.has("sequence") {
            refuse_conduct(brain)?;
        } else {
            tree.add(
                Tree::ROOT,
                Name { key: Brain::ONLY_STATE.into(), place: brain.place().clone(), value: () },
            )?;
            tree.has_only_main = true;
        }
        for key in BRAIN_KEYS.into_iter().filter(|&key| key != "params" && brain.has(key)) {
            let state = tree.state_for_key_of_brain(key);
            self.set_key(&mut tree, state, brain, key)?;
        }
        self.children(&mut tree, Tree::ROOT, brain).map(|()| tree)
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
                tree.links(parent, &fields.writing).list = Some("states");
                listed.refuse_items(self.stack, "`states`")?;
                self.warn_of_repeated_names(&listed.writing);
                for (name, &slot) in &listed.named {
                    let name = Name { key: name.clone(), place: listed.writing.key(name), value: () };
                    self.child(tree, parent, slot, listed.writing.value(&name.key), Some(name));
                }
            }
            (None, Some(sequence)) => {
                tree.links(parent, &fields.writing).list = Some("sequence");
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
        tree.links(index, &fields.writing);
        if let Some(list) =
            ["states", "sequence"].into_iter().find(|key| fields.has(key) && fields.has("brain"))
        {
            let message = format!("a state cannot have both `brain` and `{list}`");
            return Err(fields
                .writing
                .key("brain")
                .error(message, "give the `brain` a child state of its own"));
        }
        let mut keys = STATE_KEYS.into_iter().filter(|key| fields.has(key));
        keys.try_for_each(|key| self.set_key(tree, index, fields, key))?;
        self.children(tree, index, fields)
    }
}
