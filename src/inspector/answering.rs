//! The inspector's turn between two steps: it takes in events, and answers the page.

use std::time::{Duration, Instant};

use super::protocol::{PageRequest, Panel};
use super::source::Source;
use super::state::Inspector;
use crate::scene::Stage;
use crate::simulation::Simulation;

/// If there is no request for this long, the page has been closed.
const ABSENCE: Duration = Duration::from_secs(5);

impl Inspector {
    /// Call it after every step, and often while paused.
    pub(super) fn keep_up(&mut self, simulation: &mut Simulation, stage: Option<&Stage>) {
        if self.last_request.take_if(|last| last.elapsed() > ABSENCE && !self.is_paused).is_some() {
            (self.take.history, self.take.trails) = Default::default();
            simulation.explain(None).ok();
        }
        self.look(simulation, stage);
        self.choose_tracing(simulation);
        simulation.set_pace(self.pace());
    }

    fn choose_tracing(&mut self, simulation: &mut Simulation) {
        self.source_seen.take_if(|seen| seen.elapsed() > ABSENCE);
        simulation.trace_lines(self.source_seen.is_some() || !self.take.source.breaks.is_empty());
    }

    /// Finds the selected agent's lines at a moment whose step was not traced. Only a recording can take that again.
    fn recover_lines(&mut self, simulation: &mut Simulation) {
        let is_missing = |source: &Source, it: &Simulation| {
            it.explained_agent().is_some_and(|id| !source.has_lines_of(id))
        };
        if is_missing(&self.take.source, simulation)
            && self.playback.as_ref().is_some_and(|playback| !playback.has_strayed())
        {
            let outcome = self.rewind(simulation, simulation.steps());
            self.announce(outcome.map(|()| None).map_err(|error| error.to_string()));
        }
        if is_missing(&self.take.source, simulation) {
            let lines = simulation.foresee_lines();
            self.take.source.keep(simulation, &lines, true);
        }
    }

    /// Does what the page asks, and makes its next frame.
    pub(super) fn answer(
        &mut self,
        request: &PageRequest,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Vec<u8> {
        self.last_request = Some(Instant::now());
        let shows_source = request.panel == Panel::Source;
        self.source_seen = self.last_request.filter(|_| shows_source).or(self.source_seen);
        self.choose_tracing(simulation);
        for command in &request.commands {
            self.obey(command, simulation, stage);
            self.choose_tracing(simulation);
            self.look(simulation, stage);
        }
        self.warnings.refresh(simulation, stage).into_iter().for_each(|text| self.log.warn(text));
        if self.is_paused && shows_source {
            self.recover_lines(simulation);
        }
        if self.is_paused && simulation.explained_agent().is_some() {
            simulation.explain_now();
            self.note_scores(simulation);
        }
        let frame = self.frame(simulation, stage, request);
        self.notices.clear();
        simulation.set_pace(self.pace());
        frame
    }
}
