//! How agents are stored. The data is grouped by who reads it.
//!
//! - What every step reads is in the [`BodyTables`]. Their rows are small, and are kept in the order of the
//!   grid's cells, which is the order in which the passes work. An agent's row is its *rank*.
//! - All else is in its [`Details`], which are kept in order of id. Its place there is its *index*.
//!
//! [`Agents`] owns both. [`Agent`], [`AgentMut`] and [`BodyMut`] each bring one agent's rows together.

mod agent;
mod agent_mut;
mod agents;
mod body_mut;
mod body_tables;
mod details;
mod reordering;
mod rows;

pub(crate) use agent::Agent;
pub(crate) use agent_mut::AgentMut;
pub(crate) use agents::Agents;
pub(crate) use body_mut::BodyMut;
pub(crate) use body_tables::{BodyBatch, BodyRow};
pub(crate) use details::Details;
pub(crate) use rows::{Motion, PreviousPose, RareMotion, Steady};
