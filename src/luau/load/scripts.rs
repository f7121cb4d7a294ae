use std::sync::Arc;

use crate::luau::diagnose::{diagnose, script_at};
use crate::luau::source::Sources;
use crate::mind::Fault;
use crate::pack::{Diagnostic, Diagnostics, Files, Place};
use crate::program::{Catalogue, Program};

/// The packs' scripts, compiled, and what they define. A change of tuning leaves them as they are.
pub(crate) struct Scripts {
    pub(super) sources: Arc<Sources>,
    pub catalogue: Catalogue,
    /// How many functions each VM holds.
    pub(super) functions: usize,
    /// Recipes and brains that nothing can use where they are.
    pub(super) misplaced: Diagnostics,
}

impl Scripts {
    /// `script` is a name in the pack.
    pub fn line(&self, script: &str, line: usize) -> Option<Place> {
        Some(self.sources.get(script)?.as_ref()?.line(line))
    }

    /// Returns whether they were compiled from the scripts in `files`.
    pub(super) fn are_those_of(&self, files: &Files) -> bool {
        let compiled =
            self.sources.iter().map(|(name, script)| (name, script.as_ref().map(|script| &script.file)));
        compiled.eq(files.scripts.iter().map(|(name, file)| (name, file.as_ref())))
    }

    /// Returns where and why a call failed.
    pub fn diagnose(&self, fault: &Fault, program: &Program) -> Diagnostic {
        match &fault.function {
            Some(function) => diagnose(&self.sources, &fault.failure, function),
            None => {
                let site = program.sites.get(fault.site).map_or("scripts", |site| &site.key);
                Diagnostic::in_file(site, &fault.failure.message)
            }
        }
    }

    /// Returns whether a script that `fault` passed through has `word` written out. If not, it was put together in the
    /// call.
    pub fn spells(&self, fault: &Fault, word: &str) -> bool {
        let running =
            fault.failure.origin.as_ref().and_then(|origin| self.sources.get(&origin.script)?.as_deref());
        let called = fault.function.as_ref().and_then(|function| script_at(&self.sources, function));
        running.into_iter().chain(called).any(|script| script.spells(word))
    }

    /// Returns whether the function that begins at `function` uses its agent or the world.
    pub fn looks_around(&self, function: &Place) -> bool {
        script_at(&self.sources, function).is_some_and(|script| script.looks_around(function))
    }

    /// Returns whether the `desire` that begins at `function` is sure to wish, and with full urgency.
    pub fn never_abstains(&self, function: &Place) -> bool {
        script_at(&self.sources, function).is_some_and(|script| script.always_returns_a_vector(function))
    }

    /// Returns where `text` is written as a string, in or after the function or the entry at `near`.
    pub fn string_near(&self, near: &Place, text: &str) -> Option<Place> {
        script_at(&self.sources, near)?.string_in_function(near, text)
    }

    /// Returns each tag that a script sets, if it is written out.
    pub fn tags_set(&self) -> impl Iterator<Item = &str> {
        self.sources.values().flatten().flat_map(|script| script.tags_set())
    }

    /// Returns each behaviour that a script spawns or becomes, where it is written out.
    pub fn behaviours_named(&self) -> impl Iterator<Item = (&str, Place)> {
        self.sources.values().flatten().flat_map(|script| script.behaviours_named())
    }

    /// Returns the name of each message that a script sends, where it is written out.
    pub fn messages_sent(&self) -> impl Iterator<Item = (&str, Place)> {
        self.sources.values().flatten().flat_map(|script| script.messages_sent())
    }
}
