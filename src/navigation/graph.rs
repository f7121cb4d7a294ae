//! Places where a body of one radius can stand, and the straight moves between them.
//!
//! The places are the middles of a lattice's cells, which cross open ground, and points along
//! each obstacle's outline, which thread any gap that the body fits. A place links to those in
//! the cells around it. Nothing is worked out until a search needs it, so a changed obstacle
//! costs no long frame.

use std::f64::consts::{FRAC_PI_8, PI, TAU};
use std::ops::Range;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::ground::Patch;
use crate::space::{Piece, Terrain};

/// A cell, and a place's number in it. Unlike an index, it does not depend on earlier searches.
pub(crate) type Key = (i32, i32, u32);

#[derive(Debug)]
pub(super) struct Place {
    pub point: DVec2,
    pub key: Key,
    links: Option<Range<u32>>,
}

#[derive(Debug)]
pub(super) struct Graph {
    pub radius: f64,
    /// Multiplies a search's estimate of the way left. Above 1 it tries far fewer places, and may
    /// find a way that much longer, of which smoothing wins most back.
    pub haste: f64,
    origin: DVec2,
    spacing: f64,
    last_cell: IVec2,
    pub places: Vec<Place>,
    cells: FxHashMap<IVec2, Range<u32>>,
    /// A place and the distance to it.
    links: Vec<(u32, f32)>,
    pub patch: Patch,
}

impl Graph {
    pub fn new(terrain: &Terrain, radius: f64) -> Self {
        let (origin, spacing, size) = if let Some(map) = &terrain.map {
            (DVec2::ZERO, 1.0, DVec2::new(map.columns as f64, map.rows() as f64))
        } else {
            let (min, max, pieces) = terrain.obstacles.spread();
            let size = max - min + 4.0 * radius;
            let spacing = (size.max_element() / (2.5 * (pieces as f64).sqrt()).max(24.0)).max(radius);
            (min - 2.0 * radius - spacing, spacing, size + 2.0 * spacing)
        };
        let last_cell = (size / spacing).ceil().as_ivec2() - 1;
        let (places, cells, links, patch) = Default::default();
        let haste = if terrain.map.is_none() && terrain.obstacles.spread().2 > 500 { 1.25 } else { 1.03 };
        Self { radius, haste, origin, spacing, last_cell, places, cells, links, patch }
    }

    /// Beyond the obstacles, the nearest cell at their rim.
    fn cell_of(&self, point: DVec2) -> IVec2 {
        ((point - self.origin) / self.spacing).floor().as_ivec2().clamp(IVec2::ZERO, self.last_cell)
    }

    fn middle(&self, cell: IVec2) -> DVec2 {
        self.origin + (cell.as_dvec2() + 0.5) * self.spacing
    }

    fn places_in(&mut self, terrain: &Terrain, cell: IVec2) -> Range<u32> {
        if let Some(known) = self.cells.get(&cell) {
            return known.clone();
        }
        let middle = self.middle(cell);
        let margin = 1e-3 * self.radius + 1e-6 * middle.abs().max_element().max(self.spacing).min(1e5);
        self.patch.gather(
            terrain,
            middle,
            self.spacing / 2.0 + 1.2 * self.radius + 2.0 * margin + self.spacing / 8.0,
        );
        let mut points = vec![middle];
        // A map's own gaps are a cell wide, so its middles thread them all.
        for part in
            self.patch.parts.iter().filter(|part| self.radius >= 0.5 || !Terrain::is_map_wall(part.key.0))
        {
            outline(part.piece, self.radius + margin, self.spacing, middle, &mut points);
        }
        let first = self.places.len();
        for point in points {
            let is_new = || {
                self.places[first..].iter().rev().take(16).all(|place| place.point.distance(point) > margin)
            };
            if self.cell_of(point) == cell
                && (point - middle).abs().max_element() <= self.spacing * 0.501
                && self.patch.clearance(point) >= self.radius
                && is_new()
                && !terrain.buries(point.extend(0.0))
            {
                self.places.push(Place {
                    point,
                    key: (cell.x, cell.y, (self.places.len() - first) as u32),
                    links: None,
                });
            }
        }
        self.cells.entry(cell).or_insert(first as u32..self.places.len() as u32).clone()
    }

    /// The places near `point` that a body there can go straight to, and the work that it took.
    pub fn reachable_from(&mut self, terrain: &Terrain, point: DVec2) -> (Vec<(u32, f32)>, usize) {
        let cell = self.cell_of(point);
        let mut candidates = Vec::new();
        for y in (cell.y - 1).max(0)..=(cell.y + 1).min(self.last_cell.y) {
            for x in (cell.x - 1).max(0)..=(cell.x + 1).min(self.last_cell.x) {
                candidates.extend(self.places_in(terrain, IVec2::new(x, y)));
            }
        }
        self.patch.gather(terrain, self.middle(cell), 1.5 * self.spacing + self.radius);
        let work = 16 + candidates.len() * (2 + self.patch.parts.len()) / 8;
        let link = |index: u32| {
            let other = self.places[index as usize].point;
            self.patch.is_clear(point, other, self.radius).then(|| (index, point.distance(other) as f32))
        };
        (candidates.into_iter().filter_map(link).collect(), work)
    }

    /// A place's links, and the work that it took to know them.
    pub fn links(&mut self, terrain: &Terrain, index: u32) -> (&[(u32, f32)], usize) {
        let mut work = 0;
        let range = self.places[index as usize].links.clone().unwrap_or_else(|| {
            let (first, links);
            (first, (links, work)) =
                (self.links.len(), self.reachable_from(terrain, self.places[index as usize].point));
            self.links.extend(links.into_iter().filter(|&(other, _)| other != index));
            self.places[index as usize].links.insert(first as u32..self.links.len() as u32).clone()
        });
        (&self.links[range.start as usize..range.end as usize], work + 1 + range.len() / 16)
    }

    pub fn link_count(&self) -> usize {
        self.links.len()
    }

    /// The places whose links are known. They decide what a search costs, so a save lists them.
    pub fn explored(&self) -> Vec<Key> {
        let mut keys: Vec<_> =
            self.places.iter().filter(|place| place.links.is_some()).map(|place| place.key).collect();
        keys.sort_unstable();
        keys
    }

    pub fn explore(&mut self, terrain: &Terrain, (x, y, number): Key) -> Option<()> {
        let cell = Some(IVec2::new(x, y)).filter(|&cell| cell == cell.clamp(IVec2::ZERO, self.last_cell))?;
        let index = self.places_in(terrain, cell).nth(number as usize)?;
        self.links(terrain, index);
        Some(())
    }
}

fn unit(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// Adds the corners of a polygon that stays `padding` from `piece`: at least those near `middle`.
fn outline(piece: Piece, padding: f64, spacing: f64, middle: DVec2, points: &mut Vec<DVec2>) {
    match piece {
        Piece::Ball { centre, radius } => {
            let reach = radius + padding;
            let snug = PI / (0.2 * padding / reach).sqrt();
            let count = ((TAU * reach / spacing).max(snug).clamp(8.0, 256.0) / 4.0).ceil() * 4.0;
            let reach = reach / libm::cos(PI / count);
            points.extend(
                (0..count as usize)
                    .map(|at| centre.truncate() + unit((at as f64 + 0.5) * TAU / count) * reach),
            );
        }
        Piece::Edge { from, to } => {
            let (along, length) = ((to - from).normalize_or(DVec2::X), from.distance(to));
            // Each end is capped with a flat side outwards, which is what faces a doorway.
            for turn in [-3.0, -1.0, 1.0, 3.0] {
                let out = along.rotate(unit(turn * FRAC_PI_8)) * (padding / libm::cos(FRAC_PI_8));
                points.extend([to + out, from - out]);
            }
            let strides = (length / (0.9 * spacing)).ceil().max(1.0);
            let abreast =
                ((middle - from).dot(along) / length.max(1e-30) * strides).round().clamp(0.0, strides);
            for stride in (-3..=3)
                .map(|shift| abreast + f64::from(shift))
                .filter(|stride| (0.0..=strides).contains(stride))
            {
                points.extend(
                    [padding, -padding].map(|side| from.lerp(to, stride / strides) + along.perp() * side),
                );
            }
        }
        Piece::Beyond { .. } => {}
    }
}
