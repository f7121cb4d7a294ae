//! Moves bodies: integration, piloting with a turning circle, and manoeuvres out of tight spots.

mod heading;
mod integrator;
mod mover;
mod pilot;
mod tight_spot;

pub(crate) use integrator::{Accelerations, Integrator};
pub(crate) use mover::{Mover, in_range};
pub(crate) use tight_spot::TightSpot;
