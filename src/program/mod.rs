//! What recipes and brains are, as plain data.
//!
//! Scripts give `definitions`. `bind` joins each behaviour to its script, and `tune` lays the
//! behaviour's files over the script's numbers. The result is a [`Program`].

mod bind;
mod bound;
mod definitions;
mod knobs;
mod param;
mod tune;
mod variation;

pub(crate) use bind::bind;
pub(crate) use bound::{Behaviour, Entry, Hook, Program, Role, Work};
pub(crate) use definitions::{
    Brain, Catalogue, Code, EntryDefinition, EntryKind, Function, Reactions, Recipe, StateDefinition,
};
pub(crate) use knobs::NamedKnob;
pub(crate) use param::{Param, ParamTable};
