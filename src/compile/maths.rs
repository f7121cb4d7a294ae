//! Luau's library and the prelude, a column at a time. Each must give the bits that its original does.

use glam::Vec3;
use smallvec::smallvec;

use super::builtin::Builtin;
use super::operand::{Operand, Operands};
use super::reasons;
use super::run::{INTERRUPT, Run};
use super::tree::syntax::Arithmetic;
use crate::lanes::{Column, Mask};
use crate::motion::magnitude;

const RADIANS_PER_DEGREE: f64 = std::f64::consts::PI / 180.0;

/// Returns the argument at `index`, which is nil if there are too few.
#[inline]
pub(super) fn argument(arguments: &[Operand], index: usize) -> &Operand {
    arguments.get(index).unwrap_or(const { &Operand::Nil })
}

#[inline(always)]
fn least<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

#[inline(always)]
fn greatest<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

#[inline(always)]
fn by_axis(a: Vec3, b: Vec3, function: impl Fn(f32, f32) -> f32) -> Vec3 {
    Vec3::new(function(a.x, b.x), function(a.y, b.y), function(a.z, b.z))
}

#[inline(always)]
fn truncate(vector: Vec3, limit: f64) -> Vec3 {
    let size = f64::from(magnitude(vector));
    let shorter = vector * (greatest(limit, 0.0) / size) as f32;
    Vec3::select(glam::BVec3::splat((size > limit) & (size > 0.0)), shorter, vector)
}

fn rotate(vector: Vec3, (sine, cosine): (f64, f64)) -> Vec3 {
    let (x, y) = (f64::from(vector.x), f64::from(vector.y));
    Vec3::new((x * cosine - y * sine) as f32, (x * sine + y * cosine) as f32, vector.z)
}

fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        2.0 => base * base,
        3.0 => base * base * base,
        0.5 => base.sqrt(),
        _ => libm::pow(base, exponent),
    }
}

/// Applies a function that is too slow to work out for idle lanes.
fn zip_each(
    a: &Column<f64>,
    b: &Column<f64>,
    lanes: Mask,
    function: impl Fn(f64, f64) -> f64,
) -> Column<f64> {
    match b {
        Column::Same(b) => a.map_each(lanes, |a| function(a, *b)),
        b => Column::gather(lanes, |lane| function(a.get(lane), b.get(lane))),
    }
}

impl Run<'_, '_> {
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[Operand], lanes: Mask) -> Operands {
        // These make calls of their own.
        let calls =
            if matches!(builtin, Builtin::Rotate | Builtin::Power | Builtin::FloorDivide) { 3 } else { 1 };
        self.spend(1, calls * INTERRUPT, lanes);
        let lanes = lanes & self.staying;
        let first = argument(arguments, 0);
        smallvec![match builtin {
            Builtin::Pause => return arguments.into(),
            Builtin::Assert => {
                self.leave(lanes - first.true_in(lanes), reasons::FAILED_ASSERTION);
                return arguments.into();
            }
            Builtin::Member(member) => return self.call_member(member, &Operand::Nil, arguments, lanes),
            Builtin::Random => self.random(arguments, lanes),
            Builtin::Type if !arguments.is_empty() => {
                self.for_each_kind(first, lanes, |_, value, _| Operand::Text(type_name(value).into()))
            }
            Builtin::Lerp => self.lerp(first, argument(arguments, 1), argument(arguments, 2), lanes),
            _ if let Some(numbers) = self.number_from_numbers(builtin, arguments, lanes) =>
                Operand::Number(numbers),
            _ if let Some(numbers) = self.number_from_vectors(builtin, arguments, lanes) =>
                Operand::Number(numbers),
            _ if let Some(vectors) = self.vector_from(builtin, arguments, lanes) => Operand::Vector(vectors),
            _ => self.leave(lanes, reasons::VM_CALL_FORM),
        }]
    }

    #[inline]
    fn number_from_numbers(
        &mut self,
        builtin: Builtin,
        arguments: &[Operand],
        lanes: Mask,
    ) -> Option<Column<f64>> {
        let mut at = |index| self.numbers(argument(arguments, index), lanes);
        Some(match builtin {
            Builtin::Expensive(function) => at(0).map_each(lanes, function),
            Builtin::Abs => at(0).map(lanes, f64::abs),
            Builtin::Ceil => at(0).map(lanes, f64::ceil),
            Builtin::Floor => at(0).map(lanes, f64::floor),
            Builtin::Round => at(0).map(lanes, f64::round),
            Builtin::Sqrt => at(0).map(lanes, f64::sqrt),
            Builtin::Sign => at(0).map(lanes, |it| f64::from(i32::from(it > 0.0) - i32::from(it < 0.0))),
            Builtin::Degrees => at(0).map(lanes, |radians| radians / RADIANS_PER_DEGREE),
            Builtin::Radians => at(0).map(lanes, |degrees| degrees * RADIANS_PER_DEGREE),
            Builtin::Min => (1..arguments.len()).fold(at(0), |all, next| all.zip(&at(next), lanes, least)),
            Builtin::Max => (1..arguments.len()).fold(at(0), |all, next| all.zip(&at(next), lanes, greatest)),
            Builtin::Atan2 => zip_each(&at(0), &at(1), lanes, libm::atan2),
            Builtin::Fmod => zip_each(&at(0), &at(1), lanes, libm::fmod),
            Builtin::Pow => zip_each(&at(0), &at(1), lanes, libm::pow),
            Builtin::Log if arguments.len() == 1 => at(0).map_each(lanes, libm::log),
            Builtin::FloorDivide => {
                at(0).zip(&at(1), lanes, |dividend, divisor| (dividend / divisor).floor())
            }
            Builtin::Power => match (at(0), at(1)) {
                (base, Column::Same(2.0)) => base.map(lanes, |base| base * base),
                (base, exponent) => zip_each(&base, &exponent, lanes, power),
            },
            Builtin::Clamp => {
                let (value, low, high) = (at(0), at(1), at(2));
                let in_order = low.compare(&high, lanes, |low, high| low <= high);
                self.leave(lanes - in_order, reasons::EMPTY_CLAMP_RANGE);
                value.zip3((&low, &high), lanes, |value, low, high| least(greatest(value, low), high))
            }
            _ => return None,
        })
    }

    #[inline]
    fn number_from_vectors(
        &mut self,
        builtin: Builtin,
        arguments: &[Operand],
        lanes: Mask,
    ) -> Option<Column<f64>> {
        let mut at = |index| self.vectors(argument(arguments, index), lanes);
        Some(match builtin {
            Builtin::Length => at(0).map(lanes, |vector| magnitude(vector).into()),
            Builtin::Distance => at(0).zip(&at(1), lanes, |a, b| magnitude(a - b).into()),
            Builtin::Dot => at(0).zip(&at(1), lanes, |a, b| f64::from(a.dot(b)) + 0.0),
            Builtin::Angle if matches!(arguments.len(), 2 | 3) => {
                let (from, to) = (at(0), at(1));
                let axis = if arguments.len() == 3 { at(2) } else { Column::Same(Vec3::ZERO) };
                Column::gather(lanes, |lane| {
                    let across = from.get(lane).cross(to.get(lane));
                    let angle =
                        libm::atan2(magnitude(across).into(), from.get(lane).dot(to.get(lane)).into());
                    if across.dot(axis.get(lane)) < 0.0 { -angle } else { angle }
                })
            }
            _ => return None,
        })
    }

    #[inline]
    fn vector_from(&mut self, builtin: Builtin, arguments: &[Operand], lanes: Mask) -> Option<Column<Vec3>> {
        let mut at = |index| self.vectors(argument(arguments, index), lanes);
        Some(match builtin {
            Builtin::Cross => at(0).zip(&at(1), lanes, Vec3::cross),
            Builtin::Normalize => at(0).map(lanes, |vector| vector * (1.0 / magnitude(vector))),
            Builtin::VectorAbs => at(0).map(lanes, |it| by_axis(it, it, |it, _| it.abs())),
            Builtin::VectorMin if arguments.len() == 2 => {
                at(0).zip(&at(1), lanes, |a, b| by_axis(a, b, least))
            }
            Builtin::VectorMax if arguments.len() == 2 => {
                at(0).zip(&at(1), lanes, |a, b| by_axis(a, b, greatest))
            }
            Builtin::Perpendicular => at(0).map(lanes, |vector| Vec3::new(-vector.y, vector.x, vector.z)),
            Builtin::Direction => at(0).map(lanes, |vector| {
                let size = magnitude(vector);
                Vec3::select(glam::BVec3::splat(size == 0.0), vector * 0.0, vector / size)
            }),
            Builtin::Truncate => at(0).zip(&self.numbers(argument(arguments, 1), lanes), lanes, truncate),
            Builtin::Rotate => {
                let (vectors, angles) = (at(0), self.numbers(argument(arguments, 1), lanes));
                let (sines, cosines) = (angles.map_each(lanes, libm::sin), angles.map_each(lanes, libm::cos));
                vectors.zip3((&sines, &cosines), lanes, |vector, sine, cosine| rotate(vector, (sine, cosine)))
            }
            Builtin::Vector => {
                let [x, y] = [0, 1].map(|index| self.numbers(argument(arguments, index), lanes));
                let z = arguments.get(2).map_or(Column::Same(0.0), |z| self.numbers(z, lanes));
                x.zip3((&y, &z), lanes, |x, y, z| Vec3::new(x as f32, y as f32, z as f32))
            }
            _ => return None,
        })
    }

    fn lerp(&mut self, from: &Operand, to: &Operand, share: &Operand, lanes: Mask) -> Operand {
        let arrived = self.numbers(share, lanes).test(lanes, |share| share == 1.0);
        let between = lanes - arrived;
        let gap = self.arithmetic(Arithmetic::Subtract, to, from, between);
        let part = self.arithmetic(Arithmetic::Multiply, &gap, share, between);
        let mut value = self.arithmetic(Arithmetic::Add, from, &part, between);
        value.merge(between & self.staying, to.clone(), arrived);
        value
    }
}

fn type_name(value: &Operand) -> &'static str {
    match value {
        Operand::Nil => "nil",
        Operand::Truth(_) => "boolean",
        Operand::Number(_) => "number",
        Operand::Vector(_) => "vector",
        Operand::Text(_) => "string",
        Operand::Function(_) | Operand::Builtin(_) | Operand::Closure(_) => "function",
        _ => "table",
    }
}
