//! What a game calls. Each file adds the methods for one subject.

pub(super) mod agent_ref;
mod agents;
mod bodies;
mod checks;
mod clock;
mod commands;
mod compilation;
mod explaining;
pub(super) mod ground;
mod inspection;
mod levels;
pub(super) mod obstruction;
mod orders;
pub(super) mod questions;
mod rebinding;
mod recording;
mod reloading;
mod rollback;
pub(super) mod spawn;
mod terrain;
