//! Takes one lane's value out of an operand, for code that works agent by agent.

use super::operand::{Operand, View};
use crate::agents::{Scope, Value};
use crate::mind::Turn;
use crate::script_api::{Argument, Arguments, Kind, Member};

/// Returns the value as a record would hold it. It must be that lane's turn.
#[inline(always)]
pub(super) fn value_in(operand: &Operand, turn: &Turn, lane: usize) -> Option<Value> {
    Some(match operand.in_lane(lane) {
        Operand::Number(numbers) => Value::Number(numbers.get(lane)),
        Operand::Vector(vectors) | Operand::Point { position: vectors, .. } => {
            Value::Vector(vectors.get(lane))
        }
        Operand::Truth(truth) => Value::Bool(truth.contains(lane)),
        Operand::Text(text) => Value::Text(text.as_str().into()),
        Operand::Me => Value::Agent(turn.agent().id()),
        Operand::Other(ranks) => Value::Agent(turn.world.senses.body(ranks.get(lane)).id),
        _ => return None,
    })
}

/// Fills `given` from operands that have passed the checks of the member's parameters. It must be that lane's turn.
#[inline]
pub(super) fn fill_arguments(
    given: &mut Arguments,
    member: &Member,
    checked: &[Operand],
    turn: &Turn,
    lane: usize,
) {
    for ((argument, parameter), operand) in given.values.iter_mut().zip(member.parameters).zip(checked) {
        *argument = match operand.in_lane(lane) {
            _ if matches!(parameter.kind, Kind::Value) => {
                value_in(operand, turn, lane).map_or(Argument::Nil, Argument::Value)
            }
            Operand::Number(numbers) => Argument::Number(numbers.get(lane)),
            Operand::Vector(vectors) => Argument::Vector(vectors.get(lane)),
            Operand::Truth(truth) => Argument::Truth(truth.contains(lane)),
            Operand::Text(text) => Argument::Text(text.as_bytes().into()),
            Operand::View(View::Own) => Argument::Record(turn.own),
            Operand::View(View::Memory) => Argument::Record(Scope::MEMORY),
            Operand::Me => Argument::Agent(turn.agent().id()),
            Operand::Other(ranks) => Argument::Agent(turn.world.senses.body(ranks.get(lane)).id),
            _ => Argument::Nil,
        };
    }
}
