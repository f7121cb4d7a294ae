//! The neighbours of a whole batch. Agents that stand together share one look at the grid and one sort.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdMask, dispatch, f32x8, i32x16, u32x8};
use glam::Vec3;

use super::senses::{FEW, Senses};
use super::tags::Tag;
use crate::lanes::{Column, LANES, Mask, widest};

/// A lane with more to look through is `crowded`.
const MOST_CANDIDATES: usize = 4096;
/// Up to this many are sorted by counting, whose work grows with their square.
const MOST_COUNTED: usize = 256;
const ROW: usize = 8;
/// Lanes that share a look, and the reaches that they may be spread over along a row.
const CLUSTER: usize = 16;
const LONGEST_CLUSTER: f32 = 8.0;

/// A list of ranks for each lane.
pub(crate) struct Neighbourhoods {
    /// Those past `length` are room to work in.
    ranks: Vec<u32>,
    length: usize,
    spans: Box<[Range<u32>; LANES]>,
    longest: usize,
    /// The lanes whose lists would be too long, and are left empty.
    pub crowded: Mask,
    /// No less than the work that [`Senses::neighbours`] counts for any of the lanes.
    pub most_work: usize,
}

impl Default for Neighbourhoods {
    fn default() -> Self {
        let spans = Box::new([const { 0..0 }; LANES]);
        Self { ranks: Vec::new(), length: 0, spans, longest: 0, crowded: Mask::NONE, most_work: 0 }
    }
}

/// The agents that a cluster might find.
#[derive(Default)]
struct Candidates {
    /// Their ranks, in any order.
    ranks: Vec<u32>,
    indices: Vec<u32>,
    /// In order of id, and padded with positions that are near nothing.
    rows: Vec<Row>,
}

/// Candidates that are tested at once.
#[derive(Clone, Copy)]
struct Row {
    ranks: [u32; ROW],
    axes: [[f32; ROW]; 3],
}

impl Candidates {
    #[inline(always)]
    fn sort<S: Simd>(&mut self, simd: S, senses: &Senses) {
        let (order, count) = (senses.grid.order(), self.ranks.len());
        self.rows.clear();
        self.rows.resize(count.div_ceil(ROW), Row { ranks: [0; ROW], axes: [[f32::NAN; ROW]; 3] });
        let mut put = |place: usize, rank: u32| {
            let Row { ranks, axes: [xs, ys, zs] } = &mut self.rows[place / ROW];
            ranks[place % ROW] = rank;
            [xs[place % ROW], ys[place % ROW], zs[place % ROW]] = senses.body(rank).position.to_array();
        };
        if count > MOST_COUNTED {
            self.ranks.sort_unstable_by_key(|&rank| order[rank as usize]);
            return self.ranks.iter().enumerate().for_each(|(place, &rank)| put(place, rank));
        }
        // Each goes after as many as have a lower index. Counting them has no branch to guess wrong.
        self.indices.clear();
        self.indices.extend(self.ranks.iter().map(|&rank| order[rank as usize]));
        self.indices.resize(count.next_multiple_of(16), 0);
        for (indices, ranks) in self.indices.as_chunks::<16>().0.iter().zip(self.ranks.chunks(16)) {
            let indices = i32x16::from_slice(simd, &indices.map(u32::cast_signed));
            let mut places = i32x16::splat(simd, 0);
            for &other in &self.indices[..count] {
                places -= (i32x16::splat(simd, other.cast_signed()) - indices) >> 31;
            }
            places.as_slice().iter().zip(ranks).for_each(|(&place, &rank)| put(place as usize, rank));
        }
    }
}

impl Neighbourhoods {
    #[inline(always)]
    pub fn of(&self, lane: usize) -> &[u32] {
        &self.ranks[self.span(lane)]
    }

    /// Every list, one after another.
    pub fn all(&self) -> &[u32] {
        &self.ranks
    }

    /// Where a lane's list is in [`all`](Self::all).
    #[inline(always)]
    pub fn span(&self, lane: usize) -> Range<usize> {
        let span = &self.spans[lane % LANES];
        span.start as usize..span.end as usize
    }

    pub fn longest(&self) -> usize {
        self.longest
    }

    pub fn set(&mut self, lane: usize, ranks: impl Iterator<Item = u32>) {
        let start = self.ranks.len();
        self.ranks.extend(ranks.take(MOST_CANDIDATES + 1));
        if self.ranks.len() - start > MOST_CANDIDATES {
            self.ranks.truncate(start);
            self.crowded.insert(lane);
        }
        self.close(lane, self.ranks.len());
    }

    /// The lane's list ends at `end`.
    #[inline(always)]
    fn close(&mut self, lane: usize, end: usize) {
        self.spans[lane % LANES] = self.length as u32..end as u32;
        self.longest = self.longest.max(end - self.length);
        self.length = end;
    }

    /// What [`Senses::neighbours`] finds for each lane. `first` is the rank of lane 0.
    pub fn search(senses: &Senses, first: u32, lanes: Mask, radii: &Column<f32>, tag: Option<Tag>) -> Self {
        let mut found =
            dispatch!(widest(), simd => Self::search_with(simd, senses, first, lanes, radii, tag));
        found.ranks.truncate(found.length);
        found
    }

    #[inline(always)]
    fn search_with<S: Simd>(
        simd: S,
        senses: &Senses,
        first: u32,
        lanes: Mask,
        radii: &Column<f32>,
        tag: Option<Tag>,
    ) -> Self {
        let (mut found, mut candidates) = (Self::default(), Candidates::default());
        let centre = |lane: usize| senses.body(first + lane as u32).position;
        let lanes = radii.test(lanes, |radius| radius >= 0.0);
        if let Some(members) = tag.and_then(|tag| senses.few(tag)) {
            candidates.ranks.extend(members);
            candidates.sort(simd, senses);
            for lane in lanes {
                found.sift(simd, &candidates, lane, (first + lane as u32, centre(lane)), radii.get(lane));
            }
            found.most_work = FEW;
            return found;
        }
        let mut lanes = lanes.iter().peekable();
        while let Some(leader) = lanes.next() {
            let bounds = |lane| senses.grid.bounds(centre(lane), radii.get(lane));
            let (mut cluster, (mut low, mut high)) = (Mask::only(leader), bounds(leader));
            let largest = (high - low) / 2.0 * Vec3::new(2.0 + LONGEST_CLUSTER, 3.0, 3.0) + senses.cell();
            for _ in 1..CLUSTER {
                let Some((lane, (near, far))) = lanes.peek().map(|&lane| (lane, bounds(lane))) else { break };
                if !(high.max(far) - low.min(near)).cmple(largest).all() {
                    break;
                }
                (low, high) = (low.min(near), high.max(far));
                cluster.insert(lane);
                lanes.next();
            }
            let (mut runs, mut seen) = (0, 0);
            candidates.ranks.clear();
            senses.grid.runs_between(low, high, |run| {
                (runs, seen) = (runs + 1, seen + run.len());
                let ranks = run.start as u32..run.end as u32;
                match tag {
                    _ if seen > MOST_CANDIDATES => {}
                    None => candidates.ranks.extend(ranks),
                    Some(tag) => {
                        let tagged = ranks.filter(|&rank| tag.includes(rank, senses.body(rank).behaviour));
                        candidates.ranks.extend(tagged);
                    }
                }
            });
            if seen > MOST_CANDIDATES {
                found.crowded |= cluster;
            } else {
                found.most_work = found.most_work.max(runs + seen);
                candidates.sort(simd, senses);
                for lane in cluster {
                    found.sift(simd, &candidates, lane, (first + lane as u32, centre(lane)), radii.get(lane));
                }
            }
        }
        found
    }

    /// Lists the candidates that are within `radius` of the lane's agent.
    #[inline(always)]
    fn sift<S: Simd>(
        &mut self,
        simd: S,
        candidates: &Candidates,
        lane: usize,
        (rank, centre): (u32, Vec3),
        radius: f32,
    ) {
        let mut end = self.length;
        if self.ranks.len() < end + candidates.rows.len() * ROW {
            self.ranks.resize(2 * end + (candidates.rows.len() + LANES) * ROW, 0);
        }
        let room = self.ranks.as_mut_slice();
        for Row { ranks, axes: [xs, ys, zs] } in &candidates.rows {
            let x = f32x8::from_slice(simd, xs) - centre.x;
            let y = f32x8::from_slice(simd, ys) - centre.y;
            let z = f32x8::from_slice(simd, zs) - centre.z;
            let ranks = u32x8::from_slice(simd, ranks);
            let near = (x * x + y * y + z * z).simd_le(radius * radius) & !ranks.simd_eq(rank);
            ranks.compress(near).store_slice(&mut room[end..end + ROW]);
            end += near.to_bitmask().count_ones() as usize;
        }
        self.close(lane, end);
    }
}
