use std::num::NonZeroU32;

/// Counts the steps since a state was entered, or since it was left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timer {
    /// This is the state that is timed.
    pub role: u32,
    /// The step on which it began.
    pub since: u64,
    /// One more than the steps that a script's function gave it, which keeps it small.
    drawn: Option<NonZeroU32>,
}

/// A stay in a state that has been interrupted, and will go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bookmark {
    pub role: u32,
    /// It had lasted this many steps, of those that a script's function may have `drawn`.
    pub spent: u64,
    pub drawn: Option<u32>,
}

impl Timer {
    /// This number of steps stands for no end.
    pub const FOR_EVER: u32 = u32::MAX - 1;

    pub fn new(role: u32, since: u64) -> Self {
        Self { role, since, drawn: None }
    }

    /// Returns the whole steps that cover `seconds`. The margin lets `dt: 0.0166666` mean a sixtieth.
    pub fn steps_in(seconds: f64, dt: f64) -> u32 {
        ((seconds / dt - 1e-3).ceil() as u32).min(Self::FOR_EVER)
    }

    pub fn drawn(&self) -> Option<u32> {
        self.drawn.map(|drawn| drawn.get() - 1)
    }

    pub fn with_drawn(self, steps: Option<u32>) -> Self {
        Self { drawn: steps.map(|steps| NonZeroU32::MIN.saturating_add(steps)), ..self }
    }

    /// Returns the steps that are left at `step`, if it runs for `length`.
    #[inline]
    pub fn left(&self, length: u32, step: u64) -> u32 {
        match length {
            Self::FOR_EVER => length,
            _ => u64::from(length).saturating_sub(step.saturating_sub(self.since)) as u32,
        }
    }
}
