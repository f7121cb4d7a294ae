//! What a game asks of a simulation, and what it can count on.

mod determinism;
mod directing;
mod embedding;
mod garbling;
mod obstructions;
mod questions;
mod recorded_calls;
mod recordings;
mod rollback;
