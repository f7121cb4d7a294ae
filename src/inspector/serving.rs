//! The inspector's turn between two steps: it takes in events, and answers the page.

use std::time::{Duration, Instant};

use super::desk::Inspector;
use crate::scene::Stage;
use crate::simulation::{Builder, Error, Observer, Simulation};

/// With no request for this long, the page has gone.
const ABSENCE: Duration = Duration::from_secs(5);

impl Inspector {
    /// Call it after every step, and often while paused.
    pub fn serve(&mut self, simulation: &mut Simulation, stage: Option<&Stage>) {
        if self.last_request.take_if(|last| last.elapsed() > ABSENCE && !self.is_paused).is_some() {
            (self.take.history, self.take.trails) = Default::default();
            simulation.explain(None).ok();
        }
        self.look(simulation, stage);
        while let Some(call) = (self.rests_until <= Instant::now()).then(|| self.server.next_call()).flatten()
        {
            let began = Instant::now();
            self.last_request = Some(began);
            for command in &call.request.commands {
                self.obey(command, simulation, stage);
                self.look(simulation, stage);
            }
            self.warnings.refresh(simulation, stage).into_iter().for_each(|text| self.log.warn(text));
            if self.is_paused && simulation.explained_agent().is_some() {
                simulation.explain_now();
                self.note_scores(simulation);
            }
            let frame = self.frame(simulation, stage, &call.request);
            call.answer(frame);
            self.notices.clear();
            // A scene has the machine to itself, but a game must keep its frame rate.
            let rest = began.elapsed() * if stage.is_some() { 1 } else { 9 };
            self.rests_until = Instant::now() + rest.min(Duration::from_millis(250));
        }
        simulation.set_pace(if self.is_paused { 0.0 } else { self.speed });
    }
}

impl Observer for Inspector {
    fn observe(&mut self, simulation: &mut Simulation) {
        self.serve(simulation, None);
    }

    fn address(&self) -> String {
        self.address()
    }
}

impl Builder {
    /// Serves the inspector on `http://127.0.0.1:PORT/`. Port 0 is any free one.
    ///
    /// It answers inside [`Simulation::advance`] and [`Simulation::step`], and its pause and
    /// speed act on `advance`. It is for development: it can move agents and rewind the world.
    pub fn inspector(self, port: u16) -> Self {
        self.observer(Box::new(move |simulation| {
            let mut inspector = Inspector::start(port).map_err(Error::Io)?;
            inspector.attach(simulation, None);
            Ok(Box::new(inspector))
        }))
    }
}

impl Simulation {
    /// Where the [inspector](Builder::inspector) is, if there is one.
    pub fn inspector_address(&self) -> Option<String> {
        self.observer_address()
    }
}
