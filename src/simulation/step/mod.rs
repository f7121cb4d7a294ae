//! The step: its passes, and what they work with. `passes` lists them in order.

mod admission;
mod boarding;
mod deferred_commands;
mod freeing;
mod fuel;
mod movement;
mod moving_obstacles;
mod passes;
mod routing;
pub(super) mod scratch;
mod script_pass;
pub(super) mod tallies;
pub(super) mod workers;
