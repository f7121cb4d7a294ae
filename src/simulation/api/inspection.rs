//! What scenes, pictures, the inspector and the command line may ask, beyond what a game can.
//! The simulation's fields are closed to them.

use std::collections::BTreeSet;
use std::path::Path;

use glam::Vec2;

use crate::agents::{Scope, Value};
use crate::luau::Loader;
use crate::mind::Event;
use crate::pack::{Diagnostics, Setting};
use crate::program::{Catalogue, Program};
use crate::simulation::recording::format::Call;
use crate::simulation::{Simulation, Timeline};
use crate::space::{Bounds, FlowField, Ground, ObstacleId, ObstacleOptions, Track};

/// These ask about the packs.
impl Simulation {
    /// Returns how many events of that name scripts emitted in the last step.
    pub(crate) fn just_emitted(&self, name: &str) -> u32 {
        self.state.emitted.get(name).copied().unwrap_or_default()
    }

    pub(crate) fn program(&self) -> &Program {
        &self.active.program
    }

    pub(crate) fn catalogue(&self) -> &Catalogue {
        &self.active.scripts.catalogue
    }

    /// Returns warnings of files that are not used because of where they are.
    pub(crate) fn misplaced_files(&self) -> &Diagnostics {
        &self.active.misplaced
    }

    pub(crate) fn pack_folders(&self) -> impl DoubleEndedIterator<Item = &Path> {
        self.loader.packs.iter().filter_map(|pack| pack.folder())
    }

    /// Returns the game's own, or those of `--set`.
    pub(crate) fn settings(&self) -> &[Setting] {
        &self.loader.settings
    }

    /// Work for another thread, which finds what `check` would. `tags` are those that the scene gives.
    /// It never calls the game's own functions and recipes.
    pub(crate) fn checker(&self, tags: Vec<String>) -> impl FnOnce() -> Diagnostics + Send + use<> {
        let loader = Loader { host: self.loader.host.without_code().into(), ..self.loader.clone() };
        move || crate::check::check(&loader, &tags.iter().map(String::as_str).collect::<Vec<_>>()).0
    }

    /// Returns whether a file given to `Builder::watch_with_packs` has changed since this was last asked.
    pub(crate) fn take_companion_change(&mut self) -> bool {
        std::mem::take(&mut self.companion_has_changed)
    }
}

/// These ask about the world.
impl Simulation {
    pub(crate) fn seed(&self) -> u64 {
        self.state.seed
    }

    /// The world must have no agents yet.
    pub(crate) fn reseed(&mut self, seed: u64) {
        let _call = self.call(|| Call::Reseed(seed));
        self.state.seed = seed;
    }

    pub(crate) fn timeline(&self) -> Option<&dyn Timeline> {
        self.timeline.as_deref()
    }

    /// Returns how many agents there have ever been.
    pub(crate) fn ids_given(&self) -> u64 {
        self.state.agents.next_id
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        self.terrain.bounds
    }

    pub(crate) fn ground(&self) -> Option<&Ground> {
        self.terrain.ground.as_ref()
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

    /// Goes up with each change to the terrain, even back to how it was.
    pub(crate) fn terrain_edition(&self) -> u64 {
        self.terrain.edition
    }

    pub(crate) fn team_record(&self, team: &str) -> impl Iterator<Item = (&str, &Value)> {
        self.state.teams.record(team).iter(Scope::MEMORY)
    }

    /// Returns the corners of the box round all obstacles, if there are any.
    pub(crate) fn obstacle_extent(&self) -> Option<[Vec2; 2]> {
        self.terrain.spread().map(|corners| corners.map(|corner| corner.as_vec2()))
    }
}

/// These are for an observer.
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
        let _call = self.call(|| Call::Mute(keys.iter().cloned().collect()));
        let sites = self.active.program.sites.iter().enumerate();
        self.active.muted =
            sites.filter(|(_, site)| keys.contains(&site.key)).map(|(index, _)| index).collect();
    }

    /// Has errors that were reported be reported again, when they next happen. It returns false if an entry is switched
    /// off, as that one's error will not.
    pub(crate) fn forget_reported(&mut self) -> bool {
        self.active.reported.clear();
        !self.active.switched_off.contains(&true)
    }

    /// Copies of the events since this was last called, with every print. The game's own are left for it to drain.
    pub(crate) fn tap_events(&mut self) -> Vec<Event> {
        self.outbox.tap()
    }
}
