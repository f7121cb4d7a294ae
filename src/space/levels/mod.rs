//! From a level's triangles to the ground that agents walk on.

mod baked_overlap;
mod baking;
mod face;
pub(super) mod ground;
mod islands;
pub(super) mod level;
mod partition;
mod refining;
mod solids;
mod surface;
