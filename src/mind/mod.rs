//! Runs a program for a batch of agents: messages, states, stacks and effects.
//!
//! A pass, such as `think` or `steer`, gives each agent a [`Turn`]. It reads a [`World`] that nothing
//! changes meanwhile, and all that it does is gathered in an [`Output`]. Functions are reached
//! through a [`Runner`], so nothing here knows what they are written in.

mod admission;
mod award;
mod caller;
mod deferred_command;
mod desire;
mod effects;
mod event;
mod explanation;
mod failure;
mod host;
mod kept_wish;
mod message;
mod output;
mod passage;
mod perception;
mod power;
mod runner;
mod scores;
mod situation;
mod slots;
mod steer;
mod think;
mod timers;
mod turn;
mod walk;
mod world;

pub(crate) use award::award_places;
pub(crate) use caller::Caller;
pub(crate) use deferred_command::{Act, DeferredCommand, SpawnOptions, TeamWrite};
pub use desire::Desire;
pub(crate) use desire::{Desires, Focus};
pub(crate) use effects::printable;
pub use event::Event;
pub use explanation::{Drawing, EntryReport, Explanation, Outcome, Purpose, ScoreReport, Shape};
pub(crate) use failure::{Failure, FailureKind, Fault, Limit, Origin, OutsideInput};
pub(crate) use host::{Host, HostFunction};
pub(crate) use kept_wish::steering_period;
pub(crate) use message::Message;
pub(crate) use output::{Account, Departure, Mention, Output};
pub(crate) use perception::CAST;
pub use power::Power;
pub(crate) use runner::{Answer, Group, Reply, Request, Runner};
pub use situation::{Other, Situation};
pub(crate) use steer::{steer, try_entry};
pub(crate) use think::{admit, think};
pub(crate) use timers::run_timers;
pub(crate) use turn::Turn;
pub(crate) use world::{Followers, Pass, World};
