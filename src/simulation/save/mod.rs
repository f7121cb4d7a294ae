//! Saves, and the hash, which is of what a save holds.
//!
//! Postcard stores no names, so each format has structs of its own, in a module that never changes
//! once it is released. `capture` and `restore` go between the newest and the simulation, and an
//! older save is first upgraded, one format at a time.

mod capture;
mod compare;
mod envelope;
mod ground;
mod methods;
mod planning;
mod restore;
mod upgrade;
mod v1;
mod v2;
mod v3;
pub(super) mod v4;
mod values;

pub(super) use capture::capture_whole;
pub(super) use compare::first_difference;
pub(crate) use envelope::is_save;
pub(super) use envelope::{COUNTABLE, RELEASE, append, ensure, open};
pub(super) use ground::{
    capture_field, capture_link, capture_obstacle, capture_options, capture_path, capture_region,
    restore_field, restore_link, restore_obstacle, restore_options, restore_path, restore_region,
};
pub(super) use values::{capture_value, restore_value};
