//! Walks a stack for the agents that share it, and calls each entry for those that need it.

use glam::Vec3;

use super::caller::Caller;
use super::desire::{Desire, Desires, Focus};
use super::explanation::{EntryReport, Outcome};
use super::kept_wish::{keep_wish, kept_wish, steering_period};
use super::runner::{Answer, Group, Reply, Request, Runner};
use super::turn::Turn;
use crate::crowd::{Knob, Scope};
use crate::lanes::{Column, Mask, Page};
use crate::motion::{Drives, Entries, Wishes};
use crate::program::{Entry, Hook, Work};

pub(crate) fn steer(caller: &mut Caller<impl Runner>) {
    let (turn, program) = (&*caller.turn, caller.turn.world.program);
    let (mut roles, mut scripted, dt) = (Page::default(), Mask::NONE, turn.world.dt as f32);
    let mut seldom = Mask::NONE;
    let drives = Drives::gather(turn.lanes(), dt, |lane| {
        let agent = turn.agent_in(lane);
        roles.set(lane, agent.mind.role);
        if agent.scripted {
            scripted.insert(lane);
        }
        if steering_period(turn.world, agent).is_some() {
            seldom.insert(lane);
        }
        (agent.drive(dt), agent.velocity)
    });
    if !turn.world.is_rehearsal {
        scripted -= follow_kept_wishes(caller.turn, seldom & scripted);
    }
    let (mut alone, steered_by) = (scripted, |lane| program.role(roles.get(lane)).steered_by);
    for (role, lanes) in caller.companions(scripted).groups(steered_by) {
        // An agent's own calls share its views and its search, so it keeps them together where it can.
        let mut hooks = program.role(role).entries.iter().flat_map(Entry::hooks);
        if hooks.any(|hook| caller.scripts.can_call_together(hook, lanes.count())) {
            steer_group(caller, role, lanes, &drives);
            alone -= lanes;
        }
    }
    for lane in alone {
        steer_group(caller, steered_by(lane), Mask::only(lane), &drives.only(lane));
    }
    for lane in seldom & scripted {
        caller.turn.pass_to(lane);
        keep_wish(caller.turn, caller.turn.output.accelerations[lane]);
    }
}

/// Returns the lanes that had one.
fn follow_kept_wishes(turn: &mut Turn, lanes: Mask) -> Mask {
    lanes.filter(|lane| {
        let agent = turn.agent_in(lane);
        let Some(velocity) = kept_wish(turn.world, agent) else { return false };
        turn.output.accelerations[lane] = agent.drive(turn.world.dt as f32).towards(velocity, agent.velocity);
        true
    })
}

/// Runs one of a role's entries by itself, for `check`.
pub(crate) fn try_entry(caller: &mut Caller<impl Runner>, role: u32, index: usize) {
    let (lane, agent, dt) = (caller.turn.lane(), caller.turn.agent(), caller.turn.world.dt as f32);
    let drives = Drives::gather(Mask::only(lane), dt, |_| (agent.drive(dt), agent.velocity));
    Walk::new(caller, role, Mask::only(lane), &drives).attempt(index, Mask::only(lane));
}

fn steer_group(caller: &mut Caller<impl Runner>, role: u32, lanes: Mask, drives: &Drives) {
    if caller.turn.output.is_halted() {
        return;
    }
    let mut walk = Walk::new(caller, role, lanes, drives);
    if walk.is_watched {
        walk.begin_report(lanes);
    }
    // The whole `steer` is an entry too, which shares with nothing.
    let weights = if walk.count() > 0 { walk.weights(0, lanes) } else { Column::Same(0.0) };
    let wishes = walk.run(0, weights.test(lanes, |weight| weight > 0.0));
    let shares = wishes.urgencies.zip(&weights, wishes.lanes, |urgency, weight| (urgency * weight).min(1.0));
    walk.grant(0, &shares, wishes.lanes);
    let mut accelerations = wishes.accelerations.zip(&shares, wishes.lanes, |wish, share| wish * share);
    let braking = lanes - wishes.lanes;
    if !braking.is_empty() {
        accelerations.blend(wishes.lanes, &drives.towards(&Column::Same(Vec3::ZERO), braking), braking);
    }
    let turn = &mut *walk.caller.turn;
    lanes.iter().for_each(|lane| turn.output.accelerations[lane] = accelerations.get(lane));
    let acceleration = turn.output.accelerations[turn.lane()];
    if let Some(explanation) = turn.explanation() {
        explanation.acceleration = acceleration;
        explanation.settle_shares();
    }
}

/// One stack's entries, for some agents.
struct Walk<'c, 'a, 'w, R> {
    caller: &'c mut Caller<'a, 'w, R>,
    drives: &'c Drives,
    /// The role whose `steer` this is, and all of its entries.
    role: usize,
    entries: &'w [Entry],
    /// Those in this stack.
    indices: &'w [usize],
    /// What enclosing stacks have set.
    speeds: Column<f32>,
    foci: Option<Page<Focus>>,
    /// Then there is only one agent.
    is_watched: bool,
    /// The agents that have values of their own.
    individuals: Mask,
}

impl<'c, 'a, 'w, R: Runner> Walk<'c, 'a, 'w, R> {
    /// A walk over the one entry that is the whole `steer`.
    fn new(caller: &'c mut Caller<'a, 'w, R>, role: u32, lanes: Mask, drives: &'c Drives) -> Self {
        let turn = &mut *caller.turn;
        turn.pass_to(lanes.iter().next().unwrap_or_default());
        let entries = &turn.world.program.role(role).entries;
        Self {
            drives,
            role: role as usize,
            entries,
            individuals: lanes.filter(|lane| !turn.agent_in(lane).own_values().is_empty()),
            indices: if entries.is_empty() { &[] } else { &[0] },
            speeds: Column::Same(1.0),
            foci: None,
            is_watched: turn.is_watched(),
            caller,
        }
    }

    /// `usual`, except for the agents that have a number of their own for `knob`.
    #[inline]
    fn with_own(&self, knob: Knob, usual: Column<f32>, lanes: Mask) -> Column<f32> {
        if (self.individuals & lanes).is_empty() {
            return usual;
        }
        let own = |lane| self.caller.turn.agent_in(lane).own_number(knob);
        Column::gather(lanes, |lane| own(lane).map_or(usual.get(lane), |own| own as f32))
    }

    fn weights_of(&self, index: usize, lanes: Mask) -> Column<f32> {
        let (turn, entry) = (&self.caller.turn, &self.entries[index]);
        let usual = entry.weight_variation.map_or(Column::Same(entry.weight), |variation| {
            Column::gather(lanes, |lane| {
                entry.weight * variation.factor(turn.world.seed, turn.agent_in(lane).id) as f32
            })
        });
        self.with_own(Knob::Weight { role: self.role, entry: index }, usual, lanes)
    }

    #[cold]
    fn begin_report(&mut self, lanes: Mask) {
        let weight = |index| self.weights_of(index, lanes).get(self.caller.turn.lane());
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
    fn attempt(&mut self, index: usize, mut lanes: Mask) -> (Wishes, Outcome) {
        let entry = &self.entries[index];
        if !self.caller.may_run(entry.site) {
            return (Wishes::default(), Outcome::SwitchedOff);
        }
        if self.caller.turn.world.muted.contains(&entry.site) {
            return (Wishes::default(), Outcome::Muted);
        }
        let foci = match &entry.target {
            Some(target) => Some(self.choose_foci(target, &mut lanes)),
            None => self.foci.clone(),
        };
        if lanes.is_empty() {
            return (Wishes::default(), Outcome::Failed);
        }
        let own =
            self.with_own(Knob::Speed { role: self.role, entry: index }, Column::Same(entry.speed), lanes);
        let speeds = self.speeds.zip(&own, lanes, |outer, own| (outer * own).min(1e9));
        match &entry.work {
            Work::Desire(hook) => {
                let group = Group { lanes, request: Request::Desire, speeds: &speeds, foci: foci.as_ref() };
                self.ask(index, hook, group)
            }
            Work::Stack(kind, indices) => {
                let mut inner = Walk { caller: &mut *self.caller, indices, speeds, foci, ..*self };
                (kind.combine(&mut inner, lanes, self.drives), Outcome::Abstained)
            }
        }
    }

    /// Takes out of `lanes` those for which `target` fails.
    fn choose_foci(&mut self, target: &Hook, lanes: &mut Mask) -> Page<Focus> {
        let mut foci = Page::default();
        lanes.iter().for_each(|lane| foci.set(lane, Focus::Nothing));
        self.caller.turn.own = Scope::MEMORY;
        let group = Group { speeds: &self.speeds, ..Group::new(*lanes, Request::Target) };
        *lanes = self.caller.call_each(target, group, |returned| {
            if let Answer::One(lane, Reply::Target(focus)) = returned {
                foci.set(lane, focus);
            }
        });
        foci
    }

    /// Calls the `desire` of the entry at `index`, and turns its velocities into accelerations.
    fn ask(&mut self, index: usize, desire: &Hook, group: Group) -> (Wishes, Outcome) {
        let (space, scope) = (self.caller.turn.world.terrain.space, self.entries[index].scope);
        let mut all = Desires::default();
        self.caller.turn.own = scope;
        self.caller.turn.is_own_private =
            self.entries.iter().filter(|entry| entry.scope == scope).count() == 1;
        let succeeded = self.caller.call_each(desire, group, |answer| match answer {
            Answer::Desires(desires) => all = desires,
            Answer::One(lane, Reply::Desire(Desire { velocity, urgency })) => {
                all.velocities.set(all.lanes, lane, velocity);
                all.urgencies.set(all.lanes, lane, urgency);
                all.lanes.insert(lane);
            }
            Answer::One(..) => {}
        });
        let velocities = all.velocities.map(all.lanes, |velocity| space.admit(velocity));
        if let Some(lane) = all.lanes.iter().next() {
            self.report(index, |report| report.desired = Some(velocities.get(lane)));
        }
        let lanes = all.urgencies.test(all.lanes, |urgency| urgency > 0.0);
        let wishes = Wishes {
            lanes,
            accelerations: self.drives.towards(&velocities, lanes),
            urgencies: all.urgencies,
        };
        (wishes, if succeeded.is_empty() { Outcome::Failed } else { Outcome::Abstained })
    }
}

impl<R: Runner> Entries for Walk<'_, '_, '_, R> {
    fn count(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    fn weights(&self, index: usize, lanes: Mask) -> Column<f32> {
        self.weights_of(self.indices[index], lanes)
    }

    fn run(&mut self, index: usize, lanes: Mask) -> Wishes {
        if lanes.is_empty() {
            return Wishes::default();
        }
        let (wishes, otherwise) = self.attempt(self.indices[index], lanes);
        self.report(self.indices[index], |report| match wishes.lanes.iter().next() {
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
    fn grant(&mut self, index: usize, shares: &Column<f32>, lanes: Mask) {
        if let Some(lane) = lanes.iter().next().filter(|_| self.is_watched) {
            self.report(self.indices[index], |report| report.share = shares.get(lane));
        }
    }

    #[inline(always)]
    fn rescale(&mut self, factors: &Column<f32>) {
        if self.is_watched {
            let factor = factors.get(self.caller.turn.lane());
            self.indices.iter().for_each(|&index| self.report(index, |report| report.share *= factor));
        }
    }
}
