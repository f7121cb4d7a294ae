//! What a game tells one agent.

use crate::boundary::arguments::{AgentId, Text, Vec3};
use crate::simulation::{Simulation, change};
use crate::status::Status;
use crate::value::Value;

/// Sets `me.target` to a point.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_target(sim: Option<&Simulation>, id: AgentId, point: Vec3) -> Status {
    change(sim, |sim| Ok(sim.set_target(id.into(), moonsteer::Vec3::from(point))?))
}

/// Sets `me.target` to another agent.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_target_agent(
    sim: Option<&Simulation>,
    id: AgentId,
    other: AgentId,
) -> Status {
    change(sim, |sim| Ok(sim.set_target(id.into(), moonsteer::AgentId::from(other))?))
}

/// Sets `me.target` to nil.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_clear_target(sim: Option<&Simulation>, id: AgentId) -> Status {
    change(sim, |sim| Ok(sim.clear_target(id.into())?))
}

/// Sets `me.path` to one of the world's paths, or with NULL to nil.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_path(sim: Option<&Simulation>, id: AgentId, name: Text) -> Status {
    change(sim, |sim| Ok(sim.set_path(id.into(), name.optional("name")?)?))
}

/// It keeps its motion, memory and target.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_behaviour(sim: Option<&Simulation>, id: AgentId, behaviour: Text) -> Status {
    change(sim, |sim| Ok(sim.set_behaviour(id.into(), behaviour.read("behaviour")?)?))
}

/// Sends it to one of its brain's states. The hooks run as the next step begins.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_state(sim: Option<&Simulation>, id: AgentId, state: Text) -> Status {
    change(sim, |sim| Ok(sim.set_state(id.into(), state.read("state")?)?))
}

/// Has it face along `direction` however it moves, or with NULL the way that it goes.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_facing(
    sim: Option<&Simulation>,
    id: AgentId,
    direction: Option<&Vec3>,
) -> Status {
    change(sim, |sim| Ok(sim.set_facing(id.into(), direction.map(|&it| it.into()))?))
}

/// Turns it at once.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_heading(sim: Option<&Simulation>, id: AgentId, direction: Vec3) -> Status {
    change(sim, |sim| Ok(sim.set_heading(id.into(), direction.into())?))
}

/// Turns a tag on or off, whatever its behaviour has.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_tag(sim: Option<&Simulation>, id: AgentId, tag: Text, is_on: bool) -> Status {
    change(sim, |sim| Ok(sim.set_tag(id.into(), tag.read("tag")?, is_on)?))
}

/// Puts it in a team, or with NULL back in its behaviour's.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_team(sim: Option<&Simulation>, id: AgentId, team: Text) -> Status {
    change(sim, |sim| Ok(sim.set_team(id.into(), team.optional("team")?)?))
}

/// Gives it a value in place of its behaviour's, under a key such as `vehicle.radius`. Nil takes that away.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_own_value(
    sim: Option<&Simulation>,
    id: AgentId,
    key: Text,
    value: Option<&Value>,
) -> Status {
    change(sim, |sim| Ok(sim.set_own_value(id.into(), key.read("key")?, Value::read(value)?)?))
}

/// Has it steer only once in so many seconds. NULL goes back to its behaviour's.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_steer_interval(
    sim: Option<&Simulation>,
    id: AgentId,
    seconds: Option<&f64>,
) -> Status {
    change(sim, |sim| Ok(sim.set_steer_interval(id.into(), seconds.copied())?))
}

/// Keeps a number of the game's own with it, which is saved and hashed.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_user_data(sim: Option<&Simulation>, id: AgentId, user_data: u64) -> Status {
    change(sim, |sim| Ok(sim.set_user_data(id.into(), user_data)?))
}

/// Sets a key of `me.memory`. Nil removes it.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_memory(
    sim: Option<&Simulation>,
    id: AgentId,
    key: Text,
    value: Option<&Value>,
) -> Status {
    change(sim, |sim| Ok(sim.set_memory(id.into(), key.read("key")?, Value::read(value)?)?))
}

/// Sends a message, which its `on` handlers get in the next step.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_send(
    sim: Option<&Simulation>,
    id: AgentId,
    name: Text,
    value: Option<&Value>,
) -> Status {
    change(sim, |sim| Ok(sim.send(id.into(), name.read("name")?, Value::read(value)?)?))
}

/// Says where it is and how it moves: for players, teleports and physics engines.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_motion(
    sim: Option<&Simulation>,
    id: AgentId,
    position: Vec3,
    velocity: Vec3,
) -> Status {
    change(sim, |sim| Ok(sim.set_motion(id.into(), position.into(), velocity.into())?))
}

/// Moves it at once, as far as obstacles let it slide.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_nudge(sim: Option<&Simulation>, id: AgentId, offset: Vec3) -> Status {
    change(sim, |sim| Ok(sim.nudge(id.into(), offset.into())?))
}

/// Puts it at the end of the link that it is on. A manual link ends only so.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_finish_link(sim: Option<&Simulation>, id: AgentId) -> Status {
    change(sim, |sim| Ok(sim.finish_link(id.into())?))
}

/// Scales its top speed. No script can undo it.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_speed_scale(sim: Option<&Simulation>, id: AgentId, scale: f32) -> Status {
    change(sim, |sim| Ok(sim.set_speed_scale(id.into(), scale)?))
}

/// Knocks it back.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_push(sim: Option<&Simulation>, id: AgentId, impulse: Vec3) -> Status {
    change(sim, |sim| Ok(sim.push(id.into(), impulse.into())?))
}
