use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// This many agents take their turns together. Limits are counted by batch, so it does not vary with the number of
/// threads.
pub(crate) const LANES: usize = 256;
pub(crate) const CHUNK: usize = 16;
pub(super) const CHUNKS: usize = LANES / CHUNK;

/// This is a set of lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mask([u64; 4]);

impl Mask {
    pub const NONE: Self = Self([0; 4]);
    pub const ALL: Self = Self([u64::MAX; 4]);

    /// Returns the lanes below `count`.
    #[inline]
    pub fn first(count: usize) -> Self {
        let word = |word: usize| count.saturating_sub(64 * word).min(64) as u32;
        Self(std::array::from_fn(|at| u64::MAX.unbounded_shr(64 - word(at))))
    }

    #[inline]
    pub fn only(lane: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == lane / 64) << (lane % 64)))
    }

    #[inline]
    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64 % 4] |= 1 << (lane % 64);
    }

    #[inline]
    pub fn remove(&mut self, lane: usize) {
        self.0[lane / 64 % 4] &= !(1 << (lane % 64));
    }

    #[inline]
    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64 % 4] >> (lane % 64) & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    #[inline]
    pub fn count(self) -> usize {
        // Not every processor can count bits in one instruction, and most masks are full.
        if self == Self::ALL {
            return LANES;
        }
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Returns its lane, if it has only one.
    #[inline]
    pub fn sole(self) -> Option<usize> {
        let mut lanes = self.iter();
        lanes.next().filter(|_| lanes.next().is_none())
    }

    /// Yields the lanes from the lowest up.
    #[inline]
    pub fn iter(self) -> Lanes {
        Lanes { bits: self.0[0], base: 0, mask: self }
    }

    /// Returns the lanes that pass `test`.
    #[inline(always)]
    pub fn filter(self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut passed = Self::NONE;
        for (word, (mut left, passed)) in self.0.into_iter().zip(&mut passed.0).enumerate() {
            while left != 0 {
                let bit = left.trailing_zeros();
                *passed |= u64::from(test(64 * word + bit as usize)) << bit;
                left &= left - 1;
            }
        }
        passed
    }

    /// Calls `visit` with each chunk that has any lane, and that chunk's bits.
    #[inline(always)]
    pub(super) fn for_each_chunk(self, mut visit: impl FnMut(usize, u16)) {
        let chunks: [u16; CHUNKS] = bytemuck::cast(self.0.map(u64::to_le));
        for (chunk, &bits) in chunks.iter().enumerate() {
            if bits != 0 {
                visit(chunk, u16::from_le(bits));
            }
        }
    }

    #[inline(always)]
    pub(super) fn to_bytes(self) -> [u8; LANES / 8] {
        bytemuck::cast(self.0.map(u64::to_le))
    }

    /// Returns the lanes for which the byte `number` has `bits`.
    #[inline(always)]
    pub(super) fn of_byte(number: usize, bits: u8) -> Self {
        Self(std::array::from_fn(
            |word| if word == number / 8 { u64::from(bits) << (number % 8 * 8) } else { 0 },
        ))
    }

    #[inline(always)]
    pub(super) fn from_chunks(chunks: [u16; CHUNKS]) -> Self {
        Self(bytemuck::cast::<_, [u64; 4]>(chunks.map(u16::to_le)).map(u64::from_le))
    }
}

pub(crate) struct Lanes {
    /// What is left of the word that begins at the lane `base`.
    bits: u64,
    base: usize,
    mask: Mask,
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.bits = *self.mask.0.get(self.base / 64 + 1)?;
            self.base += 64;
        }
        let lane = self.base + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(lane % LANES)
    }
}

impl IntoIterator for Mask {
    type Item = usize;
    type IntoIter = Lanes;

    #[inline]
    fn into_iter(self) -> Lanes {
        self.iter()
    }
}

macro_rules! set_operator {
    ($operator:ident $method:ident, $assigning:ident $assign:ident, $words:expr) => {
        impl $operator for Mask {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let (words, [a, b, c, d], [e, f, g, h]): (fn(u64, u64) -> u64, _, _) =
                    ($words, self.0, other.0);
                Self([words(a, e), words(b, f), words(c, g), words(d, h)])
            }
        }

        impl $assigning for Mask {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

set_operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
set_operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
set_operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);
