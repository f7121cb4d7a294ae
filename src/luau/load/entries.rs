//! Reads a state's `steer`: recipes, functions and stacks, and the tables round them.

use std::collections::BTreeSet;

use super::fields::{Fields, param_value};
use super::modules::INHERITED;
use super::reader::Reader;
use crate::luau::ffi::{Item, Peek, Slot};
use crate::luau::source::Writing;
use crate::luau::vm_state::Constructor;
use crate::motion::StackKind;
use crate::pack::{Diagnostic, Place, suggestion};
use crate::program::{EntryDefinition, EntryKind};

const ENTRY_KEYS: [&str; 4] = ["name", "weight", "speed", "target"];

/// `None` if the entry, or one inside it, has an error that has been reported.
type ReadEntry = Result<Option<EntryDefinition>, Diagnostic>;

/// How far in an entry is.
#[derive(Clone, Copy, Default)]
struct Depth {
    stacks: usize,
    /// Tables round it, inside its stack.
    tables: usize,
}

impl Reader<'_, '_> {
    pub(super) fn steer(&mut self, slot: Slot, writing: &Writing) -> ReadEntry {
        let Some(mut steer) = self.entry(slot, writing, Depth::default())? else { return Ok(None) };
        if self.inherited.is_some() {
            let mut own = BTreeSet::new();
            names_written_in(&steer, &writing.place, &mut own);
            drop_inherited(&mut steer, &writing.place, &own);
        }
        refuse_repeats(&steer, &mut BTreeSet::new(), &writing.place)?;
        Ok(Some(steer))
    }

    fn entry(&mut self, slot: Slot, writing: &Writing, depth: Depth) -> ReadEntry {
        let place = &writing.place;
        let nesting = self.stack.meter().limits.nesting;
        if depth.stacks > nesting || depth.tables > 2 * nesting {
            return Err(place.error(format!("stacks are nested past the limit of {nesting}"), ""));
        }
        let top = self.stack.top();
        let is_inherited = self.stack.is_table(slot) && self.is_inherited(slot);
        let entry = match (self.stack.get(slot), self.constructor_of(slot, Some(writing))) {
            (Peek::Text(name), _) => {
                let name = String::from_utf8_lossy(&name[..name.len().min(4096)]).into_owned();
                self.count_entry(place)?;
                self.named_recipe(&name, place)
            }
            (Peek::Function, _) => {
                self.count_entry(place)?;
                let function = self.function_at(slot, place);
                let place = function.place.clone();
                Ok(Some(EntryDefinition::new(EntryKind::Inline(function), place)))
            }
            (_, Some((Constructor::Stack(kind), writing))) => {
                // The stack that is the whole `steer` is no entry of another's.
                if depth.stacks > 0 {
                    self.count_entry(place)?;
                }
                let fields = Fields::of(self.stack, slot, writing)?;
                self.stack_of_entries(kind, &fields, Depth { stacks: depth.stacks + 1, tables: 0 })
            }
            (_, Some((other, _))) => Err(place.error(
                format!("an entry cannot be a {}", other.name()),
                "name a recipe in quotes, or give a function",
            )),
            (Peek::Table, None) if is_inherited => self.inherited_entry(place, depth),
            (Peek::Table, None) => {
                let fields = Fields::of(self.stack, slot, writing.clone())?;
                self.wrapped(&fields, Depth { tables: depth.tables + 1, ..depth })
            }
            (other, None) => Err(place.error(
                format!("an entry cannot be {}", other.describe()),
                "give a recipe's name, a function or a stack",
            )),
        };
        self.stack.truncate(top);
        entry
    }

    fn is_inherited(&mut self, slot: Slot) -> bool {
        let globals = self.stack.push_globals();
        let inherited = self.stack.push_value_of(globals, Item::Text(INHERITED.to_bytes()));
        let is_inherited = self.stack.address(inherited) == self.stack.address(slot);
        self.stack.truncate(globals - 1);
        is_inherited
    }

    fn inherited_entry(&mut self, place: &Place, depth: Depth) -> ReadEntry {
        let inherited = self
            .inherited
            .as_mut()
            .ok_or_else(|| place.error("`inherited` can be used only in a patch", ""))?;
        inherited.is_used = true;
        let entry = inherited.entry.clone();
        let (count, stacks) = size_of_entry(&entry);
        let nesting = self.stack.meter().limits.nesting;
        if depth.stacks + stacks > nesting + 1 {
            return Err(place.error(format!("stacks are nested past the limit of {nesting}"), ""));
        }
        (0..count).try_for_each(|_| self.count_entry(place))?;
        Ok(Some(entry))
    }

    fn has_too_many_entries(&self) -> bool {
        self.entries > self.stack.meter().limits.entries
    }

    fn count_entry(&mut self, place: &Place) -> Result<(), Diagnostic> {
        self.entries += 1;
        if self.has_too_many_entries() {
            let limit = self.stack.meter().limits.entries;
            return Err(place.error(format!("the brain is over the limit of {limit} entries"), ""));
        }
        Ok(())
    }

    fn named_recipe(&self, name: &str, place: &Place) -> ReadEntry {
        let Some(recipe) = self.catalogue.recipes.get(name) else {
            let hint = if name.as_bytes() == INHERITED.to_bytes() {
                "write `inherited` with no quotes".into()
            } else {
                suggestion(name, self.catalogue.recipes.keys())
            };
            return Err(place.error(format!("there is no recipe `{name}`"), hint));
        };
        Ok(recipe.as_ref().map(|recipe| EntryDefinition::of_recipe(recipe, Some(place.clone()))))
    }

    fn stack_of_entries(&mut self, kind: StackKind, fields: &Fields, depth: Depth) -> ReadEntry {
        if let Some(key) = fields.named.keys().next() {
            let hint = format!("put a table round the stack: `{{ {} {{ … }}, {key} = … }}`", kind.name());
            return Err(fields
                .writing
                .key(key)
                .error(format!("a stack takes only entries, not `{key}`"), hint));
        }
        let mut entries = Vec::new();
        for (&item, writing) in fields.items.iter().zip(fields.writing.items()) {
            let top = self.stack.top();
            let entry = self.entry(item, &writing, depth);
            self.stack.truncate(top);
            if entry.is_err() && (self.has_too_many_entries() || self.count_entry(&writing.place).is_err()) {
                return entry;
            }
            entries.push(self.loading.errors.keep(entry).flatten());
        }
        let Some(entries) = entries.into_iter().collect() else { return Ok(None) };
        Ok(Some(EntryDefinition::new(EntryKind::Stack(kind, entries), Some(fields.place().clone()))))
    }

    /// Reads a table round an entry.
    fn wrapped(&mut self, fields: &Fields, depth: Depth) -> ReadEntry {
        let (&[inner], Some(writing)) = (fields.items.as_slice(), fields.writing.items().next()) else {
            let message =
                format!("an entry's table holds one recipe, function or stack, not {}", fields.items.len());
            return Err(fields.place().error(message, "for several, use a stack such as `blend { … }`"));
        };
        let Some(mut entry) = self.entry(inner, &writing, depth)? else { return Ok(None) };
        for (key, &value) in fields.named.iter().filter(|(key, _)| !ENTRY_KEYS.contains(&key.as_str())) {
            let place = fields.writing.key(key);
            match set_param(&mut entry, key, self.stack.get(value), &place) {
                Err(misfit) if place.file.is_built_in() => self.loading.warnings.push(misfit.passed_over()),
                result => result?,
            }
        }
        entry.name = fields.text(self.stack, "name")?.or(entry.name);
        entry.weight = fields.amount(self.stack, "weight")?.unwrap_or(entry.weight);
        entry.speed = fields.amount(self.stack, "speed")?.unwrap_or(entry.speed);
        entry.target = self.function(fields, "target")?.or(entry.target);
        Ok(Some(entry))
    }
}

/// Returns how many entries it is made of, and how many stacks deep it goes.
pub(super) fn size_of_entry(entry: &EntryDefinition) -> (usize, usize) {
    let EntryKind::Stack(_, entries) = &entry.kind else { return (1, 0) };
    entries
        .iter()
        .map(size_of_entry)
        .fold((1, 1), |all, (count, stacks)| (all.0 + count, all.1.max(stacks + 1)))
}

fn is_written_in(entry: &EntryDefinition, patch: &Place) -> bool {
    entry.place.as_ref().is_some_and(|place| place.file == patch.file)
}

fn names_written_in(entry: &EntryDefinition, patch: &Place, names: &mut BTreeSet<String>) {
    names.extend(entry.name.clone().filter(|_| is_written_in(entry, patch)));
    if let EntryKind::Stack(_, entries) = &entry.kind {
        entries.iter().for_each(|inner| names_written_in(inner, patch, names));
    }
}

/// A patch's entry takes the place of an inherited one with its name, so that two mods can add the same recipe.
fn drop_inherited(entry: &mut EntryDefinition, patch: &Place, names: &BTreeSet<String>) {
    if let EntryKind::Stack(_, entries) = &mut entry.kind {
        entries.retain(|it| {
            is_written_in(it, patch) || it.name.as_ref().is_none_or(|name| !names.contains(name))
        });
        entries.iter_mut().for_each(|inner| drop_inherited(inner, patch, names));
    }
}

fn set_param(entry: &mut EntryDefinition, key: &str, value: Peek, place: &Place) -> Result<(), Diagnostic> {
    let params = match &mut entry.kind {
        EntryKind::Recipe { params, .. } => params.as_mut_slice(),
        _ => &mut [],
    };
    if let Some(param) = params.iter_mut().find(|param| param.name == key) {
        return param.set(param_value(value, key, place)?, place);
    }
    let subject = entry.name.as_ref().map_or("the entry".into(), |name| format!("`{name}`"));
    let hint = suggestion(key, params.iter().map(|param| param.name.as_str()).chain(ENTRY_KEYS));
    Err(place.error(format!("{subject} has no param `{key}`"), hint))
}

fn refuse_repeats<'a>(
    entry: &'a EntryDefinition,
    seen: &mut BTreeSet<&'a str>,
    steer: &Place,
) -> Result<(), Diagnostic> {
    if let Some(name) = entry.name.as_deref()
        && !seen.insert(name)
    {
        let message = format!("two entries in one state are named `{name}`");
        // An entry that a patch has inherited is not the one to change.
        let place = entry.place.as_ref().filter(|place| place.file == steer.file).unwrap_or(steer);
        return Err(place.error(message, "give one its own `name = \"…\"`"));
    }
    match &entry.kind {
        EntryKind::Stack(_, entries) => {
            entries.iter().try_for_each(|entry| refuse_repeats(entry, seen, steer))
        }
        _ => Ok(()),
    }
}
