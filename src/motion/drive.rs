use glam::Vec3;

use super::{Vehicle, truncate, turn_heading};

/// A vehicle's limits for one step. Steering changes velocity through these. Walls, contacts and links set it directly.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Drive {
    pub max_speed: f32,
    pub max_acceleration: f32,
    pub min_speed: f32,
    pub reverse_speed: f32,
    pub turning_radius: f32,
    /// Never under `dt`, or a step would carry the velocity past what was wished. With a turning radius
    /// it is long enough that a wish keeps its direction, which the helm needs.
    pub response_time: f32,
    pub dt: f32,
}

/// Returns how many times the limit on force it would take to change a velocity by so much, from 1 to 1,000.
#[inline(always)]
pub(crate) fn excess(change: f32, max_acceleration: f32, response_time: f32) -> f32 {
    (change / (max_acceleration * response_time).max(1e-20)).clamp(1.0, 1e3)
}

impl Drive {
    #[inline]
    pub fn new(vehicle: &Vehicle, speed_scale: f32, dt: f32) -> Self {
        let (max_speed, max_acceleration) =
            (vehicle.max_speed * speed_scale, vehicle.max_force / vehicle.mass);
        // This is the time from top speed one way to its least speed the other way.
        let to_turn_round =
            || (vehicle.max_speed.max(max_speed) + vehicle.min_speed) / max_acceleration.max(1e-6);
        Self {
            max_speed,
            max_acceleration,
            min_speed: (vehicle.min_speed * speed_scale.min(1.0)).min(max_speed),
            reverse_speed: (vehicle.reverse_speed * speed_scale).min(max_speed),
            turning_radius: vehicle.turning_radius,
            response_time: if vehicle.turning_radius > 0.0 {
                to_turn_round().max(dt)
            } else {
                vehicle.response_time.max(dt)
            },
            dt,
        }
    }

    /// Returns whether it has a turning circle.
    #[inline]
    pub fn has_turning_circle(&self) -> bool {
        self.turning_radius > 0.0
    }

    /// Returns the acceleration that takes `velocity` towards `desired`.
    #[inline]
    pub fn towards(&self, desired: Vec3, velocity: Vec3) -> Vec3 {
        // Truncate before dividing, so that a huge wish cannot overflow.
        truncate(desired - velocity, self.max_acceleration * self.response_time) * self.response_time.recip()
    }

    /// Returns the velocity that a body with a turning circle is making for with `acceleration`.
    #[inline(always)]
    pub fn wished_velocity(&self, velocity: Vec3, acceleration: Vec3) -> Vec3 {
        truncate(velocity + acceleration * self.response_time, self.max_speed)
    }

    /// Returns what a stack's `acceleration` would be with no limit on force. Its wishes had this [`excess`].
    #[inline]
    pub fn unlimited(&self, acceleration: Vec3, excess: f32) -> Vec3 {
        // Wishes that cancel each other out hide no greater one.
        let effort =
            acceleration.length_squared() / (self.max_acceleration * self.max_acceleration).max(1e-30);
        acceleration * (1.0 + (excess - 1.0) * effort.min(1.0))
    }

    /// Returns the acceleration that keeps a body with no turning circle at its `min_speed`. Where `acceleration` would
    /// slow it further, it turns instead.
    #[cold]
    pub fn keep_up(&self, velocity: Vec3, heading: Vec3, acceleration: Vec3) -> Vec3 {
        if (velocity + truncate(acceleration, self.max_acceleration) * self.dt).length() >= self.min_speed {
            return acceleration;
        }
        let (ahead, wished) = (velocity.normalize_or(heading), velocity + acceleration * self.response_time);
        let turn = 0.99 * self.max_acceleration * self.dt / self.min_speed;
        let way = turn_heading(
            ahead,
            if wished.length() > 0.1 * self.min_speed { wished.normalize() } else { ahead },
            turn,
        );
        (way * self.min_speed - velocity) / self.dt
    }
}
