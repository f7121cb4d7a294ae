//! Finds the numbers that best meet an aim.
//!
//! A *candidate* is a value for each `dial`. The `judging` plays it in every scene on some seeds, the `aim`
//! makes one number of each seed's measures, and the `search` chooses what to try next.

mod aim;
mod dial;
mod judging;
#[cfg(test)]
mod rivalry;
mod score;
mod search;

pub(crate) use aim::Aim;
pub(crate) use dial::{Dial, settings};
pub(crate) use judging::{Interrupted, Judging};
pub(crate) use score::{Score, Spread};
pub(crate) use search::{Candidate, Search};
