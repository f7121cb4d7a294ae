//! A safe interface to Luau's public C API. No use of it from outside can break memory safety.
//!
//! mlua builds and links Luau, and compiles its source. Its own handles cost three times as much
//! for each call, so the state is driven from here.
//!
//! What makes it safe:
//! - A [`Stack`] exists only inside a protected call, so every Lua error has a catcher. Luau throws
//!   C++ exceptions, which run Rust's destructors on their way.
//! - A `Stack` counts its own height and room. A slot that does not exist reads as nil, a push
//!   makes room for itself, and what is used as a table is checked to be one.
//! - Text is borrowed from `&Stack`, and whatever could free it needs `&mut Stack`.
//! - Bytecode can only come from Luau's compiler.
#![allow(unsafe_code)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod bytecode;
mod call;
mod collector;
mod engine;
mod frames;
mod heap;
mod loan;
mod locale;
mod native;
mod native_code;
mod shared;
mod stack;
mod stepping;
mod store;
mod tables;
mod watchdog;

pub(super) use bytecode::{Bytecode, SyntaxError};
pub(super) use engine::Engine;
pub(super) use native::Returned;
pub(super) use shared::Override;
pub(super) use stack::{Item, Peek, Slot, Stack};
pub(super) use store::Kept;
pub(super) use tables::Cursor;
