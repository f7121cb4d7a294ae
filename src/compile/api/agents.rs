//! Reading the fields of `me` and of other agents.

use glam::Vec3;

use crate::agents::Agent;
use crate::compile::fields::UNKNOWN_FIELD;
use crate::compile::operand::{Operand, View};
use crate::compile::reasons;
use crate::compile::run::{INTERRUPT, Run};
use crate::compile::scalar::Scalar;
use crate::compile::tree::syntax::LONGEST_TEXT;
use crate::compile::tree::words::Word;
use crate::lanes::{Column, Mask};
use crate::mind::Turn;
use crate::senses::Body;
use crate::space::Region;

#[inline(always)]
fn body_field(word: Word, lanes: Mask, body: impl Fn(usize) -> Body) -> Option<Operand> {
    #[inline(always)]
    fn vectors(lanes: Mask, read: impl Fn(usize) -> Vec3) -> Option<Operand> {
        Some(Operand::Vector(Column::gather(lanes, read)))
    }
    #[inline(always)]
    fn numbers(lanes: Mask, read: impl Fn(usize) -> f64) -> Option<Operand> {
        Some(Operand::Number(Column::gather(lanes, read)))
    }
    match word {
        Word::Position => vectors(lanes, |lane| body(lane).position),
        Word::Velocity => vectors(lanes, |lane| body(lane).velocity),
        Word::Heading => vectors(lanes, |lane| body(lane).heading),
        Word::Speed => numbers(lanes, |lane| body(lane).speed.into()),
        Word::Radius => numbers(lanes, |lane| body(lane).radius.into()),
        Word::Id => numbers(lanes, |lane| body(lane).id.0 as i64 as f64),
        _ => None,
    }
}

fn vehicle_field<'w>(word: Word, lanes: Mask, agent: impl Fn(usize) -> Agent<'w>) -> Option<Operand> {
    let read: fn(Agent) -> f64 = match word {
        Word::Solid => return Some(Operand::Truth(lanes.filter(|lane| agent(lane).vehicle().solid))),
        Word::Mass => |agent| agent.vehicle().mass.into(),
        Word::MaxForce => |agent| agent.vehicle().max_force.into(),
        Word::ResponseTime => |agent| agent.vehicle().response_time.into(),
        Word::AvoidHorizon => |agent| agent.limits().avoid_horizon.into(),
        Word::TurningRadius => |agent| agent.vehicle().turning_radius.into(),
        Word::ReverseSpeed => |agent| agent.vehicle().reverse_speed.into(),
        Word::MinSpeed => |agent| agent.vehicle().min_speed.into(),
        Word::Priority => |agent| agent.vehicle().priority.into(),
        _ => return None,
    };
    Some(Operand::Number(Column::gather(lanes, |lane| read(agent(lane)))))
}

/// What is looked up in the same way for any agent, by its rank.
fn property<'w>(word: Word) -> Option<fn(&mut Turn<'w>, u32) -> Scalar<'w>> {
    Some(match word {
        Word::Target => |turn, rank| turn.world.focus_on(turn.mind_of(rank).target).into(),
        Word::State => {
            |turn, rank| Scalar::text(turn.world.program.role(turn.mind_of(rank).role).state.as_deref())
        }
        Word::MaxSpeed => |turn, rank| Scalar::Number(turn.max_speed_of(rank).into()),
        Word::TeamName => |turn, rank| {
            turn.charge(LONGEST_TEXT / 16);
            Scalar::text(Some(turn.world.program.team_of(turn.world.agent(rank))))
        },
        Word::Region => |turn, rank| {
            turn.charge(20);
            Scalar::text(
                turn.world.terrain.regions.at(turn.world.agent(rank).position().as_dvec3()).map(Region::name),
            )
        },
        Word::Link => {
            |turn, rank| Scalar::text(turn.world.agent(rank).transit().map(|transit| &*transit.link))
        }
        Word::Idle => |turn, rank| Scalar::Truth(turn.world.agent(rank).is_idle()),
        _ => return None,
    })
}

fn own_property<'w>(word: Word) -> Option<fn(&Turn<'w>) -> Scalar<'w>> {
    Some(match word {
        Word::SpeedScale => |turn| Scalar::Number(turn.mind().speed_scale.into()),
        Word::TimeInState => |turn| {
            Scalar::Number(turn.world.seconds_since(turn.mind().stays.last().map_or(u64::MAX, |it| it.since)))
        },
        Word::SinceThink => {
            |turn| Scalar::Number(turn.world.seconds_since(turn.agent().details().last_thought))
        }
        Word::StalledFor => |turn| Scalar::Number(turn.agent().progress().stalled_for.into()),
        Word::Order => |turn| Scalar::Number(turn.mind().order.into()),
        _ => return None,
    })
}

impl Run<'_, '_> {
    #[inline]
    pub fn own_field(&mut self, word: Word, lanes: Mask) -> Operand {
        match self.batch.fields.iter().find(|(known, _)| *known == word) {
            Some((_, operand)) => operand.clone(),
            None => self.look_up_own_field(word, lanes),
        }
    }

    #[inline(never)]
    fn look_up_own_field(&mut self, word: Word, lanes: Mask) -> Operand {
        let (turn, all) = (&*self.turn, self.turn.lanes());
        let (senses, has_slide) = (turn.world.senses, matches!(word, Word::Velocity | Word::Speed));
        let body = |lane| {
            if has_slide { senses.own_body(turn.agent_in(lane)) } else { *senses.body(turn.rank_in(lane)) }
        };
        if let Some(fixed) =
            body_field(word, all, body).or_else(|| vehicle_field(word, all, |it| turn.agent_in(it)))
        {
            let fixed = fixed.condensed(all);
            self.batch.fields.push((word, fixed.clone()));
            return fixed;
        }
        match word {
            Word::Alive => return Operand::truth(true),
            Word::Memory => return Operand::View(View::Memory),
            Word::Team => return Operand::View(View::Team),
            Word::MaxSpeed => return self.own_max_speed(),
            Word::Order => drop(self.leave(lanes & self.journal.retargeted, reasons::ORDER_AFTER_TARGET)),
            _ => {}
        }
        self.spend(1, 2 * INTERRUPT, lanes);
        if word == Word::Path {
            let turn = &mut *self.turn;
            let having = lanes.filter(|lane| {
                turn.pass_to(lane);
                turn.track().is_some()
            });
            let mut path = Operand::Nil;
            path.merge(lanes - having, Operand::View(View::Path), having);
            path
        } else if let Some(read) = own_property(word) {
            self.ask_each(lanes, |turn, _| read(turn))
        } else if let Some(read) = property(word) {
            let value = self.ask_each(lanes, |turn, _| read(turn, turn.rank()));
            if word == Word::Target { self.journal.with_targets(value, lanes & self.staying) } else { value }
        } else {
            self.leave(lanes, UNKNOWN_FIELD)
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
    pub fn agent_field(&mut self, ranks: &Column<u32>, word: Word, lanes: Mask) -> Operand {
        let world = self.turn.world;
        let bodies = world.senses.bodies.as_slice();
        body_field(word, lanes, |lane| bodies[ranks.get(lane) as usize])
            .unwrap_or_else(|| self.look_up_agent_field(ranks, word, lanes))
    }

    #[inline(never)]
    fn look_up_agent_field(&mut self, ranks: &Column<u32>, word: Word, lanes: Mask) -> Operand {
        let world = self.turn.world;
        self.spend(1, 2 * INTERRUPT, lanes);
        if let Some(read) = property(word) {
            return self.ask_each(lanes, |turn, lane| read(turn, ranks.get(lane)));
        }
        match word {
            Word::Alive => Operand::truth(true),
            Word::Public => {
                // The VM copies it.
                self.each_turn(lanes, |turn, lane| {
                    let slots = world.agent(ranks.get(lane)).record().slots().iter();
                    turn.charge(
                        16 + slots.map(|slot| 32 + slot.key.len() + 4 * slot.value.bulk()).sum::<usize>(),
                    );
                });
                Operand::Public(ranks.clone())
            }
            _ => vehicle_field(word, lanes, |lane| world.agent(ranks.get(lane)))
                .unwrap_or_else(|| self.leave(lanes, UNKNOWN_FIELD)),
        }
    }
}
