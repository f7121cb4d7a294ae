//! Shares each step's budget for searching among the agents that are waiting, oldest first.

use std::collections::BTreeMap;

use glam::Vec2;

use super::graph::{Graph, Key};
use super::route::Plan;
use super::search::{Job, Search};
use crate::space::Terrain;

/// Links kept between searches, at 8 bytes each.
const MOST_LINKS: usize = 4_000_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RouteRequest {
    /// The step on which it was made.
    pub since: u64,
    pub owner: u64,
    pub start: Vec2,
    pub goal: Vec2,
    pub radius: f32,
}

impl RouteRequest {
    /// Rounded up by under 2%, so that bodies of nearly one size share a graph.
    fn class(&self) -> u32 {
        self.radius.max(1e-3).to_bits().next_multiple_of(1 << 17)
    }

    fn purpose(&self) -> (u32, [u32; 2]) {
        (self.class(), self.goal.to_array().map(f32::to_bits))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Planner {
    /// By the bits of their radius.
    graphs: BTreeMap<u32, Graph>,
    revision: u64,
    job: Option<Job>,
    search: Search,
    /// Searches in a row that a changed obstacle cut short.
    setbacks: u32,
}

#[derive(Debug)]
pub(crate) struct SavedPlanner {
    pub explored: Vec<(f32, Vec<Key>)>,
    pub job: Option<Job>,
    pub setbacks: u32,
}

fn graph_for<'a>(graphs: &'a mut BTreeMap<u32, Graph>, terrain: &Terrain, radius: f32) -> &'a mut Graph {
    graphs.entry(radius.to_bits()).or_insert_with(|| Graph::new(terrain, radius.into()))
}

impl Planner {
    /// Answers as many `requests` as `budget` allows, each with its owner and its goal.
    pub fn work(
        &mut self,
        terrain: &Terrain,
        requests: &mut [RouteRequest],
        budget: usize,
        mut answer: impl FnMut(u64, Vec2, Plan),
    ) {
        if self.revision != terrain.revision {
            *self =
                Self { revision: terrain.revision, setbacks: self.setbacks_now(terrain), ..Self::default() };
        }
        // Obstacles that change on every step must not starve a long search for ever.
        let mut left = budget.max(1).saturating_mul(1 << self.setbacks);
        requests.sort_unstable_by_key(|request| (request.purpose(), request.owner));
        let mut groups: Vec<_> = requests.chunk_by(|a, b| a.purpose() == b.purpose()).collect();
        // Those in the search under way are still marked as waiting.
        let under_way =
            self.job.as_ref().map(|job| (job.radius.to_bits(), job.goal.to_array().map(f32::to_bits)));
        groups.retain(|group| Some(group[0].purpose()) != under_way);
        groups.sort_by_cached_key(|group| group.iter().map(|request| (request.since, request.owner)).min());
        let mut groups = groups.into_iter();
        while left > 0 {
            if self.job.is_none() {
                self.job = groups.next().map(|group| self.begin(group));
            }
            let Some(job) = &mut self.job else { break };
            let graph = graph_for(&mut self.graphs, terrain, job.radius);
            while left > 0 && (job.ticks == 0 || !self.search.is_done()) {
                let (work, answered) = self.search.tick(terrain, graph, job);
                left = left.saturating_sub(work);
                answered.into_iter().for_each(|(owner, plan)| answer(owner, job.goal, plan));
            }
            if self.search.is_done() {
                (self.job, self.setbacks) = (None, 0);
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    fn begin(&mut self, group: &[RouteRequest]) -> Job {
        if self.graphs.len() > 256 || self.graphs.values().map(Graph::link_count).sum::<usize>() > MOST_LINKS
        {
            self.graphs.clear();
        }
        let members = group.iter().map(|request| (request.owner, request.start)).collect();
        Job { goal: group[0].goal, radius: f32::from_bits(group[0].class()), members, ticks: 0 }
    }

    fn setbacks_now(&self, terrain: &Terrain) -> u32 {
        (self.setbacks + u32::from(self.revision != terrain.revision && self.job.is_some())).min(10)
    }

    pub fn save(&self, terrain: &Terrain) -> SavedPlanner {
        let is_current = self.revision == terrain.revision;
        let explored = self
            .graphs
            .iter()
            .filter(|_| is_current)
            .map(|(&bits, graph)| (f32::from_bits(bits), graph.explored()));
        let job = self.job.clone().filter(|_| is_current);
        SavedPlanner { explored: explored.collect(), job, setbacks: self.setbacks_now(terrain) }
    }

    /// Works everything out again, up to where it was saved. `None` if it cannot have come from `terrain`.
    pub fn restore(saved: SavedPlanner, terrain: &Terrain) -> Option<Self> {
        let mut planner =
            Self { revision: terrain.revision, setbacks: saved.setbacks.min(10), ..Self::default() };
        let is_radius = |radius: &f32| (1e-3..1e10).contains(radius);
        for (radius, keys) in saved.explored {
            let graph = graph_for(&mut planner.graphs, terrain, Some(radius).filter(is_radius)?);
            keys.into_iter().try_for_each(|key| graph.explore(terrain, key))?;
        }
        if let Some(mut job) = saved.job {
            let is_sane = |point: Vec2| crate::motion::is_sane(point.extend(0.0));
            let is_sound = is_sane(job.goal)
                && !job.members.is_empty()
                && job.members.iter().all(|member| is_sane(member.1));
            let graph = graph_for(
                &mut planner.graphs,
                terrain,
                Some(job.radius).filter(|radius| is_sound && is_radius(radius))?,
            );
            for _ in 0..std::mem::take(&mut job.ticks) {
                planner.search.tick(terrain, graph, &mut job);
                if planner.search.is_done() {
                    return None;
                }
            }
            planner.job = Some(job);
        }
        Some(planner)
    }
}
