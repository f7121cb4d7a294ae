//! Walks a stack for the agents that share it, and calls each entry for those that need it.
//!
//! They are in one state of one brain. Their behaviours, and so their numbers, may differ.

use glam::Vec3;

use crate::agents::{Knob, Scope};
use crate::lanes::{Lane, LaneSet, Values};
use crate::mind::caller::Caller;
use crate::mind::desire::{Desire, Focus};
use crate::mind::explanation::{EntryReport, Outcome};
use crate::mind::runner::{Answer, Group, Reply, Request, Runner};
use crate::motion::{Drives, Entries, Wishes};
use crate::program::{Entry, Hook, Program, Work};

/// Who a walk is for.
pub(super) struct SteeringGroup<L: LaneSet> {
    pub lanes: L,
    /// The role whose `steer` each one runs.
    pub roles: L::Of<u32>,
    pub drives: Drives<L>,
    /// These lanes have values of their own.
    pub individuals: L,
    /// Some have a `steer_interval`.
    pub keeps_wishes: bool,
}

/// These are one stack's entries.
pub(super) struct StackRun<'c, 'a, 'w, R, L: LaneSet> {
    caller: &'c mut Caller<'a, 'w, R>,
    steering_group: &'c SteeringGroup<L>,
    program: &'w Program,
    /// These are all the entries of one of the roles.
    entries: &'w [Entry],
    /// These entries are in this stack.
    indices: &'w [usize],
    /// What enclosing stacks have set.
    speeds: L::Of<f32>,
    foci: Option<L::Of<Focus>>,
    /// A watched agent is always walked alone.
    is_watched: bool,
}

impl<'c, 'a, 'w, R: Runner, L: LaneSet> StackRun<'c, 'a, 'w, R, L> {
    /// Makes a walk over the one entry that is the whole `steer`.
    pub fn new(caller: &'c mut Caller<'a, 'w, R>, steering_group: &'c SteeringGroup<L>) -> Self {
        let (lane, program) = (steering_group.lanes.lowest().unwrap_or_default(), caller.turn.world.program);
        caller.turn.pass_to(lane);
        let entries = &program.role(steering_group.roles.get(lane)).entries;
        Self {
            steering_group,
            program,
            entries,
            indices: if entries.is_empty() { &[] } else { &[0] },
            speeds: L::same(1.0),
            foci: None,
            is_watched: L::IS_LONE && caller.turn.is_watched(),
            caller,
        }
    }

    /// Runs the whole `steer`, which is an entry that shares with nothing. Those that abstain brake.
    /// Returns each lane's acceleration, and its excess as [`Wishes`] has it.
    pub fn run_all(&mut self) -> (L::Of<Vec3>, L::Of<f32>) {
        let lanes = self.steering_group.lanes;
        if self.is_watched {
            self.begin_report();
        }
        let weights = if self.count() > 0 { self.weights(0, lanes) } else { L::same(0.0) };
        let wishes = self.run(0, weights.test(lanes, |weight| weight > 0.0));
        let shares =
            wishes.urgencies.zip(&weights, wishes.lanes, |urgency, weight| (urgency * weight).min(1.0));
        self.grant(0, &shares, wishes.lanes);
        let mut accelerations = wishes.accelerations.zip(&shares, wishes.lanes, |wish, share| wish * share);
        let (braking, mut excesses) = (lanes - wishes.lanes, wishes.excesses);
        if !braking.is_empty() {
            excesses.blend(
                wishes.lanes,
                &self.steering_group.drives.excesses(&L::same(Vec3::ZERO), braking),
                braking,
            );
            accelerations.blend(
                wishes.lanes,
                &self.steering_group.drives.towards(&L::same(Vec3::ZERO), braking),
                braking,
            );
        }
        let lane = self.caller.turn.lane();
        if self.is_watched
            && let Some(explanation) = self.caller.turn.explanation()
        {
            explanation.acceleration = accelerations.get(lane);
            explanation.settle_shares();
        }
        (accelerations, excesses)
    }

    /// Returns something about the entry at `index`, as each lane's behaviour has it.
    #[inline(always)]
    fn by_behaviour<T: Lane>(&self, index: usize, lanes: L, read: impl Fn(&Entry) -> T) -> L::Of<T> {
        self.steering_group.roles.map_each(lanes, |role| read(&self.program.role(role).entries[index]))
    }

    /// `usual`, except for the agents that have a number of their own for their role's `knob`.
    #[inline(always)]
    fn with_own(&self, knob: impl Fn(usize) -> Knob, usual: L::Of<f32>, lanes: L) -> L::Of<f32> {
        if (self.steering_group.individuals & lanes).is_empty() {
            return usual;
        }
        let own = |lane| {
            self.caller.turn.agent_in(lane).own_number(knob(self.steering_group.roles.get(lane) as usize))
        };
        lanes.gather(|lane| own(lane).map_or(usual.get(lane), |own| own as f32))
    }

    #[inline]
    fn weights_of(&self, index: usize, lanes: L) -> L::Of<f32> {
        let mut usual = self.by_behaviour(index, lanes, |entry| entry.weight);
        let is_varied = self.by_behaviour(index, lanes, |entry| u32::from(entry.weight_variation.is_some()));
        if !is_varied.test(lanes, |is_varied| is_varied == 1).is_empty() {
            let turn = &*self.caller.turn;
            usual = lanes.gather(|lane| {
                let variation =
                    self.program.role(self.steering_group.roles.get(lane)).entries[index].weight_variation;
                usual.get(lane)
                    * variation.map_or(1.0, |it| it.factor(turn.world.seed, turn.agent_in(lane).id()) as f32)
            });
        }
        self.with_own(|role| Knob::Weight { role, entry: index }, usual, lanes)
    }

    #[cold]
    fn begin_report(&mut self) {
        let weight = |index| self.weights_of(index, self.steering_group.lanes).get(self.caller.turn.lane());
        let entries = self.entries.iter().enumerate();
        let reports = entries.map(|(index, entry)| EntryReport::new(entry, weight(index))).collect();
        if let Some(explanation) = self.caller.turn.explanation() {
            explanation.entries = reports;
        }
    }

    #[inline(always)]
    fn report(&mut self, index: usize, note: impl FnOnce(&mut EntryReport)) {
        if self.is_watched
            && let Some(explanation) = self.caller.turn.explanation()
        {
            note(&mut explanation.entries[index]);
        }
    }

    /// Runs the entry at `index` among the role's. It also says why an agent that is alone has no wish.
    pub fn attempt(&mut self, index: usize, mut lanes: L) -> (Wishes<L>, Outcome) {
        let entry = &self.entries[index];
        if !self.caller.may_run(entry.site) {
            return (Wishes::none(lanes), Outcome::SwitchedOff);
        }
        if self.caller.turn.world.muted.contains(&entry.site) {
            return (Wishes::none(lanes), Outcome::Muted);
        }
        let foci = match &entry.target {
            Some(target) => Some(self.choose_foci(index, target, &mut lanes)),
            None => self.foci.clone(),
        };
        if lanes.is_empty() {
            return (Wishes::none(lanes), Outcome::Failed);
        }
        let usual = self.by_behaviour(index, lanes, |entry| entry.speed);
        let own = self.with_own(|role| Knob::Speed { role, entry: index }, usual, lanes);
        let speeds = self.speeds.zip(&own, lanes, |outer, own| (outer * own).min(1e9));
        match &entry.work {
            Work::Desire(hook) => {
                let table =
                    |entry: &Entry| if let Work::Desire(hook) = &entry.work { hook.params as u32 } else { 0 };
                let tables = self.by_behaviour(index, lanes, table);
                self.ask(index, hook, Group { lanes, request: Request::Desire, tables, speeds, foci })
            }
            Work::Stack(kind, indices) => {
                let mut inner = StackRun { caller: &mut *self.caller, indices, speeds, foci, ..*self };
                (kind.combine(&mut inner, lanes, &self.steering_group.drives), Outcome::Abstained)
            }
        }
    }

    /// Takes out of `lanes` those for which `target` fails.
    fn choose_foci(&mut self, index: usize, target: &Hook, lanes: &mut L) -> L::Of<Focus> {
        let (mut foci, all) = (L::same(Focus::Nothing), *lanes);
        self.caller.turn.own = Scope::MEMORY;
        let tables =
            self.by_behaviour(index, all, |entry| entry.target.as_ref().map_or(0, |it| it.params as u32));
        let group =
            Group { lanes: all, request: Request::Target, tables, speeds: self.speeds.clone(), foci: None };
        *lanes = self.caller.call_each(target, group, |answer| {
            if let Answer::One(lane, Reply::Target(focus)) = answer {
                foci.set(all, lane, focus);
            }
        });
        foci
    }

    /// Calls the `desire` of the entry at `index`, and turns its velocities into accelerations.
    #[inline]
    fn ask(&mut self, index: usize, desire: &Hook, group: Group<L>) -> (Wishes<L>, Outcome) {
        let (space, scope, asked) =
            (self.caller.turn.world.terrain.space, self.entries[index].scope, group.lanes);
        let (mut desiring, mut velocities, mut urgencies) = (asked.none(), L::same(Vec3::ZERO), L::same(0.0));
        self.caller.turn.own = scope;
        let succeeded = self.caller.call_each(desire, group, |answer| match answer {
            Answer::Desires(all) => {
                (desiring, velocities, urgencies) =
                    (asked.within(all.lanes), asked.pick(&all.velocities), asked.pick(&all.urgencies));
            }
            Answer::One(lane, Reply::Desire(Desire { velocity, urgency })) => {
                velocities.set(desiring, lane, velocity);
                urgencies.set(desiring, lane, urgency);
                desiring = desiring | asked.just(lane);
            }
            Answer::One(..) => {}
        });
        let velocities = velocities.map(desiring, |velocity| space.confine(velocity));
        if let Some(lane) = desiring.lowest() {
            self.report(index, |report| report.desired = Some(velocities.get(lane)));
        }
        let lanes = urgencies.test(desiring, |urgency| urgency > 0.0);
        let drives = &self.steering_group.drives;
        let excesses = drives.excesses(&velocities, lanes);
        let wishes = Wishes { lanes, accelerations: drives.towards(&velocities, lanes), urgencies, excesses };
        (wishes, if succeeded.is_empty() { Outcome::Failed } else { Outcome::Abstained })
    }
}

impl<R: Runner, L: LaneSet> Entries<L> for StackRun<'_, '_, '_, R, L> {
    fn count(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    fn weights(&self, index: usize, lanes: L) -> L::Of<f32> {
        self.weights_of(self.indices[index], lanes)
    }

    fn run(&mut self, index: usize, lanes: L) -> Wishes<L> {
        if lanes.is_empty() {
            return Wishes::none(lanes);
        }
        let (wishes, otherwise) = self.attempt(self.indices[index], lanes);
        self.report(self.indices[index], |report| match wishes.lanes.lowest() {
            Some(lane) => {
                report.outcome = Outcome::Wished;
                (report.urgency, report.acceleration) =
                    (wishes.urgencies.get(lane), wishes.accelerations.get(lane));
            }
            None => report.outcome = otherwise,
        });
        wishes
    }

    fn chance(&mut self, lane: usize) -> f32 {
        self.caller.turn.pass_to(lane);
        (self.caller.turn.chance() as f32).min(1f32.next_down())
    }

    #[inline(always)]
    fn grant(&mut self, index: usize, shares: &L::Of<f32>, lanes: L) {
        if let Some(lane) = lanes.lowest().filter(|_| self.is_watched) {
            self.report(self.indices[index], |report| report.share = shares.get(lane));
        }
    }

    #[inline(always)]
    fn rescale(&mut self, factors: &L::Of<f32>) {
        if self.is_watched {
            let factor = factors.get(self.caller.turn.lane());
            self.indices.iter().for_each(|&index| self.report(index, |report| report.share *= factor));
        }
    }
}
