use std::sync::Arc;

use glam::Vec3;

use crate::agents::{Target, Value};

/// All that a new agent starts with, for [`spawn_with`](crate::Simulation::spawn_with). Each part means
/// what the command of that name does.
///
/// ```
/// use moonsteer::{Simulation, Spawn, Vec3};
///
/// let mut sim = Simulation::builder().build()?;
/// let elder = Spawn::new("deer", Vec3::ZERO).own_value("vehicle.max_speed", 3).tag("old", true).user_data(7);
/// let id = sim.spawn_with(&elder)?;
/// assert_eq!(sim.agent(id)?.user_data(), 7);
/// # Ok::<(), moonsteer::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Spawn {
    pub(in crate::simulation) behaviour: String,
    pub(in crate::simulation) position: Vec3,
    pub(in crate::simulation) velocity: Vec3,
    pub(in crate::simulation) heading: Option<Vec3>,
    pub(in crate::simulation) facing: Option<Vec3>,
    pub(in crate::simulation) speed_scale: f32,
    pub(in crate::simulation) state: Option<String>,
    pub(in crate::simulation) target: Option<Target>,
    pub(in crate::simulation) path: Option<String>,
    pub(in crate::simulation) team: Option<String>,
    pub(in crate::simulation) tags: Vec<(String, bool)>,
    pub(in crate::simulation) own_values: Vec<(String, Value)>,
    pub(in crate::simulation) memory: Vec<(String, Value)>,
    pub(in crate::simulation) user_data: u64,
    pub(in crate::simulation) label: Option<Arc<str>>,
}

impl Spawn {
    /// Makes an agent at rest, facing along x.
    pub fn new(behaviour: &str, position: Vec3) -> Self {
        Self { behaviour: behaviour.into(), position, speed_scale: 1.0, ..Self::default() }
    }

    /// Returns the same agent somewhere else, so that one definition serves for many.
    pub fn at(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// Sets its velocity, in metres a second.
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// Sets the way that it is turned at first. By default that is its facing, or else its velocity.
    pub fn heading(self, direction: Vec3) -> Self {
        Self { heading: Some(direction), ..self }
    }

    /// Sets the way that it keeps turning to, however it moves.
    pub fn facing(self, direction: Vec3) -> Self {
        Self { facing: Some(direction), ..self }
    }

    /// Sets a factor on its top speed.
    pub fn speed_scale(self, speed_scale: f32) -> Self {
        Self { speed_scale, ..self }
    }

    /// Sets the state that it begins in, in place of its brain's `start`.
    pub fn state(self, state: &str) -> Self {
        Self { state: Some(state.into()), ..self }
    }

    /// Sets its target to a point, or to another agent.
    pub fn target(self, target: impl Into<Target>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// It follows one of the world's paths.
    pub fn path(self, name: &str) -> Self {
        Self { path: Some(name.into()), ..self }
    }

    /// This replaces the team of its behaviour.
    pub fn team(self, team: &str) -> Self {
        Self { team: Some(team.into()), ..self }
    }

    /// Turns a tag on or off, whatever its behaviour has.
    pub fn tag(mut self, tag: &str, is_on: bool) -> Self {
        self.tags.push((tag.into(), is_on));
        self
    }

    /// Sets a value in place of its behaviour's, under a key such as `vehicle.radius` or `weights.separation`.
    pub fn own_value(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.own_values.push((key.into(), value.into()));
        self
    }

    /// Sets a key of `me.memory`.
    pub fn memory(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.memory.push((key.into(), value.into()));
        self
    }

    /// Sets a number of the game's own.
    pub fn user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// Sets the name that a scene's timeline spawns it under.
    pub(crate) fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }
}
