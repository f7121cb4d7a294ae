//! `me.memory`, `own` and `world.vars`: empty tables whose keys are kept in Rust.

use super::call::{Call, text};
use crate::crowd::{Record, Scope};
use crate::luau::ffi::{Returned, Slot};
use crate::mind::{Failure, Turn};

/// Which record a table stands for.
#[derive(Clone, Copy)]
pub(super) enum RecordName {
    /// `memory` or an `own`.
    Agents(Scope),
    Vars,
}

impl RecordName {
    #[inline]
    pub fn at(call: &Call, slot: Slot) -> Option<Self> {
        let (records, address) = (&call.vm.views.records, call.stack.address(slot));
        if address == records.memory.address {
            Some(Self::Agents(Scope::MEMORY))
        } else if address == records.own.address {
            Some(Self::Agents(call.turn.own))
        } else {
            (address == records.vars.address).then_some(Self::Vars)
        }
    }

    #[inline]
    pub fn open<'t>(self, turn: &'t Turn) -> (&'t Record, Scope) {
        match self {
            Self::Agents(scope) => (&turn.mind().record, scope),
            Self::Vars => (turn.world.vars, Scope::MEMORY),
        }
    }
}

#[inline]
fn indexed(call: &Call) -> Result<RecordName, Failure> {
    RecordName::at(call, 1).ok_or_else(|| Failure::ordinary("this table is not a record"))
}

pub(super) fn read(call: &mut Call) -> Returned {
    let (record, scope) = indexed(call)?.open(call.turn);
    let key = call.stack.bytes(2);
    let value = key.and_then(|key| record.get(scope, key)).cloned();
    call.turn.charge(record.len() / 4 + key.map_or(0, <[u8]>::len) / 64);
    if value.is_none() && scope == Scope::MEMORY {
        call.turn.note_missing_input();
    }
    call.push_value(value.as_ref());
    Ok(1)
}

pub(super) fn write(call: &mut Call) -> Returned {
    let RecordName::Agents(scope) = indexed(call)? else {
        return Err(Failure::ordinary("`world.vars` is set by the game, and scripts can only read it"));
    };
    let value = call.value_at(3)?;
    let key = text(call.stack, call.turn, 2, "a record's key")?;
    call.turn.store(scope, key, value).map(|()| 0)
}

pub(super) fn missing_param(call: &mut Call) -> Returned {
    let params = &call.turn.world.program.tables[call.vm.views.current_params].params;
    call.turn.charge(params.len() * 20);
    Err(Failure::unknown("there is no param", &call.quoted(2), params.iter().map(|param| &param.name)))
}
