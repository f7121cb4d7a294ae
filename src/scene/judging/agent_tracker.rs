//! One agent under one expectation.

use glam::Vec3;

use super::expectation::{Criterion, Expectation, When};
use crate::agents::AgentId;
use crate::mind::Event;
use crate::scene::scenery::distance_outside;
use crate::simulation::AgentRef;

/// This is a share of `max_speed`. Slower sideways motion than this belongs to neither side.
const SIDEWAYS: f32 = 0.05;

#[derive(Clone)]
pub(super) struct AgentTracker {
    pub id: AgentId,
    /// Kept for a failure, by when the agent may have gone.
    pub name: Option<Box<str>>,
    /// The goal, and the direction in which it lay when it was set.
    approach: Option<(Vec3, Vec3)>,
    side: f32,
    tally: f64,
    /// The value that decides, and its time: the best so far for `Once`, and the worst for `Always`.
    pub decisive: Option<(f64, f64)>,
    pub latest: Option<f64>,
}

fn goal(agent: &AgentRef) -> Option<Vec3> {
    agent.target_position().or_else(|| agent.path_end())
}

impl AgentTracker {
    pub fn new(id: AgentId, name: Option<&str>) -> Self {
        Self {
            id,
            name: name.map(Into::into),
            approach: None,
            side: 0.0,
            tally: 0.0,
            decisive: None,
            latest: None,
        }
    }

    /// Keeps `value` if it is the one that decides, so far.
    pub fn note(&mut self, expectation: &Expectation, value: f64, time: f64) {
        let is_decisive = self.decisive.is_none_or(|(earlier, _)| match expectation.when {
            When::Once { .. } => value < earlier,
            When::Always if expectation.is_tally() => value > earlier,
            When::Always => expectation.excess(value) > expectation.excess(earlier),
            When::Then => false,
        });
        self.latest = Some(value);
        if is_decisive {
            self.decisive = Some((value, time));
        }
    }

    /// Returns its own, from `events` that are in order of agent.
    fn own<'e>(&self, events: &[&'e Event]) -> impl Iterator<Item = &'e Event> {
        let first = events.partition_point(|event| event.agent() < Some(self.id));
        events[first..].iter().copied().take_while(|event| event.agent() == Some(self.id))
    }

    pub fn value(&mut self, criterion: &Criterion, agent: &AgentRef, events: &[&Event]) -> f64 {
        let position = agent.position();
        let happened = |test: &dyn Fn(&Event) -> bool| self.own(events).any(test);
        match criterion {
            Criterion::Distance(point) => point
                .map(|point| agent.settle(point))
                .or_else(|| goal(agent))
                .map_or(f64::INFINITY, |goal| goal.distance(position).into()),
            Criterion::State(state) => {
                let passed = happened(
                    &|event| matches!(event, Event::StateChanged { to, .. } if agent.state_lies_in(to, &state.key)),
                );
                f64::from(!passed && !agent.is_in(&state.key))
            }
            Criterion::Event(wanted) => f64::from(!happened(
                &|event| matches!(event, Event::Emitted { name, .. } if **name == **wanted),
            )),
            Criterion::Speed => agent.velocity().length().into(),
            Criterion::Outside(min, max) => distance_outside(position, *min, *max).into(),
            Criterion::Stall if agent.is_stalled() => agent.stalled_for().into(),
            Criterion::Corrections => agent.corrections() as f64,
            Criterion::Overshoot | Criterion::SideSwitches => self.tally(criterion, goal(agent), agent),
            Criterion::Stall
            | Criterion::Separation
            | Criterion::Overlap
            | Criterion::Alignment
            | Criterion::Count(_)
            | Criterion::Measure(_) => 0.0,
        }
    }

    /// Returns the value for an agent that has just gone, of which only its last events are left.
    pub fn last_value(&self, criterion: &Criterion, events: &[&Event]) -> Option<f64> {
        let is_wanted = |event: &Event| match (criterion, event) {
            (Criterion::Event(wanted), Event::Emitted { name, .. }) => **name == **wanted,
            (Criterion::State(wanted), Event::StateChanged { to, .. }) => **to == *wanted.key,
            _ => false,
        };
        self.own(events).any(is_wanted).then_some(0.0)
    }

    fn tally(&mut self, criterion: &Criterion, goal: Option<Vec3>, agent: &AgentRef) -> f64 {
        let position = agent.position();
        if let Some(goal) = goal.filter(|&goal| self.approach.is_none_or(|(earlier, _)| earlier != goal)) {
            self.approach = Some((goal, (goal - position).normalize_or(agent.heading())));
        }
        let (goal, ahead) = *self.approach.get_or_insert((Vec3::NAN, agent.heading()));
        if let Criterion::Overshoot = criterion {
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
