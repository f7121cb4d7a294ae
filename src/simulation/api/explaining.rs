//! Why one agent moved as it did.

use crate::agents::AgentId;
use crate::mind::{Explanation, Pass};
use crate::simulation::{NoSuchAgent, Simulation};

/// # Explanations
impl Simulation {
    /// Chooses the one agent whose steps are explained from now on. It changes no result.
    pub fn explain(&mut self, agent: Option<AgentId>) -> Result<(), NoSuchAgent> {
        agent.iter().try_for_each(|&id| self.agent(id).map(drop))?;
        if std::mem::replace(&mut self.watched, agent) != agent {
            self.explanation = None;
        }
        Ok(())
    }

    /// Returns why that agent moved as it did in the last step, with the shapes that its scripts drew.
    pub fn explanation(&self) -> Option<&Explanation> {
        self.explanation.as_ref()
    }

    /// Returns the agent that was last chosen.
    pub fn explained_agent(&self) -> Option<AgentId> {
        self.watched
    }

    /// Explains how it would score and steer now, and changes nothing.
    pub(crate) fn explain_now(&mut self) {
        self.park_spots();
        self.sense();
        if let Some(rank) = self.watched.and_then(|id| self.state.agents.rank_of(id)) {
            // The last step's messages have been delivered.
            self.scratch.inbox.clear();
            let thought = self.rehearse(rank, Pass::Think).explanation;
            self.explanation = self.rehearse(rank, Pass::Steer).explanation.map(|it| it.after(thought));
        }
    }
}
