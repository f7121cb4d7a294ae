//! moonsteer as a C library. `include/moonsteer.h` is generated from this crate, comments and all.
//!
//! Each function does what the Rust one of its name does. C's pointers arrive as `Option<&T>`, or inside the
//! types of `arguments`, so that few places need `unsafe`.
#![deny(clippy::undocumented_unsafe_blocks)]

mod agents;
mod boundary;
mod builder;
mod commands;
mod events;
mod explanation;
mod extensions;
mod ground;
mod limits;
mod map;
mod packs;
mod pieces;
#[cfg(feature = "web")]
mod playground;
mod questions;
mod recordings;
mod release;
mod saves;
mod shapes;
mod simulation;
mod spawn;
mod status;
mod telemetry;
mod value;
mod world;
