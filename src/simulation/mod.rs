//! The public face: a builder, the step, and what a game does between steps.
//!
//! `instance` holds the [`Simulation`] itself. Most other files add the methods for one subject.

mod admission;
mod agent_ref;
mod agents;
mod bodies;
mod builder;
mod checks;
mod clock;
mod commands;
mod compilation;
mod deferred_commands;
mod error;
mod explaining;
mod fuel;
mod ground;
mod inspection;
mod instance;
mod land;
mod minds;
mod movement;
mod orders;
mod outbox;
mod passes;
mod program_mapping;
mod proximity;
mod questions;
#[cfg(any(test, fuzzing))]
mod random_brain;
mod rebinding;
mod reloading;
mod rollback;
mod routing;
mod save;
mod scratch;
mod script_pass;
mod spawn;
mod state;
mod tallies;
mod telemetry;
mod terrain;
#[cfg(any(test, fuzzing))]
pub(crate) mod twins;
mod workers;

pub use agent_ref::AgentRef;
pub use builder::Builder;
pub use error::{Error, NoSuchAgent};
pub use instance::Simulation;
pub(crate) use instance::{Observer, Timeline};
pub use questions::Hit;
pub use rollback::Snapshot;
pub use spawn::Spawn;
pub(crate) use state::STEP_LENGTHS;
pub use telemetry::Telemetry;
