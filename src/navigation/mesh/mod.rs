//! The navigation mesh: square tiles of triangles, each built when a search first needs it.

mod snapping;
pub(super) mod square;
pub(super) mod strait;
mod strokes;
pub(super) mod tile;
pub(super) mod tiles;
mod verge;
