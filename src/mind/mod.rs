//! Runs a program for a batch of agents: messages, states, stacks and effects.
//!
//! A pass, `think` or `steer`, gives each agent a [`Turn`]. It reads a [`World`] that nothing
//! changes meanwhile, and all that it does is gathered in an [`Output`]. Functions are reached
//! through a [`Runner`], so nothing here knows what they are written in.

mod caller;
mod desire;
mod effects;
mod event;
mod explanation;
mod failure;
mod host;
mod message;
mod output;
mod perception;
mod runner;
mod situation;
mod steer;
mod think;
mod turn;
mod world;

pub(crate) use caller::Caller;
pub use desire::Desire;
pub(crate) use desire::Focus;
pub(crate) use effects::printable;
pub use event::Event;
pub(crate) use explanation::{Explanation, Outcome, Purpose, Shape};
pub(crate) use failure::{Failure, FailureKind, Fault, Limit, Origin};
pub(crate) use host::{Host, HostFunction};
pub(crate) use message::Message;
pub(crate) use output::{Account, Output};
pub(crate) use runner::{Reply, Request, Runner};
pub use situation::{Other, Situation};
pub(crate) use steer::{steer, try_entry};
pub(crate) use think::think;
pub(crate) use turn::Turn;
pub(crate) use world::{Pass, World};
