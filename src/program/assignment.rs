//! Gives an agent a behaviour: when it is spawned, changed, reloaded or loaded.

use super::bound::{Behaviour, Program};
use super::definitions::Brain;
use crate::agents::{AgentMut, Claim, Details, Mind, Random, RareState, Timer};

impl Program {
    /// Gives `agent` a behaviour, which begins at `step`. Its mind's roles are another behaviour's,
    /// or another program's, and `successor` says which of `behaviour`'s each one becomes.
    pub fn assign_behaviour(
        &self,
        agent: &mut AgentMut,
        behaviour: u32,
        successor: impl Fn(u32) -> Option<u32>,
        seed: Random,
        step: u64,
    ) {
        let Behaviour { script, vehicle, vehicle_variations, behaviour_access, .. } =
            self.behaviour(behaviour);
        let before = (agent.vehicle.radius, agent.is_scripted);
        // One that is being loaded has no vehicle yet.
        let could_overlap = agent.behaviour_access.is_some() && !agent.vehicle.solid;
        agent.behaviour = behaviour;
        agent.is_scripted = script.is_some();
        agent.vehicle = *vehicle;
        for (number, variation) in vehicle_variations {
            let factor = variation.factor(seed, agent.id);
            let field = (number.field)(&mut agent.vehicle);
            *field = (f64::from(*field) * factor).max(number.least) as f32;
        }
        self.apply_own_values(agent);
        let has_new_access = agent
            .behaviour_access
            .replace(behaviour_access.clone())
            .is_some_and(|old| old != *behaviour_access);
        if has_new_access || before != (agent.vehicle.radius, agent.is_scripted) {
            agent.reassess_ground();
        }
        if could_overlap && agent.vehicle.solid {
            agent.body().motion.is_placed = true;
        }
        self.carry_over(agent, behaviour, successor, step);
        self.start_at_once(agent, step);
    }

    /// Gives a new agent its first behaviour.
    pub fn assign_first_behaviour(&self, agent: &mut AgentMut, behaviour: u32, seed: Random, step: u64) {
        agent.last_thought = step;
        self.assign_behaviour(agent, behaviour, |_| None, seed, step);
    }

    /// Puts an agent that has yet to take a step in the state `role`, in place of its brain's `start`.
    pub fn begin_in(&self, agent: &mut AgentMut, role: u32, seed: Random, step: u64) {
        agent.mind.stays = [Timer::new(role, step)].into();
        agent.mind.rare.get_mut().into_iter().for_each(|rare| rare.awaited = None);
        self.assign_behaviour(agent, agent.behaviour, Some, seed, step);
    }

    /// Returns the innermost state that a forced state is sure to bring `mind` to.
    pub fn forced_role(&self, mind: &Mind) -> Option<u32> {
        let target = self.role_named(self.role(mind.role).behaviour, mind.forced_state()?.as_bytes())?;
        let is_sure = |role: u32| self.way_in(mind, role).iter().all(|&role| self.role(role).claim.is_none());
        let is_plain = |&role: &u32| {
            let is_passed_over = self.marked_child(mind, self.role(role).parent()).is_some();
            is_sure(role) && self.role(role).cooldown.is_none() && !is_passed_over
        };
        let first = Some(target).filter(|&role| is_sure(role));
        std::iter::successors(first, |&role| self.role(role).start().filter(is_plain)).last()
    }

    /// Changes an agent's behaviour. It stays in any state that the new brain has too.
    pub fn change_behaviour(&self, agent: &mut AgentMut, behaviour: u32, seed: Random, step: u64) {
        let is_same_script = self.behaviour(agent.behaviour).script == self.behaviour(behaviour).script;
        if !is_same_script {
            // Nothing in the new script would undo these.
            (agent.mind.speed_scale, agent.mind.facing) = (1.0, None);
            agent.last_thought = step;
            if let Some(rare) = agent.mind.rare.get_mut() {
                (rare.claims, rare.bids, rare.bookmarks, rare.forced_state) = Default::default();
            }
        }
        // Two scripts with one state each have nothing in common but its name.
        let counterpart = |role| {
            let state = self.role(role).state.as_deref();
            let state = state.filter(|&state| is_same_script || state != Brain::ONLY_STATE)?;
            self.role_named(behaviour, state.as_bytes())
        };
        self.assign_behaviour(agent, behaviour, counterpart, seed, step);
    }

    /// Keeps the agent in the deepest of its states that has a successor, with their timers.
    fn carry_over(
        &self,
        agent: &mut Details,
        behaviour: u32,
        successor: impl Fn(u32) -> Option<u32>,
        step: u64,
    ) {
        let mind = &mut agent.mind;
        let is_innermost_kept = mind.stays.last().is_none_or(|stay| successor(stay.role).is_some());
        let mut kept = std::mem::take(&mut mind.stays);
        kept.retain(|stay| succeed(&mut stay.role, &successor));
        mind.role = kept.last().map_or(self.behaviour(behaviour).roles.start, |stay| stay.role);
        let chain = &self.role(mind.role).chain;
        let stay_in =
            |&role| kept.iter().find(|stay| stay.role == role).copied().unwrap_or(Timer::new(role, step));
        mind.stays.extend(chain[1..].iter().map(stay_in));
        if !is_innermost_kept {
            agent.record.keep_scopes(|scope| self.is_scope_kept(chain, scope));
            mind.journeys.retain(|journey| self.is_scope_kept(chain, journey.scope));
        }
        if let Some(rare) = mind.rare.get_mut() {
            self.carry_rare_state_over(rare, chain, &successor);
            rare.awaited = rare.awaited.filter(|_| !self.role(mind.role).children.is_empty());
        }
        self.wait_outside_unheld_claims(agent);
    }

    /// A state may now have a `claim` that it did not have when the agent entered it.
    fn wait_outside_unheld_claims(&self, agent: &mut Details) {
        let mind = &mut agent.mind;
        let lacks_place = |stay: &Timer| {
            self.role(stay.role).claim.is_some() && mind.claims().iter().all(|claim| claim.role != stay.role)
        };
        let Some(kept) = mind.stays.iter().position(lacks_place) else { return };
        let unheld = mind.stays[kept].role;
        mind.stays.truncate(kept);
        mind.role = self.role(unheld).parent();
        let chain = &self.role(mind.role).chain;
        agent.record.keep_scopes(|scope| self.is_scope_kept(chain, scope));
        mind.journeys.retain(|journey| self.is_scope_kept(chain, journey.scope));
        let rare = mind.rare.make_mut();
        rare.claims.retain(|claim| chain.contains(&claim.role));
        rare.bids.clear();
        rare.awaited = Some(unheld);
    }

    fn carry_rare_state_over(
        &self,
        rare: &mut RareState,
        chain: &[u32],
        successor: &impl Fn(u32) -> Option<u32>,
    ) {
        let keeps = |claim: &mut Claim, chain: &[u32]| {
            succeed(&mut claim.role, successor)
                && self.role(claim.role).claim.is_some()
                && chain.contains(&claim.role)
        };
        rare.cooldowns.retain_mut(|timer| {
            succeed(&mut timer.role, successor) && self.role(timer.role).cooldown.is_some()
        });
        rare.bookmarks.retain_mut(|it| {
            succeed(&mut it.role, successor) && self.is_resumed(it.role) && !chain.contains(&it.role)
        });
        rare.claims.retain_mut(|claim| keeps(claim, chain));
        rare.bids.retain_mut(|bid| {
            succeed(&mut bid.role, successor)
                && bid.claims.iter_mut().all(|claim| keeps(claim, &self.role(bid.role).chain))
        });
        rare.awaited = rare.awaited.and_then(successor);
    }

    /// Goes down through each `start` that needs no script to decide, so that a game sees the state
    /// as soon as it has spawned the agent. The next think does the rest.
    fn start_at_once(&self, agent: &mut Details, step: u64) {
        let mind = &mut agent.mind;
        let has_just_entered = mind.stays.last().map_or(agent.last_thought, |stay| stay.since) == step;
        if mind.awaited().is_some() || (self.role(mind.role).is_scored_parent() && !has_just_entered) {
            return;
        }
        while let Some(start) =
            self.role(mind.role).start().filter(|_| self.marked_child(mind, mind.role).is_none())
        {
            let entered = &self.role(start).chain[mind.stays.len() + 1..];
            let may_refuse = |&role: &u32| {
                self.role(role).claim.is_some() || mind.cooldowns().iter().any(|timer| timer.role == role)
            };
            if entered.iter().any(may_refuse) {
                if self.role(mind.role).is_scored_parent() {
                    mind.rare.make_mut().awaited = Some(start);
                }
                return;
            }
            mind.stays.extend(entered.iter().map(|&role| Timer::new(role, step)));
            mind.role = start;
        }
    }
}

/// Replaces `role` by its successor, and says whether it has one.
fn succeed(role: &mut u32, successor: &impl Fn(u32) -> Option<u32>) -> bool {
    successor(*role).map(|new| *role = new).is_some()
}
