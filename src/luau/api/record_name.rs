use super::call::Call;
use crate::agents::Scope;
use crate::luau::ffi::Slot;
use crate::mind::{RecordView, Turn};

/// Which record a table stands for.
#[derive(Clone, Copy)]
pub(super) enum RecordName {
    /// This is `memory` or an `own`.
    Agents(Scope),
    Team,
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
        } else if address == records.team.address {
            Some(Self::Team)
        } else {
            (address == records.vars.address).then_some(Self::Vars)
        }
    }

    #[inline]
    pub fn open<'t>(self, turn: &'t Turn) -> (RecordView<'t>, Scope) {
        match self {
            Self::Agents(scope) => (turn.record(), scope),
            Self::Team => {
                (turn.world.teams.record(turn.world.program.team_of(turn.agent())).into(), Scope::MEMORY)
            }
            Self::Vars => (turn.world.vars.into(), Scope::MEMORY),
        }
    }
}
