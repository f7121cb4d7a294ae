//! What the inspector keeps between two requests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;

use super::ground_edits::GroundEdits;
use super::history::History;
use super::log::Log;
use super::protocol::Notice;
use super::server::Server;
use super::trails::Trails;
use super::unsaved::Unsaved;
use super::verdicts::Verdicts;
use super::warnings::Warnings;
use crate::crowd::AgentId;
use crate::mind::ScoreReport;

/// What the page asks of whoever is playing scenes.
#[derive(Debug)]
pub(crate) enum SceneChange {
    Restart,
    Play(String),
    /// Make the `future_pack`, go on with that, and then call `save_again`.
    MakePack,
}

/// What belongs to one playing of one scene, and starts afresh with the next.
#[derive(Default)]
pub(super) struct Take {
    pub history: History,
    pub trails: Trails,
    pub verdicts: Option<Verdicts>,
    /// By site.
    pub muted: BTreeSet<String>,
    /// A site, and those that are silenced for its sake.
    pub solo: Option<(String, Vec<String>)>,
    /// The selected agent's latest, by state.
    pub scores: BTreeMap<Arc<str>, ScoreReport>,
    /// An agent that the pointer holds, where, and until when.
    pub held: Option<(AgentId, Vec3, Instant)>,
    /// The step that was last looked at, and the simulation's count of restores then.
    pub seen: (u64, u64),
    /// Why it has paused by itself.
    pub halt: Option<String>,
}

pub(crate) struct Inspector {
    pub(super) server: Server,
    pub(super) unsaved: Unsaved,
    pub(super) ground_edits: GroundEdits,
    pub(super) log: Log,
    pub(super) warnings: Warnings,
    pub(super) take: Take,
    /// Goes up when the page must forget its charts.
    pub(super) takes: u64,
    /// Goes up when the page must fetch the sliders again.
    pub(super) edition: u64,
    /// It pauses when one of these agents enters that state.
    pub(super) watches: BTreeSet<(AgentId, String)>,
    /// Unsaved changes that have been lost, and why. They show until they are dismissed.
    pub(super) dropped: Vec<String>,
    /// For the next frame.
    pub(super) notices: Vec<Notice>,
    pub(super) last_request: Option<Instant>,
    /// Answering is put off until then, so that it takes a bounded share of the time.
    pub(super) rests_until: Instant,
    pub(super) is_paused: bool,
    pub(super) speed: f64,
    pub(super) reload_error: Option<String>,
    pub(super) script_errors: Vec<String>,
    /// The scenes on offer. A game has none.
    pub scenes: Vec<String>,
    /// Where a pack would be made to save into, while there is none.
    pub future_pack: Option<PathBuf>,
    pub scene_error: Option<String>,
    pub scene_change: Option<SceneChange>,
}

impl Inspector {
    pub fn start(port: u16) -> std::io::Result<Self> {
        Ok(Self {
            server: Server::start(port)?,
            unsaved: Unsaved::default(),
            ground_edits: GroundEdits::default(),
            log: Log::default(),
            warnings: Warnings::default(),
            take: Take::default(),
            takes: 0,
            edition: 0,
            watches: BTreeSet::new(),
            dropped: Vec::new(),
            notices: Vec::new(),
            last_request: None,
            rests_until: Instant::now(),
            is_paused: false,
            speed: 1.0,
            reload_error: None,
            script_errors: Vec::new(),
            scenes: Vec::new(),
            future_pack: None,
            scene_error: None,
            scene_change: None,
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.server.port)
    }

    /// Says on every page, and in the log, what has become of unsaved changes.
    pub(super) fn tell_of_drops(&mut self, news: Vec<String>) {
        const MOST_KEPT: usize = 20;
        news.iter().for_each(|text| self.log.warn(text.clone()));
        self.dropped.extend(news);
        self.dropped.drain(..self.dropped.len().saturating_sub(MOST_KEPT));
    }
}
