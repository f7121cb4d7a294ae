//! Runs a brain's tree of states: hooks, scores, timers and claims.

mod admission;
pub(super) mod award;
mod bookmarks;
mod scores;
mod state_change;
pub(super) mod think;
pub(super) mod timers;
