//! From a level's triangles to the ground that agents walk on.
//!
//! `baking` makes a `BakedLevel`, which never changes. The `Ground` is any number of those, as pieces, and `seams` joins them.

pub(super) mod baked;
mod baked_overlap;
mod baking;
mod face;
pub(super) mod ground;
mod ground_file;
pub(super) mod level;
mod occluders;
mod outline;
mod partition;
pub(super) mod pieces;
mod plots;
mod refining;
mod scenery;
mod seams;
mod solids;
mod surface;
mod voxels;
pub(super) mod walkable;
