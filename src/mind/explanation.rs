//! Why one agent moved as it did. Gathered only for an agent that somebody is looking at.

use std::sync::Arc;

use glam::Vec3;

use crate::program::Entry;

/// What became of an entry in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
// It is as wide as a float, or else results that hold either are copied out of alignment.
#[repr(u32)]
pub enum Outcome {
    /// Its stack was settled before its turn.
    Starved,
    /// Its weight is 0, or the inspector has silenced it.
    Muted,
    /// It returned nil.
    Abstained,
    /// Its script failed.
    Failed,
    /// It passed a limit.
    SwitchedOff,
    /// It asked for a velocity.
    Wished,
}

impl Outcome {
    /// Returns the outcome in words.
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

/// One recipe or stack of the state that an agent steers by.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntryReport {
    /// This is its name, or else its recipe's or its kind of stack's.
    pub label: Arc<str>,
    pub(crate) site: usize,
    /// How many stacks it is inside.
    pub depth: usize,
    /// This is what became of it.
    pub outcome: Outcome,
    /// The weight includes the behaviour's tuning, and the agent's own.
    pub weight: f32,
    /// What it gave with its wish.
    pub urgency: f32,
    /// The velocity that it asked for. `None` for a stack.
    pub desired: Option<Vec3>,
    /// What that wish comes to, in metres a second squared.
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

/// A shape is in world coordinates, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// The line runs from the first point to the second.
    Line(Vec3, Vec3),
    /// A middle and a radius.
    Circle(Vec3, f32),
    /// This is a place to mark.
    Point(Vec3),
}

/// This says what a drawing means. The viewer picks its colour.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Purpose {
    /// How far it looked for others, or a line of sight that was clear.
    Perception,
    /// A cast, as far as it got, or a line of sight that was blocked.
    Feeler,
    /// The corner that it is making for.
    Route,
    /// A script drew it.
    Script,
}

/// Something that an agent sensed, or that its script drew.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// This is what it means.
    pub purpose: Purpose,
    /// This is what to draw.
    pub shape: Shape,
}

/// What a state scored when its parent chose, in this step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScoreReport {
    /// This is the state's name.
    pub state: Arc<str>,
    /// This includes the behaviour file's factor. `None` if it gave nil, or failed.
    pub score: Option<f64>,
    /// The stickiness that it had for being the current child.
    pub bonus: f64,
}

/// Why one agent moved as it did in one step.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// This is empty in a step in which the agent did not choose.
    pub scores: Vec<ScoreReport>,
    /// Each stack comes before its entries.
    pub entries: Vec<EntryReport>,
    /// These are its first lines of sight, each with whether it was clear.
    pub(crate) sights: Vec<([Vec3; 2], bool)>,
    /// What its stacks came to, before avoidance.
    pub acceleration: Vec3,
    /// There are at most 512 drawings.
    pub drawings: Vec<Drawing>,
}

impl Explanation {
    const MOST_DRAWINGS: usize = 512;
    pub(super) const MOST_SIGHTS: usize = 8;

    pub(super) fn draw(&mut self, drawing: Drawing) {
        if self.drawings.len() < Self::MOST_DRAWINGS && !self.drawings.contains(&drawing) {
            self.drawings.push(drawing);
        }
    }

    pub(super) fn note_score(&mut self, report: ScoreReport) {
        self.scores.retain(|earlier| earlier.state != report.state);
        self.scores.push(report);
    }

    /// Keeps what an `earlier` pass of the same step drew and scored.
    pub(crate) fn after(mut self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        self.drawings.extend(earlier.drawings);
        self.sights.splice(..0, earlier.sights);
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
