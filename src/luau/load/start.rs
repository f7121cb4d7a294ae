//! Starts one VM: makes the sandbox, runs every script, and reads what they define.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::isolation::freeze_deeply;
use super::modules;
use super::reader::Reader;
use crate::luau::ffi::{Engine, Stack};
use crate::luau::linker::Linker;
use crate::luau::runner::KeptFunction;
use crate::luau::source::Sources;
use crate::luau::views::Views;
use crate::luau::vm::Vm;
use crate::luau::vm_state::{Constructor, Loading, VmState};
use crate::luau::{api, sandbox};
use crate::mind::{Failure, Host, Limit};
use crate::pack::{Diagnostics, Limits, PATCHES};
use crate::program::Catalogue;

/// All the files together may use this many times the fuel of one.
const FILES_OF_FUEL: u64 = 100;

pub(super) struct Started {
    pub vm: Vm,
    pub catalogue: Catalogue,
    /// What files printed as they loaded.
    pub printed: Vec<String>,
    pub errors: Diagnostics,
    /// `check` reports these.
    pub warnings: Diagnostics,
    /// Recipes and brains that nothing can use where they are.
    pub misplaced: Diagnostics,
}

pub(super) fn start(sources: &Arc<Sources>, host: &Arc<Host>, limits: &Limits) -> Result<Started, Failure> {
    let mut engine = Engine::new(limits, !host.forbids_native_code)?;
    let mut state = engine.run(|stack| furnish(stack, sources, host))??;
    let (loading, catalogue, mut functions, misplaced) = engine.run(|stack| {
        run_scripts(stack, &mut state);
        let mut loading = state.loading.take().unwrap_or_default();
        let (catalogue, functions) = read(stack, &state, &mut loading, host);
        let misplaced = misplaced(&state, &loading);
        finish(stack, &mut loading);
        (loading, catalogue, functions, misplaced)
    })?;
    let library =
        engine.run(|stack| KeptFunction::compile_all(&mut functions, Linker::new(stack, sources)))?;
    let Loading { printed, errors, warnings, .. } = loading;
    let vm = Vm { engine, state, functions, library, host: host.clone() };
    Ok(Started { vm, catalogue, printed, errors, warnings, misplaced })
}

fn furnish(stack: &mut Stack, sources: &Arc<Sources>, host: &Host) -> Result<VmState, Failure> {
    let natives = api::push_prelude_natives(stack);
    sandbox::prepare(stack, natives)?;
    let templates = api::install(stack, host);
    let on_unknown_global = modules::install(stack);
    sandbox::seal(stack, &on_unknown_global);
    Ok(VmState {
        sources: sources.clone(),
        modules: BTreeMap::new(),
        loading: Some(Loading::default()),
        views: Views::new(stack, templates),
        unknown_global: None,
        call_number: 0,
        tracer: None,
    })
}

fn run_scripts(stack: &mut Stack, state: &mut VmState) {
    let most_fuel = stack.meter().limits.fuel.saturating_mul(FILES_OF_FUEL);
    let mut fuel = 0u64;
    for (name, script) in state.sources.clone().iter() {
        let Some(script) = script.as_ref().filter(|_| !state.modules.contains_key(name)) else { continue };
        modules::run_once(stack, state, name);
        fuel = fuel.saturating_add(stack.meter().used());
        if let Some(loading) = &mut state.loading
            && fuel > most_fuel
        {
            let message =
                format!("the scripts together ran out of fuel as they loaded (the limit is {most_fuel})");
            return loading.errors.push(script.line(1).error(message, ""));
        }
        // Those that follow would only be blamed for the same thing.
        if stack.meter().tripped().is_some_and(|trip| trip.limit() != Some(Limit::Counted)) {
            return;
        }
    }
}

fn read(
    stack: &mut Stack,
    state: &VmState,
    loading: &mut Loading,
    host: &Host,
) -> (Catalogue, Vec<KeptFunction>) {
    let sources = &state.sources;
    let mut reader = Reader {
        stack,
        sources,
        modules: &state.modules,
        loading,
        patches: Default::default(),
        brains: Default::default(),
        open_brains: Vec::new(),
        catalogue: Catalogue::default(),
        functions: Vec::new(),
        entries: 0,
        inherited: None,
    };
    reader.read_catalogue(host);
    (reader.catalogue, reader.functions)
}

fn misplaced(state: &VmState, loading: &Loading) -> Diagnostics {
    let mut warnings = Diagnostics::default();
    for (name, module) in &state.modules {
        let made = module.as_ref().and_then(|module| loading.constructed.get(&module.address));
        let (kind, folder) = (made.map(|made| made.constructor), name.split_inclusive('/').next());
        let Some(Some(script)) =
            state.sources.get(name).filter(|_| module.is_some() && !loading.required.contains(name))
        else {
            continue;
        };
        let wanted = match kind {
            _ if matches!(folder, Some("recipes/" | "brains/")) => continue,
            Some(Constructor::Patch) if folder == Some(PATCHES) => continue,
            Some(Constructor::Patch) => PATCHES,
            Some(Constructor::Recipe) => "recipes/",
            Some(Constructor::Brain) => "brains/",
            _ if folder == Some(PATCHES) => {
                let (message, hint) =
                    ("this is no patch, so it changes nothing", "write `return patch(\"guard\", { … })`");
                warnings.push(script.last_return().warning(message, hint));
                continue;
            }
            _ => continue,
        };
        let message = format!(
            "this {} is in the wrong folder, so nothing can use it",
            kind.map_or("", Constructor::name)
        );
        warnings.push(script.last_return().warning(message, format!("move it to `scripts/{wanted}`")));
    }
    warnings
}

/// Freezes the definitions that no module has returned, such as a copy of a brain whose functions are borrowed.
fn finish(stack: &mut Stack, loading: &mut Loading) {
    let definitions: Vec<_> = loading.constructed.drain().map(|(_, made)| made.table).collect();
    for table in &definitions {
        let table = stack.push(table);
        freeze_deeply(stack, table, loading);
        stack.pop();
    }
    definitions.into_iter().for_each(|table| stack.release(table));
    stack.finish_loading();
    stack.collect_if_due();
}
