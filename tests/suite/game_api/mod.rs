//! What a game asks of a simulation, and what it can count on.

mod determinism;
mod directing;
mod embedding;
mod questions;
mod rollback;
