//! Runs a program for a batch of agents: messages, states, stacks and effects.
//!
//! A pass, such as `think` or `steer`, gives each agent a [`Turn`]. It reads a [`World`] that nothing
//! changes meanwhile, and all that it does is gathered in an [`Output`]. Functions are reached
//! through a [`Runner`], so nothing here knows what they are written in.

mod caller;
mod deferred_command;
mod desire;
mod drafts;
mod effects;
mod event;
mod explanation;
mod failure;
mod holdings;
mod host;
mod journeys;
mod message;
mod outcome;
mod output;
mod perception;
mod power;
mod ran_line;
mod record_log;
mod runner;
mod situation;
mod slots;
mod state_names;
mod states;
mod steadiness;
mod steering;
mod tape;
mod turn;
mod ways;
mod world;

pub(crate) use caller::Caller;
pub(crate) use deferred_command::{Act, DeferredCommand, SpawnOptions, TeamWrite};
pub use desire::Desire;
pub(crate) use desire::{Desires, Focus};
pub(crate) use effects::printable;
pub use event::Event;
pub use explanation::{Drawing, EntryReport, Explanation, Outcome, Purpose, ScoreReport, Shape};
pub(crate) use failure::{Failure, FailureKind, Fault, Limit, Origin, OutsideInput};
pub(crate) use host::{Host, HostFunction};
pub(crate) use journeys::WayToGoal;
pub(crate) use message::Message;
pub(crate) use outcome::OrderOutcome;
pub(crate) use output::{Account, Departure, Mention, Output};
pub use power::Power;
pub(crate) use ran_line::RanLine;
pub(crate) use record_log::RecordView;
pub(crate) use runner::{Answer, Group, Reply, Request, Runner};
pub use situation::{Other, Situation};
pub(crate) use states::award::award_places;
pub(crate) use states::think::{admit, think};
pub(crate) use states::timers::run_timers;
pub(crate) use steering::kept_wish::steering_period;
pub(crate) use steering::steer::{steer, try_entry};
pub(crate) use tape::{Exchange, GameAnswer, Question, Tape};
pub(crate) use turn::Turn;
pub(crate) use ways::RouteChange;
pub(crate) use world::{Pass, World};
