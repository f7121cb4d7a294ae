//! One value to vary, and its range.

use std::str::FromStr;

use crate::editing::as_written;
use crate::pack::Setting;
use crate::program::Program;

#[derive(Clone, Debug)]
pub(crate) struct Dial {
    pub path: String,
    pub low: f64,
    pub high: f64,
}

impl FromStr for Dial {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const SHAPE: &str = "write it like deer.weights.separation=0..2";
        let (path, range) = text.split_once('=').filter(|(path, _)| path.contains('.')).ok_or(SHAPE)?;
        let (low, high) = range.split_once("..").filter(|_| !range.contains("...")).ok_or(SHAPE)?;
        let end = |text: &str| text.trim().parse::<f64>().ok().filter(|end| end.abs() <= 1e30).ok_or(SHAPE);
        match (end(low)?, end(high.trim_start_matches('='))?) {
            (low, high) if low == high => Err("the range is empty; give one value with --set"),
            (low, high) if low > high => Err("the range is backward; write its lower end first"),
            (low, high) => Ok(Self { path: path.trim().into(), low, high }),
        }
    }
}

impl Dial {
    /// Returns the value that is `share` of the way up. It is rounded to under a thousandth of the range, so that what
    /// is judged is short enough to write.
    pub fn value_at(&self, share: f64) -> f64 {
        let value = self.low + (self.high - self.low) * share;
        let decimals = (3.0 - libm::log10(self.high - self.low)).ceil().clamp(0.0, 300.0) as usize;
        format!("{value:.decimals$}").parse().unwrap_or(value).clamp(self.low, self.high) + 0.0
    }

    pub fn share_of(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    /// Returns the number that `program` has, if that is known.
    pub fn value_in(&self, program: &Program) -> Option<f64> {
        let (behaviour, key) = Setting::split(&self.path);
        let number = program.values_under(program.behaviour_named(behaviour)?, key).first()?.as_number()?;
        Some(as_written(number))
    }

    pub fn setting(&self, value: f64) -> Setting {
        // Debug keeps the point, without which a huge number would be read as an integer.
        Setting { path: self.path.clone(), value: format!("{value:?}") }
    }
}

/// Where two dials set one value, the longer key wins, as in a behaviour file.
pub(crate) fn settings(dials: &[Dial], values: &[f64]) -> Vec<Setting> {
    let mut settings: Vec<_> = dials.iter().zip(values).map(|(dial, &value)| dial.setting(value)).collect();
    settings.sort_by_key(|setting| setting.path.matches('.').count());
    settings
}
