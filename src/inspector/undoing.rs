//! Undo and redo.

use super::edits::{EarlierWorld, Memento};
use super::state::{Inspector, SceneChange};
use crate::editing::take_back;
use crate::scene::Stage;
use crate::simulation::Simulation;

impl Inspector {
    pub(super) fn world_as_it_is(&self, simulation: &Simulation) -> Box<EarlierWorld> {
        let take = &self.take;
        let future = take.history.has_future(simulation.steps());
        let future = future.then(|| (take.history.clone(), take.trails.clone(), self.log.clone()));
        Box::new(EarlierWorld { save: simulation.save(), verdicts: take.verdicts.clone(), future })
    }

    /// It returns what to tell the designer. An edit that cannot be put back leaves the history, so that it bars no other.
    pub(super) fn undo(
        &mut self,
        is_redo: bool,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<String, String> {
        self.edits.end_gesture();
        let edit = if is_redo { self.edits.undone.pop() } else { self.edits.done.pop() };
        let mut edit =
            edit.ok_or(if is_redo { "There is nothing to redo." } else { "There is nothing to undo." })?;
        edit.mementos.iter_mut().try_for_each(|memento| self.swap(memento, simulation, stage))?;
        self.edition += 1;
        self.doubt_errors(simulation);
        let words = format!("{} {}.", if is_redo { "Redid" } else { "Undid" }, edit.label);
        if is_redo { &mut self.edits.done } else { &mut self.edits.undone }.push(edit);
        Ok(words)
    }

    fn swap(
        &mut self,
        memento: &mut Memento,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<(), String> {
        match memento {
            Memento::Values(changes) => self.unsaved.swap(simulation, changes)?,
            Memento::Ground(state) => {
                self.ground_edits.swap(simulation, stage, state);
                self.leave_future(simulation);
            }
            Memento::World(world) => {
                let present = self.world_as_it_is(simulation);
                simulation.load(&world.save).map_err(|error| format!("It cannot be put back: {error}."))?;
                let EarlierWorld { verdicts, future, .. } = *std::mem::replace(world, present);
                (self.is_paused, self.take.verdicts, self.take.held) = (true, verdicts, None);
                self.arrive_in_time(simulation);
                match future {
                    Some(future) => (self.take.history, self.take.trails, self.log) = future,
                    None => self.leave_future(simulation),
                }
            }
            Memento::Files(changes) => {
                take_back(changes)?;
                simulation.reload_and_report();
                self.has_changed_files = true;
                let name = stage.map(|stage| stage.scene.source.name());
                let is_scene = |name: &String| {
                    changes.iter().any(|it| {
                        it.path.file_stem().is_some_and(|it| it == &**name)
                            && it.path.iter().all(|it| it != "behaviours" && it != "scripts")
                    })
                };
                self.scene_change = name.filter(is_scene).map(SceneChange::Play);
            }
        }
        Ok(())
    }
}
