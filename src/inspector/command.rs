//! Does what the page asks.

use glam::Vec3;

use super::desk::{Inspector, SceneChange};
use super::protocol::{Command, Notice};
use crate::scene::Stage;
use crate::simulation::{Error, Simulation};

impl Inspector {
    pub(super) fn obey(
        &mut self,
        command: &Command,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Option<Notice> {
        match self.try_to_obey(command, simulation, stage) {
            Ok(text) => text.map(|text| Notice { text, failed: false }),
            Err(error) => Some(Notice { text: error.to_string(), failed: true }),
        }
    }

    fn try_to_obey(
        &mut self,
        command: &Command,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<Option<String>, Error> {
        match command {
            Command::Pause { paused } => self.is_paused = *paused,
            Command::Speed { speed } => self.speed = speed.clamp(0.01, 16.0),
            Command::Restart => self.scene_change = Some(SceneChange::Restart),
            Command::Play { scene } => self.scene_change = Some(SceneChange::Play(scene.clone())),
            Command::Step => {
                self.is_paused = true;
                match stage {
                    Some(stage) => stage.step(simulation).map_err(|fault| Error::Files(fault.into()))?,
                    None => simulation.step(),
                }
            }
            Command::Rewind { step } => {
                self.is_paused = true;
                self.history.rewind(simulation, *step)?;
            }
            Command::Select { id } => simulation.explain(*id)?,
            Command::Move { id, to } => simulation.set_motion(*id, *to, Vec3::ZERO)?,
            Command::Aim { id, at } => simulation.set_target(*id, *at)?,
            Command::Spawn { behaviour, at } => {
                let id = simulation.spawn(behaviour, *at)?;
                simulation.explain(Some(id))?;
            }
            Command::Remove { id } => simulation.despawn(*id)?,
            Command::Mute { sites } => {
                self.muted = sites.iter().cloned().collect();
                simulation.mute(&self.muted);
            }
            Command::Set { path, value } => {
                self.tuning.set(simulation, path, value).map_err(Error::Invalid)?
            }
            Command::Revert => self.tuning.revert(simulation),
            Command::Save => return self.tuning.save(simulation).map(Some).map_err(Error::Invalid),
        }
        Ok(None)
    }
}
