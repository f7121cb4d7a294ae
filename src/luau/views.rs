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
use crate::script_api::{BodyField, Form, MEMBERS, Scalar};
use crate::senses::{Body, Senses};
use crate::space::{Bounds, Track};

/// A field that Rust writes into a view, and how it is got from what the view stands for.
type Field<T> = (&'static str, fn(&T) -> Scalar<'static>);

const GONE_FIELDS: [Field<AgentId>; 1] = [("id", |id| (id.0 as f64).into())];

const POINT_FIELDS: [Field<Point>; 3] = [
    ("position", |point| point.position.into()),
    ("velocity", |point| point.velocity.into()),
    ("speed", |point| point.velocity.length().into()),
];

/// Agents' views that stay filled from turn to turn. Neighbours are mostly the last turn's too.
const REMEMBERED_AGENTS: usize = 2048;

/// An agent or a point needs a view, so here it is nil.
#[inline(always)]
pub(super) fn plain_item(scalar: Scalar) -> Item {
    match scalar {
        Scalar::Truth(truth) => truth.into(),
        Scalar::Number(number) => number.into(),
        Scalar::Vector(vector) => vector.into(),
        Scalar::Text(text) => text.into(),
        Scalar::Nil | Scalar::Agent(_) | Scalar::Point { .. } | Scalar::Irregular => Item::Nil,
    }
}

/// The fields of one kind of view. Each has its name as a Lua string, and an `R` that says how to read it.
struct Fields<R>(Vec<(Kept, R)>);

impl<R: Copy> Fields<R> {
    fn new(stack: &mut Stack, fields: impl IntoIterator<Item = (&'static str, R)>) -> Self {
        Self(fields.into_iter().map(|(name, reader)| (kept_text(stack, name), reader)).collect())
    }

    /// Takes the members of the script API whose form has a reader.
    fn declared(stack: &mut Stack, reader: impl Fn(Form) -> Option<R>) -> Self {
        Self::new(stack, MEMBERS.iter().filter_map(|member| Some((member.name, reader(member.form)?))))
    }

    #[inline(always)]
    fn fill(&self, stack: &mut Stack, view: &Kept, read: impl Fn(R) -> Scalar<'static>) {
        stack.refill(view, self.0.iter().map(|(key, reader)| (key.into(), plain_item(read(*reader)))));
    }
}

impl Fields<BodyField> {
    /// Most bodies have the radius of the last one shown.
    #[inline(always)]
    fn fill_body(&self, stack: &mut Stack, view: &Kept, shown_radius: &mut Option<u32>, body: &Body) {
        let is_radius_new = shown_radius.replace(body.radius.to_bits()) != Some(body.radius.to_bits());
        let changed = self.0.iter().filter(|(_, field)| is_radius_new || *field != BodyField::Radius);
        stack.refill(view, changed.map(|(key, field)| (key.into(), plain_item(field.read(body)))));
    }
}

fn kept_text(stack: &mut Stack, text: &str) -> Kept {
    stack.push(text);
    stack.pop_kept()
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

/// These are views of one kind that are handed out afresh in each turn.
pub(super) struct Pool<T: 'static> {
    template: Kept,
    fields: Fields<fn(&T) -> Scalar<'static>>,
    views: Vec<Kept>,
    /// What the first of them stand for in this turn.
    subjects: Vec<T>,
    by_address: FxHashMap<usize, usize>,
}

impl<T> Pool<T> {
    fn new(template: Kept, fields: Fields<fn(&T) -> Scalar<'static>>) -> Self {
        Self { template, fields, views: Vec::new(), subjects: Vec::new(), by_address: FxHashMap::default() }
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
        self.fields.fill(stack, &self.views[index], |read| read(&subject));
        self.subjects.push(subject);
        stack.push(&self.views[index])
    }

    /// Returns how many were handed out in this turn before the table at `address`, if that is one of them.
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

/// These are views of other agents. Within a turn one agent is one table, so `==` works.
struct AgentViews {
    template: Kept,
    fields: Fields<BodyField>,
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
        self.fields.fill_body(stack, &view.table, &mut view.shown_radius, senses.body(rank));
        self.by_rank[rank as usize] = index as u32;
        index
    }

    /// Returns the view that was filled longest ago, unless it is in use, or still worth remembering.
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

/// These are empty tables whose keys are kept in Rust.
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
    vehicle_fields: Fields<fn(&Vehicle) -> Scalar<'static>>,
    world_fields: Fields<fn(&World) -> Scalar<'static>>,
    bounds_fields: Fields<fn(&Bounds) -> Scalar<'static>>,
    bounds_key: Kept,
    shown_rank: Option<u32>,
    shown_vehicle: Option<Vehicle>,
    /// These two are kept as bits.
    shown_radius: Option<u32>,
    shown_max_speed: Option<u32>,
    max_speed_key: Kept,
}

impl Views {
    pub fn new(stack: &mut Stack, templates: Templates) -> Self {
        let body_fields =
            Fields::declared(stack, |form| if let Form::Body(read) = form { Some(read) } else { None });
        let vehicle_fields =
            Fields::declared(stack, |form| if let Form::Vehicle(read) = form { Some(read) } else { None });
        let path_fields =
            Fields::declared(stack, |form| if let Form::PathField(read) = form { Some(read) } else { None });
        let world_fields =
            Fields::declared(stack, |form| if let Form::WorldField(read) = form { Some(read) } else { None });
        let bounds_fields =
            Fields::declared(
                stack,
                |form| if let Form::BoundsField(read) = form { Some(read) } else { None },
            );
        Self {
            me: templates.me,
            records: templates.records,
            gone: Pool::new(templates.gone, Fields::new(stack, GONE_FIELDS)),
            points: Pool::new(templates.point, Fields::new(stack, POINT_FIELDS)),
            paths: Pool::new(templates.path, path_fields),
            agents: AgentViews {
                template: templates.agent,
                fields: body_fields,
                views: Vec::new(),
                by_address: FxHashMap::default(),
                by_rank: Vec::new(),
                next_to_reuse: 0,
            },
            world: templates.world,
            bounds: templates.bounds,
            params: ParamViews::new(templates.params),
            turn: 0,
            vehicle_fields,
            world_fields,
            bounds_fields,
            bounds_key: kept_text(stack, "bounds"),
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
        self.world_fields.fill(stack, &self.world, |read| read(world));
        let bounds = world.terrain.bounds.as_ref();
        if let Some(bounds) = bounds {
            self.bounds_fields.fill(stack, &self.bounds, |read| read(bounds));
        }
        stack.refill(&self.world, [((&self.bounds_key).into(), bounds.map(|_| &self.bounds).into())]);
    }

    /// Brings `me` up to date.
    #[inline]
    pub fn show_me(&mut self, stack: &mut Stack, turn: &Turn) {
        if self.shown_rank != Some(turn.rank()) {
            self.begin_turn(stack, turn);
        }
        let max_speed = turn.max_speed_for_entry();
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
        self.agents.fields.fill_body(
            stack,
            &self.me,
            &mut self.shown_radius,
            &turn.world.senses.own_body(turn.agent()),
        );
        let vehicle = *turn.agent().vehicle();
        if self.shown_vehicle.replace(vehicle) != Some(vehicle) {
            self.vehicle_fields.fill(stack, &self.me, |read| read(&vehicle));
        }
    }

    /// Returns the view of a living agent, which may be `me`.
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

    /// Returns the living agent that the table at `address` stands for in this turn.
    #[inline]
    pub fn rank_of(&self, address: usize) -> Option<u32> {
        if address == self.me.address {
            return self.shown_rank;
        }
        let view = &self.agents.views[*self.agents.by_address.get(&address)?];
        (view.turn == self.turn).then_some(view.rank)
    }
}
