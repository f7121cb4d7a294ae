//! Reading and writing `me.memory`, `own` and the other records, and setting `me.target`.

use glam::Vec3;
use smol_str::SmolStr;

use crate::agents::Scope;
use crate::compile::gathering::{gather, stored};
use crate::compile::journal::Effect;
use crate::compile::operand::{Operand, View};
use crate::compile::reasons;
use crate::compile::run::{INTERRUPT, Run};
use crate::compile::tree::syntax::{Key, LONGEST_TEXT};
use crate::lanes::{Column, Mask, Page};
use crate::motion::is_within;
use crate::script_api::{Assignment, Scalar};

/// The most that the VM charges for reading or writing a plain value, besides finding its key.
const ACCESS: u64 = 2 * INTERRUPT + 1;

impl Run<'_, '_> {
    fn scope_of(&self, record: View) -> Scope {
        if record == View::Own { self.turn.own } else { Scope::MEMORY }
    }

    /// Returns those of `lanes` that may have a key in `scope`, and the most keys that any lane has. Records are seldom in the
    /// processor's cache, and so short a loop waits for many at once.
    fn lanes_with_keys(&mut self, scope: Scope, lanes: Mask) -> (Mask, usize) {
        let turn = &*self.turn;
        let (scopes, most) = self.batch.scopes.get_or_insert_with(|| {
            let mut most = 0;
            let scopes = Column::gather(turn.lanes(), |lane| {
                let slots = turn.agent_in(lane).record().slots();
                most = most.max(slots.len());
                slots.iter().fold(0, |bits, slot| bits | slot.scope.bit())
            });
            (scopes, most)
        });
        (scopes.test(lanes, |bits| bits & scope.bit() != 0) | (turn.output.records.drafted() & lanes), *most)
    }

    pub fn record_field(&mut self, record: View, key: &str, lanes: Mask) -> Operand {
        let scope = self.scope_of(record);
        let (having, mut most_keys) = if matches!(record, View::Memory | View::Own) {
            self.lanes_with_keys(scope, lanes)
        } else {
            self.unsteady(lanes);
            (lanes, 0)
        };
        let (turn, world, mut most_bytes) = (&*self.turn, self.turn.world, 0);
        let gathered = gather(having, turn.rank_in(0), |lane| {
            let record = match record {
                View::Team => world.teams.record(world.program.team_of(turn.agent_in(lane))).into(),
                View::Vars => world.vars.into(),
                _ => turn.record_in(lane),
            };
            let scalar = stored(record.get(scope, key.as_bytes()), world);
            most_keys = most_keys.max(record.len());
            if let Scalar::Text(_) = scalar {
                most_bytes = LONGEST_TEXT;
            }
            scalar
        });
        let mut value = self.gathered(gathered);
        value.merge(having & self.staying, Operand::Nil, lanes - having);
        let stores = self.journal.stores;
        let bytes = key.len() + if stores > 0 { LONGEST_TEXT } else { most_bytes };
        self.spend(1, ACCESS + ((most_keys + stores) / 4 + bytes / 16) as u64, lanes);
        match record {
            View::Memory | View::Own => self.journal.with_stores(value, (scope, key), lanes & self.staying),
            _ => value,
        }
    }

    pub fn public_field(&mut self, ranks: &Column<u32>, key: &str, lanes: Mask) -> Operand {
        let world = self.turn.world;
        self.gathered(gather(lanes, self.turn.rank_in(0), |lane| {
            let agent = world.agent(ranks.get(lane));
            let is_listed = world.program.behaviour(agent.behaviour()).public.contains(key);
            stored(agent.record().get(Scope::MEMORY, key.as_bytes()).filter(|_| is_listed), world)
        }))
    }

    pub fn set_field(&mut self, table: &Operand, key: &Key, value: &Operand, lanes: Mask) {
        for (lanes, table) in table.parts(lanes & self.staying) {
            match (table, key.agent_member.and_then(|member| member.assignment)) {
                (Operand::View(record @ (View::Memory | View::Own)), _) => {
                    self.store(self.scope_of(*record), key.text.clone(), value, lanes);
                }
                (Operand::Me, Some(Assignment::Target)) => {
                    self.spend(1, ACCESS, lanes);
                    let target = self.target(value, lanes);
                    let stopped = self.for_each_kind(&target, lanes, |_, target, _| match target {
                        Operand::Point { position, .. } => {
                            Operand::Point { position: position.clone(), velocity: Column::Same(Vec3::ZERO) }
                        }
                        other => other.clone(),
                    });
                    self.note(Effect::Target(stopped), lanes);
                }
                (Operand::Tuple(_) | Operand::Table(_), _) => drop(self.leave(lanes, reasons::CHANGED_TABLE)),
                _ => drop(self.leave(lanes, reasons::VM_ASSIGNMENT)),
            }
        }
    }

    pub fn set_index(&mut self, table: &Operand, key: &Operand, value: &Operand, lanes: Mask) {
        self.for_each_kind(key, lanes, |run, key, lanes| {
            match key {
                Operand::Text(text) => run.set_field(table, &Key::new(text.clone()), value, lanes),
                _ => drop(run.leave(lanes, reasons::CHANGED_TABLE)),
            }
            Operand::Nil
        });
    }

    fn store(&mut self, scope: Scope, key: SmolStr, value: &Operand, lanes: Mask) {
        self.spend(1, ACCESS + key.len() as u64 / 8, lanes);
        let value = self.storable(value, lanes);
        self.note(Effect::Store { scope, key, value }, lanes);
    }

    /// Returns the value as it would be read back, once stored or sent.
    pub fn storable(&mut self, value: &Operand, lanes: Mask) -> Operand {
        const NAN: &str = reasons::STORED_NAN;
        self.for_each_kind(value, lanes, |run, value, lanes| {
            match value {
                Operand::Number(numbers) => run.leave(numbers.test(lanes, f64::is_nan), NAN),
                Operand::Vector(vectors) => {
                    run.leave(vectors.test(lanes, |it| !is_within(it, f32::INFINITY)), NAN)
                }
                Operand::Point { position, .. } => return Operand::Vector(position.clone()),
                Operand::Text(text) if text.len() <= run.turn.world.limits.record_bytes => {
                    run.spend(0, text.len() as u64 / 4, lanes);
                    Operand::Nil
                }
                Operand::Nil | Operand::Truth(_) | Operand::Me | Operand::Other(_) => Operand::Nil,
                _ => run.leave(lanes, reasons::STORED_TABLE),
            };
            value.clone()
        })
    }

    /// Returns the value as a target: nil, an agent, or a point that is on the ground.
    pub fn target(&mut self, value: &Operand, lanes: Mask) -> Operand {
        self.for_each_kind(value, lanes, |run, value, lanes| match value {
            Operand::Nil | Operand::Me | Operand::Other(_) => value.clone(),
            Operand::Truth(truth) => run.leave(lanes & *truth, reasons::NOT_A_TARGET),
            Operand::Vector(_) => run.moving_point(value, &Operand::Nil, lanes),
            Operand::Point { .. } | Operand::Tuple(_) => {
                let [position, velocity] =
                    ["position", "velocity"].map(|key| run.field(value, &Key::new(key.into()), lanes));
                run.moving_point(&position, &velocity, lanes)
            }
            _ => run.leave(lanes, reasons::NOT_A_TARGET),
        })
    }

    fn moving_point(&mut self, position: &Operand, velocity: &Operand, lanes: Mask) -> Operand {
        let mut position = self.points(position, lanes);
        if self.turn.world.terrain.ground.is_some() {
            let mut settled = Page::default();
            self.each_turn(lanes, |turn, lane| {
                settled.set(lane, turn.settle(position.get(lane)).unwrap_or(position.get(lane)));
            });
            position = Column::Each(settled);
        }
        let (still, space) = (velocity.nil_in(lanes), self.turn.world.terrain.space);
        let mut motions = Column::Same(Vec3::ZERO);
        if still != lanes {
            let moving = lanes - still;
            motions.blend(still, &self.points(velocity, moving).map(moving, |it| space.confine(it)), moving);
        }
        Operand::Point { position, velocity: motions }
    }
}
