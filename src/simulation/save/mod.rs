//! Saves, and the hash, which is of what a save holds.
//!
//! Postcard stores no names, so each format has structs of its own, in a module that never changes
//! once it is released. `capture` and `restore` go between the newest and the simulation, and an
//! older save is first upgraded, one format at a time.

mod capture;
mod envelope;
mod ground;
mod methods;
mod planning;
mod restore;
mod upgrade;
mod v1;
mod v2;
mod v3;
mod v4;
mod values;
