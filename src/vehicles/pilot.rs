//! Turns a wish into a course for a body with a turning circle, and finds room to turn among walls.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::agents::BodyMut;
use crate::motion::{Drive, Gear, Helm, angle_between};
use crate::space::Terrain;

/// A wish that is further round than this, in radians, is behind the body.
const BEHIND: f32 = 2.3;
/// A wish to go backwards is met in reverse only if it is under this share of the top speed.
const SLOW: f32 = 0.35;
/// The share of its brakes that it counts on.
const BRAKES: f32 = 0.7;
/// The most radians of an arc that one cast stands for.
const CHORD: f32 = 0.25;
/// A wish under this many metres a second is a wish to stop, and has no direction.
pub(super) const LEAST_WISH: f32 = 1e-3;
/// A wish for exactly the reverse speed may be this many times that after rounding.
pub(super) const SPEED_TOLERANCE: f32 = 1.001;
/// In reverse it wants room for this many times its turning radius, so that backing once is enough.
const BACKING_ROOM: f32 = 1.2;
/// It begins to back out this many radians past `BEHIND`, and stops as many before, so that it does not dither.
const BEHIND_HYSTERESIS: f32 = 0.3;
/// With less room ahead than this many turning radii, it is in a dead end, and backs out tail first.
const DEAD_END: f32 = 0.7;
/// It goes on backing until it has this many.
const OUT_OF_DEAD_END: f32 = 1.1;
/// It stops this many metres short of a wall, which covers one step of creeping.
const LEAST_BERTH: f32 = 0.02;
/// It adds this many of its radii, so that a big body stops further off.
const BERTH_RADII: f32 = 0.1;
/// It creeps at half its radius a second. A smaller body counts as this many metres, or it would hardly move.
const LEAST_CREEP_RADIUS: f32 = 0.1;
/// It looks at most this many metres ahead, which bounds the cost of a cast.
const LONGEST_LOOK: f32 = 1e4;
/// An arc takes at most this many casts. That covers a whole circle.
const MOST_CHORDS: f32 = 32.0;

/// A turn from the body's heading.
#[derive(Clone, Copy)]
struct Swing {
    /// The unit vector to the side that the nose goes.
    side: Vec3,
    angle: f32,
}

pub(super) struct Pilot<'a> {
    pub body: &'a BodyMut<'a>,
    pub drive: Drive,
    pub terrain: &'a Terrain,
}

impl Pilot<'_> {
    pub fn helm(&self, wished: Vec3) -> (Helm, Gear) {
        let (heading, Drive { turning_radius, reverse_speed, max_speed, .. }) =
            (self.body.motion.heading, self.drive);
        let Some(course) = wished.try_normalize().filter(|_| wished.length() > LEAST_WISH) else {
            return (Helm { course: heading, speed: 0.0 }, self.body.avoidance.gear);
        };
        let (speed, swing) = (wished.length(), self.swing_to(course));
        let is_slow = speed <= reverse_speed.min(SLOW * max_speed) * SPEED_TOLERANCE;
        let can_back = |course| self.room(self.swing_to(course), -1.0, turning_radius, self.gap()).is_none();
        if swing.angle > BEHIND && is_slow && can_back(-course) {
            return (self.towards(-course, -speed), Gear::Ahead);
        }
        let gear = self.body.avoidance.gear;
        let radius = turning_radius * if gear == Gear::Ahead { 1.0 } else { BACKING_ROOM };
        let Some(room) = self.room(swing, 1.0, radius, radius * swing.angle) else {
            return (self.towards(course, speed), Gear::Ahead);
        };
        let long_way = Swing { side: -swing.side, angle: TAU - swing.angle };
        let is_stopped = room < self.gap();
        if (swing.angle > BEHIND || reverse_speed == 0.0)
            && self.room(long_way, 1.0, radius, radius * long_way.angle).is_none()
        {
            return (self.towards(long_way.side, speed), Gear::Ahead);
        }
        let gear = match gear {
            _ if reverse_speed == 0.0 => Gear::Ahead,
            Gear::Backing if swing.angle > BEHIND - BEHIND_HYSTERESIS && room < OUT_OF_DEAD_END * radius => {
                Gear::Backing
            }
            Gear::Ahead if swing.angle > BEHIND + BEHIND_HYSTERESIS && room < DEAD_END * radius => {
                Gear::Backing
            }
            Gear::Swinging => Gear::Swinging,
            _ if is_stopped => Gear::Swinging,
            _ => Gear::Ahead,
        };
        match gear {
            Gear::Backing if can_back(-course) => (self.towards(-course, -speed), gear),
            Gear::Backing | Gear::Swinging if can_back(course) => {
                (self.towards(course, -speed.max(reverse_speed / 2.0)), Gear::Swinging)
            }
            _ => (self.towards(course, speed), Gear::Ahead),
        }
    }

    /// This near a wall, it has come to it.
    fn gap(&self) -> f32 {
        self.berth() + self.creep() * self.drive.dt
    }

    fn berth(&self) -> f32 {
        LEAST_BERTH + BERTH_RADII * self.body.limits.radius
    }

    /// Returns the speed at which it comes up to a wall. It can stop from this within half of its berth.
    fn creep(&self) -> f32 {
        (self.body.limits.radius.max(LEAST_CREEP_RADIUS) / 2.0)
            .min((self.drive.max_acceleration * self.berth()).sqrt())
    }

    fn swing_to(&self, course: Vec3) -> Swing {
        let heading = self.body.motion.heading;
        let across = course.reject_from_normalized(heading);
        let side = if across.length() > 1e-5 { across } else { Vec3::Z.cross(heading) };
        Swing { side: side.normalize_or(Vec3::X), angle: angle_between(heading, course) }
    }

    /// Returns the helm for `course` at `speed`, or as fast as it can still stop for a wall on that way.
    fn towards(&self, course: Vec3, speed: f32) -> Helm {
        let (brakes, swing) = (BRAKES * self.drive.max_acceleration.max(1e-6), self.swing_to(course));
        let pace = self.body.motion.velocity.length() + self.drive.max_acceleration * self.drive.dt;
        // It turns wider at speed, and slows for a turn that it could make tighter.
        let (radius, stopping) =
            (self.drive.turning_radius.max(pace * pace / brakes), pace * pace / brakes / 2.0);
        let cornering = (brakes * self.drive.turning_radius / swing.angle.clamp(1e-6, 1.0).powi(2)).sqrt();
        let room = self.room(swing, speed.signum(), radius, stopping + pace * self.drive.dt + self.gap());
        let safe = room.map_or(f32::INFINITY, |room| {
            let room = (room - pace * self.drive.dt - self.gap()).max(0.0);
            (2.0 * brakes * room).sqrt().max(self.creep())
        });
        Helm { course, speed: speed.abs().min(safe).min(cornering).copysign(speed) }
    }

    /// Returns the distance to a wall, if one comes within `length` as it makes `swing` and then goes straight. `gear`
    /// is 1, or -1 in reverse.
    fn room(&self, swing: Swing, gear: f32, radius: f32, length: f32) -> Option<f32> {
        if self.terrain.is_open() {
            return None;
        }
        let length = length.min(LONGEST_LOOK);
        let turn = swing.angle.min(length / radius);
        let chords = (turn / CHORD).ceil().clamp(1.0, MOST_CHORDS);
        let bend =
            (0..chords as u32).map(|chord| (turn * (chord as f32 + 0.5) / chords, radius * turn / chords));
        let (mut at, mut gone) = (self.body.motion.position.as_dvec3(), 0.0);
        for (angle, leg) in bend.chain([(turn, length - radius * turn)]).filter(|&(_, leg)| leg > 1e-4) {
            let (sin, cos) = libm::sincosf(angle);
            let to = at + ((self.body.motion.heading * cos + swing.side * sin) * (gear * leg)).as_dvec3();
            let to = self.terrain.follow_ground(at, to).unwrap_or(to);
            if let Some(hit) =
                self.terrain.cast(at, to, self.body.limits.radius.into(), self.body.details.access()).0
            {
                return Some(gone + leg * hit.share as f32);
            }
            (at, gone) = (to, gone + leg);
        }
        None
    }
}
