//! Values for a whole batch of agents, and arithmetic on all of them at once.
//!
//! An agent's place in its batch is its *lane*. Sixteen lanes make a *chunk*, which is what vector
//! instructions work on. Nothing is fused or reordered, so every processor gives the same bits.

mod column;
mod lane_set;
mod lone;
mod mask;
mod octet;
mod page;
mod wide;
mod width;
mod workers;

pub(crate) use column::Column;
pub(crate) use lane_set::{LaneSet, Values};
pub(crate) use lone::Lone;
pub(crate) use mask::{CHUNK, LANES, Mask};
pub(crate) use octet::Octet;
pub(crate) use page::{Lane, Page, Pool, plain_lanes};
pub(crate) use wide::{PackedNumbers, PackedVectors, WIDTH, WideVector, greatest, least};
#[cfg(test)]
pub(crate) use width::NARROWEST;
pub(crate) use width::widest;
pub(crate) use workers::{STRETCH, Workers};
