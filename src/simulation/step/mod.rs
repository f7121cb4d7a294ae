//! The step: its passes, and what they work with. `passes` lists them in order.

mod admission;
mod boarding;
mod deferred_commands;
mod freeing;
mod fuel;
mod movement;
mod moving_obstacles;
mod pacing;
mod passes;
mod routing;
pub(super) mod scratch;
mod script_pass;
mod strides;
mod surroundings;
pub(super) mod tallies;
mod tracing;
mod viewers;
