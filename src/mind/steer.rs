//! Walks an agent's stack, calling the entries that it needs.

use std::ops::Range;

use glam::Vec3;

use super::caller::Caller;
use super::desire::{Desire, Focus};
use super::explanation::{EntryReport, Outcome};
use super::runner::{Reply, Request, Runner};
use super::world::World;
use crate::crowd::{Knob, Scope};
use crate::motion::{Drive, Entries, StackKind, Wish};
use crate::program::{Entry, Hook, Work};

pub(crate) fn steer(caller: &mut Caller<impl Runner>, ranks: Range<u32>) {
    let world = caller.turn.world;
    bring_into_cache(world, ranks.clone());
    for rank in ranks {
        if caller.turn.output.is_halted() {
            return;
        }
        let mut acceleration = Vec3::ZERO;
        if world.agent(rank).scripted {
            caller.turn.pass_to(rank);
            acceleration = steer_agent(caller);
        }
        caller.turn.output.accelerations.push(acceleration);
    }
}

/// Runs one of a role's entries by itself, for `check`.
pub(crate) fn try_entry(caller: &mut Caller<impl Runner>, role: u32, index: usize) {
    Walk::new(caller, role).attempt(index).ok();
}

/// Agents lie in order of id, not of place. Touching them together overlaps the cache misses.
fn bring_into_cache(world: &World, ranks: Range<u32>) {
    let touch = |rank| {
        let agent = world.agent(rank);
        agent.id.0 as u32 ^ agent.mind.role ^ agent.vehicle.mass.to_bits() ^ agent.velocity.x.to_bits()
    };
    std::hint::black_box(ranks.map(touch).fold(0, u32::wrapping_add));
}

#[inline]
fn steer_agent(caller: &mut Caller<impl Runner>) -> Vec3 {
    let role = caller.turn.role().steered_by;
    let mut walk = Walk::new(caller, role);
    if walk.is_watched {
        walk.begin_report();
    }
    // The whole `steer` is an entry too, which shares with nothing.
    let weight = if walk.count() > 0 { walk.weight(0) } else { 0.0 };
    let wish = if weight > 0.0 { walk.run(0) } else { None };
    let acceleration = match wish {
        Some(wish) => {
            let share = (wish.urgency * weight).min(1.0);
            walk.grant(0, share);
            wish.acceleration * share
        }
        None => walk.drive.towards(Vec3::ZERO, walk.caller.turn.agent().velocity),
    };
    if let Some(explanation) = caller.turn.explanation() {
        explanation.acceleration = acceleration;
        explanation.settle_shares();
    }
    acceleration
}

/// One stack's entries, for one agent.
struct Walk<'c, 'a, 'w, R> {
    caller: &'c mut Caller<'a, 'w, R>,
    drive: Drive,
    /// The role whose `steer` this is, and all of its entries.
    role: usize,
    entries: &'w [Entry],
    /// Those in this stack.
    indices: &'w [usize],
    /// What enclosing stacks have set.
    speed: f32,
    focus: Option<Focus>,
    is_watched: bool,
    /// The agent has values of its own.
    is_individual: bool,
}

impl<'c, 'a, 'w, R: Runner> Walk<'c, 'a, 'w, R> {
    /// A walk over the one entry that is the whole `steer`.
    #[inline]
    fn new(caller: &'c mut Caller<'a, 'w, R>, role: u32) -> Self {
        let turn = &caller.turn;
        let entries = &turn.world.program.role(role).entries;
        Self {
            drive: turn.agent().drive(turn.world.dt as f32),
            role: role as usize,
            entries,
            is_individual: !turn.agent().own_values().is_empty(),
            indices: if entries.is_empty() { &[] } else { &[0] },
            speed: 1.0,
            focus: None,
            is_watched: turn.is_watched(),
            caller,
        }
    }

    #[inline]
    fn own_number(&self, knob: Knob) -> Option<f32> {
        if self.is_individual {
            self.caller.turn.agent().own_number(knob).map(|own| own as f32)
        } else {
            None
        }
    }

    #[inline]
    fn weight_of(&self, index: usize) -> f32 {
        if let Some(own) = self.own_number(Knob::Weight { role: self.role, entry: index }) {
            return own;
        }
        let (turn, entry) = (&self.caller.turn, &self.entries[index]);
        match entry.weight_variation {
            Some(variation) => entry.weight * variation.factor(turn.world.seed, turn.agent().id) as f32,
            None => entry.weight,
        }
    }

    #[cold]
    fn begin_report(&mut self) {
        let reports = self
            .entries
            .iter()
            .enumerate()
            .map(|(index, entry)| EntryReport::new(entry, self.weight_of(index)))
            .collect();
        if let Some(explanation) = self.caller.turn.explanation() {
            explanation.entries = reports;
        }
    }

    #[inline]
    fn report(&mut self, index: usize, note: impl FnOnce(&mut EntryReport)) {
        if self.is_watched
            && let Some(explanation) = self.caller.turn.explanation()
        {
            note(&mut explanation.entries[index]);
        }
    }

    /// Runs the entry at `index` among the role's, or says why it has no wish.
    #[inline(always)]
    fn attempt(&mut self, index: usize) -> Result<Wish, Outcome> {
        let entry = &self.entries[index];
        let world = self.caller.turn.world;
        if !self.caller.may_run(entry.site) {
            return Err(Outcome::SwitchedOff);
        }
        if world.muted.contains(&entry.site) {
            return Err(Outcome::Muted);
        }
        let focus = match &entry.target {
            Some(target) => Some(self.choose_focus(target)?),
            None => self.focus,
        };
        let own_speed = self.own_number(Knob::Speed { role: self.role, entry: index });
        let speed = (self.speed * own_speed.unwrap_or(entry.speed)).min(1e9);
        let hook = match &entry.work {
            Work::Stack(kind, indices) => return self.combine(*kind, indices, speed, focus),
            Work::Desire(hook) => hook,
        };
        let turn = &mut *self.caller.turn;
        turn.entry_speed = speed;
        turn.own = entry.scope;
        let focus = focus.unwrap_or_else(|| world.focus_on(turn.mind().target));
        let Desire { velocity, urgency } = match self.caller.call(hook, Request::Desire(focus)) {
            Some(Reply::Desire(desire)) => desire,
            Some(_) => return Err(Outcome::Abstained),
            None => return Err(Outcome::Failed),
        };
        let desired = world.terrain.space.admit(velocity);
        self.report(index, |report| report.desired = Some(desired));
        if urgency > 0.0 {
            Ok(Wish { acceleration: self.drive.towards(desired, self.caller.turn.agent().velocity), urgency })
        } else {
            Err(Outcome::Abstained)
        }
    }

    #[inline(never)]
    fn choose_focus(&mut self, target: &Hook) -> Result<Focus, Outcome> {
        self.caller.turn.entry_speed = self.speed;
        self.caller.turn.own = Scope::MEMORY;
        match self.caller.call(target, Request::Target) {
            Some(Reply::Target(focus)) => Ok(focus),
            _ => Err(Outcome::Failed),
        }
    }

    /// Runs a stack that is one of this one's entries.
    #[inline(never)]
    fn combine(
        &mut self,
        kind: StackKind,
        indices: &'w [usize],
        speed: f32,
        focus: Option<Focus>,
    ) -> Result<Wish, Outcome> {
        let mut inner = Walk {
            caller: &mut *self.caller,
            drive: self.drive,
            role: self.role,
            entries: self.entries,
            is_individual: self.is_individual,
            indices,
            speed,
            focus,
            is_watched: self.is_watched,
        };
        kind.combine(&mut inner, &self.drive).ok_or(Outcome::Abstained)
    }
}

impl<R: Runner> Entries for Walk<'_, '_, '_, R> {
    fn count(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    fn weight(&self, index: usize) -> f32 {
        self.weight_of(self.indices[index])
    }

    #[inline(always)]
    fn run(&mut self, index: usize) -> Option<Wish> {
        let result = self.attempt(self.indices[index]);
        self.report(self.indices[index], |report| match result {
            Ok(wish) => {
                report.outcome = Outcome::Wished;
                report.urgency = wish.urgency;
                report.acceleration = wish.acceleration;
            }
            Err(outcome) => report.outcome = outcome,
        });
        result.ok()
    }

    fn chance(&mut self) -> f32 {
        (self.caller.turn.chance() as f32).min(1f32.next_down())
    }

    #[inline]
    fn grant(&mut self, index: usize, share: f32) {
        self.report(self.indices[index], |report| report.share = share);
    }

    #[inline]
    fn rescale(&mut self, factor: f32) {
        for &index in self.indices {
            self.report(index, |report| report.share *= factor);
        }
    }
}
