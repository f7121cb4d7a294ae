//! The tables that stand for agents, points and paths. They are reused from agent to agent, so a
//! steady step makes no garbage.

use std::ffi::CStr;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::layout::{List, Sheet};
use super::raw::{Ref, Stack};
use crate::crowd::{AgentId, Body, Senses};
use crate::space::Track;

/// What an entry aims at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    Nothing,
    Point { position: Vec3, velocity: Vec3 },
    Agent(u32),
}

/// Sheets of one kind, and what each now stands for.
pub(super) struct Pool<const N: usize, T> {
    template: Ref,
    fields: [&'static CStr; N],
    sheets: Vec<Sheet<N>>,
    held: Vec<T>,
    slots: FxHashMap<usize, usize>,
}

impl<const N: usize, T> Pool<N, T> {
    fn new(template: Ref, fields: [&'static CStr; N]) -> Self {
        Self { template, fields, sheets: Vec::new(), held: Vec::new(), slots: FxHashMap::default() }
    }

    #[cold]
    fn grow(&mut self, stack: Stack) {
        let sheet = Sheet::new(stack, self.template, self.fields);
        self.slots.insert(sheet.address, self.sheets.len());
        self.sheets.push(sheet);
    }

    #[inline]
    fn take(&mut self, stack: Stack, subject: T) -> &Sheet<N> {
        if self.held.len() == self.sheets.len() {
            self.grow(stack);
        }
        self.held.push(subject);
        &self.sheets[self.held.len() - 1]
    }

    /// Pushes the sheet that stands for `subject`, which `fill` sets up if it is new.
    fn push(
        &mut self,
        stack: Stack,
        subject: T,
        same: impl Fn(&T, &T) -> bool,
        fill: impl FnOnce(&Sheet<N>),
    ) {
        let recent = (0..self.held.len()).rev().take(16).find(|&slot| same(&self.held[slot], &subject));
        let sheet = if let Some(slot) = recent { &self.sheets[slot] } else { self.take(stack, subject) };
        fill(sheet);
        stack.push_ref(sheet.reference);
    }

    /// What the table at `address` stands for.
    #[inline]
    pub fn subject(&self, address: usize) -> Option<&T> {
        self.held.get(*self.slots.get(&address)?)
    }
}

/// The fields of an agent that Rust writes in. The rest are looked up when read.
pub(super) const BODY_FIELDS: [&CStr; 6] = [c"position", c"velocity", c"heading", c"id", c"radius", c"speed"];

#[inline]
pub(super) fn show_body<const N: usize>(sheet: &Sheet<N>, body: &Body) {
    sheet.set_vector(0, body.position);
    sheet.set_vector(1, body.velocity);
    sheet.set_vector(2, body.heading);
    sheet.set_number(3, body.id.0 as i64 as f64);
    sheet.set_number(4, body.radius);
    sheet.set_number(5, body.speed);
}

/// A table to copy for each kind of view.
pub(super) struct Templates {
    pub agent: Ref,
    pub gone: Ref,
    pub point: Ref,
    pub path: Ref,
}

/// Lists of one capacity kept between calls. A call that wants more gets throwaway ones.
const KEPT_LISTS: usize = 4;

pub(super) struct Views {
    /// By rank.
    pub agents: Pool<6, u32>,
    pub gone: Pool<1, AgentId>,
    pub points: Pool<3, (Vec3, Vec3)>,
    pub paths: Pool<4, Arc<Track>>,
    /// For each rank, where it was last in `agents`. One agent is one table, so `==` works.
    slot_of: Vec<u32>,
    /// By the logarithm of their capacity, which `#` could otherwise give away.
    lists: [Vec<List>; 32],
    lists_used: [u8; 32],
}

impl Views {
    pub fn new(templates: &Templates) -> Self {
        Self {
            agents: Pool::new(templates.agent, BODY_FIELDS),
            gone: Pool::new(templates.gone, [c"id"]),
            points: Pool::new(templates.point, [c"position", c"velocity", c"speed"]),
            paths: Pool::new(templates.path, [c"length", c"radius", c"looped", c"id"]),
            slot_of: Vec::new(),
            lists: Default::default(),
            lists_used: [0; 32],
        }
    }

    pub fn fit(&mut self, agents: usize) {
        self.slot_of.resize(agents, 0);
    }

    /// Frees every view for the next agent.
    #[inline]
    pub fn recycle(&mut self) {
        self.agents.held.clear();
        self.gone.held.clear();
        self.points.held.clear();
        self.paths.held.clear();
        self.lists_used = [0; 32];
    }

    #[inline]
    fn show(&mut self, stack: Stack, senses: &Senses, rank: u32) -> usize {
        let slot = &mut self.slot_of[rank as usize];
        if self.agents.held.get(*slot as usize) != Some(&rank) {
            *slot = self.agents.held.len() as u32;
            show_body(self.agents.take(stack, rank), senses.body(rank));
        }
        *slot as usize
    }

    pub fn push_agent(&mut self, stack: Stack, senses: &Senses, rank: u32) {
        let slot = self.show(stack, senses, rank);
        stack.push_ref(self.agents.sheets[slot].reference);
    }

    #[inline]
    pub fn push_agents(&mut self, stack: Stack, senses: &Senses, ranks: &[u32]) {
        for &rank in ranks {
            self.show(stack, senses, rank);
        }
        let capacity = ranks.len().max(16).next_power_of_two();
        let class = capacity.ilog2() as usize;
        let (lists, next) = (&mut self.lists[class], usize::from(self.lists_used[class]));
        if next == lists.len() {
            lists.push(List::new(stack, capacity));
        } else if next == KEPT_LISTS || !lists[next].is_intact() {
            std::mem::replace(&mut lists[next], List::new(stack, capacity)).release(stack);
        }
        self.lists_used[class] = (next + 1).min(KEPT_LISTS) as u8;
        let sheets = ranks.iter().map(|&rank| &self.agents.sheets[self.slot_of[rank as usize] as usize]);
        lists[next].push(stack, sheets);
    }

    pub fn push_gone(&mut self, stack: Stack, id: AgentId) {
        self.gone.push(stack, id, AgentId::eq, |sheet| sheet.set_number(0, id.0 as f64));
    }

    pub fn push_point(&mut self, stack: Stack, position: Vec3, velocity: Vec3) {
        self.points.push(stack, (position, velocity), PartialEq::eq, |sheet| {
            sheet.set_vector(0, position);
            sheet.set_vector(1, velocity);
            sheet.set_number(2, velocity.length());
        });
    }

    pub fn push_path(&mut self, stack: Stack, track: &Arc<Track>) {
        self.paths.push(stack, track.clone(), Arc::ptr_eq, |sheet| {
            sheet.set_number(0, track.length());
            sheet.set_number(1, track.path.radius);
            sheet.set_boolean(2, track.path.looped);
            sheet.set_number(3, track.id as f64);
        });
    }
}
