//! Does what the page asks.

use std::time::{Duration, Instant};

use glam::Vec3;

use super::protocol::{Command, FixtureName};
use super::state::{Inspector, SceneChange};
use crate::agents::Value;
use crate::editing::{Fixture, read_typed};
use crate::scene::Stage;
use crate::simulation::{Error, Simulation};
use crate::space::{Heights, ObstacleOptions, Region};

/// A held agent is let go if the page says nothing for this long.
const GRIP: Duration = Duration::from_millis(1500);

fn floors(heights: Option<[f32; 2]>) -> Option<Heights> {
    heights.map(|[low, high]| Heights { low, high })
}

fn typed_number(name: &str, text: &str) -> Result<f32, Error> {
    let number = read_typed(text, Some(&Value::Number(0.0)))
        .map_err(|problem| Error::Invalid(format!("{name}: {problem}.")))?;
    Ok(number.as_number().unwrap_or_default() as f32)
}

impl Inspector {
    pub(super) fn obey(&mut self, command: &Command, simulation: &mut Simulation, stage: Option<&Stage>) {
        let outcome = match command {
            Command::Set { path, value } => {
                self.edition += 1;
                self.unsaved.set(simulation, path, value).map(|()| None)
            }
            Command::Revert { path } => self.revert(simulation, path.as_deref()).map(Some),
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
            _ => {
                self.edit_world(command, simulation, stage)?;
                if let Some(playback) = &mut self.playback {
                    playback.note_edit();
                    return Ok(());
                }
                // This moment has changed, so what came of it before will not now.
                if self.take.history.has_future(simulation.steps()) {
                    self.abandon_after(simulation.steps());
                }
                if self.is_paused {
                    self.take.history.record(simulation, &self.take.verdicts);
                }
            }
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
        self.ground_edits.impose(simulation);
        self.take.seen = (simulation.steps(), simulation.telemetry().restores);
        (self.take.scores, self.take.halt) = Default::default();
        self.take.source.forget_lines();
        if let Some(lines) = simulation.ran_lines() {
            self.take.source.keep(simulation, lines, false);
        }
        Ok(())
    }

    fn edit_world(
        &mut self,
        command: &Command,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<(), Error> {
        let named = |fixture: &FixtureName| {
            fixture.id().ok_or_else(|| Error::Invalid("There is no such thing.".into()))
        };
        match command {
            &Command::Move { id, to, holds } => {
                self.take.held = holds.then(|| (id, to, Instant::now() + GRIP));
                simulation.set_motion(id, to, Vec3::ZERO)
            }
            Command::Aim { id, at } => simulation.set_target(*id, *at),
            Command::Spawn { behaviour, at } => {
                let id = simulation.spawn(behaviour, *at)?;
                self.take.scores.clear();
                Ok(simulation.explain(Some(id))?)
            }
            Command::Remove { id } => Ok(simulation.despawn(*id)?),
            Command::Remember { id, key, text } => {
                let value = Some(text.trim())
                    .filter(|text| !["", "nil"].contains(text))
                    .map(|text| read_typed(text, None));
                let value = value
                    .transpose()
                    .map_err(|problem| Error::Invalid(format!("{key} stays as it was: {problem}.")))?;
                simulation.set_memory(*id, key, value)
            }
            Command::AddObstacle { shape, heights } => {
                let options = ObstacleOptions { heights: floors(*heights), ..Default::default() };
                self.ground_edits.add(simulation, stage, Fixture::Obstacle(shape.clone(), options))
            }
            Command::AddRegion { name, points, cost, speed, heights } => {
                let region = Region::new(name, points.clone())
                    .cost(typed_number("cost", cost)?)
                    .speed(typed_number("speed", speed)?);
                self.ground_edits.add(
                    simulation,
                    stage,
                    Fixture::Region(Region { heights: floors(*heights), ..region }),
                )
            }
            Command::Place { fixture, at } => {
                self.ground_edits.change(simulation, stage, named(fixture)?, Some(*at))
            }
            Command::Clear { fixture } => self.ground_edits.change(simulation, stage, named(fixture)?, None),
            _ => Ok(()),
        }
    }
}
