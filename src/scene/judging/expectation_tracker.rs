//! Follows one expectation through a run.

use glam::Vec3;

use super::agent_tracker::AgentTracker;
use super::expectation::{Criterion, Expectation, When};
use super::step_view::StepView;
use crate::agents::AgentId;
use crate::pack::Diagnostic;
use crate::simulation::{AgentRef, Simulation};
use crate::space::{Grid, Hits, Space};

/// How an expectation has fallen short.
pub(crate) struct Shortfall {
    pub diagnostic: Diagnostic,
    /// This is near 0 if one agent just misses, and rises towards 1.
    pub severity: f64,
    /// No more of the run could mend it.
    pub is_final: bool,
}

#[derive(Clone)]
pub(super) struct ExpectationTracker {
    open: Vec<AgentTracker>,
    /// The agents of these trackers have gone.
    closed: Vec<AgentTracker>,
    /// Its `by` has passed.
    is_overdue: bool,
    /// The run ends at this time.
    end: f64,
}

impl ExpectationTracker {
    pub fn new(expectation: &Expectation, end: f64) -> Self {
        // These have one case, which stands for no agent.
        let is_of_all = matches!(expectation.criterion, Criterion::Count(_) | Criterion::Measure(_));
        Self {
            open: is_of_all.then(|| AgentTracker::new(AgentId(0), None)).into_iter().collect(),
            closed: Vec::new(),
            is_overdue: false,
            end,
        }
    }

    pub fn hear(&mut self, expectation: &Expectation, view: &StepView) {
        let &StepView { simulation, roster, ref events, .. } = view;
        self.is_overdue = matches!(expectation.when, When::Once { by } if view.has_passed(by));
        if self.is_overdue {
            return;
        }
        let has_begun =
            view.has_reached(if expectation.from.is_finite() { expectation.from } else { self.end });
        let (name, time) = (expectation.agent.as_ref(), simulation.time());
        match &expectation.criterion {
            Criterion::Count(agent_filter) if has_begun => {
                return self.open[0].note(
                    expectation,
                    roster.counted_by(agent_filter, name, simulation).count() as f64,
                    time,
                );
            }
            Criterion::Count(_) | Criterion::Measure(_) => return,
            _ => self.open.extend(
                view.newcomers(name).map(|agent| AgentTracker::new(agent.id(), roster.name_of(agent))),
            ),
        }
        if !has_begun {
            return;
        }
        let agents: Vec<_> =
            self.open.iter().filter_map(|agent_tracker| simulation.agent(agent_tracker.id).ok()).collect();
        if agents.len() < self.open.len() {
            for mut agent_tracker in
                self.open.extract_if(.., |agent_tracker| simulation.agent(agent_tracker.id).is_err())
            {
                agent_tracker
                    .last_value(&expectation.criterion, events)
                    .into_iter()
                    .for_each(|it| agent_tracker.note(expectation, it, time));
                self.closed.push(agent_tracker);
            }
        }
        let among = among(expectation, &agents, simulation);
        for (index, (agent_tracker, agent)) in self.open.iter_mut().zip(&agents).enumerate() {
            let value = among
                .get(index)
                .copied()
                .unwrap_or_else(|| agent_tracker.value(&expectation.criterion, agent, events));
            agent_tracker.note(expectation, value, time);
        }
    }

    /// Makes the tracker of a `Measure`, which has come to `value`.
    pub fn of_measure(expectation: &Expectation, value: Option<f64>, end: f64) -> Self {
        let mut tracker = Self::new(expectation, end);
        value.into_iter().for_each(|value| tracker.open[0].note(expectation, value, end));
        tracker
    }

    /// Returns whether every agent has done what it must do once, or is now as it must always be.
    pub fn is_met(&self, expectation: &Expectation) -> bool {
        let is_in_range = |value: f64| (expectation.at_least..=expectation.at_most).contains(&value);
        if let When::Once { .. } = expectation.when {
            let mut agent_trackers = self.open.iter().chain(&self.closed).peekable();
            agent_trackers.peek().is_some()
                && agent_trackers
                    .all(|agent_tracker| agent_tracker.decisive.is_some_and(|(value, _)| is_in_range(value)))
        } else {
            !self.open.is_empty()
                && self.open.iter().all(|agent_tracker| agent_tracker.latest.is_some_and(is_in_range))
        }
    }

    pub fn shortfall(&self, expectation: &Expectation) -> Option<Shortfall> {
        let mut agent_trackers: Vec<_> = self.open.iter().chain(&self.closed).collect();
        agent_trackers.sort_by_key(|agent_tracker| agent_tracker.id);
        let Expectation { place, at_least, at_most, when, .. } = expectation;
        if agent_trackers.iter().all(|agent_tracker| agent_tracker.decisive.is_none()) {
            let diagnostic =
                place.error("this was never checked", "it has no agents, or the run ends before its time");
            return Some(Shortfall { diagnostic, severity: 1.0, is_final: false });
        }
        let judged = |&agent_tracker: &&'_ AgentTracker| {
            let (value, time) = agent_tracker
                .decisive
                .or(matches!(when, When::Once { .. }).then_some((f64::MAX, self.end)))?;
            Some(((value - at_most).max(at_least - value), agent_tracker.clone(), value, time))
        };
        let failed: Vec<_> =
            agent_trackers.iter().filter_map(judged).filter(|(excess, ..)| *excess > 0.0).collect();
        let &(excess, ref worst, value, time) = failed.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let severity = failed.iter().map(|(excess, ..)| 1.0 - 1.0 / (1.0 + excess)).sum::<f64>()
            / agent_trackers.len() as f64;

        let who = match (&expectation.criterion, worst) {
            (Criterion::Count(_), _) => "the count".into(),
            (Criterion::Measure(name), _) => format!("`{}`", name.key),
            (_, AgentTracker { id, name: Some(name), .. }) => format!("`{name}` (agent {id})"),
            (_, AgentTracker { id, .. }) => format!("agent {id}"),
        };
        let others = if failed.len() > 1 {
            format!(", and {} more fell short", failed.len() - 1)
        } else {
            String::new()
        };
        let deadline = match when {
            When::Once { by } if expectation.from > 0.0 => {
                format!(" between {:.2} s and {:.2} s", expectation.from, by.min(self.end))
            }
            When::Once { by } => format!(" by {:.2} s", by.min(self.end)),
            _ => String::new(),
        };
        let what = expectation.describe(value);
        let diagnostic = if value == f64::MAX {
            place.error(format!("{who} was gone before it was checked{others}"), "")
        } else if matches!(expectation.criterion, Criterion::State(_) | Criterion::Event(_))
            || value.is_infinite()
        {
            place.error(format!("{who} {what}{deadline}{others}"), "")
        } else {
            let (side, limit) = if value > *at_most { ("over", at_most) } else { ("under", at_least) };
            place.error(
                format!("{who} {what}{deadline}, at {time:.2} s{others}"),
                format!("{} {side} the limit of {limit}", (excess * 1e3).round() / 1e3),
            )
        };
        let is_final = match when {
            When::Once { .. } => self.is_overdue || value == f64::MAX,
            _ if matches!(expectation.criterion, Criterion::Measure(_)) => false,
            _ => !expectation.is_tally() || value > *at_most,
        };
        Some(Shortfall { diagnostic, severity, is_final })
    }
}

/// Returns each agent's value, for the criteria that depend on the others. Empty for the rest.
fn among(expectation: &Expectation, agents: &[AgentRef], simulation: &Simulation) -> Vec<f64> {
    let is_overlap = match expectation.criterion {
        Criterion::Alignment => {
            let sum: Vec3 = agents.iter().map(|agent| agent.velocity().normalize_or_zero()).sum();
            return vec![f64::from(sum.length()) / agents.len() as f64; agents.len()];
        }
        Criterion::Separation => false,
        Criterion::Overlap => true,
        _ => return Vec::new(),
    };
    let all: Vec<_> = simulation.agents().filter(|agent| !agent.is_spot()).collect();
    let widest = all.iter().map(|agent| agent.vehicle().radius).fold(0.0, f32::max);
    let reach = if is_overlap { 2.0 * widest } else { expectation.at_least as f32 }.max(0.01);
    let (mut grid, mut hits) = (Grid::default(), Hits::default());
    grid.rebuild(all.iter().map(AgentRef::position), reach, Space::Volume);
    let value = |agent: &AgentRef| {
        grid.within(agent.position(), reach, u32::MAX, &mut hits);
        let others = hits.ranks().iter().map(|&rank| &all[grid.indices()[rank as usize] as usize]);
        let gaps = others.filter(|other| other.id() != agent.id()).map(|other| {
            let bodies = if is_overlap { agent.vehicle().radius + other.vehicle().radius } else { 0.0 };
            f64::from(agent.position().distance(other.position()) - bodies)
        });
        let least = gaps.fold(f64::MAX, f64::min);
        if is_overlap { (-least).max(0.0) } else { least }
    };
    agents.iter().map(value).collect()
}
