//! The one way that a mind reaches a function, whatever that is written in.

use super::desire::{Desire, Focus};
use super::failure::Failure;
use super::message::Message;
use super::turn::Turn;
use crate::crowd::Claim;
use crate::program::Hook;

/// Why a function is called, which decides its arguments and what it may return.
#[derive(Clone, Copy)]
pub(crate) enum Request<'a> {
    /// `desire`, for an entry with this target.
    Desire(Focus),
    /// An entry's `target`.
    Target,
    Think,
    /// An `on` handler.
    Handle(&'a Message),
    /// `enter` or `exit`.
    Effect,
    /// `done`.
    Truth,
    /// `lasts`, `cooldown`, `score` or `stickiness`.
    Number,
    /// This role's `claim`.
    Claim(u32),
}

pub(crate) enum Reply {
    Nothing,
    Desire(Desire),
    Target(Focus),
    /// The role to change to.
    State(u32),
    Truth(bool),
    Number(f64),
    Claim(Box<Claim>),
}

pub(crate) trait Runner {
    /// Calls `hook` for the agent whose turn it is, and charges the turn for the fuel that it used.
    fn call(&mut self, turn: &mut Turn, hook: &Hook, request: Request) -> Result<Reply, Failure>;
}
