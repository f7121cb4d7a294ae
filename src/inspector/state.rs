//! What the inspector keeps between two requests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;

use super::edits::Edits;
use super::errors::ScriptErrors;
use super::ground_edits::GroundEdits;
use super::history::History;
use super::log::Log;
use super::plots::Plots;
use super::protocol::Notice;
use super::source::Source;
use super::trails::Trails;
use super::unsaved::Unsaved;
use super::verdicts::Verdicts;
use super::warnings::Warnings;
use crate::agents::AgentId;
use crate::mind::ScoreReport;
use crate::pack::Diagnostics;
use crate::scene::Legend;
use crate::simulation::Playback;

/// What the page asks of whoever is playing scenes.
#[derive(Debug)]
pub(super) enum SceneChange {
    Restart,
    Play(String),
    /// It has the name and the bytes of a recording or a save.
    Open(String, Vec<u8>),
    /// Make the `future_pack`, go on with that, and then call `save_again`.
    MakePack,
}

/// What belongs to one playing of one scene, and starts afresh with the next.
#[derive(Default)]
pub(super) struct Take {
    pub history: History,
    pub trails: Trails,
    pub source: Source,
    pub plots: Plots,
    pub legend: Legend,
    pub errors: ScriptErrors,
    pub verdicts: Option<Verdicts>,
    /// These are the keys of the muted sites.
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

#[derive(Default)]
pub(crate) struct Inspector {
    pub(super) unsaved: Unsaved,
    pub(super) ground_edits: GroundEdits,
    pub(super) edits: Edits,
    /// An undo has written files, which the playground has yet to take up.
    pub(super) has_changed_files: bool,
    /// This would drop unsaved changes, so it waits for the designer's answer.
    pub(super) question: Option<SceneChange>,
    /// The answer was yes.
    pub(super) may_drop: bool,
    /// The scene is only the playground's first, as none of the user's would open.
    pub(super) is_stand_in: bool,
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
    /// These are sent with the next frame.
    pub(super) notices: Vec<Notice>,
    pub(super) last_request: Option<Instant>,
    pub(super) is_paused: bool,
    /// `None` is the usual one.
    pub(super) speed: Option<f64>,
    pub(super) reload_error: Option<Diagnostics>,
    /// These are the scenes on offer. A game has none.
    pub(super) scenes: Vec<String>,
    /// Where a pack would be made to save into, while there is none.
    pub(super) future_pack: Option<PathBuf>,
    pub(super) scene_error: Option<Diagnostics>,
    /// These are the faults of all the pack's scenes, playing or not. They are found only where an editor can mark
    /// them.
    pub(super) scene_faults: Diagnostics,
    /// This is the name of the recording or the save that is open, in place of a scene.
    pub(super) opened: Option<String>,
    pub(super) playback: Option<Playback>,
    /// A page has last had the Source panel open at this time.
    pub(super) source_seen: Option<Instant>,
    pub(super) scene_change: Option<SceneChange>,
}

impl Inspector {
    pub(super) fn speed(&self) -> f64 {
        self.speed.unwrap_or(1.0)
    }

    /// Returns what the simulation's time is scaled by.
    pub(super) fn pace(&self) -> f64 {
        if self.is_paused { 0.0 } else { self.speed() }
    }

    /// Says on every page, and in the log, what has become of unsaved changes.
    pub(super) fn tell_of_drops(&mut self, news: Vec<String>) {
        const MOST_KEPT: usize = 20;
        news.iter().for_each(|text| self.log.warn(text.clone()));
        self.dropped.extend(news);
        self.dropped.drain(..self.dropped.len().saturating_sub(MOST_KEPT));
    }
}
