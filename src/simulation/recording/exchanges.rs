//! What the game's own functions and recipes answered, to and from a recording.

use super::format;
use crate::agents::AgentId;
use crate::mind::{Exchange, GameAnswer, Question};
use crate::senses::Radii;
use crate::simulation::Error;
use crate::simulation::save::{capture_value, restore_value};

/// `last` is the agent of the row's last exchange, and moves on.
pub(super) fn capture(
    Exchange { question, arguments_digest, answer }: Exchange,
    last: &mut u64,
) -> format::Exchange {
    let Question { pass, agent, callee, nth } = question;
    format::Exchange {
        pass,
        agent_offset: agent.0.wrapping_sub(std::mem::replace(last, agent.0)) as i64,
        callee,
        nth,
        arguments_digest,
        result: answer.result.map(|value| value.as_ref().map(capture_value)),
        urgency: answer.urgency,
        radii: (answer.radii.count, answer.radii.bits),
    }
}

pub(super) fn restore(stored: format::Exchange, last: &mut u64) -> Result<Exchange, Error> {
    let format::Exchange { pass, agent_offset, callee, nth, arguments_digest, result, urgency, radii } =
        stored;
    *last = last.wrapping_add_signed(agent_offset);
    let result = match result {
        Ok(value) => Ok(value.map(restore_value).transpose()?),
        Err(problem) => Err(problem),
    };
    let answer = GameAnswer { result, urgency, radii: Radii { count: radii.0, bits: radii.1 } };
    Ok(Exchange { question: Question { pass, agent: AgentId(*last), callee, nth }, arguments_digest, answer })
}
