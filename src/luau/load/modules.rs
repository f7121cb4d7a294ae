//! Runs each script once, and gives scripts `require` and the constructors.

use std::ffi::CStr;

use super::isolation::{freeze_deeply, replace_by_copy};
use crate::luau::diagnose::diagnose;
use crate::luau::ffi::{Item, Kept, Returned, Stack};
use crate::luau::source::Script;
use crate::luau::vm_state::{Constructed, Constructor, Loading, VmState};
use crate::mind::{Failure, FailureKind, Origin};
use crate::pack::{Diagnostic, PATCHES, script_name, suggestion};

const MOST_UNKNOWN_GLOBALS: usize = 16;
/// In a patch, this global stands for the `steer` that was there.
pub(super) const INHERITED: &CStr = c"inherited";

/// Adds `require`, `inherited` and the constructors to the globals. Returns the native to tell of unknown ones.
pub(super) fn install(stack: &mut Stack) -> Kept {
    let globals = stack.push_globals();
    stack.set_native(globals, "require", |stack| with_vm(stack, require));
    for constructor in Constructor::all() {
        let native = move |stack: &mut Stack| with_vm(stack, |stack, vm| construct(stack, vm, constructor));
        stack.set_native(globals, constructor.name(), native);
    }
    let inherited = stack.push_table(0, 0);
    stack.set_frozen(inherited, true);
    stack.set_field(globals, INHERITED, Item::Copy(inherited));
    stack.truncate(globals);
    stack.pop();
    stack.push_native("__index", |stack| {
        // Luau also looks globals up as it loads a file, and then nothing has been lent.
        stack.borrow(|stack, vm: &mut VmState, _| note_unknown_global(stack, vm));
        Ok(0)
    });
    stack.pop_kept()
}

fn with_vm(stack: &mut Stack, native: impl FnOnce(&mut Stack, &mut VmState) -> Returned) -> Returned {
    stack.charge(100)?;
    let returned = stack.borrow(|stack, vm: &mut VmState, _| native(stack, vm));
    returned.unwrap_or_else(|| Err(Failure::ordinary("this cannot be used here")))
}

fn note_unknown_global(stack: &Stack, vm: &mut VmState) {
    let name = stack.bytes(2).unwrap_or_default();
    let name = String::from_utf8_lossy(&name[..name.len().min(80)]).into_owned();
    if let Some(loading) = &mut vm.loading
        && loading.unknown_globals.len() < MOST_UNKNOWN_GLOBALS
        && let Some(origin) = stack.origin()
    {
        loading.unknown_globals.push((name.clone(), origin));
    }
    vm.unknown_global = Some(name);
}

fn construct(stack: &mut Stack, vm: &mut VmState, constructor: Constructor) -> Returned {
    let name = constructor.name();
    let Some(loading) = &mut vm.loading else {
        return Err(Failure::ordinary(format!(
            "`{name}` can be used only while the file loads, not inside a function"
        )));
    };
    let is_patch = constructor == Constructor::Patch;
    let patched =
        stack.bytes(1).map(|name| String::from_utf8_lossy(&name[..name.len().min(4096)]).into_owned());
    if is_patch && (patched.is_none() || !stack.is_table(2)) {
        return Err(Failure::ordinary(
            "`patch` takes a brain's name and a table, as in `patch(\"guard\", { … })`",
        ));
    }
    let given = if is_patch { 2 } else { 1 };
    if !stack.is_table(given) {
        let found = stack.get(given).type_name();
        return Err(Failure::ordinary(format!(
            "`{name}` takes a table, as in `{name} {{ … }}`, not a {found}"
        )));
    }
    stack.charge(stack.length(given) as u64 / 8)?;
    // A copy, so that one list can be given to two stacks.
    let copy = stack.push_clone(given);
    stack.set_frozen(copy, true);
    if let Some(origin) = stack.origin() {
        let table = stack.keep(copy);
        loading.patched.extend(patched.map(|brain| (table.address, brain)));
        loading.constructed.insert(table.address, Constructed { constructor, origin, table });
    }
    Ok(1)
}

fn require(stack: &mut Stack, vm: &mut VmState) -> Returned {
    let Some(written) = stack.bytes(1) else {
        return Err(Failure::ordinary("`require` takes a name, as in `require(\"lib.util\")`"));
    };
    let written = String::from_utf8_lossy(&written[..written.len().min(4096)]).into_owned();
    let name = script_name(&written.replace('.', "/"));
    if !vm.sources.contains_key(&name) {
        stack.charge(20 * vm.sources.len() as u64)?;
        let hint = suggestion(&written, vm.sources.keys().map(|name| name.replace('/', ".")));
        return Err(Failure::new(
            FailureKind::UnknownName(written.as_str().into()),
            format!("there is no module `{written}` in the packs; {hint}"),
        ));
    }
    if let Some(loading) = &mut vm.loading {
        check_chain(&loading.chain, &name, stack.meter().limits.nesting)?;
        loading.required.insert(name.clone());
        run_once(stack, vm, &name);
    }
    let Some(Some(module)) = vm.modules.get(&name) else {
        return Err(Failure::new(FailureKind::BrokenModule, "a required module has an error"));
    };
    stack.push(module);
    // A file requires a brain in order to make another from it.
    if let Some(loading) = &mut vm.loading
        && loading.constructed.get(&module.address).is_some_and(|made| made.constructor == Constructor::Brain)
    {
        replace_by_copy(stack, loading)?;
    }
    Ok(1)
}

fn check_chain(chain: &[String], next: &str, nesting: usize) -> Result<(), Failure> {
    if let Some(first) = chain.iter().position(|running| running == next) {
        let cycle = chain[first..].join(" -> ");
        return Err(Failure::ordinary(format!("`require` goes round in a cycle: {cycle} -> {next}")));
    }
    if chain.len() > nesting {
        return Err(Failure::ordinary(format!("`require` is nested past the limit of {nesting}")));
    }
    Ok(())
}

/// Runs the script `name`, unless it has been run. What it returns goes into `vm.modules`.
pub(super) fn run_once(stack: &mut Stack, vm: &mut VmState, name: &str) {
    let (Some(Some(script)), Some(loading)) = (vm.sources.get(name).cloned(), &mut vm.loading) else {
        return;
    };
    if vm.modules.contains_key(name) {
        return;
    }
    loading.chain.push(name.into());
    let outer_unknown = std::mem::take(&mut loading.unknown_globals);
    let top = stack.top();
    let result = run(stack, vm, name, &script);
    stack.truncate(top);

    let mut loading = vm.loading.take().unwrap_or_default();
    loading.chain.pop();
    let unknown = std::mem::replace(&mut loading.unknown_globals, outer_unknown);
    let module = match result {
        Ok(module) => {
            let judged = judge_unknown_globals(vm, &mut loading, unknown);
            loading.errors.keep(judged).map(|()| module)
        }
        Err(error) => {
            loading.errors.extend(error);
            None
        }
    };
    if let Some(module) = &module {
        let module = stack.push(module);
        freeze_deeply(stack, module, &mut loading);
        stack.pop();
    }
    vm.modules.insert(name.into(), module);
    vm.loading = Some(loading);
}

/// It fails with no diagnostic if the error is another file's.
fn run(stack: &mut Stack, vm: &mut VmState, name: &str, script: &Script) -> Result<Kept, Option<Diagnostic>> {
    // Each script has globals of its own, on top of the shared ones.
    let environment = stack.push_table(0, 0);
    let metatable = stack.push_table(0, 1);
    let globals = stack.push_globals();
    stack.set_field(metatable, c"__index", Item::Copy(globals));
    stack.set_metatable(environment, Item::Copy(metatable));
    stack.trust_environment(environment);

    let handler = stack.push_error_handler();
    let loaded = stack.load(&format!("@{name}"), &script.bytecode, environment);
    if vm.loading.as_ref().is_some_and(|loading| loading.chain.len() == 1) {
        stack.meter().begin_call();
    }
    // Making machine code is not the script's doing.
    stack.meter().restart_clock();
    let ran = loaded.and_then(|chunk| stack.lend(vm, None, |stack| stack.try_call(handler, chunk, 1)));
    stack.set_frozen(environment, true);
    match ran {
        Ok(()) if stack.is_nil(stack.top()) => Err(Some(returns_nothing(name, script))),
        Ok(()) => Ok(stack.pop_kept()),
        Err(failure) if failure.kind == FailureKind::BrokenModule => Err(None),
        Err(mut failure) => {
            if let Some(origin) = &mut failure.origin {
                origin.unknown_global = vm.unknown_global.take();
            }
            Err(Some(diagnose(&vm.sources, &failure, &script.line(1))))
        }
    }
}

fn returns_nothing(name: &str, script: &Script) -> Diagnostic {
    if script.file.text.trim().is_empty() {
        return script.line(1).error("the file is empty", "");
    }
    let hint = match name.split_once('/') {
        Some(("recipes", _)) => "end it with `return recipe { … }`",
        Some(("brains", _)) => "end it with `return brain { … }`",
        Some(("patches", _)) => "end it with `return patch(\"guard\", { … })`",
        _ => "end it with `return` and the module's table",
    };
    script.line(usize::MAX).error("the script returns nothing", hint)
}

/// An undefined name is nil, and a nil drops out of a table without a trace.
fn judge_unknown_globals(
    vm: &VmState,
    loading: &mut Loading,
    unknown: Vec<(String, Box<Origin>)>,
) -> Result<(), Diagnostic> {
    for (name, origin) in unknown {
        let Some(Some(script)) = vm.sources.get(&origin.script) else { continue };
        let line = script.line(origin.line);
        let place = script.name_within(&line, &name).unwrap_or(line);
        let message = format!("`{name}` is not defined");
        if vm.sources.contains_key(&format!("recipes/{name}")) {
            return Err(place.error(message, format!("a recipe's name goes in quotes: \"{name}\"")));
        }
        if origin.script.starts_with(PATCHES) && name.to_lowercase().starts_with("inher") {
            return Err(place.error(message, "did you mean `inherited`?"));
        }
        loading.warnings.push(place.warning(message, "so it is nil here"));
    }
    Ok(())
}
