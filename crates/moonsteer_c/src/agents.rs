//! Reads agents.

use crate::boundary::arguments::{AgentId, List, Text, Vec3};
use crate::boundary::loan::Loan;
use crate::simulation::{Simulation, ask};
use crate::status::Status;
use crate::value::Value;

/// A body and its limits. docs/behaviours.md says what each means.
#[repr(C)]
pub struct Vehicle {
    max_speed: f32,
    max_force: f32,
    mass: f32,
    radius: f32,
    response_time: f32,
    turn_rate: f32,
    avoid_horizon: f32,
    drag: f32,
    turning_radius: f32,
    reverse_speed: f32,
    min_speed: f32,
    priority: f32,
    solid: bool,
}

impl From<moonsteer::Vehicle> for Vehicle {
    fn from(it: moonsteer::Vehicle) -> Self {
        Self {
            max_speed: it.max_speed,
            max_force: it.max_force,
            mass: it.mass,
            radius: it.radius,
            response_time: it.response_time,
            turn_rate: it.turn_rate,
            avoid_horizon: it.avoid_horizon,
            drag: it.drag,
            turning_radius: it.turning_radius,
            reverse_speed: it.reverse_speed,
            min_speed: it.min_speed,
            priority: it.priority,
            solid: it.solid,
        }
    }
}

/// Where to draw an agent. After `moonsteer_advance` it lies between the last two steps.
#[repr(C)]
pub struct Pose {
    id: AgentId,
    position: Vec3,
    heading: Vec3,
    up: Vec3,
}

impl Pose {
    fn of((id, pose): (moonsteer::AgentId, moonsteer::Pose)) -> Self {
        Self {
            id: id.into(),
            position: pose.position.into(),
            heading: pose.heading.into(),
            up: pose.up.into(),
        }
    }
}

/// What a game needs to draw and animate an agent.
#[repr(C)]
pub struct Summary {
    pose: Pose,
    velocity: Vec3,
    /// Its brain's innermost state, or NULL if it has no script.
    state: Text,
    user_data: u64,
}

/// An agent, after the last step.
#[repr(C)]
pub struct Agent {
    id: AgentId,
    behaviour: Text,
    /// Its brain's innermost state, or NULL if it has no script.
    state: Text,
    team: Text,
    /// The region that it is in, or NULL.
    region: Text,
    /// The link that is carrying it, or NULL.
    link: Text,
    position: Vec3,
    velocity: Vec3,
    heading: Vec3,
    pose: Pose,
    vehicle: Vehicle,
    /// A vector, an agent or nil.
    target: Value,
    user_data: u64,
    speed_scale: f32,
    /// Seconds for which it has wanted to move and got nowhere.
    stalled_for: f32,
    /// What it wants after avoidance and before its limit on force, for root motion.
    desired_velocity: Vec3,
    /// The seconds between its turns: 0 near a viewer, and infinite while it is suspended.
    turn_interval: f64,
    /// It is too far from every viewer, or has no free ground.
    is_suspended: bool,
}

impl Agent {
    fn lend(agent: moonsteer::AgentRef, loan: &Loan) -> Self {
        let target = match agent.target() {
            Some(moonsteer::Target::Point(point)) => Some(point.into()),
            Some(moonsteer::Target::Agent(other)) => Some(other.into()),
            _ => None,
        };
        Self {
            id: agent.id().into(),
            behaviour: loan.text(agent.behaviour()),
            state: loan.optional_text(agent.state()),
            team: loan.text(agent.team()),
            region: loan.optional_text(agent.region()),
            link: loan.optional_text(agent.link()),
            position: agent.position().into(),
            velocity: agent.velocity().into(),
            heading: agent.heading().into(),
            pose: Pose::of((agent.id(), agent.pose())),
            vehicle: agent.vehicle().into(),
            target: Value::lend(target.as_ref(), loan),
            user_data: agent.user_data(),
            speed_scale: agent.speed_scale(),
            stalled_for: agent.stalled_for(),
            desired_velocity: agent.desired_velocity().into(),
            turn_interval: agent.turn_interval(),
            is_suspended: agent.is_suspended(),
        }
    }
}

/// One agent.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent(sim: Option<&Simulation>, id: AgentId, out: Option<&mut Agent>) -> Status {
    ask(sim, out, |sim, loan| Ok(Agent::lend(sim.agent(id.into())?, loan)))
}

/// Every agent, in spawn order.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agents(sim: Option<&Simulation>, out: Option<&mut List<AgentId>>) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.list(sim.agents().map(|agent| agent.id().into()))))
}

/// The living agents that the scene calls `name`.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agents_named(
    sim: Option<&Simulation>,
    name: Text,
    out: Option<&mut List<AgentId>>,
) -> Status {
    ask(sim, out, |sim, loan| {
        Ok(loan.list(sim.agents_named(name.read("name")?)?.into_iter().map(AgentId::from)))
    })
}

/// How many agents there are.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_count(sim: Option<&Simulation>, out: Option<&mut usize>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.agent_count()))
}

/// Where to draw every agent, in spawn order.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_poses(sim: Option<&Simulation>, out: Option<&mut List<Pose>>) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.list(sim.poses().map(Pose::of))))
}

/// As `moonsteer_poses`, with each agent's velocity, state and user data.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_summaries(sim: Option<&Simulation>, out: Option<&mut List<Summary>>) -> Status {
    ask(sim, out, |sim, loan| {
        Ok(loan.list(sim.agents().map(|agent| Summary {
            pose: Pose::of((agent.id(), agent.pose())),
            velocity: agent.velocity().into(),
            state: loan.optional_text(agent.state()),
            user_data: agent.user_data(),
        })))
    })
}

/// Whether it is in `state`, at any level.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_is_in(
    sim: Option<&Simulation>,
    id: AgentId,
    state: Text,
    out: Option<&mut bool>,
) -> Status {
    ask(sim, out, |sim, _| Ok(sim.agent(id.into())?.is_in(state.read("state")?)))
}

/// Whether it has `tag`.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_has_tag(
    sim: Option<&Simulation>,
    id: AgentId,
    tag: Text,
    out: Option<&mut bool>,
) -> Status {
    ask(sim, out, |sim, _| Ok(sim.agent(id.into())?.has_tag(tag.read("tag")?)))
}

/// A value from `me.memory`.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_memory(
    sim: Option<&Simulation>,
    id: AgentId,
    key: Text,
    out: Option<&mut Value>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(Value::lend(sim.agent(id.into())?.memory(key.read("key")?), loan)))
}

/// All of `me.memory`, as a record.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_agent_memories(
    sim: Option<&Simulation>,
    id: AgentId,
    out: Option<&mut Value>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(Value::lend_record(sim.agent(id.into())?.memories(), loan)))
}
