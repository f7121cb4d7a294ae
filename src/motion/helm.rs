//! How a body with a turning circle moves. Whatever is asked, it goes only along its heading.

use glam::{Vec2, Vec3};

use super::{Drive, turn_heading};

/// A body that cannot stop takes this many seconds to go from straight ahead to its tightest turn.
const ROLL_TIME: f32 = 0.3;

/// What is asked of such a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Helm {
    /// The unit vector that its nose should turn to.
    pub course: Vec3,
    /// It is negative in reverse.
    pub speed: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Gear {
    #[default]
    Ahead,
    /// It is in reverse, and brings its nose round to the wish, as in a three-point turn.
    Swinging,
    /// It is in reverse, and goes tail first towards the wish, as out of a dead end.
    Backing,
}

/// Returns the angle between two unit vectors. Unlike one from a cosine, it is exact when it is small.
pub(crate) fn angle_between(one: Vec3, other: Vec3) -> f32 {
    libm::atan2f(one.cross(other).length(), one.dot(other))
}

impl Drive {
    /// Returns its heading and signed speed after one step. `ease` is the vehicle's own response time.
    pub fn next_heading_and_speed(
        &self,
        heading: Vec3,
        speed: f32,
        helm: Helm,
        (ease, turn_rate): (f32, f32),
    ) -> (Vec3, f32) {
        let (most, off_course) = (self.max_acceleration * self.dt, angle_between(heading, helm.course));
        let least = if self.min_speed > 0.0 { self.min_speed } else { -self.reverse_speed };
        let wanted = helm.speed.max(least).min(self.max_speed) - speed;
        // Braking is not eased, so that it can stop on a point.
        let is_braking = wanted * speed < 0.0;
        let change = (wanted * if is_braking { 1.0 } else { self.dt / ease.max(self.dt) }).clamp(-most, most);
        let pace = speed.abs().min((speed + change).abs());
        let turn = (off_course * self.dt / (ease / 2.0).max(self.dt))
            .min(pace * self.dt / self.turning_radius)
            .min(turn_rate * self.dt);

        // One force must do both. Speeding up has what turning leaves.
        let fastest = speed.abs().max((speed + change).abs());
        let sideways = (turn * fastest).min(most);
        let [change, sideways] = if is_braking || speed < self.min_speed {
            Vec2::new(change, sideways).clamp_length_max(most).to_array()
        } else {
            let spare = (most * most - sideways * sideways).max(0.0).sqrt();
            [change.clamp(-spare, spare), sideways]
        };
        let next = (speed + change).clamp(-self.max_speed, self.max_speed);
        let turn = if fastest > 0.0 { sideways / fastest } else { 0.0 };
        let turn = turn.min(next.abs() * self.dt / self.turning_radius);
        (turn_toward(heading, helm.course, off_course, turn), if next.abs() < 1e-6 { 0.0 } else { next })
    }

    /// Returns as much of a turn from `heading` to `next` as an aircraft has had time to roll into. `last_turn` is its
    /// change of heading in the step before. It may ease a turn at once, so that it never overshoots.
    pub fn rolled(&self, heading: Vec3, next: Vec3, speed: f32, last_turn: Vec3) -> Vec3 {
        let (way, turn) = (next - heading).normalize_and_length();
        if self.min_speed == 0.0 || speed <= 0.0 {
            return next;
        }
        let full_rate = (speed / self.turning_radius).min(self.max_acceleration / speed);
        let most = last_turn.dot(way).max(0.0) + full_rate * self.dt * self.dt / ROLL_TIME;
        if turn <= most { next } else { (heading + way * most).normalize_or(next) }
    }
}

/// This is like [`turn_heading`], but does not round a turn of under a milliradian up to the whole way.
fn turn_toward(heading: Vec3, course: Vec3, off_course: f32, turn: f32) -> Vec3 {
    if turn >= off_course {
        course
    } else if off_course > 0.01 {
        turn_heading(heading, course, turn)
    } else {
        heading.lerp(course, turn / off_course).normalize_or(heading)
    }
}
