//! Reads the recipes and brains that scripts have returned.

use std::collections::BTreeMap;

use super::fields::Fields;
use super::patches::Patch;
use super::reader::Reader;
use crate::luau::ffi::Kept;
use crate::luau::source::Script;
use crate::luau::vm_state::Constructor;
use crate::mind::Host;
use crate::pack::Diagnostic;
use crate::program::{Brain, Recipe};

impl Reader<'_, '_> {
    /// Fills the catalogue. `modules` is what each script returned.
    pub(super) fn read_catalogue(&mut self, modules: &BTreeMap<String, Option<Kept>>, host: &Host) {
        let scripts = self
            .sources
            .iter()
            .map(|(path, script)| (path, script.as_deref().zip(modules.get(path).and_then(Option::as_ref))));
        for (path, returned) in scripts.clone() {
            if let Some(name) = path.strip_prefix("recipes/") {
                let recipe = returned
                    .and_then(|(script, value)| self.keep(|reader| reader.recipe(name, script, value)));
                self.catalogue.recipes.insert(name.into(), recipe);
            }
        }
        for recipe in &host.recipes {
            self.catalogue.recipes.insert(recipe.name.to_string(), Some(recipe.clone()));
        }
        let mut patches = self.find_patches(modules);
        for (path, returned) in scripts {
            if let Some(name) = path.strip_prefix("brains/") {
                let errors = self.loading.errors.len();
                let patches = patches.remove(name).unwrap_or_default();
                let brain = returned
                    .and_then(|(script, value)| self.keep(|reader| reader.brain(script, value, &patches)));
                self.catalogue
                    .brains
                    .insert(name.into(), brain.flatten().filter(|_| self.loading.errors.len() == errors));
            }
        }
        patches.values().flatten().for_each(|patch| self.refuse_stray(patch));
    }

    /// Returns the table that `script` returned, if `wanted` made it.
    fn returned(&mut self, script: &Script, value: &Kept, wanted: Constructor) -> Result<Fields, Diagnostic> {
        let slot = self.stack.push(value);
        let found = match self.constructor_of(slot, None) {
            Some((constructor, writing)) if constructor == wanted => {
                return Fields::of(self.stack, slot, writing);
            }
            Some((Constructor::Patch, writing)) => {
                return Err(writing
                    .place
                    .error("this patch is in the wrong folder", "move it to `scripts/patches/`"));
            }
            Some((other, _)) => format!("a {}", other.name()),
            None => self.stack.get(slot).describe().into(),
        };
        let name = wanted.name();
        Err(script.last_return().error(
            format!("a script in `{name}s/` must return a {name}, not {found}"),
            format!("write `return {name} {{ … }}`"),
        ))
    }

    fn recipe(&mut self, name: &str, script: &Script, value: &Kept) -> Result<Recipe, Diagnostic> {
        let fields = self.returned(script, value, Constructor::Recipe)?;
        fields.allow(self.stack, "a recipe", &["params", "desire"])?;
        let Some(desire) = self.function(&fields, "desire")? else {
            return Err(fields.place().error("a recipe needs a `desire` function", ""));
        };
        Ok(Recipe { name: name.into(), doc: script.doc(), params: self.params(&fields)?, desire })
    }

    /// Returns `None` if a part of it has an error that has been reported.
    fn brain(
        &mut self,
        script: &Script,
        value: &Kept,
        patches: &[Patch],
    ) -> Result<Option<Brain>, Diagnostic> {
        let fields = self.returned(script, value, Constructor::Brain)?;
        let mut tree = self.states(&fields)?;
        let mut params = self.params(&fields)?;
        self.apply_patches(&mut tree, &mut params, patches);
        let states = tree.link(&mut self.loading.errors, &mut self.loading.warnings);
        let scripts = [script].into_iter().chain(patches.iter().map(|patch| &*patch.script));
        let files = scripts.map(|script| script.file.name.clone()).collect();
        Ok(states.map(|states| Brain { doc: script.doc(), params, files, states }))
    }
}
