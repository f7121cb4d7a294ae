//! Spreads over the mesh by whole pockets, and not by cells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::mesh::tile_slots::{CellId, Door};
use super::route_filter::{Exit, RouteFilter, Spot};

/// Coming to a tile is this much work.
const TILE_WORK: usize = 3;
/// Looking through this many doors is one unit of work.
const DOORS_FOR_EACH_WORK: usize = 4;

/// This is a tile's slot, and a pocket's number in it.
pub(super) type Pocket = (u32, u32);

/// Each entry has a bit for 64 pockets of one tile.
#[derive(Debug, Default)]
pub(super) struct PocketSet(FxHashMap<(u32, u32), u64>);

impl PocketSet {
    #[inline]
    pub fn contains(&self, (tile, pocket): Pocket) -> bool {
        self.0.get(&(tile, pocket / 64)).is_some_and(|bits| bits >> (pocket % 64) & 1 == 1)
    }

    /// Returns whether it is new.
    #[inline]
    pub fn insert(&mut self, (tile, pocket): Pocket) -> bool {
        let (bits, bit) = (self.0.entry((tile, pocket / 64)).or_default(), 1 << (pocket % 64));
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    pub fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(&key, bits)| *self.0.entry(key).or_default() |= bits);
    }

    /// Returns about how many tiles it has pockets in.
    pub fn tiles(&self) -> usize {
        self.0.len()
    }
}

impl RouteFilter<'_> {
    #[inline]
    pub fn pocket_of(&self, id: CellId) -> Pocket {
        (id.tile, self.cell(id).pocket)
    }
}

/// Spreads from one place, towards another first.
pub(super) struct Flood {
    pub origin: Spot,
    /// It finds the pockets that lead to its origin, and not those that this leads to.
    pub is_backwards: bool,
    pub seen: PocketSet,
    aim: DVec2,
    /// Each has the bits of a distance and then the order of finding, as slots do not repeat.
    waiting: BinaryHeap<Reverse<(u32, u32, Pocket)>>,
    found: u32,
    /// These are room to work in.
    in_tile: Vec<u32>,
    next: Vec<Pocket>,
    exits: Vec<Exit>,
}

impl Flood {
    pub fn new(filter: &RouteFilter, origin: Spot, aim: DVec2, is_backwards: bool) -> Self {
        let (pocket, mut seen) = (filter.pocket_of(origin.cell), PocketSet::default());
        seen.insert(pocket);
        let (waiting, (in_tile, next, exits)) = ([Reverse((0, 0, pocket))].into(), Default::default());
        Self { origin, is_backwards, seen, aim, waiting, found: 0, in_tile, next, exits }
    }

    pub fn is_exhausted(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Spreads over one more tile. Returns whether it has come to a new pocket that `is_sought`.
    pub fn spread(&mut self, filter: &mut RouteFilter, is_sought: impl Fn(Pocket) -> bool) -> bool {
        let Some(Reverse((.., (tile, first)))) = self.waiting.pop() else { return false };
        filter.come_to(tile);
        filter.tiles.find_doors(tile, filter.terrain);
        let (mut has_met, mut doors_tried) = (false, 0);
        self.in_tile.push(first);
        while let Some(pocket) = self.in_tile.pop() {
            doors_tried += self.list_next(filter, (tile, pocket));
            for next in self.next.drain(..).filter(|&next| self.seen.insert(next)) {
                has_met = has_met || is_sought(next);
                if next.0 == tile {
                    self.in_tile.push(next.1);
                } else {
                    let distance = filter.tile(next.0).square.padded(0.0).distance(self.aim) as f32;
                    self.found += 1;
                    self.waiting.push(Reverse((distance.to_bits(), self.found, next)));
                }
            }
        }
        filter.work += TILE_WORK + doors_tried / DOORS_FOR_EACH_WORK;
        has_met
    }

    /// Fills `next` with the pockets that the body can go on to. Returns the doors that it has tried.
    #[inline]
    fn list_next(&mut self, filter: &mut RouteFilter, (tile, pocket): Pocket) -> usize {
        let door = |filter: &RouteFilter, number| {
            filter.tiles.slot(tile).doors.as_ref()?.of(pocket).get(number).copied()
        };
        let mut tried = 0;
        while let Some(door) = door(filter, tried) {
            tried += 1;
            match door {
                Door::Plain { width, .. } if filter.is_too_narrow(width.into()) => {}
                Door::Plain { tile, pocket, .. } => self.next.push((tile, pocket)),
                Door::Guarded { cell, side } => {
                    filter.work += 1;
                    filter.add_exits(CellId { tile, cell }, side.into(), &mut self.exits);
                    self.next.extend(self.exits.drain(..).map(|exit| filter.pocket_of(exit.to)));
                }
            }
        }
        for jump in filter.jumps(tile).iter().flat_map(|jumps| jumps.iter()) {
            if filter.cell(jump.near.cell).pocket == pocket && filter.may_take(jump, self.is_backwards) {
                self.next.push(filter.pocket_of(jump.far.cell));
            }
        }
        tried
    }
}
