//! Runs a [`moonsteer`] simulation in a Bevy app.
//!
//! An entity with an [`Agent`] is an agent, and its `Transform` follows it. Events arrive as
//! [`SteeringEvent`] messages, and the [`Steering`] resource is the simulation itself.
//!
//! ```
//! use bevy_app::App;
//! use bevy_moonsteer::moonsteer::Simulation;
//! use bevy_moonsteer::{Agent, SteeringPlugin};
//! use bevy_transform::components::Transform;
//!
//! let simulation = Simulation::builder().watch(true).build()?;
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, SteeringPlugin::in_3d(simulation)));
//! app.world_mut().spawn((Agent::new("wolf"), Transform::from_xyz(4.0, 0.0, -2.0)));
//! app.update();
//! # Ok::<(), bevy_moonsteer::moonsteer::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod systems;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_app::{App, Plugin, Update};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
pub use moonsteer;
use moonsteer::{AgentId, Axes, Event, Simulation};

/// Adds the [`Steering`] resource, and advances it in `Update` by virtual time.
pub struct SteeringPlugin(Mutex<Option<Steering>>);

impl SteeringPlugin {
    /// The ground is x and y, and sprites face along their own x. A transform's z is left alone.
    pub fn in_2d(simulation: Simulation, pixels_per_metre: f32) -> Self {
        Self::new(simulation, Axes::Z_UP.scaled(pixels_per_metre), true)
    }

    /// The ground is x and z, and models face their `forward`. In a `Plane` world a transform's
    /// height is left alone.
    pub fn in_3d(simulation: Simulation) -> Self {
        Self::new(simulation, Axes::Y_UP, false)
    }

    fn new(simulation: Simulation, axes: Axes, is_flat: bool) -> Self {
        let (links, entities) = Default::default();
        Self(Mutex::new(Some(Steering { simulation: simulation.into(), axes, is_flat, links, entities })))
    }
}

impl Plugin for SteeringPlugin {
    fn build(&self, app: &mut App) {
        if let Some(steering) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            app.insert_resource(steering);
        }
        let systems =
            (systems::link_agents, systems::read_transforms, systems::advance, systems::write_transforms);
        app.add_message::<SteeringEvent>().add_systems(Update, systems.chain().in_set(SteeringSystems));
    }
}

/// The plugin's systems, to order a game's own around.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SteeringSystems;

/// Makes an entity an agent, for as long as it has this. Inserting another changes its behaviour.
///
/// The entity should have no parent. Writing its `Transform` teleports it, and is how a game moves
/// an agent that has no script.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Agent {
    behaviour: String,
}

impl Agent {
    /// An agent with the behaviour of that name.
    pub fn new(behaviour: impl Into<String>) -> Self {
        Self { behaviour: behaviour.into() }
    }
}

/// An event from the simulation. Errors and prints also go to the log.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SteeringEvent {
    /// The entity of the agent that it is about.
    pub entity: Option<Entity>,
    /// What happened.
    pub event: Event,
}

struct Link {
    id: AgentId,
    /// The translation as last seen or written. Any other is the game's doing.
    translation: Vec3,
}

/// The simulation, and which entity is which agent.
#[derive(Resource)]
pub struct Steering {
    simulation: Mutex<Simulation>,
    axes: Axes,
    is_flat: bool,
    links: HashMap<Entity, Link>,
    entities: HashMap<AgentId, Entity>,
}

impl Steering {
    /// The simulation, for everything that it can do. Drop this before asking again.
    pub fn simulation(&self) -> MutexGuard<'_, Simulation> {
        self.simulation.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An entity's agent, once [`SteeringSystems`] has run since it got its [`Agent`].
    pub fn id(&self, entity: Entity) -> Option<AgentId> {
        self.links.get(&entity).map(|link| link.id)
    }

    /// An agent's entity.
    pub fn entity(&self, id: AgentId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// A Bevy position or velocity in the simulation's coordinates.
    pub fn to_sim(&self, vector: Vec3) -> moonsteer::Vec3 {
        self.axes.to_sim(vector.to_array().into())
    }

    /// One of the simulation's positions or velocities in Bevy's coordinates.
    pub fn to_game(&self, vector: moonsteer::Vec3) -> Vec3 {
        self.axes.to_game(vector).to_array().into()
    }
}
