//! Vectors for eight agents at once, for passes that do much arithmetic between reading a body and writing it.
//!
//! Processors disagree on the least and greatest of NaN and of zeros, so [`least`] and [`greatest`] spell them out.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, f32x8, mask32x8};
use glam::Vec3;

/// One instruction works on this many numbers.
pub(crate) const WIDTH: usize = 8;

/// A vector that is too long to square is first multiplied by this. It is a power of two, so that nothing is rounded.
const SHRINKING: f32 = 1.0 / (1u128 << 70) as f32;

#[inline(always)]
pub(crate) fn least<S: Simd>(one: f32x8<S>, other: f32x8<S>) -> f32x8<S> {
    one.simd_lt(other).select(one, other)
}

#[inline(always)]
pub(crate) fn greatest<S: Simd>(one: f32x8<S>, other: f32x8<S>) -> f32x8<S> {
    one.simd_gt(other).select(one, other)
}

/// These are eight numbers in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackedNumbers([f32; WIDTH]);

impl PackedNumbers {
    #[inline(always)]
    pub fn get(&self, at: usize) -> f32 {
        self.0[at % WIDTH]
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, number: f32) {
        self.0[at % WIDTH] = number;
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }
}

impl<S: Simd> From<f32x8<S>> for PackedNumbers {
    #[inline(always)]
    fn from(numbers: f32x8<S>) -> Self {
        Self(numbers.into())
    }
}

/// These are eight vectors in memory, axis by axis.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackedVectors([PackedNumbers; 3]);

impl PackedVectors {
    #[inline(always)]
    pub fn get(&self, at: usize) -> Vec3 {
        Vec3::new(self.0[0].get(at), self.0[1].get(at), self.0[2].get(at))
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, vector: Vec3) {
        self.0[0].set(at, vector.x);
        self.0[1].set(at, vector.y);
        self.0[2].set(at, vector.z);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> WideVector<S> {
        WideVector { x: self.0[0].load(simd), y: self.0[1].load(simd), z: self.0[2].load(simd) }
    }
}

impl<S: Simd> From<WideVector<S>> for PackedVectors {
    #[inline(always)]
    fn from(WideVector { x, y, z }: WideVector<S>) -> Self {
        Self([x.into(), y.into(), z.into()])
    }
}

/// These are eight vectors in the processor's registers.
#[derive(Clone, Copy)]
pub(crate) struct WideVector<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

impl<S: Simd> WideVector<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Self { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) }
    }

    /// Returns itself where `choice` holds, and else `other`.
    #[inline(always)]
    pub fn where_or(self, choice: mask32x8<S>, other: Self) -> Self {
        Self {
            x: choice.select(self.x, other.x),
            y: choice.select(self.y, other.y),
            z: choice.select(self.z, other.z),
        }
    }

    #[inline(always)]
    pub fn equals(self, other: Self) -> mask32x8<S> {
        self.x.simd_eq(other.x) & self.y.simd_eq(other.y) & self.z.simd_eq(other.z)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn length_squared(self) -> f32x8<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.length_squared().sqrt()
    }

    /// Returns its part on the ground plane.
    #[inline(always)]
    pub fn planar(self) -> Self {
        Self { z: f32x8::splat(self.x.simd, 0.0), ..self }
    }

    /// Returns its part on the ground plane, a quarter turn to the left.
    #[inline(always)]
    pub fn left(self) -> Self {
        Self { x: -self.y, y: self.x, ..self.planar() }
    }

    /// Returns the unit vector, or `fallback` where there is none.
    #[inline(always)]
    pub fn direction_or(self, fallback: Self) -> Self {
        let scale = f32x8::splat(self.x.simd, 1.0) / self.length();
        (self * scale).where_or(scale.simd_gt(0.0) & scale.simd_lt(f32::INFINITY), fallback)
    }

    /// Returns the lowest corner of the box round those that `count`. A zero may have either sign.
    #[inline(always)]
    fn lowest(self, count: mask32x8<S>) -> Vec3 {
        let Self { x, y, z } = self.where_or(count, Self::splat(self.x.simd, Vec3::INFINITY));
        Vec3::new(x.reduce_min(), y.reduce_min(), z.reduce_min())
    }

    /// Returns the lowest and highest corners of the box round those lines to `ends` that `count`.
    #[inline(always)]
    pub fn box_round(self, ends: Self, count: mask32x8<S>) -> [Vec3; 2] {
        let low = Self { x: least(self.x, ends.x), y: least(self.y, ends.y), z: least(self.z, ends.z) };
        let high =
            Self { x: greatest(self.x, ends.x), y: greatest(self.y, ends.y), z: greatest(self.z, ends.z) };
        [low.lowest(count), -(-high).lowest(count)]
    }

    /// Shortens a finite vector to at most `limit`, however long it is.
    #[inline(always)]
    pub fn truncate(self, limit: f32x8<S>) -> Self {
        let squared = self.length_squared();
        let (mut scale, is_huge) = (limit / squared.sqrt(), squared.simd_eq(f32::INFINITY));
        if is_huge.any_true() {
            let shrunk = self * f32x8::splat(limit.simd, SHRINKING);
            scale = is_huge.select(limit / shrunk.length() * SHRINKING, scale);
        }
        // 0 / 0 gives 1.
        self * least(scale, f32x8::splat(limit.simd, 1.0))
    }
}

impl<S: Simd> Add for WideVector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for WideVector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Neg for WideVector<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> Mul<f32x8<S>> for WideVector<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
