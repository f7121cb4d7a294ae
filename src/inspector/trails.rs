//! Where agents have been, and where they went before a rewind. It goes by simulated time, so a trail is as
//! true at any speed.

use std::collections::VecDeque;

use glam::Vec3;

use super::history::SECONDS;
use crate::agents::AgentId;
use crate::simulation::Simulation;

const MOST_AGENTS: usize = 300;
/// With no more agents than this, each is drawn as fully as the selected one.
const FEW: usize = 12;
/// Samples are this many seconds apart.
const INTERVAL: f64 = 0.08;
/// A full trail and a short one last this many seconds.
const LENGTHS: (f64, f64) = (10.0, 0.9);
/// A ghost that is not drawn fully has this many points.
const GHOST_POINTS: usize = 40;

#[derive(Clone)]
struct Sample {
    step: u64,
    /// These are in order of id.
    places: Vec<(AgentId, Vec3)>,
}

#[derive(Clone, Default)]
pub(super) struct Trails {
    samples: VecDeque<Sample>,
    /// The last future that was abandoned.
    ghosts: Vec<Sample>,
}

/// Returns the agent's id; 1 for a ghost, plus 2 if it is drawn fully; a count of points; and those.
fn write_line<'a>(
    out: &mut Vec<u32>,
    id: AgentId,
    style: u32,
    samples: impl Iterator<Item = &'a Sample>,
    now: Option<Vec3>,
) {
    let place =
        |sample: &Sample| Some(sample.places[sample.places.binary_search_by_key(&id, |it| it.0).ok()?].1);
    let start = out.len();
    out.extend([id.0 as u32, style, 0]);
    out.extend(samples.filter_map(place).chain(now).flat_map(|point| point.to_array().map(f32::to_bits)));
    out[start + 2] = ((out.len() - start) / 3 - 1) as u32;
}

impl Trails {
    pub fn abandon_after(&mut self, step: u64) {
        self.ghosts =
            self.samples.split_off(self.samples.partition_point(|sample| sample.step <= step)).into();
    }

    pub fn record(&mut self, simulation: &Simulation) {
        let step = simulation.steps();
        let age = |sample: &Sample| step.saturating_sub(sample.step) as f64 * simulation.dt();
        if self.samples.back().is_some_and(|last| age(last) < INTERVAL) {
            return;
        }
        let stride = simulation.agent_count().div_ceil(MOST_AGENTS).max(1) as u64;
        let is_kept = |id: AgentId| id.0.is_multiple_of(stride) || Some(id) == simulation.explained_agent();
        let places =
            simulation.agents().filter(|it| is_kept(it.id())).map(|it| (it.id(), it.position())).collect();
        self.samples.push_back(Sample { step, places });
        while self.samples.pop_front_if(|sample| age(sample) > SECONDS).is_some() {}
        if self.ghosts.last().is_some_and(|last| age(last) > SECONDS) {
            self.ghosts.clear();
        }
    }

    /// Returns 32-bit numbers, which `page/canvas/trails.js` reads.
    pub fn lines(&self, simulation: &Simulation) -> Vec<u32> {
        let (step, count, mut out) = (simulation.steps(), simulation.agent_count(), Vec::new());
        let is_full = |id| count <= FEW || Some(id) == simulation.explained_agent();
        let present = self.samples.partition_point(|sample| sample.step <= step);
        let future: Vec<_> = self.samples.range(present..).collect();
        let ghosts = if future.is_empty() { self.ghosts.iter().collect() } else { future };
        for &(id, _) in ghosts.first().into_iter().flat_map(|sample| &sample.places) {
            let stride = if is_full(id) { 1 } else { ghosts.len().div_ceil(GHOST_POINTS) };
            write_line(
                &mut out,
                id,
                1 + 2 * u32::from(is_full(id)),
                ghosts.iter().copied().step_by(stride),
                None,
            );
        }
        let since = |seconds: f64| {
            self.samples.partition_point(|it| it.step as f64 + seconds / simulation.dt() < step as f64)
        };
        let [full, short] = [if ghosts.is_empty() { LENGTHS.0 } else { SECONDS }, LENGTHS.1].map(since);
        for agent in simulation.agents().filter(|agent| count <= MOST_AGENTS || is_full(agent.id())) {
            let samples =
                self.samples.range(if is_full(agent.id()) { full } else { short }.min(present)..present);
            write_line(
                &mut out,
                agent.id(),
                2 * u32::from(is_full(agent.id())),
                samples,
                Some(agent.position()),
            );
        }
        out
    }
}
