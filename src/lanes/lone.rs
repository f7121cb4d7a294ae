//! A set of at most one lane, whose values are plain.

use std::ops::{BitAnd, BitOr, Sub};

use super::column::Column;
use super::lane_set::{LaneSet, Values};
use super::mask::Mask;
use super::page::Lane;

/// Sets that are combined are all about the same lane.
#[derive(Clone, Copy)]
pub(crate) struct Lone {
    lane: u32,
    is_in: bool,
}

impl Lone {
    pub fn new(lane: usize) -> Self {
        Self { lane: lane as u32, is_in: true }
    }

    fn only_if(self, stays: bool) -> Self {
        Self { is_in: self.is_in && stays, ..self }
    }
}

impl BitAnd for Lone {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.only_if(other.is_in)
    }
}

impl BitOr for Lone {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        if self.is_in { self } else { other }
    }
}

impl Sub for Lone {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.only_if(!other.is_in)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Plain<T>(T);

impl LaneSet for Lone {
    const IS_LONE: bool = true;
    type Of<T: Lane> = Plain<T>;

    fn mask(self) -> Mask {
        self.lowest().map_or(Mask::NONE, Mask::only)
    }

    #[inline]
    fn within(self, mask: Mask) -> Self {
        self.only_if(mask.contains(self.lane as usize))
    }

    fn just(self, lane: usize) -> Self {
        Self::new(lane)
    }

    fn lowest(self) -> Option<usize> {
        self.is_in.then_some(self.lane as usize)
    }

    #[inline(always)]
    fn filter(self, test: impl FnMut(usize) -> bool) -> Self {
        self.only_if(self.lowest().is_some_and(test))
    }

    fn gather<T: Lane>(self, value: impl FnMut(usize) -> T) -> Plain<T> {
        Plain(self.lowest().map(value).unwrap_or_default())
    }

    fn pick<T: Lane>(self, column: &Column<T>) -> Plain<T> {
        Plain(column.get(self.lane as usize))
    }

    fn same<T: Lane>(value: T) -> Plain<T> {
        Plain(value)
    }
}

impl<A: Lane> Values<A, Lone> for Plain<A> {
    fn column(&self) -> Column<A> {
        Column::Same(self.0)
    }

    fn get(&self, _: usize) -> A {
        self.0
    }

    fn set(&mut self, _: Lone, _: usize, value: A) {
        self.0 = value;
    }

    fn blend(&mut self, _: Lone, new: &Self, lanes: Lone) {
        if lanes.is_in {
            self.0 = new.0;
        }
    }

    fn test(&self, lanes: Lone, test: impl Fn(A) -> bool) -> Lone {
        lanes.only_if(test(self.0))
    }

    fn map<T: Lane>(&self, _: Lone, function: impl Fn(A) -> T) -> Plain<T> {
        Plain(function(self.0))
    }

    fn map_each<T: Lane>(&self, _: Lone, function: impl Fn(A) -> T) -> Plain<T> {
        Plain(function(self.0))
    }

    fn zip<B: Lane, T: Lane>(&self, b: &Plain<B>, _: Lone, function: impl Fn(A, B) -> T) -> Plain<T> {
        Plain(function(self.0, b.0))
    }

    fn zip3<B: Lane, C: Lane, T: Lane>(
        &self,
        (b, c): (&Plain<B>, &Plain<C>),
        _: Lone,
        function: impl Fn(A, B, C) -> T,
    ) -> Plain<T> {
        Plain(function(self.0, b.0, c.0))
    }
}
