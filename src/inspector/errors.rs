//! Scripts' errors. Each belongs to one run, and to the moment at which it happened.

use crate::pack::Diagnostic;

const MOST_KEPT: usize = 8;

#[derive(Default)]
pub(super) struct ScriptErrors {
    /// Each has the step that first raised it.
    raised: Vec<(u64, Diagnostic)>,
    /// The designer has changed something since. The next step shows which of them still happen.
    pub are_in_doubt: bool,
}

impl ScriptErrors {
    pub fn note(&mut self, step: u64, error: &Diagnostic) {
        let is_same = |known: &Diagnostic| (known.file(), known.line()) == (error.file(), error.line());
        if self.raised.len() < MOST_KEPT && !self.raised.iter().any(|(_, known)| is_same(known)) {
            self.raised.push((step, error.clone()));
        }
    }

    pub fn abandon_after(&mut self, step: u64) {
        self.raised.retain(|&(its_step, _)| its_step <= step);
    }

    /// Returns those that have happened by `step`.
    pub fn by(&self, step: u64) -> impl Iterator<Item = &Diagnostic> {
        self.raised.iter().filter(move |(its_step, _)| *its_step <= step).map(|(_, error)| error)
    }
}
