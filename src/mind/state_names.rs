//! The names of states, as the running function knows them. A sub-brain's functions use that brain's own.

use super::output::Mention;
use super::turn::Turn;
use crate::program::{Graft, own_name};

impl<'a> Turn<'a> {
    #[inline]
    fn graft(&self) -> Option<&'a Graft> {
        self.world.program.sites.get(self.call.site)?.graft.as_deref()
    }

    /// Returns the state in which the agent at `rank` uses the running function's sub-brain.
    #[inline]
    fn host_state(&self, rank: u32) -> Option<&'a str> {
        let (graft, program) = (self.graft()?, self.world.program);
        if rank == self.rank() {
            return Some(&graft.state);
        }
        let mut chain = program.role(self.mind_of(rank).role).chain.iter().map(|&role| program.role(role));
        chain.rfind(|role| role.sub_brain.as_ref().is_some_and(|it| it.0 == graft.brain))?.state.as_deref()
    }

    /// Returns the role that the running function means by `name`, in one of the behaviours that have that function.
    #[inline]
    pub fn role_named(&self, behaviour: u32, name: &[u8]) -> Option<u32> {
        let program = self.world.program;
        match self.graft() {
            Some(graft) => program.role_within(behaviour, &graft.state, name),
            None => program.role_named(behaviour, name),
        }
    }

    /// Returns all that the running function could name.
    pub fn state_names(&self) -> impl Iterator<Item = &'a str> {
        let graft = self.graft();
        let states = self.world.program.states(self.agent().behaviour());
        states.filter_map(move |whole| graft.map_or(Some(whole), |graft| own_name(&graft.state, whole)))
    }

    /// Returns what the running function calls `role`, which is a state of the agent at `rank`.
    #[inline]
    pub fn name_of_role(&self, rank: u32, role: u32) -> Option<&'a str> {
        let whole = self.world.program.role(role).state.as_deref()?;
        self.host_state(rank).and_then(|state| own_name(state, whole)).or(Some(whole))
    }

    /// Returns whether the agent at `rank` is in the state `name`, at any level.
    pub fn is_in(&mut self, rank: u32, name: &[u8]) -> bool {
        self.charge(name.len() / 16);
        let (program, behaviour) = (self.world.program, self.world.senses.body(rank).behaviour);
        let own = self.host_state(rank).and_then(|state| program.role_within(behaviour, state, name));
        let Some(role) = own.or_else(|| program.role_named(behaviour, name)) else {
            self.mention(Mention::UnknownState, name);
            return false;
        };
        self.mind_of(rank).stays.iter().any(|stay| stay.role == role)
    }
}
