//! Why one agent moved as it did. Gathered only for an agent that somebody is looking at.

use std::sync::Arc;

use glam::Vec3;

use crate::program::Entry;

/// What became of an entry in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
// As wide as a float, or results that hold either are copied out of alignment.
#[repr(u32)]
pub(crate) enum Outcome {
    /// Its stack was settled before its turn.
    Starved,
    /// Its weight is 0, or the inspector has silenced it.
    Muted,
    Abstained,
    Failed,
    /// It passed a limit.
    SwitchedOff,
    Wished,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Starved => "starved",
            Self::Muted => "muted",
            Self::Abstained => "abstained",
            Self::Failed => "failed",
            Self::SwitchedOff => "switched off",
            Self::Wished => "wished",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct EntryReport {
    pub label: Arc<str>,
    pub site: usize,
    pub depth: usize,
    pub outcome: Outcome,
    pub weight: f32,
    pub urgency: f32,
    /// `None` for a stack.
    pub desired: Option<Vec3>,
    pub acceleration: Vec3,
    /// How much of `acceleration` reached the vehicle.
    pub share: f32,
}

impl EntryReport {
    pub(super) fn new(entry: &Entry, weight: f32) -> Self {
        Self {
            label: entry.label.clone(),
            site: entry.site,
            depth: entry.depth,
            outcome: if weight > 0.0 { Outcome::Starved } else { Outcome::Muted },
            weight,
            urgency: 0.0,
            desired: None,
            acceleration: Vec3::ZERO,
            share: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Line(Vec3, Vec3),
    Circle(Vec3, f32),
    Point(Vec3),
}

/// What a drawing means. The viewer picks its colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Perception,
    Feeler,
    Route,
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Drawing {
    pub purpose: Purpose,
    pub shape: Shape,
}

/// What a child scored when its parent last chose, in this step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScoreReport {
    pub role: u32,
    /// With the behaviour file's factor. `None` if it gave nil, or failed.
    pub score: Option<f64>,
    /// The stickiness that it had for being the current child.
    pub bonus: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Explanation {
    pub scores: Vec<ScoreReport>,
    /// Each stack comes before its entries.
    pub entries: Vec<EntryReport>,
    pub acceleration: Vec3,
    pub drawings: Vec<Drawing>,
}

impl Explanation {
    const MOST_DRAWINGS: usize = 512;

    pub(super) fn draw(&mut self, drawing: Drawing) {
        if self.drawings.len() < Self::MOST_DRAWINGS && !self.drawings.contains(&drawing) {
            self.drawings.push(drawing);
        }
    }

    pub(super) fn note_score(&mut self, report: ScoreReport) {
        self.scores.retain(|earlier| earlier.role != report.role);
        self.scores.push(report);
    }

    /// Keeps what an `earlier` pass of the same step drew and scored.
    pub fn after(mut self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        self.drawings.extend(earlier.drawings);
        std::mem::replace(&mut self.scores, earlier.scores)
            .into_iter()
            .for_each(|report| self.note_score(report));
        self
    }

    /// Turns shares of a stack into shares of the whole.
    pub(super) fn settle_shares(&mut self) {
        let mut scales = vec![1.0];
        for entry in &mut self.entries {
            scales.truncate(entry.depth + 1);
            entry.share *= scales[entry.depth];
            scales.push(if entry.urgency > 0.0 { entry.share / entry.urgency } else { 0.0 });
        }
    }
}
