//! From files to a program and its VMs, whole or not at all.

use std::sync::Arc;

use super::bind::bind;
use super::failure::Scripts;
use super::host::Host;
use super::{Program, Vm, lint, trial};
use crate::pack::{Diagnostic, Diagnostics, Files, Limits, Lineage, Pack, Setting, lineages};

/// Luau's compiler recurses as deep as the source nests, and callers' stacks may be small.
const STACK_BYTES: usize = 64 << 20;

pub(crate) struct Loaded {
    pub program: Arc<Program>,
    pub vms: Vec<Vm>,
    /// What files printed as they loaded.
    pub printed: Vec<String>,
}

/// All that a load needs besides the files.
#[derive(Clone)]
pub(crate) struct Loader {
    pub packs: Vec<Pack>,
    pub settings: Vec<Setting>,
    pub host: Arc<Host>,
    pub limits: Limits,
    pub threads: usize,
}

fn internal(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::in_file("scripts", format!("the scripts could not be loaded: {error}"))
}

/// Runs `count` copies of `work` side by side, each with room to compile.
fn on_deep_stacks<T: Send>(count: usize, work: impl Fn() -> T + Sync) -> Result<Vec<T>, Diagnostic> {
    std::thread::scope(|scope| {
        let spawn = |_| {
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work).map_err(internal)
        };
        let threads = (0..count).map(spawn).collect::<Result<Vec<_>, _>>()?;
        threads.into_iter().map(|thread| thread.join().map_err(|_| internal("a thread panicked"))).collect()
    })
}

impl Loader {
    pub fn read(&self) -> Files {
        Files::read(&self.packs, &self.limits)
    }

    /// Loads all that it can, noting the rest in `found`.
    fn first(
        &self,
        files: &Files,
        more: impl Fn(&super::definitions::Catalogue) -> Vec<Lineage>,
        found: &mut Diagnostics,
    ) -> Option<(Program, Vm)> {
        found.append(files.unreadable.clone());
        let mut lineages = lineages(files, &self.settings, &self.limits, found);
        let scripts: Scripts =
            files.scripts.iter().filter_map(|(name, file)| Some((name.clone(), file.clone()?))).collect();
        let loaded = Vm::load(&scripts, &self.host, &self.limits, found).map_err(internal);
        let (mut vm, mut catalogue) = found.keep(loaded)?;
        for (name, _) in files.scripts.iter().filter(|(_, file)| file.is_none()) {
            catalogue.recipes.extend(name.strip_prefix("recipes/").map(|name| (name.into(), None)));
            catalogue.brains.extend(name.strip_prefix("brains/").map(|name| (name.into(), None)));
        }
        lineages.extend(more(&catalogue));
        let (host, functions) = (self.host.clone(), vm.functions.len());
        let program = Program {
            scripts,
            host,
            functions,
            fingerprint: files.fingerprint(),
            ..bind(catalogue, &lineages, found)
        };
        found.keep(vm.install(&program).map_err(internal))?;
        Some((program, vm))
    }

    pub fn load(&self, files: &Files) -> Result<Loaded, Diagnostics> {
        let attempt = || {
            let mut found = Diagnostics::default();
            (self.first(files, |_| Vec::new(), &mut found), found)
        };
        let Some((Some((program, mut vm)), found)) =
            on_deep_stacks(1, attempt)?.pop().filter(|(first, _)| first.is_some())
        else {
            return Err(internal(format!(
                "they need more than the limit of {} bytes",
                self.limits.script_memory
            ))
            .into());
        };
        let program = Arc::new(found.or(program)?);
        let printed = std::mem::take(&mut vm.printed);
        let mut vms = self.fresh_vms(&program, self.threads - 1)?;
        vms.push(vm);
        Ok(Loaded { program, vms, printed })
    }

    pub fn fresh_vms(&self, program: &Arc<Program>, count: usize) -> Result<Vec<Vm>, Diagnostic> {
        let vms: Option<_> =
            on_deep_stacks(count, || Vm::fresh(program, &self.limits))?.into_iter().collect();
        vms.ok_or_else(|| internal("they did not load the same way twice"))
    }

    /// Every error and warning that can be found without a scene.
    pub fn check(&self) -> Diagnostics {
        let check = || {
            let (files, mut found) = (self.read(), Diagnostics::default());
            if let Some((program, mut vm)) = self.first(&files, trial::stand_ins, &mut found) {
                vm.modules.warnings.take().into_iter().for_each(|warning| found.push(warning));
                let state = lint::ModuleState::of(&vm);
                trial::run(&program, &mut vm, &mut found);
                state.warn_of_changes(&vm, &mut found);
                lint::warn_of_idle_entries(&program, &mut found);
            }
            found
        };
        on_deep_stacks(1, check).map_or_else(Into::into, |mut found| found.pop().unwrap_or_default())
    }
}
