//! A state's `brain`: another brain, with its patches, whose states become this one's children.

use std::sync::Arc;

use super::fields::{Fields, param_value};
use super::reader::Reader;
use super::tree::Tree;
use crate::pack::{Diagnostic, Name, suggestion};
use crate::program::{Graft, SubBrain};

impl Reader<'_, '_> {
    pub(super) fn add_sub_brain(
        &mut self,
        tree: &mut Tree,
        index: u32,
        fields: &Fields,
    ) -> Result<(), Diagnostic> {
        let Some(Name { key, place, .. }) = fields.name(self.stack, "brain")? else { return Ok(()) };
        let limits = &self.stack.meter().limits;
        let (nesting, most_entries) = (limits.nesting, limits.entries);
        let too_deep = || place.error(format!("states are nested past the limit of {nesting}"), "");
        if let Some(first) = self.open_brains.iter().position(|open| *open == key) {
            let circle = self.open_brains[first..].join("` contains `");
            let hint = format!("`{circle}` contains `{key}`");
            return Err(place.error(format!("the brain `{key}` contains itself"), hint));
        } else if self.open_brains.len() > nesting {
            return Err(too_deep());
        } else if !self.brain_names().any(|name| name == key) {
            let hint = if self.catalogue.recipes.contains_key(&key) {
                format!("that is a recipe, so write `steer = \"{key}\"`")
            } else {
                suggestion(&key, self.brain_names())
            };
            return Err(place.error(format!("there is no brain `{key}`"), hint));
        }
        let Some(inner) = self.read_brain(&key) else {
            tree.is_broken = true;
            return Ok(());
        };
        self.entries += inner.entries;
        if self.entries > most_entries {
            return Err(place.error(format!("the brain is over the limit of {most_entries} entries"), ""));
        } else if tree.depth(index) + inner.tree.height() > nesting {
            return Err(too_deep());
        }
        let graft = Arc::new(Graft { state: tree.state(index).name.clone(), brain: key.into() });
        let stickiness = tree.graft(index, &inner.tree, &graft, &fields.writing)?;
        let (params, files) = (inner.params.clone(), inner.files.clone());
        tree.state(index).sub_brain = Some(SubBrain { name: graft.brain.clone(), params, files, stickiness });
        Ok(())
    }

    /// Reads a state's `params`, which change the defaults of its `brain`.
    pub(super) fn tune_sub_brain(
        &mut self,
        tree: &mut Tree,
        index: u32,
        fields: &Fields,
    ) -> Result<(), Diagnostic> {
        // The brain may be one that could not be read.
        let Some(given) = fields.table(self.stack, "params")?.filter(|_| !tree.is_broken) else {
            return Ok(());
        };
        let Some(SubBrain { name: brain, params, .. }) = &mut tree.state(index).sub_brain else {
            let hint = "declare a brain's own params at its top";
            return Err(fields
                .writing
                .key("params")
                .error("a state can have `params` only beside `brain`", hint));
        };
        given.refuse_items(self.stack, "`params`")?;
        for (name, &slot) in &given.named {
            let place = given.writing.key(name);
            let Some(param) = params.iter_mut().find(|param| param.name == *name) else {
                let hint = suggestion(name, params.iter().map(|param| &param.name));
                return Err(place.error(format!("`{brain}` has no param `{name}`"), hint));
            };
            param.set(param_value(self.stack.get(slot), name, &place)?, &place)?;
        }
        Ok(())
    }
}
