//! Turns Luau's globals into the sandbox's.

use std::sync::OnceLock;

use super::costs;
use super::library::{HELPER_PREFIX, MATCH_STEP, Metered, Treatment, members, replaced_builtins};
use super::maths;
use crate::luau::ffi::{Bytecode, Cursor, Item, Kept, Override, Returned, Slot, Stack};
use crate::mind::Failure;

/// A call that goes through Rust costs this much fuel, whatever it then does.
const LIBRARY_CALL: u64 = 2;

/// A crate cannot choose how its dependency's C++ is compiled, so the game must.
const FUSED_ARITHMETIC: &str = "Luau was built with fused arithmetic, so its results would differ from other \
    machines'; put `LUAU_CXXFLAGS = \"-DNDEBUG -ffp-contract=off\"` under `[env]` in the game's `.cargo/config.toml`";

/// Thins and meters Luau's libraries, and runs the prelude, which is given the table `natives`.
/// The globals stay open for more until they are [sealed](seal).
pub(in crate::luau) fn prepare(stack: &mut Stack, natives: Slot) -> Result<(), Failure> {
    let globals = stack.push_globals();
    for (library, name, treatment) in members() {
        let library = push_library(stack, library);
        treat(stack, library, name, treatment);
        stack.truncate(globals);
    }
    add_natives(stack, natives);
    let prelude = stack.load("=prelude", prelude()?, globals)?;
    stack.push(Item::Copy(natives));
    stack.call(prelude);
    let is_fused = stack.is_true(prelude);
    stack.truncate(globals - 1);
    if is_fused { Err(Failure::ordinary(FUSED_ARITHMETIC)) } else { Ok(()) }
}

fn prelude() -> Result<&'static Bytecode, Failure> {
    static PRELUDE: OnceLock<Option<Bytecode>> = OnceLock::new();
    let compile = || Bytecode::compile(include_str!("prelude.luau"), replaced_builtins()).ok();
    PRELUDE.get_or_init(compile).as_ref().ok_or_else(|| Failure::ordinary("the prelude does not compile"))
}

/// `""` is the globals.
fn push_library(stack: &mut Stack, name: &str) -> Slot {
    let globals = stack.push_globals();
    if name.is_empty() { globals } else { stack.push_value_of(globals, name) }
}

fn treat(stack: &mut Stack, library: Slot, name: &'static str, treatment: Treatment) {
    match treatment {
        Treatment::Unchanged | Treatment::Called | Treatment::Supplied => {}
        Treatment::Maths(function) => {
            stack.set_native(library, name, move |stack| maths::of_one(stack, name, function))
        }
        Treatment::Rust(function) => stack.set_native(library, name, function),
        Treatment::Metered(metered) => {
            stack.push_value_of(library, name);
            let original = stack.pop_kept();
            stack.set_native(library, name, move |stack| call_metered(stack, Item::Kept(&original), metered));
        }
    }
}

/// Calls `function` with this native's arguments, and returns its results.
fn call_metered(stack: &mut Stack, function: Item, metered: Metered) -> Returned {
    let arguments = stack.top();
    let before = (metered.before)(stack);
    stack.charge(before.saturating_add(LIBRARY_CALL + arguments as u64 / 4))?;
    metered.prepare.iter().for_each(|prepare| prepare(stack));
    let tick = &stack.meter().tick;
    let dearer_ticks =
        Override::new(tick, if metered.matches_patterns { costs::matcher_tick(stack) } else { tick.get() });
    let first_result = stack.push(function);
    for argument in 1..=arguments {
        stack.push(Item::Copy(argument));
    }
    stack.call(first_result);
    drop(dearer_ticks);
    let after = (metered.after)(stack, first_result);
    stack.charge(after)?;
    Ok(stack.top() + 1 - first_result)
}

fn add_natives(stack: &mut Stack, natives: Slot) {
    stack.set(natives, "one", "1");
    stack.set(natives, "tenth", "0.1");
    stack.set_native(natives, "charge", |stack| {
        let fuel = stack.number(1).unwrap_or_default() as u64;
        stack.charge(fuel).map(|()| 0)
    });
    stack.set_native(natives, "keep_strong", |stack| {
        stack.keep_strong(1);
        Ok(0)
    });
    stack.set_native(natives, "match_step", |stack| call_metered(stack, Item::Copy(3), MATCH_STEP));
}

/// Pushes a metatable that scripts see only as `name`.
pub(in crate::luau) fn push_locked_metatable(
    stack: &mut Stack,
    name: &str,
    methods: &[(&str, &Kept)],
) -> Slot {
    let metatable = stack.push_table(0, methods.len() + 1);
    for &(event, method) in methods {
        stack.set(metatable, event, method);
    }
    stack.set_field(metatable, c"__metatable", name);
    stack.set_frozen(metatable, true);
    metatable
}

/// Removes what the library does not list, and freezes the rest. `on_unknown` is called with the
/// name of any global that a script reads and that does not exist.
pub(in crate::luau) fn seal(stack: &mut Stack, on_unknown: &Kept) {
    let globals = stack.push_globals();
    remove_unlisted(stack, globals, "");
    let mut cursor = Cursor::default();
    while let Some((name, value)) = stack.push_pair(globals, &mut cursor) {
        if stack.is_table(value) {
            let name = String::from_utf8_lossy(stack.bytes(name).unwrap_or_default()).into_owned();
            if members().any(|(library, ..)| library == name) {
                remove_unlisted(stack, value, &name);
            }
            stack.set_frozen(value, true);
        }
        stack.truncate(globals);
    }
    for sample in [Item::from(""), Item::Vector(glam::Vec3::ZERO)] {
        let sample = stack.push(sample);
        if let Some(metatable) = stack.push_metatable(sample) {
            stack.set_frozen(metatable, true);
        }
    }
    let metatable = push_locked_metatable(stack, "globals", &[("__index", on_unknown)]);
    stack.set_metatable(globals, Item::Copy(metatable));
    stack.set_frozen(globals, true);
    stack.trust_environment(globals);
    stack.truncate(globals - 1);
}

fn remove_unlisted(stack: &mut Stack, table: Slot, library: &str) {
    let mut cursor = Cursor::default();
    while let Some((key, _)) = stack.push_pair(table, &mut cursor) {
        let name = stack.bytes(key).unwrap_or_default();
        let is_listed = members().any(|(owner, member, _)| owner == library && member.as_bytes() == name);
        if !is_listed && !name.starts_with(HELPER_PREFIX.as_bytes()) {
            stack.set(table, Item::Copy(key), Item::Nil);
        }
        stack.truncate(key - 1);
    }
}
