//! Which ground counts as meshed. A search is charged for meshing the rest.
//!
//! The mesh itself is a cache, which a save does not hold. So the budget goes by this instead, and a run repeats.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;

use super::mesh::square::Area;
use super::mesh::strait::RadiusClass;
use super::mesh::tile::Tile;
use crate::space::Terrain;

/// A block's side is this many of its class's radii, so it holds a few tiles of a dense forest.
const BLOCK_RADII: f64 = 16.0;
/// Building one cell is this much work, and this much on a level, where each side must find its floor.
const CELL_WORK: f64 = 40.0;
const LEVEL_CELL_WORK: f64 = 100.0;
/// With more blocks than this to list, it is simpler to count none as meshed.
const MOST_BLOCKS: usize = 16_384;
/// A world with no more pieces than this is meshed in a step or so, and is never charged for it.
const FEW_PIECES: usize = 1000;

/// These are the bits of a class's radius, and a column and a row.
pub(crate) type Block = (u32, i64, i64);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MeshedBlocks {
    /// The usual class was meshed as the world was loaded.
    pub is_prepared: bool,
    /// For a class that was, these blocks have since changed. For any other, these have been meshed.
    pub exceptions: Arc<BTreeSet<Block>>,
}

fn block_at(point: DVec2, radius: f64) -> Block {
    let place = (point / (BLOCK_RADII * radius)).floor().as_i64vec2();
    ((radius as f32).to_bits(), place.x, place.y)
}

impl MeshedBlocks {
    /// Returns whether no search with this class of mesh will be charged.
    pub(super) fn is_free(&self, radius_class: RadiusClass, terrain: &Terrain) -> bool {
        terrain.fixed_parts() <= FEW_PIECES
            || (self.is_prepared && radius_class == RadiusClass::USUAL && self.exceptions.is_empty())
    }

    /// Returns the work of meshing the block that `tile` is in, which from then on counts as meshed.
    pub(super) fn charge(&mut self, tile: &Tile, radius_class: RadiusClass, terrain: &Terrain) -> usize {
        let block = block_at(tile.square.middle(), radius_class.radius);
        let was_prepared = self.is_prepared && radius_class == RadiusClass::USUAL;
        if self.exceptions.contains(&block) != was_prepared {
            return 0;
        }
        self.set(block, !was_prepared);
        let tiles_across = (BLOCK_RADII * radius_class.radius / tile.square.size).max(1.0);
        let each = if terrain.ground.is_some() { LEVEL_CELL_WORK } else { CELL_WORK };
        (each * tile.cells.len() as f64 * tiles_across * tiles_across) as usize
    }

    /// Counts the ground near `area` as not meshed.
    pub(super) fn forget(&mut self, area: Area) {
        let span = |radius: f64| {
            let influence = RadiusClass { radius }.influence();
            [area.min - influence, area.max + influence].map(|corner| block_at(corner, radius))
        };
        let [(usual, left, bottom), (_, right, top)] = span(RadiusClass::USUAL.radius);
        if ((right - left + 1) as f64) * ((top - bottom + 1) as f64) > MOST_BLOCKS as f64 {
            *self = Self::default();
        }
        let is_prepared = self.is_prepared;
        let is_changed = |&(class, column, row): &Block| {
            let [low, high] = span(f32::from_bits(class).into());
            !(is_prepared && class == usual)
                && (low.1..=high.1).contains(&column)
                && (low.2..=high.2).contains(&row)
        };
        if self.exceptions.iter().any(is_changed) {
            Arc::make_mut(&mut self.exceptions).retain(|block| !is_changed(block));
        }
        for column in (left..=right).take_while(|_| is_prepared) {
            for row in bottom..=top {
                if self.is_prepared {
                    self.set((usual, column, row), true);
                }
            }
        }
    }

    fn set(&mut self, block: Block, is_exception: bool) {
        let exceptions = Arc::make_mut(&mut self.exceptions);
        if is_exception {
            exceptions.insert(block)
        } else {
            exceptions.remove(&block)
        };
        if exceptions.len() > MOST_BLOCKS {
            *self = Self::default();
        }
    }
}
