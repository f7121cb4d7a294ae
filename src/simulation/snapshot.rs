use std::sync::Arc;

use super::active_program::SwitchedOff;
use super::cached_terrain::TerrainSnapshot;
use super::recording::mark::Mark;
use super::state::State;
use crate::program::Program;

/// All that a [`save`](crate::Simulation::save) holds, kept in memory, where it is far quicker to take and to go
/// back to.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) state: State,
    pub(super) terrain: Arc<TerrainSnapshot>,
    /// What its agents' behaviours and states are numbered by.
    pub(super) program: Arc<Program>,
    pub(super) switched_off: Option<SwitchedOff>,
    pub(super) mark: Option<Mark>,
}

impl Snapshot {
    /// Returns the steps that had been taken.
    pub fn steps(&self) -> u64 {
        self.state.steps
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Snapshot").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
