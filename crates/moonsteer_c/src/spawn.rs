//! Adds and removes agents.

use crate::boundary::arguments::{AgentId, Text, Vec3, required};
use crate::shapes::with;
use crate::simulation::{Simulation, change, change_and_answer};
use crate::status::{Fault, Outcome, Status};
use crate::value::Value;

/// All that a new agent starts with. Only `behaviour` is needed: any other pointer may be NULL.
#[repr(C)]
pub struct Spawn<'a> {
    behaviour: Text,
    position: Vec3,
    velocity: Vec3,
    /// The way that it is turned at first.
    heading: Option<&'a Vec3>,
    /// The way that it keeps turning to, however it moves.
    facing: Option<&'a Vec3>,
    speed_scale: Option<&'a f32>,
    state: Text,
    /// A vector, an agent or nil.
    target: Value,
    path: Text,
    team: Text,
    /// A record of booleans.
    tags: Value,
    /// A record, with keys such as `vehicle.radius`.
    own_values: Value,
    /// A record.
    memory: Value,
    user_data: u64,
}

impl Spawn<'_> {
    fn read(&self) -> Outcome<moonsteer::Spawn> {
        use moonsteer::Spawn as Own;
        let spawn = Own::new(self.behaviour.read("behaviour")?, self.position.into());
        let mut spawn = spawn.velocity(self.velocity.into()).user_data(self.user_data);
        spawn = with(spawn, self.heading, |spawn, heading| spawn.heading(heading.into()));
        spawn = with(spawn, self.facing, |spawn, facing| spawn.facing(facing.into()));
        spawn = with(spawn, self.speed_scale, Own::speed_scale);
        spawn = with(spawn, self.state.optional("state")?.as_ref(), Own::state);
        spawn = with(spawn, self.path.optional("path")?.as_ref(), Own::path);
        spawn = with(spawn, self.team.optional("team")?.as_ref(), Own::team);
        spawn = match Value::read(Some(&self.target))? {
            None => spawn,
            Some(moonsteer::Value::Vector(point)) => spawn.target(point),
            Some(moonsteer::Value::Agent(other)) => spawn.target(other),
            Some(_) => return Err(Fault::new(Status::Invalid, "`target` must be a vector or an agent")),
        };
        for (tag, value) in self.tags.fields("tags")? {
            let moonsteer::Value::Bool(is_on) = value else {
                return Err(Fault::new(Status::Invalid, &format!("the tag `{tag}` must be true or false")));
            };
            spawn = spawn.tag(tag, is_on);
        }
        spawn = self
            .own_values
            .fields("own_values")?
            .into_iter()
            .fold(spawn, |it, (key, value)| it.own_value(key, value));
        Ok(self.memory.fields("memory")?.into_iter().fold(spawn, |it, (key, value)| it.memory(key, value)))
    }
}

/// Adds an agent, at rest and facing along x.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_spawn(
    sim: Option<&Simulation>,
    behaviour: Text,
    position: Vec3,
    out: Option<&mut AgentId>,
) -> Status {
    change_and_answer(sim, out, |sim, _| Ok(sim.spawn(behaviour.read("behaviour")?, position.into())?.into()))
}

/// Adds an agent with all that `spawn` says of it, or else none.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_spawn_with(
    sim: Option<&Simulation>,
    spawn: Option<&Spawn>,
    out: Option<&mut AgentId>,
) -> Status {
    change_and_answer(sim, out, |sim, _| Ok(sim.spawn_with(&required(spawn, "spawn")?.read()?)?.into()))
}

/// Removes an agent.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_despawn(sim: Option<&Simulation>, id: AgentId) -> Status {
    change(sim, |sim| Ok(sim.despawn(id.into())?))
}
