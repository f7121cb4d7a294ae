//! Moves bodies without letting them into or through anything solid.

use glam::{DVec3, Vec2, Vec3};

use super::part_tree::Part;
use super::piece::Gap;
use crate::space::{GroundAccess, Piece, Terrain};

/// Even a point has some size, or it could rest exactly on a wall, on neither side.
pub(super) const LEAST_RADIUS: f64 = 1e-4;

/// How often a body may slide onto a new surface in one move.
const SLIDES: usize = 4;

/// A long move is made in hops of this many metres. On a level, which walls count depends on the floor, and
/// elsewhere a hop must look at all that it might meet.
const HOP: f32 = 1.0;
/// A move ends after this many hops, or once so many of them have met something. The body keeps its velocity.
const MOST_HOPS: usize = 1000;
const MOST_KNOCKS: usize = 2;
/// Off a level, it skips the open ground before each hop. It looks this many hops ahead, and further each time.
const FIRST_SKIP: f32 = 4.0;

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
    /// This counts its looks at the walls.
    pub work: usize,
}

impl Sweeper {
    fn gather(&mut self, terrain: &Terrain, point: DVec3, reach: f64, access: GroundAccess) {
        terrain.parts_near(point, reach, access, &mut self.parts);
        self.work += 1 + self.parts.len() / 8;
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

    /// Returns whether it is plain at a glance that a body meets nothing anywhere in the box between two `corners`.
    #[inline]
    pub fn is_plainly_free(terrain: &Terrain, corners: [Vec3; 2], radius: f32) -> bool {
        let (start, end) = (corners[0].as_dvec3(), corners[1].as_dvec3());
        let radius = f64::from(radius).max(LEAST_RADIUS);
        terrain.is_plainly_open(start, end, 2.0 * (radius + skin(start.abs() + end.abs())))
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
        (radius, access): (f32, impl Fn() -> GroundAccess<'a>),
    ) -> Moved {
        if Self::is_plainly_free(terrain, [from, from + motion], radius) {
            return Moved { position: terrain.space.confine(from) + motion, velocity, corrected: false };
        }
        let radius = f64::from(radius).max(LEAST_RADIUS);
        self.sweep_among_obstacles(terrain, from, motion, velocity, (radius, terrain.access_to_gates(access)))
    }

    fn sweep_among_obstacles(
        &mut self,
        terrain: &Terrain,
        from: Vec3,
        motion: Vec3,
        velocity: Vec3,
        (radius, access): (f64, GroundAccess),
    ) -> Moved {
        if terrain.ground.is_some() && motion.truncate() == Vec2::ZERO {
            return Moved { position: from, velocity, corrected: false };
        }
        let mut left = if terrain.ground.is_some() { motion.with_z(0.0) } else { motion };
        let length = if terrain.ground.is_some() { HOP } else { HOP.max(radius as f32) };
        let (mut moved, mut knocks) = (Moved { position: from, velocity, corrected: false }, 0);
        let mut skip = FIRST_SKIP * length;
        for _ in 0..MOST_HOPS {
            if terrain.ground.is_none() && left.length() > 2.0 * length {
                let ahead = left.clamp_length_max(skip);
                let (start, end) = (moved.position.as_dvec3(), (moved.position + ahead).as_dvec3());
                let (touch, _) =
                    terrain.cast(start, end, radius + skin(start.abs() + end.abs()) / 2.0, access);
                let open = touch.map_or(1.0, |touch| touch.share as f32) * ahead.length();
                let skipped = ahead.clamp_length_max((open - length / 2.0).max(0.0));
                (moved.position, left, skip) = (moved.position + skipped, left - skipped, 2.0 * skip);
            }
            let stride = left.clamp_length_max(length);
            left -= stride;
            let next =
                self.hop(terrain, moved.position, (stride, &mut left), moved.velocity, (radius, access));
            let Some(position) = on_ground(terrain, moved.position, next.position) else {
                return Moved { velocity: Vec3::ZERO, corrected: true, ..moved };
            };
            if next.corrected {
                (knocks, skip) = (knocks + 1, FIRST_SKIP * length);
            }
            moved = Moved { position, velocity: next.velocity, corrected: moved.corrected || next.corrected };
            if left == Vec3::ZERO || knocks == MOST_KNOCKS {
                break;
            }
        }
        // Whether the ground is plainly open depends on what was once there, so the hops must round as one move would.
        let end = terrain.space.confine(from) + motion;
        let is_whole = terrain.ground.is_none() && !moved.corrected && left == Vec3::ZERO;
        if is_whole && motion.length() > length && self.clearance(end.as_dvec3()) >= 1.5 * radius {
            moved.position = end;
        }
        moved
    }

    /// The `onward` motion, which comes after this hop, slides as the body does. On a level, the height of the result means
    /// nothing.
    fn hop(
        &mut self,
        terrain: &Terrain,
        from: Vec3,
        (motion, onward): (Vec3, &mut Vec3),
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
            *onward = slide(onward.as_dvec3(), normal, still_touching).as_vec3();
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

/// Returns `to` at the height of the level's floor that `from` is on, unless that has given out.
fn on_ground(terrain: &Terrain, from: Vec3, to: Vec3) -> Option<Vec3> {
    let Some(ground) = &terrain.ground else { return Some(to) };
    let guess = to.with_z(from.z).as_dvec3();
    let height =
        ground.height_near(guess, ground.band).or_else(|| ground.walk(from.as_dvec3(), guess.truncate()))?;
    Some(to.with_z(height as f32))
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
