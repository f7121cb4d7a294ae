//! Which lines of its scripts the explained agent runs.

use crate::mind::{Pass, RanLine};
use crate::simulation::Simulation;

impl Simulation {
    /// Has each step note the lines that the explained agent runs, or no longer. It changes no result.
    pub(crate) fn trace_lines(&mut self, is_on: bool) {
        self.traces = is_on;
    }

    /// Returns the lines that the explained agent ran in the last step, in order. `None` if they were not noted.
    pub(crate) fn ran_lines(&self) -> Option<&[RanLine]> {
        self.ran_lines.as_ref().filter(|(agent, _)| Some(*agent) == self.watched).map(|(_, lines)| &lines[..])
    }

    pub(super) fn begin_trace(&mut self) {
        self.ran_lines = self.watched.filter(|_| self.traces).map(|agent| (agent, Vec::new()));
    }

    /// Returns the lines that the explained agent would run now, if it were due to think and steer.
    pub(crate) fn foresee_lines(&mut self) -> Vec<RanLine> {
        self.explain_now();
        [Pass::Think, Pass::Steer].into_iter().flat_map(|pass| self.trace(pass, true)).collect()
    }

    pub(super) fn trace_pass(&mut self, pass: Pass) {
        if let Some((agent, mut lines)) = self.ran_lines.take() {
            lines.extend(self.trace(pass, false));
            self.ran_lines = Some((agent, lines));
        }
    }
}
