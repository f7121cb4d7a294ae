//! How the entries of a stack share an agent's force. Each is worked out for many agents at once.

use glam::Vec3;
use smallvec::SmallVec;

use super::Drive;
use crate::lanes::{Column, Mask, Page, plain_lanes};

/// The least `weight * urgency` that takes over a `priority` stack.
pub(crate) const MEANINGFUL: f32 = 0.05;

/// What an entry asks for. Its urgency is above zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wish {
    pub acceleration: Vec3,
    pub urgency: f32,
}

/// The lanes that have a wish, and those wishes. The others abstain.
#[derive(Default)]
pub(crate) struct Wishes {
    pub lanes: Mask,
    pub each: Page<Wish>,
}

/// What a stack has granted so far.
#[derive(Clone, Copy, Default)]
struct Sum {
    acceleration: Vec3,
    shares: f32,
}

plain_lanes!(Wish, Sum);

/// A stack's entries, run only for the lanes that need their answer.
pub(crate) trait Entries {
    fn count(&self) -> usize;
    fn weights(&self, index: usize, lanes: Mask) -> Column<f32>;
    fn run(&mut self, index: usize, lanes: Mask) -> Wishes;
    /// A seeded number in `0..1`.
    fn chance(&mut self, lane: usize) -> f32;
    /// Told of each share, for whoever explains the result.
    fn grant(&mut self, index: usize, share: f32);
    /// Told that every share granted so far is multiplied by `factor`.
    fn rescale(&mut self, factor: f32);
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

    /// The stack as one entry: its acceleration is `acceleration * urgency`.
    pub fn combine(self, entries: &mut impl Entries, lanes: Mask, drives: &Page<Drive>) -> Wishes {
        let mut stack = Sharing { entries, lanes, sums: Page::default() };
        let sums = stack.sums.lanes_mut();
        lanes.iter().for_each(|lane| sums.set(lane, Sum::default()));
        match self {
            Self::Blend => stack.blend(),
            Self::Priority => stack.priority(),
            Self::Budget => stack.budget(drives),
            Self::Dither => stack.dither(),
        }
        let mut each = Page::default();
        let wishes = each.lanes_mut();
        let lanes = lanes.filter(|lane| {
            let Sum { acceleration, shares } = stack.sums.get(lane);
            let urgency = shares.min(1.0);
            wishes.set(lane, Wish { acceleration: acceleration * urgency.recip(), urgency });
            urgency > 1e-30
        });
        Wishes { lanes, each }
    }
}

struct Sharing<'a, E> {
    entries: &'a mut E,
    lanes: Mask,
    sums: Page<Sum>,
}

impl<E: Entries> Sharing<'_, E> {
    /// Runs an entry, and folds its weight into the urgency.
    fn weighted(&mut self, index: usize, lanes: Mask) -> Wishes {
        let weights = self.entries.weights(index, lanes);
        let Wishes { lanes, mut each } = self.entries.run(index, weights.test(lanes, |weight| weight > 0.0));
        let wishes = each.lanes_mut();
        let lanes = lanes.filter(|lane| {
            let wish = wishes.get(lane);
            // The cap keeps sums finite; nothing past it changes a share noticeably.
            let urgency = (wish.urgency * weights.get(lane)).min(1e15);
            wishes.set(lane, Wish { urgency, ..wish });
            urgency > 0.0
        });
        Wishes { lanes, each }
    }

    #[inline(always)]
    fn add(&mut self, index: usize, lane: usize, acceleration: Vec3, share: f32) {
        let sum = self.sums.get(lane);
        let acceleration = sum.acceleration + acceleration * share;
        self.sums.set(lane, Sum { acceleration, shares: sum.shares + share });
        self.entries.grant(index, share);
    }

    /// Scales each sum down by what `excess` makes of its shares, if that is over 1.
    #[inline(always)]
    fn scale_down(&mut self, excess: impl Fn(usize, f32) -> f32) {
        let sums = self.sums.lanes_mut();
        for lane in self.lanes {
            let sum = sums.get(lane);
            let factor = 1.0 / f32::max(excess(lane, sum.shares), 1.0);
            self.entries.rescale(factor);
            sums.set(lane, Sum { acceleration: sum.acceleration * factor, ..sum });
        }
    }

    /// Gives one entry all that it asks for in `lanes`.
    fn award(&mut self, index: usize, wishes: &Page<Wish>, lanes: Mask) {
        for lane in lanes {
            let wish = wishes.get(lane);
            let shares = wish.urgency.min(1.0);
            self.entries.grant(index, shares);
            self.sums.set(lane, Sum { acceleration: wish.acceleration * shares, shares });
        }
    }

    fn blend(&mut self) {
        for index in 0..self.entries.count() {
            let wishes = self.weighted(index, self.lanes);
            for lane in wishes.lanes {
                let wish = wishes.each.get(lane);
                self.add(index, lane, wish.acceleration, wish.urgency);
            }
        }
        self.scale_down(|_, shares| shares);
    }

    fn budget(&mut self, drives: &Page<Drive>) {
        let (mut asking, mut budgets) = (self.lanes, Page::default());
        self.lanes.iter().for_each(|lane| budgets.set(lane, drives.get(lane).max_acceleration));
        for index in 0..self.entries.count() {
            if asking.is_empty() {
                break;
            }
            let wishes = self.weighted(index, asking);
            asking -= wishes.lanes.filter(|lane| {
                let (wish, left) = (wishes.each.get(lane), budgets.get(lane));
                let (length, asked) = (wish.acceleration.length(), wish.urgency.min(1.0));
                self.add(
                    index,
                    lane,
                    wish.acceleration,
                    if asked * length > left { left / length } else { asked },
                );
                let left = left - asked * length;
                budgets.set(lane, left);
                // A truncated wish is the whole budget, give or take rounding.
                left <= drives.get(lane).max_acceleration * 1e-6
            });
        }
        // Shares that add up to more than one step can use would overshoot, and chatter.
        self.scale_down(|lane, shares| shares * drives.get(lane).dt / drives.get(lane).response_time);
    }

    fn priority(&mut self) {
        let (mut asking, mut has_faint) = (self.lanes, Mask::NONE);
        // Each entry that was the first to wish in some lanes, though too faintly to take over.
        let mut faint = SmallVec::<[_; 2]>::new();
        for index in 0..self.entries.count() {
            if asking.is_empty() {
                break;
            }
            let Wishes { lanes, each } = self.weighted(index, asking);
            let meaningful = lanes.filter(|lane| each.get(lane).urgency >= MEANINGFUL);
            self.award(index, &each, meaningful);
            asking -= meaningful;
            let first = lanes - meaningful - has_faint;
            has_faint |= first;
            faint.extend((!first.is_empty()).then_some((index, each, first)));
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
            asking -= self.offer(index, chosen);
        }
        for (index, lanes) in passed_over.into_iter().enumerate() {
            asking -= self.offer(index, lanes & asking);
        }
    }

    /// Runs an entry, and gives it the lanes in which it wishes. Returns those.
    fn offer(&mut self, index: usize, lanes: Mask) -> Mask {
        let wishes = self.entries.run(index, lanes);
        self.award(index, &wishes.each, wishes.lanes);
        wishes.lanes
    }
}
