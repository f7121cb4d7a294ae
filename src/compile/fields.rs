//! Reading tables: the script's own, and the plain ones of the script API.

use glam::Vec3;

use super::builtin::Builtin;
use super::gathering::gather;
use super::library::Constant;
use super::operand::{Operand, Union, View};
use super::reasons;
use super::run::{INTERRUPT, Run};
use super::tree::syntax::{Key, LONGEST_TEXT};
use crate::lanes::{Column, Mask};
use crate::motion::magnitude;
use crate::script_api::{BodyField, Compiled, Custom, Form, Owner, Scalar, find};

pub(super) const UNKNOWN_FIELD: &str = reasons::VM_FIELD;

impl Run<'_, '_> {
    pub fn field(&mut self, table: &Operand, key: &Key, lanes: Mask) -> Operand {
        let (lanes, library) = (lanes & self.staying, self.library);
        match table {
            _ if lanes.is_empty() => Operand::Nil,
            Operand::Vector(vectors) => Operand::Number(match key.text.as_str() {
                "x" => vectors.map(lanes, |vector| vector.x.into()),
                "y" => vectors.map(lanes, |vector| vector.y.into()),
                "z" => vectors.map(lanes, |vector| vector.z.into()),
                _ => return self.leave(lanes, UNKNOWN_FIELD),
            }),
            Operand::Me => match key.agent_member {
                Some(member) => self.own_field(member, lanes),
                None => self.leave(lanes, UNKNOWN_FIELD),
            },
            Operand::Other(ranks) => match key.agent_member.filter(|member| member.owner == Owner::Agent) {
                Some(member) => self.agent_field(ranks, member, lanes),
                None => self.leave(lanes, UNKNOWN_FIELD),
            },
            Operand::Point { position, velocity } => self.point_field(position, velocity, key, lanes),
            Operand::Table(table) => {
                self.constant(library.tables[*table].fields.get(&key.text).unwrap_or(&Constant::Nil), lanes)
            }
            Operand::Tuple(tuple) => tuple
                .fields
                .iter()
                .find(|(name, _)| *name == key.text)
                .map(|it| it.1.clone())
                .unwrap_or_default(),
            Operand::Public(ranks) => self.public_field(ranks, &key.text, lanes),
            Operand::View(View::Params) => self.param(&key.text, lanes),
            Operand::View(View::World) => self.view_field(Owner::World, key, lanes),
            Operand::View(View::Bounds) => self.view_field(Owner::Bounds, key, lanes),
            Operand::View(View::Path) => self.view_field(Owner::Path, key, lanes),
            Operand::View(record) => self.record_field(*record, &key.text, lanes),
            Operand::Mixed(_) => {
                self.for_each_kind(table, lanes, |run, table, lanes| run.field(table, key, lanes))
            }
            _ => self.leave(lanes, reasons::NO_FIELDS),
        }
    }

    pub fn index(&mut self, table: &Operand, key: &Operand, lanes: Mask) -> Operand {
        self.for_each_kind(key, lanes, |run, key, lanes| match key {
            Operand::Text(text) => run.field(table, &Key::new(text.clone()), lanes),
            Operand::Number(indices) => {
                run.for_each_kind(table, lanes, |run, list, lanes| run.item(list, indices, lanes))
            }
            _ => run.leave(lanes, reasons::ODD_KEY),
        })
    }

    /// `list` is not mixed.
    pub fn item(&mut self, list: &Operand, indices: &Column<f64>, lanes: Mask) -> Operand {
        let places = indices.map(lanes, |index| if index.fract() == 0.0 { index as u32 } else { 0 });
        // Lists count from 1, so 0 is past the end of any.
        let at = |place: u32| (place as usize).wrapping_sub(1);
        if let Operand::Others(others) = list {
            let agent = |lane| others.lists.of(lane).get(at(places.get(lane)));
            let agents = gather(lanes, self.turn.rank_in(0), |lane| {
                agent(lane).map_or(Scalar::Nil, |it| Scalar::Agent(*it))
            });
            return self.gathered(agents);
        }
        let (mut items, library) = (Union::default(), self.library);
        for (place, lanes) in places.groups(lanes) {
            self.unpaid_steps += 1 + items.operand.steps().isqrt();
            let item = match list {
                Operand::Tuple(tuple) => tuple.items.get(at(place)).cloned(),
                Operand::Table(table) => {
                    library.tables[*table].items.get(at(place)).map(|it| self.constant(it, lanes))
                }
                _ => Some(self.leave(lanes, reasons::INDEX_OF_OTHER)),
            };
            items.add(item.unwrap_or_default(), lanes & self.staying);
        }
        items.operand
    }

    pub fn length_of(&mut self, list: &Operand, lanes: Mask) -> Operand {
        self.for_each_kind(list, lanes, |run, list, lanes| match list {
            Operand::Others(others) => Operand::Number(others.counts.map(lanes, f64::from)),
            Operand::Tuple(tuple) => Operand::number(tuple.items.len() as f64),
            Operand::Table(table) => Operand::number(run.library.tables[*table].items.len() as f64),
            Operand::Text(text) => Operand::number(text.len() as f64),
            _ => run.leave(lanes, reasons::LENGTH_OF_OTHER),
        })
    }

    /// Returns an operand that has one value in all of `lanes`.
    pub fn uniform(&mut self, scalar: Scalar, lanes: Mask) -> Operand {
        match scalar {
            Scalar::Nil => Operand::Nil,
            Scalar::Truth(truth) => Operand::truth(truth),
            Scalar::Number(number) => Operand::number(number),
            Scalar::Vector(vector) => Operand::vector(vector),
            Scalar::Text(text) if text.len() <= LONGEST_TEXT => Operand::Text(text.into()),
            other => self.gathered(gather(lanes, self.turn.rank_in(0), |_| other)),
        }
    }

    fn point_field(
        &mut self,
        position: &Column<Vec3>,
        velocity: &Column<Vec3>,
        key: &Key,
        lanes: Mask,
    ) -> Operand {
        let Some(member) = key.agent_member.filter(|member| member.owner == Owner::Agent) else {
            return Operand::Nil;
        };
        match member.form {
            Form::Body(BodyField::Position) => Operand::Vector(position.clone()),
            Form::Body(BodyField::Velocity) => Operand::Vector(velocity.clone()),
            Form::Body(BodyField::Speed) => Operand::Number(velocity.map(lanes, |it| magnitude(it).into())),
            Form::Body(BodyField::Radius) => Operand::number(0.0),
            Form::Custom(Custom::Alive) => Operand::truth(true),
            // A point has an agent's methods, and nothing else.
            _ if member.is_method() => self.leave(lanes, UNKNOWN_FIELD),
            _ => Operand::Nil,
        }
    }

    /// Reads a member of `world`, of its bounds or of `me.path`.
    fn view_field(&mut self, owner: Owner, key: &Key, lanes: Mask) -> Operand {
        let Some(member) = find(owner, key.text.as_bytes()) else { return self.leave(lanes, UNKNOWN_FIELD) };
        let world = self.turn.world;
        if matches!(member.form, Form::WorldField(_)) && member.compiled != Compiled::Constant {
            self.unsteady(lanes);
        }
        match member.form {
            Form::WorldField(read) => self.uniform(read(world), lanes),
            Form::BoundsField(read) => self.uniform(world.terrain.bounds.as_ref().map(read).into(), lanes),
            Form::PathField(read) => self.ask_each(lanes, |turn, _| turn.track().map(read).into()),
            Form::Custom(Custom::Vars) => Operand::View(View::Vars),
            Form::Custom(Custom::Bounds) => {
                self.spend(1, 2 * INTERRUPT, lanes);
                world.terrain.bounds.map_or(Operand::Nil, |_| Operand::View(View::Bounds))
            }
            _ if owner == Owner::World => Operand::Builtin(Builtin::Member(member)),
            _ => self.leave(lanes, UNKNOWN_FIELD),
        }
    }
}
