//! Everything that touches Lua.
//!
//! Loading: `sandbox` makes a state, `modules` runs the files, `reader` turns what they return
//! into `definitions`, and `bind` and `tuning` join those to behaviours as a `program`.
//!
//! Stepping: a `vm` takes a batch of agents through `think` or `steer`, in a `session`. Scripts
//! read the world through `views` and `api`, and all that they do is gathered in an `output`.

mod api;
mod bind;
mod definitions;
mod event;
mod explanation;
mod failure;
mod fields;
mod host;
mod layout;
mod lint;
mod load;
mod meter;
mod modules;
mod output;
mod program;
mod raw;
mod reader;
mod sandbox;
mod session;
mod steer;
mod think;
mod trial;
mod tuning;
mod values;
mod views;
mod vm;

pub(crate) use definitions::Param;
pub use event::Event;
pub(crate) use explanation::{Explanation, Outcome, Purpose, Shape};
pub(crate) use host::Host;
pub use host::{Desire, Other, Situation};
pub(crate) use load::{Loaded, Loader};
pub(crate) use output::{Fault, Message, Output};
pub(crate) use program::{Behaviour, Program, Role};
pub(crate) use session::World;
pub(crate) use tuning::Named;
pub(crate) use vm::{Pass, Vm};
