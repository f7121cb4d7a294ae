//! The quadtree of tiles for one radius class. It is a cache: a tile is built when it is first needed, and
//! forgotten when something near it changes.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::square::{Area, Square};
use super::strait::RadiusClass;
use super::strokes::parts_in;
use super::tile::Tile;
use crate::space::{Piece, Terrain};

/// A square is split if it has more pieces than this, in it or near it.
const MOST_PIECES: usize = 96;
/// These are the sides of the smallest square, and of the largest that has any corner in it, in the class's radii. The
/// second keeps the rounding of corners small.
const SIZES: (f64, f64) = (4.0, 256.0);
/// Two tiles are joined only through an opening this many times wider than either has rounded by.
const LEAST_OPENING: f64 = 4.0;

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
    pub threshold: Threshold,
}

/// A tile's cells, grouped by which can reach which, for bodies that find the same sides closed.
#[derive(Debug)]
pub(in crate::navigation) struct Rooms {
    /// How many of the tile's widths are too narrow, and which of its gates and regions are shut.
    pub closed: (usize, Vec<bool>),
    pub of_cell: Vec<u32>,
    /// Each room's open sides on the tile's border, by their number there.
    pub doors: Vec<Vec<u32>>,
}

/// Names a way into a cell, by a slot and an index into its `visits`.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Threshold {
    pub tile: u32,
    pub index: u32,
}

impl Threshold {
    /// Into `cell` by one of its sides, from its own tile.
    #[inline]
    pub fn within(tile: u32, cell: u32, side: u8) -> Self {
        Self { tile, index: 3 * cell + u32::from(side) }
    }
}

/// What a search notes on a threshold.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::navigation) struct Visit {
    pub search: u64,
    pub best: f64,
}

#[derive(Debug)]
pub(in crate::navigation) struct TileSlot {
    pub tile: Tile,
    pub rooms: Vec<Arc<Rooms>>,
    /// There is one for each side of each cell, and then one for each of the `crossings`.
    pub visits: Vec<Visit>,
    /// For each side on its border, once it is known, its range of `crossings`.
    known: Vec<Option<Range<u32>>>,
    pub crossings: Vec<Crossing>,
    /// The slots whose crossings may lead here.
    visitors: Vec<u32>,
}

#[derive(Debug, Default)]
enum Branch {
    #[default]
    Unknown,
    Split(Box<[Branch; 4]>),
    Leaf(u32),
}

#[derive(Debug)]
pub(in crate::navigation) struct Tiles {
    pub radius_class: RadiusClass,
    /// Counts searches, so that visits need no clearing.
    pub searches: u64,
    root: Branch,
    slots: TileSlots,
}

#[derive(Debug, Default)]
struct TileSlots {
    all: Vec<TileSlot>,
    free: Vec<u32>,
}

fn is_split(square: Square, radius_class: RadiusClass, terrain: &Terrain) -> bool {
    if square.size <= SIZES.0 * radius_class.radius {
        return false;
    }
    let area = square.padded(radius_class.influence());
    let borders = terrain.regions.outlines.within(area.min, area.max).map(|part| part.piece);
    let pieces =
        parts_in(terrain, area).map(|part| part.piece).chain(borders.filter(|&it| area.is_crossed_by(it)));
    let has_corner = |piece| match piece {
        Piece::Edge { from, to } => area.distance(from).min(area.distance(to)) == 0.0,
        _ => true,
    };
    let is_large = square.size > SIZES.1 * radius_class.radius;
    pieces.enumerate().any(|(earlier, piece)| earlier == MOST_PIECES || (is_large && has_corner(piece)))
}

impl TileSlots {
    fn add(&mut self, tile: Tile) -> u32 {
        let (visits, known) = (vec![Visit::default(); 3 * tile.cells.len()], vec![None; tile.border.len()]);
        let slot =
            TileSlot { tile, rooms: Vec::new(), visits, known, crossings: Vec::new(), visitors: Vec::new() };
        let index = self.free.pop().unwrap_or(self.all.len() as u32);
        match self.all.get_mut(index as usize) {
            Some(old) => *old = slot,
            None => self.all.push(slot),
        }
        index
    }

    fn release(&mut self, node: Branch) {
        match node {
            Branch::Unknown => {}
            Branch::Split(quarters) => quarters.into_iter().for_each(|quarter| self.release(quarter)),
            Branch::Leaf(index) => {
                for visitor in std::mem::take(&mut self.all[index as usize].visitors) {
                    let visitor = &mut self.all[visitor as usize];
                    visitor.known.fill(None);
                    visitor.crossings.clear();
                    visitor.visits.truncate(3 * visitor.tile.cells.len());
                }
                self.free.push(index);
            }
        }
    }
}

impl Tiles {
    pub fn new(radius_class: RadiusClass) -> Self {
        Self { radius_class, searches: 0, root: Branch::Unknown, slots: TileSlots::default() }
    }

    /// Forgets what a change to the terrain in `area` affects. Only a removal can make a square whole again.
    pub fn forget(&mut self, area: Area, is_removal: bool, terrain: &Terrain) {
        let mut waiting = vec![(&mut self.root, Square::ROOT)];
        while let Some((node, square)) = waiting.pop() {
            if !square.padded(self.radius_class.influence()).meets(area) {
                continue;
            }
            if !matches!(node, Branch::Split(_))
                || (is_removal && !is_split(square, self.radius_class, terrain))
            {
                self.slots.release(std::mem::take(node));
            } else if let Branch::Split(quarters) = node {
                waiting
                    .extend(quarters.iter_mut().enumerate().map(|(number, it)| (it, square.quarter(number))));
            }
        }
    }

    /// Returns the tile that `point` is in. `None` if that is smaller than `least`.
    pub fn tile_of_size(&mut self, point: DVec2, least: f64, terrain: &Terrain) -> Option<u32> {
        let (mut node, mut square) = (&mut self.root, Square::ROOT);
        while square.size >= least {
            match node {
                Branch::Leaf(index) => return Some(*index),
                Branch::Split(quarters) => {
                    let number = square.quarter_at(point);
                    (node, square) = (&mut quarters[number], square.quarter(number));
                }
                Branch::Unknown if is_split(square, self.radius_class, terrain) => {
                    *node = Branch::Split(Box::default())
                }
                Branch::Unknown => {
                    *node = Branch::Leaf(self.slots.add(Tile::build(square, self.radius_class, terrain)))
                }
            }
        }
        None
    }

    /// Builds every tile that meets `area`.
    pub fn build_all(&mut self, area: Area, terrain: &Terrain) {
        let mut waiting = vec![Square::ROOT];
        while let Some(square) = waiting.pop() {
            if square.padded(0.0).meets(area)
                && self.tile_of_size(square.middle(), square.size, terrain).is_none()
            {
                waiting.extend((0..4).map(|number| square.quarter(number)));
            }
        }
    }

    #[inline]
    pub fn slot(&self, tile: u32) -> &TileSlot {
        &self.slots.all[tile as usize]
    }

    #[inline]
    pub fn slot_mut(&mut self, tile: u32) -> &mut TileSlot {
        &mut self.slots.all[tile as usize]
    }

    pub fn cell_at(&mut self, point: DVec3, terrain: &Terrain) -> Option<CellId> {
        let tile = self.tile_of_size(point.truncate(), 0.0, terrain)?;
        Some(CellId { tile, cell: self.slot(tile).tile.cell_at(point, terrain)? })
    }

    /// Returns the ways out through the side with this `number` on a tile's border, among its slot's `crossings`.
    #[inline]
    pub fn crossings(&mut self, tile: u32, number: u32, terrain: &Terrain) -> Range<u32> {
        self.slot(tile).known[number as usize].clone().unwrap_or_else(|| {
            let found = self.find_crossings(tile, number, terrain);
            let slot = self.slot_mut(tile);
            let first = slot.crossings.len() as u32;
            slot.visits.extend(found.iter().map(|_| Visit::default()));
            slot.crossings.extend(found);
            slot.known[number as usize].insert(first..slot.crossings.len() as u32).clone()
        })
    }

    fn find_crossings(&mut self, tile: u32, number: u32, terrain: &Terrain) -> Vec<Crossing> {
        let own = &self.slot(tile).tile;
        let (cell, side) = own.border[number as usize];
        let [from, to] = own.cells[cell as usize].ends(side.into());
        let axis = usize::from(from.x == to.x);
        // Less than any square, and more than any rounding.
        let hair = self.radius_class.radius;
        let mut outside = from.min(to) - (to - from).normalize().perp() * hair;
        let mut found = Vec::new();
        while outside[axis] < from[axis].max(to[axis]) && Square::ROOT.padded(0.0).distance(outside) == 0.0 {
            let Some(other) = self.tile_of_size(outside, 0.0, terrain) else { break };
            if !self.slot(other).visitors.contains(&tile) {
                self.slot_mut(other).visitors.push(tile);
            }
            self.add_crossings(CellId { tile, cell }, [from, to], other, terrain, &mut found);
            outside[axis] = self.slot(other).tile.square.max()[axis];
        }
        found
    }

    fn add_crossings(
        &self,
        own: CellId,
        [from, to]: [DVec2; 2],
        other: u32,
        terrain: &Terrain,
        found: &mut Vec<Crossing>,
    ) {
        let (own_tile, other_tile) = (&self.slot(own.tile).tile, &self.slot(other).tile);
        // Two tiles round the end of one wall differently, and must not be joined through the difference.
        let least = LEAST_OPENING * own_tile.rounding.max(other_tile.rounding);
        let side = Area::round([from, to]);
        for &(cell, facing) in &other_tile.border {
            let [start, end] = other_tile.cells[cell as usize].ends(facing.into());
            let ends = [side.nearest(end), side.nearest(start)];
            let is_on_one_floor = || {
                let cells = [&own_tile.cells[own.cell as usize], &other_tile.cells[cell as usize]];
                let [here, there] = cells.map(|cell| cell.height_at(ends[0].midpoint(ends[1]), terrain));
                let band = terrain.ground.as_ref().map_or(0.0, |ground| ground.band);
                here.zip(there).is_some_and(|(here, there)| (here - there).abs() <= band)
            };
            if side.meets(Area::round([start, end]))
                && (ends[1] - ends[0]).dot((to - from).normalize()) > least
                && is_on_one_floor()
            {
                let index = (self.slot(own.tile).visits.len() + found.len()) as u32;
                let threshold = Threshold { tile: own.tile, index };
                found.push(Crossing { to: CellId { tile: other, cell }, facing, ends, threshold });
            }
        }
    }
}
