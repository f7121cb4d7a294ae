//! Walks an agent's stack, calling the entries that it needs.

use std::ops::Range;

use glam::Vec3;

use super::explanation::{EntryReport, Outcome};
use super::host::{Desire, Situation};
use super::program::{Entry, Hook, Work};
use super::raw::{Kind, Stack};
use super::session::{Session, slot};
use super::values::{describe, optional_number};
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
    aim: Option<Aim>,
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
        let acceleration = match StackKind::Blend.combine(&mut walk, &drive) {
            Some(wish) => wish.acceleration * wish.urgency,
            None => drive.towards(Vec3::ZERO, self.agent().velocity),
        };
        if let (true, Some(explanation)) = (walk.is_watched, &mut self.output.borrow_mut().explanation) {
            explanation.acceleration = acceleration;
            explanation.settle_shares();
        }
        acceleration
    }

    #[inline]
    fn desire(&self, stack: Stack, hook: &'a Hook, aim: Aim) -> Option<Option<Desire>> {
        let more = || {
            self.push_aim(stack, aim);
            stack.push_ref(self.vm.own);
        };
        self.call::<2, _>(stack, hook, more, || match stack.vector(slot::RESULT) {
            Some(velocity) if velocity.is_finite() => {
                let urgency = optional_number(stack, slot::RESULT + 1, "the urgency that `desire` returns")?;
                Ok(Some(Desire { velocity, urgency: urgency.map_or(1.0, |urgency| urgency as f32) }))
            }
            _ if stack.kind(slot::RESULT) == Kind::Nil => Ok(None),
            _ => Err(format!(
                "`desire` must return a finite vector or nil, not {}",
                describe(stack, slot::RESULT)
            )),
        })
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
    #[inline]
    pub fn attempt(&self, index: usize) -> Result<Wish, Outcome> {
        let Self { session, stack, drive, .. } = *self;
        let entry = &self.entries[index];
        if !session.may_run(entry.site) {
            return Err(Outcome::SwitchedOff);
        }
        if session.world.muted.contains(&entry.site) {
            return Err(Outcome::Muted);
        }
        let mut aim = self.aim;
        if let Some(target) = &entry.target {
            session.scope.set(Scope::MEMORY);
            session.set_entry_speed(self.speed);
            let chosen = session.call::<0, _>(stack, target, || {}, || session.aim_at(stack, slot::RESULT));
            aim = Some(chosen.ok_or(Outcome::Failed)?);
        }
        let speed = (self.speed * entry.speed).min(1e9);
        let own_aim = || aim.unwrap_or_else(|| session.aim_of(session.mind(|mind| mind.target)));
        session.set_entry_speed(speed);
        let desire = match &entry.work {
            Work::Stack(kind, indices) => return self.nested(*kind, Self { indices, speed, aim, ..*self }),
            Work::Script(hook) => {
                session.scope.set(entry.scope);
                session.desire(stack, hook, own_aim()).ok_or(Outcome::Failed)?
            }
            Work::Host { recipe, params } => self.host_desire(entry, *recipe, *params, own_aim())?,
        };
        let Desire { velocity, urgency } =
            desire.filter(|desire| desire.urgency > 0.0).ok_or(Outcome::Abstained)?;
        let desired = session.world.terrain.space.admit(velocity);
        self.report(index, |report| report.desired = Some(desired));
        Ok(Wish { acceleration: drive.towards(desired, session.agent().velocity), urgency })
    }

    #[inline(never)]
    fn nested(&self, kind: StackKind, mut inner: Self) -> Result<Wish, Outcome> {
        kind.combine(&mut inner, self.drive).ok_or(Outcome::Abstained)
    }

    #[inline(never)]
    fn host_desire(
        &self,
        entry: &Entry,
        recipe: usize,
        params: usize,
        aim: Aim,
    ) -> Result<Option<Desire>, Outcome> {
        let (session, program) = (self.session, self.session.world.program);
        let situation = Situation { session, params: &program.tables[params], aim };
        session.meter().start();
        match session.timed(entry.site, || (program.host.recipes[recipe].desire)(&situation)) {
            Some(desire) if !desire.velocity.is_finite() => Err(Outcome::Failed),
            desire => Ok(desire),
        }
    }
}

impl Entries for Walk<'_, '_> {
    fn count(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    fn weight(&self, index: usize) -> f32 {
        self.weight_of(&self.entries[self.indices[index]])
    }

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
