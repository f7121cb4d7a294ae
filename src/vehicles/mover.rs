//! Changes a body's position, as far as obstacles and bounds allow.

use glam::Vec3;

use crate::agents::{BodyMut, Motion};
use crate::motion::{FURTHEST, is_sane};
use crate::space::{Space, Sweeper, Terrain};

/// Nearer the origin than this, in metres, rounding takes under 4 microns from a move.
const FAR_OUT: f32 = 128.0;

#[derive(Debug, Default)]
pub(crate) struct Mover {
    sweeper: Sweeper,
}

impl Mover {
    /// Moves a body by `offset`. Returns whether an obstacle or a solid edge stopped it, or it began inside one.
    pub fn move_by(&mut self, body: &mut BodyMut, offset: Vec3, terrain: &Terrain) -> bool {
        let mut is_corrected = self.move_out_of_obstacles(body, terrain);
        let (from, offset) = (body.motion.position, with_remainder(body, offset));
        if terrain.is_open() {
            body.motion.position = in_range(from + offset);
        } else {
            let offset = if (from + offset).abs().max_element() > FURTHEST { Vec3::ZERO } else { offset };
            let details = body.details;
            let size = (body.limits.radius, || details.access());
            let moved = self.sweeper.sweep(terrain, from, offset, body.motion.velocity, size);
            body.motion.position = in_range(moved.position);
            body.motion.velocity = moved.velocity;
            is_corrected |= moved.corrected;
        }
        keep_remainder(body, from, offset, terrain.space);
        body.motion.is_placed = false;
        if let Some(wrapped) =
            terrain.bounds.and_then(|bounds| bounds.wrapped(body.motion.position, terrain.space))
        {
            body.place(wrapped);
            is_corrected |= self.move_out_of_obstacles(body, terrain);
        }
        is_corrected
    }

    /// Carries a body along its knock-back for one step.
    pub(super) fn slide(&mut self, body: &mut BodyMut, terrain: &Terrain, dt: f32) {
        let details = body.details;
        body.rare.change(|rare| {
            let offset = rare.slide.advance(details.vehicle.drag, dt);
            let size = (body.limits.radius, || details.access());
            let moved = self.sweeper.sweep(terrain, body.motion.position, offset, rare.slide.0, size);
            body.motion.position = in_range(moved.position);
            rare.slide.0 = moved.velocity;
        });
    }

    /// Takes a body out of anything that it was put inside. Returns whether it was inside something.
    #[inline(always)]
    pub(super) fn move_out_of_obstacles(&mut self, body: &mut BodyMut, terrain: &Terrain) -> bool {
        let Motion { position, is_placed, .. } = *body.motion;
        if !is_placed || terrain.is_open() {
            return false;
        }
        let outside = self.sweeper.put_outside(terrain, position, body.limits.radius, body.details.access());
        outside.inspect(|&outside| body.place(in_range(outside))).is_some()
    }
}

/// Does what [`Mover::move_by`] does, for a body that has no obstacle near. It declines, and returns false, if the body has just
/// been put there or would wrap.
#[inline(always)]
pub(crate) fn move_in_the_open(body: &mut BodyMut, offset: Vec3, terrain: &Terrain) -> bool {
    let (from, offset) = (body.motion.position, offset + *body.remainder);
    let to = terrain.space.confine(from) + offset;
    if body.motion.is_placed || !is_sane(to) || !terrain.is_in_bounds(to) {
        return false;
    }
    (body.motion.position, *body.remainder) = (to, Vec3::ZERO);
    keep_remainder(body, from, offset, terrain.space);
    true
}

/// Moves a body that the game steers by `offset`. Nothing stops it, but it stays on a level's ground.
pub(super) fn glide(body: &mut BodyMut, offset: Vec3, terrain: &Terrain) {
    let (from, offset) = (body.motion.position, with_remainder(body, offset));
    body.motion.position = in_range(from + offset);
    keep_remainder(body, from, offset, terrain.space);
    if let Some(ground) = terrain.ground.as_ref().filter(|_| body.motion.velocity != Vec3::ZERO)
        && let Some(height) = ground.height_near(body.motion.position.as_dvec3(), ground.band)
    {
        body.motion.position.z = height as f32;
    }
}

#[inline(always)]
pub(crate) fn in_range(position: Vec3) -> Vec3 {
    position.clamp(Vec3::splat(-FURTHEST), Vec3::splat(FURTHEST))
}

#[inline(always)]
fn with_remainder(body: &mut BodyMut, offset: Vec3) -> Vec3 {
    if *body.remainder == Vec3::ZERO { offset } else { offset + std::mem::take(body.remainder) }
}

/// Far out, a slow body's whole move can be lost to rounding. What a wall has taken is not kept.
#[inline(always)]
fn keep_remainder(body: &mut BodyMut, from: Vec3, offset: Vec3, space: Space) {
    if from.abs().cmpge(Vec3::splat(FAR_OUT)).any() {
        let lost = space.confine(offset - (body.motion.position - from));
        let is_rounding = lost.abs().cmple(body.motion.position.abs() * f32::EPSILON);
        *body.remainder = Vec3::select(is_rounding, lost, Vec3::ZERO);
    }
}
