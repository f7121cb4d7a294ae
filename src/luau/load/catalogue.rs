//! Reads the recipes and brains that scripts have returned.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::fields::Fields;
use super::reader::{Patch, PatchedBrain, Reader};
use crate::luau::ffi::Kept;
use crate::luau::source::Script;
use crate::luau::vm_state::Constructor;
use crate::mind::Host;
use crate::pack::Diagnostic;
use crate::program::{Brain, Recipe};

const BRAINS: &str = "brains/";

impl<'a> Reader<'a, '_> {
    pub(super) fn read_catalogue(&mut self, host: &Host) {
        for (path, name) in
            self.sources.keys().filter_map(|path| Some((path, path.strip_prefix("recipes/")?)))
        {
            let recipe = self
                .script(path)
                .and_then(|(script, value)| self.keep(|reader| reader.recipe(name, script, value)));
            self.catalogue.recipes.insert(name.into(), recipe);
        }
        for recipe in &host.recipes {
            self.catalogue.recipes.insert(recipe.name.to_string(), Some(recipe.clone()));
        }
        self.find_patches();
        self.brain_names().for_each(|name| drop(self.read_brain(name)));
        std::mem::take(&mut self.patches).values().flatten().for_each(|patch| self.refuse_stray(patch));
    }

    pub(super) fn brain_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.sources.keys().filter_map(|path| path.strip_prefix(BRAINS))
    }

    /// Returns a script and what it returned, unless it has failed.
    fn script(&self, path: &str) -> Option<(&'a Script, &'a Kept)> {
        self.sources.get(path)?.as_deref().zip(self.modules.get(path)?.as_ref())
    }

    /// Puts a brain in the catalogue, unless it is there. Returns `None` if it has an error, which has been reported.
    pub(super) fn read_brain(&mut self, name: &str) -> Option<Rc<PatchedBrain>> {
        if let Some(known) = self.brains.get(name) {
            return known.clone();
        }
        let (errors, outer_entries) = (self.loading.errors.len(), std::mem::take(&mut self.entries));
        let (script, patches) =
            (self.script(&format!("{BRAINS}{name}")), self.patches.remove(name).unwrap_or_default());
        self.open_brains.push(name.into());
        let read =
            script.and_then(|(script, value)| self.keep(|reader| reader.brain(script, value, &patches)));
        self.open_brains.pop();
        self.entries = outer_entries;
        let (brain, patched) = read.flatten().filter(|_| self.loading.errors.len() == errors).unzip();
        self.catalogue.brains.insert(name.into(), brain);
        self.brains.entry(name.into()).or_insert(patched.map(Rc::new)).clone()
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
    ) -> Result<Option<(Brain, PatchedBrain)>, Diagnostic> {
        let fields = self.returned(script, value, Constructor::Brain)?;
        let mut tree = self.states(&fields)?;
        let mut params = self.params(&fields)?;
        self.apply_patches(&mut tree, &mut params, patches);
        let Some(states) = tree.clone().link(&mut self.loading.errors, &mut self.loading.warnings) else {
            return Ok(None);
        };
        let scripts = [script].into_iter().chain(patches.iter().map(|patch| &*patch.script));
        let mut files: Vec<_> = scripts.map(|script| script.file.name.clone()).collect();
        let inner: BTreeSet<_> =
            states.iter().flat_map(|state| &state.sub_brain).flat_map(|it| &it.files).collect();
        files.extend(inner.into_iter().cloned());
        let brain = Brain { doc: script.doc(), params: params.clone(), files: files.clone(), states };
        Ok(Some((brain, PatchedBrain { tree, params, files, entries: self.entries })))
    }
}
