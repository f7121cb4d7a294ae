//! From a file's text to something that a VM can run.
//!
//! A `script` is parsed once. The `outline` keeps where things are written, for messages, and
//! `rewrite` changes what Luau would do differently from run to run, or without a pause.

mod outline;
mod rewrite;
mod script;
mod spans;
mod writing;

pub(super) use script::{Script, Sources};
pub(super) use writing::Writing;
