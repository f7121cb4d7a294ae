//! Where a sub-brain is used, and how its own names differ from those of the whole brain.

use std::sync::Arc;

use smallvec::SmallVec;

/// This is one use of a brain, as the children of a state.
#[derive(Debug, PartialEq)]
pub(crate) struct Graft {
    pub state: Arc<str>,
    pub brain: Arc<str>,
}

/// It comes between the name of a state, and that of a state of its sub-brain.
const SEPARATOR: char = '/';

/// Returns what the whole brain calls a state that is `own` to the sub-brain of `state`.
pub(crate) fn whole_name(state: &str, own: &str) -> String {
    format!("{state}{SEPARATOR}{own}")
}

/// Does the same for a name that a script has given.
pub(super) fn whole_name_bytes(state: &str, own: &[u8]) -> SmallVec<[u8; 64]> {
    state.bytes().chain([SEPARATOR as u8]).chain(own.iter().copied()).collect()
}

/// Returns what the sub-brain of `state` calls the state `whole`, if that is one of its own.
pub(crate) fn own_name<'a>(state: &str, whole: &'a str) -> Option<&'a str> {
    whole.strip_prefix(state)?.strip_prefix(SEPARATOR)
}
