//! Finds the nearest place to a goal that a body can get to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::mesh::square::Square;
use super::mesh::tile::Cell;
use super::mesh::tiles::CellId;
use super::rooms::DeadEnds;
use super::route_filter::{RouteFilter, Spot};
use crate::space::Piece;

/// It gives up after trying this many cells.
const MOST_TRIED: usize = 20_000;
/// A place is moved into its cell by at most this share of the radius, so that it is on the open side of a wall.
const INSET_SHARE: f64 = 1.0 / 4.0;
/// A place is eased to this many radii from a wall, so that rounding leaves the body clear.
const WANTED_CLEARANCE: f64 = 1.02;

enum Candidate {
    Square(Square),
    /// This is a cell's nearest point.
    Place(Spot),
}

fn nearest_in(cell: &Cell, point: DVec2) -> DVec2 {
    let sides = [0, 1, 2].map(|side| cell.ends(side));
    if sides.iter().all(|[from, to]| (to - from).perp_dot(point - from) >= 0.0) {
        return point;
    }
    let on_sides = sides.map(|[from, to]| from.lerp(to, Piece::Edge { from, to }.share_nearest(point)));
    on_sides.into_iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(point)
}

pub(super) fn nearest_reachable<'p>(
    filter: &mut RouteFilter<'_, 'p>,
    dead_ends: &mut DeadEnds<'p>,
    start: Spot,
    goal: DVec3,
) -> Option<Spot> {
    // The bits of a distance, and an index into `candidates`.
    let (mut open, mut candidates) =
        (BinaryHeap::from([Reverse((0, 0))]), vec![Candidate::Square(Square::ROOT)]);
    for _ in 0..MOST_TRIED {
        let Reverse((_, index)) = open.pop()?;
        filter.work += 1;
        let found = match candidates[index] {
            Candidate::Square(square) => open_square(filter, square, goal),
            Candidate::Place(place) => {
                let is_open = filter.cost(place.cell).is_finite() && dead_ends.has_way(filter, start, place);
                let spot = is_open.then(|| stand_near(filter, place)).flatten();
                match spot.filter(|&spot| dead_ends.has_way(filter, start, spot)) {
                    Some(spot) => return Some(spot),
                    None => continue,
                }
            }
        };
        for (distance, candidate) in found {
            open.push(Reverse((distance.to_bits(), candidates.len())));
            candidates.push(candidate);
        }
    }
    None
}

/// Returns its quarters or its cells, each with its distance from `goal`.
fn open_square(filter: &mut RouteFilter, square: Square, goal: DVec3) -> Vec<(f64, Candidate)> {
    let Some(tile) = filter.tiles.tile_of_size(square.middle(), square.size, filter.terrain) else {
        let quarters = (0..4).map(|number| square.quarter(number));
        return quarters
            .map(|it| (it.padded(0.0).distance(goal.truncate()), Candidate::Square(it)))
            .collect();
    };
    let place = |(cell, index): (&Cell, u32)| {
        let near = nearest_in(cell, goal.truncate());
        let height =
            if filter.terrain.ground.is_some() { cell.height_at(near, filter.terrain)? } else { goal.z };
        let spot = Spot { point: near.extend(height), cell: CellId { tile, cell: index } };
        Some((spot.point.distance(goal), Candidate::Place(spot)))
    };
    let places: Vec<_> = filter.tile(tile).cells.iter().zip(0..).filter_map(place).collect();
    filter.work += places.len() / 4;
    places
}

/// `place` is on its cell's side, and so perhaps on a wall, or inside a circle.
fn stand_near(filter: &mut RouteFilter, place: Spot) -> Option<Spot> {
    let (radius, inward) =
        (filter.profile.radius, (filter.cell(place.cell).middle() - place.point).with_z(0.0));
    let inside = place.point + (inward / 2.0).clamp_length_max(radius * INSET_SHARE);
    let eased =
        filter.patch.ease(filter.terrain, inside, (radius, radius * WANTED_CLEARANCE), filter.profile.access);
    filter.spot(eased.point)
}
