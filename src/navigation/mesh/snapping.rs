//! Snap rounding (Hobby, 1999): splits lines where they cross, with no error that could open a slit.
//!
//! Every end and crossing is rounded to a pixel, and each line is bent through all such pixels that it
//! passes. The pieces then meet only at their ends, which a triangulation needs.

use glam::I64Vec2;

/// Past this many crossings, a heap of lines is given up on.
const MOST_CROSSINGS: usize = 100_000;

pub(super) struct Snapped {
    /// These are in order of x, then y.
    pub points: Vec<I64Vec2>,
    /// Two points by index, the lower first, and the line that the piece is of. In order.
    pub pieces: Vec<([usize; 2], usize)>,
}

impl Snapped {
    pub fn new(lines: &[[I64Vec2; 2]], mut points: Vec<I64Vec2>) -> Option<Self> {
        points.extend(lines.iter().flatten());
        points.extend(crossings(lines)?);
        points.sort_unstable_by_key(I64Vec2::to_array);
        points.dedup();
        let (mut pieces, mut passed) = (Vec::new(), Vec::new());
        for (number, &[from, to]) in lines.iter().enumerate() {
            let (min, max) = (from.min(to), from.max(to));
            let first = points.partition_point(|point| point.x < min.x);
            let abreast = (first..).zip(&points[first..]).take_while(|(_, point)| point.x <= max.x);
            let on_line =
                abreast.filter(|(_, point)| (min.y..=max.y).contains(&point.y) && passes(from, to, **point));
            passed.clear();
            passed.extend(on_line.map(|(index, &point)| ((point - from).dot(to - from), index)));
            passed.sort_unstable();
            pieces.extend(
                passed.windows(2).map(|pair| ([pair[0].1.min(pair[1].1), pair[0].1.max(pair[1].1)], number)),
            );
        }
        pieces.sort_unstable();
        Some(Self { points, pieces })
    }

    pub fn index_of(&self, point: I64Vec2) -> usize {
        self.points.partition_point(|other| other.to_array() < point.to_array())
    }

    /// Returns the lines that run between two points.
    pub fn lines_between(&self, one: usize, other: usize) -> impl Iterator<Item = usize> {
        let ends = [one.min(other), one.max(other)];
        let first = self.pieces.partition_point(|piece| piece.0 < ends);
        self.pieces[first..].iter().take_while(move |piece| piece.0 == ends).map(|piece| piece.1)
    }
}

/// Returns whether a line passes through the pixel at `point`, which is in its box. A pixel has its low sides and not
/// its high ones.
fn passes(from: I64Vec2, to: I64Vec2, point: I64Vec2) -> bool {
    let along = to - from;
    let (off, reach) = (2 * along.perp_dot(point - from), along.x.abs() + along.y.abs());
    // At a tie it touches one corner, which is the pixel's own if it is the lowest.
    off.abs() < reach || (off.abs() == reach && along.x * along.y < 0 && off.signum() == along.x.signum())
}

fn crossings(lines: &[[I64Vec2; 2]]) -> Option<Vec<I64Vec2>> {
    let mut boxed: Vec<_> =
        lines.iter().map(|&[from, to]| (from.min(to), from.max(to), from, to - from)).collect();
    boxed.sort_unstable_by_key(|(min, ..)| min.x);
    let mut found = Vec::new();
    for (index, &(min, max, from, along)) in boxed.iter().enumerate() {
        let abreast = boxed[index + 1..].iter().take_while(|(other_min, ..)| other_min.x <= max.x);
        for &(.., other_from, other_along) in abreast.filter(|other| other.0.y <= max.y && min.y <= other.1.y)
        {
            let skew = along.perp_dot(other_along);
            let shares = [other_along, along].map(|way| (other_from - from).perp_dot(way) * skew.signum());
            if shares.iter().all(|share| (1..skew.abs()).contains(share)) {
                let (share, whole) = (i128::from(shares[0]), i128::from(skew.abs()));
                let rounded =
                    |length: i64| (2 * i128::from(length) * share + whole).div_euclid(2 * whole) as i64;
                found.push(from + along.map(rounded));
            }
        }
        if found.len() > MOST_CROSSINGS {
            return None;
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        /// The grid is tiny, so that every kind of tie comes up.
        #[test]
        fn no_two_pieces_cross(ends in prop::collection::vec([0..12i64, 0..12i64, 0..12i64, 0..12i64], 2..25)) {
            let lines: Vec<_> = ends.iter().map(|&[a, b, c, d]| [I64Vec2::new(a, b), I64Vec2::new(c, d)]).collect();
            let snapped = Snapped::new(&lines, Vec::new()).unwrap();
            let pieces: Vec<_> = snapped.pieces.iter().map(|(ends, _)| ends.map(|end| snapped.points[end])).collect();
            prop_assert_eq!(crossings(&pieces), Some(Vec::new()));
            for (number, line) in lines.iter().enumerate().filter(|(_, line)| line[0] != line[1]) {
                let has_end = |end| snapped.pieces.iter().any(|it| it.1 == number && it.0.contains(&snapped.index_of(end)));
                prop_assert!(line.iter().all(|&end| has_end(end)));
            }
        }
    }
}
