//! A coarse map of where things may be, which spares a body in the open a search for them.
//!
//! It repeats across the world, and forgets nothing, so it may say "perhaps" where there is nothing.

use glam::DVec2;

/// A cell is a metre wide. A tile is this many cells along each side, with a bit for each.
const TILE: u64 = 8;
/// The map is this many tiles along each side.
const SIDE: u64 = 64;

/// It has its tiles row by row, and none until something is marked.
#[derive(Debug, Default)]
pub(crate) struct Occupancy(Vec<u64>);

/// Returns the first and last cells along an axis, before they wrap.
#[inline(always)]
fn cells_between(min: f64, max: f64) -> [u64; 2] {
    /// A sum with this has the other number, rounded, in its lowest bits. Any rounding that keeps order will do.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const OUTERMOST: f64 = 1e14;
    let [first, last] = [min, max].map(|metres| {
        let raised = if metres > -OUTERMOST { metres } else { -OUTERMOST };
        (ROUNDER + if raised < OUTERMOST { raised } else { OUTERMOST }).to_bits()
    });
    [first, last.clamp(first, first + SIDE * TILE - 1)]
}

/// Calls `visit` with the place of each tile that a box meets, and with the box's bits there, until that returns true.
#[inline(always)]
fn any_tile(min: DVec2, max: DVec2, mut visit: impl FnMut(usize, u64) -> bool) -> bool {
    const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
    let (columns, rows) = (cells_between(min.x, max.x), cells_between(min.y, max.y));
    // These are the cells of a tile that are before the box, and after it.
    let left_out = |[first, last]: [u64; 2], tile: u64| {
        (first.saturating_sub(tile * TILE), (tile * TILE + TILE - 1).saturating_sub(last))
    };
    for y in rows[0] / TILE..rows[1] / TILE + 1 {
        let (below, above) = left_out(rows, y);
        let in_rows = (u64::MAX << (below * TILE)) & (u64::MAX >> (above * TILE));
        for x in columns[0] / TILE..columns[1] / TILE + 1 {
            let (before, after) = left_out(columns, x);
            let in_columns = ((0xff << before) & (0xff >> after)) * FIRST_COLUMN;
            if visit((y % SIDE * SIDE + x % SIDE) as usize, in_rows & in_columns) {
                return true;
            }
        }
    }
    false
}

impl Occupancy {
    #[inline]
    pub fn mark(&mut self, (min, max): (DVec2, DVec2)) {
        self.0.resize((SIDE * SIDE) as usize, 0);
        any_tile(min, max, |place, bits| {
            self.0[place] |= bits;
            false
        });
    }

    /// False only if no marked box meets this one.
    #[inline]
    pub fn may_meet(&self, min: DVec2, max: DVec2) -> bool {
        !self.0.is_empty() && any_tile(min, max, |place, bits| self.0[place] & bits != 0)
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
