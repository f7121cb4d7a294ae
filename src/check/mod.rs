//! Finds what is wrong with a pack without playing a scene: errors from a trial run, and warnings
//! about things that load and run, and do not do what their author meant.

mod cause;
mod idle_entries;
mod messages;
mod names;
mod packs;
mod trial;
mod trial_calls;
mod trial_world;

pub(crate) use messages::warn_if_unhandled;
pub(crate) use packs::check;
