//! Lets one piece of code serve a whole group of agents, and also a lone agent with no cost for columns.

use std::ops::{BitAnd, BitOr, Sub};

use super::column::Column;
use super::mask::Mask;
use super::page::Lane;

/// A [`Mask`], or a [`Lone`] lane.
pub(crate) trait LaneSet:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Sub<Output = Self>
{
    const IS_LONE: bool;
    /// A value for each of its lanes.
    type Of<T: Lane>: Values<T, Self>;

    fn mask(self) -> Mask;
    /// Returns those of its lanes that are in `mask`.
    fn within(self, mask: Mask) -> Self;
    /// Returns one of its lanes, as a set.
    fn just(self, lane: usize) -> Self;
    fn lowest(self) -> Option<usize>;
    fn filter(self, test: impl FnMut(usize) -> bool) -> Self;
    fn gather<T: Lane>(self, value: impl FnMut(usize) -> T) -> Self::Of<T>;
    /// Returns what `column` has for these lanes.
    fn pick<T: Lane>(self, column: &Column<T>) -> Self::Of<T>;
    fn same<T: Lane>(value: T) -> Self::Of<T>;

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.lowest().is_none()
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(usize)) {
        self.filter(|lane| {
            visit(lane);
            true
        });
    }

    #[inline(always)]
    fn none(self) -> Self {
        self.within(Mask::NONE)
    }
}

/// The methods match those of [`Column`].
pub(crate) trait Values<A: Lane, L: LaneSet>: Clone + Default {
    fn column(&self) -> Column<A>;
    fn get(&self, lane: usize) -> A;
    fn set(&mut self, kept: L, lane: usize, value: A);
    fn blend(&mut self, kept: L, new: &Self, lanes: L);
    fn test(&self, lanes: L, test: impl Fn(A) -> bool) -> L;
    fn map<T: Lane>(&self, lanes: L, function: impl Fn(A) -> T) -> L::Of<T>;
    fn map_each<T: Lane>(&self, lanes: L, function: impl Fn(A) -> T) -> L::Of<T>;
    fn zip<B: Lane, T: Lane>(&self, b: &L::Of<B>, lanes: L, function: impl Fn(A, B) -> T) -> L::Of<T>;
    fn zip3<B: Lane, C: Lane, T: Lane>(
        &self,
        others: (&L::Of<B>, &L::Of<C>),
        lanes: L,
        function: impl Fn(A, B, C) -> T,
    ) -> L::Of<T>;
}

impl LaneSet for Mask {
    const IS_LONE: bool = false;
    type Of<T: Lane> = Column<T>;

    fn mask(self) -> Mask {
        self
    }

    fn within(self, mask: Mask) -> Self {
        self & mask
    }

    fn just(self, lane: usize) -> Self {
        Self::only(lane)
    }

    fn lowest(self) -> Option<usize> {
        self.iter().next()
    }

    fn filter(self, test: impl FnMut(usize) -> bool) -> Self {
        self.filter(test)
    }

    fn gather<T: Lane>(self, value: impl FnMut(usize) -> T) -> Column<T> {
        Column::gather(self, value)
    }

    fn pick<T: Lane>(self, column: &Column<T>) -> Column<T> {
        column.clone()
    }

    fn same<T: Lane>(value: T) -> Column<T> {
        Column::Same(value)
    }
}

impl<A: Lane> Values<A, Mask> for Column<A> {
    fn column(&self) -> Self {
        self.clone()
    }

    fn get(&self, lane: usize) -> A {
        self.get(lane)
    }

    fn set(&mut self, kept: Mask, lane: usize, value: A) {
        self.set(kept, lane, value);
    }

    fn blend(&mut self, kept: Mask, new: &Self, lanes: Mask) {
        self.blend(kept, new, lanes);
    }

    fn test(&self, lanes: Mask, test: impl Fn(A) -> bool) -> Mask {
        self.test(lanes, test)
    }

    fn map<T: Lane>(&self, lanes: Mask, function: impl Fn(A) -> T) -> Column<T> {
        self.map(lanes, function)
    }

    fn map_each<T: Lane>(&self, lanes: Mask, function: impl Fn(A) -> T) -> Column<T> {
        self.map_each(lanes, function)
    }

    fn zip<B: Lane, T: Lane>(&self, b: &Column<B>, lanes: Mask, function: impl Fn(A, B) -> T) -> Column<T> {
        self.zip(b, lanes, function)
    }

    fn zip3<B: Lane, C: Lane, T: Lane>(
        &self,
        others: (&Column<B>, &Column<C>),
        lanes: Mask,
        function: impl Fn(A, B, C) -> T,
    ) -> Column<T> {
        self.zip3(others, lanes, function)
    }
}
