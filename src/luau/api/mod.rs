//! What scripts can call and read.
//!
//! `members` declares it all, once. The other files hold the natives that it names, which reach
//! their arguments and their agent through a `call`.

mod agents;
mod call;
mod effects;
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
pub(super) use effects::name_at;
pub(super) use install::{install, push_prelude_natives};
