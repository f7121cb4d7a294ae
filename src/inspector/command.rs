//! What the page can ask for.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Inspector, Order};
use crate::crowd::AgentId;
use crate::scene::Stage;
use crate::simulation::{Error, Simulation};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Request {
    pub commands: Vec<Command>,
    /// The versions that the page holds of what seldom changes.
    pub world: String,
    pub edition: String,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Command {
    Pause { paused: bool },
    Step,
    Speed { speed: f64 },
    Restart,
    Play { scene: String },
    Rewind { step: u64 },
    Select { id: Option<AgentId> },
    Move { id: AgentId, to: Vec3 },
    Aim { id: AgentId, at: Vec3 },
    Spawn { behaviour: String, at: Vec3 },
    Remove { id: AgentId },
    Mute { sites: Vec<String> },
    Set { path: String, value: serde_json::Value },
    Revert,
    Save,
}

/// A line for the page to show.
#[derive(Debug, Serialize)]
pub(super) struct Notice {
    text: String,
    failed: bool,
}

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
            Command::Restart => self.order = Some(Order::Restart),
            Command::Play { scene } => self.order = Some(Order::Play(scene.clone())),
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
            Command::Select { id } => (simulation.watched, simulation.explanation) = (*id, None),
            Command::Move { id, to } => simulation.set_motion(*id, *to, Vec3::ZERO)?,
            Command::Aim { id, at } => simulation.set_target(*id, *at)?,
            Command::Spawn { behaviour, at } => simulation.watched = Some(simulation.spawn(behaviour, *at)?),
            Command::Remove { id } => simulation.despawn(*id)?,
            Command::Mute { sites } => {
                self.muted = sites.iter().cloned().collect();
                self.apply_mutes(simulation);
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
