//! Finds the nearest place to a goal that a body can get to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::mesh::square::Square;
use super::mesh::tile_slots::CellId;
use super::reach::{DeadEnds, Reach};
use super::route_filter::{RouteFilter, Spot};
use crate::space::Piece;

/// A place is moved into its cell by at most this share of the radius, so that it is on the open side of a wall.
const INSET_SHARE: f64 = 1.0 / 4.0;
/// A place is eased to this many radii from a wall, so that rounding leaves the body clear.
const WANTED_CLEARANCE: f64 = 1.02;
/// Finding a square in the tree is this much work.
const SQUARE_WORK: usize = 3;

enum Candidate {
    Square(Square),
    /// This is a cell's nearest point.
    Place(Spot),
}

/// What is being asked of the flood.
enum Question {
    /// Can the body get to this pocket of this tile? The later ones come next.
    Pocket(u32, u32),
    /// Can it get to this place, where it has room to stand?
    Spot(Spot),
}

/// Tries the ground in order of its distance from the goal.
pub(super) struct Approach {
    pub reach: Reach,
    goal: DVec3,
    /// Each has the bits of a distance, and an index into `candidates`.
    open: BinaryHeap<Reverse<(u64, usize)>>,
    candidates: Vec<Candidate>,
    question: Option<Question>,
}

impl Approach {
    pub fn new(filter: &mut RouteFilter, start: Spot, goal: DVec3) -> Self {
        let (open, candidates) = ([Reverse((0, 0))].into(), vec![Candidate::Square(Square::ROOT)]);
        Self { reach: Reach::new(filter, start, goal, false), goal, open, candidates, question: None }
    }

    /// Does a little more. The answer, once there is one, is `None` if the body has nowhere to stand.
    pub fn advance(&mut self, filter: &mut RouteFilter, dead_ends: &mut DeadEnds) -> Option<Option<Spot>> {
        filter.work += 1;
        match self.question {
            Some(Question::Pocket(tile, pocket)) => self.try_pockets(filter, dead_ends, tile, pocket),
            Some(Question::Spot(spot)) if self.reach.advance(filter, dead_ends, spot)? => {
                return Some(Some(spot));
            }
            Some(Question::Spot(_)) => self.question = None,
            None => {
                let Some(Reverse((_, index))) = self.open.pop() else { return Some(None) };
                match self.candidates[index] {
                    Candidate::Square(square) => self.open_square(filter, square),
                    Candidate::Place(place) => self.question = stand_near(filter, place).map(Question::Spot),
                }
            }
        }
        None
    }

    fn add(&mut self, distance: f64, candidate: Candidate) {
        self.open.push(Reverse((distance.to_bits(), self.candidates.len())));
        self.candidates.push(candidate);
    }

    fn open_square(&mut self, filter: &mut RouteFilter, square: Square) {
        filter.work += SQUARE_WORK;
        if let Some(tile) = filter.tiles.tile_of_size(square.middle(), square.size, filter.terrain) {
            filter.come_to(tile);
            self.question = Some(Question::Pocket(tile, 0));
            return;
        }
        for quarter in (0..4).map(|number| square.quarter(number)) {
            self.add(quarter.padded(0.0).distance(self.goal.truncate()), Candidate::Square(quarter));
        }
    }

    /// Goes through a tile's pockets from `first`, until one needs flooding. It adds the places of those that are in reach.
    fn try_pockets(&mut self, filter: &mut RouteFilter, dead_ends: &mut DeadEnds, tile: u32, first: u32) {
        for pocket in first..filter.tile(tile).pockets.len() as u32 {
            filter.work += pocket as usize % 2;
            let answer =
                (pocket > first).then(|| self.reach.known(filter, dead_ends, (tile, pocket))).flatten();
            let answer = answer.or_else(|| {
                let cell = CellId { tile, cell: filter.tile(tile).pockets[pocket as usize] };
                let spot = Spot { point: filter.tile(tile).middle(filter.cell(cell)), cell };
                if filter.cost(cell).is_finite() {
                    self.reach.advance(filter, dead_ends, spot)
                } else {
                    Some(false)
                }
            });
            match answer {
                Some(true) => self.add_places(filter, tile, pocket),
                Some(false) => {}
                None => return self.question = Some(Question::Pocket(tile, pocket)),
            }
        }
        self.question = None;
    }

    fn add_places(&mut self, filter: &mut RouteFilter, slot: u32, pocket: u32) {
        let (tile, goal, before) = (filter.tile(slot), self.goal, self.candidates.len());
        for (cell, index) in tile.cells.iter().zip(0..).filter(|(cell, _)| cell.pocket == pocket) {
            let near = nearest_in([0, 1, 2].map(|side| tile.ends(cell, side)), goal.truncate());
            let Some(height) = tile.height_at(cell, near, filter.terrain) else { continue };
            let spot = Spot { point: near.extend(height), cell: CellId { tile: slot, cell: index } };
            self.add(spot.point.distance(goal), Candidate::Place(spot));
        }
        filter.work += 1 + self.candidates.len() - before;
    }
}

fn nearest_in(sides: [[DVec2; 2]; 3], point: DVec2) -> DVec2 {
    if sides.iter().all(|[from, to]| (to - from).perp_dot(point - from) >= 0.0) {
        return point;
    }
    let on_sides = sides.map(|[from, to]| from.lerp(to, Piece::Edge { from, to }.share_nearest(point)));
    on_sides.into_iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
}

/// `place` is on its cell's side, and so perhaps on a wall, or inside a circle.
fn stand_near(filter: &mut RouteFilter, place: Spot) -> Option<Spot> {
    let (radius, inward) = (
        filter.profile.radius,
        (filter.tile(place.cell.tile).middle(filter.cell(place.cell)) - place.point).with_z(0.0),
    );
    let inside = place.point + (inward / 2.0).clamp_length_max(radius * INSET_SHARE);
    let eased = filter.patch.ease(filter.terrain, inside, (radius, radius * WANTED_CLEARANCE), filter.access);
    filter.spot(eased.point)
}
