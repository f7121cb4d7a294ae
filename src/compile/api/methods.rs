//! The methods of agents and paths: which is which, and those that are effects.

use std::sync::Arc;

use smallvec::smallvec;

use crate::compile::journal::Effect;
use crate::compile::maths::argument;
use crate::compile::operand::{Operand, Operands, Results, View};
use crate::compile::reasons;
use crate::compile::run::Run;
use crate::compile::scalar::Scalar;
use crate::compile::tree::words::Word;
use crate::lanes::{Column, Mask};

impl Run<'_, '_> {
    /// `subject` is not mixed.
    pub fn method(&mut self, subject: &Operand, word: Word, arguments: &[Operand], lanes: Mask) -> Operands {
        let at = |index| argument(arguments, index);
        match (subject, word) {
            (Operand::View(View::Path), Word::Point) => smallvec![self.point_on_path(at(0), lanes)],
            (Operand::View(View::Path), Word::Project) => smallvec![self.project(at(0), at(1), lanes)],
            (Operand::Me | Operand::Other(_), Word::HasTag | Word::IsIn | Word::Followers) => {
                let ranks = self.ranks_of(subject, lanes);
                match word {
                    Word::HasTag => self
                        .by_text(at(0), lanes, |run, tag, lanes| smallvec![run.has_tag(&ranks, tag, lanes)]),
                    Word::IsIn => self.by_text(at(0), lanes, |run, state, lanes| {
                        smallvec![run.ask_each(lanes, |turn, lane| Scalar::Truth(
                            turn.is_in(ranks.get(lane), state.as_bytes())
                        ))]
                    }),
                    _ => self
                        .by_tag(at(0), lanes, |run, tag, lanes| smallvec![run.followers(&ranks, tag, lanes)]),
                }
            }
            (Operand::Me, _) => self.own_method(word, arguments, lanes),
            _ => smallvec![self.leave(lanes, reasons::VM_METHOD)],
        }
    }

    fn own_method(&mut self, word: Word, arguments: &[Operand], lanes: Mask) -> Operands {
        let at = |index| argument(arguments, index);
        match word {
            Word::Neighbours | Word::Nearest | Word::Flock => {
                let radii = self.amounts(at(0), lanes).map(lanes, |radius| radius as f32);
                return self.by_tag(at(1), lanes, |run, tag, lanes| match word {
                    Word::Neighbours => smallvec![run.neighbours(&radii, tag, lanes)],
                    Word::Nearest => smallvec![run.nearest(&radii, tag, at(2), lanes)],
                    _ => run.flock(&radii, tag, at(2), lanes),
                });
            }
            Word::Slot => return self.slot(arguments, lanes),
            Word::Obstacles => return smallvec![self.obstacles(at(0), lanes)],
            Word::Route => return self.route(at(0), at(1), lanes),
            Word::RouteLength => return smallvec![self.route_length(at(0), lanes)],
            Word::Face => {
                let (given, space) = (lanes - at(0).nil_in(lanes), self.turn.world.terrain.space);
                let directions = self.points(at(0), given).map(given, |direction| space.confine(direction));
                let mut facing = Operand::Nil;
                facing.merge(lanes - given, Operand::Vector(directions), given);
                self.note(Effect::Face(facing), lanes);
            }
            Word::Emit => self.post(at(0), at(1), lanes, |name, value| Effect::Emit { name, value }),
            Word::Send => {
                let strangers =
                    at(0).parts(lanes).filter(|(_, to)| !matches!(to, Operand::Me | Operand::Other(_)));
                strangers.for_each(|(lanes, _)| drop(self.leave(lanes, reasons::NOT_A_RECEIVER)));
                self.post(at(1), at(2), lanes, |name, value| Effect::Send { to: at(0).clone(), name, value });
            }
            // Nobody is watching these agents, so only the arguments matter.
            Word::DrawPoint => drop(self.points(at(0), lanes)),
            Word::DrawLine => drop((self.points(at(0), lanes), self.points(at(1), lanes))),
            Word::DrawCircle => drop((self.points(at(0), lanes), self.amounts(at(1), lanes))),
            _ => drop(self.leave(lanes, reasons::VM_METHOD)),
        }
        Operands::new()
    }

    /// `agents` is `Me` or `Other`.
    pub fn ranks_of(&self, agents: &Operand, lanes: Mask) -> Column<u32> {
        match agents {
            Operand::Other(ranks) => ranks.clone(),
            _ => Column::gather(lanes, |lane| self.turn.rank_in(lane)),
        }
    }

    /// Works on each string that `text` has. Lanes that hold anything else leave.
    pub fn by_text(
        &mut self,
        text: &Operand,
        lanes: Mask,
        mut work: impl FnMut(&mut Self, &str, Mask) -> Operands,
    ) -> Operands {
        let mut results = Results::default();
        for (lanes, part) in text.parts(lanes & self.staying) {
            match part {
                Operand::Text(text) => {
                    self.spend(1, text.len() as u64 / 8, lanes);
                    results.add(work(self, text, lanes & self.staying), lanes & self.staying);
                }
                _ => drop(self.leave(lanes, reasons::NOT_A_STRING)),
            }
        }
        results.operands
    }

    /// An event or a message.
    fn post(
        &mut self,
        name: &Operand,
        value: &Operand,
        lanes: Mask,
        effect: impl Fn(Arc<str>, Operand) -> Effect,
    ) {
        let (value, limits) = (self.storable(value, lanes), self.turn.world.limits);
        self.by_text(name, lanes, |run, name, lanes| {
            if run.journal.traffic >= limits.events.min(limits.messages) {
                run.leave(lanes, reasons::NEAR_EVENT_LIMIT);
            }
            run.note(effect(name.into(), value.clone()), lanes);
            Operands::new()
        });
    }

    /// `math.random`.
    pub fn random(&mut self, arguments: &[Operand], lanes: Mask) -> Operand {
        let mut bound =
            |index| self.amounts(&arguments[index], lanes).map(lanes, |it| it.trunc().clamp(-9e15, 9e15));
        let range = match arguments.len() {
            0 => None,
            1 => Some((Column::Same(1.0), bound(0))),
            _ => Some((bound(0), bound(1))),
        };
        let draws = self.journal.draws.get_or_insert(Column::Same(0));
        let chances = Column::gather(lanes, |lane| self.turn.foresee_chance(lane, draws.get(lane)));
        let more = draws.map(lanes, |draws| draws.wrapping_add(1));
        draws.blend(self.staying - lanes, &more, lanes);
        let Some((low, high)) = range else { return Operand::Number(chances) };
        self.leave(low.compare(&high, lanes, |low, high| low > high), reasons::EMPTY_RANDOM_RANGE);
        Operand::Number(chances.zip3((&low, &high), lanes, |chance, low, high| {
            (low + (chance * (high - low + 1.0)).floor()).min(high)
        }))
    }
}
