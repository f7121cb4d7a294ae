//! What the inspector keeps between two requests.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use super::history::History;
use super::server::Server;
use super::tuning::Tuning;
use crate::crowd::AgentId;

/// What the page asks of whoever is playing scenes.
#[derive(Debug)]
pub(crate) enum SceneChange {
    Restart,
    Play(String),
}

/// A change of state: when, from and to.
type Transition = (f64, Arc<str>, Arc<str>);

pub(crate) struct Inspector {
    pub(super) server: Server,
    pub(super) tuning: Tuning,
    pub(super) history: History,
    pub(super) last_request: Option<Instant>,
    /// Answering is put off until then, so that it takes a bounded share of the time.
    pub(super) rests_until: Instant,
    pub(super) is_paused: bool,
    pub(super) speed: f64,
    /// By site.
    pub(super) muted: BTreeSet<String>,
    pub(super) transitions: HashMap<AgentId, VecDeque<Transition>>,
    pub(super) reload_error: Option<String>,
    pub(super) script_errors: Vec<String>,
    /// Goes up when the page must fetch the sliders again.
    pub(super) edition: u64,
    /// Goes up when the page must forget its trails and its view.
    pub(super) take: u64,
    /// The scenes on offer, and the one playing. A game has none.
    pub scenes: Vec<String>,
    pub scene: Option<String>,
    pub scene_error: Option<String>,
    pub scene_change: Option<SceneChange>,
}

impl Inspector {
    pub fn start(port: u16) -> std::io::Result<Self> {
        Ok(Self {
            server: Server::start(port)?,
            tuning: Tuning::default(),
            history: History::default(),
            last_request: None,
            rests_until: Instant::now(),
            is_paused: false,
            speed: 1.0,
            muted: BTreeSet::new(),
            transitions: HashMap::new(),
            reload_error: None,
            script_errors: Vec::new(),
            edition: 0,
            take: 0,
            scenes: Vec::new(),
            scene: None,
            scene_error: None,
            scene_change: None,
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.server.port)
    }
}
