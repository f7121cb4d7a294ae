//! How many agents each behaviour has, and the scene's measures, over the whole run.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::simulation::Simulation;

/// Samples are this many seconds apart at first.
const FINEST: f64 = 0.25;
/// Past this many, every other one is dropped, and they come half as often.
const MOST_SAMPLES: usize = 400;
const MOST_LINES: usize = 12;

type Lines = BTreeMap<String, Vec<Option<f64>>>;

#[derive(Default)]
pub(super) struct Plots {
    steps: Vec<u64>,
    /// Each line has one value for each of those.
    populations: Lines,
    measures: Lines,
    halvings: u32,
    /// It goes up with each change.
    pub version: u64,
}

fn extend<'a>(
    lines: &mut Lines,
    length: usize,
    values: impl Iterator<Item = (&'a str, Option<f64>)>,
    missing: Option<f64>,
) {
    for (name, value) in values {
        if lines.len() < MOST_LINES || lines.contains_key(name) {
            lines.entry(name.into()).or_insert_with(|| vec![missing; length]).push(value);
        }
    }
    lines.values_mut().for_each(|line| line.resize(length + 1, missing));
}

fn halve<T>(all: &mut Vec<T>) {
    *all = std::mem::take(all).into_iter().step_by(2).collect();
}

impl Plots {
    fn lines(&mut self) -> impl Iterator<Item = &mut Vec<Option<f64>>> {
        self.populations.values_mut().chain(self.measures.values_mut())
    }

    pub fn record_if_due<'a>(
        &mut self,
        simulation: &Simulation,
        measures: impl FnOnce() -> Vec<(&'a str, Option<f64>)>,
    ) {
        let (step, interval) = (simulation.steps(), FINEST * 2f64.powi(self.halvings as i32));
        if self
            .steps
            .last()
            .is_some_and(|&last| step.saturating_sub(last) as f64 * simulation.dt() < interval)
        {
            return;
        }
        let mut counts = BTreeMap::<_, f64>::new();
        simulation
            .agents()
            .filter(|it| !it.is_spot())
            .for_each(|it| *counts.entry(it.behaviour()).or_default() += 1.0);
        let counts = counts.into_iter().map(|(name, count)| (name, Some(count)));
        extend(&mut self.populations, self.steps.len(), counts, Some(0.0));
        extend(&mut self.measures, self.steps.len(), measures().into_iter(), None);
        self.steps.push(step);
        self.version += 1;
        if self.steps.len() > MOST_SAMPLES {
            halve(&mut self.steps);
            self.lines().for_each(halve);
            self.halvings += 1;
        }
    }

    pub fn abandon_after(&mut self, step: u64) {
        let kept = self.steps.partition_point(|&sampled| sampled <= step);
        self.steps.truncate(kept);
        self.lines().for_each(|line| line.truncate(kept));
        self.version += 1;
    }

    pub fn as_json(&self, version: &str) -> Json {
        json!({ "version": version, "steps": self.steps, "populations": self.populations, "measures": self.measures })
    }
}
