//! Finds the ways from one tile into the next, and from one pocket into the next.

use std::ops::Range;

use glam::DVec2;

use super::square::{Area, Square};
use super::tile::Beyond;
use super::tile_slots::{CellId, Crossing, Door, Doors};
use super::tiles::Tiles;
use crate::space::Terrain;

/// Two tiles are joined only through an opening this many times wider than either has rounded by.
const LEAST_OPENING: f64 = 4.0;

impl Tiles {
    /// Makes sure that the tile's slot has its `doors`.
    #[inline]
    pub fn find_doors(&mut self, tile: u32, terrain: &Terrain) {
        if self.slot(tile).doors.is_none() {
            self.slot_mut(tile).doors = Some(self.doors_of(tile, terrain));
        }
    }

    /// Their order must not depend on slots, so the first door to each pocket keeps its place.
    fn doors_of(&mut self, tile: u32, terrain: &Terrain) -> Doors {
        for number in 0..self.slot(tile).tile.border.len() as u32 {
            self.crossings(tile, number, terrain);
        }
        self.slot_mut(tile).crossings.shrink_to_fit();
        let slot = self.slot(tile);
        let mut by_pocket: Vec<_> = slot.tile.cells.iter().zip(0..).collect();
        by_pocket.sort_by_key(|(cell, _)| cell.pocket);
        let (mut all, mut starts) = (Vec::new(), vec![0]);
        for cells in by_pocket.chunk_by(|a, b| a.0.pocket == b.0.pocket) {
            let first = all.len();
            for &(cell, index) in cells {
                for (side, number) in cell.sides.iter().zip(0..) {
                    let (inner, across) = match side.beyond {
                        Beyond::Nothing => continue,
                        Beyond::Cell(to, facing) => (Some((CellId { tile, cell: to }, facing)), 0..0),
                        Beyond::Border(number) => {
                            (None, slot.known[number as usize].clone().unwrap_or_default())
                        }
                    };
                    let across = across.map(|at| slot.crossings[at as usize]).map(|it| (it.to, it.facing));
                    for (to, facing) in inner.into_iter().chain(across) {
                        let other = &self.slot(to.tile).tile.cells[to.cell as usize];
                        let facing = &other.sides[usize::from(facing)];
                        if facing.beyond == Beyond::Nothing || (to.tile, other.pocket) == (tile, cell.pocket)
                        {
                            continue;
                        }
                        if side.gated.is_empty() && facing.gated.is_empty() && other.region.is_none() {
                            add_plain_door(
                                &mut all,
                                first,
                                (to.tile, other.pocket),
                                side.width.min(facing.width),
                            );
                        } else {
                            all.push(Door::Guarded { cell: index, side: number });
                        }
                    }
                }
            }
            starts.push(all.len() as u32);
        }
        Doors { all: all.into(), starts: starts.into() }
    }

    /// Returns the ways out through the side with this `number` on a tile's border, among its slot's `crossings`.
    #[inline]
    pub fn crossings(&mut self, tile: u32, number: u32, terrain: &Terrain) -> Range<u32> {
        self.slot(tile).known[number as usize].clone().unwrap_or_else(|| {
            let found = self.find_crossings(tile, number, terrain);
            let slot = self.slot_mut(tile);
            let first = slot.crossings.len() as u32;
            slot.crossings.extend(found);
            slot.known[number as usize].insert(first..slot.crossings.len() as u32).clone()
        })
    }

    fn find_crossings(&mut self, tile: u32, number: u32, terrain: &Terrain) -> Vec<Crossing> {
        let own = &self.slot(tile).tile;
        let (cell, side) = own.border[number as usize];
        let [from, to] = own.ends(&own.cells[cell as usize], side.into());
        let axis = usize::from(from.x == to.x);
        // Less than any square, and more than any rounding.
        let hair = self.meshing.radius_class.radius;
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
            let [start, end] = other_tile.ends(&other_tile.cells[cell as usize], facing.into());
            let ends = [side.nearest(end), side.nearest(start)];
            let is_on_one_floor = || {
                let [here, there] = [(own_tile, own.cell), (other_tile, cell)].map(|(tile, cell)| {
                    tile.height_at(&tile.cells[cell as usize], ends[0].midpoint(ends[1]), terrain)
                });
                let band = terrain.ground.as_ref().map_or(0.0, |ground| ground.band);
                here.zip(there).is_some_and(|(here, there)| (here - there).abs() <= band)
            };
            if side.meets(Area::round([start, end]))
                && (ends[1] - ends[0]).dot((to - from).normalize()) > least
                && is_on_one_floor()
            {
                found.push(Crossing { to: CellId { tile: other, cell }, facing, ends });
            }
        }
    }
}

/// Of the doors from `first` on that lead to one pocket, only the widest matters.
fn add_plain_door(doors: &mut Vec<Door>, first: usize, to: (u32, u32), new_width: f32) {
    for door in &mut doors[first..] {
        if let Door::Plain { tile, pocket, width } = door
            && (*tile, *pocket) == to
        {
            *width = width.max(new_width);
            return;
        }
    }
    doors.push(Door::Plain { tile: to.0, pocket: to.1, width: new_width });
}
