//! Writes changes back into the files that people keep, with their comments and layout as they were.

mod behaviour_files;
mod destination;
mod scene_file;
mod typed;

pub(crate) use behaviour_files::{Drafts, has_edit_on_disk};
pub(crate) use scene_file::{Fixture, FixtureId, SceneDraft};
pub(crate) use typed::{as_written, read_typed, show_value};
