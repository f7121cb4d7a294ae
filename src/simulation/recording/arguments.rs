//! A new agent's definition, to and from a recording.

use super::format;
use crate::agents::Value;
use crate::simulation::save::{capture_value, restore_value, v4};
use crate::simulation::{Error, Spawn};

impl From<&Spawn> for format::Spawn {
    fn from(spawn: &Spawn) -> Self {
        let Spawn {
            behaviour,
            position,
            velocity,
            heading,
            facing,
            speed_scale,
            state,
            target,
            path,
            team,
            tags,
            own_values,
            memory,
            user_data,
            label,
        } = spawn.clone();
        let values = |all: Vec<(String, Value)>| {
            all.into_iter().map(|(key, value)| (key, capture_value(&value))).collect()
        };
        Self {
            behaviour,
            position: position.into(),
            velocity: velocity.into(),
            heading: heading.map(Into::into),
            facing: facing.map(Into::into),
            speed_scale,
            state,
            target: target.map(Into::into),
            path,
            team,
            tags,
            own_values: values(own_values),
            memory: values(memory),
            user_data,
            label,
        }
    }
}

pub(super) fn restore_spawn(stored: format::Spawn) -> Result<Spawn, Error> {
    let values = |all: Vec<(String, v4::Value)>| {
        all.into_iter().map(|(key, value)| Ok((key, restore_value(value)?))).collect::<Result<_, Error>>()
    };
    Ok(Spawn {
        behaviour: stored.behaviour,
        position: stored.position.into(),
        velocity: stored.velocity.into(),
        heading: stored.heading.map(Into::into),
        facing: stored.facing.map(Into::into),
        speed_scale: stored.speed_scale,
        state: stored.state,
        target: stored.target.map(Into::into),
        path: stored.path,
        team: stored.team,
        tags: stored.tags,
        own_values: values(stored.own_values)?,
        memory: values(stored.memory)?,
        user_data: stored.user_data,
        label: stored.label,
    })
}
