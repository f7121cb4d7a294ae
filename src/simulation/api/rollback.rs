//! Going back to an earlier state, from a snapshot or from a save.

use std::sync::Arc;

use crate::agents::AgentId;
use crate::simulation::program_mapping::ProgramMapping;
use crate::simulation::{Error, Simulation, Snapshot};

/// # Rollback
impl Simulation {
    /// Returns the whole state, to [`restore`](Self::restore) later. Snapshots share a terrain that has not changed.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            state: self.state.clone(),
            terrain: self.terrain.snapshot().clone(),
            program: self.active.program.clone(),
            switched_off: self.active.note_switched_off(),
            mark: self.recorder.as_ref().map(|recorder| recorder.mark()),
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
        let Snapshot { mut state, terrain, program, switched_off, mark } = snapshot;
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
        self.scratch.switch_offs.clear();
        (self.explanation, self.ran_lines) = (None, None);
        if let Some(mut recorder) = self.recorder.take() {
            if !mark.is_some_and(|mark| recorder.go_back_to(&mark)) {
                recorder.jump_to(self.snapshot());
            }
            self.recorder = Some(recorder);
        }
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
