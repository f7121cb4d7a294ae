//! Behaviours bound to their scripts: all that a step needs to know, and nothing of any one VM.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::definitions::{Choice, Ending, Function};
use super::graft::{Graft, whole_name_bytes};
use super::param::ParamTable;
use super::variation::Variation;
use crate::agents::{Agent, Agents, BehaviourTags, Knob, Mind, Scope, Tier, Timer};
use crate::motion::{StackKind, Vehicle, VehicleNumber};
use crate::pack::{Diagnostics, Look, Place, SourceFile};
use crate::space::BehaviourAccess;

/// An entry or a hook of one brain: the unit that is reported, timed and switched off.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    /// The brain's name and the entry's or hook's, as in `deer/run.evade`.
    pub key: String,
    /// What time spent here counts towards: the recipe's name, or else the key.
    pub account: Arc<str>,
    /// This is the brain's name.
    pub script: Arc<str>,
    /// Where its function is written.
    pub place: Option<Place>,
    /// That function, and an entry's `target`.
    pub functions: Vec<Function>,
    /// It is only ever called for one agent at a time.
    pub is_solitary: bool,
    pub graft: Option<Arc<Graft>>,
}

/// A function, as one behaviour calls it.
#[derive(Clone, Debug)]
pub(crate) struct Hook {
    pub function: Function,
    pub site: usize,
    /// Which of the program's tables is its `p`.
    pub params: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Desire(Hook),
    /// Indices into the role's entries.
    Stack(StackKind, Vec<usize>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// An entry with no name cannot be tuned.
    pub name: Option<String>,
    /// This is what explanations call it.
    pub label: Arc<str>,
    pub depth: usize,
    pub place: Option<Place>,
    pub site: usize,
    pub scope: Scope,
    pub weight: f32,
    /// Where a behaviour file set the weight.
    pub weight_place: Option<Place>,
    pub weight_variation: Option<Variation>,
    pub speed: f32,
    pub target: Option<Hook>,
    pub work: Work,
    /// The recipe's own params, as opposed to the brain's.
    pub params: Option<usize>,
}

impl Entry {
    /// Returns its `target` and its `desire`, if it has them.
    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.target.iter().chain(if let Work::Desire(hook) = &self.work { Some(hook) } else { None })
    }
}

/// A number of seconds, or a score.
#[derive(Clone, Debug)]
pub(crate) enum Quantity {
    Fixed { number: f64, site: usize },
    Computed(Hook),
}

impl Quantity {
    pub fn site(&self) -> usize {
        match self {
            Self::Fixed { site, .. } | Self::Computed(Hook { site, .. }) => *site,
        }
    }

    /// Returns the steps that `timer` runs for. A number is read afresh, so that an edit shows at once. `None` if a
    /// function has yet to answer.
    #[inline]
    pub fn length_of(&self, timer: &Timer, dt: f64) -> Option<u32> {
        match self {
            Self::Fixed { number, .. } => Some(Timer::steps_in(*number, dt)),
            Self::Computed(_) => timer.drawn(),
        }
    }
}

/// A behaviour in one of its states, or in none of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Role {
    pub behaviour: u32,
    /// `None` if the host moves it.
    pub state: Option<Arc<str>>,
    /// The behaviour's root, then each state that holds this one, and then this one.
    pub chain: Vec<u32>,
    pub children: Vec<u32>,
    pub choice: Choice,
    /// The innermost in the chain that has a `steer`.
    pub steered_by: u32,
    /// The first role that is this state of this brain, in any behaviour.
    pub kin: u32,
    /// The first is the whole `steer`, and each stack comes before its entries.
    pub entries: Vec<Entry>,
    /// Each of these four is in the order in which they run.
    pub enter: Vec<Hook>,
    pub exit: Vec<Hook>,
    pub think: Vec<Hook>,
    pub on: Vec<(String, Hook)>,
    pub lasts: Option<Quantity>,
    pub done: Option<Ending<Hook>>,
    pub next: Option<u32>,
    pub otherwise: Option<u32>,
    pub resumes: bool,
    pub cooldown: Option<Quantity>,
    pub score: Option<Quantity>,
    /// What behaviour files multiply the score by.
    pub score_factor: f32,
    pub score_variation: Option<Variation>,
    pub stickiness: Option<Quantity>,
    pub claim: Option<Hook>,
    /// The brain that is its children, and the number of that one's table of params.
    pub sub_brain: Option<(Arc<str>, usize)>,
    /// An agent in it may have to move on between thinks: it has children, or a state in the chain
    /// `lasts`.
    pub is_restless: bool,
}

impl Role {
    /// The root has depth 0.
    #[inline]
    pub fn depth(&self) -> usize {
        self.chain.len() - 1
    }

    /// The root is its own.
    pub fn parent(&self) -> u32 {
        self.chain[self.depth().saturating_sub(1)]
    }

    pub fn is_scored_parent(&self) -> bool {
        matches!(self.choice, Choice::Score { .. })
    }

    pub fn ends_by_itself(&self) -> bool {
        self.lasts.is_some() || self.done.is_some() || self.choice == Choice::Sequence
    }

    /// Returns the child that it starts in, unless that is a matter of scores.
    pub fn start(&self) -> Option<u32> {
        match self.choice {
            Choice::Leaf => None,
            Choice::Start(start) => Some(start),
            Choice::Sequence => self.children.first().copied(),
            Choice::Score { start } => start,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    pub name: Arc<str>,
    /// The last pack's file for it.
    pub file: Arc<SourceFile>,
    /// These are the names of all the files that have made it, from the first.
    pub files: Vec<String>,
    /// These are its own name and its ancestors'.
    pub ancestry: Vec<String>,
    pub script: Option<String>,
    /// The keys that its files set, as in `weights.run.evade`.
    pub keys: BTreeSet<String>,
    pub vehicle: Vehicle,
    pub vehicle_variations: Vec<(&'static VehicleNumber, Variation)>,
    pub think_interval: f64,
    pub think_variation: Option<Variation>,
    pub steer_interval: f64,
    /// The nearest tier comes first.
    pub detail: Vec<Tier>,
    /// This is the number of the brain's table of params.
    pub params: usize,
    /// The first is its root.
    pub roles: Range<u32>,
    /// This has the other roles, by the names of their states.
    pub states: FxHashMap<Box<[u8]>, u32>,
    pub team: Arc<str>,
    pub look: Look,
    pub behaviour_access: Arc<BehaviourAccess>,
    /// The keys of `memory` that others can read.
    pub public: BTreeSet<String>,
    /// Whether it has anything to do but steer.
    pub thinks: bool,
    /// It has no script and no body. Its agents stay parked, and only a search by tag finds them.
    pub is_spot: bool,
    /// Whether any state has a `claim`.
    pub claims: bool,
    /// By keys such as `weights.run.evade`, once an agent has values of its own.
    pub knobs: OnceLock<FxHashMap<String, Vec<Knob>>>,
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    /// They are in order of name, and any stand-ins for a trial come last.
    pub behaviours: Vec<Behaviour>,
    /// The index of each that can be spawned, which a stand-in cannot.
    pub spawnable: FxHashMap<Arc<str>, u32>,
    pub roles: Vec<Role>,
    pub sites: Vec<Site>,
    pub tables: Vec<ParamTable>,
    pub tags: BehaviourTags,
    /// These are warnings of keys in built-in behaviour files that do not fit a pack's scripts.
    pub ignored_keys: Diagnostics,
}

impl Program {
    pub fn behaviour_named(&self, name: &str) -> Option<u32> {
        self.spawnable.get(name).copied()
    }

    #[inline]
    pub fn behaviour(&self, index: u32) -> &Behaviour {
        &self.behaviours[index as usize]
    }

    #[inline]
    pub fn role(&self, index: u32) -> &Role {
        &self.roles[index as usize]
    }

    /// Returns the roles of `behaviour` that are states, which its root is not.
    fn state_roles(&self, behaviour: u32) -> Range<u32> {
        let roles = &self.behaviour(behaviour).roles;
        roles.start + 1..roles.end
    }

    /// Returns the role of `behaviour` in the state `name`.
    pub fn role_named(&self, behaviour: u32, name: &[u8]) -> Option<u32> {
        self.behaviour(behaviour).states.get(name).copied()
    }

    /// Returns the role that the sub-brain of `state` calls `name`.
    pub fn role_within(&self, behaviour: u32, state: &str, name: &[u8]) -> Option<u32> {
        self.role_named(behaviour, &whole_name_bytes(state, name))
    }

    pub fn states(&self, behaviour: u32) -> impl Iterator<Item = &str> {
        self.state_roles(behaviour).filter_map(|role| self.role(role).state.as_deref())
    }

    /// Returns the states that an agent in `role` is in, outermost first.
    pub fn chain_of(&self, role: u32) -> impl Iterator<Item = &str> {
        let chain = &self.role(role).chain;
        chain[1.min(chain.len() - 1)..].iter().filter_map(|&role| self.role(role).state.as_deref())
    }

    /// Returns the states that `mind` would enter to be in `target`, outermost first. If it is there already, it would
    /// enter that one again.
    pub fn way_in(&self, mind: &Mind, target: u32) -> &[u32] {
        let chain = &self.role(target).chain[1..];
        let shared = mind.stays.iter().zip(chain).take_while(|(stay, role)| stay.role == **role).count();
        &chain[shared.min(chain.len().saturating_sub(1))..]
    }

    /// Returns whether an interruption keeps an agent's place in the state `role`: it resumes, or is inside one that does.
    pub fn is_resumed(&self, role: u32) -> bool {
        self.role(role).chain.iter().any(|&outer| self.role(outer).resumes)
    }

    /// Returns the child that `mind` was in when the state `parent` was interrupted.
    pub fn marked_child(&self, mind: &Mind, parent: u32) -> Option<u32> {
        let mut marked = mind.bookmarks().iter().map(|it| it.role);
        marked.find(|&role| self.role(role).parent() == parent && self.is_resumed(parent))
    }

    /// Returns the steps that are left of a cooldown.
    pub fn cooling(&self, timer: &Timer, step: u64, dt: f64) -> u32 {
        let length =
            self.role(timer.role).cooldown.as_ref().and_then(|cooldown| cooldown.length_of(timer, dt));
        timer.left(length.unwrap_or(0), step)
    }

    /// Returns whether a cooldown keeps `mind` out of any of `roles`. One that it is in would start its cooldown on the
    /// way out.
    pub fn is_any_cooling(&self, mind: &Mind, roles: &[u32], step: u64, dt: f64) -> bool {
        roles.iter().filter(|&&role| self.role(role).cooldown.is_some()).any(|&role| {
            mind.stays.iter().any(|stay| stay.role == role)
                || mind
                    .cooldowns()
                    .iter()
                    .any(|timer| timer.role == role && self.cooling(timer, step, dt) > 0)
        })
    }

    /// Returns whether an agent that is in the states of `chain` keeps the keys of `scope`.
    pub fn is_scope_kept(&self, chain: &[u32], scope: Scope) -> bool {
        let mut entries = chain.iter().flat_map(|&role| &self.role(role).entries);
        scope == Scope::MEMORY || entries.any(|entry| entry.scope == scope)
    }

    #[inline]
    pub fn is_spot(&self, agent: Agent) -> bool {
        !agent.is_scripted() && self.behaviour(agent.behaviour()).is_spot
    }

    /// Returns the agents whose brains have a `claim`, in order of rank.
    pub fn claimants<'a>(&'a self, agents: &'a Agents) -> impl Iterator<Item = Agent<'a>> {
        agents.ranked().filter(|agent| agent.is_scripted() && self.behaviour(agent.behaviour()).claims)
    }

    pub fn has_tag(&self, behaviour: u32, tag: &str) -> bool {
        self.tags.get(tag.as_bytes()).is_some_and(|carriers| carriers.includes(behaviour))
    }

    pub fn team_of<'a>(&'a self, agent: Agent<'a>) -> &'a Arc<str> {
        let own = agent.individual().and_then(|individual| individual.team.as_ref());
        own.unwrap_or(&self.behaviour(agent.behaviour()).team)
    }
}
