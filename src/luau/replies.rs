//! Reads what a script's function has returned.

use super::api::Call;
use super::ffi::{Peek, Slot};
use crate::agents::{Claim, Subject};
use crate::mind::{Desire, Failure, FailureKind, Reply, Request};
use crate::pack::suggestion;

/// Where the function goes, and then its first result.
pub(super) const RESULT: Slot = 2;

#[inline(always)]
pub(super) fn read_reply(call: &mut Call, request: Request) -> Result<Reply, Failure> {
    match request {
        Request::Desire => read_desire(call),
        Request::Target => call.focus_at(RESULT).map(Reply::Target),
        Request::Think | Request::Handle(_) => read_state(call),
        Request::Enter | Request::Exit { .. } if named_role(call).is_some() => {
            Err(Failure::ordinary("`enter` and `exit` cannot change the state; return it from `think`"))
        }
        Request::Enter | Request::Exit { .. } => Ok(Reply::Nothing),
        Request::Truth => Ok(Reply::Truth(call.stack.is_true(RESULT))),
        Request::Number => read_number(call),
        Request::Claim(role) => read_claim(call, role),
    }
}

#[inline(always)]
fn read_desire(call: &Call) -> Result<Reply, Failure> {
    let velocity = match call.stack.vector(RESULT) {
        Some(velocity) if velocity.is_finite() => velocity,
        None if call.stack.is_nil(RESULT) => return Ok(Reply::Nothing),
        _ => {
            let found = call.stack.get(RESULT).describe();
            return Err(Failure::ordinary(format!(
                "`desire` must return a finite vector or nil, not {found}"
            )));
        }
    };
    let urgency = match call.stack.get(RESULT + 1) {
        Peek::Nil => 1.0,
        Peek::Number(urgency) if !urgency.is_nan() => urgency as f32,
        _ => return Err(call.wrong(RESULT + 1, "the urgency that `desire` returns", "a number")),
    };
    Ok(Reply::Desire(Desire { velocity, urgency }))
}

fn named_role(call: &Call) -> Option<u32> {
    call.turn.world.program.role_named(call.turn.agent().behaviour(), call.stack.bytes(RESULT)?)
}

fn read_state(call: &Call) -> Result<Reply, Failure> {
    match call.stack.get(RESULT) {
        // `return hungry and "eat"` gives false.
        Peek::Nil | Peek::Boolean(false) => Ok(Reply::Nothing),
        Peek::Text(_) => named_role(call).map(Reply::State).ok_or_else(|| {
            let name = call.quoted(RESULT);
            let hint = suggestion(&name, call.turn.world.program.states(call.turn.agent().behaviour()));
            Failure::new(
                FailureKind::UnknownState(name.as_str().into()),
                format!("there is no state `{name}`; {hint}"),
            )
        }),
        other => {
            let found = other.describe();
            Err(Failure::ordinary(format!("this must return a state's name or nothing, not {found}")))
        }
    }
}

fn read_number(call: &Call) -> Result<Reply, Failure> {
    match call.stack.get(RESULT) {
        Peek::Nil | Peek::Boolean(false) => Ok(Reply::Nothing),
        // Adding zero makes the two zeros one, so that they tie.
        Peek::Number(number) if !number.is_nan() => Ok(Reply::Number(number + 0.0)),
        other => {
            Err(Failure::ordinary(format!("this must return a number or nil, not {}", other.describe())))
        }
    }
}

#[inline(never)]
fn read_claim(call: &mut Call, role: u32) -> Result<Reply, Failure> {
    const SUBJECT: &str = "the subject that `claim` returns";
    let (world, name, places) = (call.turn.world, RESULT + 1, RESULT + 2);
    let subject = match (call.stack.get(RESULT), call.id_at(RESULT)) {
        (Peek::Nil | Peek::Boolean(false), _) => return Ok(Reply::Nothing),
        (_, Some(id)) if world.agents.get(id).is_none() => return Ok(Reply::Nothing),
        (_, Some(id)) => Subject::Agent(id),
        (Peek::Text(_), _) => Subject::Text(call.name_at(RESULT, SUBJECT)?.into()),
        _ => return Err(call.wrong(RESULT, SUBJECT, "an agent, a string or nil")),
    };
    let name = if call.stack.is_nil(name) {
        world.program.role(role).state.clone().unwrap_or_default()
    } else {
        call.name_at(name, "the name that `claim` returns")?.into()
    };
    let places = call.optional_number(places, "the number of places that `claim` returns")?;
    call.turn.charge(16);
    Ok(Reply::Claim(Box::new(Claim {
        role,
        subject,
        name,
        places: places.map_or(1, |places| places as u32),
    })))
}
