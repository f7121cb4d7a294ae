//! Reads the recipes and brains that scripts have returned.

use std::collections::BTreeMap;

use super::fields::Fields;
use super::reader::Reader;
use crate::luau::ffi::Kept;
use crate::luau::source::Script;
use crate::luau::vm_state::Constructor;
use crate::mind::Host;
use crate::pack::{Diagnostic, suggestion};
use crate::program::{Brain, Reactions, Recipe, StateDefinition};

const BRAIN_KEYS: [&str; 8] = ["params", "start", "states", "steer", "think", "on", "enter", "exit"];
const STATE_KEYS: [&str; 5] = ["steer", "think", "on", "enter", "exit"];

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
        for (path, returned) in scripts {
            if let Some(name) = path.strip_prefix("brains/") {
                let errors = self.loading.errors.len();
                let brain =
                    returned.and_then(|(script, value)| self.keep(|reader| reader.brain(script, value)));
                self.catalogue
                    .brains
                    .insert(name.into(), brain.flatten().filter(|_| self.loading.errors.len() == errors));
            }
        }
    }

    /// Notes any error, and leaves the stack as it was.
    fn keep<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Option<T> {
        let top = self.stack.top();
        let result = read(self);
        self.stack.truncate(top);
        self.loading.errors.keep(result)
    }

    /// The table that `script` returned, if `wanted` made it.
    fn returned(&mut self, script: &Script, value: &Kept, wanted: Constructor) -> Result<Fields, Diagnostic> {
        let slot = self.stack.push(value);
        let found = match self.constructor_of(slot, None) {
            Some((constructor, writing)) if constructor == wanted => {
                return Fields::of(self.stack, slot, writing);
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

    /// `None` if a part of it has an error that has been reported.
    fn brain(&mut self, script: &Script, value: &Kept) -> Result<Option<Brain>, Diagnostic> {
        let fields = self.returned(script, value, Constructor::Brain)?;
        fields.allow(self.stack, "a brain", &BRAIN_KEYS)?;
        self.entries = 0;
        let states = match fields.table(self.stack, "states")? {
            Some(listed) => self.listed_states(&fields, &listed)?,
            None => vec![self.state(Brain::ONLY_STATE, &fields)?],
        };
        let params = self.params(&fields)?;
        let reactions = self.reactions(&fields)?;
        let Some(states) = states.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let start = self.start(&fields, &states)?;
        Ok(Some(Brain { doc: script.doc(), params, states, start, reactions }))
    }

    fn start(&self, brain: &Fields, states: &[StateDefinition]) -> Result<usize, Diagnostic> {
        let names = || states.iter().map(|state| &*state.name);
        match brain.text(self.stack, "start")? {
            Some(start) => names().position(|name| name == start).ok_or_else(|| {
                let place = brain.writing.value("start").place;
                place.error(format!("there is no state `{start}` to start in"), suggestion(&start, names()))
            }),
            None if states.len() == 1 => Ok(0),
            None => Err(brain.place().error("the brain needs `start`, naming one of its `states`", "")),
        }
    }

    fn listed_states(
        &mut self,
        brain: &Fields,
        listed: &Fields,
    ) -> Result<Vec<Option<StateDefinition>>, Diagnostic> {
        if let Some(key) = ["steer", "enter", "exit"].into_iter().find(|&key| brain.named.contains_key(key)) {
            let message = format!("a brain with `states` cannot have its own `{key}`");
            return Err(brain.writing.key(key).error(message, "move it into a state"));
        }
        listed.refuse_items(self.stack, "`states`")?;
        Ok(listed
            .named
            .keys()
            .map(|name| self.keep(|reader| reader.listed_state(listed, name)).flatten())
            .collect())
    }

    fn listed_state(&mut self, listed: &Fields, name: &str) -> Result<Option<StateDefinition>, Diagnostic> {
        let Some(fields) = listed.table(self.stack, name)? else { return Ok(None) };
        fields.allow(self.stack, "a state", &STATE_KEYS)?;
        let reactions = self.reactions(&fields)?;
        Ok(self.state(name, &fields)?.map(|state| StateDefinition { reactions, ..state }))
    }

    fn reactions(&mut self, fields: &Fields) -> Result<Reactions, Diagnostic> {
        let mut reactions = Reactions { think: self.function(fields, "think")?, on: Vec::new() };
        if let Some(handlers) = fields.table(self.stack, "on")? {
            handlers.refuse_items(self.stack, "`on`")?;
            for name in handlers.named.keys() {
                if let Some(handler) = self.function(&handlers, name)? {
                    reactions.on.push((name.clone(), handler));
                }
            }
        }
        Ok(reactions)
    }

    fn state(&mut self, name: &str, fields: &Fields) -> Result<Option<StateDefinition>, Diagnostic> {
        let mut state = StateDefinition {
            name: name.into(),
            enter: self.function(fields, "enter")?,
            exit: self.function(fields, "exit")?,
            ..StateDefinition::default()
        };
        if let Some(&steer) = fields.named.get("steer") {
            let Some(steer) = self.steer(steer, &fields.writing.value("steer"))? else { return Ok(None) };
            state.steer = Some(steer);
        }
        Ok(Some(state))
    }
}
