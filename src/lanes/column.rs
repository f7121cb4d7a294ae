//! One value for each lane of a mask. What the other lanes hold means nothing.
//!
//! An operation works on whole chunks, so its function is also given those meaningless values. It
//! must be cheap, and must not panic. [`Column::gather`] is for functions that are not.

use fearless_simd::{Select, Simd, SimdBase, SimdMask, dispatch, mask32x8, mask32x16, u32x16};

use super::mask::{CHUNK, CHUNKS, Mask};
use super::page::{Lane, Page};
use super::width::widest;

#[derive(Clone)]
pub(crate) enum Column<T: Lane> {
    Same(T),
    Each(Page<T>),
}

/// A column's chunks, of which there may be only one, to be read again and again.
#[derive(Clone, Copy)]
struct Reader<'a, T: Lane>(&'a [T::Chunk]);

impl<T: Lane> Reader<'_, T> {
    #[inline(always)]
    fn chunk(self, chunk: usize) -> T::Chunk {
        self.0[chunk & (self.0.len() - 1)]
    }
}

#[inline(always)]
fn chunk_of<T: Lane>(mut value: impl FnMut(usize) -> T) -> T::Chunk {
    let mut chunk = T::Chunk::default();
    for at in 0..CHUNK {
        T::set(&mut chunk, at, value(at));
    }
    chunk
}

#[inline(always)]
fn bits_of<S: Simd>(simd: S, test: impl Fn(usize) -> bool) -> u16 {
    let mut choices = [0; CHUNK];
    for (at, choice) in choices.iter_mut().enumerate() {
        *choice = -i32::from(test(at));
    }
    let (low, high) = choices.split_at(CHUNK / 2);
    (mask32x8::from_slice(simd, low).to_bitmask() | mask32x8::from_slice(simd, high).to_bitmask() << 8) as u16
}

/// This has each byte's bits, as -1 and 0. Were they worked out, the compiler would see through them and use masked
/// stores, which some processors take ten times as long over.
static CHOICES: [[i32; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        table[at / 8][at % 8] = -((at as i32 / 8) >> (at % 8) & 1);
        at += 1;
    }
    table
};

/// Runs `$body` with the widest instructions, and with each `$column` as a [`Reader`].
macro_rules! kernel {
    ($simd:pat, $($column:ident),* => $body:expr) => {
        dispatch!(widest(), $simd => {
            $(
                let mut spread = None;
                let $column = $column.reader(&mut spread);
            )*
            $body
        })
    };
}

/// Makes a page from `$value`, which is written in terms of one lane of each `$column`.
macro_rules! compute {
    ($lanes:ident, $($column:ident: $kind:ident),* => $value:expr) => {{
        let mut page = Page::default();
        let chunks = &mut page.lanes_mut().0;
        kernel!(_, $($column),* => $lanes.for_each_chunk(#[inline(always)] |chunk, _| {
            $(let $column = $column.chunk(chunk);)*
            chunks[chunk] = chunk_of(#[inline(always)] |at| {
                $(let $column = $kind::get(&$column, at);)*
                $value
            });
        }));
        Column::Each(page)
    }};
}

/// This is like `compute`, but gives the mask of the lanes that pass `$test`.
macro_rules! select {
    ($lanes:ident, $($column:ident: $kind:ident),* => $test:expr) => {{
        let mut passed = [0; CHUNKS];
        kernel!(simd, $($column),* => $lanes.for_each_chunk(#[inline(always)] |chunk, bits| {
            $(let $column = $column.chunk(chunk);)*
            passed[chunk] = bits & bits_of(simd, #[inline(always)] |at| {
                $(let $column = $kind::get(&$column, at);)*
                $test
            });
        }));
        Mask::from_chunks(passed)
    }};
}

impl<A: Lane> Column<A> {
    /// Asks `value` about each lane in turn, and no others.
    #[inline(always)]
    pub fn gather(lanes: Mask, mut value: impl FnMut(usize) -> A) -> Self {
        if let Some(lane) = lanes.sole() {
            return Self::Same(value(lane));
        }
        let mut page = Page::default();
        let chunks = &mut page.lanes_mut().0;
        lanes.for_each_chunk(
            #[inline(always)]
            |number, mut bits| {
                let chunk = &mut chunks[number];
                while bits != 0 {
                    let at = bits.trailing_zeros() as usize % CHUNK;
                    A::set(chunk, at, value(number * CHUNK + at));
                    bits &= bits - 1;
                }
            },
        );
        Self::Each(page)
    }

    /// Does the same with a row for each lane.
    #[inline(always)]
    pub fn of_rows<R>(rows: &[R], value: impl Fn(&R) -> A) -> Self {
        let mut page = Page::default();
        for (chunk, rows) in page.lanes_mut().0.iter_mut().zip(rows.chunks(CHUNK)) {
            rows.iter().take(CHUNK).enumerate().for_each(|(at, row)| A::set(chunk, at, value(row)));
        }
        Self::Each(page)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> A {
        match self {
            Self::Same(value) => *value,
            Self::Each(page) => page.get(lane),
        }
    }

    /// Takes `value` in `lane`, and keeps its own in `kept`.
    #[inline]
    pub fn set(&mut self, kept: Mask, lane: usize, value: A) {
        match self {
            Self::Each(page) => page.set(lane, value),
            Self::Same(_) => self.blend(kept, &Self::Same(value), Mask::only(lane)),
        }
    }

    #[inline(always)]
    fn reader<'a>(&'a self, spread: &'a mut Option<A::Chunk>) -> Reader<'a, A> {
        Reader(match self {
            Self::Same(value) => std::slice::from_ref(spread.insert(chunk_of(|_| *value))),
            Self::Each(page) => &page.0,
        })
    }

    #[inline(never)]
    pub fn map<T: Lane>(&self, lanes: Mask, function: impl Fn(A) -> T) -> Column<T> {
        match self {
            Self::Same(a) => Column::Same(function(*a)),
            a => compute!(lanes, a: A => function(a)),
        }
    }

    /// This is like [`map`](Self::map), but for a function that is too slow to waste on other lanes.
    #[inline(always)]
    pub fn map_each<T: Lane>(&self, lanes: Mask, function: impl Fn(A) -> T) -> Column<T> {
        match self {
            Self::Same(a) => Column::Same(function(*a)),
            Self::Each(page) => Column::gather(lanes, |lane| function(page.get(lane))),
        }
    }

    #[inline(never)]
    pub fn zip<B: Lane, T: Lane>(
        &self,
        b: &Column<B>,
        lanes: Mask,
        function: impl Fn(A, B) -> T,
    ) -> Column<T> {
        match (self, b) {
            (Self::Same(a), Column::Same(b)) => Column::Same(function(*a, *b)),
            (a, b) => compute!(lanes, a: A, b: B => function(a, b)),
        }
    }

    #[inline(never)]
    pub fn zip3<B: Lane, C: Lane, T: Lane>(
        &self,
        (b, c): (&Column<B>, &Column<C>),
        lanes: Mask,
        function: impl Fn(A, B, C) -> T,
    ) -> Column<T> {
        match (self, b, c) {
            (Self::Same(a), Column::Same(b), Column::Same(c)) => Column::Same(function(*a, *b, *c)),
            (a, b, c) => compute!(lanes, a: A, b: B, c: C => function(a, b, c)),
        }
    }

    /// Returns the lanes whose values pass.
    #[inline(never)]
    pub fn test(&self, lanes: Mask, test: impl Fn(A) -> bool) -> Mask {
        match self {
            Self::Same(a) if test(*a) => lanes,
            Self::Same(_) => Mask::NONE,
            a => select!(lanes, a: A => test(a)),
        }
    }

    /// Returns the lanes whose values pass, each with that of `b`.
    #[inline(never)]
    pub fn compare<B: Lane>(&self, b: &Column<B>, lanes: Mask, test: impl Fn(A, B) -> bool) -> Mask {
        match (self, b) {
            (Self::Same(a), Column::Same(b)) if test(*a, *b) => lanes,
            (Self::Same(_), Column::Same(_)) => Mask::NONE,
            (a, b) => select!(lanes, a: A, b: B => test(a, b)),
        }
    }

    /// Takes `new`'s values in `lanes`, and keeps its own in `kept`.
    #[inline(never)]
    pub fn blend(&mut self, kept: Mask, new: &Self, lanes: Mask) {
        if lanes.is_empty() {
            return;
        } else if kept.is_empty() {
            return *self = new.clone();
        }
        if let (Self::Same(_), old) = (&*self, &*self) {
            let both = kept | lanes;
            *self = compute!(both, old: A => old);
        }
        let Self::Each(page) = self else { return };
        let chunks = &mut page.lanes_mut().0;
        kernel!(_, new => lanes.for_each_chunk(#[inline(always)] |chunk, bits| {
            let (old, new) = (chunks[chunk], new.chunk(chunk));
            let choices = bits.to_le_bytes().map(|bits| CHOICES[usize::from(bits)]);
            chunks[chunk] = chunk_of(#[inline(always)] |at| {
                let (old, new) = (A::get(&old, at), A::get(&new, at));
                A::choose(choices[at / 8][at % 8], new, old)
            });
        }));
    }
}

impl<T: Lane> Default for Column<T> {
    fn default() -> Self {
        Self::Same(T::default())
    }
}

impl Column<u32> {
    /// Returns the greatest value in `lanes`, and their sum, which must fit.
    pub fn most_and_sum(&self, lanes: Mask) -> (u32, u32) {
        let column = self;
        kernel!(simd, column => {
            let none = u32x16::splat(simd, 0);
            let (mut most, mut sum) = (none, none);
            lanes.for_each_chunk(#[inline(always)] |chunk, bits| {
                let values = u32x16::load_array(simd, column.chunk(chunk));
                let values = mask32x16::from_bitmask(simd, bits.into()).select(values, none);
                (most, sum) = (most.max(values), sum + values);
            });
            (most.reduce_max(), sum.reduce_sum())
        })
    }

    /// Returns the same column, as one number if that is all it has.
    pub fn condensed(self, lanes: Mask) -> Self {
        let first = lanes.iter().next().map_or(0, |lane| self.get(lane));
        if self.test(lanes, |value| value == first) == lanes { Self::Same(first) } else { self }
    }

    /// Splits `lanes` into the sets that have one value.
    pub fn groups(&self, mut lanes: Mask) -> impl Iterator<Item = (u32, Mask)> {
        std::iter::from_fn(move || {
            let shared = self.get(lanes.iter().next()?);
            let group = self.test(lanes, |value| value == shared);
            lanes -= group;
            Some((shared, group))
        })
    }
}

impl Column<f64> {
    /// Returns the same column, as one number if that is all it has. Arithmetic on it is then done once.
    pub fn condensed(self, lanes: Mask) -> Self {
        let first = lanes.iter().next().map_or(0.0, |lane| self.get(lane));
        let is_same = self.test(lanes, |number| number.to_bits() == first.to_bits()) == lanes;
        if is_same { Self::Same(first) } else { self }
    }
}
