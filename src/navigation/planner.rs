//! Shares each step's budget for searching among the agents that are waiting, oldest first.
//!
//! One job at a time may be paused from step to step. [`Planning`] says which, and the planner only caches it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use glam::Vec3;

use super::alteration::Alteration;
use super::errand::{RouteRequest, Traveller};
use super::field::{Charter, RouteField};
use super::flood::{Flood, PocketSet};
use super::job::{Allowance, Job, Workshop};
use super::mesh::square::Area;
use super::mesh::strait::RadiusClass;
use super::plan::Plan;
use super::planning::Planning;
use super::reach::{DeadEnd, DeadEnds};
use super::route_filter::{Jumps, Spot};
use super::search::SearchBuffers;
use crate::space::Terrain;

/// A world with more pieces than this is meshed only where searches go. A mesh takes about 450 bytes for each.
const MOST_PIECES_AHEAD: usize = 1_500_000;
/// This many meshes are kept, each for one radius class.
const MOST_RADIUS_CLASSES: usize = 8;
/// At most this many travellers share a search, so that those who ask later do not wait for all of them.
const MOST_TRAVELLERS: usize = 1024;
/// Each setback multiplies the budget by this, so that ground which keeps changing cannot starve a long search.
const SETBACK_FACTOR: f64 = 1.5;
/// The mesh of this many pieces fits a processor's cache. Work in a larger one is slower, by up to the second.
const PIECES_IN_CACHE: f64 = 20_000.0;
const MOST_SLOWNESS: f64 = 3.0;
/// Work on a level is at least this much slower, since it must follow the floors.
const LEVEL_SLOWNESS: f64 = 2.0;
/// Handing over one plan is this much work.
const ANSWER_WORK: usize = 4;

/// This is a plan for a traveller to this goal.
pub(crate) struct Answer {
    pub traveller: Traveller,
    pub goal: Vec3,
    pub plan: Plan,
}

#[derive(Default)]
pub(crate) struct Planner {
    pub(super) workshop: Workshop,
    /// A paused job holds the workshop's buffers, so a brief search has these.
    pub(super) brief_buffers: SearchBuffers,
    pub(super) charter: Charter,
    /// Each of these is known by the bits of its goal and its radius, and by its work.
    pub(super) kept_fields: FxHashMap<([u32; 3], u32, usize), Arc<RouteField>>,
    job: Option<Job>,
    dead_ends: DeadEnds,
}

impl Planner {
    /// Meshes the terrain for bodies of ordinary size, unless it is too large. Returns whether it has. `progress` is told
    /// the tiles that are done, and how many there are.
    pub fn prepare(&mut self, terrain: &Terrain, progress: &dyn Fn(usize, usize)) -> bool {
        let Some([min, max]) = terrain
            .spread()
            .filter(|_| terrain.fixed_parts() <= MOST_PIECES_AHEAD && terrain.obstacles.airspace().is_none())
        else {
            return false;
        };
        let index = self.workshop.mesh_for(RadiusClass::USUAL);
        self.workshop.meshes[index].build_all(Area { min, max }, terrain, progress);
        true
    }

    /// Call it after each change to `terrain`.
    pub fn notice(&mut self, alteration: &Alteration, terrain: &Terrain) {
        self.forget_searches();
        for tiles in self.workshop.meshes.iter_mut().filter(|_| alteration.changes_mesh) {
            tiles.forget(alteration.area, alteration.may_have_removed, terrain);
        }
    }

    pub fn forget_searches(&mut self) {
        self.job = None;
        self.dead_ends.clear();
        self.kept_fields.clear();
    }

    /// Makes the cache again, if it is not that of `planning`. It does all the work that led up to that.
    pub fn catch_up(&mut self, terrain: &Terrain, planning: &Planning) {
        if !self.dead_ends.iter().map(|it| &it.0).eq(&planning.dead_ends) {
            let known = std::mem::take(&mut self.dead_ends);
            let mut covered = |wanted: &Arc<DeadEnd>| {
                let known = known.iter().find(|(dead_end, _)| dead_end == wanted);
                known.cloned().unwrap_or_else(|| (wanted.clone(), self.flood_from(terrain, wanted)))
            };
            self.dead_ends = planning.dead_ends.iter().map(&mut covered).collect();
            self.job = None;
        }
        self.job = planning.paused.as_ref().map(|&(ref errand, ticks)| {
            let kept = self.job.take().filter(|job| Arc::ptr_eq(&job.errand, errand) && job.ticks <= ticks);
            let mut job = kept.unwrap_or_else(|| Job::new(errand.clone(), self.dead_ends.clone()));
            job.run(&mut self.workshop, terrain, None, Allowance { work: usize::MAX, ticks }, |_, _| {});
            job
        });
    }

    fn flood_from(&mut self, terrain: &Terrain, dead_end: &DeadEnd) -> Arc<PocketSet> {
        let mut jumps = Jumps::default();
        let (mut filter, _) = self.workshop.filter(terrain, &dead_end.profile, &mut jumps, None);
        let Some(cell) = filter.tiles.cell_at(dead_end.origin, terrain) else { return Arc::default() };
        let origin = Spot { point: dead_end.origin, cell };
        let mut flood = Flood::new(&filter, origin, origin.point.truncate(), dead_end.is_backwards);
        while !flood.is_exhausted() {
            flood.spread(&mut filter, |_| false);
        }
        flood.seen.into()
    }

    /// Returns the work that a step may do, given the usual `budget`.
    pub fn budget(planning: &Planning, terrain: &Terrain, budget: usize) -> usize {
        let least = if terrain.ground.is_some() { LEVEL_SLOWNESS } else { 1.0 };
        let slowness = (terrain.fixed_parts() as f64 / PIECES_IN_CACHE).clamp(least, MOST_SLOWNESS);
        ((budget as f64 / slowness * libm::pow(SETBACK_FACTOR, planning.setbacks.into())) as usize).max(1)
    }

    /// Goes on with the paused job, if there is one. `budget` is left with what has not been spent.
    pub fn resume(&mut self, terrain: &Terrain, planning: &mut Planning, budget: &mut usize) -> Vec<Answer> {
        let mut answers = Vec::new();
        self.catch_up(terrain, planning);
        if let Some(job) = self.job.take() {
            self.run(job, terrain, planning, budget, &mut answers);
        }
        answers
    }

    /// Begins on `requests`, as far as `budget` goes. Ties go to the first. No job may be paused.
    pub fn work(
        &mut self,
        terrain: &Terrain,
        planning: &mut Planning,
        requests: &[RouteRequest],
        budget: &mut usize,
    ) -> Vec<Answer> {
        let mut by_key = FxHashMap::<_, SmallVec<[usize; 2]>>::default();
        for (index, request) in requests.iter().enumerate() {
            by_key.entry(request.search_key()).or_default().push(index);
        }
        let mut searches: Vec<_> = by_key.into_values().collect();
        searches.iter_mut().for_each(|indices| indices.sort_by_key(|&index| requests[index].since));
        let sees_no_corner = |&index: &usize| requests[index].sees_no_corner;
        searches.sort_by_cached_key(|it| (requests[it[0]].since, !it.iter().any(sees_no_corner), it[0]));
        let mut answers = Vec::new();
        for indices in searches {
            let mut waiting = indices.to_vec();
            while !waiting.is_empty() {
                if *budget == 0 || planning.paused.is_some() {
                    return answers;
                }
                let oldest = requests[waiting.remove(0)];
                let kind = oldest.kind(terrain);
                let alike = waiting.extract_if(.., |&mut other| requests[other].kind(terrain) == kind);
                let errand = oldest.errand(terrain, alike.take(MOST_TRAVELLERS).map(|index| requests[index]));
                if self.workshop.meshes.len() > MOST_RADIUS_CLASSES {
                    self.workshop.meshes.truncate(MOST_RADIUS_CLASSES);
                    self.dead_ends.clear();
                    self.catch_up(terrain, planning);
                }
                self.run(
                    Job::new(errand.into(), self.dead_ends.clone()),
                    terrain,
                    planning,
                    budget,
                    &mut answers,
                );
            }
        }
        answers
    }

    fn run(
        &mut self,
        mut job: Job,
        terrain: &Terrain,
        planning: &mut Planning,
        budget: &mut usize,
        answers: &mut Vec<Answer>,
    ) {
        let (errand, before) = (job.errand.clone(), answers.len());
        let answer = |index: usize, plan| {
            answers.push(Answer { traveller: errand.travellers[index], goal: errand.goal, plan })
        };
        let allowance = Allowance { work: *budget, ticks: u64::MAX };
        let work = job.run(&mut self.workshop, terrain, Some(&mut planning.meshed), allowance, answer);
        *budget = budget.saturating_sub(work + ANSWER_WORK * (answers.len() - before));
        if answers.len() > before {
            planning.setbacks = 0;
        }
        if job.is_done() {
            planning.paused = None;
            self.dead_ends =
                job.dead_ends.split_off(job.dead_ends.len().saturating_sub(Planning::MOST_DEAD_ENDS));
            planning.dead_ends = self.dead_ends.iter().map(|it| it.0.clone()).collect();
        } else {
            planning.paused = Some((errand, job.ticks));
            self.job = Some(job);
        }
    }

    /// Searches outside any budget, and leaves the paused job as it is. It gives up after `most_work`.
    pub(super) fn plan_alone(
        &mut self,
        terrain: &Terrain,
        request: RouteRequest,
        most_work: usize,
    ) -> Option<Plan> {
        let (mut job, mut found) =
            (Job::new(request.errand(terrain, [].into_iter()).into(), Vec::new()), None);
        let allowance = Allowance { work: most_work, ticks: u64::MAX };
        job.run(&mut self.workshop, terrain, None, allowance, |_, plan| found = Some(plan));
        found
    }
}
