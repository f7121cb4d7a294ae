//! Writes values back into the files that people keep.

mod behaviour_files;

pub(crate) use behaviour_files::{Drafts, written_value};
