//! Writes changes back into the files that people keep, with their comments and layout as they were.

mod behaviour_files;
mod destination;
mod file_texts;
mod scene_file;
mod typed;

pub(crate) use behaviour_files::{Drafts, has_edit_on_disk};
pub(crate) use file_texts::{FileChange, FileTexts, take_back};
pub(crate) use scene_file::{Fixture, FixtureId, SceneDraft, SceneTexts};
pub(crate) use typed::{as_written, read_typed, show_value};
