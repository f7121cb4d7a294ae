/// The heights between which an obstacle or a region lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Heights {
    pub low: f32,
    pub high: f32,
}

/// How far a floor may lie from the height that its author knows it by.
const SLACK: f64 = 0.25;

impl Heights {
    pub fn check(self) -> Result<(), &'static str> {
        if self.low <= self.high { Ok(()) } else { Err("`heights` must be two numbers, the lower first") }
    }

    /// Returns whether it reaches what stands at `feet` and is `tall`. What stands on top of it is clear, so that one
    /// storey's `high` can be the next one's `low`.
    pub fn reaches(self, feet: f64, tall: f64) -> bool {
        let (low, high) = (f64::from(self.low), f64::from(self.high));
        feet >= low - tall.max(SLACK) && feet < (high - SLACK).max(low + SLACK)
    }
}
