//! The public face: a builder, the step, and what a game does between steps.
//!
//! `instance` holds the [`Simulation`] itself. `api` adds what a game calls, and `step` the passes.

mod active_program;
mod api;
mod builder;
mod cached_terrain;
mod error;
mod instance;
mod outbox;
mod program_mapping;
mod proximity;
mod save;
mod state;
mod step;
mod step_times;
mod telemetry;
#[cfg(any(test, fuzzing))]
pub(crate) mod twins;

pub use api::agent_ref::AgentRef;
pub use api::questions::Hit;
pub use api::rollback::Snapshot;
pub use api::spawn::Spawn;
pub use builder::Builder;
pub use error::{Error, NoSuchAgent};
pub use instance::Simulation;
pub(crate) use instance::{Observer, Timeline};
pub(crate) use state::STEP_LENGTHS;
pub use step_times::StepTimes;
pub use telemetry::Telemetry;
