//! How a candidate did.

use super::aim::Aim;

/// This sums up a score over some seeds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub mean: f64,
    /// This is the standard deviation.
    pub deviation: f64,
}

impl Spread {
    fn of(numbers: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let (count, first) = (numbers.clone().count() as f64, numbers.clone().next()?);
        // Going by the first, equal numbers come out exactly.
        let mean = first + numbers.clone().map(|number| number - first).sum::<f64>() / count;
        let squares: f64 = numbers.map(|number| (number - mean) * (number - mean)).sum();
        Some(Self { mean, deviation: (squares / (count - 1.0).max(1.0)).sqrt() })
    }
}

/// This is one run of all the scenes, on one seed each.
#[derive(Clone, Debug, Default)]
pub(super) struct Round {
    /// These are the measures that have a value.
    pub measures: Vec<(String, f64)>,
    pub figure: f64,
    /// 1 or more for each expectation that fell short, and the first of those.
    pub severity: f64,
    pub shortfall: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Score {
    pub(super) rounds: Vec<Round>,
    /// Why a round could not be finished. Such a candidate loses to all others.
    pub failure: Option<String>,
}

impl Score {
    pub fn figure(&self) -> Option<Spread> {
        Spread::of(self.rounds.iter().map(|round| round.figure)).filter(|_| self.failure.is_none())
    }

    pub fn measure(&self, name: &str) -> Option<Spread> {
        Spread::of(
            self.rounds.iter().flat_map(|round| &round.measures).filter(|it| it.0 == name).map(|it| it.1),
        )
    }

    /// Returns the first shortfall on each seed that had any.
    pub fn shortfalls(&self) -> impl Iterator<Item = &str> {
        self.rounds.iter().filter_map(|round| round.shortfall.as_deref())
    }

    pub fn meets_expectations(&self) -> bool {
        self.failure.is_none() && self.shortfalls().next().is_none()
    }

    pub(super) fn extend(&mut self, more: Self) {
        self.rounds.extend(more.rounds);
        self.failure = self.failure.take().or(more.failure);
    }

    /// Lower is better: first by how far it fell short of the expectations, and then by the aim.
    pub(super) fn rank(&self, aim: &Aim) -> f64 {
        let Some(figure) = self.figure() else { return 1e12 };
        let severity = self.rounds.iter().map(|round| round.severity).sum::<f64>() / self.rounds.len() as f64;
        // The inverse hyperbolic sine keeps figures of any size apart, and within ±1,000.
        2e3 * (severity * 200.0).ceil() + libm::asinh(aim.cost(figure.mean)).clamp(-999.0, 999.0)
    }
}
