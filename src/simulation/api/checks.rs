//! What a game's arguments must be.

use glam::Vec3;

use crate::agents::{AgentId, AgentMut, Record, Value};
use crate::motion::is_sane;
use crate::pack::Limits;
use crate::simulation::{Error, NoSuchAgent, Simulation};

pub(super) fn check_value(value: &Value, limits: &Limits) -> Result<(), Error> {
    value.check().map_err(Error::invalid)?;
    if value.bulk() > limits.record_bytes {
        return Err(Error::Invalid(format!("the value is over the limit of {} bytes", limits.record_bytes)));
    }
    Ok(())
}

/// Sets a key, or leaves the record as it was.
pub(super) fn store(
    record: &mut Record,
    key: &str,
    value: Option<Value>,
    limits: &Limits,
) -> Result<(), Error> {
    value.iter().try_for_each(|value| check_value(value, limits))?;
    record.set_within(key, value, limits.record_keys, limits.record_bytes).map_err(Error::Invalid)
}

impl Simulation {
    pub(super) fn agent_mut(&mut self, id: AgentId) -> Result<AgentMut<'_>, NoSuchAgent> {
        self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))
    }

    pub(in crate::simulation) fn checked_vector(&self, vector: Vec3, name: &str) -> Result<Vec3, Error> {
        if !is_sane(vector) {
            return Err(Error::Invalid(format!("the {name} must be finite and within 1e12, not {vector}")));
        }
        Ok(self.terrain.space.confine(vector))
    }

    pub(super) fn checked_direction(&self, direction: Vec3, name: &str) -> Result<Vec3, Error> {
        self.checked_vector(direction, name)?
            .try_normalize()
            .ok_or_else(|| Error::Invalid(format!("a {name} cannot be zero")))
    }

    /// `point` in the world's space, and then on a level's ground, if any is in reach.
    pub(super) fn checked_point(&self, point: Vec3, name: &str) -> Result<(Vec3, Option<Vec3>), Error> {
        self.checked_vector(point, name)?;
        let point = self.terrain.confine_point(point);
        Ok((point, self.terrain.settle(point)))
    }

    pub(in crate::simulation) fn behaviour_named(&self, name: &str) -> Result<u32, Error> {
        let program = &self.active.program;
        program.behaviour_named(name).ok_or_else(|| Error::no_such_behaviour(name, program))
    }

    /// Returns the role of one of an agent's states.
    pub(super) fn state_named(&self, id: AgentId, name: &str) -> Result<u32, Error> {
        let (program, agent) = (&self.active.program, self.state.agents.get(id).ok_or(NoSuchAgent(id))?);
        let role = program.role_named(agent.behaviour(), name.as_bytes());
        role.ok_or_else(|| Error::unknown("state", name, program.states(agent.behaviour())))
    }
}
