//! The page that shows why an agent moved, and tunes it live.
//!
//! The `server` has its own thread and knows nothing of the simulation. It passes each of the
//! page's requests over, and the simulation's thread answers between two steps with a `frame`.
//! All that is remembered is on the `desk`, and not in the page, so every tab shows the same.

mod command;
mod desk;
mod frame;
mod ground_edits;
mod history;
mod log;
mod looking;
mod protocol;
mod saving;
mod selection;
mod server;
mod serving;
mod sliders;
mod trails;
mod unsaved;
mod verdicts;
mod warnings;
mod world;

pub(crate) use desk::{Inspector, SceneChange};
