//! What an agent's brain is waiting for: timers, cooldowns, claims and whatever is in its way.

use super::roster::Roster;
use crate::agents::{AgentId, Claim, Subject, Timer};
use crate::navigation::Order;
use crate::simulation::{AgentRef, Obstruction, Simulation};

/// At most this many holders of one claim are named.
const MOST_NAMED: usize = 8;

pub(crate) struct ClaimReport<'a> {
    pub claim: &'a Claim,
    /// This is false while the agent is only asking for it.
    pub is_held: bool,
    pub subject: String,
    /// The first few, and how many there are.
    pub holders: Vec<AgentId>,
    pub taken: usize,
}

/// Times are in seconds, as the step that has just been taken saw them.
pub(crate) struct BrainReport<'a> {
    pub simulation: &'a Simulation,
    pub roster: Option<&'a Roster>,
    pub agent: AgentRef<'a>,
}

impl<'a> BrainReport<'a> {
    fn seconds(&self, steps: u32) -> f64 {
        if steps == Timer::FOR_EVER { f64::INFINITY } else { f64::from(steps) * self.simulation.dt() }
    }

    fn last_step(&self) -> u64 {
        self.simulation.steps().saturating_sub(1)
    }

    /// Returns the roles that it is in and that will end, each with the time left.
    pub fn timers(&self) -> impl Iterator<Item = (u32, f64)> {
        self.agent.mind().stays.iter().filter_map(|stay| {
            let length = self
                .simulation
                .program()
                .role(stay.role)
                .lasts
                .as_ref()?
                .length_of(stay, self.simulation.dt())?;
            (length != Timer::FOR_EVER)
                .then(|| (stay.role, self.seconds(stay.left(length, self.last_step()))))
        })
    }

    pub fn cooldowns(&self) -> impl Iterator<Item = (u32, f64)> {
        self.agent.mind().cooldowns().iter().filter_map(|timer| {
            let left = self.simulation.program().cooling(timer, self.last_step(), self.simulation.dt());
            (left > 0).then(|| (timer.role, self.seconds(left)))
        })
    }

    /// Those that it holds, and then those that it asks for.
    pub fn claims(&self) -> impl Iterator<Item = ClaimReport<'a>> {
        let mind = self.agent.mind();
        let asked = mind.bids().iter().flat_map(|bid| &bid.claims).map(|claim| (claim, false));
        mind.claims().iter().map(|claim| (claim, true)).chain(asked).filter_map(|(claim, is_held)| {
            let subject = match &claim.subject {
                Subject::Agent(id) => self.who(self.simulation.agent(*id).ok()?.id()),
                Subject::Text(text) => format!("{text:?}"),
            };
            let is_holder =
                |other: &AgentRef| other.mind().claims().iter().any(|held| held.prize() == claim.prize());
            let mut holders: Vec<_> =
                self.simulation.agents().filter(is_holder).map(|holder| holder.id()).collect();
            let taken = holders.len();
            holders.truncate(MOST_NAMED);
            Some(ClaimReport { claim, is_held, subject, holders, taken })
        })
    }

    /// Returns whether it waits outside a state that needs a place, and is asking for none.
    pub fn has_nothing_to_claim(&self) -> bool {
        let program = self.simulation.program();
        let needs_place = |&child: &u32| {
            program.role(child).claim.is_some() && self.cooldowns().all(|(cooling, _)| cooling != child)
        };
        self.agent.mind().bids().is_empty()
            && program.role(self.agent.role()).children.iter().any(needs_place)
    }

    /// Returns what has become of its order, in words. `None` if it has no target.
    pub fn order(&self) -> Option<String> {
        let mut words = match self.agent.order() {
            Order::Idle => return None,
            Order::Pending => "no route, and the target is out of sight".into(),
            Order::Following(route) => format!("following its way, with {:.2} m left", route.length),
            Order::Arrived => "arrived".into(),
            Order::Unreachable => "unreachable".into(),
        };
        if self.agent.is_stalled() {
            words += &format!("; stalled for {:.1} s", self.agent.stalled_for());
        }
        Some(words)
    }

    /// Returns what is in its way, in words.
    pub fn obstruction(&self) -> Option<String> {
        Some(match self.agent.obstruction()? {
            Obstruction::NoWay => "there is no way there".into(),
            Obstruction::WaitingForRoute => "waiting for a route".into(),
            Obstruction::Queueing { behind: None } => "queueing".into(),
            Obstruction::Queueing { behind: Some(other) } => format!("queueing behind {}", self.who(other)),
            Obstruction::Blocked { by } => format!("blocked by {}", self.who(by)),
            Obstruction::Obstacle => "blocked by an obstacle".into(),
        })
    }

    pub fn who(&self, id: AgentId) -> String {
        match self.simulation.agent(id).ok().and_then(|agent| self.roster?.name_of(agent)) {
            Some(name) => format!("{} (agent {id})", name.escape_debug()),
            None => format!("agent {id}"),
        }
    }
}
