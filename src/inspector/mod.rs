//! The page that shows why an agent moved, and tunes it live.
//!
//! The `server` has its own thread and knows nothing of the simulation. It passes each of the
//! page's requests over, and the simulation's thread answers between two steps with a `frame`.

mod command;
mod desk;
mod frame;
mod history;
mod protocol;
mod server;
mod serving;
mod sliders;
mod tuning;

pub(crate) use desk::{Inspector, SceneChange};
