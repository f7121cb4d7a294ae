//! Who is near any of each few agents of a batch. Agents that stand together share one look at the grid
//! and one sort.

use std::ops::Range;

use fearless_simd::{Select, Simd, SimdBase, SimdMask, dispatch, f32x8, i32x16, u32x8};
use glam::Vec3;

use super::snapshot::{FEW, Senses};
use crate::agents::Tag;
use crate::lanes::{Column, Mask, Octet, PackedNumbers, PackedVectors, WideVector, widest};

/// A lane with more to look through is `crowded`.
pub(super) const MOST_CANDIDATES: usize = 4096;
/// So is one with this many times the neighbours that it wants, as it surely has too many.
const SURPLUS: usize = 8;
/// Up to this many are sorted by counting, whose work grows with their square.
const MOST_COUNTED: usize = 256;
/// A cluster's agents are within this many radii or cells of its first, along a row of the grid and across it.
const CLUSTER_LENGTH: f32 = 10.0;
const CLUSTER_BREADTH: f32 = 1.5;
/// Their radii are at most this many times its own.
const CLUSTER_RADII: f32 = 2.0;

pub(crate) struct Cluster {
    pub lanes: Octet,
    /// This is where its candidates are among all. They are in order of id.
    candidates: Range<usize>,
}

pub(crate) struct Candidates {
    /// The rank of lane 0.
    pub(crate) first: u32,
    pub(super) positions: Column<Vec3>,
    pub radii: Column<f32>,
    pub clusters: Vec<Cluster>,
    ranks: Vec<u32>,
    /// The lanes that are in no cluster, as they have too many candidates.
    pub crowded: Mask,
    /// No less than the work that [`Senses::neighbours`] counts for any lane, besides one for each that it finds.
    pub most_work: usize,
}

/// These are the circles round the agents of a cluster. Its spare places hold nothing.
#[derive(Clone, Copy)]
pub(crate) struct Circles<S: Simd> {
    pub centres: WideVector<S>,
    pub radii_squared: f32x8<S>,
    pub ranks: u32x8<S>,
}

impl Candidates {
    /// `positions` are those of the lanes. No lane wants more than `most` neighbours.
    pub fn new(
        senses: &Senses,
        (first, lanes): (u32, Mask),
        (positions, radii): (Column<Vec3>, &Column<f32>),
        tag: Option<Tag>,
        most: usize,
    ) -> Self {
        let (clusters, ranks) =
            (Vec::with_capacity(lanes.count() / 6), Vec::with_capacity(4 * lanes.count()));
        let (crowded, most_work) = (Mask::NONE, FEW / 8);
        let mut all = Self { first, positions, radii: radii.clone(), clusters, ranks, crowded, most_work };
        let lanes = radii.test(lanes, |radius| radius >= 0.0);
        if let Some(members) = tag.and_then(|tag| senses.few(tag)) {
            all.ranks.extend(members);
            all.ranks.sort_unstable_by_key(|&rank| senses.grid.indices()[rank as usize]);
            all.clusters
                .extend(lanes.octets().map(|lanes| Cluster { lanes, candidates: 0..all.ranks.len() }));
        } else {
            dispatch!(widest(), simd => all.search_grid(simd, senses, lanes, tag, most));
        }
        all
    }

    /// Returns the ranks of a cluster's candidates.
    #[inline(always)]
    pub fn of(&self, cluster: &Cluster) -> &[u32] {
        &self.ranks[cluster.candidates.clone()]
    }

    #[inline(always)]
    pub fn circles<S: Simd>(&self, simd: S, lanes: Octet) -> Circles<S> {
        let radii = lanes.numbers(simd, &self.radii);
        Circles {
            centres: lanes
                .vectors(simd, &self.positions)
                .where_or(lanes.choices(simd), WideVector::splat(simd, Vec3::ZERO)),
            radii_squared: lanes.choices(simd).select(radii * radii, f32x8::splat(simd, -1.0)),
            ranks: u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + (self.first + lanes.base() as u32),
        }
    }

    /// Returns those of `lanes` that are close to the first of them, and a box that holds their circles.
    #[inline(always)]
    fn cluster<S: Simd>(&self, simd: S, senses: &Senses, lanes: Octet) -> (Octet, [Vec3; 2]) {
        let (positions, radii) = (lanes.vectors(simd, &self.positions), lanes.numbers(simd, &self.radii));
        let leader = lanes.bits.trailing_zeros() as usize;
        let radius = PackedNumbers::from(radii).get(leader);
        let size = if radius > senses.cell() { radius } else { senses.cell() };
        let offsets = positions - WideVector::splat(simd, PackedVectors::from(positions).get(leader));
        let is_close = offsets.x.abs().simd_le(CLUSTER_LENGTH * size)
            & offsets.y.abs().max(offsets.z.abs()).simd_le(CLUSTER_BREADTH * size)
            & radii.simd_le(CLUSTER_RADII * size);
        let lanes = lanes.with(lanes.bits & is_close.to_bitmask() as u8 | 1 << leader);
        // The margin is that of `Grid::bounds`.
        let reach = radii * 1.00001 + 1e-18;
        let reach = WideVector { x: reach, y: reach, z: reach };
        (lanes, (positions - reach).box_round(positions + reach, lanes.choices(simd)))
    }

    #[inline(always)]
    fn search_grid<S: Simd>(&mut self, simd: S, senses: &Senses, lanes: Mask, tag: Option<Tag>, most: usize) {
        // A tag may leave few of many.
        let limit =
            if tag.is_some() { MOST_CANDIDATES } else { most.saturating_mul(SURPLUS).min(MOST_CANDIDATES) };
        let (mut near, mut indices) = (vec![0; 128], [0; MOST_COUNTED]);
        for mut waiting in lanes.octets() {
            while waiting.bits != 0 {
                let (lanes, [low, high]) = self.cluster(simd, senses, waiting);
                waiting.bits &= !lanes.bits;
                let (circles, mut runs, mut seen, mut count) = (self.circles(simd, lanes), 0, 0, 0);
                senses.grid.runs_between(
                    low,
                    high,
                    #[inline(always)]
                    |run| {
                        (runs, seen) = (runs + 1, seen + run.len());
                        if seen <= limit {
                            if near.len() < seen {
                                near.resize(seen, 0);
                            }
                            count = keep_near(circles, senses, run, &mut near, count);
                        }
                    },
                );
                if seen > limit {
                    self.crowded |= lanes.mask();
                    continue;
                }
                if let Some(tag) = tag {
                    for at in 0..std::mem::take(&mut count) {
                        let rank = near[at];
                        near[count] = rank;
                        count += usize::from(tag.includes(rank, senses.body(rank).behaviour));
                    }
                }
                self.most_work = self.most_work.max(runs + seen / 8 + tag.map_or(0, |_| seen / 4));
                let candidates = self.add_in_order(simd, senses.grid.indices(), &near[..count], &mut indices);
                self.clusters.push(Cluster { lanes, candidates });
            }
        }
    }

    /// `order` has each rank's index, and `indices` is room to work in.
    #[inline(always)]
    fn add_in_order<S: Simd>(
        &mut self,
        simd: S,
        order: &[u32],
        ranks: &[u32],
        indices: &mut [i32; MOST_COUNTED],
    ) -> Range<usize> {
        let start = self.ranks.len();
        self.ranks.extend_from_slice(ranks);
        let sorted = &mut self.ranks[start..];
        if ranks.len() > MOST_COUNTED {
            sorted.sort_unstable_by_key(|&rank| order[rank as usize]);
        } else {
            // Each goes after as many as have a lower index. Counting them has no branch to guess wrong.
            indices
                .iter_mut()
                .zip(ranks)
                .for_each(|(index, &rank)| *index = order[rank as usize].cast_signed());
            for (own, some) in indices.as_chunks::<32>().0.iter().zip(ranks.chunks(32)) {
                let (low, high) =
                    (i32x16::from_slice(simd, &own[..16]), i32x16::from_slice(simd, &own[16..]));
                let mut places = [i32x16::splat(simd, 0); 2];
                for &other in &indices[..ranks.len()] {
                    places[0] -= low.simd_gt(other).to_vector();
                    places[1] -= high.simd_gt(other).to_vector();
                }
                let places = [places[0].to_array(), places[1].to_array()];
                places
                    .as_flattened()
                    .iter()
                    .zip(some)
                    .for_each(|(&place, &rank)| sorted[place as usize] = rank);
            }
        }
        start..self.ranks.len()
    }
}

/// Puts the ranks of a `run` that are in any of the `circles` after the first `count` of `near`. Returns the new count.
#[inline(always)]
fn keep_near<S: Simd>(
    circles: Circles<S>,
    senses: &Senses,
    run: Range<usize>,
    near: &mut [u32],
    mut count: usize,
) -> usize {
    let Circles { centres, radii_squared, ranks } = circles;
    let [xs, ys] = senses.grid.plan_of(run.clone());
    for ((&x, &y), rank) in xs.iter().zip(ys).zip(run.start as u32..) {
        // Height could only add to the distance.
        let (x, y) = (centres.x - x, centres.y - y);
        near[count] = rank;
        count +=
            usize::from(((x * x + y * y).simd_le(radii_squared) & !ranks.simd_eq(rank)).to_bitmask() != 0);
    }
    count
}
