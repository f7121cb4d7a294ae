//! Walks an agent's stack, calling the entries that it needs.

use std::ops::Range;

use glam::Vec3;

use super::explanation::{EntryReport, Outcome};
use super::host::{Desire, Situation};
use super::program::{Entry, Hook, Work};
use super::raw::{Kind, Stack};
use super::session::{Session, slot};
use super::values::{describe, wrong};
use super::views::Aim;
use crate::crowd::Scope;
use crate::motion::{Drive, Entries, StackKind, Wish};

/// One stack's entries, for one agent.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a, 'b> {
    session: &'b Session<'a>,
    stack: Stack<'b>,
    drive: &'b Drive,
    entries: &'a [Entry],
    indices: &'a [usize],
    /// What enclosing stacks have set.
    speed: f32,
    aim: Option<&'b Aim>,
    is_watched: bool,
}

impl<'a> Session<'a> {
    pub fn steer_all(&self, stack: Stack, ranks: Range<u32>) {
        // Agents lie in order of id, not of place. Touching them together overlaps the cache misses.
        let touch = |rank| {
            let agent = self.world.agent(rank);
            agent.id.0 as u32 ^ agent.mind.role ^ agent.vehicle.mass.to_bits() ^ agent.velocity.x.to_bits()
        };
        std::hint::black_box(ranks.clone().map(touch).fold(0, u32::wrapping_add));
        for rank in ranks.take_while(|_| !self.is_halted.get()) {
            let acceleration =
                if self.world.agent(rank).scripted { self.steer(stack, rank) } else { Vec3::ZERO };
            self.output.borrow_mut().accelerations.push(acceleration);
        }
    }

    #[inline]
    fn steer(&self, stack: Stack, rank: u32) -> Vec3 {
        self.begin(rank);
        let drive = self.agent().drive(self.world.dt as f32);
        let mut walk = Walk::new(self, stack, &drive);
        if walk.is_watched {
            let reports =
                walk.entries.iter().map(|entry| EntryReport::new(entry, walk.weight_of(entry))).collect();
            self.output.borrow_mut().explanation.get_or_insert_default().entries = reports;
        }
        // The whole `steer` is an entry too, which shares with nothing.
        let weight = if walk.count() > 0 { walk.weight(0) } else { 0.0 };
        let acceleration = match (weight > 0.0).then(|| walk.run(0)).flatten() {
            Some(wish) => {
                let share = (wish.urgency * weight).min(1.0);
                walk.grant(0, share);
                wish.acceleration * share
            }
            None => drive.towards(Vec3::ZERO, self.agent().velocity),
        };
        if let (true, Some(explanation)) = (walk.is_watched, &mut self.output.borrow_mut().explanation) {
            explanation.acceleration = acceleration;
            explanation.settle_shares();
        }
        acceleration
    }

    /// Reads what `desire` returned.
    #[inline(always)]
    fn desire(&self, stack: Stack) -> Result<Desire, Outcome> {
        let urgency =
            stack.number(slot::RESULT + 1).or((stack.kind(slot::RESULT + 1) == Kind::Nil).then_some(1.0));
        match stack.vector(slot::RESULT).zip(urgency) {
            Some((velocity, urgency)) if velocity.is_finite() && !urgency.is_nan() => {
                Ok(Desire { velocity, urgency: urgency as f32 })
            }
            _ if stack.kind(slot::RESULT) == Kind::Nil => Err(Outcome::Abstained),
            _ => Err(self.reject_desire(stack)),
        }
    }

    #[cold]
    fn reject_desire(&self, stack: Stack) -> Outcome {
        self.reject::<()>(match stack.vector(slot::RESULT).is_some_and(Vec3::is_finite) {
            true => wrong(stack, slot::RESULT + 1, "the urgency that `desire` returns", "a number"),
            false => {
                format!("`desire` must return a finite vector or nil, not {}", describe(stack, slot::RESULT))
            }
        });
        Outcome::Failed
    }
}

impl<'a, 'b> Walk<'a, 'b> {
    /// A walk over the one entry that is the whole `steer`.
    #[inline]
    pub fn new(session: &'b Session<'a>, stack: Stack<'b>, drive: &'b Drive) -> Self {
        let entries = &session.world.program.role(session.agent().mind.role).entries;
        let indices = &[0][..entries.len().min(1)];
        Self {
            session,
            stack,
            drive,
            entries,
            indices,
            speed: 1.0,
            aim: None,
            is_watched: session.is_watched(),
        }
    }

    #[inline]
    fn weight_of(&self, entry: &Entry) -> f32 {
        let Session { world, .. } = self.session;
        let factor =
            entry.weight_variation.map(|variation| variation.factor(world.seed, self.session.agent().id));
        factor.map_or(entry.weight, |factor| entry.weight * factor as f32)
    }

    #[inline]
    fn report(&self, index: usize, note: impl FnOnce(&mut EntryReport)) {
        if self.is_watched {
            note(&mut self.session.output.borrow_mut().explanation.get_or_insert_default().entries[index]);
        }
    }

    /// Runs the entry at `index` among the role's, or says why it has no wish.
    #[inline(always)]
    pub fn attempt(&self, index: usize) -> Result<Wish, Outcome> {
        let Self { session, stack, drive, .. } = *self;
        let entry = &self.entries[index];
        if !session.may_run(entry.site) {
            return Err(Outcome::SwitchedOff);
        }
        if session.world.muted.contains(&entry.site) {
            return Err(Outcome::Muted);
        }
        let chosen = entry.target.as_ref().map(|target| self.choose_target(target)).transpose()?;
        let aim = chosen.as_ref().or(self.aim);
        let speed = (self.speed * entry.speed).min(1e9);
        session.set_entry_speed(speed);
        let Desire { velocity, urgency } = match &entry.work {
            Work::Stack(kind, indices) => return nested(*kind, &mut Walk { indices, speed, aim, ..*self }),
            Work::Host { recipe, params } => self.host_desire(entry, *recipe, *params, aim)?,
            Work::Script(hook) => {
                session.scope.set(entry.scope);
                let more = || {
                    match aim.is_some() || session.mind(|mind| mind.target.is_some()) {
                        true => session.push_aim(stack, self.own_aim(aim)),
                        false => stack.push_nil(),
                    }
                    stack.push_ref(session.vm.own);
                };
                if session.call::<2>(stack, hook, more) {
                    session.desire(stack)?
                } else {
                    return Err(Outcome::Failed);
                }
            }
        };
        let desired = session.world.terrain.space.admit(velocity);
        self.report(index, |report| report.desired = Some(desired));
        if urgency > 0.0 {
            Ok(Wish { acceleration: drive.towards(desired, session.agent().velocity), urgency })
        } else {
            Err(Outcome::Abstained)
        }
    }

    #[inline]
    fn own_aim(&self, given: Option<&Aim>) -> Aim {
        given.copied().unwrap_or_else(|| self.session.aim_of(self.session.mind(|mind| mind.target)))
    }

    #[inline(never)]
    fn choose_target(&self, target: &'a Hook) -> Result<Aim, Outcome> {
        let Self { session, stack, .. } = *self;
        session.scope.set(Scope::MEMORY);
        session.set_entry_speed(self.speed);
        let read =
            || session.aim_at(stack, slot::RESULT).map_or_else(|message| session.reject(message), Some);
        session.call::<0>(stack, target, || {}).then(read).flatten().ok_or(Outcome::Failed)
    }

    #[inline(never)]
    fn host_desire(
        &self,
        entry: &Entry,
        recipe: usize,
        params: usize,
        aim: Option<&Aim>,
    ) -> Result<Desire, Outcome> {
        let (session, program) = (self.session, self.session.world.program);
        let situation = Situation { session, params: &program.tables[params], aim: self.own_aim(aim) };
        session.meter().start();
        let started = session.start_timing();
        let desire = (program.host.recipes[recipe].desire)(&situation);
        session.stop_timing(entry.site, started);
        desire.filter(|desire| desire.velocity.is_finite()).ok_or(Outcome::Abstained)
    }
}

#[inline(never)]
fn nested(kind: StackKind, entries: &mut Walk) -> Result<Wish, Outcome> {
    let drive = entries.drive;
    kind.combine(entries, drive).ok_or(Outcome::Abstained)
}

impl Entries for Walk<'_, '_> {
    fn count(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    fn weight(&self, index: usize) -> f32 {
        self.weight_of(&self.entries[self.indices[index]])
    }

    #[inline(always)]
    fn run(&mut self, index: usize) -> Option<Wish> {
        let result = self.attempt(self.indices[index]);
        self.report(self.indices[index], |report| match result {
            Ok(wish) => {
                (report.outcome, report.urgency, report.acceleration) =
                    (Outcome::Wished, wish.urgency, wish.acceleration)
            }
            Err(outcome) => report.outcome = outcome,
        });
        result.ok()
    }

    fn chance(&mut self) -> f32 {
        (self.session.chance() as f32).min(1f32.next_down())
    }

    #[inline]
    fn grant(&mut self, index: usize, share: f32) {
        self.report(self.indices[index], |report| report.share = share);
    }

    #[inline]
    fn rescale(&mut self, factor: f32) {
        if self.is_watched {
            self.indices.iter().for_each(|&index| self.report(index, |report| report.share *= factor));
        }
    }
}
