//! Makes the calls of one batch, and keeps the books: fuel, timings and failures.

use std::time::Instant;

use super::failure::{Failure, Fault};
use super::host::Host;
use super::output::{Account, Output};
use super::runner::{Answer, Group, Reply, Request, Runner};
use super::turn::{CallState, Turn};
use super::world::Pass;
use crate::lanes::{LaneSet, Mask, Values};
use crate::pack::Place;
use crate::program::{Code, Hook, Quantity};

/// Entering and leaving a function costs this much fuel.
const CALL: u64 = 8;
/// Fuel for reading a number where a function might have been.
const FIXED: u64 = 2;
/// An error costs this much fuel, because it takes as long as a long loop.
const FAILURE: u64 = 200;
/// Fewer calls than this are quicker in the VM.
const SMALLEST_GROUP: usize = 10;
/// A smaller group is compiled once in this many steps. It is a prime, so that it meets each `think_interval`.
const PROBE_PERIOD: u64 = 61;

pub(crate) struct Caller<'a, 'w, R> {
    pub turn: &'a mut Turn<'w>,
    pub scripts: &'a mut R,
    pub host: &'a Host,
}

impl<R: Runner> Caller<'_, '_, R> {
    #[inline]
    pub fn may_run(&self, site: usize) -> bool {
        !self.turn.world.switched_off[site] && !self.turn.output.is_halted()
    }

    /// Returns `None` if the hook may not run, or if it failed, which has been noted.
    #[inline]
    pub fn call_if_on(&mut self, hook: &Hook, request: Request) -> Option<Reply> {
        if self.may_run(hook.site) { self.call(hook, request) } else { None }
    }

    /// Returns `None` if it failed, which has been noted.
    #[inline(always)]
    pub(super) fn call(&mut self, hook: &Hook, request: Request) -> Option<Reply> {
        self.call_with(hook, hook.params, request)
    }

    /// Does what [`call`](Self::call) does, with another behaviour's params.
    #[inline(always)]
    fn call_with(&mut self, hook: &Hook, table: usize, request: Request) -> Option<Reply> {
        self.turn.call = CallState { site: hook.site, table, ..CallState::default() };
        self.turn.unsteady();
        let started = self.is_timed().then(Instant::now);
        let result = match hook.function.code {
            Code::Script(_) => self.scripts.call(self.turn, hook, request),
            Code::Rust(_) => self.host.call(self.turn, hook, request),
        };
        if let Some(started) = started {
            self.turn.output.samples.push((hook.site, started.elapsed() * Output::SAMPLING));
        }
        let fuel = self.turn.take_charges();
        self.spend(hook.site, fuel.saturating_add(CALL)).single_calls += 1;
        result.map_err(|failure| self.note_failure(hook.site, &hook.function.place, failure)).ok()
    }

    /// Calls `hook` for each agent of a group, and gives `answer` each reply that is something. Returns the
    /// lanes for which it ran without failing.
    #[inline]
    pub(super) fn call_each<L: LaneSet>(
        &mut self,
        hook: &Hook,
        group: Group<L>,
        mut answer: impl FnMut(Answer),
    ) -> L {
        let mut done = group.lanes.none();
        if !L::IS_LONE && self.calls_together(hook, group.lanes.mask()) && self.may_run(hook.site) {
            self.turn.call = CallState { site: hook.site, ..CallState::default() };
            let started = Instant::now();
            let finished = self.scripts.call_together(self.turn, hook, group.in_columns(), &mut answer);
            self.turn.output.samples.push((hook.site, started.elapsed()));
            self.turn.forget_search();
            let fuel = self.turn.take_charges();
            self.turn.output.steadiness.add_fuel(CALL);
            self.spend(hook.site, fuel.saturating_add(CALL * finished.count() as u64));
            done = group.lanes.within(finished);
        }
        done | (group.lanes - done).filter(|lane| {
            self.turn.pass_to(lane);
            self.turn.entry_speed = group.speeds.get(lane);
            self.turn.entry_focus = group.foci.as_ref().map(|foci| foci.get(lane));
            let table = group.tables.get(lane) as usize;
            let reply =
                if self.may_run(hook.site) { self.call_with(hook, table, group.request) } else { None };
            self.turn.entry_speed = 1.0;
            reply.map(|reply| answer(Answer::One(lane, reply))).is_some()
        })
    }

    /// As [`call_each`](Self::call_each), for what may be a plain number.
    pub(super) fn evaluate_each(
        &mut self,
        quantity: &Quantity,
        lanes: Mask,
        mut answer: impl FnMut(usize, f64),
    ) -> Mask {
        match quantity {
            Quantity::Fixed { .. } => lanes.filter(|lane| {
                self.turn.pass_to(lane);
                self.evaluate(quantity).flatten().map(|number| answer(lane, number)).is_some()
            }),
            Quantity::Computed(hook) => {
                self.call_each(hook, Group::new(hook, lanes, Request::Number), |returned| {
                    if let Answer::One(lane, Reply::Number(number)) = returned {
                        answer(lane, number);
                    }
                })
            }
        }
    }

    /// Returns whether these lanes' calls to `hook` go to compiled code. A small group does now and then, which changes
    /// no result, so that a modder hears what would keep a large one in the VM.
    #[inline]
    pub(super) fn calls_together(&self, hook: &Hook, lanes: Mask) -> bool {
        let world = self.turn.world;
        let is_probe = || world.step == 0 || (world.step + hook.site as u64).is_multiple_of(PROBE_PERIOD);
        let is_wanted = lanes.count() >= SMALLEST_GROUP || (is_probe() && self.companions(lanes) == lanes);
        is_wanted && world.is_compiled && self.scripts.is_compiled(hook)
    }

    /// Returns the lanes that may take their turns together. The rest must go one at a time.
    pub(super) fn companions(&self, lanes: Mask) -> Mask {
        let world = self.turn.world;
        let watched = world.watched.and_then(|id| self.turn.lane_of(world.rank_of(id)?));
        if world.is_compiled { lanes - watched.map_or(Mask::NONE, Mask::only) } else { Mask::NONE }
    }

    /// Returns `None` if it may not run or has failed, and `Some(None)` if it gave nil.
    pub fn evaluate(&mut self, quantity: &Quantity) -> Option<Option<f64>> {
        match *quantity {
            Quantity::Fixed { number, site } => self.may_run(site).then(|| {
                self.spend(site, FIXED);
                Some(number)
            }),
            Quantity::Computed(ref hook) => match self.call_if_on(hook, Request::Number)? {
                Reply::Number(number) => Some(Some(number)),
                _ => Some(None),
            },
        }
    }

    /// Notes a failure that is no one call's.
    pub(super) fn fail(&mut self, site: usize, failure: Failure) {
        self.note_failure(site, &self.turn.world.program.sites[site].place, failure);
    }

    #[inline]
    fn is_timed(&self) -> bool {
        self.turn.rank().wrapping_add(self.turn.world.step as u32).is_multiple_of(Output::SAMPLING)
    }

    #[inline]
    pub(super) fn spend(&mut self, site: usize, fuel: u64) -> &mut Account {
        let agent = self.turn.agent().id();
        let output = &mut *self.turn.output;
        output.fuel = output.fuel.saturating_add(fuel);
        let account = output.account(site, agent);
        account.fuel = account.fuel.saturating_add(fuel);
        account
    }

    #[cold]
    fn note_failure(&mut self, site: usize, function: &Option<Place>, failure: Failure) {
        self.spend(site, FAILURE);
        let ends_batch = failure.limit().is_some() && self.turn.world.pass != Pass::Trial;
        let fault = Fault {
            site,
            agent: self.turn.agent().id(),
            failure,
            function: function.clone(),
            outside_input: self.turn.call.outside_input,
        };
        let output = &mut *self.turn.output;
        if ends_batch {
            output.trip = Some(fault);
            return;
        }
        // Which agent meets a mistake first depends on whether they take their turns together.
        match output.faults.binary_search_by_key(&fault.identity(), Fault::identity) {
            Ok(at) if fault.agent < output.faults[at].agent => output.faults[at] = fault,
            Ok(_) => {}
            Err(at) => output.faults.insert(at, fault),
        }
    }
}
