//! Changes to values, agents and the ground, each of which goes into the history of edits.

use std::time::{Duration, Instant};

use glam::Vec3;

use super::edits::Memento;
use super::ground_edits::GroundState;
use super::protocol::{Command, FixtureName};
use super::state::Inspector;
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

/// Returns what to call a change, and whether it may be a part of a drag.
fn label_of(command: &Command) -> (String, bool) {
    match command {
        Command::Move { id, .. } => (format!("the move of agent {id}"), true),
        Command::Aim { .. } => ("the new target".into(), true),
        Command::Place { fixture: FixtureName::Obstacle(id), .. } => {
            (format!("the move of obstacle {id}"), true)
        }
        Command::Place { fixture: FixtureName::Region(id), .. } => (format!("the move of region {id}"), true),
        Command::Spawn { behaviour, .. } => (format!("the new {behaviour}"), false),
        Command::Remove { id } => (format!("the removal of agent {id}"), false),
        Command::Remember { id, key, .. } => (format!("the change to {key} of agent {id}"), false),
        Command::AddObstacle { .. } => ("the new obstacle".into(), false),
        Command::AddRegion { .. } => ("the new region".into(), false),
        _ => ("the removal from the ground".into(), false),
    }
}

impl Inspector {
    pub(super) fn set_value(
        &mut self,
        simulation: &mut Simulation,
        path: &str,
        typed: &serde_json::Value,
    ) -> Result<(), String> {
        self.edition += 1;
        let (before, label) = (self.unsaved.changes().to_vec(), format!("the change to {path}"));
        self.unsaved.set(simulation, path, typed)?;
        if before != self.unsaved.changes() && !self.edits.continues(&label) {
            self.edits.add(label, vec![Memento::Values(before)], true);
        }
        self.doubt_errors(simulation);
        Ok(())
    }

    pub(super) fn edit_world(
        &mut self,
        command: &Command,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<(), Error> {
        let (label, may_continue) = label_of(command);
        let is_new = !(may_continue && self.edits.continues(&label));
        let had_future = self.take.history.has_future(simulation.steps());
        let memento = match self.edit_ground(command, simulation, stage)? {
            Some(before) => Some(Memento::Ground(before)),
            None => {
                // A recording has its own way back, which is a rewind.
                let before = (is_new && self.playback.is_none()).then(|| self.world_as_it_is(simulation));
                self.edit_agent(command, simulation)?;
                if had_future {
                    self.announce(Ok(Some(
                        "What came after this moment is dropped. Undo brings it back.".into(),
                    )));
                }
                before.map(Memento::World)
            }
        };
        if let Some(memento) = memento.filter(|_| is_new) {
            self.edits.add(label, vec![memento], may_continue);
        }
        self.leave_future(simulation);
        self.doubt_errors(simulation);
        Ok(())
    }

    fn edit_agent(&mut self, command: &Command, simulation: &mut Simulation) -> Result<(), Error> {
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
            Command::Remember { key, .. } if key.trim().is_empty() => {
                Err(Error::Invalid("A key needs a name.".into()))
            }
            Command::Remember { id, key, text } => {
                let value = Some(text.trim())
                    .filter(|text| !["", "nil"].contains(text))
                    .map(|text| read_typed(text, None));
                let value = value
                    .transpose()
                    .map_err(|problem| Error::Invalid(format!("{key} stays as it was: {problem}.")))?;
                simulation.set_memory(*id, key, value)
            }
            _ => Ok(()),
        }
    }

    /// Returns how the ground stood before. `None` if the command is not about the ground.
    fn edit_ground(
        &mut self,
        command: &Command,
        simulation: &mut Simulation,
        stage: Option<&Stage>,
    ) -> Result<Option<GroundState>, Error> {
        let named = |fixture: &FixtureName| {
            fixture.id().ok_or_else(|| Error::Invalid("There is no such thing.".into()))
        };
        let before = match command {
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
            _ => return Ok(None),
        };
        before.map(Some)
    }
}
