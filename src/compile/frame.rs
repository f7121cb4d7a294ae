//! One running function.

use super::library::Constant;
use super::operand::{Operand, Results};
use crate::lanes::Mask;

/// A local variable, and the lanes that declared it.
#[derive(Clone, Default)]
pub(super) struct Local {
    pub value: Operand,
    pub lanes: Mask,
}

#[derive(Clone, Copy)]
pub(super) enum Outers<'a> {
    Linked(&'a [Constant]),
    Captured(&'a [Operand]),
}

pub(super) struct Frame<'a> {
    pub outers: Outers<'a>,
    /// Where its slots begin among the run's locals.
    pub base: usize,
    pub results: Results,
    /// The lanes that have met `continue` in the innermost loop's present turn.
    pub continuing: Mask,
}
