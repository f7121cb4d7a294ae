//! What one search has noted on the thresholds that it has come to.

use rustc_hash::FxHashMap;

use super::mesh::tile_slots::CellId;
use super::route_filter::{RouteFilter, Threshold};

const UNVISITED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Visits {
    /// For each slot, this is where its tile's sides begin in `within`.
    starts: Vec<u32>,
    visited_tiles: Vec<u32>,
    within: Vec<f64>,
    across: FxHashMap<[CellId; 2], f64>,
}

impl Visits {
    pub fn clear(&mut self) {
        self.visited_tiles.drain(..).for_each(|tile| self.starts[tile as usize] = UNVISITED);
        self.within.clear();
        // Clearing takes time for all the room that the map has, so it keeps little more than it has just needed.
        let needed = self.across.len();
        self.across.clear();
        self.across.shrink_to(4 * needed + 256);
    }

    /// Returns the least estimate that has come over `threshold`, which is minus infinity once that has gone on.
    #[inline]
    pub fn best(&mut self, filter: &RouteFilter, threshold: Threshold) -> &mut f64 {
        match threshold {
            Threshold::Across(cells) => self.across.entry(cells).or_insert(f64::INFINITY),
            Threshold::Within(CellId { tile, cell }, side) => {
                let known = self.starts.get(tile as usize).copied().filter(|&start| start != UNVISITED);
                let start = known.unwrap_or_else(|| self.add_tile(tile, filter.tile(tile).cells.len()));
                &mut self.within[(start + 3 * cell) as usize + usize::from(side)]
            }
        }
    }

    fn add_tile(&mut self, tile: u32, cells: usize) -> u32 {
        let start = self.within.len();
        self.starts.resize(self.starts.len().max(tile as usize + 1), UNVISITED);
        self.starts[tile as usize] = start as u32;
        self.visited_tiles.push(tile);
        self.within.resize(start + 3 * cells, f64::INFINITY);
        start as u32
    }
}
