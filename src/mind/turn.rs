//! One agent's turn in a pass: who it is, and its mind as the pass has changed it so far.
//!
//! The turn may pass to and fro among the agents of a batch, and each takes up where it left off.

use std::ops::Range;
use std::sync::Arc;

use super::desire::Focus;
use super::explanation::{Drawing, Explanation, Purpose, Shape};
use super::failure::{Failure, Fault, OutsideInput};
use super::output::{Mention, Output};
use super::record_log::RecordView;
use super::world::{Pass, World};
use crate::agents::{Agent, Mind, Random, Record, Scope, Target, Value};
use crate::lanes::{LANES, Mask};
use crate::program::Role;
use crate::senses::Body;
use crate::space::Track;

/// What holds for one call only.
#[derive(Clone, Copy, Default)]
pub(super) struct CallState {
    pub site: usize,
    pub table: usize,
    pub events: usize,
    pub messages: usize,
    pub outside_input: OutsideInput,
    /// Nobody has collected this fuel yet.
    pub work: u64,
}

pub(crate) struct Turn<'a> {
    pub world: &'a World<'a>,
    pub output: &'a mut Output,
    /// The record that `own` stands for.
    pub own: Scope,
    /// The `speed` of the entry that is running.
    pub(super) entry_speed: f32,
    /// Its target, if it has one of its own.
    pub(super) entry_focus: Option<Focus>,
    pub(super) call: CallState,
    /// These are the ranks of the batch.
    ranks: Range<u32>,
    lane: usize,
    /// It counts the random numbers that each lane's agent has drawn.
    draws: [u32; LANES],
    /// This stream is new in each step and pass.
    stream: Random,
}

impl<'a> Turn<'a> {
    /// Makes the turn of the first agent in a batch, which has at least one.
    pub fn new(world: &'a World<'a>, output: &'a mut Output, ranks: Range<u32>) -> Self {
        Self {
            world,
            output,
            own: Scope::MEMORY,
            entry_speed: 1.0,
            entry_focus: None,
            call: CallState::default(),
            ranks,
            lane: 0,
            draws: [0; LANES],
            stream: world.seed.branch(world.step).branch(world.pass as u64),
        }
    }

    /// Returns every lane that has an agent.
    #[inline]
    pub fn lanes(&self) -> Mask {
        Mask::first(self.ranks.len())
    }

    /// Returns the body in each lane.
    #[inline]
    pub fn bodies(&self) -> &'a [Body] {
        &self.world.senses.bodies[self.ranks.start as usize..self.ranks.end as usize]
    }

    /// Returns the lanes whose minds this pass has changed.
    #[inline]
    pub fn drafted(&self) -> Mask {
        self.output.minds.lanes()
    }

    #[inline]
    pub fn pass_to(&mut self, lane: usize) {
        if lane != self.lane {
            self.lane = lane;
            self.forget_search();
        }
    }

    #[inline]
    pub(super) fn forget_search(&mut self) {
        self.output.search.key = None;
    }

    #[inline]
    pub(super) fn lane(&self) -> usize {
        self.lane
    }

    pub(super) fn lane_of(&self, rank: u32) -> Option<usize> {
        self.ranks.contains(&rank).then(|| (rank - self.ranks.start) as usize)
    }

    #[inline]
    pub fn rank(&self) -> u32 {
        self.rank_in(self.lane)
    }

    #[inline]
    pub fn rank_in(&self, lane: usize) -> u32 {
        self.ranks.start + lane as u32
    }

    /// Returns the agent as it was when the pass began.
    #[inline]
    pub fn agent(&self) -> Agent<'a> {
        self.agent_in(self.lane)
    }

    #[inline]
    pub fn agent_in(&self, lane: usize) -> Agent<'a> {
        self.world.agent(self.rank_in(lane))
    }

    /// Returns the agent's mind with this pass's changes.
    #[inline]
    pub fn mind(&self) -> &Mind {
        self.mind_in(self.lane)
    }

    #[inline]
    pub fn mind_in(&self, lane: usize) -> &Mind {
        self.output.minds.get(lane).unwrap_or_else(|| self.agent_in(lane).mind())
    }

    /// Its own mind has this pass's changes. Another's is as the pass began.
    pub fn mind_of(&self, rank: u32) -> &Mind {
        if rank == self.rank() { self.mind() } else { self.world.agent(rank).mind() }
    }

    /// Returns a draft of the agent's mind, which replaces it when the pass is done.
    pub fn mind_mut(&mut self) -> &mut Mind {
        self.output.minds.get_or_copy(self.lane, self.world.agent(self.rank()).mind())
    }

    /// Returns the agent's `memory` and `own`, with this pass's changes.
    #[inline]
    pub fn record(&self) -> RecordView<'_> {
        self.record_in(self.lane)
    }

    #[inline(always)]
    pub fn record_in(&self, lane: usize) -> RecordView<'_> {
        self.output.records.view(lane, self.agent_in(lane).record())
    }

    /// Its own record has this pass's changes. Another's is as the pass began.
    pub fn record_of(&self, rank: u32) -> RecordView<'_> {
        if rank == self.rank() { self.record() } else { self.world.agent(rank).record().into() }
    }

    /// Returns a draft of the whole record. [`store`](Self::store) is quicker for one key.
    pub fn record_mut(&mut self) -> &mut Record {
        self.output.records.draft(self.lane, self.world.agent(self.rank()).record())
    }

    /// It checks no limit. `None` removes the key. Returns whether the key is new.
    #[inline(always)]
    pub(super) fn write(&mut self, scope: Scope, key: &str, value: Option<Value>) -> bool {
        self.output.records.set(self.lane, self.world.agent(self.rank()).record(), scope, key, value)
    }

    /// Returns a lane's target with this pass's changes. It spares a look at the agent's details.
    #[inline]
    pub fn target_in(&self, lane: usize) -> Option<Target> {
        self.output.minds.get(lane).map_or_else(|| self.agent_in(lane).intent().target, |draft| draft.target)
    }

    /// Returns the running entry's target.
    #[inline]
    pub fn focus(&self) -> Focus {
        self.entry_focus.unwrap_or_else(|| self.world.focus_on(self.mind().target))
    }

    #[inline]
    pub fn role(&self) -> &'a Role {
        self.world.program.role(self.mind().role)
    }

    /// Returns the path that it follows.
    #[inline]
    pub fn track(&self) -> Option<&Arc<Track>> {
        let may_have_one = self.agent().intent().has_path || self.output.minds.get(self.lane).is_some();
        may_have_one.then(|| self.mind().path.as_ref())??.track(self.world.terrain)
    }

    /// Returns the top speed that the running entry sees. Compiled code does not set `entry_speed`, so a row of the
    /// script API must call [`Self::max_speed_of`] instead.
    #[inline]
    pub fn max_speed_for_entry(&self) -> f32 {
        self.max_speed_in(self.lane) * self.entry_speed
    }

    /// Returns a lane's top speed with this pass's changes, and without any entry's `speed`.
    #[inline(always)]
    pub fn max_speed_in(&self, lane: usize) -> f32 {
        let agent = self.agent_in(lane);
        match self.output.minds.get(lane) {
            Some(draft) => agent.vehicle().max_speed * agent.details().speed_factor(draft),
            None => agent.limits().max_speed,
        }
    }

    /// Its own top speed has this pass's changes. Another's is as the pass began.
    pub fn max_speed_of(&self, rank: u32) -> f32 {
        if rank == self.rank() {
            self.max_speed_in(self.lane)
        } else {
            self.world.agent(rank).limits().max_speed
        }
    }

    /// Notes that the agent's stack may do something else in the next step, even if the agent stays as it is.
    #[inline]
    pub(super) fn unsteady(&mut self) {
        self.output.steadiness.holds_until(self.lane, 0);
    }

    /// Returns the agent's next number in `0..1`.
    #[inline]
    pub fn chance(&mut self) -> f64 {
        self.unsteady();
        let chance = self.foresee_chance(self.lane, 0);
        self.skip_chances(self.lane, 1);
        chance
    }

    /// Returns the number that an agent would draw after `earlier` more.
    #[inline]
    pub fn foresee_chance(&self, lane: usize, earlier: u32) -> f64 {
        let drawn = self.draws[lane % LANES].wrapping_add(earlier);
        self.stream.branch(self.agent_in(lane).id().0).after(drawn).unit()
    }

    #[inline]
    pub fn skip_chances(&mut self, lane: usize, count: u32) {
        self.draws[lane % LANES] = self.draws[lane % LANES].wrapping_add(count);
    }

    /// Returns which of the program's tables is the running call's `p`.
    #[inline]
    pub fn param_table(&self) -> usize {
        self.call.table
    }

    /// Counts fuel against the running call.
    #[inline]
    pub fn charge(&mut self, work: usize) {
        self.call.work = self.call.work.saturating_add(work as u64);
    }

    /// The fuel charged since this was last asked.
    #[inline]
    pub fn take_charges(&mut self) -> u64 {
        std::mem::take(&mut self.call.work)
    }

    /// Starts afresh the counts of what one call has emitted and sent.
    #[inline]
    pub fn begin_call(&mut self) {
        (self.call.events, self.call.messages) = (0, 0);
    }

    pub fn note_outside_input(&mut self, input: OutsideInput) {
        self.call.outside_input = self.call.outside_input.max(input);
    }

    /// Keeps a few of the names that a trial uses, for `check`.
    #[inline]
    pub(super) fn mention(&mut self, how: Mention, name: &[u8]) {
        if self.world.pass == Pass::Trial && self.output.mentions.len() < 64 {
            let mention = (how, String::from_utf8_lossy(&name[..name.len().min(256)]).into(), self.call.site);
            if !self.output.mentions.contains(&mention) {
                self.output.mentions.push(mention);
            }
        }
    }

    /// Notes that the batch could not be finished. Its other agents do nothing in this pass.
    pub fn abandon(&mut self, failure: Failure) {
        let fault = Fault {
            site: self.call.site,
            agent: self.agent().id(),
            failure,
            function: None,
            outside_input: OutsideInput::None,
        };
        self.output.faults.push(fault);
        self.output.steadiness.unsteady(Mask::ALL);
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.world.watched == Some(self.agent().id())
    }

    /// Returns `None` unless somebody is looking at this agent.
    #[inline]
    pub(super) fn explanation(&mut self) -> Option<&mut Explanation> {
        self.is_watched().then(|| self.output.explanation.get_or_insert_default())
    }

    #[inline]
    pub fn draw(&mut self, purpose: Purpose, shape: Shape) {
        if let Some(explanation) = self.explanation() {
            explanation.draw(Drawing { purpose, shape });
        }
    }
}
