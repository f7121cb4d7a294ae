//! Who might be near each agent of a batch. Agents that stand together share one look at the grid
//! and one sort.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, dispatch, i32x16};
use glam::Vec3;
use smallvec::SmallVec;

use super::snapshot::{FEW, Senses};
use crate::agents::Tag;
use crate::lanes::{Column, Mask, widest};

/// A lane with more to look through is `crowded`.
pub(super) const MOST_CANDIDATES: usize = 4096;
/// So is one with this many times the neighbours that it wants, as it surely has too many.
const SURPLUS: usize = 8;
/// Up to this many are sorted by counting, whose work grows with their square.
const MOST_COUNTED: usize = 256;
/// A cluster has this many lanes, and a row this many candidates, because one instruction tests so many.
pub(super) const WIDTH: usize = 8;
/// The radii that a cluster's search may span, along a row of the grid and across it.
const LARGEST_CLUSTER: Vec3 = Vec3::new(10.0, 3.0, 3.0);

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub ranks: [u32; WIDTH],
    pub axes: [[f32; WIDTH]; 3],
}

pub(super) struct Cluster {
    pub lanes: SmallVec<[u8; WIDTH]>,
    /// These are its candidates, in order of id, and padded with positions that are near nothing.
    pub rows: Range<usize>,
    pub count: usize,
}

pub(crate) struct Candidates {
    /// The rank of lane 0.
    pub(crate) first: u32,
    pub radii: Column<f32>,
    pub(super) clusters: Vec<Cluster>,
    pub(super) rows: Vec<Row>,
    /// The lanes that are in no cluster, as they have too many candidates.
    pub crowded: Mask,
    /// No less than the work that [`Senses::neighbours`] counts for any lane, besides one for each that it finds.
    pub most_work: usize,
}

impl Candidates {
    /// No lane wants more than `most` neighbours.
    pub fn new(
        senses: &Senses,
        first: u32,
        lanes: Mask,
        radii: &Column<f32>,
        tag: Option<Tag>,
        most: usize,
    ) -> Self {
        let (clusters, rows) = (Vec::with_capacity(lanes.count() / 4), Vec::with_capacity(lanes.count()));
        let mut all =
            Self { first, radii: radii.clone(), clusters, rows, crowded: Mask::NONE, most_work: FEW / 8 };
        let lanes = radii.test(lanes, |radius| radius >= 0.0);
        dispatch!(widest(), simd => match tag.and_then(|tag| senses.few(tag)) {
            Some(members) => {
                let mut members: Vec<_> = members.collect();
                let rows = all.add_rows(simd, senses, &mut members, &mut Vec::new());
                let lanes: Vec<_> = lanes.iter().map(|lane| lane as u8).collect();
                let cluster = |lanes: &[u8]| Cluster { lanes: lanes.into(), rows: rows.clone(), count: members.len() };
                all.clusters.extend(lanes.chunks(WIDTH).map(cluster));
            }
            None => all.search_grid(simd, senses, lanes, tag, most),
        });
        all
    }

    #[inline(always)]
    fn search_grid<S: Simd>(&mut self, simd: S, senses: &Senses, lanes: Mask, tag: Option<Tag>, most: usize) {
        // A tag may leave few of many.
        let limit =
            if tag.is_some() { MOST_CANDIDATES } else { most.saturating_mul(SURPLUS).min(MOST_CANDIDATES) };
        let (first, radii) = (self.first, self.radii.clone());
        let bounds =
            |lane: usize| senses.grid.bounds(senses.body(first + lane as u32).position, radii.get(lane));
        let (mut ranks, mut indices) = (Vec::with_capacity(128), Vec::with_capacity(128));
        let mut waiting = lanes.iter().map(|lane| (lane as u8, bounds(lane))).peekable();
        while let Some((leader, (mut low, mut high))) = waiting.next() {
            let mut lanes = SmallVec::<[u8; WIDTH]>::from_slice(&[leader]);
            let largest = (high - low) / 2.0 * LARGEST_CLUSTER + senses.cell();
            while lanes.len() < WIDTH
                && let Some((lane, (near, far))) =
                    waiting.next_if(|(_, (near, far))| (high.max(*far) - low.min(*near)).cmple(largest).all())
            {
                (low, high) = (low.min(near), high.max(far));
                lanes.push(lane);
            }
            let (mut runs, mut seen) = (0, 0);
            ranks.clear();
            senses.grid.runs_between(low, high, |run| {
                (runs, seen) = (runs + 1, seen + run.len());
                if seen <= limit {
                    ranks.extend(run.start as u32..run.end as u32);
                }
            });
            if seen > limit {
                lanes.iter().for_each(|&lane| self.crowded.insert(lane.into()));
                continue;
            }
            if let Some(tag) = tag {
                ranks.retain(|&rank| tag.includes(rank, senses.body(rank).behaviour));
            }
            self.most_work = self.most_work.max(runs + seen / 8 + tag.map_or(0, |_| seen / 4));
            let rows = self.add_rows(simd, senses, &mut ranks, &mut indices);
            self.clusters.push(Cluster { lanes, rows, count: ranks.len() });
        }
    }

    /// `indices` is room to work in.
    #[inline(always)]
    fn add_rows<S: Simd>(
        &mut self,
        simd: S,
        senses: &Senses,
        ranks: &mut [u32],
        indices: &mut Vec<i32>,
    ) -> Range<usize> {
        let (order, count, start) = (senses.grid.indices(), ranks.len(), self.rows.len());
        self.rows
            .resize(start + count.div_ceil(WIDTH), Row { ranks: [0; WIDTH], axes: [[f32::NAN; WIDTH]; 3] });
        let (rows, bodies) = (&mut self.rows[start..], senses.bodies.as_slice());
        let mut put = |place: usize, rank: u32| {
            let (Row { ranks, axes: [xs, ys, zs] }, at) = (&mut rows[place / WIDTH], place % WIDTH);
            ranks[at] = rank;
            [xs[at], ys[at], zs[at]] = bodies[rank as usize].position.to_array();
        };
        if count > MOST_COUNTED {
            ranks.sort_unstable_by_key(|&rank| order[rank as usize]);
            ranks.iter().enumerate().for_each(|(place, &rank)| put(place, rank));
        } else {
            // Each goes after as many as have a lower index. Counting them has no branch to guess wrong.
            indices.clear();
            indices.extend(ranks.iter().map(|&rank| order[rank as usize].cast_signed()));
            indices.resize(count.next_multiple_of(16), 0);
            for (own, ranks) in indices.as_chunks::<16>().0.iter().zip(ranks.chunks(16)) {
                let (own, mut places) = (i32x16::from_slice(simd, own), i32x16::splat(simd, 0));
                for &other in &indices[..count] {
                    places -= (i32x16::splat(simd, other) - own) >> 31;
                }
                places.as_slice().iter().zip(ranks).for_each(|(&place, &rank)| put(place as usize, rank));
            }
        }
        start..self.rows.len()
    }
}
