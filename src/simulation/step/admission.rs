//! The second half of thinking: places are given out, and the winners change state.

use rustc_hash::FxHashMap;

use crate::agents::AgentId;
use crate::mind::{Event, Pass, award_places};
use crate::simulation::Simulation;

impl Simulation {
    pub(super) fn admit_winners(&mut self) {
        let (state, program) = (&mut self.state, &self.active.program);
        let winners = award_places(&mut state.agents, program, state.steps, state.dt);
        if winners.is_empty() {
            return;
        }
        let winners = winners.into_iter().map(|rank| state.agents.at(rank));
        let waiting = winners.filter(|agent| !program.role(agent.mind().role).children.is_empty());
        let waiting = waiting.map(|agent| (agent.id(), None)).collect();
        let earlier = self.outbox.pending.len();
        self.run_scripts(Pass::Admit);
        join_changes(&mut self.outbox.pending, earlier, waiting);
    }
}

/// An agent that reached a parent and won its place in one step never stopped there, so its two
/// changes of state are one. The events from `earlier` on are those of the winners.
fn join_changes(events: &mut Vec<Event>, earlier: usize, mut waiting: FxHashMap<AgentId, Option<usize>>) {
    for (index, event) in events[..earlier].iter().enumerate() {
        if let Event::StateChanged { agent, .. } = event
            && let Some(last_change) = waiting.get_mut(agent)
        {
            *last_change = Some(index);
        }
    }
    for event in events.split_off(earlier) {
        if let Event::StateChanged { agent, to: onward, .. } = &event
            && let Some(Some(last_change)) = waiting.remove(agent)
            && let Event::StateChanged { to, .. } = &mut events[last_change]
        {
            to.clone_from(onward);
        } else {
            events.push(event);
        }
    }
}
