//! A list of other agents for each lane of a batch.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdMask, dispatch, u32x8};
use glam::Vec3;

use super::candidates::{Candidates, MOST_CANDIDATES};
use super::snapshot::Senses;
use crate::lanes::{LANES, PackedVectors, WIDTH, WideVector, widest};

/// These are eight candidates. Spare places have a position that is near nothing.
#[derive(Clone, Copy)]
struct Row {
    ranks: [u32; WIDTH],
    positions: PackedVectors,
}

pub(crate) struct Neighbourhoods {
    /// Every list, one after another. Those past `length` are room to work in.
    ranks: Vec<u32>,
    length: usize,
    spans: Box<[Range<u32>; LANES]>,
    longest: usize,
}

impl Default for Neighbourhoods {
    fn default() -> Self {
        Self { ranks: Vec::new(), length: 0, spans: Box::new([const { 0..0 }; LANES]), longest: 0 }
    }
}

impl Neighbourhoods {
    /// Returns what [`Senses::neighbours`] finds for each lane.
    pub fn within(candidates: &Candidates, senses: &Senses) -> Self {
        let (mut found, mut rows) = (Self::default(), Vec::new());
        dispatch!(widest(), simd => for cluster in &candidates.clusters {
            let (ranks, nowhere) = (candidates.of(cluster), WideVector::splat(simd, Vec3::NAN).into());
            rows.clear();
            rows.resize(ranks.len().div_ceil(WIDTH), Row { ranks: [0; WIDTH], positions: nowhere });
            for (at, &rank) in ranks.iter().enumerate() {
                let row = &mut rows[at / WIDTH];
                row.ranks[at % WIDTH] = rank;
                row.positions.set(at, senses.body(rank).position);
            }
            for lane in cluster.lanes.places().map(|at| cluster.lanes.base() + at) {
                let own = (candidates.first + lane as u32, candidates.positions.get(lane));
                let end = found.sift(simd, &rows, own, candidates.radii.get(lane));
                found.close(lane, end);
            }
        });
        found
    }

    #[inline(always)]
    pub fn of(&self, lane: usize) -> &[u32] {
        &self.ranks[self.span(lane)]
    }

    pub fn all(&self) -> &[u32] {
        &self.ranks
    }

    /// Returns where a lane's list is in [`all`](Self::all).
    #[inline(always)]
    pub fn span(&self, lane: usize) -> Range<usize> {
        let span = &self.spans[lane % LANES];
        span.start as usize..span.end as usize
    }

    pub fn longest(&self) -> usize {
        self.longest
    }

    /// Returns whether there were few enough. If not, the list is left empty.
    pub fn set(&mut self, lane: usize, ranks: impl Iterator<Item = u32>) -> bool {
        self.ranks.truncate(self.length);
        self.ranks.extend(ranks.take(MOST_CANDIDATES + 1));
        let fits = self.ranks.len() - self.length <= MOST_CANDIDATES;
        self.close(lane, if fits { self.ranks.len() } else { self.length });
        fits
    }

    /// The lane's list ends at `end`.
    #[inline(always)]
    fn close(&mut self, lane: usize, end: usize) {
        self.spans[lane % LANES] = self.length as u32..end as u32;
        self.longest = self.longest.max(end - self.length);
        self.length = end;
    }

    /// Lists the candidates that are within `radius` of an agent, and returns where the list ends.
    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, rows: &[Row], (rank, centre): (u32, Vec3), radius: f32) -> usize {
        let mut end = self.length;
        if self.ranks.len() < end + rows.len() * WIDTH {
            self.ranks.resize(2 * end + (rows.len() + 2 * LANES) * WIDTH, 0);
        }
        let room = self.ranks.as_mut_slice();
        for Row { ranks, positions } in rows {
            let (ranks, offsets) =
                (u32x8::from_slice(simd, ranks), positions.load(simd) - WideVector::splat(simd, centre));
            let near = offsets.length_squared().simd_le(radius * radius) & !ranks.simd_eq(rank);
            ranks.compress(near).store_slice(&mut room[end..end + WIDTH]);
            end += near.to_bitmask().count_ones() as usize;
        }
        end
    }
}
