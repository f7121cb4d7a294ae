//! The public face: a builder, the step, and what a game does between steps.
//!
//! `instance` holds the [`Simulation`] itself. `api` adds what a game calls, and `step` the passes.

mod active_program;
mod api;
mod builder;
mod cached_terrain;
mod difference;
mod error;
mod instance;
mod outbox;
mod program_mapping;
mod proximity;
mod recording;
mod save;
mod snapshot;
mod state;
mod step;
mod step_times;
mod telemetry;
#[cfg(any(test, fuzzing))]
pub(crate) mod twins;

pub use api::agent_ref::AgentRef;
pub use api::obstruction::Obstruction;
pub use api::questions::Hit;
pub use api::spawn::Spawn;
pub use builder::Builder;
pub use difference::Difference;
pub use error::{Error, NoSuchAgent};
pub use instance::Simulation;
pub(crate) use instance::{Observer, Timeline};
pub use recording::{Comparison, Replay};
pub(crate) use recording::{Playback, is_recording, read_within_limit};
pub(crate) use save::is_save;
pub use snapshot::Snapshot;
pub(crate) use state::STEP_LENGTHS;
pub use step_times::StepTimes;
pub use telemetry::Telemetry;
