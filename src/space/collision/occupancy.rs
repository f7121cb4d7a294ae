//! A coarse map of where things may be, which spares a body in the open a search for them.
//!
//! It repeats across the world, and forgets nothing, so it may say "perhaps" where there is nothing.

use std::ops::Range;

use glam::{DVec2, I64Vec2};

/// Cells along each side, and to a metre.
const SIDE: i64 = 128;
const CELLS_PER_METRE: f64 = 0.25;

/// A row of bits for each y.
#[derive(Debug)]
pub(crate) struct Occupancy(Box<[u128; SIDE as usize]>);

impl Default for Occupancy {
    fn default() -> Self {
        Self(Box::new([0; SIDE as usize]))
    }
}

/// Returns its rows, before they wrap, and its bits in each.
#[inline(always)]
fn cells_of(min: DVec2, max: DVec2) -> (Range<i64>, u128) {
    /// A sum with this has the other number, rounded, in its lowest bits. Any rounding that keeps order will do.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const OUTERMOST: DVec2 = DVec2::splat(1e14);
    let [low, high] = [min, max].map(|corner| {
        let sum = (corner * CELLS_PER_METRE).max(-OUTERMOST).min(OUTERMOST) + ROUNDER;
        I64Vec2::new(sum.x.to_bits().cast_signed(), sum.y.to_bits().cast_signed())
    });
    let more = (high - low).clamp(I64Vec2::ZERO, I64Vec2::splat(SIDE - 1));
    let (column, row) = (low.x.rem_euclid(SIDE), low.y.rem_euclid(SIDE));
    (row..row + more.y + 1, (u128::MAX >> (SIDE - 1 - more.x)).rotate_left(column as u32))
}

impl Occupancy {
    #[inline]
    pub fn mark(&mut self, (min, max): (DVec2, DVec2)) {
        let (rows, bits) = cells_of(min, max);
        rows.for_each(|row| self.0[(row % SIDE) as usize] |= bits);
    }

    /// False only if no marked box meets this one.
    #[inline]
    pub fn may_meet(&self, min: DVec2, max: DVec2) -> bool {
        let (rows, bits) = cells_of(min, max);
        rows.fold(0, |all, row| all | self.0[row as usize % SIDE as usize]) & bits != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_that_meet_are_never_missed_and_most_others_are() {
        let (mut random, mut missed) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let scale = 10f64.powi(random.i32(0..14));
            let mut near = |point: DVec2, spread: f64| {
                point + DVec2::new(random.f64() - 0.5, random.f64() - 0.5) * spread
            };
            let centre = near(DVec2::ZERO, scale);
            let (reach, other) = (near(DVec2::ZERO, scale.min(2e3) / 20.0).abs(), near(centre, 60.0));
            let mut occupancy = Occupancy::default();
            occupancy.mark((centre - reach, centre + reach));
            let may_meet = occupancy.may_meet(other - 3.0, other + 3.0);
            assert!(may_meet || (other - centre).abs().cmpgt(reach + 3.0).any(), "{centre} {reach} {other}");
            missed += usize::from(!may_meet);
        }
        assert!(missed > 5_000, "{missed}");
    }
}
