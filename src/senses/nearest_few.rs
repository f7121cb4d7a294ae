//! Finds an agent's nearest few neighbours, for no more work in a pile than in a crowd.

use super::snapshot::Senses;
use crate::agents::Tag;
use crate::space::Hits;

/// A search stops at twice as many as are wanted, but never at fewer than this. Below that it is quicker to take all.
const LEAST_SAMPLE: usize = 192;
/// It tries no smaller radius once it has done this much work, or has tried so many. Only a pile needs more.
const MOST_WORK: usize = 320;
const MOST_TRIES: usize = 8;

impl Senses {
    /// Finds the `most` nearest others within `radius`, in any order. In a pile it finds as many that are very near.
    /// Returns a count of the work done.
    #[inline]
    pub fn nearest_few(
        &self,
        rank: u32,
        radius: f32,
        tag: Option<Tag>,
        most: usize,
        hits: &mut Hits,
    ) -> usize {
        let size = most.saturating_mul(2).max(LEAST_SAMPLE);
        let mut work = self.sample(rank, radius, tag, size, hits);
        if hits.ranks().len() >= size {
            // Most of this is bounded, and a script has no say in it, so it counts for less.
            work += self.close_in(rank, radius, tag, (most, size), hits) / 4;
        }
        if hits.ranks().len() > most {
            work += hits.ranks().len() / 4;
            hits.keep_least(most, |other| self.nearness(rank, other));
        }
        work
    }

    /// `hits` are only some of those within `reach`. It looks for a radius that holds enough, and not too many to take.
    #[cold]
    fn close_in(
        &self,
        rank: u32,
        mut reach: f32,
        tag: Option<Tag>,
        (most, size): (usize, usize),
        hits: &mut Hits,
    ) -> usize {
        let (mut work, mut too_short) = (0, 0.0);
        for _ in 0..MOST_TRIES {
            let furthest = hits.ranks().iter().map(|&other| self.nearness(rank, other).0).max();
            reach = reach.min(f32::from_bits(furthest.unwrap_or_default()).sqrt());
            let (shorter, mut nearer) = (reach.midpoint(too_short), Hits::default());
            if work >= MOST_WORK || reach == 0.0 {
                break;
            }
            work += self.sample(rank, shorter, tag, size, &mut nearer) + hits.ranks().len() / 16;
            if nearer.ranks().len() < most {
                too_short = shorter;
                continue;
            }
            (reach, *hits) = (shorter, nearer);
            if hits.ranks().len() < size {
                break;
            }
        }
        work
    }

    /// Finds all the others within `radius`, or else at least `size` of them.
    #[inline]
    fn sample(&self, rank: u32, radius: f32, tag: Option<Tag>, size: usize, hits: &mut Hits) -> usize {
        if size >= self.bodies.len() || !self.uses_grid(tag) {
            return self.neighbours_in_any_order(rank, radius, tag, hits);
        }
        let mut looks = size;
        loop {
            let work = self.grid.some_within(self.body(rank).position, radius, rank, looks, hits);
            let (Some(tag), found) = (tag, hits.ranks().len()) else { return work };
            hits.retain(|other| tag.includes(other, self.body(other).behaviour));
            if found < looks || hits.ranks().len() >= size {
                return work + found / 4;
            }
            looks *= 4;
        }
    }
}
