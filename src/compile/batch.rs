//! What the compiled calls of one batch share, so that each thing is looked up once.

use std::rc::Rc;

use glam::Vec3;

use super::api::search::Search;
use super::frame::Local;
use super::operand::Operand;
use crate::lanes::{Column, Mask};
use crate::script_api::Member;

#[derive(Default)]
pub(crate) struct Batch {
    /// These are those fields of `me` that no call can change, for every lane.
    pub(super) fields: Vec<(&'static Member, Operand)>,
    /// These three are for every lane, as the pass began.
    pub(super) positions: Option<Column<Vec3>>,
    pub(super) behaviours: Option<Column<u32>>,
    pub(super) max_speeds: Option<Column<f32>>,
    /// Each lane has the [`bit`](crate::agents::Scope::bit) of each scope in its record. The number is the most keys in any.
    pub(super) scopes: Option<(Column<u32>, usize)>,
    /// The lanes whose agents may have values of their own.
    pub(super) individuals: Option<Mask>,
    /// Only the last few searches are kept.
    pub(super) searches: Vec<Rc<Search>>,
    pub(super) spare_locals: Vec<Local>,
}
