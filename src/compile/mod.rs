//! Runs a script's function for a whole group of agents at once, over columns of values.
//!
//! A script is *lowered* to small trees when it is read, and its functions are *linked* to their
//! outers when it has loaded. A *run* walks a tree once for all its lanes, with masks for branches.
//! The VM is the reference: a run gives the same bits, or hands the lane over before it has any effect.

mod api;
mod batch;
mod builtin;
mod calls;
mod expressions;
mod fields;
mod frame;
mod gathering;
mod group_call;
mod journal;
mod lane_values;
mod library;
mod maths;
mod operand;
mod operators;
pub(crate) mod reasons;
mod run;
mod statements;
mod tree;
mod verdict;

pub(crate) use batch::Batch;
pub(crate) use builtin::Builtin;
pub(crate) use group_call::call_together;
pub(crate) use library::{Constant, Library, Linked, Table};
pub(crate) use tree::lowering::lower;
pub(crate) use tree::syntax::{Function, LONGEST_TEXT};
pub(crate) use verdict::{Hindrance, hindrance};
