//! One call of a function for a whole group of agents: where it has got to, and what it has cost.
//!
//! A lane that meets an error, or anything that has no compiled form, *leaves*. Nothing that it
//! has done is kept, and the VM makes its call from the start.

use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use super::batch::Batch;
use super::frame::Local;
use super::gathering::gather;
use super::journal::{Effect, Journal};
use super::library::{Constant, Library};
use super::operand::{Operand, Union, View};
use super::reasons::{self, Reason};
use super::tree::syntax::{Function, Script};
use crate::lanes::{Column, Mask};
use crate::mind::{Group, Turn};
use crate::motion::is_sane;
use crate::script_api::Scalar;

/// Statements and expressions that may be run for each lane of the group. Lanes that go their own
/// ways share none, and past this the VM is quicker.
const STEPS_PER_LANE: usize = 2_000;
/// A step that fewer lanes take counts for more, as the VM would have been quicker.
const FEW_LANES: usize = 16;

/// The most that the VM charges for a call, a return or one turn of a loop.
pub(super) const INTERRUPT: u64 = 4;

/// Where the most lanes left.
pub(super) struct Exit {
    pub script: Arc<Script>,
    pub line: usize,
    pub reason: Reason,
    lanes: usize,
}

pub(super) struct Run<'r, 'w> {
    pub library: &'r Library,
    pub turn: &'r mut Turn<'w>,
    pub batch: &'r mut Batch,
    pub group: Group<'r>,
    /// The group's param tables, and the lanes of each.
    pub tables: SmallVec<[(usize, Mask); 1]>,
    /// The lanes that have not left.
    pub staying: Mask,
    pub journal: Journal,
    /// These are the locals of every function that is running.
    pub locals: Vec<Local>,
    /// Running functions, and the sum of their heights.
    pub depth: usize,
    pub height: usize,
    /// Tuples and closures so far.
    pub made: usize,
    /// The next [`spend`](Self::spend) will count this many steps.
    pub unpaid_steps: usize,
    /// `me.max_speed`, once it has been read.
    pub max_speeds: Option<Column<f64>>,
    pub script: Arc<Script>,
    pub line: usize,
    pub exit: Option<Exit>,
    /// No less than the VM would charge all the lanes together, and any one of them.
    pub fuel: u64,
    pub most_fuel: u64,
    steps_left: usize,
}

impl<'r, 'w> Run<'r, 'w> {
    pub fn new(
        library: &'r Library,
        turn: &'r mut Turn<'w>,
        batch: &'r mut Batch,
        function: &Function,
        group: Group<'r>,
    ) -> Self {
        Self {
            library,
            turn,
            locals: std::mem::take(&mut batch.spare_locals),
            batch,
            tables: group.tables.groups(group.lanes).map(|(table, lanes)| (table as usize, lanes)).collect(),
            staying: group.lanes,
            journal: Journal::default(),
            depth: 0,
            height: 0,
            made: 0,
            unpaid_steps: 0,
            max_speeds: None,
            script: function.script.clone(),
            line: function.line,
            exit: None,
            fuel: 0,
            most_fuel: 0,
            steps_left: STEPS_PER_LANE * group.lanes.count(),
            group,
        }
    }

    /// Returns a value that stands in for whatever those lanes were working out.
    #[inline]
    pub fn leave(&mut self, lanes: Mask, reason: Reason) -> Operand {
        if !(lanes & self.staying).is_empty() {
            self.note_exit(lanes & self.staying, reason);
        }
        Operand::Nil
    }

    #[cold]
    fn note_exit(&mut self, lanes: Mask, reason: Reason) {
        self.staying -= lanes;
        if self.exit.as_ref().is_none_or(|exit| exit.lanes < lanes.count()) {
            self.exit =
                Some(Exit { script: self.script.clone(), line: self.line, reason, lanes: lanes.count() });
        }
    }

    /// Notes that these lanes have read something that may change, or have changed something.
    #[inline]
    pub fn unsteady(&mut self, lanes: Mask) {
        self.turn.output.steadiness.unsteady(lanes);
    }

    /// Counts `steps`, and `fuel` for each of `lanes`. It bounds every loop.
    #[inline]
    pub fn spend(&mut self, steps: usize, fuel: u64, lanes: Mask) {
        let (steps, count) = (steps + std::mem::take(&mut self.unpaid_steps), lanes.count());
        let weight = if count < FEW_LANES { FEW_LANES / count.max(1) } else { 1 };
        self.steps_left = self.steps_left.saturating_sub(steps.saturating_mul(weight));
        self.spend_fuel(fuel.saturating_mul(count as u64), fuel);
        if self.steps_left == 0 {
            self.leave(lanes, reasons::LONG_RUN);
        }
    }

    #[inline]
    pub fn spend_fuel(&mut self, all: u64, most: u64) {
        self.fuel = self.fuel.saturating_add(all);
        self.most_fuel = self.most_fuel.saturating_add(most);
        if self.most_fuel > self.turn.world.limits.fuel || self.fuel > self.turn.output.allowance {
            self.leave(Mask::ALL, reasons::NEAR_FUEL_LIMIT);
        }
    }

    /// Gives each lane the turn, and counts what the turn is charged.
    #[inline(always)]
    pub fn each_turn(&mut self, lanes: Mask, mut act: impl FnMut(&mut Turn<'w>, usize)) {
        let (mut all, mut most) = (0u64, 0);
        for lane in lanes & self.staying {
            self.turn.pass_to(lane);
            act(self.turn, lane);
            let fuel = self.turn.take_charges();
            (all, most) = (all.saturating_add(fuel), most.max(fuel));
        }
        self.spend_fuel(all, most);
    }

    /// Takes what [`gather`] has given. The lanes that it has no value for leave.
    #[inline]
    pub fn gathered(&mut self, (operand, irregular): (Operand, Mask)) -> Operand {
        self.leave(irregular, reasons::IRREGULAR_VALUE);
        for (lanes, _) in
            operand.parts(self.staying).filter(|(_, part)| matches!(part, Operand::Me | Operand::Other(_)))
        {
            self.unsteady(lanes);
        }
        operand
    }

    /// Asks the turn for each lane's value.
    #[inline(always)]
    pub fn ask_each(
        &mut self,
        lanes: Mask,
        mut ask: impl FnMut(&mut Turn<'w>, usize) -> Scalar<'w>,
    ) -> Operand {
        let (turn, mut all, mut most) = (&mut *self.turn, 0u64, 0);
        let gathered = gather(lanes & self.staying, turn.rank_in(0), |lane| {
            turn.pass_to(lane);
            let scalar = ask(turn, lane);
            let fuel = turn.take_charges();
            (all, most) = (all.saturating_add(fuel), most.max(fuel));
            scalar
        });
        self.spend_fuel(all, most);
        self.gathered(gathered)
    }

    /// Puts an effect in the journal.
    pub fn note(&mut self, effect: Effect, lanes: Mask) {
        self.unsteady(lanes);
        if self.journal.len() == Journal::MOST_EFFECTS {
            self.leave(lanes, reasons::TOO_MANY_EFFECTS);
        } else if !(lanes & self.staying).is_empty() {
            self.journal.push(effect, lanes & self.staying);
        }
    }

    /// Works on each kind of value that `operand` has.
    #[inline(always)]
    pub fn for_each_kind(
        &mut self,
        operand: &Operand,
        lanes: Mask,
        mut work: impl FnMut(&mut Self, &Operand, Mask) -> Operand,
    ) -> Operand {
        let mut union = Union::default();
        for (lanes, part) in operand.parts(lanes & self.staying) {
            union.add(work(self, part, lanes & self.staying), lanes & self.staying);
        }
        union.operand
    }

    pub fn constant(&mut self, constant: &Constant, lanes: Mask) -> Operand {
        match *constant {
            Constant::Nil => Operand::Nil,
            Constant::Truth(truth) => Operand::truth(truth),
            Constant::Number(number) => Operand::number(number),
            Constant::Vector(vector) => Operand::vector(vector),
            Constant::Text(ref text) => Operand::Text(text.clone()),
            Constant::Table(table) => Operand::Table(table),
            Constant::Function(function) => Operand::Function(function),
            Constant::Builtin(builtin) => Operand::Builtin(builtin),
            Constant::World => Operand::View(View::World),
            Constant::Unusable(reason) => self.leave(lanes, reason),
        }
    }

    /// Lanes that hold anything else leave.
    #[inline]
    pub fn numbers(&mut self, operand: &Operand, lanes: Mask) -> Column<f64> {
        let mut numbers = Column::Same(0.0);
        for (lanes, part) in operand.parts(lanes) {
            match part {
                Operand::Number(column) => numbers = column.clone(),
                _ => drop(self.leave(lanes, reasons::NOT_A_NUMBER)),
            }
        }
        numbers
    }

    #[inline]
    pub fn vectors(&mut self, operand: &Operand, lanes: Mask) -> Column<Vec3> {
        let mut vectors = Column::Same(Vec3::ZERO);
        for (lanes, part) in operand.parts(lanes) {
            match part {
                Operand::Vector(column) => vectors = column.clone(),
                _ => drop(self.leave(lanes, reasons::NOT_A_VECTOR)),
            }
        }
        vectors
    }

    /// Returns a number as the script API takes it, which is never NaN.
    pub fn amounts(&mut self, operand: &Operand, lanes: Mask) -> Column<f64> {
        let numbers = self.numbers(operand, lanes);
        self.leave(numbers.test(lanes, f64::is_nan), reasons::NAN_ARGUMENT);
        numbers
    }

    /// Does what [`amounts`](Self::amounts) does, with `default` for nil.
    pub fn amounts_or(&mut self, operand: &Operand, default: f64, lanes: Mask) -> Column<f64> {
        let given = lanes - operand.nil_in(lanes);
        let mut amounts = Union::default();
        amounts.add(Operand::Number(self.amounts(operand, given)), given);
        amounts.add(Operand::number(default), lanes - given);
        self.numbers(&amounts.operand, lanes)
    }

    pub fn vectors_in_range(&mut self, operand: &Operand, lanes: Mask) -> Column<Vec3> {
        let vectors = self.vectors(operand, lanes);
        self.leave(vectors.test(lanes, |vector| !is_sane(vector)), reasons::VECTOR_OUT_OF_RANGE);
        vectors
    }

    /// Returns a vector as the script API takes it: within range, and in the world's space.
    pub fn points(&mut self, operand: &Operand, lanes: Mask) -> Column<Vec3> {
        let terrain = self.turn.world.terrain;
        self.vectors_in_range(operand, lanes).map(lanes, |vector| terrain.confine_point(vector))
    }
}
