//! Statements. Each takes the lanes that reach it, and gives those that go on to the next.

use smallvec::SmallVec;

use super::api::others::Row;
use super::builtin::Builtin;
use super::frame::{Frame, Local};
use super::operand::{Operand, Operands, View};
use super::reasons;
use super::run::{INTERRUPT, Run};
use super::tree::syntax::{Action, Block, Expression, Place, Slot, Statement};
use crate::lanes::{Column, Mask};

/// The most fuel for starting a `for … in`, besides what each item adds.
const WALK: u64 = 64;

impl Run<'_, '_> {
    pub fn block(&mut self, frame: &mut Frame, block: &Block, mut lanes: Mask) -> Mask {
        for Statement { line, action } in block {
            lanes &= self.staying;
            if lanes.is_empty() {
                break;
            }
            self.line = *line;
            let going_on = self.act(frame, action, lanes);
            self.spend(1, 0, lanes);
            lanes = going_on;
        }
        lanes & self.staying
    }

    #[inline]
    fn act(&mut self, frame: &mut Frame, action: &Action, lanes: Mask) -> Mask {
        match action {
            Action::Declare(slots, values) => {
                let values = self.list(frame, values, lanes);
                self.declare(frame, slots.iter().copied(), values, lanes);
            }
            Action::Assign(places, values) => self.assign(frame, places, values, lanes),
            Action::Update(Place::Local(slot), operator, value) => {
                let value = self.evaluate(frame, value, lanes);
                let old = self.locals[frame.base + slot].value.clone();
                let new = self.arithmetic(*operator, &old, &value, lanes);
                drop(old);
                self.set_local(frame, *slot, new, lanes);
            }
            Action::Update(Place::Field(table, key), operator, value) => {
                let table = self.evaluate(frame, table, lanes);
                let old = self.field(&table, key, lanes);
                let value = self.evaluate(frame, value, lanes);
                let new = self.arithmetic(*operator, &old, &value, lanes);
                self.set_field(&table, key, &new, lanes);
            }
            Action::Update(Place::Index(table, key), operator, value) => {
                let [table, key] = [table, key].map(|part| self.evaluate(frame, part, lanes));
                let old = self.index(&table, &key, lanes);
                let value = self.evaluate(frame, value, lanes);
                let new = self.arithmetic(*operator, &old, &value, lanes);
                self.set_index(&table, &key, &new, lanes);
            }
            Action::Call(call) => drop(self.call(frame, call, lanes)),
            Action::If(branches, otherwise) => return self.branch(frame, branches, otherwise, lanes),
            Action::Count { counter, first, last, step, body } => {
                return self.count(frame, *counter, [first, last, step], body, lanes);
            }
            Action::Walk { names, walker, subject, body } => {
                let walker = walker.as_ref().map(|walker| self.evaluate(frame, walker, lanes));
                if walker.is_some_and(|walker| !matches!(walker, Operand::Builtin(Builtin::Walker))) {
                    self.leave(lanes, reasons::OWN_ITERATOR);
                }
                let subject = self.evaluate(frame, subject, lanes);
                for (lanes, list) in subject.parts(lanes) {
                    self.walk(frame, names, list, body, lanes);
                }
                return lanes - frame.results.lanes;
            }
            Action::While(condition, body) => {
                let mut going = lanes;
                while !going.is_empty() {
                    going = self.test(frame, condition, going);
                    going = self.loop_turn(frame, body, going);
                }
                return lanes - frame.results.lanes;
            }
            Action::Repeat(body, condition) => {
                let mut going = lanes;
                while !going.is_empty() {
                    going = self.loop_turn(frame, body, going);
                    going = (going - self.test(frame, condition, going)) & self.staying;
                }
                return lanes - frame.results.lanes;
            }
            Action::Do(block) => return self.block(frame, block, lanes),
            Action::Break => return Mask::NONE,
            Action::Continue => {
                frame.continuing |= lanes;
                return Mask::NONE;
            }
            Action::Return(values) => {
                let values = self.list(frame, values, lanes);
                frame.results.add(values, lanes & self.staying);
                return Mask::NONE;
            }
            Action::Unsupported(reason) => drop(self.leave(lanes, reason)),
        }
        lanes
    }

    /// Slots for which there is no value get nil.
    #[inline]
    pub fn declare(
        &mut self,
        frame: &Frame,
        slots: impl Iterator<Item = Slot>,
        values: Operands,
        lanes: Mask,
    ) {
        let mut values = values.into_iter();
        for slot in slots {
            self.unpaid_steps += 1;
            self.locals[frame.base + slot] = Local { value: values.next().unwrap_or_default(), lanes };
        }
    }

    #[inline]
    fn set_local(&mut self, frame: &Frame, slot: Slot, value: Operand, lanes: Mask) {
        let local = &mut self.locals[frame.base + slot];
        let kept = (local.lanes & self.staying) - lanes - frame.results.lanes;
        local.value.merge(kept, value, lanes & self.staying);
        self.unpaid_steps += local.value.steps();
    }

    fn assign(&mut self, frame: &mut Frame, places: &[Place], values: &[Expression], lanes: Mask) {
        if let ([Place::Local(slot)], [value]) = (places, values) {
            let value = self.evaluate(frame, value, lanes);
            return self.set_local(frame, *slot, value, lanes);
        }
        let mut tables = SmallVec::<[_; 2]>::new();
        for place in places {
            tables.push(match place {
                Place::Local(_) => (Operand::Nil, Operand::Nil),
                Place::Field(table, _) => (self.evaluate(frame, table, lanes), Operand::Nil),
                Place::Index(table, key) => {
                    (self.evaluate(frame, table, lanes), self.evaluate(frame, key, lanes))
                }
            });
        }
        let mut values = self.list(frame, values, lanes).into_iter();
        for (place, (table, index)) in places.iter().zip(&tables) {
            let value = values.next().unwrap_or_default();
            match place {
                Place::Local(slot) => self.set_local(frame, *slot, value, lanes),
                Place::Field(_, key) => self.set_field(table, key, &value, lanes),
                Place::Index(..) => self.set_index(table, index, &value, lanes),
            }
        }
    }

    fn branch(
        &mut self,
        frame: &mut Frame,
        branches: &[(Expression, Block)],
        otherwise: &Block,
        mut lanes: Mask,
    ) -> Mask {
        let mut going_on = Mask::NONE;
        for (condition, block) in branches {
            let chosen = self.test(frame, condition, lanes);
            going_on |= self.block(frame, block, chosen);
            lanes -= chosen;
        }
        going_on | self.block(frame, otherwise, lanes)
    }

    /// Runs a loop's body once, and returns the lanes that may go round again.
    #[inline]
    fn loop_turn(&mut self, frame: &mut Frame, body: &Block, lanes: Mask) -> Mask {
        self.spend(1, INTERRUPT, lanes);
        let outer = std::mem::take(&mut frame.continuing);
        let finished = self.block(frame, body, lanes);
        (finished | std::mem::replace(&mut frame.continuing, outer)) & self.staying
    }

    fn count(
        &mut self,
        frame: &mut Frame,
        counter: Slot,
        bounds: [&Expression; 3],
        body: &Block,
        lanes: Mask,
    ) -> Mask {
        let bounds = bounds.map(|bound| self.evaluate(frame, bound, lanes));
        let [mut count, last, step] = bounds.map(|bound| self.numbers(&bound, lanes));
        let rising = step.test(lanes, |step| step > 0.0);
        let mut going = lanes & self.staying;
        while !going.is_empty() {
            going = count.compare(&last, going & rising, |count, last| count <= last)
                | count.compare(&last, going - rising, |count, last| last <= count);
            self.locals[frame.base + counter] = Local { value: Operand::Number(count.clone()), lanes: going };
            going = self.loop_turn(frame, body, going);
            count = count.zip(&step, going, |count, step| count + step);
        }
        lanes - frame.results.lanes
    }

    fn walk(&mut self, frame: &mut Frame, names: &[Slot], list: &Operand, body: &Block, lanes: Mask) {
        let longest = match list {
            Operand::Others(others) => others.lists.longest(),
            Operand::Tuple(tuple) if tuple.fields.is_empty() => tuple.items.len(),
            Operand::Table(table) if self.library.tables[*table].fields.is_empty() => {
                self.library.tables[*table].items.len()
            }
            Operand::View(View::Memory | View::Own | View::Team | View::Vars) => {
                return drop(self.leave(lanes, reasons::LOOP_OVER_RECORD));
            }
            _ => return drop(self.leave(lanes, reasons::LOOP_OVER_OTHER)),
        };
        self.spend(1, WALK + longest as u64, lanes);
        let mut going = lanes & self.staying;
        for at in 0..longest {
            let item = match list {
                Operand::Others(others) => {
                    let Row { ranks, lanes, selves } = &others.rows()[at];
                    going &= *lanes;
                    let mut agents = Operand::Other(ranks.clone());
                    agents.merge(*lanes - *selves, Operand::Me, *selves);
                    agents
                }
                _ => self.item(list, &Column::Same((at + 1) as f64), going),
            };
            if going.is_empty() {
                break;
            }
            let mut values = [Operand::number((at + 1) as f64), item].into_iter();
            self.unpaid_steps += names.len();
            for slot in names {
                self.locals[frame.base + slot] =
                    Local { value: values.next().unwrap_or_default(), lanes: going };
            }
            going = self.loop_turn(frame, body, going);
        }
    }
}
