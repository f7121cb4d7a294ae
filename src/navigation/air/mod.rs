//! Routes through a volume that has things to fly over and under.
//!
//! The air is cut into cubes as a search comes to them, and finely only where it is narrow. A `flight` searches those from
//! both ends, and `tightening` turns the way that it finds into a few corners. Nothing is kept between searches.

mod cubes;
mod flight;
mod sounding;
mod tightening;
mod wave;

pub(super) use flight::Flight;
pub(super) use sounding::Air;
