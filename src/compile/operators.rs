//! Lua's operators, with the very arithmetic that Luau does: numbers in `f64`, vectors in `f32`.

use glam::Vec3;

use super::operand::Operand;
use super::reasons;
use super::run::Run;
use super::tree::syntax::{Arithmetic, Comparison};
use crate::lanes::{Column, Mask};

impl Run<'_, '_> {
    #[inline]
    pub fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: &Operand,
        right: &Operand,
        lanes: Mask,
    ) -> Operand {
        if let Some(result) = calculate(operator, left, right, lanes) {
            return result;
        }
        self.for_each_kind(left, lanes, |run, left, lanes| {
            run.for_each_kind(right, lanes, |run, right, lanes| {
                calculate(operator, left, right, lanes)
                    .unwrap_or_else(|| run.leave(lanes, reasons::WRONG_ARITHMETIC))
            })
        })
    }

    pub fn negate(&mut self, value: &Operand, lanes: Mask) -> Operand {
        self.for_each_kind(value, lanes, |run, value, lanes| match value {
            Operand::Number(numbers) => Operand::Number(numbers.map(lanes, |number| -number)),
            Operand::Vector(vectors) => Operand::Vector(vectors.map(lanes, |vector| -vector)),
            _ => run.leave(lanes, reasons::WRONG_ARITHMETIC),
        })
    }

    /// Returns the lanes in which it holds.
    #[inline]
    pub fn compare(&mut self, comparison: Comparison, left: &Operand, right: &Operand, lanes: Mask) -> Mask {
        let (low, high) = match comparison {
            Comparison::Equal => return self.equal(left, right, lanes),
            Comparison::Unequal => return lanes - self.equal(left, right, lanes),
            Comparison::Less | Comparison::AtMost => (left, right),
            Comparison::Greater | Comparison::AtLeast => (right, left),
        };
        let (low, high) = (self.numbers(low, lanes), self.numbers(high, lanes));
        match comparison {
            Comparison::Less | Comparison::Greater => low.compare(&high, lanes, |low, high| low < high),
            _ => low.compare(&high, lanes, |low, high| low <= high),
        }
    }

    fn equal(&mut self, left: &Operand, right: &Operand, lanes: Mask) -> Mask {
        let mut equal = Mask::NONE;
        for (lanes, left) in left.parts(lanes) {
            for (lanes, right) in right.parts(lanes) {
                match equal_in(left, right, lanes) {
                    Some(lanes) => equal |= lanes,
                    None => drop(self.leave(lanes, reasons::COMPARED_TABLES)),
                }
            }
        }
        equal
    }
}

/// Returns `None` if it depends on which table the VM would have used. Neither is mixed.
fn equal_in(left: &Operand, right: &Operand, lanes: Mask) -> Option<Mask> {
    use Operand::{Me, Nil, Number, Other, Text, Truth, Vector};
    let all_if = |is_equal| Some(if is_equal { lanes } else { Mask::NONE });
    match (left, right) {
        (Number(left), Number(right)) => Some(left.compare(right, lanes, |left, right| left == right)),
        (Vector(left), Vector(right)) => {
            Some(left.compare(right, lanes, |left, right| left.cmpeq(right).all()))
        }
        (Other(left), Other(right)) => Some(left.compare(right, lanes, |left, right| left == right)),
        (Truth(left), Truth(right)) => Some(lanes - (*left - *right) - (*right - *left)),
        (Text(left), Text(right)) => all_if(left == right),
        (Operand::Table(left), Operand::Table(right)) => all_if(left == right),
        (Nil, Nil) | (Me, Me) => all_if(true),
        (Nil | Truth(_) | Number(_) | Vector(_) | Text(_) | Me | Other(_), _)
        | (_, Nil | Truth(_) | Number(_) | Vector(_) | Text(_) | Me | Other(_)) => all_if(false),
        _ => None,
    }
}

#[inline]
fn calculate(operator: Arithmetic, left: &Operand, right: &Operand, lanes: Mask) -> Option<Operand> {
    use Arithmetic::{Add, Divide, Multiply, Subtract};
    use Operand::{Number, Vector};
    Some(match (operator, left, right) {
        (_, Number(a), Number(b)) => Number(of_numbers(operator, a, b, lanes)),
        (Add, Vector(a), Vector(b)) => Vector(a.zip(b, lanes, |a, b| a + b)),
        (Subtract, Vector(a), Vector(b)) => Vector(a.zip(b, lanes, |a, b| a - b)),
        (Multiply, Vector(a), Vector(b)) => Vector(a.zip(b, lanes, |a, b| a * b)),
        (Divide, Vector(a), Vector(b)) => Vector(a.zip(b, lanes, |a, b| a / b)),
        (Multiply, Vector(a), Number(b)) | (Multiply, Number(b), Vector(a)) => {
            Vector(a.zip(b, lanes, |a, b| a * b as f32))
        }
        (Divide, Vector(a), Number(b)) => Vector(a.zip(b, lanes, |a, b| a / b as f32)),
        (Divide, Number(a), Vector(b)) => Vector(a.zip(b, lanes, |a, b| Vec3::splat(a as f32) / b)),
        _ => return None,
    })
}

#[inline]
fn of_numbers(operator: Arithmetic, a: &Column<f64>, b: &Column<f64>, lanes: Mask) -> Column<f64> {
    match operator {
        Arithmetic::Add => a.zip(b, lanes, |a, b| a + b),
        Arithmetic::Subtract => a.zip(b, lanes, |a, b| a - b),
        Arithmetic::Multiply => a.zip(b, lanes, |a, b| a * b),
        Arithmetic::Divide => a.zip(b, lanes, |a, b| a / b),
        Arithmetic::Remainder => a.zip(b, lanes, |a, b| a - (a / b).floor() * b),
    }
}
