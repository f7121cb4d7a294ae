use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ffi::Kept;
use super::source::Sources;
use super::tracer::Tracer;
use super::views::Views;
use crate::mind::Origin;
use crate::motion::StackKind;
use crate::pack::Diagnostics;

/// Which constructor made a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Constructor {
    Recipe,
    Brain,
    Patch,
    Param,
    Stack(StackKind),
}

impl Constructor {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Recipe, Self::Brain, Self::Patch, Self::Param]
            .into_iter()
            .chain(StackKind::ALL.map(Self::Stack))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Recipe => "recipe",
            Self::Brain => "brain",
            Self::Patch => "patch",
            Self::Param => "param",
            Self::Stack(kind) => kind.name(),
        }
    }
}

/// A table that a constructor returned.
pub(super) struct Constructed {
    pub constructor: Constructor,
    pub origin: Box<Origin>,
    /// Holding it keeps its address from being reused.
    pub table: Kept,
}

/// What is known only while files run for the first time.
#[derive(Default)]
pub(super) struct Loading {
    /// The chain of `require`s now running.
    pub chain: Vec<String>,
    /// The key is a table's address.
    pub constructed: FxHashMap<usize, Constructed>,
    /// This is the name of the brain that each patch is for, by the address of its table.
    pub patched: FxHashMap<usize, String>,
    /// The addresses of the tables that have been frozen with all that they hold.
    pub frozen: FxHashSet<usize>,
    /// The first few globals that the innermost file has read and that do not exist.
    pub unknown_globals: Vec<(String, Box<Origin>)>,
    /// These are scripts that another has required.
    pub required: BTreeSet<String>,
    pub printed: Vec<String>,
    pub errors: Diagnostics,
    pub warnings: Diagnostics,
}

/// Rust's side of one VM, which is lent to the natives that its scripts call.
pub(super) struct VmState {
    pub sources: Arc<Sources>,
    /// This has what each script returned. `None` if it failed.
    pub modules: BTreeMap<String, Option<Kept>>,
    pub loading: Option<Loading>,
    pub views: Views,
    /// The last global that this call read and that does not exist, as a hint for any error.
    pub unknown_global: Option<String>,
    /// Goes up with each call.
    pub call_number: u64,
    pub tracer: Option<Box<Tracer>>,
}
