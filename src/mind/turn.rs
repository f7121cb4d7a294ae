//! One agent's turn in a pass: who it is, and its mind as the pass has changed it so far.
//!
//! The turn may pass to and fro among the agents of a batch, and each takes up where it left off.

use std::ops::Range;
use std::sync::Arc;

use super::desire::Focus;
use super::explanation::{Drawing, Explanation, Purpose, Shape};
use super::failure::{Failure, Fault, OutsideInput};
use super::output::{Mention, Output};
use super::world::{Pass, World};
use crate::agents::{Agent, Mind, Random, Scope};
use crate::lanes::{LANES, Mask};
use crate::program::Role;
use crate::space::Track;

/// What holds for one call only.
#[derive(Clone, Copy, Default)]
pub(super) struct CallState {
    pub site: usize,
    pub table: usize,
    pub events: usize,
    pub messages: usize,
    pub outside_input: OutsideInput,
    /// Fuel that nobody has collected yet.
    pub work: u64,
}

pub(crate) struct Turn<'a> {
    pub world: &'a World<'a>,
    pub output: &'a mut Output,
    /// The record that `own` stands for.
    pub own: Scope,
    /// No other call in this pass will read that record.
    pub is_own_private: bool,
    /// The `speed` of the entry that is running.
    pub(super) entry_speed: f32,
    /// Its target, if it has one of its own.
    pub(super) entry_focus: Option<Focus>,
    pub(super) call: CallState,
    /// The batch's.
    ranks: Range<u32>,
    lane: usize,
    /// These three are by lane.
    agents: [&'a Agent; LANES],
    /// Which of the output's drafts is the agent's, for those that are `drafted`.
    drafts: [u8; LANES],
    /// The random numbers that the agent has drawn.
    draws: [u32; LANES],
    drafted: Mask,
    /// This stream is new in each step and pass.
    stream: Random,
}

impl<'a> Turn<'a> {
    /// The turn of the first agent in a batch, which has at least one.
    pub fn new(world: &'a World<'a>, output: &'a mut Output, ranks: Range<u32>) -> Self {
        let mut agents = [world.agent(ranks.start); LANES];
        agents.iter_mut().zip(ranks.clone()).for_each(|(agent, rank)| *agent = world.agent(rank));
        Self {
            world,
            output,
            own: Scope::MEMORY,
            is_own_private: false,
            entry_speed: 1.0,
            entry_focus: None,
            call: CallState::default(),
            ranks,
            lane: 0,
            agents,
            drafts: [0; LANES],
            draws: [0; LANES],
            drafted: Mask::NONE,
            stream: world.seed.branch(world.step).branch(world.pass as u64),
        }
    }

    /// Every lane that has an agent.
    #[inline]
    pub fn lanes(&self) -> Mask {
        Mask::first(self.ranks.len())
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
    pub fn agent(&self) -> &'a Agent {
        self.agent_in(self.lane)
    }

    #[inline]
    pub fn agent_in(&self, lane: usize) -> &'a Agent {
        self.agents[lane % LANES]
    }

    /// Returns the agent's mind with this pass's changes.
    #[inline]
    pub fn mind(&self) -> &Mind {
        self.mind_in(self.lane)
    }

    #[inline]
    pub fn mind_in(&self, lane: usize) -> &Mind {
        if self.drafted.contains(lane) {
            &self.output.drafts[usize::from(self.drafts[lane % LANES])].1
        } else {
            &self.agent_in(lane).mind
        }
    }

    /// Its own mind has this pass's changes. Another's is as the pass began.
    pub fn mind_of(&self, rank: u32) -> &Mind {
        if rank == self.rank() { self.mind() } else { &self.world.agent(rank).mind }
    }

    /// A draft of the agent's mind, which replaces it when the pass is done.
    pub fn mind_mut(&mut self) -> &mut Mind {
        let (rank, agent) = (self.rank(), self.agent());
        let output = &mut *self.output;
        if !self.drafted.contains(self.lane) {
            if output.drafted == output.drafts.len() {
                output.drafts.push(Default::default());
            }
            let (index, draft) = &mut output.drafts[output.drafted];
            *index = self.world.index_of(rank);
            draft.clone_from(&agent.mind);
            self.drafts[self.lane] = output.drafted as u8;
            self.drafted.insert(self.lane);
            output.drafted += 1;
        }
        &mut output.drafts[usize::from(self.drafts[self.lane])].1
    }

    /// The running entry's target.
    #[inline]
    pub fn focus(&self) -> Focus {
        self.entry_focus.unwrap_or_else(|| self.world.focus_on(self.mind().target))
    }

    #[inline]
    pub fn role(&self) -> &'a Role {
        self.world.program.role(self.mind().role)
    }

    /// The path that it follows.
    pub fn track(&self) -> Option<&Arc<Track>> {
        self.mind().path.as_ref()?.track(self.world.terrain)
    }

    /// Returns the top speed that the running entry sees.
    #[inline]
    pub fn max_speed(&self) -> f32 {
        self.agent().max_speed(self.mind()) * self.entry_speed
    }

    /// The agent's next number in `0..1`.
    #[inline]
    pub fn chance(&mut self) -> f64 {
        let chance = self.foresee_chance(self.lane, 0);
        self.skip_chances(self.lane, 1);
        chance
    }

    /// The number that an agent would draw after `earlier` more.
    #[inline]
    pub fn foresee_chance(&self, lane: usize, earlier: u32) -> f64 {
        let drawn = self.draws[lane % LANES].wrapping_add(earlier);
        self.stream.branch(self.agent_in(lane).id.0).after(drawn).unit()
    }

    #[inline]
    pub fn skip_chances(&mut self, lane: usize, count: u32) {
        self.draws[lane % LANES] = self.draws[lane % LANES].wrapping_add(count);
    }

    /// Which of the program's tables is the running call's `p`.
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
            agent: self.agent().id,
            failure,
            function: None,
            outside_input: OutsideInput::None,
        };
        self.output.faults.push(fault);
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.world.watched == Some(self.agent().id)
    }

    /// `None` unless somebody is looking at this agent.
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
