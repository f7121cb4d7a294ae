//! A* from a goal outwards, until it has reached everyone who is going there.
//!
//! For one agent that is plain A*. For many, the tree of ways back is their shared flow field.
//! It advances in small ticks, so that it can stop when a step's budget is spent.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Key};
use super::ground::{comfort, is_clear};
use super::route::Plan;
use crate::space::Terrain;

/// The work counted for one cast.
const CAST: usize = 8;
const GOAL: u32 = u32::MAX;

/// What a search is for, and how far it has got. That is enough to run it again to that point.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub goal: Vec2,
    pub radius: f32,
    /// Who asked, and from where.
    pub members: Vec<(u64, Vec2)>,
    pub ticks: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Visit {
    /// Which search this is from.
    stamp: u32,
    cost: f32,
    towards_goal: u32,
    is_settled: bool,
    has_members: bool,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    stamp: u32,
    /// By place.
    visits: Vec<Visit>,
    /// Least estimate first, then furthest from the goal.
    open: BinaryHeap<(Reverse<u32>, u32, Key, u32)>,
    end: Option<DVec2>,
    /// The box around the members.
    area: (DVec2, DVec2),
    /// The members that can step straight to each place.
    entries: FxHashMap<u32, Vec<usize>>,
    is_answered: Vec<bool>,
    /// Members to answer next, each with its first place if it has a way.
    ready: Vec<(usize, Option<u32>)>,
    unanswered: usize,
}

impl Search {
    /// Does a little more of `job`. Returns the work that it took, and perhaps a member's answer.
    pub fn tick(
        &mut self,
        terrain: &Terrain,
        graph: &mut Graph,
        job: &mut Job,
    ) -> (usize, Option<(u64, Plan)>) {
        job.ticks += 1;
        if job.ticks == 1 {
            (self.begin(terrain, graph, job), None)
        } else if let Some((member, first)) = self.ready.pop() {
            self.unanswered -= 1;
            let (owner, start) = job.members[member];
            let (plan, work) = first
                .map_or((Plan::Unreachable, 1), |first| self.plan(terrain, graph, start.as_dvec2(), first));
            (work, Some((owner, plan)))
        } else if self.is_answered.len() < job.members.len() {
            (self.admit(terrain, graph, job.members[self.is_answered.len()].1.as_dvec2()), None)
        } else {
            (self.expand(terrain, graph), None)
        }
    }

    pub fn is_done(&self) -> bool {
        self.unanswered == 0
    }

    fn begin(&mut self, terrain: &Terrain, graph: &mut Graph, job: &Job) -> usize {
        self.stamp = self.stamp.checked_add(1).unwrap_or_else(|| {
            self.visits.clear();
            1
        });
        self.open.clear();
        self.entries.clear();
        self.is_answered.clear();
        self.ready.clear();
        self.unanswered = job.members.len();
        let starts = job.members.iter().map(|(_, start)| start.as_dvec2());
        self.area =
            starts.fold((DVec2::MAX, DVec2::MIN), |(min, max), start| (min.min(start), max.max(start)));
        self.end = graph.patch.standing_place(terrain, job.goal.as_dvec2(), graph.radius);
        let (links, work) = self.end.map(|end| graph.reachable_from(terrain, end)).unwrap_or_default();
        links.into_iter().for_each(|(place, cost)| self.reach(graph, place, cost, GOAL));
        work + CAST
    }

    fn visit(&mut self, place: u32) -> &mut Visit {
        if self.visits.len() <= place as usize {
            self.visits.resize(place as usize + 1024, Visit::default());
        }
        let visit = &mut self.visits[place as usize];
        if visit.stamp != self.stamp {
            *visit = Visit { stamp: self.stamp, cost: f32::INFINITY, ..Visit::default() };
        }
        visit
    }

    #[inline]
    fn reach(&mut self, graph: &Graph, place: u32, cost: f32, towards_goal: u32) {
        let visit = self.visit(place);
        if cost < visit.cost && !visit.is_settled {
            (visit.cost, visit.towards_goal) = (cost, towards_goal);
            let found = &graph.places[place as usize];
            let away = (found.point - found.point.clamp(self.area.0, self.area.1)).abs();
            let estimate = cost + ((away.max_element() + 0.4143 * away.min_element()) * graph.haste) as f32;
            self.open.push((Reverse(estimate.to_bits()), cost.to_bits(), found.key, place));
        }
    }

    fn admit(&mut self, terrain: &Terrain, graph: &mut Graph, start: DVec2) -> usize {
        let member = self.is_answered.len();
        let is_direct = self.end.is_some_and(|end| is_clear(terrain, start, end, graph.radius));
        let (links, work) = if is_direct { Default::default() } else { graph.reachable_from(terrain, start) };
        self.is_answered.push(links.is_empty());
        if links.is_empty() {
            self.ready.push((member, is_direct.then_some(GOAL)));
        }
        for (place, _) in links {
            self.visit(place).has_members = true;
            self.entries.entry(place).or_default().push(member);
        }
        work + CAST
    }

    fn expand(&mut self, terrain: &Terrain, graph: &mut Graph) -> usize {
        let Some((.., place)) = self.open.pop() else {
            let left = self.is_answered.iter().enumerate().filter(|(_, is_answered)| !**is_answered);
            self.ready.extend(left.map(|(member, _)| (member, None)));
            return 1;
        };
        let visit = self.visit(place);
        if std::mem::replace(&mut visit.is_settled, true) {
            return 1;
        }
        let Visit { cost, has_members, .. } = *visit;
        for member in has_members.then(|| self.entries.remove(&place)).flatten().unwrap_or_default() {
            if !std::mem::replace(&mut self.is_answered[member], true) {
                self.ready.push((member, Some(place)));
            }
        }
        let (links, work) = graph.links(terrain, place);
        for (other, length) in smallvec::SmallVec::<[_; 32]>::from_slice(links) {
            self.reach(graph, other, cost + length, place);
        }
        work
    }

    /// The way from `start`, pulled tight and then eased off its corners.
    fn plan(&self, terrain: &Terrain, graph: &mut Graph, start: DVec2, first: u32) -> (Plan, usize) {
        let next = |&place: &u32| self.visits.get(place as usize).map(|visit| visit.towards_goal);
        let places = std::iter::successors(Some(first), next).take_while(|&place| place != GOAL);
        let (mut turns, mut work) = (vec![start], 0);
        for point in places.map(|place| graph.places[place as usize].point).chain(self.end) {
            if let [.., a, b] = turns[..]
                && (b - a).normalize_or_zero().dot((point - b).normalize_or_zero()) > 1.0 - 1e-12
            {
                turns.pop();
            }
            turns.push(point);
            work += 1;
        }
        let radius = graph.radius;
        let mut corners = vec![start];
        for pair in turns[1..].windows(2) {
            if !is_clear(terrain, corners[corners.len() - 1], pair[1], radius) {
                corners.push(pair[0]);
            }
        }
        corners.extend(self.end);
        for at in 1..corners.len() - 1 {
            let patch = graph.patch.gather(terrain, corners[at], radius + 3.0 * comfort(radius));
            let Some(gap) =
                patch.nearest(corners[at]).filter(|gap| gap.distance < radius + 0.9 * comfort(radius))
            else {
                continue;
            };
            let eased = [1.0, 0.5, 0.25].map(|share| {
                corners[at] + gap.normal.truncate() * (radius + comfort(radius) - gap.distance) * share
            });
            let is_better = |&point: &DVec2| {
                patch.clearance(point) >= gap.distance + 0.9 * point.distance(corners[at])
                    && [at - 1, at + 1].iter().all(|&other| is_clear(terrain, point, corners[other], radius))
            };
            corners[at] = eased.into_iter().find(is_better).unwrap_or(corners[at]);
        }
        (Plan::along(&corners), work / 8 + CAST * (turns.len() + 2 * corners.len()))
    }
}
