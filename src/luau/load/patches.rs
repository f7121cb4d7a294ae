//! Finds the packs' patches, and lays each brain's own over it in order.

use super::fields::Fields;
use super::patching::{Patching, Replacements};
use super::reader::{Patch, Reader};
use super::tree::Tree;
use crate::luau::diagnose::script_at;
use crate::pack::{Name, Place, likely_meant, patches_in_order, suggestion};
use crate::program::Param;

/// Each removed state is looked for in every hook, so only this many are. No real mod removes more.
const MOST_REMOVALS_JUDGED: usize = 64;

impl Reader<'_, '_> {
    pub(super) fn find_patches(&mut self) {
        let (sources, modules) = (self.sources, self.modules);
        for name in patches_in_order(sources.iter().filter_map(|(name, it)| Some((name, it.as_ref()?.pack))))
        {
            let (Some(Some(script)), Some(Some(table))) = (sources.get(name), modules.get(name)) else {
                continue;
            };
            let slot = self.stack.push(table);
            let made = self.loading.patched.get(&table.address).cloned().zip(self.constructor_of(slot, None));
            self.stack.pop();
            if let Some((brain, (_, writing))) = made {
                let patch = Patch { script: script.clone(), brain: brain.clone(), table, writing };
                self.patches.entry(brain).or_default().push(patch);
            }
        }
    }

    /// Reports a patch that names no brain.
    pub(super) fn refuse_stray(&mut self, Patch { script, brain, writing, .. }: &Patch) {
        let place = script.string_after(&writing.place, brain).unwrap_or_else(|| writing.place.clone());
        let hint = if self.catalogue.recipes.contains_key(brain) {
            "that is a recipe, which a pack changes by replacing its file".into()
        } else {
            suggestion(brain, self.catalogue.brains.keys())
        };
        self.loading.errors.push(place.error(format!("there is no brain `{brain}` to patch"), hint));
    }

    pub(super) fn apply_patches(&mut self, tree: &mut Tree, params: &mut Vec<Param>, patches: &[Patch]) {
        // A state that a patch names may be one that could not be read.
        if patches.is_empty() || tree.is_broken {
            return;
        }
        let (mut replacements, mut added) = (Replacements::default(), Vec::new());
        for patch in patches {
            let applied = self.keep(|reader| {
                let slot = reader.stack.push(patch.table);
                let fields = Fields::of(reader.stack, slot, patch.writing.clone())?;
                Patching {
                    reader,
                    tree,
                    pack: patch.script.pack,
                    replacements: &mut replacements,
                    added: &mut added,
                }
                .brain(&fields, params)
            });
            tree.is_broken |= applied.is_none();
        }
        if !tree.is_broken {
            added.iter().for_each(|name| self.judge_new_state(tree, name));
        }
        tree.renumber();
        self.warn_of_removed_states(tree);
    }

    /// A hook that returns such a state would fail in the game, and blame its own file.
    fn warn_of_removed_states(&mut self, tree: &Tree) {
        for (name, removal) in tree.removals().take(MOST_REMOVALS_JUDGED) {
            let mention =
                |function: &Place| script_at(self.sources, function)?.string_in_body(function, name);
            if let Some(place) = tree.deciders().filter_map(|it| it.place.as_ref()).find_map(mention) {
                let message =
                    format!("`{name}` is removed here, but {} still names it", place.file_and_line());
                self.loading.warnings.push(removal.warning(message, "remove that hook too, with `false`"));
            }
        }
    }

    /// A slip in a state's name would otherwise add a state that is never entered, and say nothing.
    fn judge_new_state(&mut self, tree: &mut Tree, Name { key, place, .. }: &Name) {
        let is_chosen = tree.index_of(key).is_none_or(|index| tree.state(index).score.is_some());
        if is_chosen
            || self.loading.errors.is_full()
            || self.sources.values().flatten().any(|script| script.quotes(key))
        {
            return;
        }
        let others = || tree.names().filter(|&name| name != key);
        match likely_meant(key, others()) {
            Some(meant) => {
                let message = format!("there is no state `{key}` to patch");
                self.loading.errors.push(place.error(message, format!("did you mean `{meant}`?")))
            }
            None => {
                let message = format!("`{key}` is a new state, and no script leads to it");
                self.loading.warnings.push(place.warning(message, suggestion(key, others())))
            }
        }
    }
}
