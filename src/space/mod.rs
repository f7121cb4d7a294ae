//! Where things are: the neighbour grid, and the world that agents move through.

mod axes;
mod bounds;
mod field;
mod grid;
mod map;
mod obstacle;
mod obstacles;
mod path;
mod piece;
mod sweep;
mod terrain;

pub use axes::Axes;
pub use bounds::{Bounds, Edge, Space};
pub use field::FlowField;
pub(crate) use grid::{Grid, Hits};
pub use map::Map;
pub use obstacle::{Obstacle, ObstacleId};
pub(crate) use obstacles::{Obstacles, Part};
pub use path::Path;
pub(crate) use path::Track;
pub(crate) use piece::{Gap, Piece};
pub(crate) use sweep::Sweeper;
pub(crate) use terrain::Terrain;
