//! Carries agents over from one program to another.

use super::state::State;
use crate::agents::Random;
use crate::program::{Behaviour, Program, Role};

/// What each of an old program's behaviours and roles is in a new one, if it has them.
pub(super) struct ProgramMapping<'a> {
    old: &'a Program,
    new: &'a Program,
    behaviours: Vec<Option<u32>>,
    roles: Vec<Option<u32>>,
}

impl<'a> ProgramMapping<'a> {
    /// It fails with a behaviour that agents in `state` use, and that `new` lacks.
    pub fn new(old: &'a Program, new: &'a Program, state: &State) -> Result<Self, &'a Behaviour> {
        let behaviours: Vec<_> =
            old.behaviours.iter().map(|behaviour| new.behaviour_named(&behaviour.name)).collect();
        if behaviours.contains(&None)
            && let Some(orphan) =
                state.agents.living().find(|it| behaviours[it.behaviour() as usize].is_none())
        {
            return Err(old.behaviour(orphan.behaviour()));
        }
        let successor = |role: &Role| {
            new.role_named(behaviours[role.behaviour as usize]?, role.state.as_ref()?.as_bytes())
        };
        Ok(Self { old, new, roles: old.roles.iter().map(successor).collect(), behaviours })
    }

    pub fn apply(&self, state: &mut State) {
        state.agents.for_each_mut(|agent| {
            let Some(behaviour) = self.behaviours[agent.behaviour as usize] else { return };
            if self.new.behaviour(behaviour).thinks && !self.old.behaviour(agent.behaviour).thinks {
                agent.last_thought = state.steps;
            }
            let successor = |role| self.roles[role as usize];
            self.new.assign_behaviour(agent, behaviour, successor, Random::new(state.seed), state.steps);
            // The `enter` of a state that has just begun must run in the next step.
            if agent.mind.stays.iter().any(|stay| stay.since == state.steps) {
                agent.body().wake();
            }
        });
    }
}
