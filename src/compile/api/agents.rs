//! Reading the fields of `me` and of other agents.

use crate::compile::fields::UNKNOWN_FIELD;
use crate::compile::gathering::gather;
use crate::compile::operand::{Operand, View};
use crate::compile::reasons;
use crate::compile::run::{INTERRUPT, Run};
use crate::lanes::{Column, Mask};
use crate::script_api::{BodyField, Compiled, Custom, Form, Member};
use crate::senses::Body;

#[inline(always)]
fn body_field(field: BodyField, lanes: Mask, body: impl Fn(usize) -> Body) -> Operand {
    match field {
        BodyField::Position => Operand::Vector(Column::gather(lanes, |lane| body(lane).position)),
        BodyField::Velocity => Operand::Vector(Column::gather(lanes, |lane| body(lane).velocity)),
        BodyField::Heading => Operand::Vector(Column::gather(lanes, |lane| body(lane).heading)),
        BodyField::Speed => Operand::Number(Column::gather(lanes, |lane| body(lane).speed.into())),
        BodyField::Radius => Operand::Number(Column::gather(lanes, |lane| body(lane).radius.into())),
        BodyField::Id => Operand::Number(Column::gather(lanes, |lane| body(lane).id.0 as i64 as f64)),
    }
}

impl Run<'_, '_> {
    #[inline]
    pub fn own_field(&mut self, member: &'static Member, lanes: Mask) -> Operand {
        match self.batch.fields.iter().find(|(known, _)| std::ptr::eq(*known, member)) {
            Some((_, operand)) => operand.clone(),
            None => self.look_up_own_field(member, lanes),
        }
    }

    #[inline(never)]
    fn look_up_own_field(&mut self, member: &'static Member, lanes: Mask) -> Operand {
        let (turn, all) = (&*self.turn, self.turn.lanes());
        let fixed = match member.form {
            Form::Body(field) => {
                body_field(field, all, |lane| turn.world.senses.own_body(turn.agent_in(lane)))
            }
            Form::Vehicle(read) => gather(all, turn.rank_in(0), |lane| read(turn.agent_in(lane).vehicle())).0,
            _ => return self.changing_own_field(member, lanes),
        };
        let fixed = fixed.condensed(all);
        self.batch.fields.push((member, fixed.clone()));
        fixed
    }

    fn changing_own_field(&mut self, member: &Member, lanes: Mask) -> Operand {
        match (member.form, member.compiled) {
            (Form::Custom(Custom::Alive), _) => return Operand::truth(true),
            (Form::Custom(Custom::Memory), _) => return Operand::View(View::Memory),
            (Form::Custom(Custom::Team), _) => return Operand::View(View::Team),
            (_, Compiled::MaxSpeed) => return self.own_max_speed(),
            (_, Compiled::Order) => {
                drop(self.leave(lanes & self.journal.retargeted, reasons::ORDER_AFTER_TARGET))
            }
            _ => {}
        }
        self.spend(1, 2 * INTERRUPT + member.fuel as u64, lanes);
        match member.form {
            Form::Property(read) if member.compiled != Compiled::Never => {
                let value = self.ask_each(lanes, |turn, _| read(turn, turn.rank()));
                if member.compiled == Compiled::Target {
                    self.journal.with_targets(value, lanes & self.staying)
                } else {
                    value
                }
            }
            Form::Custom(Custom::Path) => {
                let turn = &mut *self.turn;
                let having = lanes.filter(|lane| {
                    turn.pass_to(lane);
                    turn.track().is_some()
                });
                let mut path = Operand::Nil;
                path.merge(lanes - having, Operand::View(View::Path), having);
                path
            }
            _ => self.leave(lanes, UNKNOWN_FIELD),
        }
    }

    /// No compiled call changes it, so it is worked out once in a run.
    fn own_max_speed(&mut self) -> Operand {
        let (turn, group) = (&*self.turn, &self.group);
        let look_up = || {
            let limits = Column::gather(group.lanes, |lane| turn.max_speed_in(lane));
            limits
                .zip(&group.speeds, group.lanes, |limit, speed| f64::from(limit * speed))
                .condensed(group.lanes)
        };
        Operand::Number(self.max_speeds.get_or_insert_with(look_up).clone())
    }

    #[inline]
    pub fn agent_field(&mut self, ranks: &Column<u32>, member: &Member, lanes: Mask) -> Operand {
        let bodies = self.turn.world.senses.bodies.as_slice();
        match member.form {
            Form::Body(field) => body_field(field, lanes, |lane| bodies[ranks.get(lane) as usize]),
            _ => self.look_up_agent_field(ranks, member, lanes),
        }
    }

    #[inline(never)]
    fn look_up_agent_field(&mut self, ranks: &Column<u32>, member: &Member, lanes: Mask) -> Operand {
        let world = self.turn.world;
        self.spend(1, 2 * INTERRUPT + member.fuel as u64, lanes);
        match member.form {
            Form::Property(read) if member.compiled != Compiled::Never => {
                self.ask_each(lanes, |turn, lane| read(turn, ranks.get(lane)))
            }
            Form::Vehicle(read) => {
                self.ask_each(lanes, |_, lane| read(world.agent(ranks.get(lane)).vehicle()))
            }
            Form::Custom(Custom::Alive) => Operand::truth(true),
            Form::Custom(Custom::Public) => {
                // The VM copies it.
                self.each_turn(lanes, |turn, lane| {
                    let slots = world.agent(ranks.get(lane)).record().slots().iter();
                    turn.charge(
                        16 + slots.map(|slot| 32 + slot.key.len() + 4 * slot.value.bulk()).sum::<usize>(),
                    );
                });
                Operand::Public(ranks.clone())
            }
            _ => self.leave(lanes, UNKNOWN_FIELD),
        }
    }
}
