//! Why one agent moved as it did.

use moonsteer::explain;

use crate::boundary::arguments::{AgentId, List, Text, Vec3};
use crate::boundary::loan::Loan;
use crate::simulation::{Simulation, ask, change};
use crate::status::Status;

/// One recipe or stack of the state that it steers by.
#[repr(C)]
pub struct EntryReport {
    label: Text,
    /// How many stacks it is inside.
    depth: usize,
    /// `wished`, `abstained`, `starved`, `muted`, `failed` or `switched off`.
    outcome: Text,
    weight: f32,
    urgency: f32,
    /// The velocity that it asked for, or NULL.
    desired: *const Vec3,
    acceleration: Vec3,
    /// How much of that reached the vehicle.
    share: f32,
}

#[repr(C)]
pub struct ScoreReport {
    state: Text,
    /// NULL if it gave nil, or failed.
    score: *const f64,
    /// For being the current child.
    bonus: f64,
}

#[repr(C)]
pub enum Purpose {
    Perception,
    Feeler,
    Route,
    Script,
}

#[repr(C)]
pub enum Shape {
    /// From `at` to `to`.
    Line,
    /// Round `at`, with a `radius`.
    Circle,
    Point,
}

/// Something that it sensed, or that its script drew.
#[repr(C)]
pub struct Drawing {
    purpose: Purpose,
    shape: Shape,
    at: Vec3,
    to: Vec3,
    radius: f32,
}

impl Drawing {
    fn of(drawing: &explain::Drawing) -> Option<Self> {
        let purpose = match drawing.purpose {
            explain::Purpose::Perception => Purpose::Perception,
            explain::Purpose::Feeler => Purpose::Feeler,
            explain::Purpose::Route => Purpose::Route,
            _ => Purpose::Script,
        };
        let (shape, at, to, radius) = match drawing.shape {
            explain::Shape::Line(from, to) => (Shape::Line, from, to, 0.0),
            explain::Shape::Circle(middle, radius) => (Shape::Circle, middle, middle, radius),
            explain::Shape::Point(point) => (Shape::Point, point, point, 0.0),
            _ => return None,
        };
        Some(Self { purpose, shape, at: at.into(), to: to.into(), radius })
    }
}

#[repr(C)]
pub struct Explanation {
    scores: List<ScoreReport>,
    /// Each stack comes before its entries.
    entries: List<EntryReport>,
    /// What its stacks came to, before avoidance.
    acceleration: Vec3,
    drawings: List<Drawing>,
}

impl Explanation {
    fn lend(explanation: &explain::Explanation, loan: &Loan) -> Self {
        let score = |it: &explain::ScoreReport| ScoreReport {
            state: loan.text(&it.state),
            score: loan.optional(it.score),
            bonus: it.bonus,
        };
        let entry = |it: &explain::EntryReport| EntryReport {
            label: loan.text(&it.label),
            depth: it.depth,
            outcome: loan.text(it.outcome.name()),
            weight: it.weight,
            urgency: it.urgency,
            desired: loan.optional(it.desired.map(Vec3::from)),
            acceleration: it.acceleration.into(),
            share: it.share,
        };
        Self {
            scores: loan.list(explanation.scores.iter().map(score)),
            entries: loan.list(explanation.entries.iter().map(entry)),
            acceleration: explanation.acceleration.into(),
            drawings: loan.list(explanation.drawings.iter().filter_map(Drawing::of)),
        }
    }
}

/// Chooses the one agent whose steps are explained, or `MOONSTEER_NO_AGENT`. It changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_explain(sim: Option<&Simulation>, id: AgentId) -> Status {
    change(sim, |sim| Ok(sim.explain(id.optional())?))
}

/// The agent that was last chosen, or `MOONSTEER_NO_AGENT`.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_explained_agent(sim: Option<&Simulation>, out: Option<&mut AgentId>) -> Status {
    ask(sim, out, |sim, _| Ok(AgentId::or_none(sim.explained_agent())))
}

/// Why it moved as it did in the last step, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_explanation(
    sim: Option<&Simulation>,
    out: Option<&mut *const Explanation>,
) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.optional(sim.explanation().map(|it| Explanation::lend(it, loan)))))
}
