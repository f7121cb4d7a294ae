//! A Lua value for each lane of a mask. What it holds for other lanes means nothing.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::api::others::Others;
use super::builtin::Builtin;
use super::tree::syntax::Function;
use crate::lanes::{Column, Mask};

/// These are arguments or results.
pub(super) type Operands = SmallVec<[Operand; 4]>;

#[derive(Clone, Default)]
pub(super) enum Operand {
    #[default]
    Nil,
    /// The lanes in which it is true.
    Truth(Mask),
    Number(Column<f64>),
    Vector(Column<Vec3>),
    Text(SmolStr),
    Me,
    /// Living agents besides `me`, by rank.
    Other(Column<u32>),
    /// A target that is no agent.
    Point {
        position: Column<Vec3>,
        velocity: Column<Vec3>,
    },
    /// This is a list of agents.
    Others(Rc<Others>),
    /// This is `other.public`, by rank.
    Public(Column<u32>),
    View(View),
    /// These two by their places in the library.
    Table(usize),
    Function(usize),
    Builtin(Builtin),
    Tuple(Rc<Tuple>),
    Closure(Rc<Closure>),
    /// These are lanes that hold different kinds of value. No part is itself mixed, and no lane is in two.
    Mixed(Rc<Vec<(Mask, Operand)>>),
}

/// A table of the script API that each agent has one of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    World,
    Bounds,
    Params,
    Path,
    Memory,
    Own,
    Team,
    Vars,
}

/// A table that the running call has made. Whoever would change it leaves for the VM.
#[derive(Default)]
pub(super) struct Tuple {
    /// None is nil.
    pub items: Vec<Operand>,
    pub fields: Vec<(SmolStr, Operand)>,
}

/// A function that the running call has made, with the values of its outers.
pub(super) struct Closure {
    pub function: Arc<Function>,
    pub outers: Vec<Operand>,
}

impl Operand {
    pub fn number(number: f64) -> Self {
        Self::Number(Column::Same(number))
    }

    pub fn vector(vector: Vec3) -> Self {
        Self::Vector(Column::Same(vector))
    }

    pub fn truth(is_true: bool) -> Self {
        Self::Truth(if is_true { Mask::ALL } else { Mask::NONE })
    }

    /// Applies [`Column::condensed`] to a number, and leaves other operands alone.
    pub fn condensed(self, lanes: Mask) -> Self {
        if let Self::Number(numbers) = self { Self::Number(numbers.condensed(lanes)) } else { self }
    }

    /// Returns the most work in using it. Each part of one operand may have to meet each of another's.
    #[inline]
    pub fn steps(&self) -> usize {
        if let Self::Mixed(parts) = self { parts.len() * parts.len() / 2 } else { 1 }
    }

    /// Returns each kind of value that it has in `lanes`, and where.
    #[inline]
    pub fn parts(&self, lanes: Mask) -> impl Iterator<Item = (Mask, &Self)> {
        let (whole, parts) = match self {
            Self::Mixed(parts) => (None, parts.as_slice()),
            whole => (Some((lanes, whole)), [].as_slice()),
        };
        let parts = parts.iter().map(move |(part_lanes, part)| (*part_lanes & lanes, part));
        whole.into_iter().chain(parts).filter(|(lanes, _)| !lanes.is_empty())
    }

    /// Returns the part that has `lane`.
    #[inline]
    pub fn in_lane(&self, lane: usize) -> &Self {
        let Self::Mixed(parts) = self else { return self };
        parts.iter().find(|(lanes, _)| lanes.contains(lane)).map_or(const { &Self::Nil }, |(_, part)| part)
    }

    /// Returns the lanes in which it is neither nil nor false.
    #[inline]
    pub fn true_in(&self, lanes: Mask) -> Mask {
        match self {
            Self::Nil => Mask::NONE,
            Self::Truth(truth) => *truth & lanes,
            Self::Mixed(parts) => {
                parts.iter().fold(Mask::NONE, |all, (part, it)| all | it.true_in(*part & lanes))
            }
            _ => lanes,
        }
    }

    pub fn nil_in(&self, lanes: Mask) -> Mask {
        self.parts(lanes).find(|(_, part)| matches!(part, Self::Nil)).map_or(Mask::NONE, |(lanes, _)| lanes)
    }

    /// Takes `new`'s values in `lanes`, and keeps its own in `kept`, which has none of those.
    #[inline]
    pub fn merge(&mut self, kept: Mask, new: Self, lanes: Mask) {
        if kept.is_empty() {
            *self = new;
        } else if !lanes.is_empty() && !self.absorb(kept, &new, lanes) {
            self.mix(kept, &new, lanes);
        }
    }

    /// Does what [`merge`](Self::merge) does, if the two are of one kind.
    #[inline]
    fn absorb(&mut self, kept: Mask, new: &Self, lanes: Mask) -> bool {
        match (self, new) {
            (Self::Number(old), Self::Number(new)) => old.blend(kept, new, lanes),
            (Self::Vector(old), Self::Vector(new)) => old.blend(kept, new, lanes),
            (Self::Truth(old), Self::Truth(new)) => *old = (*old - lanes) | (*new & lanes),
            (Self::Other(old), Self::Other(new)) | (Self::Public(old), Self::Public(new)) => {
                old.blend(kept, new, lanes);
            }
            (
                Self::Point { position, velocity },
                Self::Point { position: new_position, velocity: new_velocity },
            ) => {
                position.blend(kept, new_position, lanes);
                velocity.blend(kept, new_velocity, lanes);
            }
            (Self::Nil, Self::Nil) | (Self::Me, Self::Me) => {}
            (Self::Text(old), Self::Text(new)) => return old == new,
            (Self::View(old), Self::View(new)) => return old == new,
            (Self::Table(old), Self::Table(new)) | (Self::Function(old), Self::Function(new)) => {
                return old == new;
            }
            (Self::Builtin(old), Self::Builtin(new)) => return old.is(*new),
            (Self::Others(old), Self::Others(new)) => return Rc::ptr_eq(old, new),
            (Self::Tuple(old), Self::Tuple(new)) => return Rc::ptr_eq(old, new),
            (Self::Closure(old), Self::Closure(new)) => return Rc::ptr_eq(old, new),
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn mix(&mut self, kept: Mask, new: &Self, lanes: Mask) {
        let mut mixed = match std::mem::take(self) {
            Self::Mixed(parts) => parts,
            whole => Rc::new(vec![(kept, whole)]),
        };
        let parts = Rc::make_mut(&mut mixed);
        parts.retain_mut(|(part_lanes, _)| {
            *part_lanes &= kept;
            !part_lanes.is_empty()
        });
        for (lanes, new) in new.parts(lanes) {
            match parts.iter_mut().position(|(kept, old)| old.absorb(*kept, new, lanes)) {
                Some(at) => parts[at].0 |= lanes,
                None => parts.push((lanes, new.clone())),
            }
        }
        *self = if parts.len() == 1 { parts.swap_remove(0).1 } else { Self::Mixed(mixed) };
    }
}

/// An operand that is put together from sets of lanes that do not overlap.
#[derive(Default)]
pub(super) struct Union {
    pub operand: Operand,
    pub lanes: Mask,
}

impl Union {
    #[inline]
    pub fn add(&mut self, operand: Operand, lanes: Mask) {
        if !lanes.is_empty() {
            self.operand.merge(self.lanes, operand, lanes);
            self.lanes |= lanes;
        }
    }
}

/// This is like a [`Union`], but for lists of results. Where some lanes have fewer, theirs are made up with nils.
#[derive(Default)]
pub(super) struct Results {
    pub operands: Operands,
    pub lanes: Mask,
}

impl Results {
    #[inline]
    pub fn add(&mut self, operands: Operands, lanes: Mask) {
        if self.lanes.is_empty() {
            self.operands = operands;
        } else if !lanes.is_empty() {
            self.operands.resize(self.operands.len().max(operands.len()), Operand::Nil);
            let mut operands = operands.into_iter();
            for old in &mut self.operands {
                old.merge(self.lanes, operands.next().unwrap_or_default(), lanes);
            }
        }
        self.lanes |= lanes;
    }
}
