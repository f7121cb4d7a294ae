//! Takes a body out of what it was put inside, and never through a wall.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3, IVec2, Vec3};
use rustc_hash::FxHashSet;

use super::sweep::{LEAST_RADIUS, Sweeper, skin};
use crate::space::{GroundAccess, Obstacle, ObstacleId, Part, Piece, Terrain};

/// How far, in radii, a body that only overlaps something may be moved. One that has outgrown a
/// corridor stays in it.
const NUDGE: f64 = 4.0;
/// Places tried by the search that goes round corners.
const MOST_PLACES: usize = 4000;
/// Finding open ground to start from is as much work as this many looks at the walls.
const SETTING_OUT_WORK: usize = 8;

struct Escape<'a> {
    sweeper: &'a mut Sweeper,
    terrain: &'a Terrain,
    access: GroundAccess<'a>,
    radius: f64,
    /// The obstacles that its middle is in.
    around: Vec<ObstacleId>,
    /// As a last resort it may pass through other filled shapes too.
    crosses_fillings: bool,
}

impl Sweeper {
    pub fn fits(&mut self, terrain: &Terrain, position: Vec3, radius: f32, access: GroundAccess) -> bool {
        self.is_free(terrain, position.as_dvec3(), f64::from(radius).max(LEAST_RADIUS), access)
    }

    /// Returns a free place near `position`, if the body overlaps something there and has anywhere to go.
    pub fn put_outside(
        &mut self,
        terrain: &Terrain,
        position: Vec3,
        radius: f32,
        access: GroundAccess,
    ) -> Option<Vec3> {
        let (given, radius) = (position.as_dvec3(), f64::from(radius).max(LEAST_RADIUS));
        if self.is_free(terrain, given, radius, access) {
            return None;
        }
        self.work += SETTING_OUT_WORK;
        let start = onto_open_ground(terrain, given, radius)?;
        let around = terrain.obstacles_around(start, access);
        let mut escape = Escape { sweeper: self, terrain, access, radius, around, crosses_fillings: false };
        escape.find(start).or((start != given).then(|| start.as_vec3()))
    }
}

/// Inside solid bounds, out of a map's blocked cells and on a level's ground, which have no far side.
fn onto_open_ground(terrain: &Terrain, mut point: DVec3, radius: f64) -> Option<DVec3> {
    for side in terrain.sides() {
        let gap = side.gap(point);
        if gap.distance <= 0.0 {
            point += gap.normal * (radius.min(0.01) + skin(point) - gap.distance);
        }
    }
    if terrain.map.as_ref().is_some_and(|map| map.blocks(point.truncate())) {
        point = terrain.nearest_free_cell(point.truncate())?.extend(point.z);
    }
    terrain.ground.as_ref().map_or(Some(point), |ground| ground.nearest(point))
}

impl Escape<'_> {
    fn find(&mut self, start: DVec3) -> Option<Vec3> {
        let obstacles = self.terrain.obstacles.shapes();
        let widths = self.around.iter().map(|id| 2.0 * f64::from(obstacles[id].extent().1));
        let reach = widths.fold(0.0, f64::max) + NUDGE * self.radius;
        let found =
            self.ease(start, self.through_nearest_side(start)).or_else(|| self.in_rings(start, reach));
        if found.is_some() || self.around.is_empty() {
            return found;
        }
        self.round_corners(start, reach).or_else(|| {
            self.crosses_fillings = true;
            self.in_rings(start, 1e4 * reach)
        })
    }

    /// Just outside a polygon that it is in.
    fn through_nearest_side(&self, point: DVec3) -> DVec3 {
        let shapes = self.around.iter().map(|id| &self.terrain.obstacles.shapes()[id]);
        let polygon = shapes.filter(|shape| matches!(shape, Obstacle::Polygon { .. })).take(1);
        let gaps = polygon.flat_map(|shape| shape.pieces(self.terrain.space)).map(|side| side.gap(point));
        let nearest = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance));
        nearest.map_or(point, |gap| point - gap.normal * (gap.distance + skin(point)))
    }

    /// Returns where its middle ends up if it goes straight towards `to`, unless something is in the way.
    fn go(&mut self, from: DVec3, to: DVec3) -> Option<DVec3> {
        self.sweeper.work += 1;
        let is_filled = |part: &Part| match self.terrain.obstacles.shapes().get(&part.key.0) {
            Some(Obstacle::Polygon { points }) => points.len() > 2,
            _ => matches!(part.piece, Piece::Ball { .. }),
        };
        let counts =
            |part: &Part| !(self.around.contains(&part.key.0) || (self.crosses_fillings && is_filled(part)));
        let is_blocked = self.terrain.is_crossed(from, to, self.access, counts);
        if is_blocked { None } else { self.terrain.follow_ground(from, to) }
    }

    /// Pushes it from `guess` off whatever it touches, if it can get there from `from`.
    fn ease(&mut self, from: DVec3, guess: DVec3) -> Option<Vec3> {
        let mut point = self.go(from, guess)?;
        for _ in 0..12 {
            let place = point.as_vec3();
            if self.sweeper.is_free(self.terrain, place.as_dvec3(), self.radius, self.access) {
                return Some(place);
            }
            let gap = self.sweeper.nearest(self.terrain.space.confine_exact(point))?;
            point =
                self.go(point, point + gap.normal * ((self.radius - gap.distance).max(0.0) + skin(point)))?;
        }
        None
    }

    fn in_rings(&mut self, start: DVec3, reach: f64) -> Option<Vec3> {
        let rings = std::iter::successors(Some(self.radius.max(reach * 1e-5)), |ring| Some(ring * 1.25));
        rings.take_while(|&ring| ring <= reach * 1.25).find_map(|ring| {
            (0..24).find_map(|turn| {
                let (sin, cos) = libm::sincos(f64::from(turn) * TAU / 24.0);
                let place = start + DVec3::new(cos, sin, 0.0) * ring;
                self.sweeper.work += 1;
                let is_open = !self.terrain.buries(place, self.access);
                is_open.then(|| self.ease(start, place)).flatten()
            })
        })
    }

    /// Spreads over a lattice, for a body in a bent passage that has been filled.
    fn round_corners(&mut self, start: DVec3, reach: f64) -> Option<Vec3> {
        let spacing = self.radius.max(reach / 200.0);
        let (mut waiting, mut seen) = (VecDeque::from([(IVec2::ZERO, start)]), FxHashSet::default());
        while let Some((cell, point)) = waiting.pop_front().filter(|_| seen.len() < MOST_PLACES) {
            let is_open = !self.terrain.buries(point, self.access);
            if let Some(free) = is_open.then(|| self.ease(point, point)).flatten() {
                return Some(free);
            }
            for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step) {
                let place: DVec2 = start.truncate() + next.as_dvec2() * spacing;
                if let Some(place) =
                    (!seen.contains(&next)).then(|| self.go(point, place.extend(point.z))).flatten()
                {
                    seen.insert(next);
                    waiting.push_back((next, place));
                }
            }
        }
        None
    }
}
