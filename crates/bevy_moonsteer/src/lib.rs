//! Runs a [`moonsteer`] simulation in a Bevy app.
//!
//! An entity with an [`Agent`] is an agent, and its `Transform` follows it. Give it an [`AgentTarget`], and
//! read its [`AgentState`], [`AgentOrder`] and [`AgentVelocity`]. Events arrive as [`SteeringEvent`]
//! messages, and the [`Steering`] resource is the simulation itself.
//!
//! ```
//! use bevy_app::App;
//! use bevy_math::Vec3;
//! use bevy_moonsteer::moonsteer::Simulation;
//! use bevy_moonsteer::{Agent, AgentDesiredVelocity, AgentOrder, AgentTarget, SteeringPlugin};
//! use bevy_transform::components::Transform;
//!
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, SteeringPlugin::in_3d(Simulation::builder().build()?)));
//! let bundle = (Agent::new("traveller"), AgentTarget::Point(Vec3::ZERO), Transform::from_xyz(4.0, 0.0, -2.0));
//! let traveller = app.world_mut().spawn(bundle).id();
//! app.update();
//! assert_eq!(app.world().get::<AgentOrder>(traveller), Some(&AgentOrder::Following));
//! # Ok::<(), bevy_moonsteer::moonsteer::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod absentees;
mod components;
mod frame;
#[cfg(feature = "gizmos")]
mod gizmos;
mod inputs;
#[cfg(feature = "meshes")]
mod level;
mod linking;
mod obstacles;
mod outputs;
mod pace;
#[cfg(feature = "assets")]
mod pack_files;
#[cfg(feature = "assets")]
mod packs;
mod pieces;
mod plugin;
mod restoring;
mod steering;
mod stepping;

pub use components::{
    Agent, AgentDesiredVelocity, AgentOrder, AgentRoute, AgentSpeedScale, AgentState, AgentTarget,
    AgentVelocity, VelocityOnly,
};
#[cfg(feature = "gizmos")]
pub use gizmos::{Explained, SteeringGizmos, SteeringGizmosPlugin};
#[cfg(feature = "meshes")]
pub use level::{LevelMesh, LevelSettings};
pub use moonsteer;
pub use obstacles::SteeringObstacle;
pub use pieces::LevelPiece;
pub use plugin::{SteeringPlugin, SteeringSystems};
pub use steering::Steering;
pub use stepping::SteeringEvent;
