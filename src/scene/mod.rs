//! Scenes: a world, a cast, a timeline and what should come of them.

mod cast;
mod definition;
mod expectation;
mod explain;
#[cfg(fuzzing)]
pub mod fuzzing;
mod judge;
mod map_file;
mod read;
mod scenery;
mod source;
mod stage;
mod timeline;
mod trace;

pub(crate) use definition::Scene;
pub(crate) use explain::explain_step;
pub(crate) use judge::Judge;
pub(crate) use source::SceneSource;
pub(crate) use stage::Stage;
pub(crate) use trace::{value_json, write_step};
