use glam::Vec3;

use super::body_mut::BodyMut;
use super::details::Details;
use super::rows::{Motion, MotionLimits, PreviousPose, RareMotion, Summary};
use crate::agents::{AvoidanceState, Pace, Progress, Rare};

/// A table keeps room for one more row in this many, so that a few spawns do not move it in memory.
const ROWS_FOR_EACH_SPARE: usize = 32;

/// What a save holds of one body. The limits and the summary are made from the agent's details.
#[derive(Clone, Debug)]
pub(crate) struct BodyRow {
    pub motion: Motion,
    pub previous: PreviousPose,
    /// This motion was too small for the position to hold, and is carried into the next move.
    pub remainder: Vec3,
    /// It wanted this velocity in the last step, after avoidance and before its limit on force.
    pub desired: Vec3,
    pub progress: Progress,
    pub avoidance: AvoidanceState,
    pub rare: Rare<RareMotion>,
}

impl BodyRow {
    /// The body is at rest, and faces along x.
    pub(super) fn at(position: Vec3) -> Self {
        Self {
            motion: Motion {
                position,
                velocity: Vec3::ZERO,
                heading: Vec3::X,
                is_placed: true,
                is_suspended: false,
                is_groundless: false,
                pace: Pace::Near,
            },
            previous: PreviousPose { position, heading: Vec3::X },
            remainder: Vec3::ZERO,
            desired: Vec3::ZERO,
            progress: Progress::at(position),
            avoidance: AvoidanceState::default(),
            rare: Rare::default(),
        }
    }
}

/// Each table has one row for each living agent, and is indexed by rank.
#[derive(Clone, Debug, Default)]
pub(crate) struct BodyTables {
    pub(super) motion: Vec<Motion>,
    pub(super) previous: Vec<PreviousPose>,
    pub(super) remainder: Vec<Vec3>,
    pub(super) desired: Vec<Vec3>,
    pub(super) progress: Vec<Progress>,
    pub(super) avoidance: Vec<AvoidanceState>,
    pub(super) rare: Vec<Rare<RareMotion>>,
    pub(super) limits: Vec<MotionLimits>,
    pub(super) summary: Vec<Summary>,
}

impl BodyTables {
    pub(super) fn push(&mut self, row: BodyRow, details: &Details, index: u32) {
        let BodyRow { motion, previous, remainder, desired, progress, avoidance, rare } = row;
        self.motion.push(motion);
        self.previous.push(previous);
        self.remainder.push(remainder);
        self.desired.push(desired);
        self.progress.push(progress);
        self.avoidance.push(avoidance);
        self.rare.push(rare);
        self.limits.push(MotionLimits::of(details));
        self.summary.push(Summary::of(details, index));
    }

    pub(super) fn pop(&mut self) {
        let Self { motion, previous, remainder, desired, progress, avoidance, rare, limits, summary } = self;
        motion.pop();
        previous.pop();
        remainder.pop();
        desired.pop();
        progress.pop();
        avoidance.pop();
        rare.pop();
        limits.pop();
        summary.pop();
    }

    pub(super) fn swap(&mut self, one: usize, other: usize) {
        let Self { motion, previous, remainder, desired, progress, avoidance, rare, limits, summary } = self;
        motion.swap(one, other);
        previous.swap(one, other);
        remainder.swap(one, other);
        desired.swap(one, other);
        progress.swap(one, other);
        avoidance.swap(one, other);
        rare.swap(one, other);
        limits.swap(one, other);
        summary.swap(one, other);
    }

    /// Moves row `sources[rank]` to `rank`, and leaves any rows after those. `spare` is room to work in.
    pub(super) fn reorder(&mut self, sources: &[u32], spare: &mut Self) {
        let Self { motion, previous, remainder, desired, progress, avoidance, rare, limits, summary } = self;
        reorder(motion, sources, &mut spare.motion, |row| *row);
        reorder(previous, sources, &mut spare.previous, |row| *row);
        reorder(remainder, sources, &mut spare.remainder, |row| *row);
        reorder(desired, sources, &mut spare.desired, |row| *row);
        reorder(progress, sources, &mut spare.progress, |row| *row);
        reorder(avoidance, sources, &mut spare.avoidance, |row| *row);
        reorder(rare, sources, &mut spare.rare, std::mem::take);
        reorder(limits, sources, &mut spare.limits, |row| *row);
        reorder(summary, sources, &mut spare.summary, |row| *row);
    }

    /// Makes the rows that come from an agent's details again.
    #[inline]
    pub(super) fn summarise(&mut self, rank: usize, details: &Details) {
        self.limits[rank] = MotionLimits::of(details);
        self.summary[rank] = Summary::of(details, self.summary[rank].index);
    }

    #[inline]
    pub(super) fn body_mut<'a>(&'a mut self, rank: usize, details: &'a Details) -> BodyMut<'a> {
        BodyMut {
            motion: &mut self.motion[rank],
            previous: &mut self.previous[rank],
            remainder: &mut self.remainder[rank],
            desired: &mut self.desired[rank],
            progress: &mut self.progress[rank],
            avoidance: &mut self.avoidance[rank],
            rare: &mut self.rare[rank],
            limits: &self.limits[rank],
            summary: &self.summary[rank],
            details,
        }
    }

    /// Each batch but the last has `size` bodies, and they have `count` in all.
    pub(super) fn batches<'a>(
        &'a mut self,
        (size, count): (usize, usize),
        details: &'a [Details],
    ) -> impl ExactSizeIterator<Item = BodyBatch<'a>> + Send {
        let Self { motion, previous, remainder, desired, progress, avoidance, rare, limits, summary } = self;
        let mut previous = previous.chunks_mut(size);
        let mut remainder = remainder.chunks_mut(size);
        let mut desired = desired.chunks_mut(size);
        let mut progress = progress.chunks_mut(size);
        let mut avoidance = avoidance.chunks_mut(size);
        let mut rare = rare.chunks_mut(size);
        let mut limits = limits.chunks(size);
        let mut summary = summary.chunks(size);
        motion[..count].chunks_mut(size).map(move |motion| BodyBatch {
            motion,
            previous: previous.next().unwrap_or_default(),
            remainder: remainder.next().unwrap_or_default(),
            desired: desired.next().unwrap_or_default(),
            progress: progress.next().unwrap_or_default(),
            avoidance: avoidance.next().unwrap_or_default(),
            rare: rare.next().unwrap_or_default(),
            limits: limits.next().unwrap_or_default(),
            summary: summary.next().unwrap_or_default(),
            details,
        })
    }
}

#[inline]
fn reorder<T>(table: &mut Vec<T>, sources: &[u32], spare: &mut Vec<T>, take: impl Fn(&mut T) -> T) {
    let room = sources.len() + sources.len() / ROWS_FOR_EACH_SPARE;
    spare.clear();
    if !(sources.len()..=room + sources.len() / ROWS_FOR_EACH_SPARE).contains(&spare.capacity()) {
        *spare = Vec::with_capacity(room);
    }
    let rows = table.as_mut_slice();
    spare.extend(sources.iter().map(|&source| take(&mut rows[source as usize])));
    if sources.len() == table.len() {
        std::mem::swap(table, spare);
    } else {
        table[..sources.len()].swap_with_slice(spare);
    }
}

/// These are bodies of consecutive ranks, which one thread moves.
pub(crate) struct BodyBatch<'a> {
    motion: &'a mut [Motion],
    previous: &'a mut [PreviousPose],
    remainder: &'a mut [Vec3],
    desired: &'a mut [Vec3],
    progress: &'a mut [Progress],
    avoidance: &'a mut [AvoidanceState],
    rare: &'a mut [Rare<RareMotion>],
    limits: &'a [MotionLimits],
    summary: &'a [Summary],
    /// These are the whole world's, by index.
    details: &'a [Details],
}

impl BodyBatch<'_> {
    pub fn count(&self) -> usize {
        self.motion.len()
    }

    #[inline(always)]
    pub fn body(&mut self, lane: usize) -> BodyMut<'_> {
        BodyMut {
            motion: &mut self.motion[lane],
            previous: &mut self.previous[lane],
            remainder: &mut self.remainder[lane],
            desired: &mut self.desired[lane],
            progress: &mut self.progress[lane],
            avoidance: &mut self.avoidance[lane],
            rare: &mut self.rare[lane],
            limits: &self.limits[lane],
            summary: &self.summary[lane],
            details: &self.details[self.summary[lane].index as usize],
        }
    }
}
