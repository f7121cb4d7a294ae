//! The page that shows why an agent moved, and tunes it live.
//!
//! The `server` has its own thread and knows nothing of the simulation. It passes each of the
//! page's requests over, and the simulation's thread answers between two steps with a `frame`.
//! The `playground` takes the same requests with no server.
//! All that is remembered is in its `state`, and not in the page, so every tab shows the same.

mod answering;
mod changing;
mod command;
mod crowd;
mod edits;
mod errors;
mod frame;
mod ground_edits;
mod history;
mod log;
mod looking;
mod player;
mod playground;
mod playing;
mod plots;
mod protocol;
mod saving;
mod scene_list;
mod selection;
#[cfg(feature = "inspector")]
mod server;
#[cfg(feature = "inspector")]
mod serving;
mod sliders;
mod source;
mod state;
mod trails;
mod undoing;
mod unsaved;
mod verdicts;
mod warnings;
mod world;

pub(crate) use player::{Opening, Player};
pub use playground::Playground;
#[cfg(feature = "inspector")]
pub(crate) use serving::Counter;
