//! The VM's side of the script API.
//!
//! `members` turns the rows of [`crate::script_api`] into Lua fields and methods. The other files hold the code for
//! what makes or takes a table. All reach their arguments and their agent through a `call`.

mod agents;
mod arguments;
mod call;
mod globals;
mod install;
mod key_order;
mod members;
mod powers;
mod record_name;
mod records;
mod senses;
mod stored;
mod targets;
mod terrain;

pub(super) use call::Call;
pub(super) use install::{install, push_prelude_natives};
