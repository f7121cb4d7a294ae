//! Does what the page asks.

use super::protocol::Command;
use super::state::{Inspector, SceneChange};
use crate::scene::Stage;
use crate::simulation::{Error, Simulation};

impl Inspector {
    pub(super) fn obey(&mut self, command: &Command, simulation: &mut Simulation, stage: Option<&Stage>) {
        let outcome = match command {
            Command::Set { path, value } => self.set_value(simulation, path, value).map(|()| None),
            Command::Revert { path } => self.revert(simulation, stage, path.as_deref()).map(Some),
            Command::Undo => self.undo(false, simulation, stage).map(Some),
            Command::Redo => self.undo(true, simulation, stage).map(Some),
            Command::Save => self.save(simulation, stage),
            _ => self.act(command, simulation, stage).map(|()| None).map_err(|error| error.to_string()),
        };
        self.announce(outcome);
    }

    fn act(
        &mut self,
        command: &Command,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<(), Error> {
        match command {
            Command::Pause { paused } => self.is_paused = *paused,
            Command::Speed { speed } => self.speed = Some(speed.clamp(0.01, 16.0)),
            Command::Restart => self.scene_change = Some(SceneChange::Restart),
            Command::Play { scene } => self.scene_change = Some(SceneChange::Play(scene.clone())),
            Command::Open { name, bytes } => {
                let bytes = data_url::forgiving_base64::decode_to_vec(bytes.as_bytes())
                    .map_err(|error| Error::Invalid(error.to_string()))?;
                self.scene_change = Some(SceneChange::Open(name.clone(), bytes));
            }
            Command::Step => {
                self.is_paused = true;
                self.step(simulation, stage)?;
            }
            Command::Rewind { step } => {
                self.is_paused = true;
                self.rewind(simulation, *step)?;
            }
            Command::Break { id, file, line, on } => {
                let (breaks, place) = (&mut self.take.source.breaks, (*id, file.clone(), *line));
                _ = if *on { breaks.insert(place) } else { breaks.remove(&place) };
            }
            Command::Select { id } => {
                simulation.explain(*id)?;
                self.take.scores.clear();
            }
            Command::Watch { id, state, on: true } => _ = self.watches.insert((*id, state.clone())),
            Command::Watch { id, state, on: false } => _ = self.watches.remove(&(*id, state.clone())),
            Command::Mute { sites } => {
                self.take.muted = sites.iter().cloned().collect();
                self.apply_mutes(simulation);
            }
            Command::Solo { site, others } => {
                self.take.solo = site.clone().map(|site| (site, others.clone()));
                self.apply_mutes(simulation);
            }
            Command::Dismiss => self.dropped.clear(),
            Command::CloseErrors => self.take.errors = Default::default(),
            Command::Answer { yes } => {
                self.scene_change = self.question.take().filter(|_| *yes);
                self.may_drop = self.scene_change.is_some();
            }
            _ => self.edit_world(command, simulation, stage)?,
        }
        Ok(())
    }

    /// Takes the next step of the recording, the scene or the game. It pauses at the end of a recording.
    pub(super) fn step(&mut self, simulation: &mut Simulation, stage: Option<&Stage>) -> Result<(), Error> {
        match (&mut self.playback, stage) {
            (Some(playback), _) => {
                let has_stepped = playback.step(simulation);
                if !matches!(has_stepped, Ok(true)) {
                    (self.is_paused, self.take.halt) =
                        (true, Some("Paused: the recording ends here.".into()));
                }
                has_stepped?;
            }
            (None, Some(stage)) => stage.step(simulation).map_err(|fault| Error::Files(fault.into()))?,
            (None, None) => simulation.step(),
        }
        Ok(())
    }

    pub(super) fn rewind(&mut self, simulation: &mut Simulation, step: u64) -> Result<(), Error> {
        if let Some(playback) = &mut self.playback {
            playback.seek(step, simulation)?;
            // What is kept of other moments would have a gap, or be shown twice.
            self.abandon_after(0);
        } else {
            self.take.history.rewind(simulation, &mut self.take.verdicts, step)?;
        }
        self.arrive_in_time(simulation);
        Ok(())
    }
}
