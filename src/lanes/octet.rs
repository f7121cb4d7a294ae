//! Eight consecutive lanes of a column, which begin at a multiple of eight, for wide arithmetic.

use fearless_simd::{Select, Simd, SimdBase, SimdMask, f32x8, mask32x8};
use glam::Vec3;

use super::column::Column;
use super::mask::{CHUNK, CHUNKS, Mask};
use super::page::Chunks;
use super::wide::{WIDTH, WideVector};

/// This is some of eight lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Octet {
    number: u8,
    pub bits: u8,
}

impl Mask {
    /// Returns its lanes in eights.
    #[inline(always)]
    pub fn octets(self) -> impl Iterator<Item = Octet> {
        self.to_bytes()
            .into_iter()
            .zip(0..)
            .map(|(bits, number)| Octet { number, bits })
            .filter(|it| it.bits != 0)
    }
}

impl Octet {
    /// Returns the first of the eight, which it need not have.
    #[inline(always)]
    pub fn base(self) -> usize {
        usize::from(self.number) * WIDTH
    }

    /// Returns the places of its lanes among the eight.
    #[inline(always)]
    pub fn places(self) -> impl Iterator<Item = usize> {
        (0..WIDTH).filter(move |at| self.bits >> at & 1 == 1)
    }

    #[inline(always)]
    pub fn with(self, bits: u8) -> Self {
        Self { bits, ..self }
    }

    #[inline(always)]
    pub fn mask(self) -> Mask {
        Mask::of_byte(self.number.into(), self.bits)
    }

    #[inline(always)]
    pub fn choices<S: Simd>(self, simd: S) -> mask32x8<S> {
        mask32x8::from_bitmask(simd, self.bits.into())
    }

    #[inline(always)]
    fn chunk(self) -> usize {
        self.base() / CHUNK % CHUNKS
    }

    #[inline(always)]
    fn read<S: Simd>(self, simd: S, chunk: &[f32; CHUNK]) -> f32x8<S> {
        f32x8::from_slice(simd, &chunk[self.base() % CHUNK..][..WIDTH])
    }

    #[inline(always)]
    fn write<S: Simd>(self, chunk: &mut [f32; CHUNK], new: f32x8<S>) {
        let both = self.choices(new.simd).select(new, self.read(new.simd, chunk));
        both.store_slice(&mut chunk[self.base() % CHUNK..][..WIDTH]);
    }

    #[inline(always)]
    pub fn numbers<S: Simd>(self, simd: S, column: &Column<f32>) -> f32x8<S> {
        match column {
            Column::Same(number) => f32x8::splat(simd, *number),
            Column::Each(page) => self.read(simd, &page.0[self.chunk()]),
        }
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(self, simd: S, column: &Column<Vec3>) -> WideVector<S> {
        match column {
            Column::Same(vector) => WideVector::splat(simd, *vector),
            Column::Each(page) => {
                let [x, y, z] = &page.0[self.chunk()];
                WideVector { x: self.read(simd, x), y: self.read(simd, y), z: self.read(simd, z) }
            }
        }
    }

    #[inline(always)]
    pub fn set_numbers<S: Simd>(self, chunks: &mut Chunks<f32>, numbers: f32x8<S>) {
        self.write(&mut chunks.0[self.chunk()], numbers);
    }

    #[inline(always)]
    pub fn set_vectors<S: Simd>(self, chunks: &mut Chunks<Vec3>, vectors: WideVector<S>) {
        let [x, y, z] = &mut chunks.0[self.chunk()];
        self.write(x, vectors.x);
        self.write(y, vectors.y);
        self.write(z, vectors.z);
    }
}
