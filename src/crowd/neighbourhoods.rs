//! The neighbours of a whole batch. Agents that stand together share one look at the grid and one sort.

use std::ops::Range;

use fearless_simd::dispatch;
use glam::Vec3;

use super::senses::{FEW, Senses};
use super::tags::Tag;
use crate::lanes::{CHUNK, Column, LANES, Mask, bits_of, widest};

/// A lane with more to look through is `crowded`.
const MOST_CANDIDATES: usize = 4096;
/// Lanes that share a look, and the reaches that they may be spread over along a row.
const CLUSTER: usize = 16;
const LONGEST_CLUSTER: f32 = 8.0;

/// A list of ranks for each lane.
pub(crate) struct Neighbourhoods {
    ranks: Vec<u32>,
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
        Self { ranks: Vec::new(), spans, longest: 0, crowded: Mask::NONE, most_work: 0 }
    }
}

/// The agents that a cluster might find, in order of id.
#[derive(Default)]
struct Candidates {
    /// Each one's index, above its rank.
    keys: Vec<u64>,
    /// Padded with positions that are near nothing.
    chunks: Vec<[[f32; CHUNK]; 3]>,
}

impl Candidates {
    fn fill(&mut self, senses: &Senses) {
        self.keys.sort_unstable();
        self.chunks.clear();
        self.chunks.resize(self.keys.len().div_ceil(CHUNK), [[f32::NAN; CHUNK]; 3]);
        for ([xs, ys, zs], keys) in self.chunks.iter_mut().zip(self.keys.chunks(CHUNK)) {
            for (at, &key) in keys.iter().enumerate() {
                [xs[at], ys[at], zs[at]] = senses.body(key as u32).position.to_array();
            }
        }
    }
}

impl Neighbourhoods {
    #[inline(always)]
    pub fn of(&self, lane: usize) -> &[u32] {
        let span = &self.spans[lane % LANES];
        &self.ranks[span.start as usize..span.end as usize]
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
        self.close(lane, start);
    }

    #[inline(always)]
    fn close(&mut self, lane: usize, start: usize) {
        self.spans[lane % LANES] = start as u32..self.ranks.len() as u32;
        self.longest = self.longest.max(self.ranks.len() - start);
    }

    /// What [`Senses::neighbours`] finds for each lane. `first` is the rank of lane 0.
    pub fn search(senses: &Senses, first: u32, lanes: Mask, radii: &Column<f32>, tag: Option<Tag>) -> Self {
        let (mut found, mut candidates) = (Self::default(), Candidates::default());
        found.ranks.reserve(16 * lanes.count());
        let (order, centre) = (senses.grid.order(), |lane: usize| senses.body(first + lane as u32).position);
        let key = |rank: u32| u64::from(order[rank as usize]) << 32 | u64::from(rank);
        let lanes = radii.test(lanes, |radius| radius >= 0.0);
        if let Some(members) = tag.and_then(|tag| senses.few(tag)) {
            candidates.keys.extend(members.map(key));
            candidates.fill(senses);
            found.sift(&candidates, first, lanes, radii, centre);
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
            candidates.keys.clear();
            senses.grid.runs_between(low, high, |run| {
                (runs, seen) = (runs + 1, seen + run.len());
                let ranks = run.start as u32..run.end as u32;
                match tag {
                    _ if seen > MOST_CANDIDATES => {}
                    None => candidates.keys.extend(ranks.map(key)),
                    Some(tag) => {
                        let tagged = ranks.filter(|&rank| tag.includes(rank, senses.body(rank).behaviour));
                        candidates.keys.extend(tagged.map(key));
                    }
                }
            });
            if seen > MOST_CANDIDATES {
                found.crowded |= cluster;
            } else {
                found.most_work = found.most_work.max(runs + seen);
                candidates.fill(senses);
                found.sift(&candidates, first, cluster, radii, centre);
            }
        }
        found
    }

    fn sift(
        &mut self,
        candidates: &Candidates,
        first: u32,
        lanes: Mask,
        radii: &Column<f32>,
        centre: impl Fn(usize) -> Vec3,
    ) {
        dispatch!(widest(), _ => for lane in lanes {
            let (centre, limit, start) = (centre(lane), radii.get(lane) * radii.get(lane), self.ranks.len());
            for (chunks, keys) in candidates.chunks.chunks(4).zip(candidates.keys.chunks(4 * CHUNK)) {
                let mut near = 0u64;
                for (chunk, [xs, ys, zs]) in chunks.iter().enumerate() {
                    let bits = bits_of(#[inline(always)] |at| Vec3::new(xs[at], ys[at], zs[at]).distance_squared(centre) <= limit);
                    near |= u64::from(bits) << (CHUNK * chunk);
                }
                while near != 0 {
                    let rank = keys[near.trailing_zeros() as usize] as u32;
                    if rank != first + lane as u32 {
                        self.ranks.push(rank);
                    }
                    near &= near - 1;
                }
            }
            self.close(lane, start);
        });
    }
}
