//! Reading the fields of `me` and of other agents.

use glam::Vec3;
use smallvec::SmallVec;

use crate::compile::fields::UNKNOWN_FIELD;
use crate::compile::gathering::gather;
use crate::compile::operand::{Operand, Union, View};
use crate::compile::reasons;
use crate::compile::run::{INTERRUPT, Run};
use crate::lanes::{Column, Lane, Mask};
use crate::motion::Vehicle;
use crate::script_api::{BodyField, Compiled, Custom, Form, Member, Scalar};
use crate::senses::Body;

/// A field is looked up once for each of this many behaviours in a batch. For any more, agent by agent is quicker.
const MOST_BEHAVIOURS: usize = 4;

/// These are some bodies, one for each lane.
#[derive(Clone, Copy)]
enum Bodies<'a> {
    InOrder(&'a [Body]),
    ByRank(&'a [Body], &'a Column<u32>, Mask),
}

impl Bodies<'_> {
    #[inline(always)]
    fn column<T: Lane>(self, read: impl Fn(&Body) -> T) -> Column<T> {
        match self {
            Self::InOrder(bodies) => Column::of_rows(bodies, read),
            Self::ByRank(all, ranks, lanes) => ranks.map_each(lanes, |rank| read(&all[rank as usize])),
        }
    }

    fn field(self, field: BodyField) -> Operand {
        match field {
            BodyField::Position => Operand::Vector(self.column(|body| body.position)),
            BodyField::Velocity => Operand::Vector(self.column(|body| body.velocity)),
            BodyField::Heading => Operand::Vector(self.column(|body| body.heading)),
            BodyField::Speed => Operand::Number(self.column(|body| body.speed.into())),
            BodyField::Radius => Operand::Number(self.column(|body| body.radius.into())),
            BodyField::Id => Operand::Number(self.column(|body| body.id.0 as i64 as f64)),
        }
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
        let fixed = match member.form {
            Form::Body(BodyField::Position) => Operand::Vector(self.own_positions()),
            Form::Body(field) => self.own_body_field(field),
            Form::Vehicle(read) => self.own_vehicle_field(read),
            _ => return self.changing_own_field(member, lanes),
        };
        let fixed = fixed.condensed(self.turn.lanes());
        self.batch.fields.push((member, fixed.clone()));
        fixed
    }

    pub(super) fn own_positions(&mut self) -> Column<Vec3> {
        let bodies = Bodies::InOrder(self.turn.bodies());
        self.batch.positions.get_or_insert_with(|| bodies.column(|body| body.position)).clone()
    }

    fn own_body_field(&self, field: BodyField) -> Operand {
        let (turn, senses) = (&*self.turn, self.turn.world.senses);
        if senses.census.has_sliders && matches!(field, BodyField::Velocity | BodyField::Speed) {
            let own: Vec<_> = turn.lanes().iter().map(|lane| senses.own_body(turn.agent_in(lane))).collect();
            return Bodies::InOrder(&own).field(field);
        }
        Bodies::InOrder(turn.bodies()).field(field)
    }

    /// It reads an agent's details only if the field may differ from its behaviour's.
    fn own_vehicle_field(&mut self, read: fn(&Vehicle) -> Scalar<'static>) -> Operand {
        let (individuals, mut field) = (self.individuals(), Union::default());
        let (turn, all) = (&*self.turn, self.turn.lanes());
        let behaviours =
            self.batch.behaviours.get_or_insert_with(|| Column::of_rows(turn.bodies(), |it| it.behaviour));
        let groups: SmallVec<[_; MOST_BEHAVIOURS]> =
            behaviours.groups(all - individuals).take(MOST_BEHAVIOURS).collect();
        let mut own = all;
        for (behaviour, lanes) in groups {
            let behaviour = turn.world.program.behaviour(behaviour);
            let mut shared = behaviour.vehicle;
            behaviour
                .vehicle_variations
                .iter()
                .for_each(|(number, _)| *(number.field)(&mut shared) = f32::NAN);
            match read(&shared) {
                Scalar::Number(number) if !number.is_nan() => field.add(Operand::number(number), lanes),
                Scalar::Truth(truth) => field.add(Operand::truth(truth), lanes),
                _ => continue,
            }
            own -= lanes;
        }
        field.add(gather(own, turn.rank_in(0), |lane| read(turn.agent_in(lane).vehicle())).0, own);
        field.operand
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
            (_, Compiled::Outcome) => {
                let changed = self.journal.retargeted | self.journal.rerouted | self.journal.resettled;
                drop(self.leave(lanes & changed, reasons::OUTCOME_AFTER_CHANGE))
            }
            _ => {}
        }
        self.unsteady(lanes);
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
        let own = &mut self.batch.max_speeds;
        let look_up = || {
            let as_began = || Column::gather(turn.lanes(), |lane| turn.agent_in(lane).limits().max_speed);
            let (mut limits, drafted) =
                (own.get_or_insert_with(as_began).clone(), turn.drafted() & group.lanes);
            if !drafted.is_empty() {
                limits.blend(
                    group.lanes - drafted,
                    &Column::gather(drafted, |lane| turn.max_speed_in(lane)),
                    drafted,
                );
            }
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
            Form::Body(field) => Bodies::ByRank(bodies, ranks, lanes).field(field),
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
