//! Says whether there is any way at all, by flooding whole rooms and not cells.
//!
//! It floods from both ends in turn, so the answer costs no more than the smaller side. A walled-in body
//! costs next to nothing, however large the world.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::mesh::tile::Beyond;
use super::mesh::tiles::{CellId, Rooms};
use super::route_filter::{Profile, RouteFilter, Spot};

/// One tile keeps this many groupings.
const MOST_GROUPINGS: usize = 8;
const MOST_DEAD_ENDS: usize = 32;

/// A tile's slot, and a room's number in it.
type Room = (u32, u32);

impl RouteFilter<'_, '_> {
    fn rooms(&mut self, index: u32) -> Arc<Rooms> {
        let tile = self.tile(index);
        let gates = tile.gated.iter().map(|barrier| self.is_barred_by(tile, barrier));
        let regions = tile.regions.iter().map(|region| self.cost_of_region(region).is_infinite());
        let closed =
            (tile.widths.partition_point(|&width| self.is_too_narrow(width)), gates.chain(regions).collect());
        if let Some(known) = self.tiles.slot(index).rooms.iter().find(|rooms| rooms.closed == closed) {
            return known.clone();
        }
        let rooms = Arc::new(self.group_cells(index, closed));
        let kept = &mut self.tiles.slot_mut(index).rooms;
        kept.truncate(MOST_GROUPINGS - 1);
        kept.insert(0, rooms.clone());
        rooms
    }

    fn group_cells(&mut self, tile: u32, closed: (usize, Vec<bool>)) -> Rooms {
        let count = self.tile(tile).cells.len();
        let mut rooms = Rooms { closed, of_cell: vec![u32::MAX; count], doors: Vec::new() };
        for first in 0..count as u32 {
            let (room, mut doors, mut waiting) = (rooms.doors.len() as u32, Vec::new(), vec![first]);
            if rooms.of_cell[first as usize] != u32::MAX {
                continue;
            }
            rooms.of_cell[first as usize] = room;
            while let Some(id) =
                waiting.pop().map(|cell| CellId { tile, cell }).filter(|&id| self.cost(id).is_finite())
            {
                let mut exits = Vec::new();
                for side in 0..3 {
                    match self.cell(id).sides[side].beyond {
                        Beyond::Border(number) => doors.push(number),
                        _ => self.add_exits(id, side, &mut exits),
                    }
                }
                for exit in exits {
                    if rooms.of_cell[exit.to.cell as usize] == u32::MAX {
                        rooms.of_cell[exit.to.cell as usize] = room;
                        waiting.push(exit.to.cell);
                    }
                }
            }
            rooms.doors.push(doors);
        }
        rooms
    }

    fn room_of(&mut self, id: CellId) -> Room {
        (id.tile, self.rooms(id.tile).of_cell[id.cell as usize])
    }

    /// Returns the rooms that one leads to, or else, `backwards`, that lead to it. Some come more than once.
    fn next_rooms(&mut self, (tile, room): Room, backwards: bool) -> Vec<Room> {
        let (rooms, mut exits) = (self.rooms(tile), Vec::new());
        for &door in &rooms.doors[room as usize] {
            let (cell, side) = self.tile(tile).border[door as usize];
            self.add_exits(CellId { tile, cell }, side.into(), &mut exits);
        }
        let mut cells: Vec<_> = exits.iter().map(|exit| exit.to).collect();
        for jump in self.jumps(tile).iter().flat_map(|jumps| jumps.iter()) {
            if rooms.of_cell[jump.near.cell.cell as usize] == room && self.may_take(jump, backwards) {
                cells.push(jump.far.cell);
            }
        }
        self.work += 1 + cells.len() / 4;
        cells.into_iter().map(|cell| self.room_of(cell)).collect()
    }
}

/// Spreads from one end, towards the other first.
struct Flood {
    backwards: bool,
    aim: DVec2,
    seen: FxHashSet<Room>,
    /// The bits of a distance, then the order of finding, as slots do not repeat.
    waiting: BinaryHeap<Reverse<(u64, usize, Room)>>,
}

impl Flood {
    fn new(room: Room, aim: Spot, backwards: bool) -> Self {
        let (seen, waiting) = (FxHashSet::from_iter([room]), [Reverse((0, 0, room))].into());
        Self { backwards, aim: aim.point.truncate(), seen, waiting }
    }

    /// Opens one more room. It has the answer once it has met `other`, or has nowhere left to go.
    fn spread(&mut self, filter: &mut RouteFilter, other: &Self) -> Option<bool> {
        let Some(Reverse((.., room))) = self.waiting.pop() else { return Some(false) };
        for next in filter.next_rooms(room, self.backwards) {
            if other.seen.contains(&next) {
                return Some(true);
            }
            if self.seen.insert(next) {
                let distance = filter.tile(next.0).square.padded(0.0).distance(self.aim);
                self.waiting.push(Reverse((distance.to_bits(), self.seen.len(), next)));
            }
        }
        None
    }
}

/// The floods that ran out in this step, so that many bodies behind one wall cost one flood.
#[derive(Default)]
pub(super) struct DeadEnds<'p>(Vec<(Profile<'p>, Flood)>);

impl<'p> DeadEnds<'p> {
    pub fn has_way(&mut self, filter: &mut RouteFilter<'_, 'p>, start: Spot, goal: Spot) -> bool {
        let rooms = [start, goal].map(|spot| filter.room_of(spot.cell));
        if rooms[0] == rooms[1] {
            return true;
        }
        let parts_them = |flood: &Flood| {
            let inside = usize::from(flood.backwards);
            flood.seen.contains(&rooms[inside]) && !flood.seen.contains(&rooms[1 - inside])
        };
        if self.0.iter().any(|(profile, flood)| parts_them(flood) && *profile == filter.profile) {
            return false;
        }
        let (mut one, mut other) = (Flood::new(rooms[0], goal, false), Flood::new(rooms[1], start, true));
        loop {
            match one.spread(filter, &other) {
                None => std::mem::swap(&mut one, &mut other),
                Some(true) => return true,
                Some(false) => {
                    self.0.truncate(MOST_DEAD_ENDS - 1);
                    self.0.insert(0, (filter.profile.clone(), one));
                    return false;
                }
            }
        }
    }
}
