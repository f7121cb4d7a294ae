//! Globals with nothing in them that reaches outside, differs from run to run, or works for free.
//!
//! `library` lists everything that a script can call, and says what is done about each.

mod costs;
mod library;
mod maths;
mod setup;
mod text;
mod wholes;

pub(super) use library::{HELPER_PREFIX, builtins, global_names, replaced_builtins};
pub(super) use setup::{prepare, push_locked_metatable, seal};
