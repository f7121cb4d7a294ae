//! The tables that stand for agents, points, paths and the world.
//!
//! They are real, frozen tables, because a script reads those several times faster than a proxy.
//! Rust refills them, so a steady step makes little garbage.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::ffi::{Item, Kept, Slot, Stack};
use super::param_views::ParamViews;
use crate::agents::AgentId;
use crate::mind::{Turn, World};
use crate::motion::{Vehicle, is_identical};
use crate::senses::{Body, Senses};
use crate::space::{Bounds, Space, Track};

/// A field that Rust writes into a view, and how it is got from what the view stands for.
pub(super) type Field<T> = (&'static str, fn(&T) -> Item<'static>);

pub(super) const BODY_FIELDS: [Field<Body>; 6] = [
    ("position", |body| body.position.into()),
    ("velocity", |body| body.velocity.into()),
    ("heading", |body| body.heading.into()),
    ("id", |body| (body.id.0 as i64 as f64).into()),
    ("speed", |body| body.speed.into()),
    ("radius", |body| body.radius.into()),
];
/// Which of those is the radius.
const RADIUS: usize = BODY_FIELDS.len() - 1;

/// `me` holds these. Another agent's are looked up when they are read.
pub(super) const VEHICLE_FIELDS: [Field<Vehicle>; 9] = [
    ("mass", |vehicle| vehicle.mass.into()),
    ("max_force", |vehicle| vehicle.max_force.into()),
    ("response_time", |vehicle| vehicle.response_time.into()),
    ("solid", |vehicle| vehicle.solid.into()),
    ("avoid_horizon", |vehicle| vehicle.avoid_horizon.into()),
    ("turning_radius", |vehicle| vehicle.turning_radius.into()),
    ("reverse_speed", |vehicle| vehicle.reverse_speed.into()),
    ("min_speed", |vehicle| vehicle.min_speed.into()),
    ("priority", |vehicle| vehicle.priority.into()),
];

const GONE_FIELDS: [Field<AgentId>; 1] = [("id", |id| (id.0 as f64).into())];

const POINT_FIELDS: [Field<Point>; 3] = [
    ("position", |point| point.position.into()),
    ("velocity", |point| point.velocity.into()),
    ("speed", |point| point.velocity.length().into()),
];

pub(super) const PATH_FIELDS: [Field<Arc<Track>>; 4] = [
    ("length", |track| track.length().into()),
    ("radius", |track| track.path.radius.into()),
    ("looped", |track| track.path.looped.into()),
    ("id", |track| (track.id as f64).into()),
];

pub(super) const WORLD_FIELDS: [Field<Backdrop>; 3] = [
    ("dt", |backdrop| backdrop.dt.into()),
    ("time", |backdrop| (backdrop.step as f64 * backdrop.dt).into()),
    ("space", |backdrop| backdrop.space.name().into()),
];

const BOUNDS_FIELDS: [Field<Bounds>; 3] = [
    ("min", |bounds| bounds.min.into()),
    ("max", |bounds| bounds.max.into()),
    ("edge", |bounds| bounds.edge.name().into()),
];

/// Agents' views that stay filled from turn to turn. Neighbours are mostly the last turn's too.
const REMEMBERED_AGENTS: usize = 2048;

/// The names of some fields, as Lua strings.
struct Keys(Vec<Kept>);

impl Keys {
    fn of<T>(stack: &mut Stack, fields: &[Field<T>]) -> Self {
        Self(fields.iter().map(|(name, _)| kept_text(stack, name)).collect())
    }

    /// `fields` are those that the keys were made from, or the first few of them.
    #[inline(always)]
    fn fill<T>(&self, stack: &mut Stack, view: &Kept, fields: &[Field<T>], subject: &T) {
        let keys = &self.0[..fields.len()];
        stack.refill(view, keys.iter().zip(fields).map(|(key, (_, read))| (key.into(), read(subject))));
    }

    /// Most bodies have the radius of the last one shown.
    #[inline(always)]
    fn fill_body(&self, stack: &mut Stack, view: &Kept, shown_radius: &mut Option<u32>, body: &Body) {
        self.fill(stack, view, &BODY_FIELDS[..RADIUS], body);
        if shown_radius.replace(body.radius.to_bits()) != Some(body.radius.to_bits()) {
            stack.refill(view, [((&self.0[RADIUS]).into(), BODY_FIELDS[RADIUS].1(body))]);
        }
    }
}

fn kept_text(stack: &mut Stack, text: &str) -> Kept {
    stack.push(text);
    stack.pop_kept()
}

/// This is for views that seldom change.
fn fill<T>(stack: &mut Stack, view: &Kept, fields: &[Field<T>], subject: &T) {
    stack.refill(view, fields.iter().map(|&(name, read)| (name.into(), read(subject))));
}

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub position: Vec3,
    pub velocity: Vec3,
}

impl Point {
    pub fn is_identical(&self, other: &Self) -> bool {
        is_identical(self.position, other.position) && is_identical(self.velocity, other.velocity)
    }
}

/// What `world` shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Backdrop {
    step: u64,
    dt: f64,
    space: Space,
    bounds: Option<Bounds>,
}

/// Views of one kind that are handed out afresh in each turn.
pub(super) struct Pool<T: 'static> {
    template: Kept,
    fields: &'static [Field<T>],
    keys: Keys,
    views: Vec<Kept>,
    /// What the first of them stand for in this turn.
    subjects: Vec<T>,
    by_address: FxHashMap<usize, usize>,
}

impl<T> Pool<T> {
    fn new(stack: &mut Stack, template: Kept, fields: &'static [Field<T>]) -> Self {
        Self {
            template,
            fields,
            keys: Keys::of(stack, fields),
            views: Vec::new(),
            subjects: Vec::new(),
            by_address: FxHashMap::default(),
        }
    }

    /// Pushes a view of `subject`: the same one as a moment ago, if it `is_same`, so that `==` works.
    pub fn push(&mut self, stack: &mut Stack, subject: T, is_same: impl Fn(&T, &T) -> bool) -> Slot {
        let mut recent = (0..self.subjects.len()).rev().take(16);
        if let Some(index) = recent.find(|&index| is_same(&self.subjects[index], &subject)) {
            return stack.push(&self.views[index]);
        }
        let index = self.subjects.len();
        if index == self.views.len() {
            self.views.push(stack.keep_copy_of(&self.template));
            self.by_address.insert(self.views[index].address, index);
        }
        self.keys.fill(stack, &self.views[index], self.fields, &subject);
        self.subjects.push(subject);
        stack.push(&self.views[index])
    }

    /// How many were handed out in this turn before the table at `address`, if that is one of them.
    #[inline]
    pub fn index_of(&self, address: usize) -> Option<usize> {
        self.by_address.get(&address).copied().filter(|&index| index < self.subjects.len())
    }

    #[inline]
    pub fn subject(&self, address: usize) -> Option<&T> {
        self.index_of(address).map(|index| &self.subjects[index])
    }
}

struct AgentView {
    table: Kept,
    rank: u32,
    /// The snapshot that it was filled from.
    snapshot: u64,
    shown_radius: Option<u32>,
    /// The last turn in which a script was given it.
    turn: u64,
}

/// Views of other agents. Within a turn one agent is one table, so `==` works.
struct AgentViews {
    template: Kept,
    keys: Keys,
    views: Vec<AgentView>,
    by_address: FxHashMap<usize, usize>,
    /// Each rank has the view that last stood for it.
    by_rank: Vec<u32>,
    next_to_reuse: usize,
}

impl AgentViews {
    #[inline]
    fn view(&mut self, stack: &mut Stack, senses: &Senses, rank: u32, turn: u64) -> &Kept {
        let mut index = self.by_rank[rank as usize] as usize;
        if self.views.get(index).is_none_or(|view| view.rank != rank || view.snapshot != senses.snapshot) {
            index = self.fill_spare(stack, senses, rank, turn);
        }
        self.views[index].turn = turn;
        &self.views[index].table
    }

    #[inline(never)]
    fn fill_spare(&mut self, stack: &mut Stack, senses: &Senses, rank: u32, turn: u64) -> usize {
        let index = self.spare(senses, turn).unwrap_or_else(|| {
            let table = stack.keep_copy_of(&self.template);
            self.by_address.insert(table.address, self.views.len());
            self.views.push(AgentView { table, rank, snapshot: 0, shown_radius: None, turn });
            self.views.len() - 1
        });
        let view = &mut self.views[index];
        view.rank = rank;
        view.snapshot = senses.snapshot;
        self.keys.fill_body(stack, &view.table, &mut view.shown_radius, senses.body(rank));
        self.by_rank[rank as usize] = index as u32;
        index
    }

    /// The view that was filled longest ago, unless it is in use, or still worth remembering.
    fn spare(&mut self, senses: &Senses, turn: u64) -> Option<usize> {
        let oldest = self.next_to_reuse % self.views.len().max(1);
        let view = self.views.get(oldest)?;
        if view.snapshot == senses.snapshot && self.views.len() < REMEMBERED_AGENTS {
            return None;
        }
        self.next_to_reuse = oldest + 1;
        // Passing over those in use takes a few tries. If they all are, more are needed.
        if view.turn != turn {
            return Some(oldest);
        }
        let mut later = (1..=8).map(|step| (oldest + step * 61) % self.views.len());
        later.find(|&index| self.views[index].turn != turn)
    }
}

/// The constant parts of each kind of view, and the tables that there is only one of.
pub(super) struct Templates {
    pub me: Kept,
    pub agent: Kept,
    pub gone: Kept,
    pub point: Kept,
    pub path: Kept,
    pub params: Kept,
    pub world: Kept,
    pub bounds: Kept,
    pub records: Records,
}

/// Empty tables whose keys are kept in Rust.
pub(super) struct Records {
    pub memory: Kept,
    pub own: Kept,
    pub team: Kept,
    pub vars: Kept,
}

pub(super) struct Views {
    pub me: Kept,
    pub records: Records,
    pub gone: Pool<AgentId>,
    pub points: Pool<Point>,
    pub paths: Pool<Arc<Track>>,
    pub params: ParamViews,
    agents: AgentViews,
    world: Kept,
    bounds: Kept,
    /// Goes up with each turn.
    turn: u64,
    shown_backdrop: Option<Backdrop>,
    shown_rank: Option<u32>,
    shown_vehicle: Option<Vehicle>,
    /// These two as bits.
    shown_radius: Option<u32>,
    shown_max_speed: Option<u32>,
    max_speed_key: Kept,
}

impl Views {
    pub fn new(stack: &mut Stack, templates: Templates) -> Self {
        Self {
            me: templates.me,
            records: templates.records,
            gone: Pool::new(stack, templates.gone, &GONE_FIELDS),
            points: Pool::new(stack, templates.point, &POINT_FIELDS),
            paths: Pool::new(stack, templates.path, &PATH_FIELDS),
            agents: AgentViews {
                template: templates.agent,
                keys: Keys::of(stack, &BODY_FIELDS),
                views: Vec::new(),
                by_address: FxHashMap::default(),
                by_rank: Vec::new(),
                next_to_reuse: 0,
            },
            world: templates.world,
            bounds: templates.bounds,
            params: ParamViews::new(templates.params),
            turn: 0,
            shown_backdrop: None,
            shown_rank: None,
            shown_vehicle: None,
            shown_radius: None,
            shown_max_speed: None,
            max_speed_key: kept_text(stack, "max_speed"),
        }
    }

    pub fn begin_batch(&mut self, stack: &mut Stack, world: &World) {
        self.params.begin_batch(stack, world.program);
        self.agents.by_rank.resize(world.senses.bodies.len(), 0);
        self.shown_rank = None;
        let backdrop = Backdrop {
            step: world.step,
            dt: world.dt,
            space: world.terrain.space,
            bounds: world.terrain.bounds,
        };
        if self.shown_backdrop.replace(backdrop) != Some(backdrop) {
            fill(stack, &self.world, &WORLD_FIELDS, &backdrop);
            if let Some(bounds) = &backdrop.bounds {
                fill(stack, &self.bounds, &BOUNDS_FIELDS, bounds);
            }
            stack.refill(&self.world, [("bounds".into(), backdrop.bounds.map(|_| &self.bounds).into())]);
        }
    }

    /// Brings `me` up to date.
    #[inline]
    pub fn show_me(&mut self, stack: &mut Stack, turn: &Turn) {
        if self.shown_rank != Some(turn.rank()) {
            self.begin_turn(stack, turn);
        }
        let max_speed = turn.max_speed();
        if self.shown_max_speed != Some(max_speed.to_bits()) {
            self.shown_max_speed = Some(max_speed.to_bits());
            stack.refill(&self.me, [((&self.max_speed_key).into(), max_speed.into())]);
        }
    }

    #[inline(never)]
    fn begin_turn(&mut self, stack: &mut Stack, turn: &Turn) {
        self.shown_rank = Some(turn.rank());
        self.turn += 1;
        self.gone.subjects.clear();
        self.points.subjects.clear();
        self.paths.subjects.clear();
        self.agents.keys.fill_body(
            stack,
            &self.me,
            &mut self.shown_radius,
            &turn.world.senses.own_body(turn.agent()),
        );
        let vehicle = *turn.agent().vehicle();
        if self.shown_vehicle.replace(vehicle) != Some(vehicle) {
            fill(stack, &self.me, &VEHICLE_FIELDS, &vehicle);
        }
    }

    /// The view of a living agent, which may be `me`.
    #[inline]
    pub fn agent(&mut self, stack: &mut Stack, turn: &Turn, rank: u32) -> &Kept {
        if rank == turn.rank() {
            &self.me
        } else {
            self.agents.view(stack, turn.world.senses, rank, self.turn)
        }
    }

    /// Pushes a new list of the views of other agents.
    #[inline]
    pub fn push_others(&mut self, stack: &mut Stack, senses: &Senses, ranks: &[u32]) -> Slot {
        let agents = &mut self.agents;
        for &rank in ranks {
            agents.view(stack, senses, rank, self.turn);
        }
        stack.push_list(ranks.iter().map(|&rank| &agents.views[agents.by_rank[rank as usize] as usize].table))
    }

    /// The living agent that the table at `address` stands for in this turn.
    #[inline]
    pub fn rank_of(&self, address: usize) -> Option<u32> {
        if address == self.me.address {
            return self.shown_rank;
        }
        let view = &self.agents.views[*self.agents.by_address.get(&address)?];
        (view.turn == self.turn).then_some(view.rank)
    }
}
