//! `me.memory`, `own`, `me.team` and `world.vars`: empty tables whose keys are kept in Rust.

use super::call::{Call, text};
use super::record_name::RecordName;
use crate::agents::Scope;
use crate::luau::ffi::Returned;
use crate::mind::{Failure, OutsideInput};

#[inline]
fn indexed(call: &Call) -> Result<RecordName, Failure> {
    RecordName::at(call, 1).ok_or_else(|| Failure::ordinary("this table is not a record"))
}

pub(super) fn read(call: &mut Call) -> Returned {
    let (record, scope) = indexed(call)?.open(call.turn);
    let key = call.stack.bytes(2);
    let value = key.and_then(|key| record.get(scope, key)).cloned();
    call.turn.charge(record.len() / 4 + key.map_or(0, <[u8]>::len) / 64);
    if scope == Scope::MEMORY {
        call.turn.note_outside_input(OutsideInput::AnyValues);
    }
    call.push_value(value.as_ref());
    Ok(1)
}

pub(super) fn write(call: &mut Call) -> Returned {
    let record = indexed(call)?;
    let value = call.value_at(3)?;
    let key = text(call.stack, call.turn, 2, "a record's key")?;
    match record {
        RecordName::Agents(scope) => call.turn.store(scope, key, value),
        RecordName::Team => call.turn.write_to_team(key, value),
        RecordName::Vars => {
            Err(Failure::ordinary("`world.vars` is set by the game, and scripts can only read it"))
        }
    }?;
    Ok(0)
}

pub(super) fn missing_param(call: &mut Call) -> Returned {
    let params = &call.turn.world.program.tables[call.vm.views.params.current].params;
    call.turn.charge(params.len() * 20);
    Err(Failure::unknown("there is no param", &call.quoted(2), params.iter().map(|param| &param.name)))
}
