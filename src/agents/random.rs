use glam::Vec3;

use crate::space::Space;

/// This is a SplitMix64 stream. Streams are made afresh from what they are for (seed, agent, step), so there is no
/// generator to save, and none for threads to share.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(0).branch(seed)
    }

    /// Returns an unrelated stream for each `label`.
    #[inline]
    pub fn branch(self, label: u64) -> Self {
        Self(Self(self.0 ^ label.wrapping_mul(0xd6e8_feb8_6659_fd93)).bits())
    }

    /// The stream once `draws` numbers have been taken from it.
    #[inline]
    pub fn after(self, draws: u32) -> Self {
        Self(self.0.wrapping_add(u64::from(draws).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    #[inline]
    fn bits(&mut self) -> u64 {
        *self = self.after(1);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Returns a number that is uniform in `0..1`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Returns a number that is uniform in `-1..1`.
    pub fn signed(&mut self) -> f64 {
        self.unit() * 2.0 - 1.0
    }

    /// Returns a unit vector, every direction in `space` being as likely.
    pub fn direction(&mut self, space: Space) -> Vec3 {
        let (sin, cos) = libm::sincos(self.unit() * std::f64::consts::TAU);
        let z = if space == Space::Volume { self.signed() } else { 0.0 };
        let level = (1.0 - z * z).sqrt();
        Vec3::new((cos * level) as f32, (sin * level) as f32, z as f32)
    }
}
