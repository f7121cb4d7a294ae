//! The page that shows why an agent moved, and tunes it live.
//!
//! The `server` has its own thread and knows nothing of the simulation. It passes each of the
//! page's requests over, and the simulation's thread answers between two steps with a `frame`.

mod command;
mod frame;
mod history;
#[cfg(feature = "cli")]
mod picture;
mod server;
mod sliders;
mod tuning;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::history::History;
#[cfg(feature = "cli")]
pub(crate) use self::picture::Picture;
use self::server::Server;
use self::tuning::Tuning;
use crate::crowd::AgentId;
use crate::scene::Stage;
use crate::script::Event;
use crate::simulation::{Builder, Error, Observer, Simulation, Tap};

/// With no request for this long, the page has gone.
const ABSENCE: Duration = Duration::from_secs(5);
const KEPT_TRANSITIONS: usize = 6;
const KEPT_ERRORS: usize = 8;

/// What the page asks of whoever is playing scenes.
#[derive(Debug)]
pub(crate) enum Order {
    Restart,
    Play(String),
}

/// A change of state: when, from and to.
type Transition = (f64, Arc<str>, Arc<str>);

pub(crate) struct Inspector {
    server: Server,
    tuning: Tuning,
    history: History,
    last_request: Option<Instant>,
    /// Answering is put off until then, so that it takes a bounded share of the time.
    rests_until: Instant,
    is_paused: bool,
    speed: f64,
    /// By site.
    muted: BTreeSet<String>,
    transitions: HashMap<AgentId, VecDeque<Transition>>,
    reload_error: Option<String>,
    script_errors: Vec<String>,
    /// Goes up when the page must fetch the sliders again.
    edition: u64,
    /// Goes up when the page must forget its trails and its view.
    take: u64,
    /// The scenes on offer, and the one playing. A game has none.
    pub scenes: Vec<String>,
    pub scene: Option<String>,
    pub scene_error: Option<String>,
    pub order: Option<Order>,
}

fn is_about_files(event: &Event) -> bool {
    matches!(event, Event::Reloaded | Event::ReloadFailed { .. } | Event::ScriptError { .. })
}

impl Inspector {
    pub fn start(port: u16) -> std::io::Result<Self> {
        let (tuning, history, muted, transitions, script_errors, scenes) = Default::default();
        Ok(Self {
            server: Server::start(port)?,
            tuning,
            history,
            last_request: None,
            rests_until: Instant::now(),
            is_paused: false,
            speed: 1.0,
            muted,
            transitions,
            reload_error: None,
            script_errors,
            edition: 0,
            take: 0,
            scenes,
            scene: None,
            scene_error: None,
            order: None,
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.server.port)
    }

    /// Begins on a simulation that is new, or back at its start.
    pub fn attach(&mut self, simulation: &mut Simulation) {
        simulation.outbox.tap.get_or_insert(Tap { wants: is_about_files, events: Vec::new() });
        self.tuning.apply(simulation);
        self.apply_mutes(simulation);
        (self.history, self.transitions) = Default::default();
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
            (self.history, self.transitions, simulation.watched) = Default::default();
        }
        while let Some(call) = (self.rests_until <= Instant::now()).then(|| self.server.next_call()).flatten()
        {
            let began = Instant::now();
            let commands = call.request.commands.iter();
            let notices: Vec<_> =
                commands.filter_map(|command| self.obey(command, simulation, stage)).collect();
            if self.is_paused && simulation.watched.is_some() {
                simulation.explain_now();
            }
            let frame = self.frame(simulation, stage, &call.request, &notices);
            call.answer(frame);
            self.last_request = Some(began);
            self.rests_until = Instant::now() + (began.elapsed() * 9).min(Duration::from_millis(250));
        }
        simulation.pace = if self.is_paused { 0.0 } else { self.speed };
    }

    fn take_events(&mut self, simulation: &mut Simulation, is_watched: bool) {
        let Some(tap) = &mut simulation.outbox.tap else { return };
        let or_transitions =
            |event: &Event| is_about_files(event) || matches!(event, Event::StateChanged { .. });
        tap.wants = if is_watched { or_transitions } else { is_about_files };
        for event in std::mem::take(&mut tap.events) {
            match event {
                Event::Reloaded => {
                    (self.reload_error, self.script_errors) = Default::default();
                    self.tuning.yield_to_edits(simulation);
                    self.apply_mutes(simulation);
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

    fn apply_mutes(&self, simulation: &mut Simulation) {
        let sites = simulation.scripts.program.sites.iter().enumerate();
        simulation.scripts.muted =
            sites.filter(|(_, site)| self.muted.contains(&site.key)).map(|(index, _)| index).collect();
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
    pub fn inspector(mut self, port: u16) -> Self {
        self.observer = Some(Box::new(move |simulation| {
            let mut inspector = Inspector::start(port).map_err(Error::Io)?;
            inspector.attach(simulation);
            Ok(Box::new(inspector))
        }));
        self
    }
}

impl Simulation {
    /// Where the [inspector](Builder::inspector) is, if there is one.
    pub fn inspector_address(&self) -> Option<String> {
        self.observer.as_ref().map(|observer| observer.address())
    }
}
