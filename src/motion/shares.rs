//! How the entries of a stack share an agent's force. Each is worked out for many agents at once.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Drives, magnitude};
use crate::lanes::{LaneSet, Values};

/// The least `weight * urgency` that takes over a `priority` stack.
pub(crate) const MEANINGFUL: f32 = 0.05;

/// What an entry asks for in the lanes that have a wish, whose urgencies are above zero. The others abstain.
pub(crate) struct Wishes<L: LaneSet> {
    pub lanes: L,
    pub accelerations: L::Of<Vec3>,
    pub urgencies: L::Of<f32>,
    /// How many times greater each acceleration would be, were there no limit on force.
    pub excesses: L::Of<f32>,
}

impl<L: LaneSet> Wishes<L> {
    /// All of `lanes` abstain.
    pub fn none(lanes: L) -> Self {
        Self {
            lanes: lanes.none(),
            accelerations: Default::default(),
            urgencies: Default::default(),
            excesses: Default::default(),
        }
    }
}

/// A stack's entries, run only for the lanes that need their answer.
pub(crate) trait Entries<L: LaneSet> {
    fn count(&self) -> usize;
    fn weights(&self, index: usize, lanes: L) -> L::Of<f32>;
    fn run(&mut self, index: usize, lanes: L) -> Wishes<L>;
    /// Returns a seeded number in `0..1`.
    fn chance(&mut self, lane: usize) -> f32;
    /// Told of each share, for whoever explains the result.
    fn grant(&mut self, index: usize, shares: &L::Of<f32>, lanes: L);
    /// Told that every share granted so far is multiplied by a factor.
    fn rescale(&mut self, factors: &L::Of<f32>);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StackKind {
    Blend,
    Priority,
    Budget,
    Dither,
}

impl StackKind {
    pub const ALL: [Self; 4] = [Self::Blend, Self::Priority, Self::Budget, Self::Dither];

    pub fn name(self) -> &'static str {
        match self {
            Self::Blend => "blend",
            Self::Priority => "priority",
            Self::Budget => "budget",
            Self::Dither => "dither",
        }
    }

    /// Returns the stack as one entry: its acceleration is `acceleration * urgency`.
    pub fn combine<L: LaneSet>(
        self,
        entries: &mut impl Entries<L>,
        lanes: L,
        drives: &Drives<L>,
    ) -> Wishes<L> {
        let mut stack = Sharing {
            entries,
            lanes,
            accelerations: Default::default(),
            shares: Default::default(),
            excesses: Default::default(),
        };
        match self {
            Self::Blend => stack.blend(),
            Self::Priority => stack.priority(),
            Self::Budget => stack.budget(drives),
            Self::Dither => stack.dither(),
        }
        let urgencies = stack.shares.map(lanes, |shares| shares.min(1.0));
        Wishes {
            lanes: urgencies.test(lanes, |urgency| urgency > 1e-30),
            accelerations: stack.accelerations.zip(&urgencies, lanes, |sum, urgency| sum * urgency.recip()),
            urgencies,
            excesses: stack.excesses.zip(&stack.shares, lanes, |sum, shares| sum / shares),
        }
    }
}

struct Sharing<'a, E, L: LaneSet> {
    entries: &'a mut E,
    lanes: L,
    /// The sums of what has been granted so far.
    accelerations: L::Of<Vec3>,
    shares: L::Of<f32>,
    excesses: L::Of<f32>,
}

impl<E: Entries<L>, L: LaneSet> Sharing<'_, E, L> {
    /// Runs an entry, and folds its weight into the urgency.
    fn weighted(&mut self, index: usize, lanes: L) -> Wishes<L> {
        let weights = self.entries.weights(index, lanes);
        let wishes = self.entries.run(index, weights.test(lanes, |weight| weight > 0.0));
        // The cap keeps sums finite; nothing past it changes a share noticeably.
        let urgencies =
            wishes.urgencies.zip(&weights, wishes.lanes, |urgency, weight| (urgency * weight).min(1e15));
        Wishes { lanes: urgencies.test(wishes.lanes, |urgency| urgency > 0.0), urgencies, ..wishes }
    }

    fn add(&mut self, index: usize, wishes: &Wishes<L>, shares: &L::Of<f32>, lanes: L) {
        if !lanes.is_empty() {
            let sums = self
                .accelerations
                .zip3((&wishes.accelerations, shares), lanes, |sum, wish, share| sum + wish * share);
            self.accelerations.blend(self.lanes - lanes, &sums, lanes);
            let sums = self.shares.zip(shares, lanes, |sum, share| sum + share);
            self.shares.blend(self.lanes - lanes, &sums, lanes);
            let sums = self
                .excesses
                .zip3((&wishes.excesses, shares), lanes, |sum, excess, share| sum + excess * share);
            self.excesses.blend(self.lanes - lanes, &sums, lanes);
            self.entries.grant(index, shares, lanes);
        }
    }

    /// Scales each sum down by its divisor, if that is over 1.
    fn scale_down(&mut self, divisors: &L::Of<f32>) {
        let factors = divisors.map(self.lanes, |divisor| 1.0 / divisor.max(1.0));
        self.entries.rescale(&factors);
        self.accelerations = self.accelerations.zip(&factors, self.lanes, |sum, factor| sum * factor);
    }

    /// Gives one entry all that it asks for in `lanes`, which have had nothing yet.
    fn award(&mut self, index: usize, wishes: &Wishes<L>, lanes: L) {
        self.add(index, wishes, &wishes.urgencies.map(lanes, |urgency| urgency.min(1.0)), lanes);
    }

    fn blend(&mut self) {
        for index in 0..self.entries.count() {
            let wishes = self.weighted(index, self.lanes);
            self.add(index, &wishes, &wishes.urgencies, wishes.lanes);
        }
        self.scale_down(&self.shares.clone());
    }

    fn budget(&mut self, drives: &Drives<L>) {
        let (mut asking, mut budgets) = (self.lanes, drives.max_accelerations.clone());
        for index in 0..self.entries.count() {
            if asking.is_empty() {
                break;
            }
            let wishes = self.weighted(index, asking);
            let lanes = wishes.lanes;
            let lengths = wishes.accelerations.map(lanes, magnitude);
            let asked = wishes.urgencies.map(lanes, |urgency| urgency.min(1.0));
            let share = |asked: f32, length: f32, left: f32| {
                if asked * length > left { left / length } else { asked }
            };
            self.add(index, &wishes, &asked.zip3((&lengths, &budgets), lanes, share), lanes);
            let left = asked.zip3((&lengths, &budgets), lanes, |asked, length, left| left - asked * length);
            budgets.blend(asking - lanes, &left, lanes);
            // A truncated wish is the whole budget, give or take rounding.
            asking = asking
                - left
                    .zip(&drives.max_accelerations, lanes, |left, most| left - most * 1e-6)
                    .test(lanes, |spare| spare <= 0.0);
        }
        // Shares that add up to more than one step can use would overshoot, and chatter.
        let dt = drives.dt;
        self.scale_down(
            &self.shares.zip(&drives.response_times, self.lanes, |shares, time| shares * dt / time),
        );
    }

    fn priority(&mut self) {
        let (mut asking, mut has_faint) = (self.lanes, self.lanes.none());
        // Each entry that was the first to wish in some lanes, though too faintly to take over.
        let mut faint = SmallVec::<[_; 2]>::new();
        for index in 0..self.entries.count() {
            if asking.is_empty() {
                break;
            }
            let wishes = self.weighted(index, asking);
            let meaningful = wishes.urgencies.test(wishes.lanes, |urgency| urgency >= MEANINGFUL);
            self.award(index, &wishes, meaningful);
            asking = asking - meaningful;
            let first = wishes.lanes - meaningful - has_faint;
            has_faint = has_faint | first;
            faint.extend((!first.is_empty()).then_some((index, wishes, first)));
        }
        for (index, wishes, lanes) in faint {
            self.award(index, &wishes, lanes & asking);
        }
    }

    fn dither(&mut self) {
        let (mut asking, mut passed_over) = (self.lanes, SmallVec::<[_; 4]>::new());
        for index in 0..self.entries.count() {
            if asking.is_empty() {
                break;
            }
            let weights = self.entries.weights(index, asking);
            let chosen = asking.filter(|lane| self.entries.chance(lane) < weights.get(lane));
            passed_over.push(weights.test(asking - chosen, |weight| weight > 0.0));
            asking = asking - self.offer(index, chosen);
        }
        for (index, lanes) in passed_over.into_iter().enumerate() {
            asking = asking - self.offer(index, lanes & asking);
        }
    }

    /// Runs an entry, and gives it the lanes in which it wishes. Returns those.
    fn offer(&mut self, index: usize, lanes: L) -> L {
        let wishes = self.entries.run(index, lanes);
        self.award(index, &wishes, wishes.lanes);
        wishes.lanes
    }
}
