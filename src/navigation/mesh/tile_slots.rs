//! Holds the tiles that have been built, with what has been worked out between them.

use std::ops::Range;

use glam::DVec2;

use super::tile::Tile;

/// A tile's slot, which depends on what was built before, and a cell's index in the tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::navigation) struct CellId {
    pub tile: u32,
    pub cell: u32,
}

/// A way from a side on a tile's border into the tile next door.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Crossing {
    pub to: CellId,
    pub facing: u8,
    /// The stretch that the two sides share, in the direction of the first.
    pub ends: [DVec2; 2],
}

/// A way out of a pocket.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) enum Door {
    /// It leads to this pocket of this tile, for any body that is narrower than `width`.
    Plain { tile: u32, pocket: u32, width: f32 },
    /// This side of this cell has a gate, or a region beyond it, so each kind of body must try it.
    Guarded { cell: u32, side: u8 },
}

#[derive(Debug)]
pub(in crate::navigation) struct Doors {
    pub(super) all: Box<[Door]>,
    /// Each pocket's doors begin here in `all`. One more entry marks the end.
    pub(super) starts: Box<[u32]>,
}

impl Doors {
    #[inline]
    pub fn of(&self, pocket: u32) -> &[Door] {
        &self.all[self.starts[pocket as usize] as usize..self.starts[pocket as usize + 1] as usize]
    }
}

#[derive(Debug)]
pub(in crate::navigation) struct TileSlot {
    pub tile: Tile,
    /// For each side on its border, once it is known, its range of `crossings`.
    pub(super) known: Vec<Option<Range<u32>>>,
    pub crossings: Vec<Crossing>,
    pub doors: Option<Doors>,
    /// The slots whose crossings may lead here.
    pub(super) visitors: Vec<u32>,
}

impl TileSlot {
    fn forget_neighbours(&mut self) {
        self.known.fill(None);
        self.crossings.clear();
        self.doors = None;
    }
}

#[derive(Debug, Default)]
pub(super) struct TileSlots {
    pub all: Vec<TileSlot>,
    free: Vec<u32>,
}

impl TileSlots {
    pub fn add(&mut self, tile: Tile) -> u32 {
        let known = vec![None; tile.border.len()];
        let slot = TileSlot { tile, known, crossings: Vec::new(), doors: None, visitors: Vec::new() };
        let index = self.free.pop().unwrap_or(self.all.len() as u32);
        match self.all.get_mut(index as usize) {
            Some(old) => *old = slot,
            None => self.all.push(slot),
        }
        index
    }

    /// Forgets every way into the tile and out of it.
    pub fn detach(&mut self, index: u32) {
        self.all[index as usize].forget_neighbours();
        for visitor in std::mem::take(&mut self.all[index as usize].visitors) {
            self.all[visitor as usize].forget_neighbours();
        }
    }

    pub fn release(&mut self, index: u32) {
        self.detach(index);
        self.free.push(index);
    }
}
