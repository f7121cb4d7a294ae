//! One VM working through one batch: which agent it is on, and what has been done so far.

use std::cell::{Cell, RefCell, RefMut};
use std::time::Instant;

use super::explanation::{Drawing, Purpose, Shape};
use super::failure::Failure;
use super::meter::Meter;
use super::output::{Fault, Message, Output};
use super::program::{Hook, Program};
use super::raw::Stack;
use super::views::show_body;
use super::vm::{Vm, me_field};
use crate::crowd::{Agent, AgentId, Agents, Flock, Mind, Random, Record, Scope, Senses, Tag};
use crate::space::{Hits, Terrain};

/// What a pass reads. None of it changes until the pass is over.
#[derive(Clone, Copy)]
pub(crate) struct World<'a> {
    pub program: &'a Program,
    pub agents: &'a Agents,
    pub senses: &'a Senses,
    pub terrain: &'a Terrain,
    pub vars: &'a Record,
    /// In order of recipient, then of sender.
    pub inbox: &'a [Message],
    /// By site.
    pub switched_off: &'a [bool],
    pub muted: &'a [usize],
    pub seed: Random,
    /// Steps completed.
    pub step: u64,
    pub dt: f64,
    /// The agent to explain.
    pub watched: Option<AgentId>,
}

impl<'a> World<'a> {
    #[inline]
    pub(super) fn agent(&self, rank: u32) -> &'a Agent {
        &self.agents.all[self.senses.grid.order()[rank as usize] as usize]
    }

    pub(super) fn rank_of(&self, id: AgentId) -> Option<u32> {
        self.agents.index_of(id).map(|index| self.senses.grid.rank_of(index))
    }
}

/// The last search, which the agent's other entries are likely to ask for again.
#[derive(Default)]
pub(super) struct Query {
    /// The radius's bits and the tag's address.
    key: Option<(u32, usize)>,
    pub hits: Hits,
    /// With its field of view.
    pub flock: Option<(f32, Flock)>,
}

impl Query {
    /// Lends the buffer for some other search.
    pub fn scratch(&mut self) -> &mut Hits {
        self.key = None;
        &mut self.hits
    }
}

/// Where a batch keeps things on the Lua stack.
pub(super) mod slot {
    pub const HANDLER: i32 = 1;
    pub const RESULT: i32 = 2;
}

static NOBODY: Tag = Tag { carried: Vec::new(), carriers: Vec::new() };

pub(super) struct Session<'a> {
    pub world: World<'a>,
    pub vm: &'a Vm,
    pub output: RefCell<&'a mut Output>,
    meter: &'a Meter,
    /// For this step and pass.
    stream: Random,
    rank: Cell<u32>,
    agent: Cell<&'a Agent>,
    has_draft: Cell<bool>,
    random: Cell<Option<Random>>,
    /// `max_speed` before the entry's `speed`, and that `speed`.
    speeds: Cell<(f32, f32)>,
    is_timed: Cell<bool>,
    pub hook: Cell<Option<&'a Hook>>,
    pub scope: Cell<Scope>,
    /// Events and messages from this call.
    pub traffic: Cell<[usize; 2]>,
    pub lacked_input: Cell<bool>,
    /// Queries made, and neighbours found.
    pub found: Cell<(u64, u64)>,
    /// A limit was passed, so the pass will be run again.
    pub is_halted: Cell<bool>,
    /// `check` is trying scripts out, with no scene to supply paths and fields.
    pub is_trial: bool,
}

impl<'a> Session<'a> {
    pub fn new(world: World<'a>, vm: &'a Vm, output: &'a mut Output, stream: Random, first: u32) -> Self {
        Self {
            world,
            vm,
            output: output.into(),
            meter: vm.engine.meter(),
            stream,
            rank: first.into(),
            agent: world.agent(first).into(),
            has_draft: false.into(),
            random: None.into(),
            speeds: (0.0, 1.0).into(),
            is_timed: false.into(),
            hook: None.into(),
            scope: Scope::MEMORY.into(),
            traffic: [0; 2].into(),
            lacked_input: false.into(),
            found: (0, 0).into(),
            is_halted: false.into(),
            is_trial: false,
        }
    }

    /// Makes `me` the agent at `rank`.
    #[inline]
    pub fn begin(&self, rank: u32) {
        let (agent, me) = (self.world.agent(rank), &self.vm.me);
        self.rank.set(rank);
        self.agent.set(agent);
        self.has_draft.set(false);
        self.random.set(None);
        self.is_timed.set(rank.wrapping_add(self.world.step as u32).is_multiple_of(Output::SAMPLING));
        self.vm.views.borrow_mut().recycle();
        self.vm.query.borrow_mut().key = None;
        show_body(me, self.world.senses.body(rank));
        me.set_number(me_field::MASS, agent.vehicle.mass);
        me.set_number(me_field::MAX_FORCE, agent.vehicle.max_force);
        me.set_number(me_field::RESPONSE_TIME, agent.vehicle.response_time);
        me.set_boolean(me_field::SOLID, agent.vehicle.solid);
        me.set_number(me_field::AVOID_HORIZON, agent.vehicle.avoid_horizon);
        self.show_speeds(agent.vehicle.max_speed * agent.mind.speed_scale, 1.0);
        if self.is_watched() {
            self.output.borrow_mut().explanation.get_or_insert_default();
        }
    }

    #[inline]
    fn show_speeds(&self, own: f32, entry: f32) {
        self.speeds.set((own, entry));
        self.vm.me.set_number(me_field::MAX_SPEED, own * entry);
    }

    #[inline]
    pub fn set_entry_speed(&self, speed: f32) {
        self.show_speeds(self.speeds.get().0, speed);
    }

    pub fn set_speed_scale(&self, scale: f32) {
        self.edit(|mind| mind.speed_scale = scale);
        self.show_speeds(self.agent().vehicle.max_speed * scale, self.speeds.get().1);
    }

    pub fn max_speed(&self) -> f32 {
        self.speeds.get().0 * self.speeds.get().1
    }

    #[inline]
    pub fn meter(&self) -> &'a Meter {
        self.meter
    }

    #[inline]
    pub fn rank(&self) -> u32 {
        self.rank.get()
    }

    /// As it was when the pass began.
    #[inline]
    pub fn agent(&self) -> &'a Agent {
        self.agent.get()
    }

    /// Reads the agent's mind, with this pass's changes.
    #[inline]
    pub fn mind<T>(&self, read: impl FnOnce(&Mind) -> T) -> T {
        if self.has_draft.get() {
            let output = self.output.borrow();
            read(&output.drafts[output.drafted - 1].1)
        } else {
            read(&self.agent().mind)
        }
    }

    /// Changes a draft of the agent's mind.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Mind) -> T) -> T {
        let output = &mut **self.output.borrow_mut();
        if !self.has_draft.replace(true) {
            if output.drafted == output.drafts.len() {
                output.drafts.push(Default::default());
            }
            let (index, draft) = &mut output.drafts[output.drafted];
            *index = self.world.senses.grid.order()[self.rank() as usize] as usize;
            draft.clone_from(&self.agent().mind);
            output.drafted += 1;
        }
        change(&mut output.drafts[output.drafted - 1].1)
    }

    /// The agent's next number in `0..1`.
    #[inline]
    pub fn chance(&self) -> f64 {
        let mut random = self.random.get().unwrap_or_else(|| self.stream.branch(self.agent().id.0));
        let chance = random.unit();
        self.random.set(Some(random));
        chance
    }

    /// An empty name is no filter, and an unknown one matches nobody.
    #[inline]
    pub fn filter(&self, name: &[u8]) -> Option<&'a Tag> {
        (!name.is_empty())
            .then(|| self.world.program.tags.get(name).unwrap_or_else(|| self.unknown_tag(name)))
    }

    /// Another pack may supply it, so only `check` remarks on it.
    #[cold]
    fn unknown_tag(&self, name: &[u8]) -> &'a Tag {
        if let Some(hook) = self.hook.get().filter(|_| self.is_trial) {
            self.output.borrow_mut().unknown_tag =
                Some((String::from_utf8_lossy(&name[..name.len().min(80)]).into(), hook.clone()));
        }
        &NOBODY
    }

    #[inline(always)]
    pub fn search(&self, radius: f32, tag: Option<&Tag>) -> RefMut<'a, Query> {
        let mut query = self.vm.query.borrow_mut();
        let key = Some((radius.to_bits(), tag.map_or(0, |tag| std::ptr::from_ref(tag).addr())));
        if query.key != key {
            (query.key, query.flock) = (key, None);
            self.search_afresh(radius, tag, &mut query.hits);
        }
        let (queries, neighbours) = self.found.get();
        self.found.set((queries + 1, neighbours + query.hits.ranks().len() as u64));
        query
    }

    #[inline(never)]
    fn search_afresh(&self, radius: f32, tag: Option<&Tag>, hits: &mut Hits) {
        self.meter.charge(self.world.senses.neighbours(self.rank(), radius, tag, hits));
        if self.world.senses.uses_grid(tag) {
            self.output.borrow_mut().radii.note(radius);
        }
        self.draw(Purpose::Perception, || Shape::Circle(self.agent().position, radius));
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.world.watched == Some(self.agent().id)
    }

    #[inline]
    pub fn draw(&self, purpose: Purpose, shape: impl FnOnce() -> Shape) {
        if self.is_watched() {
            self.output
                .borrow_mut()
                .explanation
                .get_or_insert_default()
                .draw(Drawing { purpose, shape: shape() });
        }
    }

    #[inline]
    pub fn may_run(&self, site: usize) -> bool {
        !self.world.switched_off[site] && !self.is_halted.get()
    }

    /// Calls `hook` with `me`, its params and the `N` values that `more` pushes. If it succeeds,
    /// its two results are on the stack until the next call. If not, that has been noted.
    #[inline(always)]
    pub fn call<const N: i32>(&self, stack: Stack, hook: &'a Hook, more: impl FnOnce()) -> bool {
        self.hook.set(Some(hook));
        self.traffic.set([0; 2]);
        self.lacked_input.set(false);
        self.meter.start();
        stack.set_top(slot::HANDLER);
        stack.push_refs([
            self.vm.functions[hook.function],
            self.vm.me.reference,
            self.vm.tables[hook.params],
        ]);
        if !self.world.program.tables[hook.params].varied.is_empty() {
            self.vary_params(stack, hook);
        }
        more();
        let started = self.start_timing();
        let called = stack.call(2 + N, 2, slot::HANDLER);
        self.stop_timing(hook.site, started);
        let failed = called.is_err() || self.meter.is_tripped();
        if failed {
            self.fail_call(stack, called);
        }
        !failed
    }

    #[cold]
    fn fail_call(&self, stack: Stack, called: Result<(), bool>) {
        self.fail(Failure::take(self.meter, stack, called));
    }

    /// Notes that the hook called last returned something that it may not.
    #[cold]
    pub fn reject<T>(&self, message: String) -> Option<T> {
        self.fail(Failure::new(message));
        None
    }

    #[inline]
    pub fn start_timing(&self) -> Option<Instant> {
        self.is_timed.get().then(Instant::now)
    }

    #[inline]
    pub fn stop_timing(&self, site: usize, started: Option<Instant>) {
        if let Some(started) = started {
            self.output.borrow_mut().samples.push((site, started.elapsed()));
        }
    }

    #[inline(never)]
    fn vary_params(&self, stack: Stack, hook: &Hook) {
        stack.set_frozen(false);
        for (name, value) in self.world.program.tables[hook.params].varied(self.world.seed, self.agent().id) {
            stack.push_text(name);
            stack.push_number(value);
            stack.set_pair();
        }
        stack.set_frozen(true);
    }

    /// Notes a failure of the hook called last.
    #[cold]
    pub fn fail(&self, failure: Failure) {
        let Some(hook) = self.hook.get() else { return };
        let (agent, function, lacked_input) = (self.agent().id, hook.place.clone(), self.lacked_input.get());
        let fault = Fault { site: hook.site, agent, failure, function, lacked_input };
        let mut output = self.output.borrow_mut();
        if fault.failure.trip.is_some() && !self.is_trial {
            self.is_halted.set(true);
            output.trip = Some(fault);
        } else if output.faults.iter().all(|seen| seen.identity() != fault.identity()) {
            output.faults.push(fault);
        }
    }
}
