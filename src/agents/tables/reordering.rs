//! Puts rows in a new order, in place. From one step to the next, most rows only slide along in runs.

use std::ops::Range;

/// Fewer rows than this are lifted out and put back. They may have come from far off, and would then be in the way of
/// every run between.
const SHORTEST_RUN: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Reordering {
    /// Each is some rows and where they go. They are in an order in which none overwrites one that has yet to move.
    slides: Vec<(Range<usize>, usize)>,
    /// Each is where a row is, and where it goes.
    leaps: Vec<(usize, usize)>,
}

impl Reordering {
    /// Row `sources[rank]` is to go to `rank`. Any rows after those stay.
    pub fn new(sources: &[u32]) -> Self {
        let (mut plan, mut upward, mut rank, mut taken) = (Self::default(), Vec::new(), 0, 0);
        for run in sources.chunk_by(|&source, &next| source + 1 == next) {
            let rows = run[0] as usize..run[0] as usize + run.len();
            if rows.start == rank && rank >= taken {
                taken = rows.end;
            } else if rows.len() < SHORTEST_RUN || rows.start < taken {
                plan.leaps.extend(rows.zip(rank..));
            } else {
                taken = rows.end;
                if rank < rows.start { &mut plan.slides } else { &mut upward }.push((rows, rank));
            }
            rank += run.len();
        }
        plan.slides.extend(upward.into_iter().rev());
        plan
    }

    /// Returns the ranks that get another row.
    pub fn changed(&self) -> impl Iterator<Item = usize> {
        let slid = self.slides.iter().flat_map(|(rows, rank)| *rank..rank + rows.len());
        slid.chain(self.leaps.iter().map(|&(_, rank)| rank))
    }

    pub fn apply<T: Copy>(&self, table: &mut [T]) {
        self.apply_with(table, |row| *row, |table, rows, rank| table.copy_within(rows, rank));
    }

    /// Does the same for rows that cannot be copied.
    pub fn apply_to_owned<T: Default>(&self, table: &mut [T]) {
        self.apply_with(table, std::mem::take, |table, rows, rank| {
            let distance = rank.abs_diff(rows.start);
            if rank < rows.start {
                rows.for_each(|row| table.swap(row, row - distance));
            } else {
                rows.rev().for_each(|row| table.swap(row, row + distance));
            }
        });
    }

    #[inline(always)]
    fn apply_with<T>(
        &self,
        table: &mut [T],
        lift: impl Fn(&mut T) -> T,
        slide: impl Fn(&mut [T], Range<usize>, usize),
    ) {
        let lifted: Vec<_> = self.leaps.iter().map(|&(row, _)| lift(&mut table[row])).collect();
        self.slides.iter().for_each(|(rows, rank)| slide(table, rows.clone(), *rank));
        self.leaps.iter().zip(lifted).for_each(|(&(_, rank), row)| table[rank] = row);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_end_where_they_should_however_many_have_moved() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..2000 {
            let mut sources: Vec<u32> = (0..random.u32(1..60)).collect();
            for _ in 0..case % 12 {
                let first = random.usize(..sources.len());
                let stretch = &mut sources[first..];
                let length = random.usize(..=stretch.len());
                stretch[..length].rotate_left(random.usize(..=length));
            }
            let plan = Reordering::new(&sources);
            let (mut copied, mut owned): (Vec<u32>, Vec<_>) =
                (0..64).map(|row| (row, Some(Box::new(row)))).unzip();
            plan.apply(&mut copied);
            plan.apply_to_owned(&mut owned);
            assert!(
                copied.iter().copied().eq(sources.iter().copied().chain(sources.len() as u32..64)),
                "{case}"
            );
            assert!(owned.iter().map(|row| row.as_deref()).eq(copied.iter().map(Some)), "{case}");
            let changed: Vec<_> = plan.changed().collect();
            assert!((0..64).all(|rank| copied[rank] == rank as u32 || changed.contains(&rank)), "{case}");
        }
    }
}
