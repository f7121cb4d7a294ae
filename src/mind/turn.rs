//! One agent's turn in a pass: who it is, and its mind as the pass has changed it so far.

use super::explanation::{Drawing, Explanation, Purpose, Shape};
use super::failure::{Failure, Fault};
use super::output::{Mention, Output};
use super::world::{Pass, World};
use crate::crowd::{Agent, Mind, Random, Scope};
use crate::program::Role;

/// What holds for one call only.
#[derive(Clone, Copy, Default)]
pub(super) struct CallState {
    pub site: usize,
    pub events: usize,
    pub messages: usize,
    /// It read something that a game or a scene might have set.
    pub lacked_input: bool,
    /// Fuel that nobody has collected yet.
    pub work: u64,
}

pub(crate) struct Turn<'a> {
    pub world: &'a World<'a>,
    pub output: &'a mut Output,
    /// The record that `own` stands for.
    pub own: Scope,
    /// The `speed` of the entry that is running.
    pub(super) entry_speed: f32,
    pub(super) call: CallState,
    rank: u32,
    agent: &'a Agent,
    has_draft: bool,
    /// For this step and pass.
    stream: Random,
    /// The agent's branch of it, once that has been drawn from.
    random: Option<Random>,
}

impl<'a> Turn<'a> {
    /// The turn of the agent at `rank`, which is the batch's first.
    pub fn new(world: &'a World<'a>, output: &'a mut Output, rank: u32) -> Self {
        Self {
            world,
            output,
            own: Scope::MEMORY,
            entry_speed: 1.0,
            call: CallState::default(),
            rank,
            agent: world.agent(rank),
            has_draft: false,
            stream: world.seed.branch(world.step).branch(world.pass as u64),
            random: None,
        }
    }

    /// Passes the turn to the agent at `rank`.
    #[inline]
    pub fn pass_to(&mut self, rank: u32) {
        self.rank = rank;
        self.agent = self.world.agent(rank);
        self.has_draft = false;
        self.random = None;
        self.entry_speed = 1.0;
        self.output.search.key = None;
    }

    #[inline]
    pub fn rank(&self) -> u32 {
        self.rank
    }

    /// As it was when the pass began.
    #[inline]
    pub fn agent(&self) -> &'a Agent {
        self.agent
    }

    /// With this pass's changes.
    #[inline]
    pub fn mind(&self) -> &Mind {
        if self.has_draft { &self.output.drafts[self.output.drafted - 1].1 } else { &self.agent.mind }
    }

    /// Its own mind has this pass's changes. Another's is as the pass began.
    pub fn mind_of(&self, rank: u32) -> &Mind {
        if rank == self.rank { self.mind() } else { &self.world.agent(rank).mind }
    }

    /// A draft of the agent's mind, which replaces it when the pass is done.
    pub fn mind_mut(&mut self) -> &mut Mind {
        let output = &mut *self.output;
        if !self.has_draft {
            if output.drafted == output.drafts.len() {
                output.drafts.push(Default::default());
            }
            let (index, draft) = &mut output.drafts[output.drafted];
            *index = self.world.index_of(self.rank);
            draft.clone_from(&self.agent.mind);
            output.drafted += 1;
            self.has_draft = true;
        }
        &mut output.drafts[output.drafted - 1].1
    }

    #[inline]
    pub fn role(&self) -> &'a Role {
        self.world.program.role(self.mind().role)
    }

    /// As the running entry sees it.
    #[inline]
    pub fn max_speed(&self) -> f32 {
        self.agent.vehicle.max_speed * (self.mind().speed_scale * self.agent.region_speed) * self.entry_speed
    }

    /// The agent's next number in `0..1`.
    #[inline]
    pub fn chance(&mut self) -> f64 {
        self.random.get_or_insert_with(|| self.stream.branch(self.agent.id.0)).unit()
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

    /// Notes that the call read something that a game or a scene might have set, and found nothing.
    pub fn note_missing_input(&mut self) {
        self.call.lacked_input = true;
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
            agent: self.agent.id,
            failure,
            function: None,
            lacked_input: false,
        };
        self.output.faults.push(fault);
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.world.watched == Some(self.agent.id)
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
