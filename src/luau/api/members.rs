//! The script API, declared once. Dispatch, hints for misspelt names and the test against
//! `types/moonsteer.lua` all read these tables.

use super::call::Call;
use super::{agents, effects, powers, senses, terrain};
use crate::luau::ffi::{Item, Returned, Slot, Stack};
use crate::luau::views::{BODY_FIELDS, Field, VEHICLE_FIELDS, WORLD_FIELDS};
use crate::mind::{Failure, OutsideInput};

pub(super) type Method = fn(&mut Call) -> Returned;
type Assign = fn(&mut Call) -> Result<(), Failure>;

#[derive(Clone, Copy)]
pub(super) enum Access {
    Method(Method),
    /// A method whose answer depends on the world round the agent.
    Query(Method),
    /// A method of `me` that calls back into the script.
    Reentrant(fn(&mut Stack) -> Returned),
    /// Looked up when it is read, for the agent of that rank. `me`'s may be assignable.
    Property(fn(&mut Call, u32) -> Slot, Option<Assign>),
    /// The view holds it.
    Held,
}

pub(super) type Member = (&'static str, Access);

/// What every agent has, besides its body's and its vehicle's fields.
pub(super) const AGENT: &[Member] = &[
    ("target", Access::Property(agents::target, Some(agents::set_target))),
    ("state", Access::Property(agents::state, None)),
    ("max_speed", Access::Property(agents::max_speed, None)),
    ("has_tag", Access::Query(agents::has_tag)),
    ("is_in", Access::Query(agents::is_in)),
    ("followers", Access::Query(senses::followers)),
    ("team_name", Access::Property(agents::team_name, None)),
    ("public", Access::Property(agents::public, None)),
    ("region", Access::Property(agents::region, None)),
    ("link", Access::Property(agents::link, None)),
    ("idle", Access::Property(agents::idle, None)),
    ("alive", Access::Held),
];

/// What only `me` has.
pub(super) const ME: &[Member] = &[
    ("path", Access::Property(agents::path, Some(agents::set_path))),
    ("speed_scale", Access::Property(agents::speed_scale, Some(agents::set_speed_scale))),
    ("time_in_state", Access::Property(agents::time_in_state, None)),
    ("stalled_for", Access::Property(agents::stalled_for, None)),
    ("since_think", Access::Property(agents::since_think, None)),
    ("order", Access::Property(agents::order, None)),
    ("memory", Access::Held),
    ("team", Access::Held),
    ("neighbours", Access::Query(senses::neighbours)),
    ("nearest", Access::Reentrant(senses::nearest)),
    ("flock", Access::Query(senses::flock)),
    ("slot", Access::Query(senses::slot)),
    ("obstacles", Access::Query(terrain::obstacles)),
    ("route", Access::Query(terrain::route)),
    ("route_length", Access::Query(terrain::route_length)),
    ("face", Access::Method(effects::face)),
    ("emit", Access::Method(effects::emit)),
    ("report_arrival", Access::Method(effects::report_arrival)),
    ("send", Access::Method(effects::send)),
    ("broadcast", Access::Method(effects::broadcast)),
    ("set_tag", Access::Method(effects::set_tag)),
    ("spawn", Access::Method(powers::spawn)),
    ("despawn", Access::Method(powers::despawn)),
    ("become", Access::Method(powers::change_behaviour)),
    ("push", Access::Method(powers::push)),
    ("draw_line", Access::Method(effects::draw_line)),
    ("draw_circle", Access::Method(effects::draw_circle)),
    ("draw_point", Access::Method(effects::draw_point)),
];

pub(super) const PATH: &[Member] =
    &[("point", Access::Query(terrain::path_point)), ("project", Access::Query(terrain::project))];

pub(super) const WORLD: &[Member] = &[
    ("bounds", Access::Held),
    ("vars", Access::Held),
    ("cast", Access::Query(terrain::cast)),
    ("is_free", Access::Query(terrain::is_free)),
    ("field", Access::Query(terrain::field)),
];

fn names(members: &[Member]) -> impl Iterator<Item = &'static str> {
    members.iter().map(|&(name, _)| name)
}

fn field_names<T>(fields: &[Field<T>]) -> impl Iterator<Item = &'static str> {
    fields.iter().map(|&(name, _)| name)
}

fn agent_names() -> impl Iterator<Item = &'static str> {
    names(AGENT).chain(names(ME)).chain(field_names(&BODY_FIELDS)).chain(field_names(&VEHICLE_FIELDS))
}

fn world_names() -> impl Iterator<Item = &'static str> {
    names(WORLD).chain(field_names(&WORLD_FIELDS))
}

#[inline]
fn find(members: &[Member], key: &[u8]) -> Option<Access> {
    members.iter().find(|(name, _)| name.as_bytes() == key).map(|&(_, access)| access)
}

/// An agent's `__index`.
pub(super) fn read_agent(call: &mut Call) -> Returned {
    let Some(rank) = call.rank_at(1) else {
        return Err(Failure::ordinary(
            "this agent was kept from an earlier call; keep agents in `me.memory`",
        ));
    };
    let key = call.stack.bytes(2).unwrap_or_default();
    let is_me = rank == call.turn.rank();
    if let Some(Access::Property(read, _)) = find(AGENT, key).or_else(|| find(ME, key).filter(|_| is_me)) {
        // A trial agent is given a target, and so may count on having one.
        if key != b"target" {
            call.turn.note_outside_input(OutsideInput::AnyValues);
        }
        read(call, rank);
        return Ok(1);
    }
    if let Some((_, read)) = VEHICLE_FIELDS.iter().find(|(name, _)| name.as_bytes() == key) {
        return call.give(read(call.turn.world.agent(rank).vehicle()));
    }
    if find(ME, key).is_some() {
        let hint = match key {
            b"memory" => "; read `other.public`, which has the keys that its behaviour lists in `public`",
            b"team" => "; compare `other.team_name`",
            b"push" | b"despawn" | b"become" | b"set_tag" => "; send it a message, and let it do that itself",
            _ => "",
        };
        return Err(Failure::ordinary(format!("only `me` has `{}`, not other agents{hint}", call.quoted(2))));
    }
    Err(Failure::unknown("an agent has no field", &call.quoted(2), agent_names()))
}

/// An agent's `__newindex`.
pub(super) fn assign_agent(call: &mut Call) -> Returned {
    if call.stack.address(1) != call.vm.views.me.address {
        return Err(Failure::ordinary("another agent is read-only; tell it something with `me:send`"));
    }
    let key = call.stack.bytes(2).unwrap_or_default();
    if let Some(Access::Property(_, Some(assign))) = find(AGENT, key).or_else(|| find(ME, key)) {
        return assign(call).map(|()| 0);
    }
    let assignable =
        AGENT.iter().chain(ME).filter(|(_, access)| matches!(access, Access::Property(_, Some(_))));
    let assignable: Vec<_> = assignable.map(|&(name, _)| name).collect();
    let (key, assignable) = (call.quoted(2), assignable.join("`, `"));
    Err(Failure::ordinary(format!("`me.{key}` cannot be assigned; `{assignable}` and `me.memory.{key}` can")))
}

/// `world`'s `__index`, which is reached by a member that is nil, or by a mistake.
pub(super) fn read_world(call: &mut Call) -> Returned {
    match find(WORLD, call.stack.bytes(2).unwrap_or_default()) {
        Some(_) => {
            call.turn.note_outside_input(OutsideInput::AnyValues);
            call.give(Item::Nil)
        }
        None => Err(Failure::unknown("`world` has no field", &call.quoted(2), world_names())),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::luau::sandbox::global_names;
    use crate::luau::views::PATH_FIELDS;

    const TYPES: &str = include_str!("../../../types/moonsteer.lua");

    fn declared(classes: &[&str]) -> BTreeSet<&'static str> {
        let fields_of = |class: &&str| {
            let body = TYPES.split(&format!("---@class {class}")).nth(1).unwrap().lines().skip(1);
            body.map_while(|line| line.strip_prefix("---@field ")).map(|line| line.split(' ').next().unwrap())
        };
        classes.iter().flat_map(fields_of).collect()
    }

    #[test]
    fn the_type_definitions_declare_every_member_and_no_other() {
        assert_eq!(declared(&["Target", "Agent", "Me"]), agent_names().collect());
        assert_eq!(declared(&["World"]), world_names().collect());
        assert_eq!(declared(&["Path"]), names(PATH).chain(field_names(&PATH_FIELDS)).collect());
    }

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
