//! An agent's components. Positions and velocities are in Bevy's coordinates.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use moonsteer::Spawn;

/// Makes an entity an agent, for as long as it has this. Inserting another changes its behaviour.
///
/// The entity should have no parent. Writing its `Transform` moves it, and is how a game moves an agent that
/// has no script. A move of no more than its radius stops at walls, and a longer one is a teleport.
///
/// An agent that a script, a scene or a load brings gets an entity with this: observe `Add` to dress it. An
/// entity is despawned with an agent that a script or a load takes away. While it is `Disabled`, its agent is
/// out of the world, and comes back as [`to_spawn`](moonsteer::AgentRef::to_spawn) has it.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Clone, Debug)]
#[require(Transform, AgentState, AgentOrder, AgentVelocity)]
pub struct Agent {
    pub(crate) behaviour: String,
    #[reflect(ignore, clone)]
    pub(crate) definition: Option<Box<Spawn>>,
}

impl Agent {
    /// An agent with the behaviour of that name.
    pub fn new(behaviour: impl Into<String>) -> Self {
        Self { behaviour: behaviour.into(), definition: None }
    }

    /// Gives it a team, tags, memory or values of its own to start with, in the simulation's coordinates. Its
    /// `Transform` still says where it is and which way it is turned.
    pub fn with(self, describe: impl FnOnce(Spawn) -> Spawn) -> Self {
        Self { definition: Some(describe(self.definition()).into()), ..self }
    }

    /// Its behaviour's name, which follows a script's `me:become`.
    pub fn behaviour(&self) -> &str {
        &self.behaviour
    }

    pub(crate) fn definition(&self) -> Spawn {
        self.definition.as_deref().cloned().unwrap_or_else(|| Spawn::new(&self.behaviour, Default::default()))
    }
}

/// What an agent's recipes aim at. The plugin writes it too, when a script or a load changes the target.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AgentTarget {
    /// Nothing.
    #[default]
    None,
    /// A place.
    Point(Vec3),
    /// Another agent, or wherever any other entity with a `Transform` is.
    Entity(#[entities] Entity),
}

/// The innermost state of an agent's brain. It counts as changed only when that does, or the game sets it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct AgentState {
    pub(crate) name: Option<String>,
    pub(crate) wanted: Option<String>,
}

impl AgentState {
    /// A state to begin in, or to go to when this is inserted.
    pub fn new(state: impl Into<String>) -> Self {
        Self { name: None, wanted: Some(state.into()) }
    }

    /// `None` if the agent has no script.
    pub fn get(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Sends the agent there, as [`set_state`](moonsteer::Simulation::set_state) does.
    pub fn set(&mut self, state: impl Into<String>) {
        self.wanted = Some(state.into());
    }
}

/// What has become of an agent's order to go to its target: see [`moonsteer::Order`]. It counts as changed
/// only when it does.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AgentOrder {
    /// It has no target.
    #[default]
    Idle,
    /// No route is ready.
    Pending,
    /// It is on its way.
    Following,
    /// It is there.
    Arrived,
    /// There is no way.
    Unreachable,
}

/// Add this to have what is left of an agent's route kept in it. It is empty unless the agent is following one.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AgentRoute {
    /// The points still to come.
    pub corners: Vec<Vec3>,
    /// How far it has still to go.
    pub length: f32,
}

/// An agent's velocity after the last step. Writing it sets that of a scripted agent.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct AgentVelocity(pub Vec3);

/// Add this to have an agent's [`desired_velocity`](moonsteer::AgentRef::desired_velocity) kept in it, for root motion.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct AgentDesiredVelocity(pub Vec3);

/// Scales an agent's top speed for as long as it has this, as
/// [`set_speed_scale`](moonsteer::Simulation::set_speed_scale) does.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct AgentSpeedScale(pub f32);

/// A physics engine owns this agent's `Transform`, which the plugin then only reads. Give the engine the
/// [`AgentVelocity`], and write back what it made of that if collisions should slow the agent.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
pub struct VelocityOnly;
