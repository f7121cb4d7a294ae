//! What the wishes of eight bodies come to.

use fearless_simd::{Select, Simd, SimdBase, f32x8, mask32x8};
use glam::Vec3;

use super::Drive;
use crate::lanes::{PackedNumbers, PackedVectors, WideVector, greatest, least};

/// A wish is for the top speed if its square is within this share of that speed's.
const FULL_SPEED_TOLERANCE: f32 = 0.02;
/// A speed along an axis that is under this many metres a second becomes zero. Easing towards zero would end in
/// subnormal numbers, which are slow to work with.
const LEAST_SPEED: f32 = 1e-15;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackedWishes {
    pub velocity: PackedVectors,
    acceleration: PackedVectors,
    excess: PackedNumbers,
    max_speed: PackedNumbers,
    max_acceleration: PackedNumbers,
    response_time: PackedNumbers,
    pub dt: PackedNumbers,
}

impl PackedWishes {
    /// The body's stack has asked for `acceleration`, with this [`excess`](super::excess).
    #[inline(always)]
    pub fn set(&mut self, at: usize, drive: &Drive, velocity: Vec3, acceleration: Vec3, excess: f32) {
        self.velocity.set(at, velocity);
        self.acceleration.set(at, acceleration);
        self.excess.set(at, excess);
        self.max_speed.set(at, drive.max_speed);
        self.max_acceleration.set(at, drive.max_acceleration);
        self.response_time.set(at, drive.response_time);
        self.dt.set(at, drive.dt);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> WideWish<S> {
        WideWish {
            simd,
            velocity: self.velocity.load(simd),
            acceleration: self.acceleration.load(simd),
            excess: self.excess.load(simd),
            max_speed: self.max_speed.load(simd),
            max_acceleration: self.max_acceleration.load(simd),
            response_time: self.response_time.load(simd),
            dt: self.dt.load(simd),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct WideWish<S: Simd> {
    simd: S,
    pub velocity: WideVector<S>,
    acceleration: WideVector<S>,
    excess: f32x8<S>,
    max_speed: f32x8<S>,
    max_acceleration: f32x8<S>,
    response_time: f32x8<S>,
    pub dt: f32x8<S>,
}

impl<S: Simd> WideWish<S> {
    #[inline(always)]
    fn all(&self, number: f32) -> f32x8<S> {
        f32x8::splat(self.simd, number)
    }

    /// Returns the velocity that `acceleration` is making for. Hard braking asks for a stop and not a reversal, unless
    /// the wish `is_meant` as it stands.
    #[inline(always)]
    fn made_for(
        &self,
        acceleration: WideVector<S>,
        is_meant: impl FnOnce(WideVector<S>) -> mask32x8<S>,
    ) -> WideVector<S> {
        let wish = self.velocity + acceleration * self.response_time;
        let (onward, squared) = (wish.dot(self.velocity), self.velocity.length_squared());
        let is_braking = onward.simd_lt(0.0)
            & (acceleration.length_squared() * self.dt * self.dt).simd_le(squared * 1.001)
            & squared.simd_gt(1e-30)
            & !is_meant(wish);
        (wish - self.velocity * (onward / squared)).where_or(is_braking, wish).truncate(self.max_speed)
    }

    /// Returns as much of the wish as its force can give soon. Where it `is_meant`, a backward one is not braking.
    #[inline(always)]
    pub fn soon(&self, is_meant: mask32x8<S>) -> WideVector<S> {
        self.made_for(
            self.acceleration,
            #[inline(always)]
            |_| is_meant,
        )
    }

    /// Returns the wish by which its progress is judged. One that is pushed back, and wishes to go on the way that it has been
    /// `bound`, is not braking.
    #[inline(always)]
    pub fn pursued(&self, bound: WideVector<S>) -> WideVector<S> {
        self.made_for(
            self.acceleration,
            #[inline(always)]
            |wish| wish.dot(bound).simd_gt(0.0),
        )
    }

    /// Returns the velocity that its stack wishes for, whatever its force.
    #[inline(always)]
    pub fn whole(&self) -> WideVector<S> {
        // This is `Drive::unlimited`.
        let most = greatest(self.max_acceleration * self.max_acceleration, self.all(1e-30));
        let effort = least(self.acceleration.length_squared() / most, self.all(1.0));
        let top = self.max_speed * self.max_speed;
        // A recipe brakes by a backward wish of any size. One that means to turn round asks for its top speed.
        self.made_for(
            self.acceleration * ((self.excess - 1.0) * effort + 1.0),
            #[inline(always)]
            |wish| (wish.length_squared() - top).abs().simd_le(top * FULL_SPEED_TOLERANCE),
        )
    }

    /// Returns what is left of the `whole` wish, once avoidance has `allowed` an acceleration.
    #[inline(always)]
    pub fn after_avoidance(&self, whole: WideVector<S>, allowed: WideVector<S>) -> WideVector<S> {
        let Self { velocity, acceleration, dt, .. } = *self;
        // Avoidance has chosen the next velocity. The rest of the wish counts as far as that follows it.
        let followed = allowed.dot(acceleration) / greatest(acceleration.length_squared(), self.all(1e-30));
        let rest = (whole - (velocity + acceleration * dt))
            * least(greatest(followed, self.all(0.0)), self.all(1.0));
        whole
            .where_or(allowed.equals(acceleration), (velocity + allowed * dt + rest).truncate(self.max_speed))
    }

    /// Returns the velocity after one step of the `allowed` acceleration.
    #[inline(always)]
    pub fn next_velocity(&self, allowed: WideVector<S>) -> WideVector<S> {
        let next =
            (self.velocity + allowed.truncate(self.max_acceleration) * self.dt).truncate(self.max_speed);
        WideVector { x: flushed(next.x), y: flushed(next.y), z: flushed(next.z) }
    }
}

#[inline(always)]
fn flushed<S: Simd>(speed: f32x8<S>) -> f32x8<S> {
    speed.abs().simd_lt(LEAST_SPEED).select(f32x8::splat(speed.simd, 0.0), speed)
}
