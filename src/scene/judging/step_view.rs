//! One moment of a run, as expectations and measures see it.

use crate::agents::AgentId;
use crate::mind::Event;
use crate::pack::Name;
use crate::scene::roster::Roster;
use crate::simulation::{AgentRef, Simulation};

pub(super) struct StepView<'a> {
    pub simulation: &'a Simulation,
    pub roster: &'a Roster,
    /// The last step's, in order of agent.
    pub events: Vec<&'a Event>,
    newcomers: Vec<AgentRef<'a>>,
}

impl<'a> StepView<'a> {
    /// Agents with the id `ids_seen`, or a later one, are new.
    pub fn new(
        simulation: &'a Simulation,
        roster: &'a Roster,
        events: &'a [Event],
        ids_seen: &mut u64,
    ) -> Self {
        let ids = std::mem::replace(ids_seen, simulation.ids_given())..*ids_seen;
        // A save may have given out far more ids than it has agents.
        let newcomers = match ids.clone().count() > simulation.agent_count() {
            true => simulation.agents().filter(|agent| ids.contains(&agent.id().0)).collect(),
            false => ids.filter_map(|id| simulation.agent(AgentId(id)).ok()).collect(),
        };
        let mut events: Vec<_> = events.iter().collect();
        events.sort_by_key(|event| event.agent());
        Self { simulation, roster, events, newcomers }
    }

    /// Returns the new agents that are called `name`, or with none those that have a script.
    pub fn newcomers(&self, name: Option<&Name>) -> impl Iterator<Item = AgentRef<'a>> {
        self.newcomers.iter().copied().filter(move |&agent| match name {
            Some(name) => self.roster.name_of(agent) == Some(&name.key),
            None => agent.state().is_some(),
        })
    }

    /// Times are compared with this much to spare, as steps add up inexactly.
    fn slack(&self) -> f64 {
        self.simulation.dt() / 100.0
    }

    pub fn has_reached(&self, time: f64) -> bool {
        self.simulation.time() >= time - self.slack()
    }

    pub fn has_passed(&self, time: f64) -> bool {
        self.simulation.time() > time + self.slack()
    }
}
