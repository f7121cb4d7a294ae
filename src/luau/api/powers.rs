//! `me:spawn` and `me:despawn`, which the game must allow.

use super::call::Call;
use crate::agents::Value;
use crate::luau::ffi::{Cursor, Returned, Slot};
use crate::mind::{Act, Failure, SpawnOptions};
use crate::script_api::{Arguments, behaviour_in};
use crate::space::GROUND_REACH;

const OPTIONS: [&str; 5] = ["velocity", "heading", "target", "memory", "team"];

pub(super) fn spawn(call: &mut Call, given: &Arguments) -> Returned {
    let (behaviour, position) = (behaviour_in(call.turn, given)?, given.vector(1));
    let position = call.turn.settle(position).ok_or_else(|| {
        Failure::ordinary(format!("{position} is not within {GROUND_REACH} m of the level's walkable ground"))
    })?;
    let options = if call.stack.is_nil(4) { None } else { Some(Box::new(options_at(call, 4)?)) };
    call.turn.act(Act::Spawn { behaviour, position, options }).map(|()| 0)
}

pub(super) fn despawn(call: &mut Call) -> Returned {
    if !call.stack.is_nil(2) {
        return Err(Failure::ordinary(
            "`me:despawn()` removes only `me`; send another a message, and let it go itself",
        ));
    }
    call.turn.act(Act::Despawn).map(|()| 0)
}

fn options_at(call: &mut Call, table: Slot) -> Result<SpawnOptions, Failure> {
    if !call.stack.is_table(table) {
        return Err(call.wrong(table, "the options of `me:spawn`", "a table"));
    }
    refuse_unknown_options(call, table)?;
    call.turn.charge(24);
    let [velocity, heading, target, memory, team] = OPTIONS.map(|key| {
        let slot = call.stack.push_value_of(table, key);
        (!call.stack.is_nil(slot)).then_some(slot)
    });
    Ok(SpawnOptions {
        velocity: velocity.map(|slot| call.motion(slot, "`velocity`")).transpose()?.unwrap_or_default(),
        heading: heading
            .map(|slot| call.motion(slot, "`heading`"))
            .transpose()?
            .and_then(|it| it.try_normalize()),
        target: target.map(|slot| call.target_at(slot)).transpose()?.flatten(),
        memory: match memory.map(|slot| call.value_at(slot)).transpose()?.flatten() {
            Some(Value::Record(fields)) => Some(fields),
            None => None,
            Some(Value::List(items)) if items.is_empty() => None,
            Some(other) => {
                return Err(Failure::ordinary(format!("`memory` must be a record, not {}", other.kind())));
            }
        },
        team: team.map(|slot| call.name_at(slot, "`team`").map(Into::into)).transpose()?,
    })
}

/// It names the least, as the order in which Luau gives keys does not repeat.
fn refuse_unknown_options(call: &mut Call, table: Slot) -> Result<(), Failure> {
    let mut least: Option<String> = None;
    let mut cursor = Cursor::default();
    while let Some((key, _)) = call.stack.push_pair(table, &mut cursor) {
        call.turn.charge(2);
        if !OPTIONS.iter().any(|option| call.stack.bytes(key) == Some(option.as_bytes())) {
            least = least.into_iter().chain([call.quoted(key)]).min();
        }
        call.stack.truncate(key - 1);
    }
    least.map_or(Ok(()), |key| Err(Failure::unknown("`me:spawn` has no option", &key, OPTIONS)))
}
