use glam::Vec3;

use super::truncate;

/// Far past any use, and small enough that sums with it stay in range.
const FASTEST: f32 = 1e9;
/// A slide ends when it is slower than this, in metres a second, and has less than this far to go.
const SPENT: f32 = 1e-4;

/// The velocity of a knock-back, which is apart from the body's own and dies away with drag.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Slide(pub Vec3);

impl Slide {
    #[inline]
    pub fn is_moving(self) -> bool {
        self.0 != Vec3::ZERO
    }

    pub fn push(&mut self, impulse: Vec3, mass: f32) {
        self.0 = truncate(self.0 + truncate(impulse, FASTEST * mass) / mass, FASTEST);
    }

    /// Takes one step, and returns the motion in it. The decay is exact, so the whole distance does
    /// not depend on `dt`.
    pub fn advance(&mut self, drag: f32, dt: f32) -> Vec3 {
        let decay = f64::from(drag) * f64::from(dt);
        let lost = -libm::expm1(-decay);
        let motion = self.0 * dt * if decay > 0.0 { (lost / decay) as f32 } else { 1.0 };
        self.0 *= (1.0 - lost) as f32;
        if self.0.length() <= SPENT * drag.clamp(1e-6, 1.0) {
            self.0 = Vec3::ZERO;
        }
        motion
    }
}
