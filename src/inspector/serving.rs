//! The inspector's turn between two steps: it takes in events, and answers the page.

use std::time::{Duration, Instant};

use super::desk::Inspector;
use crate::mind::Event;
use crate::scene::Stage;
use crate::simulation::{Builder, Error, Observer, Simulation};

/// With no request for this long, the page has gone.
const ABSENCE: Duration = Duration::from_secs(5);
const KEPT_TRANSITIONS: usize = 6;
const KEPT_ERRORS: usize = 8;

fn is_about_files_or_states(event: &Event) -> bool {
    event.is_about_files() || matches!(event, Event::StateChanged { .. })
}

impl Inspector {
    /// Begins on a simulation that is new, or back at its start.
    pub fn attach(&mut self, simulation: &mut Simulation) {
        self.take_events(simulation, false);
        self.tuning.apply(simulation);
        simulation.mute(&self.muted);
        self.forget_the_past();
        self.edition += 1;
        self.take += 1;
    }

    /// Call it after every step, and often while paused.
    pub fn serve(&mut self, simulation: &mut Simulation, stage: Option<&Stage>) {
        let is_watched = self.last_request.is_some_and(|last| last.elapsed() < ABSENCE);
        self.take_events(simulation, is_watched);
        if is_watched {
            self.history.record(simulation);
        } else if self.last_request.take().is_some() && !self.is_paused {
            self.forget_the_past();
            simulation.explain(None).ok();
        }
        while let Some(call) = (self.rests_until <= Instant::now()).then(|| self.server.next_call()).flatten()
        {
            let began = Instant::now();
            let commands = call.request.commands.iter();
            let notices: Vec<_> =
                commands.filter_map(|command| self.obey(command, simulation, stage)).collect();
            if self.is_paused && simulation.explained_agent().is_some() {
                simulation.explain_now();
            }
            let frame = self.frame(simulation, stage, &call.request, &notices);
            call.answer(frame);
            self.last_request = Some(began);
            self.rests_until = Instant::now() + (began.elapsed() * 9).min(Duration::from_millis(250));
        }
        simulation.set_pace(if self.is_paused { 0.0 } else { self.speed });
    }

    fn take_events(&mut self, simulation: &mut Simulation, is_watched: bool) {
        for event in
            simulation.tap_events(if is_watched { is_about_files_or_states } else { Event::is_about_files })
        {
            match event {
                Event::Reloaded => {
                    self.reload_error = None;
                    self.script_errors.clear();
                    self.tuning.yield_to_edits(simulation);
                    simulation.mute(&self.muted);
                    self.edition += 1;
                }
                Event::ReloadFailed { diagnostics } => self.reload_error = Some(diagnostics.to_string()),
                Event::ScriptError { diagnostic, .. } if self.script_errors.len() < KEPT_ERRORS => {
                    self.script_errors.push(diagnostic.to_string());
                }
                Event::StateChanged { agent, from, to } => {
                    if self.transitions.len() > 2 * simulation.agent_count() + 1000 {
                        self.transitions.retain(|&id, _| simulation.agent(id).is_ok());
                    }
                    let recent = self.transitions.entry(agent).or_default();
                    recent.truncate(KEPT_TRANSITIONS - 1);
                    recent.push_front((simulation.time(), from, to));
                }
                _ => {}
            }
        }
    }

    fn forget_the_past(&mut self) {
        self.history = Default::default();
        self.transitions.clear();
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
            inspector.attach(simulation);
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
