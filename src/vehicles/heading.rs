//! Turns a body that has no turning circle, so that it faces the way that it goes.
//!
//! A crowd changes a body's velocity in every step, and a slow body's direction swings wildly with that. People take
//! such side steps without turning. So a walker turns at once only where it also wishes to go, or has gone well astray.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use fearless_simd::{Select, Simd, SimdBase, f32x8};
use glam::Vec3;

use crate::agents::BodyMut;
use crate::lanes::{WideVector, greatest, least};
use crate::motion::turn_heading;

/// Slower than this, in metres a second, is not real motion, and does not turn the heading.
pub(super) const RESTING_SPEED: f32 = 0.02;
/// A heading always follows the velocity at up to this many radians a second, which the eye takes for a calm turn.
const CALM_TURN_RATE: f32 = 0.9;
/// The last this many radians of a turn are made calmly. Recipes that switch on and off swing a course by less.
const SLACK: f32 = 0.1;
/// A walker may go sideways at this share of its top speed, before it must turn that way.
const SIDESTEP_SHARE: f32 = 0.15;

/// Each is a polynomial's factors, from the highest power down. The first is Hastings' for `acos(x) / sqrt(1 - x)`, good to
/// 0.0001. The others are Taylor's for `sin(x) / x` and `cos(x)` in the square of `x`, as good up to a quarter turn.
const ARC_COSINE: [f32; 4] = [-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8];
const SINE: [f32; 5] = [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
const COSINE: [f32; 5] = [1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];

/// Returns the speed under which a body's heading does not turn. It is lower for a very slow vehicle.
#[inline(always)]
pub(super) fn resting_speed(body: &BodyMut) -> f32 {
    RESTING_SPEED * body.limits.unscaled_speed.min(1.0)
}

/// Turns a body that does not steer itself, or that has a facing. It turns to that, or else to its velocity.
#[inline]
pub(super) fn turn(body: &mut BodyMut, dt: f32) {
    let wanted = if body.limits.has_facing {
        body.details.mind.facing
    } else {
        let (course, speed) = body.motion.velocity.normalize_and_length();
        (speed > RESTING_SPEED).then_some(course)
    };
    if let Some(wanted) = wanted {
        body.motion.heading = turn_heading(body.motion.heading, wanted, body.limits.turn_rate * dt);
    }
}

/// These are eight bodies that steer themselves, and have just moved.
pub(super) struct WideTurn<S: Simd> {
    pub heading: WideVector<S>,
    pub velocity: WideVector<S>,
    pub wish: WideVector<S>,
    pub unscaled_speed: f32x8<S>,
    pub turn_rate: f32x8<S>,
    pub dt: f32x8<S>,
}

impl<S: Simd> WideTurn<S> {
    /// Returns their new headings.
    #[inline(always)]
    pub fn headings(self, simd: S) -> WideVector<S> {
        let Self { heading, velocity, wish, unscaled_speed, turn_rate, dt } = self;
        let (zero, one, speed) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0), velocity.length());
        let is_moving = speed.simd_gt(least(unscaled_speed, one) * RESTING_SPEED) & speed.simd_gt(1e-15);
        let wish = wish.direction_or(heading);
        // Dividing keeps a course along an axis exact.
        let course = WideVector { x: velocity.x / speed, y: velocity.y / speed, z: velocity.z / speed };
        let (along, along_wish) = (heading.dot(course), heading.dot(wish));
        let is_wished_that_way =
            course.dot(wish).simd_gt(along * along_wish) | greatest(along, along_wish).simd_lt(0.0);
        let off_course = angle_between(heading, course);
        let meant = is_wished_that_way.select(least(off_course, angle_between(heading, wish)), zero);
        let astray = off_course - unscaled_speed * SIDESTEP_SHARE / speed;
        let angle = least(greatest(dt * CALM_TURN_RATE, greatest(meant, astray) - SLACK), turn_rate * dt);

        let across = course - heading * along;
        // An about-turn has no nearer side, so it goes left.
        let side = across.where_or(across.length_squared().simd_gt(1e-10), heading.left());
        let side = side.direction_or(WideVector::splat(simd, Vec3::X));
        let half = angle * 0.5;
        let (sine, cosine) = (half * polynomial(SINE, half * half), polynomial(COSINE, half * half));
        let turned = heading * (cosine * cosine - sine * sine) + side * (sine * cosine * 2.0);
        course.where_or(off_course.simd_le(angle), turned.direction_or(heading)).where_or(is_moving, heading)
    }
}

/// Returns the radians between unit vectors. It goes by their chord, which stays exact when they are close.
#[inline(always)]
fn angle_between<S: Simd>(one: WideVector<S>, other: WideVector<S>) -> f32x8<S> {
    let cosine = one.dot(other);
    let is_acute = cosine.simd_ge(0.0);
    let chord = (one - other.where_or(is_acute, -other)).length();
    let acute = chord * FRAC_1_SQRT_2 * polynomial(ARC_COSINE, cosine.abs());
    is_acute.select(acute, -acute + PI)
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(factors: [f32; N], x: f32x8<S>) -> f32x8<S> {
    let mut sum = f32x8::splat(x.simd, factors[0]);
    for &factor in &factors[1..] {
        sum = sum * x + factor;
    }
    sum
}
