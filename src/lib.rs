//! Steering behaviours that modders write in Lua and designers tune in RON while the game runs.
//!
//! Rust owns the vehicles, the spatial index and the integrator. A script can only wish for a
//! velocity, so no mod can hang, crash or desync the game.
//!
//! ```
//! use moonsteer::{Event, Simulation, Vec3};
//!
//! let mut sim = Simulation::builder().seed(1).build()?;
//! let deer = sim.spawn("deer", Vec3::ZERO)?;
//! sim.spawn("wolf", Vec3::new(5.0, 0.0, 0.0))?;
//! for _frame in 0..60 {
//!     sim.advance(1.0 / 60.0);
//!     for event in sim.drain_events() {
//!         if let Event::StateChanged { agent, to, .. } = event {
//!             println!("agent {agent}: {to}");
//!         }
//!     }
//! }
//! assert_eq!(sim.agent(deer)?.state(), Some("run"));
//! # Ok::<(), moonsteer::Error>(())
//! ```
//!
//! Start at [`Simulation`] and [`Builder`]. The manual is in the repository's `docs/`.
#![deny(unsafe_code)]
#![warn(missing_docs)]
// The inspector's frame is one long `json!`.
#![recursion_limit = "256"]
// The command line and the inspector are the only readers of some of the library's insides.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(panic = "abort")]
compile_error!(
    "moonsteer cannot be built with `panic = \"abort\"`: a script's error unwinds, so any mod could end the game. \
     Remove that line from the game's profile."
);

// Each module imports only from those above it.
mod lanes;

mod motion;

mod space;

mod navigation;

mod agents;

mod script_api;
mod senses;

mod vehicles;

mod crowd;

mod pack;

mod program;

mod mind;

mod compile;

mod luau;

mod check;

mod reload;

mod simulation;

#[cfg(feature = "scenes")]
mod scene;

#[cfg(feature = "inspection")]
mod editing;

#[cfg(feature = "cli")]
mod tuning;

#[cfg(feature = "cli")]
mod picture;

#[cfg(feature = "inspection")]
mod inspector;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use glam::{self, Vec3};

pub use crate::agents::{AgentId, Pose, Target, Value};
#[cfg(feature = "inspection")]
#[doc(hidden)]
pub use crate::inspector::Playground;
pub use crate::mind::{Desire, Event, Other, Power, Situation};
pub use crate::motion::Vehicle;
pub use crate::navigation::{Order, Route};
pub use crate::pack::{Diagnostic, Diagnostics, Limits};
#[cfg(fuzzing)]
pub use crate::scene::fuzzing;
pub use crate::simulation::{
    AgentRef, Builder, Comparison, Difference, Error, Hit, NoSuchAgent, Obstruction, Replay, Simulation,
    Snapshot, Spawn, StepTimes, Telemetry,
};
pub use crate::space::{
    Axes, BakedLevel, Blocks, Bounds, Edge, FlowField, Level, Link, LinkId, Map, Obstacle, ObstacleId,
    ObstacleOptions, Path, Region, RegionId, Space, Up,
};

/// Why an agent moved as it did, and what its scripts drew: see [`Simulation::explain`].
pub mod explain {
    pub use crate::mind::{Drawing, EntryReport, Explanation, Outcome, Purpose, ScoreReport, Shape};
}

/// The manual's Rust examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/how-to.md")]
#[doc = include_str!("../docs/recordings.md")]
struct Manual;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
