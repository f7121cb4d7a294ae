//! What a batch of agents did in one pass. Nothing here takes effect until the whole pass is done.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::failure::Failure;
use super::meter::Trip;
use super::program::Hook;
use super::{Event, Explanation, Program};
use crate::crowd::{AgentId, Mind, Radii, Value};
use crate::pack::{Diagnostic, Place};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Message {
    pub to: AgentId,
    /// `None` is the host.
    pub sender: Option<AgentId>,
    pub name: Arc<str>,
    pub value: Option<Value>,
}

/// A failed call.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub site: usize,
    pub agent: AgentId,
    pub(super) failure: Failure,
    pub(super) function: Place,
    /// It had read something that a game or a scene might have set.
    pub(super) lacked_input: bool,
}

impl Fault {
    /// Equal for two faults that are one mistake.
    pub fn identity(&self) -> (usize, usize) {
        (self.site, self.failure.frame.as_ref().map_or(0, |frame| frame.line))
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.failure.trip == Some(Trip::Memory)
    }

    pub fn diagnose(&self, program: &Program) -> Diagnostic {
        let (key, agent) = (&program.sites[self.site].key, self.agent);
        let cost =
            if self.failure.trip.is_some() { ", which is switched off until the next reload" } else { "" };
        self.failure
            .diagnose(&program.scripts, &self.function)
            .with_note(format!("agent {agent}, in `{key}`{cost}"))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Output {
    /// Changed minds, by index among the agents. Those past `drafted` are spare.
    pub(super) drafts: Vec<(usize, Mind)>,
    pub(super) drafted: usize,
    /// One for each agent in a steering batch.
    pub accelerations: Vec<Vec3>,
    pub events: Vec<Event>,
    pub messages: Vec<Message>,
    pub faults: Vec<Fault>,
    /// The call that passed a limit, and ended the batch.
    pub trip: Option<Fault>,
    pub explanation: Option<Explanation>,
    pub queries: u64,
    pub neighbours: u64,
    pub radii: Radii,
    /// How long some calls took, by site.
    pub samples: Vec<(usize, Duration)>,
    pub(super) prints: usize,
    /// The last that a trial asked for, and who asked.
    pub(super) unknown_tag: Option<(String, Hook)>,
    /// How much each site has emitted and sent.
    pub(super) traffic: Vec<(usize, usize)>,
}

impl Output {
    /// One agent in this many has its calls timed.
    pub const SAMPLING: u32 = 128;

    pub(super) fn clear(&mut self) {
        (self.drafted, self.queries, self.neighbours, self.prints) = (0, 0, 0, 0);
        (self.trip, self.explanation, self.radii) = (None, None, Radii::default());
        self.accelerations.clear();
        self.events.clear();
        self.messages.clear();
        self.faults.clear();
        self.samples.clear();
        self.traffic.clear();
    }

    pub fn drafts(&mut self) -> &mut [(usize, Mind)] {
        &mut self.drafts[..self.drafted]
    }
}
