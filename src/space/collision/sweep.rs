//! Moves bodies without letting them into or through anything solid.

use glam::{DVec3, Vec3};

use super::obstacles::Part;
use super::piece::Gap;
use crate::space::{GroundAccess, Piece, Terrain};

/// Even a point has some size, or it could rest exactly on a wall, on neither side.
pub(super) const LEAST_RADIUS: f64 = 1e-4;

/// How often a body may slide onto a new surface in one move.
const SLIDES: usize = 4;

/// On a level a move is made in hops of this length, as which walls count depends on the floor.
const HOP: f32 = 1.0;
const MOST_HOPS: f32 = 1000.0;

/// The gap left between a body and what it touches: more than rounding to `f32` can close.
pub(in crate::space) fn skin(point: DVec3) -> f64 {
    2e-5 + point.abs().max_element() * 2e-7
}

/// Returns the radius that a body goes by, with its middle `clearance` from the nearest surface. One that has outgrown
/// its place would otherwise catch on every joint of the walls.
pub(crate) fn squeezed(radius: f64, clearance: f64) -> f64 {
    if clearance < 0.98 * radius { (0.7 * clearance).max(LEAST_RADIUS) } else { radius }
}

/// This is where a move ended.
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
    fn gather(&mut self, terrain: &Terrain, point: DVec3, reach: f64, access: GroundAccess) {
        terrain.parts_near(point, reach, access, &mut self.parts);
        self.pieces.clear();
        self.pieces.extend(self.parts.iter().map(|part| part.piece));
        self.pieces.extend(terrain.sides().filter(|side| side.gap(point).distance <= reach));
    }

    pub(in crate::space) fn nearest(&self, point: DVec3) -> Option<Gap> {
        self.pieces.iter().map(|piece| piece.gap(point)).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn clearance(&self, point: DVec3) -> f64 {
        self.nearest(point).map_or(f64::INFINITY, |gap| gap.distance)
    }

    /// Moves a body that is outside every obstacle by `motion`, sliding along what it meets. It asks for
    /// the body's `access` only if something is near.
    #[inline]
    pub fn sweep<'a>(
        &mut self,
        terrain: &Terrain,
        from: Vec3,
        motion: Vec3,
        velocity: Vec3,
        (radius, access): (f32, impl FnOnce() -> GroundAccess<'a>),
    ) -> Moved {
        let radius = f64::from(radius).max(LEAST_RADIUS);
        let (start, end) = (from.as_dvec3(), (from + motion).as_dvec3());
        if terrain.is_plainly_open(start, end, 2.0 * (radius + skin(start.abs() + end.abs()))) {
            return Moved { position: terrain.space.confine(from) + motion, velocity, corrected: false };
        }
        self.sweep_among_obstacles(terrain, from, motion, velocity, (radius, access()))
    }

    fn sweep_among_obstacles(
        &mut self,
        terrain: &Terrain,
        from: Vec3,
        motion: Vec3,
        velocity: Vec3,
        (radius, access): (f64, GroundAccess),
    ) -> Moved {
        let Some(ground) = &terrain.ground else {
            return self.hop(terrain, from, motion, velocity, (radius, access));
        };
        let motion = motion.with_z(0.0).clamp_length_max(HOP * MOST_HOPS);
        let hops = (motion.length() / HOP).ceil();
        let mut moved = Moved { position: from, velocity, corrected: false };
        for _ in 0..hops as usize {
            let next = self.hop(terrain, moved.position, motion / hops, moved.velocity, (radius, access));
            let guess = next.position.with_z(moved.position.z).as_dvec3();
            let height = ground.height_near(guess, ground.band);
            let Some(height) = height.or_else(|| ground.walk(moved.position.as_dvec3(), guess.truncate()))
            else {
                return Moved { velocity: Vec3::ZERO, corrected: true, ..moved };
            };
            let position = next.position.with_z(height as f32);
            moved = Moved { position, velocity: next.velocity, corrected: moved.corrected || next.corrected };
        }
        moved
    }

    /// On a level, the height of the result means nothing.
    fn hop(
        &mut self,
        terrain: &Terrain,
        from: Vec3,
        motion: Vec3,
        velocity: Vec3,
        (radius, access): (f64, GroundAccess),
    ) -> Moved {
        let (start, mut left) = (terrain.space.confine(from).as_dvec3(), motion.as_dvec3());
        let padding = radius + skin(start.abs() + left.abs());
        self.gather(terrain, from.as_dvec3(), left.length() + 2.0 * padding, access);
        let from = terrain.space.confine(from);
        if self.pieces.is_empty() {
            return Moved { position: from + motion, velocity, corrected: false };
        }

        let (whole_radius, clearance) = (radius, self.clearance(start));
        let radius = squeezed(whole_radius, clearance);
        let padding = if radius < whole_radius { radius + skin(start) } else { padding };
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
        if radius < whole_radius {
            at = self.towards_the_open(at, motion.length().into());
        }

        let position =
            if touching.is_some() || at != start + motion.as_dvec3() { at.as_vec3() } else { from + motion };
        if self.clearance(position.as_dvec3()) < radius.min(clearance) {
            return Moved { position: from, velocity: Vec3::ZERO, corrected: true };
        }
        Moved { position, velocity: kept.as_vec3(), corrected: touching.is_some() }
    }

    /// Up to `most` away from what is nearest, as far as that leaves it more room.
    fn towards_the_open(&self, point: DVec3, most: f64) -> DVec3 {
        let Some(gap) = self.nearest(point) else { return point };
        let mut places =
            [1.0, 0.5, 0.25].into_iter().map(|share| point + gap.normal * (share * most.min(gap.distance)));
        places.find(|&place| self.clearance(place) > gap.distance).unwrap_or(point)
    }

    pub fn pieces_tried(&self) -> usize {
        self.pieces.len()
    }

    pub fn is_free(&mut self, terrain: &Terrain, point: DVec3, radius: f64, access: GroundAccess) -> bool {
        self.gather(terrain, point, radius, access);
        // A body placed exactly against a wall is not inside it.
        self.clearance(terrain.space.confine_exact(point)) >= radius * (1.0 - 1e-6)
            && !terrain.buries(point, access)
    }
}

/// Returns what is left of `vector` against a surface, and against the one it was already touching.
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
