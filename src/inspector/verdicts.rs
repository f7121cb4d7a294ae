//! A scene's measures and expectations, as they stand.

use serde_json::{Value as Json, json};

use crate::mind::Event;
use crate::scene::{Judge, Stage};
use crate::simulation::Simulation;

#[derive(Clone)]
pub(super) enum Verdicts {
    Open(Judge),
    /// The scene's `steps` are over. It plays on, but `moonsteer test` would have stopped here.
    Closed(Json),
}

fn as_json(judge: &Judge, stage: &Stage, simulation: &Simulation, is_over: bool) -> Json {
    let shortfalls = judge.shortfalls(stage, simulation).into_iter().zip(judge.figures(stage, simulation));
    let expectations =
        stage.scene.written_expectations().zip(shortfalls).map(|((text, is_once), (shortfall, figure))| {
            let standing = match &shortfall {
                None if is_once || is_over => "met",
                None => "so far",
                Some(shortfall) if shortfall.is_final || is_over => "failed",
                Some(_) => "not yet",
            };
            let why = shortfall.filter(|_| standing == "failed").map(|it| it.diagnostic.message().to_owned());
            json!({ "text": text, "standing": standing, "why": why, "figure": figure })
        });
    json!({
        "measures": judge.measures(stage, simulation),
        "expectations": expectations.collect::<Vec<_>>(),
        "end": stage.scene.steps as f64 * simulation.dt(),
        "isOver": is_over,
    })
}

impl Verdicts {
    pub fn new(stage: &Stage, simulation: &Simulation) -> Self {
        Self::Open(Judge::new(stage, simulation))
    }

    /// Call it after each step.
    pub fn observe(&mut self, stage: &Stage, simulation: &Simulation, events: &[Event]) {
        let Self::Open(judge) = self else { return };
        judge.observe(stage, simulation, events);
        if simulation.steps() >= stage.scene.steps {
            *self = Self::Closed(as_json(judge, stage, simulation, true));
        }
    }

    pub fn measures<'a>(&self, stage: &'a Stage, simulation: &Simulation) -> Vec<(&'a str, Option<f64>)> {
        if let Self::Open(judge) = self { judge.measures(stage, simulation) } else { Vec::new() }
    }

    pub fn as_json(&self, stage: &Stage, simulation: &Simulation) -> Json {
        match self {
            Self::Open(judge) => as_json(judge, stage, simulation, false),
            Self::Closed(json) => json.clone(),
        }
    }
}
