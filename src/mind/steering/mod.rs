//! Runs the stack of the state that an agent is in.

pub(super) mod kept_wish;
mod stack_run;
pub(super) mod steer;
