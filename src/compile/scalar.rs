//! One lane's value, for what has to be looked up agent by agent.

use glam::Vec3;

use super::operand::{Operand, Union};
use super::tree::syntax::LONGEST_TEXT;
use crate::agents::Value;
use crate::lanes::{Column, Lane, Mask, Page};
use crate::mind::{Focus, World};

#[derive(Clone, Copy)]
pub(super) enum Scalar<'a> {
    Nil,
    Truth(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a str),
    /// The number is the agent's rank.
    Agent(u32),
    Point {
        position: Vec3,
        velocity: Vec3,
    },
    /// What no operand can hold.
    Irregular,
}

impl<'a> Scalar<'a> {
    #[inline(always)]
    pub fn stored(value: Option<&'a Value>, world: &World) -> Self {
        match value {
            None => Self::Nil,
            Some(Value::Number(number)) => Self::Number(*number),
            Some(Value::Vector(vector)) => Self::Vector(*vector),
            Some(Value::Bool(truth)) => Self::Truth(*truth),
            Some(Value::Text(text)) => Self::text(Some(text)),
            Some(Value::Agent(id)) => world.rank_of(*id).map_or(Self::Irregular, Self::Agent),
            Some(Value::List(_) | Value::Record(_)) => Self::Irregular,
        }
    }

    pub fn text(text: Option<&'a str>) -> Self {
        match text {
            None => Self::Nil,
            Some(text) if text.len() <= LONGEST_TEXT => Self::Text(text),
            Some(_) => Self::Irregular,
        }
    }
}

impl From<Focus> for Scalar<'_> {
    #[inline(always)]
    fn from(focus: Focus) -> Self {
        match focus {
            Focus::Nothing => Self::Nil,
            Focus::Point { position, velocity } => Self::Point { position, velocity },
            Focus::Agent(rank) => Self::Agent(rank),
        }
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
    let mut sorted = Sorted::default();
    for lane in lanes {
        match scalar(lane) {
            Scalar::Nil => sorted.nils.insert(lane),
            Scalar::Truth(true) => sorted.trues.insert(lane),
            Scalar::Truth(false) => sorted.falses.insert(lane),
            Scalar::Number(number) => sorted.numbers.set(lane, number),
            Scalar::Vector(vector) => sorted.vectors.set(lane, vector),
            Scalar::Text(text) => sorted.add_text(lane, text),
            Scalar::Agent(rank) if rank == first_rank + lane as u32 => sorted.selves.insert(lane),
            Scalar::Agent(rank) => sorted.others.set(lane, rank),
            Scalar::Point { position, velocity } => {
                sorted.positions.set(lane, position);
                sorted.velocities.set(lane, velocity);
            }
            Scalar::Irregular => {}
        }
    }
    let union = sorted.unite();
    (union.operand, lanes - union.lanes)
}

/// Scalars, by kind.
#[derive(Default)]
struct Sorted<'a> {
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

impl<'a> Sorted<'a> {
    /// Lanes that differ in more ways than this gain nothing by running together.
    const MOST_TEXTS: usize = 16;

    fn add_text(&mut self, lane: usize, text: &'a str) {
        if let Some((_, lanes)) = self.texts.iter_mut().find(|(known, _)| *known == text) {
            lanes.insert(lane);
        } else if self.texts.len() < Self::MOST_TEXTS {
            self.texts.push((text, Mask::only(lane)));
        }
    }

    #[inline(never)]
    fn unite(&mut self) -> Union {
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
        union
    }
}
