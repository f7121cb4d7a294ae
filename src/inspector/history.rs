//! The recent past: saves to go back to, and each agent's changes of state.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::verdicts::Verdicts;
use crate::agents::AgentId;
use crate::simulation::{Error, Simulation};

pub(super) const SECONDS: f64 = 30.0;
const MOST_BYTES: usize = 128 << 20;
/// Saves are this many seconds apart, when the budget allows it.
const FINEST: f64 = 0.05;
/// This many transitions are kept for one agent.
const MOST_TRANSITIONS: usize = 200;

#[derive(Clone)]
struct Moment {
    step: u64,
    save: Arc<[u8]>,
    verdicts: Option<Verdicts>,
}

/// The first step that was taken in `to`, counting from 1.
#[derive(Clone)]
pub(super) struct Transition {
    pub step: u64,
    pub from: Arc<str>,
    pub to: Arc<str>,
}

/// A big world gets fewer saves, so that they still span the time. After a rewind it holds the old future
/// too, until that is abandoned.
#[derive(Clone, Default)]
pub(super) struct History {
    moments: VecDeque<Moment>,
    bytes: usize,
    transitions: HashMap<AgentId, VecDeque<Transition>>,
}

impl History {
    /// Forgets what came after `step`.
    pub fn abandon_after(&mut self, step: u64) {
        while let Some(moment) = self.moments.pop_back_if(|moment| moment.step > step) {
            self.bytes -= moment.save.len();
        }
        self.transitions.values_mut().for_each(|all| all.retain(|transition| transition.step <= step));
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn has_future(&self, step: u64) -> bool {
        self.moments.back().is_some_and(|moment| moment.step > step)
    }

    pub fn note_transition(&mut self, agent: AgentId, transition: Transition, simulation: &Simulation) {
        let is_old =
            |it: &Transition| simulation.steps().saturating_sub(it.step) as f64 * simulation.dt() > SECONDS;
        if self.transitions.len() > 2 * simulation.agent_count() + 1000
            && self.transitions.len().is_power_of_two()
        {
            self.transitions.retain(|_, all| !all.back().is_none_or(is_old));
        }
        let all = self.transitions.entry(agent).or_default();
        while all.len() >= MOST_TRANSITIONS || all.front().is_some_and(is_old) {
            all.pop_front();
        }
        all.push_back(transition);
    }

    /// Returns those up to `step`, oldest first.
    pub fn transitions(&self, agent: AgentId, step: u64) -> impl Iterator<Item = &Transition> {
        self.transitions.get(&agent).into_iter().flatten().filter(move |transition| transition.step <= step)
    }

    pub fn record_if_due(&mut self, simulation: &Simulation, verdicts: &Option<Verdicts>) {
        let (step, dt) = (simulation.steps(), simulation.dt());
        let is_due = self.moments.back().is_none_or(|last| {
            let interval = FINEST.max(SECONDS * last.save.len() as f64 / MOST_BYTES as f64);
            step > last.step && (step - last.step) as f64 * dt >= interval - dt / 2.0
        });
        if is_due {
            self.record(simulation, verdicts);
        }
    }

    /// It takes the place of any save of this step.
    pub fn record(&mut self, simulation: &Simulation, verdicts: &Option<Verdicts>) {
        let (step, save): (_, Arc<[u8]>) = (simulation.steps(), simulation.save().into());
        self.bytes -= self.moments.pop_back_if(|last| last.step == step).map_or(0, |last| last.save.len());
        self.bytes += save.len();
        self.moments.push_back(Moment { step, save, verdicts: verdicts.clone() });
        let is_old = |moment: &Moment| step.saturating_sub(moment.step) as f64 * simulation.dt() > SECONDS;
        while self.moments.len() > 1 && (self.bytes > MOST_BYTES || self.moments.front().is_some_and(is_old))
        {
            self.bytes -= self.moments.pop_front().map_or(0, |moment| moment.save.len());
        }
    }

    /// Returns the first and last steps that can be gone back to.
    pub fn span(&self) -> Option<(u64, u64)> {
        Some((self.moments.front()?.step, self.moments.back()?.step))
    }

    /// Loads the save that is nearest to `step`, without being on the far side of the present from it.
    pub fn rewind(
        &mut self,
        simulation: &mut Simulation,
        verdicts: &mut Option<Verdicts>,
        step: u64,
    ) -> Result<(), Error> {
        let now = simulation.steps();
        // So that scrubbing can come back to the very moment that it left, with any edits.
        if !self.has_future(now) {
            self.record(simulation, verdicts);
        }
        let earlier = self.moments.partition_point(|moment| moment.step <= step).saturating_sub(1);
        let would_stick = step > now && self.moments.get(earlier).is_some_and(|moment| moment.step <= now);
        if let Some(moment) = self.moments.get(earlier + usize::from(would_stick)) {
            simulation.load(&moment.save)?;
            verdicts.clone_from(&moment.verdicts);
        }
        Ok(())
    }
}
