//! The inspector's turn between two steps: it takes in events, and answers the page.

use std::time::{Duration, Instant};

use super::protocol::PageRequest;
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
        simulation.set_pace(self.pace());
    }

    /// Does what the page asks, and makes its next frame.
    pub(super) fn answer(
        &mut self,
        request: &PageRequest,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Vec<u8> {
        self.last_request = Some(Instant::now());
        for command in &request.commands {
            self.obey(command, simulation, stage);
            self.look(simulation, stage);
        }
        self.warnings.refresh(simulation, stage).into_iter().for_each(|text| self.log.warn(text));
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
