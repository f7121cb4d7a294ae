//! What the compiled calls of one batch share, so that each thing is looked up once.

use std::rc::Rc;

use super::api::search::Search;
use super::frame::Local;
use super::operand::Operand;
use crate::lanes::Mask;
use crate::script_api::Member;

#[derive(Default)]
pub(crate) struct Batch {
    /// These are those fields of `me` that no call can change, for every lane.
    pub(super) fields: Vec<(&'static Member, Operand)>,
    /// The lanes whose agents have params of their own.
    pub(super) individuals: Option<Mask>,
    /// Only the last few searches are kept.
    pub(super) searches: Vec<Rc<Search>>,
    pub(super) spare_locals: Vec<Local>,
}
