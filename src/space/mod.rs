//! Where things are: the neighbour grid, and the world that agents move through.

mod axes;
mod baking;
mod barriers;
mod bounds;
mod face;
mod field;
mod freeing;
mod grid;
mod ground;
mod heights;
mod layout;
mod level;
#[cfg(feature = "level-files")]
mod level_file;
mod link;
mod links;
mod map;
mod obstacle;
mod obstacles;
mod occupancy;
mod partition;
mod path;
mod permit;
mod piece;
mod questions;
mod region;
mod regions;
mod surface;
mod sweep;
mod terrain;

pub use axes::Axes;
pub use bounds::{Bounds, Edge, Space};
pub use field::FlowField;
pub(crate) use grid::{Grid, Hits};
pub(crate) use ground::{GROUND_REACH, Ground, Walkable};
pub(crate) use heights::Heights;
pub(crate) use layout::Layout;
pub use level::{Level, Up};
#[cfg(feature = "level-files")]
pub(crate) use level_file::{LevelFault, read_bytes};
pub use link::{Link, LinkId};
pub(crate) use links::{LinkEnd, Links};
pub use map::Map;
pub use obstacle::{Obstacle, ObstacleId, ObstacleOptions};
pub(crate) use obstacles::{Obstacles, Part, PartKind};
pub use path::Path;
pub(crate) use path::Track;
pub(crate) use permit::{Bearer, Permit};
pub(crate) use piece::{Gap, Piece};
pub(crate) use questions::Impact;
pub use region::{Region, RegionId};
pub(crate) use regions::{FORBIDDEN, Regions};
pub(crate) use sweep::{Sweeper, squeezed};
pub(crate) use terrain::{Footprint, Terrain};
