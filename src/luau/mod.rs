//! Everything that touches Luau.
//!
//! Loading: `source` parses, rewrites and compiles a file, `sandbox` makes a state that is safe to
//! run it in, and `load` runs it and reads what it defines.
//! The `linker` then gives [`compile`](crate::compile) what those functions can reach.
//!
//! Stepping: a `vm` is the [`Runner`](crate::mind::Runner) for scripts' functions. They see the
//! world through `views` and `api`, and the `meter` stops them at a limit.
//!
//! All `unsafe` is in `ffi`.

mod api;
mod creation_order;
mod diagnose;
mod ffi;
mod linker;
mod load;
mod meter;
mod module_state;
mod param_views;
mod replies;
mod runner;
mod sandbox;
mod source;
mod tracer;
mod views;
mod vm;
mod vm_state;

pub(crate) use load::{Loaded, Loader, Scripts};
pub(crate) use module_state::ModuleState;
pub(crate) use vm::Vm;
