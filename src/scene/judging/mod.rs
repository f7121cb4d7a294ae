//! Expectations and measures, and what follows them through a run.

pub(super) mod agent_filter;
mod agent_tracker;
pub(super) mod expectation;
mod expectation_tracker;
pub(super) mod judge;
pub(super) mod measure;
mod meter;
mod step_view;
mod twitches;
