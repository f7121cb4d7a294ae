//! Turns a body that has no turning circle, so that it faces the way that it goes.
//!
//! A crowd changes a body's velocity in every step, and a slow body's direction swings wildly with that. People take
//! such side steps without turning. So a walker turns at once only where it also wishes to go, or has gone well astray.

use glam::Vec3;

use crate::agents::BodyMut;
use crate::motion::{angle_between, turn_heading};

/// A heading always follows the velocity at up to this many radians a second, which the eye takes for a calm turn.
const CALM_TURN_RATE: f32 = 0.9;
/// The last this many radians of a turn are made calmly. Recipes that switch on and off swing a course by less.
const SLACK: f32 = 0.1;
/// A walker may go sideways at this share of its top speed, before it must turn that way.
const SIDESTEP_SHARE: f32 = 0.15;

/// Up to this many radians, a chord stands for its angle. Sines would add a tenth to the step of a flock.
const SMALL_ANGLE: f32 = 0.5;
/// Such a chord is at least this share of its angle, so a turn along it never beats the turn rate.
const CHORD_SHORTFALL: f32 = 0.96;

/// Turns the body to its facing, or else to its velocity.
#[inline(always)]
pub(super) fn turn(body: &mut BodyMut, resting_speed: f32, dt: f32) {
    let wanted = if body.limits.has_facing {
        body.details.mind.facing
    } else {
        course(body, resting_speed).map(|it| it.0)
    };
    if let Some(wanted) = wanted {
        body.motion.heading = turn_heading(body.motion.heading, wanted, body.limits.turn_rate * dt);
    }
}

/// Does the same for a body that steers itself. `wished` is a velocity.
#[inline(always)]
pub(super) fn turn_walker(body: &mut BodyMut, wished: Vec3, resting_speed: f32, dt: f32) {
    if body.limits.has_facing {
        return turn(body, resting_speed, dt);
    }
    let Some((course, speed)) = course(body, resting_speed) else { return };
    let (heading, calm) = (body.motion.heading, CALM_TURN_RATE * dt);
    let (off_course, mut angle) = (rough_angle(heading, course), calm);
    if off_course > SLACK {
        let wished = wished.normalize_or(heading);
        let is_wished_that_way = heading.cross(course).dot(heading.cross(wished)) > 0.0
            || heading.dot(course).max(heading.dot(wished)) < 0.0;
        let meant = if is_wished_that_way { off_course.min(rough_angle(heading, wished)) } else { 0.0 };
        let astray = off_course - SIDESTEP_SHARE * body.limits.unscaled_speed / speed;
        angle = calm.max(meant.max(astray) - SLACK);
    }
    let most = body.limits.turn_rate * dt;
    let chord = angle.min(most * CHORD_SHORTFALL);
    body.motion.heading = if off_course <= chord {
        course
    } else if off_course <= SMALL_ANGLE {
        heading.lerp(course, chord / off_course).normalize()
    } else {
        turn_heading(heading, course, angle.min(most))
    };
}

/// Returns the angle between two unit vectors, or the chord if that is small.
#[inline(always)]
fn rough_angle(one: Vec3, other: Vec3) -> f32 {
    let chord = one.distance(other);
    if chord <= SMALL_ANGLE { chord } else { angle_between(one, other) }
}

/// Returns the direction and speed of the body's motion, unless it is at rest.
#[inline(always)]
fn course(body: &BodyMut, resting_speed: f32) -> Option<(Vec3, f32)> {
    let speed = body.motion.velocity.length();
    (speed > resting_speed.max(1e-15)).then(|| (body.motion.velocity / speed, speed))
}
