use glam::Vec3;

use super::Drive;

/// The least `weight * urgency` that takes over a `priority` stack.
pub(crate) const MEANINGFUL: f32 = 0.05;

/// What an entry asks for. Its urgency is above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wish {
    pub acceleration: Vec3,
    pub urgency: f32,
}

/// A stack's entries, run only when the stack needs their answer.
pub(crate) trait Entries {
    fn count(&self) -> usize;
    fn weight(&self, index: usize) -> f32;
    /// `None` abstains.
    fn run(&mut self, index: usize) -> Option<Wish>;
    /// A seeded number in `0..1`.
    fn chance(&mut self) -> f32;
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
    pub fn combine(self, entries: &mut impl Entries, drive: &Drive) -> Option<Wish> {
        let (sum, shares) = match self {
            Self::Blend => blend(entries),
            Self::Priority => sole(priority(entries), entries),
            Self::Budget => budget(entries, drive),
            Self::Dither => sole(dither(entries), entries),
        };
        let urgency = shares.min(1.0);
        (urgency > 1e-30).then(|| Wish { acceleration: sum * urgency.recip(), urgency })
    }
}

/// Runs an entry, and folds its weight into the urgency.
#[inline(always)]
fn weighted(entries: &mut impl Entries, index: usize) -> Option<Wish> {
    let weight = entries.weight(index);
    if weight <= 0.0 {
        return None;
    }
    let wish = entries.run(index)?;
    // The cap keeps sums finite; nothing past it changes a share noticeably.
    let urgency = (wish.urgency * weight).min(1e15);
    (urgency > 0.0).then_some(Wish { urgency, ..wish })
}

fn blend(entries: &mut impl Entries) -> (Vec3, f32) {
    let (mut sum, mut total) = (Vec3::ZERO, 0.0);
    for index in 0..entries.count() {
        if let Some(wish) = weighted(entries, index) {
            sum += wish.acceleration * wish.urgency;
            total += wish.urgency;
            entries.grant(index, wish.urgency);
        }
    }
    let factor = 1.0 / f32::max(total, 1.0);
    entries.rescale(factor);
    (sum * factor, total)
}

fn budget(entries: &mut impl Entries, drive: &Drive) -> (Vec3, f32) {
    let (mut sum, mut total, mut left) = (Vec3::ZERO, 0.0, drive.max_acceleration);
    for index in 0..entries.count() {
        let Some(wish) = weighted(entries, index) else { continue };
        let length = wish.acceleration.length();
        let asked = wish.urgency.min(1.0);
        let share = if asked * length > left { left / length } else { asked };
        sum += wish.acceleration * share;
        total += share;
        left -= asked * length;
        entries.grant(index, share);
        // A truncated wish is the whole budget, give or take rounding.
        if left <= drive.max_acceleration * 1e-6 {
            break;
        }
    }
    // Shares that add up to more than one step can use would overshoot, and chatter.
    let factor = 1.0 / f32::max(total * drive.dt / drive.response_time, 1.0);
    entries.rescale(factor);
    (sum * factor, total)
}

fn priority(entries: &mut impl Entries) -> Option<(usize, Wish)> {
    let mut faint = None;
    for index in 0..entries.count() {
        match weighted(entries, index) {
            Some(wish) if wish.urgency >= MEANINGFUL => return Some((index, wish)),
            Some(wish) => faint = faint.or(Some((index, wish))),
            None => {}
        }
    }
    faint
}

fn dither(entries: &mut impl Entries) -> Option<(usize, Wish)> {
    let mut passed_over = smallvec::SmallVec::<[usize; 16]>::new();
    for index in 0..entries.count() {
        let weight = entries.weight(index);
        if entries.chance() < weight {
            if let Some(wish) = entries.run(index) {
                return Some((index, wish));
            }
        } else if weight > 0.0 {
            passed_over.push(index);
        }
    }
    passed_over.into_iter().find_map(|index| Some((index, entries.run(index)?)))
}

fn sole(winner: Option<(usize, Wish)>, entries: &mut impl Entries) -> (Vec3, f32) {
    let Some((index, wish)) = winner else { return (Vec3::ZERO, 0.0) };
    let share = wish.urgency.min(1.0);
    entries.grant(index, share);
    (wish.acceleration * share, share)
}
