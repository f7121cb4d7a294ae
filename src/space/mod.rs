//! Where things are: the neighbour grid, and the world that agents move through.

mod access;
mod axes;
mod bounds;
mod collision;
mod field;
mod grid;
mod heights;
mod layout;
#[cfg(feature = "level-files")]
mod level_file;
mod levels;
mod link;
mod links;
mod map;
mod path;
mod questions;
mod region;
mod regions;
mod sight;
mod terrain;

pub(crate) use access::{BehaviourAccess, GroundAccess};
pub use axes::Axes;
pub use bounds::{Bounds, Edge, Space};
pub use collision::obstacle::{Blocks, Obstacle, ObstacleId, ObstacleOptions};
pub(crate) use collision::obstacles::Obstacles;
pub(crate) use collision::occupancy::Occupancy;
pub(crate) use collision::part_tree::{Part, PartKind};
pub(crate) use collision::piece::{Gap, Piece};
pub(crate) use collision::sweep::{Sweeper, squeezed};
pub use field::FlowField;
pub(crate) use grid::{Grid, Hits, Pairs};
pub(crate) use heights::Heights;
pub(crate) use layout::Layout;
#[cfg(feature = "level-files")]
pub(crate) use level_file::{LevelFault, read_bytes};
pub use levels::baked::BakedLevel;
pub(crate) use levels::ground::{GROUND_REACH, Ground};
pub use levels::level::{Level, Up};
pub(crate) use levels::pieces::{MAIN_PIECE, PiecesByKey};
pub(crate) use levels::walkable::{Stature, Walkable};
pub use link::{Link, LinkId};
pub(crate) use links::{LinkEnd, Links};
pub use map::Map;
pub use path::Path;
pub(crate) use path::Track;
pub(crate) use questions::Impact;
pub use region::{Region, RegionId};
pub(crate) use regions::{BORDER_BERTH, FORBIDDEN, Regions};
pub(crate) use terrain::{Footprint, Terrain};
