//! Whole games, with all that a host does in each frame.

pub mod countryside;
mod dice;
mod frames;
pub mod open_world;
pub mod rts;
pub mod survivors;
