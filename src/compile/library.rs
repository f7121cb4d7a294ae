//! The scripts as they stand once they have loaded: their functions, and all that those can reach.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::builtin::Builtin;
use super::reasons::Reason;
use super::tree::syntax::Function;

/// A value that cannot change while the game runs.
#[derive(Clone, Debug)]
pub(crate) enum Constant {
    Nil,
    Truth(bool),
    Number(f64),
    Vector(Vec3),
    Text(SmolStr),
    /// These two by their places in the library.
    Table(usize),
    Function(usize),
    Builtin(Builtin),
    World,
    /// This is anything else. Whoever meets it leaves for the VM.
    Unusable(Reason),
}

/// A table with no metatable, whose keys are strings and the indices of a list.
#[derive(Debug, Default)]
pub(crate) struct Table {
    pub items: Vec<Constant>,
    pub fields: FxHashMap<SmolStr, Constant>,
}

/// A function, with the value of each of its outers.
#[derive(Debug)]
pub(crate) struct Linked {
    pub function: Arc<Function>,
    pub outers: Vec<Constant>,
}

#[derive(Debug, Default)]
pub(crate) struct Library {
    pub tables: Vec<Table>,
    pub functions: Vec<Linked>,
}
