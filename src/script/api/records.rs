//! `me.memory`, `own` and `world.vars`: empty tables whose keys are kept in Rust.

use super::unknown;
use crate::crowd::{Record, Scope};
use crate::script::raw::{Outcome, Stack};
use crate::script::session::Session;
use crate::script::values::{quoted, text};

/// The scope of the agent's record that the first argument stands for. `None` is `world.vars`.
#[inline]
fn scope(session: &Session, stack: Stack) -> Result<Option<Scope>, String> {
    match session.vm.api.records.iter().position(|&address| address == stack.address(1)) {
        Some(0) => Ok(Some(Scope::MEMORY)),
        Some(1) => Ok(Some(session.scope.get())),
        Some(_) => Ok(None),
        None => Err("this table is not a record".into()),
    }
}

#[inline]
fn with_record<T>(session: &Session, scope: Option<Scope>, read: impl FnOnce(&Record, Scope) -> T) -> T {
    match scope {
        Some(scope) => session.mind(|mind| read(&mind.record, scope)),
        None => read(session.world.vars, Scope::MEMORY),
    }
}

pub(super) fn read(session: &Session, stack: Stack) -> Outcome {
    with_record(session, scope(session, stack)?, |record, scope| {
        session.meter().charge(record.len() / 4);
        let value = stack.bytes(2, |key| record.get(scope, key)).flatten();
        if value.is_none() && scope == Scope::MEMORY {
            session.lacked_input.set(true);
        }
        session.push_value(stack, value);
    });
    Ok(1)
}

pub(super) fn write(session: &Session, stack: Stack) -> Outcome {
    let scope =
        scope(session, stack)?.ok_or("`world.vars` is set by the game, and scripts can only read it")?;
    let (value, meter) = (session.value_at(stack, 3)?, session.meter());
    let is_bulky = value.as_ref().is_some_and(|value| value.bulk() > 0);
    let store = |key: &str| {
        session.edit(|mind| {
            meter.charge(mind.record.len() / 2);
            let has_grown = mind.record.set(scope, key, value) || is_bulky;
            if has_grown {
                mind.record.check(scope, meter.limits.record_keys, meter.limits.record_bytes)
            } else {
                Ok(())
            }
        })
    };
    text(stack, 2, "a record's key", store)?.map_err(|reason| meter.stop(reason))?;
    Ok(0)
}

pub(in crate::script) fn keys(session: &Session, stack: Stack) -> Outcome {
    with_record(session, scope(session, stack)?, |record, scope| {
        session.meter().charge(16 + record.len() * 4);
        stack.push_table(0, 0);
        for (index, (key, _)) in record.iter(scope).enumerate() {
            stack.push_text(key);
            stack.set_item(index);
        }
    });
    Ok(1)
}

pub(super) fn missing_param(session: &Session, stack: Stack) -> Outcome {
    let params =
        session.hook.get().into_iter().flat_map(|hook| &session.world.program.tables[hook.params].params);
    Err(unknown("there is no param", &quoted(stack, 2), params.map(|param| &param.name)))
}
