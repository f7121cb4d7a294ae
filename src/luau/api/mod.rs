//! What scripts can call and read.
//!
//! `members` declares it all, once. The other files hold the natives that it names, which reach
//! their arguments and their agent through a `call`.

mod agents;
mod call;
mod effects;
mod install;
mod members;
mod order;
mod records;
mod senses;
mod terrain;
mod values;

pub(super) use call::Call;
pub(super) use install::{install, push_prelude_natives};
