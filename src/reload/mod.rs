//! Notices changed files, and loads them off the simulation's thread.
//!
//! The system's events, from `watch`, say only when to look. The `detector` compares contents, and
//! is the one judge of whether anything has changed.

mod detector;
mod reloader;
mod watch;

pub(crate) use reloader::{Basis, News, Reloader};
