//! Watches a run, and says which expectations it fell short of.

use glam::Vec3;

use super::Stage;
use super::expectation::{Expectation, Measure, When};
use crate::crowd::AgentId;
use crate::mind::Event;
use crate::pack::Diagnostic;
use crate::simulation::{AgentRef, Simulation};
use crate::space::{Grid, Hits};

/// A share of `max_speed`. Slower sideways motion than this belongs to neither side.
const SIDEWAYS: f32 = 0.05;

/// One agent under one expectation.
struct Case {
    id: AgentId,
    /// The goal, and the direction in which it lay when it was set.
    approach: Option<(Vec3, Vec3)>,
    side: f32,
    tally: f64,
    /// The value that decides, and its time: the best so far for `Once`, and the worst for `Always`.
    decisive: Option<(f64, f64)>,
}

pub(crate) struct Judge<'a> {
    stage: &'a Stage,
    /// By expectation.
    cases: Vec<Vec<Case>>,
    /// The last step's time.
    end: f64,
    grid: Grid,
    hits: Hits,
}

fn goal(agent: &AgentRef) -> Option<Vec3> {
    agent.target_position().or_else(|| agent.path_end())
}

impl Expectation {
    /// How far out of range `value` is. Negative inside it.
    fn excess(&self, value: f64) -> f64 {
        let least = if self.is_tally() { f64::NEG_INFINITY } else { self.at_least };
        (value - self.at_most).max(least - value).max(f64::MIN)
    }
}

impl<'a> Judge<'a> {
    pub fn new(stage: &'a Stage, simulation: &Simulation) -> Self {
        let case = |id| Case { id, approach: None, side: 0.0, tally: 0.0, decisive: None };
        let cases = |expectation: &Expectation| match &expectation.agent {
            Some(name) => stage.ids_of(name).unwrap_or_default().map(AgentId).map(case).collect(),
            None => simulation
                .agents()
                .filter(|agent| agent.state().is_some())
                .map(|agent| case(agent.id()))
                .collect(),
        };
        let (cases, end) = (
            stage.scene.expectations.iter().map(cases).collect(),
            stage.scene.steps as f64 * simulation.dt(),
        );
        let mut judge = Self { stage, cases, end, grid: Grid::default(), hits: Hits::default() };
        judge.observe(simulation, &[]);
        judge
    }

    pub fn count(&self) -> usize {
        self.cases.len()
    }

    /// Call it after every step, with that step's events.
    pub fn observe(&mut self, simulation: &Simulation, events: &[Event]) {
        let (time, slack) = (simulation.time(), simulation.dt() / 100.0);
        let mut all_cases = std::mem::take(&mut self.cases);
        for (expectation, cases) in self.stage.scene.expectations.iter().zip(&mut all_cases) {
            let from = if expectation.from.is_finite() { expectation.from } else { self.end };
            if time < from - slack || matches!(expectation.when, When::Once { by } if time > by + slack) {
                continue;
            }
            let (mut cases, agents): (Vec<_>, Vec<_>) = cases
                .iter_mut()
                .filter_map(|case| simulation.agent(case.id).ok().map(|agent| (case, agent)))
                .unzip();
            let among = self.among(expectation, &agents, simulation);
            for (index, (case, agent)) in cases.iter_mut().zip(&agents).enumerate() {
                let value = among
                    .get(index)
                    .copied()
                    .unwrap_or_else(|| case.measure(&expectation.measure, agent, events));
                let is_decisive = case.decisive.is_none_or(|(earlier, _)| match expectation.when {
                    When::Once { .. } => value < earlier,
                    When::Always if expectation.is_tally() => value > earlier,
                    When::Always => expectation.excess(value) > expectation.excess(earlier),
                });
                if is_decisive {
                    case.decisive = Some((value, time));
                }
            }
        }
        self.cases = all_cases;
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
        self.grid.rebuild(all.iter().map(AgentRef::position), reach);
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
        let expectations = self.stage.scene.expectations.iter().zip(&self.cases);
        expectations.filter_map(|(expectation, cases)| self.failure(expectation, cases)).collect()
    }

    fn failure(&self, expectation: &Expectation, cases: &[Case]) -> Option<Diagnostic> {
        let Expectation { place, at_least, at_most, when, .. } = expectation;
        let is_once = matches!(when, When::Once { .. });
        if cases.iter().all(|case| case.decisive.is_none()) {
            return Some(
                place.error("this was never checked", "it has no agents, or the run ends before `from`"),
            );
        }
        let judged = |case: &Case| {
            let (value, time) = case.decisive.or(is_once.then_some((f64::MAX, self.end)))?;
            Some(((value - at_most).max(at_least - value), case.id, value, time))
        };
        let failed: Vec<_> = cases.iter().filter_map(judged).filter(|(excess, ..)| *excess > 0.0).collect();
        let &(excess, id, value, time) = failed.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let who =
            self.stage.name_of(id).map_or(format!("agent {id}"), |name| format!("`{name}` (agent {id})"));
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

impl Case {
    fn measure(&mut self, measure: &Measure, agent: &AgentRef, events: &[Event]) -> f64 {
        let position = agent.position();
        let happened = |test: &dyn Fn(&Event) -> bool| {
            events.iter().any(|event| event.agent() == Some(self.id) && test(event))
        };
        match measure {
            Measure::Distance(point) => {
                point.or_else(|| goal(agent)).map_or(f64::INFINITY, |goal| goal.distance(position).into())
            }
            Measure::State(state) => {
                let passed =
                    happened(&|event| matches!(event, Event::StateChanged { to, .. } if **to == *state.key));
                f64::from(!passed && agent.state() != Some(&state.key))
            }
            Measure::Event(wanted) => f64::from(!happened(
                &|event| matches!(event, Event::Emitted { name, .. } if **name == **wanted),
            )),
            Measure::Speed => agent.velocity().length().into(),
            Measure::Outside(min, max) => {
                let out = position - position.clamp(*min, *max);
                f64::from(if min.z == max.z { out.truncate().length() } else { out.length() })
            }
            Measure::Stall if agent.is_stalled() => agent.stalled_for().into(),
            Measure::Corrections => agent.corrections() as f64,
            Measure::Overshoot | Measure::SideSwitches => self.tally(measure, goal(agent), agent),
            Measure::Stall | Measure::Separation | Measure::Overlap | Measure::Alignment => 0.0,
        }
    }

    fn tally(&mut self, measure: &Measure, goal: Option<Vec3>, agent: &AgentRef) -> f64 {
        let position = agent.position();
        if let Some(goal) = goal.filter(|&goal| self.approach.is_none_or(|(earlier, _)| earlier != goal)) {
            self.approach = Some((goal, (goal - position).normalize_or(agent.heading())));
        }
        let (goal, ahead) = *self.approach.get_or_insert((Vec3::NAN, agent.heading()));
        if let Measure::Overshoot = measure {
            self.tally = self.tally.max((position - goal).dot(ahead).into());
        } else {
            let sideways = ahead.cross(agent.velocity()).z;
            if sideways.abs() > SIDEWAYS * agent.vehicle().max_speed {
                self.tally +=
                    f64::from(std::mem::replace(&mut self.side, sideways.signum()) * sideways < 0.0);
            }
        }
        self.tally
    }
}
