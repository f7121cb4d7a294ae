//! Makes the tables and functions of the script API.

use super::call::{Call, for_agent};
use super::{globals, key_order, members, records};
use crate::luau::ffi::{Item, Kept, Returned, Slot, Stack};
use crate::luau::sandbox::push_locked_metatable;
use crate::luau::views::{Records, Templates};
use crate::luau::vm_state::VmState;
use crate::mind::{Host, printable};
use crate::script_api::{Owner, members_of};

type Method = fn(&mut Call) -> Returned;

/// Lines kept of what files print as they load.
const MOST_PRINTED: usize = 16;

/// Adds `world`, `host` and `math.random` to the globals.
pub(in crate::luau) fn install(stack: &mut Stack, host: &Host) -> Templates {
    let globals = stack.push_globals();
    let math = stack.push_field(globals, c"math");
    stack.set_native(math, "random", |stack| for_agent(stack, globals::random));
    let host = push_host(stack, host);
    stack.set_field(globals, c"host", Item::Copy(host));

    let record = [("__index", records::read as Method), ("__newindex", records::write)];
    let [memory, own, team, vars] = [(); 4].map(|()| frozen(stack, "record", &record));
    let world = push_view(stack, "world", 16, &[("__index", members::read_world)]);
    add_methods(stack, world, Owner::World);
    stack.set_field(world, c"vars", &vars);
    stack.set_field(globals, c"world", Item::Copy(world));

    let access = [("__index", members::read_agent as Method), ("__newindex", members::assign_agent)];
    let agent = push_agent_view(stack, "agent", 16, &access, true);
    let gone = push_agent_view(stack, "agent", 4, &[], false);
    let point = push_agent_view(stack, "point", 8, &[], true);
    stack.set_field(point, c"radius", 0.0);
    // Spare room keeps keys from colliding, and a method is found fastest when they do not.
    let me = push_agent_view(stack, "agent", 64, &access, true);
    add_methods(stack, me, Owner::Me);
    stack.set_field(me, c"memory", &memory);
    stack.set_field(me, c"team", &team);
    let path = push_view(stack, "path", 8, &[]);
    add_methods(stack, path, Owner::Path);
    let params = push_view(stack, "params", 0, &[("__index", records::missing_param)]);
    let bounds = stack.push_table(0, 3);

    let [me, agent, gone, point, path, params, world, bounds] =
        [me, agent, gone, point, path, params, world, bounds].map(|slot| stack.keep(slot));
    stack.truncate(globals - 1);
    Templates {
        me,
        agent,
        gone,
        point,
        path,
        params,
        world,
        bounds,
        records: Records { memory, own, team, vars },
    }
}

fn native(stack: &mut Stack, name: &str, method: Method) -> Kept {
    stack.push_native(name, move |stack| for_agent(stack, method));
    stack.pop_kept()
}

/// Pushes a table with `room` for fields, whose metatable scripts see only as `kind`.
fn push_view(stack: &mut Stack, kind: &str, room: usize, metamethods: &[(&str, Method)]) -> Slot {
    let natives: Vec<_> =
        metamethods.iter().map(|&(event, method)| (event, native(stack, event, method))).collect();
    let natives: Vec<_> = natives.iter().map(|(event, native)| (*event, native)).collect();
    let view = stack.push_table(0, room);
    let metatable = push_locked_metatable(stack, kind, &natives);
    stack.set_metatable(view, Item::Copy(metatable));
    stack.pop();
    view
}

fn frozen(stack: &mut Stack, kind: &str, metamethods: &[(&str, Method)]) -> Kept {
    let view = push_view(stack, kind, 0, metamethods);
    stack.set_frozen(view, true);
    stack.pop_kept()
}

fn push_agent_view(
    stack: &mut Stack,
    kind: &str,
    room: usize,
    metamethods: &[(&str, Method)],
    is_alive: bool,
) -> Slot {
    let view = push_view(stack, kind, room, metamethods);
    add_methods(stack, view, Owner::Agent);
    stack.set_field(view, c"alive", is_alive);
    view
}

fn add_methods(stack: &mut Stack, table: Slot, owner: Owner) {
    for member in members_of(owner).filter(|member| member.is_method()) {
        stack.set_native(table, member.name, move |stack| members::call_method(stack, member));
    }
}

fn push_host(stack: &mut Stack, host: &Host) -> Slot {
    let table =
        push_view(stack, "host", host.functions.len(), &[("__index", globals::missing_host_function)]);
    for function in host.functions.iter().cloned() {
        let name = function.name.clone();
        stack.set_native(table, &name, move |stack| {
            for_agent(stack, |call| globals::call_host(call, &function))
        });
    }
    table
}

/// Pushes the table of what the prelude needs from the API.
pub(in crate::luau) fn push_prelude_natives(stack: &mut Stack) -> Slot {
    let table = stack.push_table(0, 0);
    stack.set_native(table, "ordered_keys", key_order::ordered_keys);
    stack.set_native(table, "first_key", key_order::first_key);
    stack.set_native(table, "has_nameless_keys", key_order::has_nameless_keys);
    stack.set_native(table, "iterates_itself", key_order::iterates_itself);
    stack.set_native(table, "call_number", key_order::call_number);
    stack.set_native(table, "print", print);
    table
}

/// A line belongs to the agent that prints it, or else to the load.
fn print(stack: &mut Stack) -> Returned {
    stack.borrow(|stack, vm: &mut VmState, turn| {
        let line = stack.bytes(1).unwrap_or_default();
        match (turn, &mut vm.loading) {
            (Some(turn), _) => turn.print(line),
            (None, Some(loading)) if loading.printed.len() < MOST_PRINTED => {
                loading.printed.push(printable(line))
            }
            (None, _) => {}
        }
    });
    stack.charge(100).map(|()| 0)
}
