//! What a batch of agents did in one pass. Nothing here takes effect until the whole pass is done.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::deferred_command::{DeferredCommand, TeamWrite};
use super::drafts::Drafts;
use super::event::Event;
use super::explanation::Explanation;
use super::failure::Fault;
use super::message::Message;
use super::record_log::RecordLog;
use super::steadiness::Steadiness;
use super::tape::Exchange;
use super::world::Layouts;
use crate::agents::{AgentId, Arrival, Mind, TagIdentity};
use crate::senses::{Flock, Radii};
use crate::space::Hits;

/// What one site has used.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Account {
    pub fuel: u64,
    /// The first agent that it ran for.
    pub agent: AgentId,
    /// The calls that did not go through compiled code, or that it handed back.
    pub single_calls: usize,
    /// Events and messages, by weight.
    pub(super) traffic: usize,
}

impl Account {
    pub fn new(agent: AgentId) -> Self {
        Self { agent, ..Self::default() }
    }
}

/// How a script used a name, which `check` may find nothing to match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mention {
    UnknownTag,
    TagSet,
    UnknownState,
    MessageSent,
}

/// These are calls of one site that a compiled function has handed to the VM.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Departure {
    pub site: usize,
    pub calls: usize,
    /// The script's name in the pack.
    pub script: Arc<str>,
    pub line: usize,
    /// The reason is worded to follow "it".
    pub reason: &'static str,
}

/// An agent's last search, which its other entries are likely to ask for again.
#[derive(Debug, Default)]
pub(super) struct LastSearch {
    /// The radius's bits, the tag, and the most that were wanted.
    pub key: Option<(u32, TagIdentity, usize)>,
    pub hits: Hits,
    /// The number is the field of view that the flock was found with.
    pub flock: Option<(f32, Flock)>,
}

#[derive(Debug, Default)]
pub(crate) struct Output {
    pub minds: Drafts<Mind>,
    pub records: RecordLog,
    /// A steering batch has one for each lane.
    pub accelerations: Vec<Vec3>,
    /// Each acceleration would be this many times greater, were there no limit on force.
    pub excesses: Vec<f32>,
    pub steadiness: Steadiness,
    pub events: Vec<Event>,
    /// The agents of these ranks have reached their targets.
    pub arrivals: Vec<(u32, Arrival)>,
    pub messages: Vec<Message>,
    pub deferred_commands: Vec<DeferredCommand>,
    pub team_writes: Vec<TeamWrite>,
    /// The agents of these ranks have thought.
    pub thinkers: Vec<u32>,
    pub faults: Vec<Fault>,
    /// The call that passed a limit, and ended the batch.
    pub trip: Option<Fault>,
    /// The fuel that the batch was given. It ends with the call that passes this.
    pub allowance: u64,
    pub fuel: u64,
    /// The key is a site.
    pub accounts: FxHashMap<usize, Account>,
    pub explanation: Option<Explanation>,
    pub queries: u64,
    pub neighbours: u64,
    pub radii: Radii,
    /// These are calls that compiled functions have finished, by site.
    pub compiled_calls: Vec<(usize, usize)>,
    /// Compiled functions have handed these calls to the VM.
    pub departures: Vec<Departure>,
    /// The time that calls took, by site, as estimated from some of them.
    pub samples: Vec<(usize, Duration)>,
    /// The names that a trial used, each with the site that used it.
    pub mentions: Vec<(Mention, String, usize)>,
    /// These are the calls of the game's own code, while a recording is made or played.
    pub exchanges: Vec<Exchange>,
    /// This counts those, by agent and callee.
    pub(super) questions_asked: FxHashMap<(AgentId, u32), u32>,
    pub(super) prints: usize,
    pub(super) search: LastSearch,
    pub(super) layouts: Layouts,
}

impl Output {
    /// One agent in this many has its calls timed.
    pub const SAMPLING: u32 = 128;

    /// Makes it ready for a batch that may spend `allowance`. Its buffers are kept.
    pub fn reset(&mut self, allowance: u64) {
        self.allowance = allowance;
        self.fuel = 0;
        self.queries = 0;
        self.neighbours = 0;
        self.prints = 0;
        self.trip = None;
        self.explanation = None;
        self.radii = Radii::default();
        self.minds.clear();
        self.records.clear();
        self.accelerations.clear();
        self.excesses.clear();
        self.steadiness.clear();
        self.events.clear();
        self.arrivals.clear();
        self.messages.clear();
        self.deferred_commands.clear();
        self.team_writes.clear();
        self.thinkers.clear();
        self.faults.clear();
        self.accounts.clear();
        self.compiled_calls.clear();
        self.departures.clear();
        self.samples.clear();
        self.search.key = None;
        self.mentions.clear();
        self.exchanges.clear();
        self.questions_asked.clear();
        self.layouts.clear();
    }

    /// Returns whether the batch has passed a limit, so that the pass will be run again.
    #[inline]
    pub fn is_halted(&self) -> bool {
        self.trip.is_some() || self.fuel > self.allowance
    }

    #[inline]
    pub(super) fn account(&mut self, site: usize, agent: AgentId) -> &mut Account {
        self.accounts.entry(site).or_insert(Account::new(agent))
    }
}
