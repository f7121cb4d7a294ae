//! The one way that a mind reaches a function, whatever that is written in.

use super::desire::{Desire, Desires, Focus};
use super::failure::Failure;
use super::message::Message;
use super::turn::Turn;
use crate::agents::Claim;
use crate::lanes::{Column, LaneSet, Mask, Values};
use crate::program::Hook;

/// Why a function is called, which decides its arguments and what it may return.
#[derive(Clone, Copy)]
pub(crate) enum Request<'a> {
    Desire,
    /// This is an entry's `target`.
    Target,
    Think,
    /// This is an `on` handler.
    Handle(&'a Message),
    Enter,
    Exit {
        /// The state has come to its own end, and was not interrupted.
        has_finished: bool,
    },
    /// This is a state's `done`.
    Truth,
    /// `lasts`, `cooldown`, `score` or `stickiness`.
    Number,
    /// This is this role's `claim`.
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
    /// It will take any one of these, and the first for choice.
    Claim(Vec<Claim>),
}

/// What some of a group's calls have returned.
pub(crate) enum Answer {
    /// The number is the lane that replied.
    One(usize, Reply),
    Desires(Desires),
}

/// This is one call of a function for each of some agents.
pub(crate) struct Group<'a, L: LaneSet = Mask> {
    pub lanes: L,
    pub request: Request<'a>,
    /// Which of the program's tables is each one's `p`.
    pub tables: L::Of<u32>,
    /// The `speed` of the entry that is running.
    pub speeds: L::Of<f32>,
    /// These are the entry's targets. Without them, each agent has its own.
    pub foci: Option<L::Of<Focus>>,
}

impl<'a> Group<'a> {
    /// Makes a group for a hook, which is no entry's. The agents have one behaviour.
    pub fn new(hook: &Hook, lanes: Mask, request: Request<'a>) -> Self {
        Self {
            lanes,
            request,
            tables: Column::Same(hook.params as u32),
            speeds: Column::Same(1.0),
            foci: None,
        }
    }
}

impl<'a, L: LaneSet> Group<'a, L> {
    pub(super) fn in_columns(&self) -> Group<'a> {
        Group {
            lanes: self.lanes.mask(),
            request: self.request,
            tables: self.tables.column(),
            speeds: self.speeds.column(),
            foci: self.foci.as_ref().map(Values::column),
        }
    }
}

pub(crate) trait Runner {
    /// Calls `hook` for the agent whose turn it is, and charges the turn for the fuel that it used.
    fn call(&mut self, turn: &mut Turn, hook: &Hook, request: Request) -> Result<Reply, Failure>;

    /// Returns whether it can make many calls to `hook` at once.
    fn is_compiled(&self, _: &Hook) -> bool {
        false
    }

    /// Makes as many of the calls as it can at once, and returns their lanes. It gives `answer` each reply that is
    /// something, and charges the turn no less fuel than [`call`](Self::call) would. For the other lanes, it has done nothing.
    fn call_together(&mut self, _: &mut Turn, _: &Hook, _: Group, _answer: impl FnMut(Answer)) -> Mask {
        Mask::NONE
    }
}
