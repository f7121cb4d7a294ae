//! Gives scripts the members that the script API declares.

use super::call::{Call, for_agent};
use super::{agents, powers, senses, terrain};
use crate::luau::ffi::{Item, Returned, Stack};
use crate::mind::{Failure, OutsideInput, Purpose};
use crate::script_api::{
    Assignment, Compiled, Custom, Form, MEMBERS, Member, Owner, find, find_on_me, members_of,
};

/// This is the native behind each method.
#[inline]
pub(super) fn call_method(stack: &mut Stack, member: &Member) -> Returned {
    if let Form::Custom(Custom::Nearest) = member.form {
        return senses::nearest(stack, member);
    }
    for_agent(stack, |call| {
        let given = &call.arguments(member)?;
        call.turn.charge(member.fuel);
        let answers = match member.form {
            Form::Action(act) => return act(call.turn, given).map(|()| 0),
            Form::Custom(Custom::Spawn) => return powers::spawn(call, given),
            Form::Custom(Custom::Despawn) => return powers::despawn(call),
            Form::Drawing(shape) => {
                call.turn.draw(Purpose::Script, shape(given));
                return Ok(0);
            }
            Form::Query(ask) => {
                let answers = ask(call.turn, given)?;
                answers.iter().for_each(|&answer| _ = call.push_scalar(answer));
                answers.len() as i32
            }
            Form::Custom(Custom::Neighbours) => senses::neighbours(call, given)?,
            Form::Custom(Custom::Followers) => senses::followers(call, given)?,
            Form::Custom(Custom::Holders) => senses::holders(call, given)?,
            Form::Custom(Custom::Obstacles) => terrain::obstacles(call, given)?,
            _ => 0,
        };
        // This comes last, because a wrong argument is a mistake in any world.
        call.turn.note_outside_input(OutsideInput::Answers);
        Ok(answers)
    })
}

/// This is an agent's `__index`. It is reached by the fields that the agent's table does not hold.
pub(super) fn read_agent(call: &mut Call) -> Returned {
    let Some(rank) = call.rank_at(1) else {
        return Err(Failure::ordinary(
            "this agent was kept from an earlier call; keep agents in `me.memory`",
        ));
    };
    let Some(member) = find_on_me(call.stack.bytes(2).unwrap_or_default()) else {
        let names = members_of(Owner::Agent).chain(members_of(Owner::Me)).map(|member| member.name);
        return Err(Failure::unknown("an agent has no field", &call.quoted(2), names));
    };
    if member.owner == Owner::Me && rank != call.turn.rank() {
        return Err(only_on_me(member.name));
    }
    call.turn.charge(member.fuel);
    // A trial agent has a real vehicle and is given a target, so a script may count on those.
    if !matches!(member.form, Form::Vehicle(_)) && member.compiled != Compiled::Target {
        call.turn.note_outside_input(OutsideInput::AnyValues);
    }
    match member.form {
        Form::Property(read) => {
            let value = read(call.turn, rank);
            call.push_scalar(value)
        }
        Form::Vehicle(read) => call.push_scalar(read(call.turn.world.agent(rank).vehicle())),
        Form::Custom(Custom::Public) => agents::public(call, rank),
        Form::Custom(Custom::Path) => agents::path(call),
        _ => call.stack.push(Item::Nil),
    };
    Ok(1)
}

fn only_on_me(name: &str) -> Failure {
    let hint = match name {
        "memory" => "; read `other.public`, which has the keys that its behaviour lists in `public`",
        "team" => "; compare `other.team_name`",
        "push" | "despawn" | "become" | "set_tag" => "; send it a message, and let it do that itself",
        _ => "",
    };
    Failure::ordinary(format!("only `me` has `{name}`, not other agents{hint}"))
}

/// This is an agent's `__newindex`.
pub(super) fn assign_agent(call: &mut Call) -> Returned {
    if call.stack.address(1) != call.vm.views.me.address {
        return Err(Failure::ordinary("another agent is read-only; tell it something with `me:send`"));
    }
    match find_on_me(call.stack.bytes(2).unwrap_or_default()).and_then(|member| member.assignment) {
        Some(Assignment::Target) => agents::set_target(call)?,
        Some(Assignment::Path) => agents::set_path(call)?,
        Some(Assignment::SpeedScale) => agents::set_speed_scale(call)?,
        None => {
            let assignable: Vec<_> =
                MEMBERS.iter().filter(|it| it.assignment.is_some()).map(|it| it.name).collect();
            let (key, assignable) = (call.quoted(2), assignable.join("`, `"));
            return Err(Failure::ordinary(format!(
                "`me.{key}` cannot be assigned; `{assignable}` and `me.memory.{key}` can"
            )));
        }
    }
    Ok(0)
}

/// `world`'s `__index`, which is reached by a member that is nil, or by a mistake.
pub(super) fn read_world(call: &mut Call) -> Returned {
    if find(Owner::World, call.stack.bytes(2).unwrap_or_default()).is_none() {
        let names = members_of(Owner::World).map(|member| member.name);
        return Err(Failure::unknown("`world` has no field", &call.quoted(2), names));
    }
    call.turn.note_outside_input(OutsideInput::AnyValues);
    call.give(Item::Nil)
}

#[cfg(test)]
mod tests {
    use crate::luau::sandbox::global_names;

    const TYPES: &str = include_str!("../../../types/moonsteer.lua");

    #[test]
    fn the_type_definitions_declare_every_global_that_lua_5_1_lacks() {
        let standard = "assert error getmetatable ipairs math next pairs pcall print rawequal rawget rawset require \
                        select setmetatable string table tonumber tostring type unpack xpcall";
        for name in global_names().filter(|name| !standard.split(' ').any(|known| known == *name)) {
            assert!(
                TYPES.contains(&format!("\nfunction {name}(")) || TYPES.contains(&format!("\n{name} = ")),
                "{name}"
            );
        }
    }
}
