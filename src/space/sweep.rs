//! Moves bodies without letting them into or through anything solid.

use glam::{DVec2, DVec3, Vec3};

use super::obstacles::Part;
use super::piece::Gap;
use super::{Piece, Terrain};

/// Even a point has some size, or it could rest exactly on a wall, on neither side.
const LEAST_RADIUS: f64 = 1e-4;

/// How often a body may slide onto a new surface in one move.
const SLIDES: usize = 4;

/// The gap left between a body and what it touches: more than rounding to `f32` can close.
fn skin(point: DVec3) -> f64 {
    2e-5 + point.abs().max_element() * 2e-7
}

/// Where a move ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moved {
    pub position: Vec3,
    /// The velocity given, less what went into a surface.
    pub velocity: Vec3,
    pub corrected: bool,
}

/// Holds the buffers that moves reuse.
#[derive(Debug, Default)]
pub(crate) struct Sweeper {
    parts: Vec<Part>,
    pieces: Vec<Piece>,
}

impl Sweeper {
    fn gather(&mut self, terrain: &Terrain, point: DVec3, reach: f64) {
        terrain.obstacles.near(point, reach, &mut self.parts);
        self.pieces.clear();
        self.pieces.extend(self.parts.iter().map(|part| part.piece));
        self.pieces.extend(terrain.sides().filter(|side| side.gap(point).distance <= reach));
    }

    fn nearest(&self, point: DVec3) -> Option<Gap> {
        self.pieces.iter().map(|piece| piece.gap(point)).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn clearance(&self, point: DVec3) -> f64 {
        self.nearest(point).map_or(f64::INFINITY, |gap| gap.distance)
    }

    /// Moves a body that is outside every obstacle by `motion`, sliding along what it meets.
    pub fn sweep(
        &mut self,
        terrain: &Terrain,
        from: Vec3,
        motion: Vec3,
        velocity: Vec3,
        radius: f32,
    ) -> Moved {
        let (start, mut left) = (from.as_dvec3(), motion.as_dvec3());
        let radius = f64::from(radius).max(LEAST_RADIUS);
        let padding = radius + skin(start.abs() + left.abs());
        self.gather(terrain, start, left.length() + 2.0 * padding);
        if self.pieces.is_empty() {
            return Moved { position: from + motion, velocity, corrected: false };
        }

        let (mut at, mut kept) = (start, velocity.as_dvec3());
        let mut touching: Option<DVec3> = None;
        for _ in 0..SLIDES {
            let hits = self.pieces.iter().filter_map(|piece| piece.hit(at, left, padding));
            let Some((share, normal)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                at += left;
                break;
            };
            at += left * share;
            let still_touching = touching.filter(|_| share < 1e-6);
            left = slide(left * (1.0 - share), normal, still_touching);
            kept = slide(kept, normal, still_touching);
            touching = Some(normal);
        }
        if let Some(gap) = self.nearest(at).filter(|gap| gap.distance < radius.midpoint(padding)) {
            // Rounding wears the skin away over a long slide.
            let eased = at + gap.normal * (padding - gap.distance).min(padding - radius);
            // A body that exactly fits a gap has no room for one.
            if self.clearance(eased) > gap.distance {
                at = eased;
            }
        }

        let position =
            if touching.is_some() || at != start + motion.as_dvec3() { at.as_vec3() } else { from + motion };
        if self.clearance(position.as_dvec3()) < radius.min(self.clearance(start)) {
            return Moved { position: from, velocity: Vec3::ZERO, corrected: true };
        }
        Moved { position, velocity: kept.as_vec3(), corrected: touching.is_some() }
    }

    /// A free place near `position`, if the body overlaps something there and has anywhere to go.
    pub fn put_outside(&mut self, terrain: &Terrain, position: Vec3, radius: f32) -> Option<Vec3> {
        let (start, radius) = (position.as_dvec3(), f64::from(radius).max(LEAST_RADIUS));
        if self.is_free(terrain, start, radius) {
            return None;
        }
        let surface = self.unbury(terrain, start);
        if let Some(free) = self.ease_out(terrain, surface, radius) {
            return Some(free);
        }
        // Wedged between obstacles: look round in widening rings.
        let mut distance = radius.max(0.05);
        for _ in 0..48 {
            for turn in 0..24 {
                let (sin, cos) = libm::sincos(f64::from(turn) * std::f64::consts::TAU / 24.0);
                let place = (surface + DVec3::new(cos, sin, 0.0) * distance).as_vec3();
                if self.is_free(terrain, place.as_dvec3(), radius) {
                    return Some(place);
                }
            }
            distance *= 1.25;
        }
        None
    }

    pub fn pieces_tried(&self) -> usize {
        self.pieces.len()
    }

    pub fn is_free(&mut self, terrain: &Terrain, point: DVec3, radius: f64) -> bool {
        self.gather(terrain, point, radius);
        // A body placed exactly against a wall is not inside it.
        self.clearance(point) >= radius * (1.0 - 1e-6) && !terrain.buries(point)
    }

    /// Takes a point out of the polygon or the blocked cell that it is in.
    fn unbury(&self, terrain: &Terrain, point: DVec3) -> DVec3 {
        let ground: DVec2 = point.truncate();
        if let Some(map) = terrain.map.as_ref().filter(|map| map.blocks(ground)) {
            return map.nearest_free(ground).map_or(point, |free| free.extend(point.z));
        }
        let edges = terrain.obstacles.polygon_at(ground).map(|polygon| polygon.pieces(terrain.space));
        let nearest = edges
            .iter()
            .flatten()
            .map(|edge| edge.gap(point))
            .min_by(|a, b| a.distance.total_cmp(&b.distance));
        nearest.map_or(point, |gap| point - gap.normal * (gap.distance + skin(point)))
    }

    fn ease_out(&mut self, terrain: &Terrain, mut point: DVec3, radius: f64) -> Option<Vec3> {
        for _ in 0..12 {
            let place = point.as_vec3();
            if self.is_free(terrain, place.as_dvec3(), radius) {
                return Some(place);
            }
            let gap = self.nearest(point)?;
            point += gap.normal * (radius - gap.distance).max(0.0);
            point += gap.normal * skin(point);
        }
        None
    }
}

/// What is left of `vector` against a surface, and against the one it was already touching.
fn slide(vector: DVec3, normal: DVec3, touching: Option<DVec3>) -> DVec3 {
    let slid = vector - normal * vector.dot(normal).min(0.0);
    match touching {
        Some(other) if slid.dot(other) < 0.0 => {
            let crease = normal.cross(other).normalize_or_zero();
            crease * vector.dot(crease)
        }
        _ => slid,
    }
}
