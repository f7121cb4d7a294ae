//! What recipes and brains are, as plain data.
//!
//! Scripts give `definitions`. `bind` joins each behaviour to its script, and `tune` lays the
//! behaviour's files over the script's numbers. The result is a [`Program`].

mod assignment;
mod bind;
mod bound;
mod definitions;
mod graft;
mod knobs;
mod own_values;
mod param;
mod tune;
mod variation;

pub(crate) use bind::{bind, rebind};
pub(crate) use bound::{Behaviour, Entry, Hook, Program, Quantity, Role, Work};
pub(crate) use definitions::{
    Brain, Catalogue, Choice, Code, Ending, EntryDefinition, EntryKind, Function, QuantityDefinition, Recipe,
    StateDefinition, SubBrain,
};
pub(crate) use graft::{Graft, own_name, whole_name};
pub(crate) use knobs::KnobTable;
pub(crate) use param::{Param, ParamTable};
