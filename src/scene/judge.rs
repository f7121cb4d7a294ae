//! Watches a run, and says which expectations it fell short of.

use glam::Vec3;

use super::Stage;
use super::case::Case;
use super::census::Census;
use super::expectation::{Expectation, Measure, When};
use super::roster::Roster;
use crate::crowd::AgentId;
use crate::mind::Event;
use crate::pack::{Diagnostic, Name};
use crate::simulation::{AgentRef, Simulation};
use crate::space::Space;
use crate::space::{Grid, Hits};

/// The cases of one expectation.
struct Docket {
    open: Vec<Case>,
    /// Those whose agents have gone.
    closed: Vec<Case>,
}

pub(crate) struct Judge<'a> {
    stage: &'a Stage,
    /// By expectation.
    dockets: Vec<Docket>,
    /// Agents with this id or a later one have yet to be seen.
    ids_seen: u64,
    /// The last step's time.
    end: f64,
    grid: Grid,
    hits: Hits,
}

impl<'a> Judge<'a> {
    pub fn new(stage: &'a Stage, simulation: &Simulation) -> Self {
        // A count has one case, which stands for no agent.
        let docket = |expectation: &Expectation| Docket {
            open: expectation.census().map(|_| Case::new(AgentId(0), None)).into_iter().collect(),
            closed: Vec::new(),
        };
        let mut judge = Self {
            stage,
            dockets: stage.scene.expectations.iter().map(docket).collect(),
            ids_seen: 0,
            end: stage.scene.steps as f64 * simulation.dt(),
            grid: Grid::default(),
            hits: Hits::default(),
        };
        judge.observe(simulation, &[]);
        judge
    }

    pub fn count(&self) -> usize {
        self.dockets.len()
    }

    /// Call it after every step, with that step's events.
    pub fn observe(&mut self, simulation: &Simulation, events: &[Event]) {
        let (time, slack, roster) = (simulation.time(), simulation.dt() / 100.0, &self.stage.roster);
        let newcomers = std::mem::replace(&mut self.ids_seen, simulation.ids_given())..self.ids_seen;
        let newcomers: Vec<_> = newcomers.filter_map(|id| simulation.agent(AgentId(id)).ok()).collect();
        let mut events: Vec<_> = events.iter().collect();
        events.sort_by_key(|event| event.agent());
        let mut dockets = std::mem::take(&mut self.dockets);
        for (expectation, docket) in self.stage.scene.expectations.iter().zip(&mut dockets) {
            if matches!(expectation.when, When::Once { by } if time > by + slack) {
                continue;
            }
            let has_begun =
                time >= if expectation.from.is_finite() { expectation.from } else { self.end } - slack;
            if let Some(census) = expectation.census() {
                if has_begun {
                    let count = count(census, expectation.agent.as_ref(), roster, simulation);
                    docket.open[0].note(expectation, count as f64, time);
                }
                continue;
            }
            let is_about = |agent: &&AgentRef| match &expectation.agent {
                Some(name) => roster.name_of(**agent) == Some(&name.key),
                None => agent.state().is_some(),
            };
            docket.open.extend(
                newcomers.iter().filter(is_about).map(|agent| Case::new(agent.id(), roster.name_of(*agent))),
            );
            if has_begun {
                self.hear(expectation, docket, simulation, &events);
            }
        }
        self.dockets = dockets;
    }

    fn hear(
        &mut self,
        expectation: &Expectation,
        docket: &mut Docket,
        simulation: &Simulation,
        events: &[&Event],
    ) {
        for mut case in docket.open.extract_if(.., |case| simulation.agent(case.id).is_err()) {
            if let Some(value) = case.last_measure(&expectation.measure, events) {
                case.note(expectation, value, simulation.time());
            }
            docket.closed.push(case);
        }
        let agents: Vec<_> = docket.open.iter().filter_map(|case| simulation.agent(case.id).ok()).collect();
        let among = self.among(expectation, &agents, simulation);
        for (index, (case, agent)) in docket.open.iter_mut().zip(&agents).enumerate() {
            let value = among
                .get(index)
                .copied()
                .unwrap_or_else(|| case.measure(&expectation.measure, agent, events));
            case.note(expectation, value, simulation.time());
        }
    }

    /// Each agent's value, for the measures that depend on the others. Empty for the rest.
    fn among(&mut self, expectation: &Expectation, agents: &[AgentRef], simulation: &Simulation) -> Vec<f64> {
        let is_overlap = match expectation.measure {
            Measure::Alignment => {
                let sum: Vec3 = agents.iter().map(|agent| agent.velocity().normalize_or_zero()).sum();
                return vec![f64::from(sum.length()) / agents.len() as f64; agents.len()];
            }
            Measure::Separation => false,
            Measure::Overlap => true,
            _ => return Vec::new(),
        };
        let all: Vec<_> = simulation.agents().collect();
        let widest = all.iter().map(|agent| agent.vehicle().radius).fold(0.0, f32::max);
        let reach = if is_overlap { 2.0 * widest } else { expectation.at_least as f32 }.max(0.01);
        self.grid.rebuild(all.iter().map(AgentRef::position), reach, Space::Volume);
        let measure = |agent: &AgentRef| {
            self.grid.within(agent.position(), reach, u32::MAX, &mut self.hits);
            let others =
                self.hits.ranks().iter().map(|&rank| &all[self.grid.order()[rank as usize] as usize]);
            let gaps = others.filter(|other| other.id() != agent.id()).map(|other| {
                let bodies = if is_overlap { agent.vehicle().radius + other.vehicle().radius } else { 0.0 };
                f64::from(agent.position().distance(other.position()) - bodies)
            });
            let least = gaps.fold(f64::MAX, f64::min);
            if is_overlap { (-least).max(0.0) } else { least }
        };
        agents.iter().map(measure).collect()
    }

    pub fn failures(&self) -> Vec<Diagnostic> {
        let expectations = self.stage.scene.expectations.iter().zip(&self.dockets);
        expectations.filter_map(|(expectation, docket)| self.failure(expectation, docket)).collect()
    }

    fn failure(&self, expectation: &Expectation, docket: &Docket) -> Option<Diagnostic> {
        let mut cases: Vec<_> = docket.open.iter().chain(&docket.closed).collect();
        cases.sort_by_key(|case| case.id);
        let Expectation { place, at_least, at_most, when, .. } = expectation;
        let is_once = matches!(when, When::Once { .. });
        if cases.iter().all(|case| case.decisive.is_none()) {
            return Some(
                place.error("this was never checked", "it has no agents, or the run ends before its time"),
            );
        }
        let judged = |(index, case): (usize, &&Case)| {
            let (value, time) = case.decisive.or(is_once.then_some((f64::MAX, self.end)))?;
            Some(((value - at_most).max(at_least - value), index, value, time))
        };
        let failed: Vec<_> =
            cases.iter().enumerate().filter_map(judged).filter(|(excess, ..)| *excess > 0.0).collect();
        let &(excess, worst, value, time) = failed.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let who = match cases[worst] {
            _ if expectation.census().is_some() => "the count".into(),
            Case { id, name: Some(name), .. } => format!("`{name}` (agent {id})"),
            Case { id, .. } => format!("agent {id}"),
        };
        let others = if failed.len() > 1 {
            format!(", and {} more fell short", failed.len() - 1)
        } else {
            String::new()
        };
        let since =
            if expectation.from > 0.0 { format!(" from {:.2} s", expectation.from) } else { String::new() };
        let deadline = if let When::Once { by } = when {
            format!("{since} by {:.2} s", by.min(self.end))
        } else {
            String::new()
        };
        if value == f64::MAX {
            return Some(place.error(format!("{who} was gone before it was checked{others}"), ""));
        }
        let what = expectation.describe(value);
        if matches!(expectation.measure, Measure::State(_) | Measure::Event(_)) || value.is_infinite() {
            return Some(place.error(format!("{who} {what}{deadline}{others}"), ""));
        }
        let (side, limit) = if value > *at_most { ("over", at_most) } else { ("under", at_least) };
        Some(place.error(
            format!("{who} {what}{deadline}, at {time:.2} s{others}"),
            format!("{} {side} the limit of {limit}", (excess * 1e3).round() / 1e3),
        ))
    }
}

/// Among the agents called `name`. With neither that nor a tag, among those that have a script.
fn count(census: &Census, name: Option<&Name>, roster: &Roster, simulation: &Simulation) -> usize {
    match name {
        Some(name) => roster.members(&name.key, simulation).filter(|agent| census.includes(agent)).count(),
        None => {
            let asked_about =
                simulation.agents().filter(|agent| census.tag.is_some() || agent.state().is_some());
            asked_about.filter(|agent| census.includes(agent)).count()
        }
    }
}
