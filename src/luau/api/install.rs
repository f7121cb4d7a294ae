//! Makes the tables and functions that `members` declares.

use super::call::{for_agent, for_me};
use super::members::{self, AGENT, Access, ME, Member, Method, PATH, WORLD};
use super::{effects, key_order, records};
use crate::luau::ffi::{Item, Kept, Returned, Slot, Stack};
use crate::luau::sandbox::push_locked_metatable;
use crate::luau::views::{Records, Templates};
use crate::luau::vm_state::VmState;
use crate::mind::{Host, printable};

/// Lines kept of what files print as they load.
const MOST_PRINTED: usize = 16;

/// Adds `world`, `host` and `math.random` to the globals.
pub(in crate::luau) fn install(stack: &mut Stack, host: &Host) -> Templates {
    let globals = stack.push_globals();
    let math = stack.push_field(globals, c"math");
    stack.set_native(math, "random", |stack| for_agent(stack, effects::random));
    let host = push_host(stack, host);
    stack.set_field(globals, c"host", Item::Copy(host));

    let record = [("__index", records::read as Method), ("__newindex", records::write)];
    let [memory, own, team, vars] = [(); 4].map(|()| frozen(stack, "record", &record));
    let world = push_view(stack, "world", 16, &[("__index", members::read_world)]);
    add_methods(stack, world, WORLD);
    stack.set_field(world, c"vars", &vars);
    stack.set_field(globals, c"world", Item::Copy(world));

    let access = [("__index", members::read_agent as Method), ("__newindex", members::assign_agent)];
    let agent = push_agent_view(stack, "agent", 16, &access, true);
    let gone = push_agent_view(stack, "agent", 4, &[], false);
    let point = push_agent_view(stack, "point", 8, &[], true);
    stack.set_field(point, c"radius", 0.0);
    // Spare room keeps keys from colliding, and a method is found fastest when they do not.
    let me = push_agent_view(stack, "agent", 64, &access, true);
    add_methods_of_me(stack, me);
    stack.set_field(me, c"memory", &memory);
    stack.set_field(me, c"team", &team);
    let path = push_view(stack, "path", 8, &[]);
    add_methods(stack, path, PATH);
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
    add_methods(stack, view, AGENT);
    stack.set_field(view, c"alive", is_alive);
    view
}

fn add_methods(stack: &mut Stack, table: Slot, members: &[Member]) {
    for &(name, access) in members {
        match access {
            Access::Method(method) => stack.set_native(table, name, move |stack| for_agent(stack, method)),
            Access::Query(query) => {
                stack.set_native(table, name, move |stack| for_agent(stack, |call| call.ask(query)))
            }
            Access::Reentrant(_) | Access::Property(..) | Access::Held => {}
        }
    }
}

fn add_methods_of_me(stack: &mut Stack, me: Slot) {
    for &(name, access) in ME {
        match access {
            Access::Method(method) => stack.set_native(me, name, move |stack| for_me(stack, name, method)),
            Access::Query(query) => {
                stack.set_native(me, name, move |stack| for_me(stack, name, |call| call.ask(query)))
            }
            Access::Reentrant(method) => stack.set_native(me, name, method),
            Access::Property(..) | Access::Held => {}
        }
    }
}

fn push_host(stack: &mut Stack, host: &Host) -> Slot {
    let table =
        push_view(stack, "host", host.functions.len(), &[("__index", effects::missing_host_function)]);
    for function in host.functions.iter().cloned() {
        let name = function.name.clone();
        stack.set_native(table, &name, move |stack| {
            for_agent(stack, |call| effects::call_host(call, &function))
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
