//! Neighbour, nearest and flock queries, over the bodies as they were when the step began.

mod candidates;
mod flocks;
mod nearest_few;
mod neighbourhoods;
mod snapshot;
mod spots;

pub(crate) use candidates::{Candidates, Circles, Cluster};
pub(crate) use flocks::Flocks;
pub(crate) use neighbourhoods::Neighbourhoods;
pub(crate) use snapshot::{Body, Flock, Radii, Senses, parting};
