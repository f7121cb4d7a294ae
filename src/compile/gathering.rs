//! Makes an operand of values that have to be looked up agent by agent.

use glam::Vec3;

use super::operand::{Operand, Union};
use super::tree::syntax::LONGEST_TEXT;
use crate::agents::Value;
use crate::lanes::{Column, Lane, Mask, Page};
use crate::mind::World;
use crate::script_api::Scalar;

/// Reads a value from a record, or a param.
#[inline(always)]
pub(super) fn stored<'a>(value: Option<&'a Value>, world: &World) -> Scalar<'a> {
    match value {
        None => Scalar::Nil,
        Some(Value::Number(number)) => Scalar::Number(*number),
        Some(Value::Vector(vector)) => Scalar::Vector(*vector),
        Some(Value::Bool(truth)) => Scalar::Truth(*truth),
        Some(Value::Text(text)) => Scalar::Text(text),
        Some(Value::Agent(id)) => world.rank_of(*id).map_or(Scalar::Irregular, Scalar::Agent),
        Some(Value::List(_) | Value::Record(_)) => Scalar::Irregular,
    }
}

/// A column that takes no page until it is given a value.
#[derive(Default)]
struct Sparse<T: Lane> {
    page: Option<Page<T>>,
    lanes: Mask,
}

impl<T: Lane> Sparse<T> {
    #[inline(always)]
    fn set(&mut self, lane: usize, value: T) {
        self.page.get_or_insert_default().set(lane, value);
        self.lanes.insert(lane);
    }

    fn column(&mut self) -> Column<T> {
        self.page.take().map_or(Column::Same(T::default()), Column::Each)
    }
}

/// Asks `scalar` about each lane. Returns the operand, and the lanes that it has no value for.
/// `first_rank` is that of lane 0.
#[inline(always)]
pub(super) fn gather<'a>(
    lanes: Mask,
    first_rank: u32,
    mut scalar: impl FnMut(usize) -> Scalar<'a>,
) -> (Operand, Mask) {
    let mut gatherer = Gatherer::default();
    for lane in lanes {
        gatherer.add(lane, first_rank, scalar(lane));
    }
    gatherer.finish(lanes)
}

/// It sorts scalars by kind.
#[derive(Default)]
pub(super) struct Gatherer<'a> {
    nils: Mask,
    trues: Mask,
    falses: Mask,
    selves: Mask,
    numbers: Sparse<f64>,
    vectors: Sparse<Vec3>,
    others: Sparse<u32>,
    positions: Sparse<Vec3>,
    velocities: Sparse<Vec3>,
    texts: Vec<(&'a str, Mask)>,
}

impl<'a> Gatherer<'a> {
    /// Lanes that differ in more ways than this gain nothing by running together.
    const MOST_TEXTS: usize = 16;

    #[inline(always)]
    pub fn add(&mut self, lane: usize, first_rank: u32, scalar: Scalar<'a>) {
        match scalar {
            Scalar::Nil => self.nils.insert(lane),
            Scalar::Truth(true) => self.trues.insert(lane),
            Scalar::Truth(false) => self.falses.insert(lane),
            Scalar::Number(number) => self.numbers.set(lane, number),
            Scalar::Vector(vector) => self.vectors.set(lane, vector),
            Scalar::Text(text) => self.add_text(lane, text),
            Scalar::Agent(rank) if rank == first_rank + lane as u32 => self.selves.insert(lane),
            Scalar::Agent(rank) => self.others.set(lane, rank),
            Scalar::Point { position, velocity } => {
                self.positions.set(lane, position);
                self.velocities.set(lane, velocity);
            }
            Scalar::Irregular => {}
        }
    }

    fn add_text(&mut self, lane: usize, text: &'a str) {
        if let Some((_, lanes)) = self.texts.iter_mut().find(|(known, _)| *known == text) {
            lanes.insert(lane);
        } else if self.texts.len() < Self::MOST_TEXTS && text.len() <= LONGEST_TEXT {
            self.texts.push((text, Mask::only(lane)));
        }
    }

    /// Returns the operand, and those of `lanes` that it has no value for.
    #[inline(never)]
    pub fn finish(&mut self, lanes: Mask) -> (Operand, Mask) {
        let mut union = Union::default();
        union.add(Operand::Number(self.numbers.column()), self.numbers.lanes);
        union.add(Operand::Vector(self.vectors.column()), self.vectors.lanes);
        union.add(Operand::Other(self.others.column()), self.others.lanes);
        let point = Operand::Point { position: self.positions.column(), velocity: self.velocities.column() };
        union.add(point, self.positions.lanes);
        union.add(Operand::Truth(self.trues), self.trues | self.falses);
        union.add(Operand::Me, self.selves);
        union.add(Operand::Nil, self.nils);
        for &(text, lanes) in &self.texts {
            union.add(Operand::Text(text.into()), lanes);
        }
        (union.operand, lanes - union.lanes)
    }
}
