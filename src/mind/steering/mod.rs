//! Runs the stack of the state that an agent is in.

pub(super) mod kept_wish;
pub(super) mod steer;
mod walk;
