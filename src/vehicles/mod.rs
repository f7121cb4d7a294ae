//! Moves bodies: integration, piloting with a turning circle, and manoeuvres out of tight spots.

mod heading;
mod integrator;
mod mover;
mod pilot;
mod tight_spot;
mod walkers;

pub(crate) use integrator::{Accelerations, Integrator};
pub(crate) use mover::{Mover, in_range, move_in_the_open};
pub(crate) use tight_spot::TightSpot;
