//! The compiled forms of the script API.

mod agents;
mod arguments;
mod methods;
pub(super) mod others;
mod params;
mod records;
pub(super) mod search;
mod senses;
mod terrain;
