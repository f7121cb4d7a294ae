//! Going back to an earlier state, from a snapshot or from a save.

use std::sync::Arc;

use crate::agents::AgentId;
use crate::program::Program;
use crate::simulation::active_program::SwitchedOff;
use crate::simulation::cached_terrain::TerrainSnapshot;
use crate::simulation::program_mapping::ProgramMapping;
use crate::simulation::state::State;
use crate::simulation::{Error, Simulation};

/// All that a [`save`](Simulation::save) holds, kept in memory, where it is far quicker to take and to go
/// back to.
#[derive(Clone)]
pub struct Snapshot {
    pub(in crate::simulation) state: State,
    pub(in crate::simulation) terrain: Arc<TerrainSnapshot>,
    /// What its agents' behaviours and states are numbered by.
    pub(in crate::simulation) program: Arc<Program>,
    pub(in crate::simulation) switched_off: Option<SwitchedOff>,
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

/// # Rollback
impl Simulation {
    /// Returns the whole state, to [`restore`](Self::restore) later. Snapshots share a terrain that has not changed.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            state: self.state.clone(),
            terrain: self.terrain.snapshot().clone(),
            program: self.active.program.clone(),
            switched_off: self.active.note_switched_off(),
        }
    }

    /// Goes back to a snapshot, as [`load`](Self::load) does to a save. It may be another simulation's.
    ///
    /// Ids that were given out since are given out again. Events from the steps that are undone are dropped,
    /// unless they are about files. The time that [`advance`](Self::advance) has left over is kept.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.go_back_to(snapshot.clone())
    }

    pub(in crate::simulation) fn go_back_to(&mut self, snapshot: Snapshot) -> Result<(), Error> {
        let Snapshot { mut state, terrain, program, switched_off } = snapshot;
        self.check_agent_count(state.agents.count())?;
        let present = &self.active.program;
        if !Arc::ptr_eq(&program, present) {
            let mapping = ProgramMapping::new(&program, present, &state);
            mapping.map_err(|gone| Error::no_such_behaviour(&gone.name, present))?.apply(&mut state);
        }
        self.terrain.go_back_to(&terrain, &state.planning);
        self.active.recall_switched_off(switched_off.as_ref());
        self.outbox.go_back_to(state.steps, &state.agents);
        self.owed = self.owed.map(|owed| owed.min(state.dt));
        self.state = state;
        self.state.agents.unpark_sleepers();
        self.proximity.forget();
        self.scratch.is_routing = true;
        self.explanation = None;
        self.telemetry.restores += 1;
        self.telemetry.restored_next_id = AgentId(self.state.agents.next_id);
        Ok(())
    }

    pub(in crate::simulation) fn check_agent_count(&self, count: usize) -> Result<(), Error> {
        let limit = self.loader.limits.agents;
        if count > limit {
            return Err(Error::Invalid(format!("the save has {count} agents, and the limit is {limit}")));
        }
        Ok(())
    }
}
