//! What is remembered of one entry's way to its goal. `crowd/settling.rs` changes it.

use glam::Vec3;

use super::Scope;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Journey {
    /// It is kept for as long as this record is.
    pub scope: Scope,
    pub stop: Option<Stop>,
    pub wait: Option<Wait>,
    pub headway: Option<Headway>,
}

/// The agent has settled for this goal. It remembers that while it makes way and goes back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stop {
    pub goal: Vec3,
    /// This many metres were left when it settled.
    pub distance: f32,
    /// It stays settled within this many metres. It is `None` once the agent has set off again.
    pub leash: Option<f32>,
    /// The game has heard of its arrival for this order.
    pub reported_for: Option<u32>,
}

/// A crowd has held the agent this many metres from its goal, since that step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wait {
    pub left: f32,
    pub since: u64,
}

/// How the agent has fared since it was last nearer to its goal than ever before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Headway {
    pub goal: Vec3,
    /// These are the least metres that were left, and the most since then.
    pub nearest: f32,
    pub farthest: f32,
    /// It has gone this many metres since then.
    pub travelled: f32,
    /// The step on which this was brought up to date.
    pub reviewed: u64,
    /// It counts as circling until this step, which is 0 if it has not been found to.
    pub circles_until: u64,
}

impl Journey {
    pub fn new(scope: Scope) -> Self {
        Self { scope, stop: None, wait: None, headway: None }
    }

    pub fn is_circling(&self, step: u64) -> bool {
        self.headway.is_some_and(|headway| step < headway.circles_until)
    }
}
