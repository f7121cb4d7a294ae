//! A coarse map of where obstacles may be, which spares a body in the open a walk of the tree.
//!
//! It repeats across the world, and forgets nothing, so it may say "perhaps" where there is nothing.

use std::ops::RangeInclusive;

use glam::{DVec2, I64Vec2};

/// Cells along each side, and to a metre.
const SIDE: i64 = 128;
const CELLS_PER_METRE: f64 = 0.25;

/// A row of bits for each y.
#[derive(Debug)]
pub(super) struct Occupancy(Box<[u128; SIDE as usize]>);

impl Default for Occupancy {
    fn default() -> Self {
        Self(Box::new([0; SIDE as usize]))
    }
}

/// Returns its rows, before they wrap, and its bits in each.
#[inline]
fn cells_of(min: DVec2, max: DVec2) -> (RangeInclusive<i64>, u128) {
    // Any rounding that keeps order will do, and this one is quick.
    let [low, high] = [min, max].map(|corner| (corner * CELLS_PER_METRE + 1e9).as_i64vec2());
    let more = high.saturating_sub(low).clamp(I64Vec2::ZERO, I64Vec2::splat(SIDE - 1));
    let (column, row) = (low.x.rem_euclid(SIDE), low.y.rem_euclid(SIDE));
    (row..=row + more.y, (u128::MAX >> (SIDE - 1 - more.x)).rotate_left(column as u32))
}

impl Occupancy {
    pub fn mark(&mut self, (min, max): (DVec2, DVec2)) {
        let (rows, bits) = cells_of(min, max);
        rows.for_each(|row| self.0[(row % SIDE) as usize] |= bits);
    }

    /// False only if no marked box meets this one.
    #[inline]
    pub fn may_meet(&self, min: DVec2, max: DVec2) -> bool {
        let (mut rows, bits) = cells_of(min, max);
        rows.any(|row| self.0[row as usize % SIDE as usize] & bits != 0)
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
