use glam::Vec3;

use super::body_mut::BodyMut;
use super::details::Details;
use super::reordering::Reordering;
use super::rows::{Intent, Motion, MotionLimits, PreviousPose, RareMotion, Summary};
use crate::agents::{AvoidanceState, Pace, Progress, Rare};
use crate::lanes::Workers;

/// What a save holds of one body. The limits, the summary and the intent are made from the agent's details.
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
    pub(super) intent: Vec<Intent>,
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
        self.intent.push(Intent::of(details));
    }

    pub(super) fn pop(&mut self) {
        let Self { motion, previous, remainder, desired, progress, avoidance, rare, limits, summary, intent } =
            self;
        motion.pop();
        previous.pop();
        remainder.pop();
        desired.pop();
        progress.pop();
        avoidance.pop();
        rare.pop();
        limits.pop();
        summary.pop();
        intent.pop();
    }

    pub(super) fn swap(&mut self, one: usize, other: usize) {
        let Self { motion, previous, remainder, desired, progress, avoidance, rare, limits, summary, intent } =
            self;
        motion.swap(one, other);
        previous.swap(one, other);
        remainder.swap(one, other);
        desired.swap(one, other);
        progress.swap(one, other);
        avoidance.swap(one, other);
        rare.swap(one, other);
        limits.swap(one, other);
        summary.swap(one, other);
        intent.swap(one, other);
    }

    pub(super) fn reorder(&mut self, reordering: &Reordering, workers: &Workers) {
        let Self { motion, previous, remainder, desired, progress, avoidance, rare, limits, summary, intent } =
            self;
        let tables: [&mut (dyn FnMut() + Send); _] = [
            &mut || reordering.apply(progress),
            &mut || reordering.apply(intent),
            &mut || reordering.apply(motion),
            &mut || reordering.apply(limits),
            &mut || reordering.apply(previous),
            &mut || reordering.apply(summary),
            &mut || reordering.apply(avoidance),
            &mut || reordering.apply(remainder),
            &mut || reordering.apply(desired),
            &mut || reordering.apply_to_owned(rare),
        ];
        workers.share(tables.into_iter(), |reorder| reorder());
    }

    /// Makes the rows that come from an agent's details again.
    #[inline]
    pub(super) fn summarise(&mut self, rank: usize, details: &Details) {
        self.limits[rank] = MotionLimits::of(details);
        self.summary[rank] = Summary::of(details, self.summary[rank].index);
        self.intent[rank] = Intent::of(details);
    }

    #[inline(always)]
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
        let Self {
            motion,
            previous,
            remainder,
            desired,
            progress,
            avoidance,
            rare,
            limits,
            summary,
            intent: _,
        } = self;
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
