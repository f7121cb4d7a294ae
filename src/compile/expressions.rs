//! Expressions, worked out for many lanes at once. What a lane would skip is masked off.

use std::rc::Rc;
use std::sync::Arc;

use smol_str::SmolStr;

use super::frame::{Frame, Outers};
use super::operand::{Closure, Operand, Operands, Tuple};
use super::reasons;
use super::run::Run;
use super::tree::syntax::{Expression, Function, Origin};
use crate::lanes::Mask;

/// Tuples and closures that one run may make. One can hold the last, so this bounds their depth too.
const MOST_MADE: usize = 512;

impl Run<'_, '_> {
    pub fn evaluate(&mut self, frame: &mut Frame, expression: &Expression, lanes: Mask) -> Operand {
        let value = self.work_out(frame, expression, lanes);
        self.unpaid_steps += value.steps();
        value
    }

    #[inline(always)]
    fn work_out(&mut self, frame: &mut Frame, expression: &Expression, lanes: Mask) -> Operand {
        match expression {
            Expression::Nil => Operand::Nil,
            Expression::Truth(truth) => Operand::truth(*truth),
            Expression::Number(number) => Operand::number(*number),
            Expression::Text(text) => Operand::Text(text.clone()),
            Expression::Local(slot) => self.locals[frame.base + slot].value.clone(),
            Expression::Outer(index) => self.outer(frame, *index, lanes),
            Expression::Field(table, key) => {
                let table = self.evaluate(frame, table, lanes);
                self.field(&table, key, lanes)
            }
            Expression::Index(pair) => {
                let (table, key) = self.both(frame, pair, lanes);
                self.index(&table, &key, lanes)
            }
            Expression::Call(call) | Expression::FirstOf(call) => {
                self.call(frame, call, lanes).into_iter().next().unwrap_or_default()
            }
            Expression::Arithmetic(operator, sides) => {
                let (left, right) = self.both(frame, sides, lanes);
                self.arithmetic(*operator, &left, &right, lanes)
            }
            Expression::Compare(..) | Expression::Not(_) => {
                Operand::Truth(self.test(frame, expression, lanes))
            }
            Expression::And(sides) | Expression::Or(sides) => {
                let mut value = self.evaluate(frame, &sides[0], lanes);
                let is_true = value.true_in(lanes);
                let undecided = if let Expression::And(_) = expression { is_true } else { lanes - is_true };
                if !(undecided & self.staying).is_empty() {
                    let right = self.evaluate(frame, &sides[1], undecided & self.staying);
                    value.merge((lanes - undecided) & self.staying, right, undecided & self.staying);
                }
                value
            }
            Expression::Negate(value) => {
                let value = self.evaluate(frame, value, lanes);
                self.negate(&value, lanes)
            }
            Expression::Length(list) => {
                let list = self.evaluate(frame, list, lanes);
                self.length_of(&list, lanes)
            }
            Expression::Choose(parts) => self.choose(frame, parts, lanes),
            Expression::Function(function) => self.close_over(frame, function, lanes),
            Expression::Table(fields) => self.construct(frame, fields, lanes),
            Expression::Unsupported(reason) => self.leave(lanes, reason),
        }
    }

    /// Returns the lanes in which it is true. It spares `and` and `or` the making of their values.
    pub fn test(&mut self, frame: &mut Frame, condition: &Expression, lanes: Mask) -> Mask {
        let lanes = lanes & self.staying;
        if lanes.is_empty() {
            return lanes;
        }
        let is_true = match condition {
            Expression::Compare(comparison, sides) => {
                let (left, right) = self.both(frame, sides, lanes);
                self.compare(*comparison, &left, &right, lanes)
            }
            Expression::Not(value) => lanes - self.test(frame, value, lanes),
            Expression::And(sides) => {
                let left = self.test(frame, &sides[0], lanes);
                self.test(frame, &sides[1], left)
            }
            Expression::Or(sides) => {
                let left = self.test(frame, &sides[0], lanes);
                left | self.test(frame, &sides[1], lanes - left)
            }
            value => self.evaluate(frame, value, lanes).true_in(lanes),
        };
        is_true & self.staying
    }

    /// The last gives all its results, if it is a call.
    #[inline]
    pub fn list(&mut self, frame: &mut Frame, expressions: &[Expression], lanes: Mask) -> Operands {
        let mut values = Operands::new();
        for (at, expression) in expressions.iter().enumerate() {
            match expression {
                Expression::Call(call) if expressions.len() == 1 => return self.call(frame, call, lanes),
                Expression::Call(call) if at + 1 == expressions.len() => {
                    values.extend(self.call(frame, call, lanes))
                }
                single => values.push(self.evaluate(frame, single, lanes)),
            }
        }
        values
    }

    #[inline(always)]
    fn both(
        &mut self,
        frame: &mut Frame,
        [left, right]: &[Expression; 2],
        lanes: Mask,
    ) -> (Operand, Operand) {
        (self.evaluate(frame, left, lanes), self.evaluate(frame, right, lanes))
    }

    #[inline]
    fn outer(&mut self, frame: &Frame, index: usize, lanes: Mask) -> Operand {
        match frame.outers {
            Outers::Linked(constants) => self.constant(&constants[index], lanes),
            Outers::Captured(operands) => operands[index].clone(),
        }
    }

    #[inline(never)]
    fn choose(
        &mut self,
        frame: &mut Frame,
        [condition, if_true, if_false]: &[Expression; 3],
        lanes: Mask,
    ) -> Operand {
        let chosen = self.test(frame, condition, lanes);
        let mut value = if chosen.is_empty() { Operand::Nil } else { self.evaluate(frame, if_true, chosen) };
        let rest = (lanes - chosen) & self.staying;
        if !rest.is_empty() {
            let other = self.evaluate(frame, if_false, rest);
            value.merge(chosen & self.staying, other, rest & self.staying);
        }
        value
    }

    /// Counts a tuple or a closure. False if there are too many, and the lanes have left.
    pub fn may_make(&mut self, lanes: Mask) -> bool {
        self.made += 1;
        if self.made > MOST_MADE {
            self.leave(lanes, reasons::TOO_MANY_TABLES);
        }
        self.made <= MOST_MADE
    }

    #[inline(never)]
    fn close_over(&mut self, frame: &Frame, function: &Arc<Function>, lanes: Mask) -> Operand {
        if !self.may_make(lanes) {
            return Operand::Nil;
        }
        self.unpaid_steps += function.outers.len();
        let mut outers = Vec::with_capacity(function.outers.len());
        for outer in &function.outers {
            outers.push(match outer.origin {
                Origin::Outer(index) => self.outer(frame, index, lanes),
                Origin::Local(_) if function.variable(outer).is_none_or(|variable| variable.is_assigned) => {
                    self.leave(lanes, reasons::SHARED_VARIABLE)
                }
                Origin::Local(slot) => self.locals[frame.base + slot].value.clone(),
            });
        }
        Operand::Closure(Rc::new(Closure { function: function.clone(), outers }))
    }

    #[inline(never)]
    fn construct(
        &mut self,
        frame: &mut Frame,
        fields: &[(Option<SmolStr>, Expression)],
        lanes: Mask,
    ) -> Operand {
        if !self.may_make(lanes) {
            return Operand::Nil;
        }
        let mut tuple = Tuple::default();
        for (at, (key, value)) in fields.iter().enumerate() {
            match (key, value) {
                (Some(key), value) => {
                    tuple.fields.retain(|(earlier, _)| earlier != key);
                    tuple.fields.push((key.clone(), self.evaluate(frame, value, lanes)));
                }
                (None, Expression::Call(call)) if at + 1 == fields.len() => {
                    tuple.items.extend(self.call(frame, call, lanes));
                }
                (None, value) => tuple.items.push(self.evaluate(frame, value, lanes)),
            }
        }
        for item in &tuple.items {
            self.leave(item.nil_in(lanes), reasons::LIST_WITH_NIL);
        }
        Operand::Tuple(Rc::new(tuple))
    }
}
