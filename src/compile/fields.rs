//! Reading tables: the script's own, and the plain ones of the script API.

use super::builtin::Builtin;
use super::library::Constant;
use super::operand::{Operand, Union, View};
use super::reasons;
use super::run::{INTERRUPT, Run};
use super::scalar::{Scalar, gather};
use super::tree::syntax::Key;
use super::tree::words::Word;
use crate::lanes::{Column, Mask};
use crate::motion::magnitude;
use crate::space::Track;

pub(super) const UNKNOWN_FIELD: &str = reasons::VM_FIELD;

impl<'w> Run<'_, 'w> {
    pub fn field(&mut self, table: &Operand, key: &Key, lanes: Mask) -> Operand {
        let (lanes, library) = (lanes & self.staying, self.library);
        match table {
            _ if lanes.is_empty() => Operand::Nil,
            Operand::Vector(vectors) => Operand::Number(match key.word {
                Word::X => vectors.map(lanes, |vector| vector.x.into()),
                Word::Y => vectors.map(lanes, |vector| vector.y.into()),
                Word::Z => vectors.map(lanes, |vector| vector.z.into()),
                _ => return self.leave(lanes, UNKNOWN_FIELD),
            }),
            Operand::Me => self.own_field(key.word, lanes),
            Operand::Other(ranks) => self.agent_field(ranks, key.word, lanes),
            Operand::Point { position, velocity } => match key.word {
                Word::Position => Operand::Vector(position.clone()),
                Word::Velocity => Operand::Vector(velocity.clone()),
                Word::Speed => Operand::Number(velocity.map(lanes, |it| magnitude(it).into())),
                Word::Radius => Operand::number(0.0),
                Word::Alive => Operand::truth(true),
                // A point has an agent's methods, and nothing else.
                Word::HasTag | Word::IsIn | Word::Followers => self.leave(lanes, UNKNOWN_FIELD),
                _ => Operand::Nil,
            },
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
            Operand::View(View::World) => self.world_field(key.word, lanes),
            Operand::View(View::Bounds) => self.bounds_field(key.word, lanes),
            Operand::View(View::Path) => self.path_field(key.word, lanes),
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

    /// One value for all of `lanes`.
    pub fn uniform(&mut self, scalar: Scalar, lanes: Mask) -> Operand {
        match scalar {
            Scalar::Nil => Operand::Nil,
            Scalar::Truth(truth) => Operand::truth(truth),
            Scalar::Number(number) => Operand::number(number),
            Scalar::Vector(vector) => Operand::vector(vector),
            Scalar::Text(text) => Operand::Text(text.into()),
            other => self.gathered(gather(lanes, self.turn.rank_in(0), |_| other)),
        }
    }

    fn world_field(&mut self, word: Word, lanes: Mask) -> Operand {
        let world = self.turn.world;
        match word {
            Word::Dt => Operand::number(world.dt),
            Word::Time => Operand::number(world.step as f64 * world.dt),
            Word::Space => Operand::Text(world.terrain.space.name().into()),
            Word::Bounds => {
                self.spend(1, 2 * INTERRUPT, lanes);
                world.terrain.bounds.map_or(Operand::Nil, |_| Operand::View(View::Bounds))
            }
            Word::Vars => Operand::View(View::Vars),
            Word::Cast => Operand::Builtin(Builtin::Cast),
            Word::IsFree => Operand::Builtin(Builtin::IsFree),
            Word::Field => Operand::Builtin(Builtin::Field),
            _ => self.leave(lanes, UNKNOWN_FIELD),
        }
    }

    fn bounds_field(&mut self, word: Word, lanes: Mask) -> Operand {
        match (word, self.turn.world.terrain.bounds) {
            (Word::Min, Some(bounds)) => Operand::vector(bounds.min),
            (Word::Max, Some(bounds)) => Operand::vector(bounds.max),
            (Word::Edge, Some(bounds)) => Operand::Text(bounds.edge.name().into()),
            _ => self.leave(lanes, UNKNOWN_FIELD),
        }
    }

    fn path_field(&mut self, word: Word, lanes: Mask) -> Operand {
        let read: fn(&Track) -> Scalar<'w> = match word {
            Word::Length => |track| Scalar::Number(track.length()),
            Word::Radius => |track| Scalar::Number(track.path.radius.into()),
            Word::Looped => |track| Scalar::Truth(track.path.looped),
            Word::Id => |track| Scalar::Number(track.id as f64),
            _ => return self.leave(lanes, UNKNOWN_FIELD),
        };
        self.ask_each(lanes, |turn, _| turn.track().map_or(Scalar::Irregular, |track| read(track)))
    }
}
