//! Eight bodies with no turning circle, packed so that their arithmetic is done together.

use fearless_simd::{Simd, SimdMask, mask32x8};
use glam::Vec3;

use super::heading::WideTurn;
use crate::agents::BodyMut;
use crate::lanes::{PackedNumbers, PackedVectors, WIDTH};
use crate::motion::{Drive, PackedWishes};

/// What one body has asked for.
#[derive(Clone, Copy)]
pub(super) struct Acceleration {
    /// Its stack has wished for this, and would have wished for so many times more with no limit on force.
    pub wished: Vec3,
    pub excess: f32,
    /// Avoidance has allowed this.
    pub allowed: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(super) struct WalkerGroup {
    lanes: [u8; WIDTH],
    count: usize,
    pub wishes: PackedWishes,
    allowed: PackedVectors,
    position: PackedVectors,
    unscaled_speed: PackedNumbers,
    turn_rate: PackedNumbers,
    pub widest: f32,
    pub heading: PackedVectors,
    /// This is the way that each has lately been bound. [`accelerate`](Self::accelerate) puts in its place the wish by
    /// which its progress is judged.
    pub pursued: PackedVectors,
    /// `accelerate` gives these four. The last is a box that holds their moves.
    whole_wish: PackedVectors,
    pub desired: PackedVectors,
    pub velocity: PackedVectors,
    pub sweep: [Vec3; 2],
}

impl WalkerGroup {
    /// Returns each walker's place in the group, with its lane in the batch.
    #[inline(always)]
    pub fn members(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        self.lanes.into_iter().map(usize::from).enumerate().take(self.count)
    }

    /// Makes a body the group's last.
    #[inline(always)]
    pub fn set(&mut self, at: usize, lane: usize, body: &BodyMut, drive: &Drive, asked: Acceleration) {
        (self.lanes[at % WIDTH], self.count) = (lane as u8, at + 1);
        self.wishes.set(at, drive, body.motion.velocity, asked.wished, asked.excess);
        self.allowed.set(at, asked.allowed);
        self.position.set(at, body.motion.position);
        self.heading.set(at, body.motion.heading);
        self.unscaled_speed.set(at, body.limits.unscaled_speed);
        self.turn_rate.set(at, body.limits.turn_rate);
        self.widest =
            if at > 0 && self.widest > body.limits.radius { self.widest } else { body.limits.radius };
        let progress = &body.progress;
        self.pursued.set(at, if progress.post.is_none() { progress.lingering.owed } else { Vec3::ZERO });
    }

    #[inline(always)]
    pub fn accelerate<S: Simd>(&mut self, simd: S) {
        let (wish, allowed) = (self.wishes.load(simd), self.allowed.load(simd));
        let (whole, velocity) = (wish.whole(), wish.next_velocity(allowed));
        self.whole_wish = whole.into();
        self.desired = wish.after_avoidance(whole, allowed).into();
        self.velocity = velocity.into();
        self.pursued = wish.pursued(self.pursued.load(simd)).into();

        let (is_member, from) =
            (mask32x8::from_bitmask(simd, (1 << self.count) - 1), self.position.load(simd));
        self.sweep = from.box_round(from + velocity * wish.dt, is_member);
    }

    /// `velocity` must be what walls have left of it.
    #[inline(always)]
    pub fn turn<S: Simd>(&mut self, simd: S) {
        let turn = WideTurn {
            heading: self.heading.load(simd),
            velocity: self.velocity.load(simd),
            wish: self.whole_wish.load(simd),
            unscaled_speed: self.unscaled_speed.load(simd),
            turn_rate: self.turn_rate.load(simd),
            dt: self.wishes.dt.load(simd),
        };
        self.heading = turn.headings(simd).into();
    }
}
