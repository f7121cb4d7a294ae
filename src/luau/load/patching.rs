//! Lays one patch over a brain. A hook is added, any other key replaces, and `false` removes.

use std::collections::BTreeMap;

use super::entries::size_of_entry;
use super::fields::Fields;
use super::reader::{Inherited, Reader};
use super::state_keys::{BRAIN_KEYS, STATE_KEYS, refuse_conduct};
use super::tree::Tree;
use crate::luau::ffi::{Peek, Slot};
use crate::motion::StackKind;
use crate::pack::{Diagnostic, Name, Place, likely_meant, suggestion};
use crate::program::{EntryDefinition, EntryKind, Param};

/// It has the last pack that has replaced each key of each state, and where.
pub(super) type Replacements = BTreeMap<(u32, String), (usize, Place)>;

pub(super) struct Patching<'p, 'a, 's> {
    pub reader: &'p mut Reader<'a, 's>,
    pub tree: &'p mut Tree,
    pub pack: usize,
    pub replacements: &'p mut Replacements,
    /// These are the states that patches have added to any `states`.
    pub added: &'p mut Vec<Name>,
}

impl Patching<'_, '_, '_> {
    pub fn brain(&mut self, fields: &Fields, params: &mut Vec<Param>) -> Result<(), Diagnostic> {
        fields.allow(self.reader.stack, "a patch", &BRAIN_KEYS)?;
        self.params(fields, params)?;
        if !self.tree.has_only_main {
            refuse_conduct(fields)?;
        }
        for key in fields.named.keys().filter(|key| *key != "params") {
            self.key(self.tree.state_for_key_of_brain(key), fields, key)?;
        }
        Ok(())
    }

    fn params(&mut self, fields: &Fields, params: &mut Vec<Param>) -> Result<(), Diagnostic> {
        for new in self.reader.params(fields)? {
            let place = fields.writing.value("params").key(&new.name);
            self.note_replacement(Tree::ROOT, &format!("params.{}", new.name), &place);
            let is_bare = new.doc.is_empty() && new.min.is_infinite() && new.max.is_infinite();
            match params.binary_search_by(|old| old.name.cmp(&new.name)) {
                // It keeps its range and its doc.
                Ok(at) if is_bare => params[at].set(new.value, &place)?,
                Ok(at) => params[at] = new,
                Err(at) => {
                    self.warn_of_slip(
                        "is a new param",
                        &new.name,
                        params.iter().map(|old| &old.name),
                        &place,
                    );
                    params.insert(at, new);
                }
            }
        }
        Ok(())
    }

    fn warn_of_slip<'n>(
        &mut self,
        fact: &str,
        name: &str,
        known: impl Iterator<Item = &'n String>,
        place: &Place,
    ) {
        if let Some(meant) = likely_meant(name, known) {
            self.reader
                .loading
                .warnings
                .push(place.warning(format!("`{name}` {fact}"), format!("did you mean `{meant}`?")));
        }
    }

    fn is_false(&self, slot: Slot) -> bool {
        self.reader.stack.get(slot) == Peek::Boolean(false)
    }

    fn note_replacement(&mut self, state: u32, key: &str, place: &Place) {
        let earlier = self.replacements.insert((state, key.into()), (self.pack, place.clone()));
        if let Some((_, earlier)) = earlier.filter(|&(pack, _)| pack != self.pack) {
            let message = format!("{} also sets this `{key}`, and is overruled", earlier.file_and_line());
            let hint = if key == "steer" {
                "to keep both, put `inherited` in this one"
            } else {
                "the later pack wins"
            };
            self.reader.loading.warnings.push(place.warning(message, hint));
        }
    }

    /// Applies one of the `fields` to a state.
    fn key(&mut self, state: u32, fields: &Fields, key: &str) -> Result<(), Diagnostic> {
        let removes = self.is_false(fields.named[key]);
        match key {
            "name" => return Ok(()),
            "on" if !removes => return self.handlers(state, fields),
            "steer" => return self.steer(state, fields, removes),
            "states" | "sequence" if removes && state == Tree::ROOT => {
                return Err(fields
                    .writing
                    .key(key)
                    .error("a patch cannot remove all of a brain's states", "replace its file"));
            }
            "states" | "sequence" if removes => self.keep_children(state, fields, &[], None),
            "states" => return self.states(state, fields),
            "sequence" => self.sequence(state, fields)?,
            "brain" => {
                self.keep_children(state, fields, &[], None);
                self.tree.remove_sub_brain(state);
                if !removes {
                    self.reader.set_key(self.tree, state, fields, key)?;
                }
            }
            _ if removes => self.remove_key(state, fields, key)?,
            _ => self.reader.set_key(self.tree, state, fields, key)?,
        }
        match key {
            "enter" | "exit" | "think" | "on" => {}
            "params" => {
                let given = fields.table(self.reader.stack, key)?;
                for (given, name) in
                    given.iter().flat_map(|given| given.named.keys().map(move |name| (given, name)))
                {
                    self.note_replacement(state, &format!("params.{name}"), &given.writing.key(name));
                }
            }
            _ => self.note_replacement(state, key, &fields.writing.key(key)),
        }
        Ok(())
    }

    fn remove_key(&mut self, index: u32, fields: &Fields, key: &str) -> Result<(), Diagnostic> {
        let state = self.tree.state(index);
        match key {
            "enter" | "exit" | "think" => state.hooks(key).clear(),
            "on" => state.on.clear(),
            "done" => state.done = None,
            "claim" => state.claim = None,
            "resume" => state.resumes = false,
            "start" | "next" | "otherwise" => *self.tree.links(index, &fields.writing).named(key) = None,
            "params" => return Err(fields.writing.key(key).error("a param cannot be removed", "")),
            _ => *state.quantity(key) = None,
        }
        Ok(())
    }

    fn handlers(&mut self, state: u32, fields: &Fields) -> Result<(), Diagnostic> {
        let Some(handlers) = self.reader.handlers(fields)? else { return Ok(()) };
        for (name, &slot) in &handlers.named {
            if !self.is_false(slot) {
                self.reader.add_handler(self.tree, state, &handlers, name)?;
                continue;
            }
            let on = &mut self.tree.state(state).on;
            if on.extract_if(.., |(known, _)| known == name).count() == 0 {
                let known: Vec<_> = on.iter().map(|(known, _)| known.clone()).collect();
                self.warn_of_slip(
                    "has no handler to remove",
                    name,
                    known.iter(),
                    &handlers.writing.key(name),
                );
            }
        }
        Ok(())
    }

    fn steer(&mut self, state: u32, fields: &Fields, removes: bool) -> Result<(), Diagnostic> {
        let (writing, nothing) =
            (fields.writing.value("steer"), EntryKind::Stack(StackKind::Priority, Vec::new()));
        let inherited = self.tree.steer_in(state).cloned();
        let old = self.tree.state(state).steer.take();
        // The stack that is a whole `steer` was not counted.
        let count = |old: &EntryDefinition| size_of_entry(old).0 - usize::from(size_of_entry(old).1 > 0);
        self.reader.entries = self.reader.entries.saturating_sub(old.as_ref().map_or(0, count));
        self.reader.inherited = Some(Inherited {
            entry: inherited.unwrap_or_else(|| EntryDefinition::new(nothing, Some(writing.place.clone()))),
            is_used: false,
        });
        let read = if removes { Ok(()) } else { self.reader.set_key(self.tree, state, fields, "steer") };
        let is_kept = self.reader.inherited.take().is_some_and(|inherited| inherited.is_used);
        read?;
        if is_kept {
            self.replacements.remove(&(state, "steer".into()));
        }
        self.note_replacement(state, "steer", &fields.writing.key("steer"));
        Ok(())
    }

    fn states(&mut self, parent: u32, fields: &Fields) -> Result<(), Diagnostic> {
        let Some(listed) = fields.table(self.reader.stack, "states")? else { return Ok(()) };
        listed.refuse_items(self.reader.stack, "`states`")?;
        self.reader.warn_of_repeated_names(&listed.writing);
        for (key, &slot) in &listed.named {
            let (name, top) = (
                Name { key: key.clone(), place: listed.writing.key(key), value: () },
                self.reader.stack.top(),
            );
            match (self.tree.index_of(key), self.tree.removal_of(key)) {
                (Some(state), _) if self.is_false(slot) => self.tree.remove(state, &name.place),
                (None, Some(_)) if self.is_false(slot) => {}
                (None, Some(removal)) => {
                    let message =
                        format!("{} has removed `{key}`, so this changes nothing", removal.file_and_line());
                    self.reader.loading.warnings.push(name.place.warning(message, ""));
                }
                (None, None) if self.is_false(slot) => {
                    let hint = suggestion(key, self.tree.names());
                    return Err(name.place.error(format!("there is no state `{key}` to remove"), hint));
                }
                (known, _) => {
                    let (own, name) =
                        self.reader.named_fields(slot, listed.writing.value(key), Some(name))?;
                    let state = known.map_or_else(|| self.add_to_states(parent, fields, name), Ok)?;
                    self.state(state, &own)?;
                }
            }
            self.reader.stack.truncate(top);
        }
        Ok(())
    }

    fn state(&mut self, state: u32, fields: &Fields) -> Result<(), Diagnostic> {
        self.tree.links(state, &fields.writing);
        STATE_KEYS.into_iter().filter(|key| fields.has(key)).try_for_each(|key| self.key(state, fields, key))
    }

    /// `fields` are the parent's, in the patch.
    fn add_to_states(&mut self, parent: u32, fields: &Fields, name: Name) -> Result<u32, Diagnostic> {
        let only_child = match *self.tree.state(parent).children.clone() {
            [only] if self.tree.state(only).score.is_none() => Some(self.tree.state(only).name.to_string()),
            _ => None,
        };
        let was_there = |only: &String| self.added.iter().all(|added| added.key != *only);
        let (only_child, links) = (only_child.filter(was_there), self.tree.links(parent, &fields.writing));
        if links.list == Some("sequence") {
            let message =
                format!("there is no state `{}`, and only a whole `sequence` can add one here", name.key);
            return Err(name.place.error(message, suggestion(&name.key, self.tree.names())));
        }
        links.list = Some("states");
        // An only child needed no `start`, and must stay the first.
        links.start = links.start.take().or(only_child.map(|key| Name { key, ..name.clone() }));
        self.added.push(name.clone());
        self.add(parent, name)
    }

    fn add(&mut self, parent: u32, name: Name) -> Result<u32, Diagnostic> {
        let nesting = self.reader.stack.meter().limits.nesting;
        if self.tree.depth(parent) >= nesting {
            return Err(name.place.error(format!("states are nested past the limit of {nesting}"), ""));
        }
        self.tree.add(parent, name)
    }

    /// The list replaces the parent's children. One that it names again keeps what it had.
    fn sequence(&mut self, parent: u32, fields: &Fields) -> Result<(), Diagnostic> {
        let Some(sequence) = fields.table(self.reader.stack, "sequence")? else { return Ok(()) };
        sequence.allow_keys("a `sequence`", &[])?;
        let (mut children, mut new) = (Vec::new(), Vec::new());
        for (&slot, writing) in sequence.items.iter().zip(sequence.writing.items()) {
            let top = self.reader.stack.top();
            let (own, name) = self.reader.named_fields(slot, writing, None)?;
            let known = self.tree.index_of(&name.key);
            let kept = known
                .filter(|known| self.tree.state(*known).parent == Some(parent) && !children.contains(known));
            new.extend(kept.is_none().then(|| name.clone()));
            let state = kept.map_or_else(|| self.add(parent, name), Ok)?;
            children.push(state);
            self.state(state, &own)?;
            self.reader.stack.truncate(top);
        }
        let dropped =
            self.tree.state(parent).children.clone().into_iter().filter(|old| !children.contains(old));
        let dropped: Vec<_> = dropped.map(|old| self.tree.state(old).name.to_string()).collect();
        if let Some((name, meant)) =
            new.iter().find_map(|name| Some((name, likely_meant(&name.key, dropped.iter())?)))
        {
            let message = format!("there is no state `{}` to patch", name.key);
            return Err(name.place.error(message, format!("did you mean `{meant}`?")));
        }
        self.keep_children(parent, fields, &children, Some("sequence"));
        Ok(())
    }

    /// Removes a parent's other children, and puts these in order. `list` is the key that lists them.
    fn keep_children(&mut self, parent: u32, fields: &Fields, kept: &[u32], list: Option<&'static str>) {
        let key = ["sequence", "brain"].into_iter().find(|key| fields.has(key));
        let place = fields.writing.key(key.unwrap_or("states"));
        let children = self.tree.state(parent).children.clone();
        children
            .iter()
            .filter(|child| !kept.contains(child))
            .for_each(|&child| self.tree.remove(child, &place));
        self.tree.state(parent).children = kept.iter().copied().filter(|it| children.contains(it)).collect();
        let links = self.tree.links(parent, &fields.writing);
        (links.list, links.start) = (list, None);
    }
}
