//! Reads what a script's function has returned.

use std::sync::Arc;

use super::api::Call;
use super::ffi::{Cursor, Peek, Slot};
use crate::agents::{Claim, Subject};
use crate::mind::{Desire, Failure, FailureKind, Reply, Request};
use crate::pack::suggestion;

/// Where the function goes, and then its first result.
pub(super) const RESULT: Slot = 2;
/// A `claim` may list this many subjects. Each is kept for as long as the agent waits, and costs this much fuel.
const MOST_SUBJECTS: usize = 4096;
const SUBJECT_FUEL: usize = 16;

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
    call.turn.role_named(call.turn.agent().behaviour(), call.stack.bytes(RESULT)?)
}

fn read_state(call: &Call) -> Result<Reply, Failure> {
    match call.stack.get(RESULT) {
        // `return hungry and "eat"` gives false.
        Peek::Nil | Peek::Boolean(false) => Ok(Reply::Nothing),
        Peek::Text(_) => named_role(call).map(Reply::State).ok_or_else(|| {
            let name = call.quoted(RESULT);
            let hint = suggestion(&name, call.turn.state_names());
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

/// Returns `None` for nil, false or an agent that has gone.
fn read_subject(call: &mut Call, slot: Slot, wanted: &str) -> Result<Option<Subject>, Failure> {
    const SUBJECT: &str = "the subject that `claim` returns";
    match (call.stack.get(slot), call.id_at(slot)) {
        (Peek::Nil | Peek::Boolean(false), _) => Ok(None),
        (_, Some(id)) => Ok(call.turn.world.agents.get(id).map(|_| Subject::Agent(id))),
        (Peek::Text(_), _) => Ok(Some(Subject::Text(call.name_at(slot, SUBJECT)?.into()))),
        _ => Err(call.wrong(slot, SUBJECT, wanted)),
    }
}

fn read_subjects(call: &mut Call) -> Result<Vec<Subject>, Failure> {
    let is_table = call.stack.is_table(RESULT) && call.id_at(RESULT).is_none();
    let (count, top) = (if is_table { call.stack.length(RESULT) } else { 0 }, call.stack.top());
    if count == 0 {
        let is_empty_list = is_table && call.stack.push_pair(RESULT, &mut Cursor::default()).is_none();
        call.stack.truncate(top);
        let only = if is_empty_list {
            None
        } else {
            read_subject(call, RESULT, "an agent, a string, a list of those or nil")?
        };
        return Ok(Vec::from_iter(only));
    } else if count > MOST_SUBJECTS {
        return Err(Failure::ordinary(format!(
            "`claim` may return {MOST_SUBJECTS} subjects, not {count}; give `me:neighbours` a `most`"
        )));
    }
    let mut subjects = Vec::with_capacity(count);
    for place in 0..count {
        let item = call.stack.push_item(RESULT, place);
        subjects.extend(read_subject(call, item, "an agent or a string, in a list")?);
        call.stack.truncate(top);
    }
    Ok(subjects)
}

#[inline(never)]
fn read_claim(call: &mut Call, role: u32) -> Result<Reply, Failure> {
    let (subjects, name, places) = (read_subjects(call)?, RESULT + 1, RESULT + 2);
    if subjects.is_empty() {
        return Ok(Reply::Nothing);
    }
    let name: Arc<str> = if call.stack.is_nil(name) {
        call.turn.name_of_role(call.turn.rank(), role).unwrap_or_default().into()
    } else {
        call.name_at(name, "the name that `claim` returns")?.into()
    };
    let places =
        call.optional_number(places, "the number of places that `claim` returns")?.map_or(1, |it| it as u32);
    call.turn.charge(SUBJECT_FUEL * subjects.len());
    Ok(Reply::Claim(
        subjects.into_iter().map(|subject| Claim { role, subject, name: name.clone(), places }).collect(),
    ))
}
