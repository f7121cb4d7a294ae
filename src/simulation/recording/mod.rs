//! Recordings: what a game did to a simulation, written down, and played again.
//!
//! `format` has what is stored, and `frames` its bytes. The `recorder` hands its work to a `writer`. `contents` reads a
//! file, a `playback` drives a simulation by it, and `replay` and `diff` compare two of those.

mod arguments;
mod calls;
mod checkpoint;
mod contents;
mod diff;
mod exchanges;
pub(super) mod format;
mod frames;
pub(super) mod mark;
mod packs;
mod pair;
mod playback;
pub(super) mod recorder;
mod replay;
mod rows;
mod setup;
pub(super) mod writer;

pub use diff::Comparison;
pub(crate) use frames::{is_recording, read_within_limit};
pub(crate) use playback::Playback;
pub use replay::Replay;
