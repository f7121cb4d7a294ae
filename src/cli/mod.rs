//! The command line. It is public only so that the binary can reach it.

mod arguments;
mod bake;
mod check;
mod diff;
mod explaining;
mod findings;
mod list;
mod new;
mod options;
mod outputs;
mod play;
mod replay;
mod run;
mod summary;
mod talk;
mod test;
mod tune;

pub use arguments::main;
