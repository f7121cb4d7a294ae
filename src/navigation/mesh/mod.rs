//! The navigation mesh: square tiles of triangles, each built when a search first needs it.

mod joins;
mod snapping;
pub(super) mod square;
pub(super) mod strait;
pub(super) mod strokes;
pub(super) mod tile;
pub(super) mod tile_slots;
pub(super) mod tiles;
mod verge;
