//! From files to a program and its VMs, whole or not at all.
//!
//! `modules` runs each file, and a `reader` turns what they return into the `catalogue`. Together with
//! the compiled files those are the `scripts`, which the `loader` binds to behaviours.

mod catalogue;
mod entries;
mod fields;
mod isolation;
mod loader;
mod modules;
mod patches;
mod patching;
mod reader;
mod scripts;
mod start;
mod state_keys;
mod states;
mod sub_brains;
mod tree;

pub(crate) use loader::{Loaded, Loader};
pub(crate) use scripts::Scripts;
