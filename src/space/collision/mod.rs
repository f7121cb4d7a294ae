//! Obstacles, and the casts and sweeps that meet them.

mod barriers;
mod freeing;
pub(super) mod obstacle;
pub(super) mod obstacles;
pub(super) mod occupancy;
pub(super) mod part_tree;
pub(super) mod piece;
mod prism;
pub(super) mod sweep;
