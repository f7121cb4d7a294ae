//! The step: its passes, and what they work with. `passes` lists them in order.

mod admission;
mod boarding;
mod deferred_commands;
mod fuel;
mod movement;
mod passes;
mod routing;
pub(super) mod scratch;
mod script_pass;
pub(super) mod tallies;
pub(super) mod workers;
