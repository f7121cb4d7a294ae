//! One answer for a whole crowd that chases one agent: the way to it from everywhere near.
//!
//! `charting` floods the mesh with `beam`s, from the goal outwards. A body then finds its triangle by the `raster`, and
//! goes back along the best beam there. A field follows from the terrain and its goal alone, so it is never saved.

mod beam;
mod charting;
mod raster;
mod route_field;

pub(super) use charting::Charter;
pub(crate) use route_field::{Reader, RouteField};
