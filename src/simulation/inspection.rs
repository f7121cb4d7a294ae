//! What scenes, pictures, the inspector and the command line may ask, beyond what a game can.
//! The simulation's fields are closed to them.

use std::collections::BTreeSet;
use std::path::Path;

use glam::Vec2;

use super::{Simulation, Timeline};
use crate::mind::Event;
use crate::pack::{Diagnostics, Setting};
use crate::program::{Catalogue, Program};
use crate::space::{Bounds, FlowField, Ground, ObstacleId, ObstacleOptions, Track};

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

    /// Lays `overlay` over the packs and the game's own settings, soon, without holding up the step.
    /// The game's settings of the paths that are `withdrawn` go.
    pub(crate) fn retune(&mut self, overlay: Vec<Setting>, withdrawn: &[String]) {
        let had_any = self.loader.settings.extract_if(.., |it| withdrawn.contains(&it.path)).count() > 0;
        if had_any || overlay != self.loader.overlay {
            self.loader.overlay = overlay;
            self.reloader.iter().for_each(|reloader| reloader.retune(self.loader.clone(), true));
        }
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

    /// For a world with no agents yet.
    pub(crate) fn reseed(&mut self, seed: u64) {
        self.state.seed = seed;
    }

    pub(crate) fn timeline(&self) -> Option<&dyn Timeline> {
        self.timeline.as_deref()
    }

    /// How many agents there have ever been.
    pub(crate) fn ids_given(&self) -> u64 {
        self.state.agents.next_id
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        self.terrain.bounds
    }

    pub(crate) fn ground(&self) -> Option<&Ground> {
        self.terrain.ground.as_deref()
    }

    pub(crate) fn obstacle_options(&self, id: ObstacleId) -> &ObstacleOptions {
        self.terrain.obstacles.options(id)
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Track> {
        self.terrain.paths.values().map(|track| &**track)
    }

    pub(crate) fn fields(&self) -> impl ExactSizeIterator<Item = &FlowField> {
        self.terrain.fields.values().map(|field| &**field)
    }

    /// Goes up whenever an obstacle, a region or a link comes or goes.
    pub(crate) fn terrain_revision(&self) -> u64 {
        self.terrain.revision
    }

    /// The corners of the box round all obstacles, if there are any.
    pub(crate) fn obstacle_extent(&self) -> Option<[Vec2; 2]> {
        let (low, high, pieces) = self.terrain.obstacles.spread();
        (pieces > 0).then(|| [low.as_vec2(), high.as_vec2()])
    }
}

/// Looking on.
impl Simulation {
    pub(crate) fn observer_address(&self) -> Option<String> {
        self.observer.as_ref().map(|observer| observer.lock().address())
    }

    pub(crate) fn pace(&self) -> f64 {
        self.pace
    }

    /// Scales the time given to `advance`.
    pub(crate) fn set_pace(&mut self, pace: f64) {
        self.pace = pace;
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
