//! Moves one body: integration, piloting with a turning circle, and manoeuvres out of tight spots.

mod movement;
mod pilot;
mod tight_spot;

pub(crate) use movement::Mover;
pub(crate) use tight_spot::TightSpot;
