//! Save and Revert, for all that is unsaved.

use super::edits::Memento;
use super::protocol::Notice;
use super::state::{Inspector, SceneChange};
use crate::editing::{FileTexts, SceneDraft};
use crate::scene::{SceneSource, Stage};
use crate::simulation::Simulation;

impl Inspector {
    /// It returns what to tell the designer. In the history, the files take the place of the changes that went into them.
    pub(super) fn save(
        &mut self,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<Option<String>, String> {
        let scene = stage.and_then(|stage| {
            if let SceneSource::File(path) = &stage.scene.source { Some(&**path) } else { None }
        });
        let before = FileTexts::read(simulation.pack_folders(), scene);
        let outcome = self.write_unsaved(simulation, stage);
        let changes = FileTexts::read(simulation.pack_folders(), scene).changes_since(&before);
        if !changes.is_empty() {
            let is_ground_saved = self.ground_edits.count() == 0;
            self.edits.forget(|it| {
                matches!(it, Memento::Values(_)) || (is_ground_saved && matches!(it, Memento::Ground(_)))
            });
            self.edits.add("the save".into(), vec![Memento::Files(changes)], false);
        }
        outcome
    }

    fn write_unsaved(
        &mut self,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<Option<String>, String> {
        let (had_values, ground) = (!self.unsaved.paths().is_empty(), self.ground_edits.differences());
        let scene = stage.map(|stage| &stage.scene).filter(|_| self.ground_edits.count() > 0);
        let is_built_in = scene.is_some_and(|scene| !matches!(scene.source, SceneSource::File(_)));
        if self.future_pack.is_some() && stage.is_some() && (had_values || is_built_in) {
            self.scene_change = Some(SceneChange::MakePack);
            return Ok(None);
        }
        // An edit that has not been noticed yet has its say first.
        if had_values && simulation.read_packs() != *simulation.files_in_use() {
            simulation.reload().ok();
            self.look(simulation, stage);
            let news = self.unsaved.yield_to_disk(simulation);
            self.tell_of_drops(news);
        }
        let draft = scene
            .map(|scene| SceneDraft::new(scene, &ground, self.ground_edits.saved_texts.as_ref(), simulation))
            .transpose()?;
        let mut files = self.unsaved.write(simulation)?;
        self.edition += 1;
        if !files.is_empty() {
            // If a script is broken, the values stay laid over the packs until it is mended.
            simulation.reload().ok();
        }
        if let Some((draft, scene)) = draft.zip(scene) {
            let saved_so_far =
                if files.is_empty() { String::new() } else { format!(" {} is saved.", files.join(", ")) };
            files.push(draft.write().map_err(|problem| problem + &saved_so_far)?);
            self.ground_edits.mark_saved(draft.texts);
            self.scene_change = Some(SceneChange::Play(scene.source.name()));
        }
        Ok(Some(if files.is_empty() {
            "Nothing to save.".into()
        } else {
            format!("Saved {}.", files.join(", "))
        }))
    }

    /// Goes on with a Save that needed a pack. `simulation` has that, and is otherwise where the last one was.
    pub fn save_again(&mut self, simulation: &mut Simulation, stage: &Stage) {
        self.future_pack = None;
        self.take.seen.1 = simulation.telemetry().restores;
        let news = self.unsaved.reconcile(simulation);
        self.tell_of_drops(news);
        self.apply_mutes(simulation);
        let outcome = self.save(simulation, Some(stage));
        self.announce(outcome);
    }

    pub fn announce(&mut self, outcome: Result<Option<String>, String>) {
        let failed = outcome.is_err();
        self.notices.extend(outcome.unwrap_or_else(Some).map(|text| Notice { text, failed }));
    }

    pub(super) fn revert(
        &mut self,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
        path: Option<&str>,
    ) -> Result<String, String> {
        let mut mementos = vec![Memento::Values(self.unsaved.changes().into())];
        let mut gone = self.unsaved.revert(simulation, path)?;
        if path.is_none() && self.ground_edits.count() > 0 {
            let mut state = self.ground_edits.as_in_file();
            self.ground_edits.swap(simulation, stage, &mut state);
            mementos.push(Memento::Ground(state));
            gone.push("the changes to the ground".into());
        }
        if !gone.is_empty() {
            self.edits.add("the revert".into(), mementos, false);
            self.doubt_errors(simulation);
        }
        self.edition += 1;
        Ok(if gone.is_empty() {
            "Nothing to revert.".into()
        } else {
            format!("Reverted {}.", gone.join(", "))
        })
    }
}
