use std::sync::{Arc, OnceLock};

use glam::Vec3;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::desire::Focus;
use super::message::Message;
use super::power::Power;
use super::tape::Tape;
use crate::agents::{Agent, AgentId, Agents, Pace, Random, Record, Subject, Tag, TagIdentity, Target, Teams};
use crate::crowd::{Chases, Formation, Member};
use crate::navigation::{MeshedBlocks, Planner};
use crate::pack::Limits;
use crate::program::Program;
use crate::senses::Senses;
use crate::space::Terrain;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pass {
    Think,
    Steer,
    /// `check` is trying scripts out, with no scene to supply paths and fields.
    Trial,
    /// Agents that have won their places change state.
    Admit,
}

/// Lists the agents that point to each agent. It is made when a script first asks.
#[derive(Default)]
pub(crate) struct Pointers(OnceLock<Vec<(AgentId, AgentId, u32)>>);

impl Pointers {
    /// Returns the ranks of those that point to `subject`, in order of id. `all` gives every subject, with an agent that
    /// points to it.
    fn to<'a, I: Iterator<Item = (AgentId, Agent<'a>)>>(
        &self,
        subject: AgentId,
        all: impl FnOnce() -> I,
    ) -> impl ExactSizeIterator<Item = u32> {
        let all = self.0.get_or_init(|| {
            let mut all: Vec<_> = all().map(|(subject, agent)| (subject, agent.id(), agent.rank())).collect();
            all.sort_unstable();
            all.dedup();
            all
        });
        let (first, end) =
            (all.partition_point(|it| it.0 < subject), all.partition_point(|it| it.0 <= subject));
        all[first..end].iter().map(|&(.., rank)| rank)
    }
}

/// These are formations by leader, shape and tag. Each is in order of rank.
pub(crate) type Layouts = FxHashMap<(u32, Formation, TagIdentity), Arc<[Member]>>;

/// This is what a pass reads. None of it changes until the pass is over.
pub(crate) struct World<'a> {
    pub pass: Pass,
    pub program: &'a Program,
    pub limits: &'a Limits,
    pub agents: &'a Agents,
    pub senses: &'a Senses,
    pub terrain: &'a Terrain,
    pub chases: &'a Chases,
    /// This is only a cache, so the order in which threads take it changes no answer.
    pub planner: &'a Mutex<Planner>,
    pub meshed: &'a MeshedBlocks,
    pub vars: &'a Record,
    pub teams: &'a Teams,
    pub powers: &'a [Power],
    pub tape: &'a Tape,
    pub followers: Pointers,
    pub holders: Pointers,
    /// These formations are too large for one batch.
    pub layouts: Mutex<Layouts>,
    /// These are in order of recipient, then of sender.
    pub inbox: &'a [Message],
    /// There is one for each site.
    pub switched_off: &'a [bool],
    /// These are sites that the inspector has silenced.
    pub muted: &'a [usize],
    pub seed: Random,
    /// This many steps have been completed.
    pub step: u64,
    pub dt: f64,
    /// This is the agent to explain.
    pub watched: Option<AgentId>,
    /// Whether compiled functions are used. Fuel is then counted by an upper bound.
    pub is_compiled: bool,
    /// Nothing will come of it, so an agent steers even if it is not due to.
    pub is_rehearsal: bool,
}

impl<'a> World<'a> {
    #[inline]
    pub fn agent(&self, rank: u32) -> Agent<'a> {
        self.agents.at(rank)
    }

    pub fn rank_of(&self, id: AgentId) -> Option<u32> {
        self.agents.rank_of(id)
    }

    #[inline]
    pub fn focus_on(&self, target: Option<Target>) -> Focus {
        match target {
            None => Focus::Nothing,
            Some(Target::Point(position)) => Focus::Point { position, velocity: Vec3::ZERO },
            Some(Target::Agent(id)) => self.rank_of(id).map_or(Focus::Nothing, Focus::Agent),
        }
    }

    /// Returns the ranks of the agents whose target is `leader`, in order of id.
    pub fn followers_of(&self, leader: AgentId) -> impl ExactSizeIterator<Item = u32> {
        let following = |agent: Agent<'a>| match agent.mind().target {
            Some(Target::Agent(leader)) => Some((leader, agent)),
            _ => None,
        };
        self.followers.to(leader, move || self.agents.awake().filter_map(following))
    }

    /// Returns the ranks of the agents that hold any place on `subject`, in order of id.
    pub(super) fn holders_of(&self, subject: AgentId) -> impl ExactSizeIterator<Item = u32> {
        let holding = |agent: Agent<'a>| {
            agent.mind().claims().iter().filter_map(move |claim| match claim.subject {
                Subject::Agent(subject) => Some((subject, agent)),
                Subject::Text(_) => None,
            })
        };
        self.holders.to(subject, move || self.program.claimants(self.agents).flat_map(holding))
    }

    /// Returns whether the agent at `rank` has `tag`, whose name is `name`. The senses know only the tags of the awake.
    #[inline]
    pub fn has_tag(&self, rank: u32, tag: Tag, name: &[u8]) -> bool {
        let is_asleep = rank as usize >= self.agents.awake_count();
        let own =
            is_asleep.then(|| self.agent(rank).own_tags().iter().find(|(own, _)| own.as_bytes() == name));
        own.flatten()
            .map_or_else(|| tag.includes(rank, self.senses.body(rank).behaviour), |&(_, is_on)| is_on)
    }

    /// Returns whether the agent runs its scripts in this step.
    #[inline]
    pub(super) fn has_turn(&self, agent: Agent) -> bool {
        agent.motion().pace != Pace::Striding || self.is_rehearsal
    }

    pub fn seconds_since(&self, step: u64) -> f64 {
        self.step.saturating_sub(step) as f64 * self.dt
    }

    /// Returns the steps in an interval of so many seconds, if that is more than one.
    #[inline]
    pub(super) fn period_of(&self, interval: f64) -> Option<u64> {
        (interval > 0.0).then(|| (interval / self.dt + 0.5) as u64).filter(|&period| period > 1)
    }

    /// Consecutive ids take consecutive steps, so a crowd's work is spread evenly.
    #[inline]
    pub(super) fn steps_since_due(&self, agent: Agent, period: u64) -> u64 {
        self.step.wrapping_add(agent.id().0) % period
    }

    pub fn mail_for(&self, id: AgentId) -> &'a [Message] {
        let from_first = &self.inbox[self.inbox.partition_point(|message| message.to < id)..];
        &from_first[..from_first.iter().take_while(|message| message.to == id).count()]
    }
}
