//! What scenes, pictures, the inspector and the command line may ask, beyond what a game can.
//! The simulation's fields are closed to them.

use std::collections::BTreeSet;
use std::path::Path;

use glam::Vec2;

use super::Simulation;
use crate::crowd::AgentId;
use crate::mind::{Event, Explanation};
use crate::pack::{Diagnostics, Setting};
use crate::program::{Catalogue, Program};
use crate::space::{Bounds, FlowField, Ground, Map, ObstacleId, ObstacleOptions, Track};

/// The packs.
impl Simulation {
    pub(crate) fn program(&self) -> &Program {
        &self.minds.program
    }

    pub(crate) fn catalogue(&self) -> &Catalogue {
        &self.minds.scripts.catalogue
    }

    /// Warnings of files that are not used because of where they are.
    pub(crate) fn misplaced_files(&self) -> &Diagnostics {
        &self.minds.misplaced
    }

    pub(crate) fn pack_folders(&self) -> impl DoubleEndedIterator<Item = &Path> {
        self.loader.packs.iter().filter_map(|pack| pack.folder())
    }

    pub(crate) fn settings(&self) -> &[Setting] {
        &self.loader.settings
    }

    /// Lays `settings` over the packs, soon, without holding up the step.
    pub(crate) fn retune(&mut self, settings: Vec<Setting>) {
        if let Some(reloader) = &self.reloader {
            reloader.retune(settings.clone());
        }
        self.loader.settings = settings;
    }

    /// Whether a file given to `Builder::watch_with_packs` has changed since this was last asked.
    pub(crate) fn take_companion_change(&mut self) -> bool {
        std::mem::take(&mut self.companion_has_changed)
    }
}

/// The world.
impl Simulation {
    pub(crate) fn seed(&self) -> u64 {
        self.state.seed
    }

    /// How many agents there have ever been.
    pub(crate) fn ids_given(&self) -> u64 {
        self.state.agents.next_id
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        self.state.terrain.bounds
    }

    pub(crate) fn map(&self) -> Option<&Map> {
        self.state.terrain.map.as_ref()
    }

    pub(crate) fn ground(&self) -> Option<&Ground> {
        self.state.terrain.ground.as_deref()
    }

    pub(crate) fn obstacle_options(&self, id: ObstacleId) -> &ObstacleOptions {
        self.state.terrain.obstacles.options(id)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Track> {
        self.state.terrain.paths.values().map(|track| &**track)
    }

    pub(crate) fn fields(&self) -> impl ExactSizeIterator<Item = &FlowField> {
        self.state.terrain.fields.values()
    }

    /// Goes up whenever an obstacle, a region or a link comes or goes.
    pub(crate) fn terrain_revision(&self) -> u64 {
        self.state.terrain.revision
    }

    /// The corners of the box round all obstacles, if there are any.
    pub(crate) fn obstacle_extent(&self) -> Option<[Vec2; 2]> {
        let (low, high, pieces) = self.state.terrain.obstacles.spread();
        (pieces > 0).then(|| [low.as_vec2(), high.as_vec2()])
    }
}

/// Looking on.
impl Simulation {
    pub(crate) fn observer_address(&self) -> Option<String> {
        self.observer.as_ref().map(|observer| observer.address())
    }

    pub(crate) fn pace(&self) -> f64 {
        self.pace
    }

    /// Scales the time given to `advance`.
    pub(crate) fn set_pace(&mut self, pace: f64) {
        self.pace = pace;
    }

    pub(crate) fn explained_agent(&self) -> Option<AgentId> {
        self.watched
    }

    /// Chooses the agent whose steps are explained.
    pub(crate) fn explain(&mut self, agent: Option<AgentId>) {
        self.watched = agent;
        self.explanation = None;
    }

    /// Why that agent moved as it did in the last step.
    pub(crate) fn explanation(&self) -> Option<&Explanation> {
        self.explanation.as_ref()
    }

    /// Explains how it would steer now, and changes nothing.
    pub(crate) fn explain_now(&mut self) {
        self.sense();
        if let Some(index) = self.watched.and_then(|id| self.state.agents.index_of(id)) {
            self.explanation = self.rehearse(index).explanation;
        }
    }

    /// Silences the sites with these keys, and no others, until the next reload.
    pub(crate) fn mute(&mut self, keys: &BTreeSet<String>) {
        let sites = self.minds.program.sites.iter().enumerate();
        self.minds.muted =
            sites.filter(|(_, site)| keys.contains(&site.key)).map(|(index, _)| index).collect();
    }

    /// Takes the copies of events that have been kept, and from now on keeps those that it `wants`.
    /// The game's own are left for it to drain.
    pub(crate) fn tap_events(&mut self, wants: fn(&Event) -> bool) -> Vec<Event> {
        self.outbox.tap(wants)
    }
}
