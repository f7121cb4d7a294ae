//! The public face: a builder, the step, and what a game does between steps.
//!
//! `instance` holds the [`Simulation`] itself. Most other files add the methods for one subject.

mod admission;
mod agent_ref;
mod agents;
mod builder;
mod clock;
mod compilation;
mod deeds;
mod error;
mod fuel;
mod ground;
mod inspection;
mod instance;
mod minds;
mod movement;
mod outbox;
#[cfg(any(test, fuzzing))]
mod random_brain;
mod reloading;
mod routing;
mod save;
mod scratch;
mod script_pass;
mod state;
mod step;
mod tallies;
mod telemetry;
mod terrain;
#[cfg(any(test, fuzzing))]
pub(crate) mod twins;
mod workers;

pub use agent_ref::AgentRef;
pub use builder::Builder;
pub use error::{Error, NoSuchAgent};
pub(crate) use instance::Observer;
pub use instance::Simulation;
pub(crate) use state::STEP_LENGTHS;
pub use telemetry::Telemetry;
