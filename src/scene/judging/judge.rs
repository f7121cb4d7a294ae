//! Watches a run: takes its measures, and says which expectations it fell short of.

use super::expectation::{Criterion, Expectation};
use super::expectation_tracker::{ExpectationTracker, Shortfall};
use super::meter::Meter;
use super::step_view::StepView;
use crate::mind::Event;
use crate::scene::Stage;
use crate::simulation::Simulation;

/// Each call must be given the stage and the simulation that it began with.
#[derive(Clone)]
pub(crate) struct Judge {
    /// There is a tracker for each expectation, and a meter for each measure.
    trackers: Vec<ExpectationTracker>,
    meters: Vec<Meter>,
    ids_seen: u64,
}

impl Judge {
    pub fn new(stage: &Stage, simulation: &Simulation) -> Self {
        let end = stage.scene.steps as f64 * simulation.dt();
        Self::begin(
            stage.scene.expectations.iter().map(|it| ExpectationTracker::new(it, end)).collect(),
            stage,
            simulation,
        )
    }

    /// Makes a judge that spends nothing on the expectations.
    pub fn of_measures(stage: &Stage, simulation: &Simulation) -> Self {
        Self::begin(Vec::new(), stage, simulation)
    }

    fn begin(trackers: Vec<ExpectationTracker>, stage: &Stage, simulation: &Simulation) -> Self {
        let mut judge =
            Self { trackers, meters: vec![Meter::default(); stage.scene.measures.len()], ids_seen: 0 };
        judge.observe(stage, simulation, &[]);
        judge
    }

    /// Call it after every step, with that step's events.
    pub fn observe(
        &mut self,
        Stage { scene, roster, .. }: &Stage,
        simulation: &Simulation,
        events: &[Event],
    ) {
        if self.trackers.is_empty() && self.meters.is_empty() {
            return;
        }
        let view = StepView::new(simulation, roster, events, &mut self.ids_seen);
        self.trackers.iter_mut().zip(&scene.expectations).for_each(|(tracker, it)| tracker.hear(it, &view));
        self.meters.iter_mut().zip(&scene.measures).for_each(|(meter, it)| meter.hear(&it.value, &view));
    }

    /// Returns each measure's name, and its value if the run ended now.
    pub fn measures<'a>(&self, stage: &'a Stage, simulation: &Simulation) -> Vec<(&'a str, Option<f64>)> {
        let meters = self.meters.iter().zip(&stage.scene.measures);
        meters.map(|(meter, it)| (&*it.key, meter.value(&it.value, &stage.roster, simulation))).collect()
    }

    /// For each expectation that is about one number, what that is now.
    pub fn figures(&self, stage: &Stage, simulation: &Simulation) -> Vec<Option<f64>> {
        let measures = self.measures(stage, simulation);
        let figure = |expectation: &Expectation| match &expectation.criterion {
            Criterion::Measure(name) => measures.iter().find(|(known, _)| *known == name.key)?.1,
            Criterion::Count(filter) => {
                Some(stage.roster.counted_by(filter, expectation.agent.as_ref(), simulation).count() as f64)
            }
            _ => None,
        };
        stage.scene.expectations.iter().map(figure).collect()
    }

    /// For each expectation, how it would fall short if the run ended now.
    pub fn shortfalls(&self, stage: &Stage, simulation: &Simulation) -> Vec<Option<Shortfall>> {
        let measures = self.measures(stage, simulation);
        let trackers = self.trackers.iter().zip(&stage.scene.expectations);
        let shortfalls = trackers.map(|(tracker, expectation)| match &expectation.criterion {
            Criterion::Measure(name) => {
                let value =
                    measures.iter().find(|(known, _)| *known == name.key).and_then(|&(_, value)| value);
                ExpectationTracker::of_measure(expectation, value, simulation.time()).shortfall(expectation)
            }
            _ => tracker.shortfall(expectation),
        });
        shortfalls.collect()
    }
}
