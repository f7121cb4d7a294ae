//! What a run would do to the world. It is done when the run ends, for the lanes that have stayed.

use smol_str::SmolStr;

use super::lane_values::{fill_arguments, value_in};
use super::operand::Operand;
use crate::agents::{Journey, Scope, Target, Value};
use crate::lanes::{Column, Mask};
use crate::mind::{Failure, RouteChange, Turn};
use crate::script_api::{Arguments, Compiled, Form, Member};

pub(super) enum Effect {
    Store {
        scope: Scope,
        key: SmolStr,
        value: Operand,
    },
    Target(Operand),
    /// These are a member that is an action, and its checked arguments.
    Action(&'static Member, Vec<Operand>),
    /// Each update has its lane, and they are in order.
    Routes(Vec<(usize, RouteChange)>),
    Journeys(Vec<(usize, Journey)>),
    Query {
        radii: Column<f32>,
        uses_grid: bool,
        found: Column<u32>,
    },
}

#[derive(Default)]
pub(super) struct Journal {
    effects: Vec<(Mask, Effect)>,
    /// How many of them there are of two kinds.
    pub stores: usize,
    pub traffic: usize,
    /// The lanes that have set a target, and those whose routes are to change.
    pub retargeted: Mask,
    pub rerouted: Mask,
    /// These lanes may have changed a journey, by settling or by reporting an arrival.
    pub resettled: Mask,
    /// The random numbers that each lane has drawn.
    pub draws: Option<Column<u32>>,
}

impl Journal {
    pub const MOST_EFFECTS: usize = 256;

    pub fn len(&self) -> usize {
        self.effects.len()
    }

    pub fn push(&mut self, effect: Effect, lanes: Mask) {
        match effect {
            Effect::Store { .. } => self.stores += 1,
            Effect::Action(member, _) if member.compiled == Compiled::Traffic => {
                self.traffic += 1;
                self.resettled |= lanes;
            }
            Effect::Journeys(_) => self.resettled |= lanes,
            Effect::Target(_) => self.retargeted |= lanes,
            Effect::Routes(_) => self.rerouted |= lanes,
            Effect::Action(..) | Effect::Query { .. } => {}
        }
        self.effects.push((lanes, effect));
    }

    /// `stored`, overlaid with what the run has stored since.
    pub fn with_stores(&self, stored: Operand, wanted: (Scope, &str), lanes: Mask) -> Operand {
        self.overlay(stored, lanes, |effect| match effect {
            Effect::Store { scope, key, value } if (*scope, key.as_str()) == wanted => Some(value),
            _ => None,
        })
    }

    pub fn with_targets(&self, target: Operand, lanes: Mask) -> Operand {
        self.overlay(
            target,
            lanes,
            |effect| if let Effect::Target(target) = effect { Some(target) } else { None },
        )
    }

    fn overlay(
        &self,
        mut value: Operand,
        lanes: Mask,
        written: impl Fn(&Effect) -> Option<&Operand>,
    ) -> Operand {
        for (writers, effect) in &self.effects {
            if let Some(new) = written(effect) {
                value.merge(lanes - *writers, new.clone(), lanes & *writers);
            }
        }
        value
    }

    /// Returns the fuel that the turn was charged for all the lanes, and the most for one.
    /// The only failures are limits.
    pub fn commit(self, turn: &mut Turn, staying: Mask) -> Result<(u64, u64), Failure> {
        let (mut all, mut most) = (0, 0);
        for (lanes, effect) in self.effects {
            let (lanes, mut most_for_one) = (lanes & staying, 0);
            match effect {
                Effect::Query { radii, uses_grid, found } => {
                    turn.count_queries(&radii, lanes, uses_grid, found.most_and_sum(lanes).1 as usize);
                }
                Effect::Routes(updates) => {
                    for (lane, update) in updates.into_iter().filter(|(lane, _)| lanes.contains(*lane)) {
                        turn.pass_to(lane);
                        update.apply(turn.mind_mut());
                    }
                }
                Effect::Journeys(journeys) => {
                    for (lane, journey) in journeys.into_iter().filter(|(lane, _)| lanes.contains(*lane)) {
                        turn.pass_to(lane);
                        turn.mind_mut().keep_journey(journey);
                    }
                }
                // Most stores are of a number, which a loop of its own need not copy from place to place.
                Effect::Store { scope, key, value: Operand::Number(numbers) } => {
                    let store = |turn: &mut Turn, lane| {
                        turn.store(scope, &key, Some(Value::Number(numbers.get(lane))))
                    };
                    most_for_one = for_each_turn(turn, lanes, &mut all, store)?;
                }
                effect => {
                    most_for_one =
                        for_each_turn(turn, lanes, &mut all, |turn, lane| apply(&effect, turn, lane))?
                }
            }
            most += most_for_one;
        }
        if let Some(draws) = self.draws {
            staying.iter().for_each(|lane| turn.skip_chances(lane, draws.get(lane)));
        }
        Ok((all, most))
    }
}

/// Adds the fuel for all the lanes to `all`, and returns the most for one.
#[inline(always)]
fn for_each_turn(
    turn: &mut Turn,
    lanes: Mask,
    all: &mut u64,
    act: impl Fn(&mut Turn, usize) -> Result<(), Failure>,
) -> Result<u64, Failure> {
    let mut most = 0;
    for lane in lanes {
        turn.pass_to(lane);
        turn.begin_call();
        act(turn, lane)?;
        let fuel = turn.take_charges();
        (*all, most) = (*all + fuel, most.max(fuel));
    }
    Ok(most)
}

/// It is that lane's turn.
#[inline(always)]
fn apply(effect: &Effect, turn: &mut Turn, lane: usize) -> Result<(), Failure> {
    match effect {
        Effect::Store { scope, key, value } => turn.store(*scope, key, value_in(value, turn, lane))?,
        Effect::Action(member, checked) => {
            if let Form::Action(act) = member.form {
                let mut given = Arguments { subject: Some(turn.rank()), ..Arguments::default() };
                fill_arguments(&mut given, member, checked, turn, lane);
                act(turn, &given)?;
            }
        }
        Effect::Target(target) => turn.set_target(match value_in(target, turn, lane) {
            Some(Value::Agent(id)) => Some(Target::Agent(id)),
            Some(Value::Vector(position)) => Some(Target::Point(position)),
            _ => None,
        }),
        Effect::Routes(_) | Effect::Journeys(_) | Effect::Query { .. } => {}
    }
    Ok(())
}
