//! Makes a field: Dijkstra's search over beams, which keeps each that is the best at some corner of its triangle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::beam::{Beam, Pivot};
use super::raster::Raster;
use super::route_field::RouteField;
use crate::navigation::mesh::tile::{OPEN, TileCorner};
use crate::navigation::mesh::tile_slots::CellId;
use crate::navigation::patch::comfort;
use crate::navigation::route_filter::{Exit, Portal, RouteFilter, Spot};
use crate::space::Sweeper;

/// A field reaches at most this many metres. Further out, single precision would be too coarse.
const FURTHEST: f32 = 500.0;
/// A beam must shorten a way by this share of the radius. Less would keep many that differ only by rounding.
const LEAST_GAIN_SHARE: f32 = 1.0 / 64.0;

/// A body keeps this share of a route's comfort from a corner. It follows the curve, so it needs less.
const COMFORT_SHARE: f32 = 0.6;
/// In a narrow place it keeps only this share of the spare width from each side, which leaves it room to swing.
const SPARE_SHARE: f32 = 0.1;

/// A beam that is about to enter a cell by this side.
#[derive(Clone, Copy)]
struct Arrival {
    beam: Beam,
    cell: CellId,
    side: Option<u8>,
}

/// These are the buffers that charting reuses.
#[derive(Default)]
pub(in crate::navigation) struct Charter {
    arrivals: Vec<Arrival>,
    /// Each has the bits of an arrival's least length, and then its index.
    open: BinaryHeap<Reverse<u64>>,
    triangle_of: FxHashMap<CellId, u32>,
    /// These are the shortest ways so far from each triangle's corners.
    lengths: Vec<[f32; 3]>,
    exits: Vec<Exit>,
    sweeper: Sweeper,
}

/// Returns the left and right ends of a portal, measured from `origin`. `corners` are those of the cell that it leaves.
#[inline]
fn pivots(portal: &Portal, corners: &[TileCorner; 3], origin: DVec2, radius: f32) -> [Pivot; 2] {
    let (ends, is_open) = ([portal.left, portal.right], portal.berths.map(|berth| berth == OPEN));
    let bulge = |end: usize| corners.iter().find(|it| it.point == ends[end]).map_or(0.0, |it| it.bulge);
    let [left, right] = ends.map(|end| (end - origin).as_vec2());
    let needs = [0, 1].map(|end| if is_open[end] { 0.0 } else { radius + portal.berths[end] + bulge(end) });
    let width = if is_open == [false; 2] { left.distance(right) } else { f32::INFINITY };
    let extra =
        (comfort(radius.into()) as f32 * COMFORT_SHARE).min(SPARE_SHARE * (width - needs[0] - needs[1]));
    // A bulge is the most that it can be, so a gap that the body fits may seem too narrow.
    let share = (width / (needs[0] + needs[1])).min(1.0);
    let rooms = [0, 1].map(|end| if is_open[end] { 0.0 } else { needs[end] * share + extra.max(0.0) });
    [Pivot { point: left, room: -rooms[0] }, Pivot { point: right, room: rooms[1] }]
}

impl Charter {
    /// Returns the field of `goal`, as far as `most_work` goes. Each beam that it tries is one unit.
    pub fn chart(&mut self, filter: &mut RouteFilter, goal: Vec3, most_work: usize) -> RouteField {
        let mut field = RouteField { goal, reach: -1.0, ..RouteField::default() };
        let Some((end, depth)) = self.find_end(filter, goal) else { return field };
        (field.end, field.depth) = (end.point.truncate().as_vec2(), depth);
        self.arrivals.clear();
        self.open.clear();
        self.triangle_of.clear();
        self.lengths.clear();
        self.add(Arrival { beam: Beam::default(), cell: end.cell, side: None });
        let (mut walls, mut reach) = ([Vec2::ZERO; 2], FURTHEST);
        while let Some(Reverse(key)) = self.open.pop() {
            let least = f32::from_bits((key >> 32) as u32);
            if filter.work >= most_work || least > FURTHEST {
                reach = least.min(FURTHEST);
                break;
            }
            filter.work += 1;
            self.enter(&mut field, filter, key as u32 as usize, &mut walls);
        }
        if !field.beams.is_empty() {
            (field.raster, field.reach) = (Raster::new(&field.triangles, walls), reach);
        }
        field
    }

    /// Returns where the ways end, and how deep the goal is buried.
    fn find_end(&mut self, filter: &mut RouteFilter, goal: Vec3) -> Option<(Spot, f32)> {
        let goal = goal.with_z(0.0);
        if let Some(spot) = filter.spot(goal.as_dvec3()) {
            return Some((spot, 0.0));
        }
        let outside =
            self.sweeper.put_outside(filter.terrain, goal, filter.profile.radius as f32, filter.access)?;
        Some((filter.spot(outside.as_dvec3())?, outside.distance(goal)))
    }

    #[inline]
    fn add(&mut self, arrival: Arrival) {
        let least = arrival.beam.least_length();
        self.open.push(Reverse(u64::from(least.to_bits()) << 32 | self.arrivals.len() as u64));
        self.arrivals.push(arrival);
    }

    /// Keeps an arrival that is of use, and passes it on. `walls` grows to be the box round the walls that it meets.
    #[inline]
    fn enter(
        &mut self,
        field: &mut RouteField,
        filter: &mut RouteFilter,
        arrival: usize,
        walls: &mut [Vec2; 2],
    ) {
        let (Arrival { beam, cell, side }, origin) = (self.arrivals[arrival], field.end.as_dvec2());
        let (count, index) = (field.triangles.len() as u32, field.beams.len() as u32);
        let triangle = *self.triangle_of.entry(cell).or_insert(count) as usize;
        let is_new = triangle == count as usize;
        let corners = filter.cell(cell).corners.map(|corner| filter.tile(cell.tile).corners[corner as usize]);
        if is_new {
            filter.come_to(cell.tile);
            let points = corners.map(|corner| (corner.point - origin).as_vec2());
            for (point, _) in points.into_iter().zip(corners).filter(|(_, corner)| corner.berth != OPEN) {
                *walls = [walls[0].min(point), walls[1].max(point)];
            }
            field.triangles.push(points);
            field.newest.push(index);
            self.lengths.push([f32::INFINITY; 3]);
        }
        let (radius, known) = (filter.profile.radius, &mut self.lengths[triangle]);
        let lengths = field.triangles[triangle].map(|corner| beam.length_from(corner));
        let least_gain = LEAST_GAIN_SHARE * radius as f32;
        let is_best = [0, 1, 2].map(|corner| lengths[corner] + least_gain < known[corner]);
        if !is_new && is_best == [false; 3] {
            return;
        }
        *known = [0, 1, 2].map(|corner| known[corner].min(lengths[corner]));
        let before = std::mem::replace(&mut field.newest[triangle], index);
        field.beams.push((beam, (!is_new).then_some(before)));
        let mut exits = std::mem::take(&mut self.exits);
        for exit in
            (0..3).filter(|&exit| side != Some(exit as u8) && (is_best[exit] || is_best[(exit + 1) % 3]))
        {
            filter.add_exits(cell, exit, &mut exits);
        }
        for Exit { to, facing, portal, .. } in exits.drain(..) {
            let beam = beam.through(index, pivots(&portal, &corners, origin, radius as f32));
            self.add(Arrival { beam, cell: to, side: Some(facing) });
        }
        self.exits = exits;
    }
}
