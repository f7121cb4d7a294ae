//! Neighbour, nearest and flock queries, over the bodies as they were when the step began.

mod flocks;
mod neighbourhoods;
mod snapshot;
mod vicinities;

pub(crate) use flocks::Flocks;
pub(crate) use neighbourhoods::Neighbourhoods;
pub(crate) use snapshot::{Body, Flock, Radii, Senses, parting};
pub(crate) use vicinities::Vicinities;
