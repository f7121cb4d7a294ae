//! A* over cells, from a goal back to everyone who is going there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cone::Cone;
use super::heuristic::Heuristic;
use super::mesh::square::Area;
use super::mesh::tile_slots::CellId;
use super::patch::comfort;
use super::route_filter::{Exit, Jump, Portal, RouteFilter, Spot, Threshold};
use super::visits::Visits;
use crate::space::{FORBIDDEN, LinkEnd};

/// A search that has made [`PATIENCE`] choices multiplies its estimate of the way left by this. Far fewer
/// cells are then tried, and the way may be that much longer.
const HASTE: f64 = 1.3;
const PATIENCE: usize = 3000;
/// In judging a way that is not finished, what is left counts this many times, so that one which has got further wins.
const GREED: f64 = 2.0;
/// Cells with one way on that are passed without weighing them. There must be a limit, as they may form a ring.
const LONGEST_PASSAGE: usize = 12;

/// Beginning a search is this much work, and weighing one fork this much besides its cells.
const SETTING_UP_WORK: usize = 10;
const FORK_WORK: usize = 2;

/// How a way came into a cell.
#[derive(Clone, Debug)]
pub(super) enum Entrance {
    Start,
    Through(Portal),
    Along(Box<Jump>),
}

/// The end of a way.
#[derive(Clone, Copy)]
struct Tip {
    cell: CellId,
    /// The side that it came in by, if it did.
    side: Option<u8>,
    /// It came from ground of another cost.
    is_at_border: bool,
    cone: Cone,
    /// This is its last entrance, in the search's `trail`.
    trail: u32,
}

enum Task {
    /// The cost so far, and the least that is left.
    Extend {
        tip: Tip,
        threshold: Option<Threshold>,
        spent: f64,
        left: f64,
    },
    Answer {
        member: usize,
        trail: u32,
        cost: f64,
    },
}

/// The buffers that searches reuse.
#[derive(Default)]
pub(super) struct SearchBuffers {
    /// Each entrance comes with the index of the one before it.
    trail: Vec<(Entrance, u32)>,
    tasks: Vec<Task>,
    /// The bits of an estimate, and then of a task's index, turned so that the latest comes first.
    open: BinaryHeap<Reverse<u64>>,
    exits: Vec<Exit>,
    visits: Visits,
}

/// What one advance of a search has come to.
pub(super) enum Progress {
    Searching,
    /// This member is reached. The way says how it enters each cell, from the member to the goal.
    Found(usize, Vec<Entrance>),
    /// No more members can be reached.
    Exhausted,
}

pub(super) struct Search {
    pub buffers: SearchBuffers,
    heuristic: Heuristic,
    members: FxHashMap<CellId, SmallVec<[(usize, DVec2); 1]>>,
    is_answered: Vec<bool>,
    jumped: FxHashMap<LinkEnd, f64>,
    choices: usize,
}

impl Search {
    pub fn new(filter: &mut RouteFilter, buffers: SearchBuffers, goal: Spot, starts: &[Spot]) -> Self {
        let area = Area::round(starts.iter().map(|start| start.point.truncate()));
        Self::towards(filter, buffers, goal, area, starts)
    }

    /// It heads for `area`, which holds any `starts`.
    pub fn towards(
        filter: &mut RouteFilter,
        mut buffers: SearchBuffers,
        goal: Spot,
        area: Area,
        starts: &[Spot],
    ) -> Self {
        filter.work += SETTING_UP_WORK + starts.len();
        buffers.visits.clear();
        buffers.trail.clear();
        buffers.tasks.clear();
        buffers.open.clear();
        let mut members = FxHashMap::<_, SmallVec<_>>::default();
        for (member, start) in starts.iter().enumerate() {
            members.entry(start.cell).or_default().push((member, start.point.truncate()));
        }
        let (point, radius) = (goal.point.truncate(), filter.profile.radius);
        let heuristic = Heuristic::new(filter, point, area);
        let cone = Cone::new(point, filter.cost(goal.cell), radius + comfort(radius));
        let (is_answered, jumped) = (vec![false; starts.len()], FxHashMap::default());
        let mut search = Self { buffers, heuristic, members, is_answered, jumped, choices: 0 };
        let tip = Tip {
            cell: goal.cell,
            side: None,
            is_at_border: false,
            cone,
            trail: search.note(Entrance::Start, 0),
        };
        search.add(Task::Extend { tip, threshold: None, spent: 0.0, left: 0.0 });
        search
    }

    /// Does the most promising task.
    pub fn advance(&mut self, filter: &mut RouteFilter) -> Progress {
        let Some(Reverse(key)) = self.buffers.open.pop() else { return Progress::Exhausted };
        filter.work += 1;
        match self.buffers.tasks[!(key as u32) as usize] {
            Task::Extend { tip, threshold, spent, left } => {
                if threshold.is_none_or(|threshold| self.close(filter, threshold, spent + left)) {
                    self.extend(filter, tip);
                }
                Progress::Searching
            }
            Task::Answer { member, .. } if self.is_answered[member] => Progress::Searching,
            Task::Answer { member, trail, .. } => {
                self.is_answered[member] = true;
                Progress::Found(member, self.way_back(trail))
            }
        }
    }

    /// Returns the most promising way, from its tip back. That is not the next to be tried, which may have hardly begun.
    pub fn best_so_far(&self) -> Option<Vec<Entrance>> {
        let promise = |key: &Reverse<u64>| match self.buffers.tasks[!(key.0 as u32) as usize] {
            Task::Extend { tip, spent, left, .. } => Some((spent + left * GREED, tip.trail)),
            Task::Answer { .. } => None,
        };
        let ways = self.buffers.open.iter().filter_map(promise);
        Some(self.way_back(ways.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?.1))
    }

    fn way_back(&self, trail: u32) -> Vec<Entrance> {
        let all = &self.buffers.trail;
        let way = std::iter::successors(Some(trail as usize), |&at| (at > 0).then(|| all[at].1 as usize));
        way.map(|at| all[at].0.clone()).collect()
    }

    #[inline]
    fn note(&mut self, entrance: Entrance, earlier: u32) -> u32 {
        self.buffers.trail.push((entrance, earlier));
        self.buffers.trail.len() as u32 - 1
    }

    #[inline]
    fn key(&self, index: u32) -> Reverse<u64> {
        let haste = if self.choices < PATIENCE { 1.0 } else { HASTE };
        let estimate = match self.buffers.tasks[index as usize] {
            Task::Extend { spent, left, .. } => spent + left * haste,
            Task::Answer { cost, .. } => cost,
        };
        Reverse(u64::from((estimate as f32).to_bits()) << 32 | u64::from(!index))
    }

    #[inline]
    fn add(&mut self, task: Task) {
        self.buffers.tasks.push(task);
        let key = self.key(self.buffers.tasks.len() as u32 - 1);
        self.buffers.open.push(key);
    }

    /// Lets no more ways over `threshold`. False if a better one has come over it.
    fn close(&mut self, filter: &RouteFilter, threshold: Threshold, estimate: f64) -> bool {
        let best = self.buffers.visits.best(filter, threshold);
        let is_best = estimate <= *best;
        if is_best {
            *best = f64::NEG_INFINITY;
        }
        is_best
    }

    /// Follows a way to where it next forks, and adds each branch.
    fn extend(&mut self, filter: &mut RouteFilter, mut tip: Tip) {
        filter.work += FORK_WORK;
        filter.come_to(tip.cell.tile);
        self.choices += 1;
        if self.choices == PATIENCE {
            self.buffers.open = self.buffers.open.iter().map(|key| self.key(!(key.0 as u32))).collect();
        }
        let mut exits = std::mem::take(&mut self.buffers.exits);
        // Nothing is gained by coming back, unless for a member that this way has passed unweighed. On costly
        // ground, another way in may be far better for a part of the same cell.
        let is_cheap = tip.cone.rate <= 1.0;
        let mut bars_return = is_cheap && !tip.is_at_border;
        for passed in 0.. {
            if let Some(back) =
                tip.side.and_then(|side| filter.way_out(tip.cell, side)).filter(|_| bars_return)
            {
                *self.buffers.visits.best(filter, back) = f64::NEG_INFINITY;
            }
            bars_return &= !self.enter(filter, &tip);
            exits.clear();
            for side in (0..3).filter(|&side| tip.side != Some(side)) {
                filter.add_exits(tip.cell, side.into(), &mut exits);
            }
            match exits[..] {
                [Exit { threshold, .. }]
                    if *self.buffers.visits.best(filter, threshold) == f64::NEG_INFINITY =>
                {
                    break;
                }
                [Exit { to, facing, portal, .. }]
                    if passed < LONGEST_PASSAGE && is_cheap && filter.cost(to) == tip.cone.rate =>
                {
                    let trail = self.note(Entrance::Through(portal), tip.trail);
                    tip = Tip { cell: to, side: Some(facing), cone: tip.cone.through(&portal), trail, ..tip };
                }
                _ => break,
            }
        }
        exits.iter().for_each(|exit| self.cross(filter, &tip, exit));
        self.buffers.exits = exits;
    }

    /// Finds the members and the links that are in a cell, and says whether it has a member.
    #[inline]
    fn enter(&mut self, filter: &mut RouteFilter, tip: &Tip) -> bool {
        filter.work += 1;
        let members = self.members.get(&tip.cell).cloned();
        for &(member, point) in members.iter().flatten() {
            self.add(Task::Answer { member, trail: tip.trail, cost: tip.cone.cost_to(point) });
        }
        if let Some(jumps) = filter.jumps(tip.cell.tile) {
            for jump in jumps.iter().filter(|jump| jump.near.cell == tip.cell) {
                self.jump(filter, tip, jump);
            }
        }
        members.is_some()
    }

    #[inline]
    fn cross(&mut self, filter: &RouteFilter, from: &Tip, &Exit { to, facing, portal, threshold }: &Exit) {
        if *self.buffers.visits.best(filter, threshold) == f64::NEG_INFINITY {
            return;
        }
        let (cone, rate) = (from.cone.through(&portal), filter.cost(to));
        let target = self.heuristic.target(portal.left.midpoint(portal.right));
        let point = cone.crossing(&portal, target.point, rate);
        // A search enters forbidden ground only to end in it.
        let left = if rate >= FORBIDDEN {
            rate * self.heuristic.distance(point)
        } else {
            self.heuristic.left(point, target)
        };
        let spent = cone.cost_to(point);
        let best = self.buffers.visits.best(filter, threshold);
        if spent + left < *best {
            *best = spent + left;
            let (cone, portal) = if rate == cone.rate {
                (cone, portal)
            } else {
                // The way bends here, though no corner makes it.
                (cone.onto(point, rate), portal.near(point, filter.profile.radius))
            };
            let tip = Tip {
                cell: to,
                side: Some(facing),
                is_at_border: rate != from.cone.rate,
                cone,
                trail: self.note(Entrance::Through(portal), from.trail),
            };
            self.add(Task::Extend { tip, threshold: Some(threshold), spent, left });
        }
    }

    fn jump(&mut self, filter: &RouteFilter, from: &Tip, jump: &Jump) {
        let (point, spent) =
            (jump.far.point.truncate(), from.cone.cost_to(jump.near.point.truncate()) + jump.cost);
        let best = self.jumped.entry((jump.link, jump.end)).or_insert(f64::INFINITY);
        if spent < *best && filter.may_take(jump, true) {
            *best = spent;
            let (cell, left) = (jump.far.cell, self.heuristic.left(point, self.heuristic.target(point)));
            let cone = from.cone.afresh(point, spent, filter.cost(cell));
            let tip = Tip {
                cell,
                side: None,
                is_at_border: false,
                cone,
                trail: self.note(Entrance::Along(Box::new(*jump)), from.trail),
            };
            self.add(Task::Extend { tip, threshold: None, spent, left });
        }
    }
}
