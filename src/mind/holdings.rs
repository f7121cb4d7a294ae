//! What scripts can learn of the places that agents hold.

use super::perception::LISTED;
use super::turn::Turn;
use crate::agents::{Claim, Subject};

impl<'a> Turn<'a> {
    /// Returns the subject of the innermost claim of the states that the agent is in.
    pub fn claimed(&self) -> Option<&'a Subject> {
        let (mind, before) = (self.mind(), self.agent().mind());
        let held = |role| mind.claims().iter().find(|claim| claim.role == role);
        let claim = mind.stays.iter().rev().find_map(|stay| held(stay.role))?;
        // It was held or bid for as the pass began, and that copy outlives the call.
        let known = before.claims().iter().chain(before.bids().iter().flat_map(|bid| &bid.claims));
        known.map(|known| &known.subject).find(|&subject| *subject == claim.subject)
    }

    /// Returns the ranks of those that hold a place called `name` on the agent at `subject`, in order of id.
    pub fn holders(&mut self, subject: u32, name: &[u8]) -> Vec<u32> {
        let (world, id) = (self.world, self.world.senses.body(subject).id);
        let holders = world.holders_of(id);
        self.charge((LISTED + name.len() / 16) * (1 + holders.len()));
        let is_meant = |claim: &Claim| claim.subject == Subject::Agent(id) && claim.name.as_bytes() == name;
        holders.filter(|&rank| world.agent(rank).mind().claims().iter().any(is_meant)).collect()
    }
}
