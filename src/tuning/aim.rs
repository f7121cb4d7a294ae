//! What a search is for.

#[derive(Clone, Debug)]
pub(crate) enum Aim {
    Maximise(String),
    Minimise(String),
    /// These are each measure, and the value that it should have.
    Match(Vec<(String, f64)>),
}

impl Aim {
    pub fn measures(&self) -> Vec<&str> {
        match self {
            Self::Maximise(name) | Self::Minimise(name) => vec![name],
            Self::Match(wanted) => wanted.iter().map(|(name, _)| name.as_str()).collect(),
        }
    }

    /// Returns what its figure is.
    pub fn label(&self) -> &str {
        match self {
            Self::Maximise(name) | Self::Minimise(name) => name,
            Self::Match(_) => "miss",
        }
    }

    /// Returns one number for the `measures` of all the scenes on one seed: the mean of the one that is aimed at, or
    /// the root mean square of the misses, each as a share of what was wanted.
    pub fn figure(&self, measures: &[(&str, f64)]) -> f64 {
        let named =
            |wanted: &str| measures.iter().filter(|it| it.0 == wanted).map(|it| it.1).collect::<Vec<_>>();
        let mean = |numbers: Vec<f64>| numbers.iter().sum::<f64>() / numbers.len() as f64;
        match self {
            Self::Maximise(name) | Self::Minimise(name) => mean(named(name)),
            Self::Match(wanted) => {
                let misses = wanted.iter().flat_map(|(name, wanted)| {
                    let unit = if *wanted == 0.0 { 1.0 } else { *wanted };
                    named(name).into_iter().map(move |value| (value - wanted) / unit)
                });
                mean(misses.map(|miss| miss * miss).collect()).sqrt()
            }
        }
    }

    /// Lower is better.
    pub fn cost(&self, figure: f64) -> f64 {
        if let Self::Maximise(_) = self { -figure } else { figure }
    }
}
