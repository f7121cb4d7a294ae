use glam::Vec3;

use super::{Vehicle, truncate};

/// A vehicle's limits for one step. Every change of velocity goes through here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    pub max_speed: f32,
    pub max_acceleration: f32,
    /// Never under `dt`, or a step would carry the velocity past what was wished.
    pub response_time: f32,
    pub dt: f32,
}

impl Drive {
    #[inline]
    pub fn new(vehicle: &Vehicle, speed_scale: f32, dt: f32) -> Self {
        Self {
            max_speed: vehicle.max_speed * speed_scale,
            max_acceleration: vehicle.max_force / vehicle.mass,
            response_time: vehicle.response_time.max(dt),
            dt,
        }
    }

    /// The acceleration that takes `velocity` towards `desired`.
    #[inline]
    pub fn towards(&self, desired: Vec3, velocity: Vec3) -> Vec3 {
        // Truncate before dividing, so that a huge wish cannot overflow.
        truncate(desired - velocity, self.max_acceleration * self.response_time) * self.response_time.recip()
    }

    /// The velocity that `acceleration` is making for. Hard braking asks for a stop, not a reversal.
    #[inline]
    pub fn wished(&self, velocity: Vec3, acceleration: Vec3) -> Vec3 {
        let mut wished = velocity + acceleration * self.response_time;
        let (onward, squared) = (wished.dot(velocity), velocity.length_squared());
        if onward < 0.0
            && acceleration.length_squared() * self.dt * self.dt <= squared * 1.001
            && squared > 1e-30
        {
            wished -= velocity * (onward / squared);
        }
        truncate(wished, self.max_speed)
    }

    /// The velocity after one step.
    #[inline]
    pub fn accelerate(&self, velocity: Vec3, acceleration: Vec3) -> Vec3 {
        let next =
            truncate(velocity + truncate(acceleration, self.max_acceleration) * self.dt, self.max_speed);
        // Easing towards zero would end in subnormal numbers, which are slow to work with.
        Vec3::select(next.abs().cmplt(Vec3::splat(1e-15)), Vec3::ZERO, next)
    }
}
