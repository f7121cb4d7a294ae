use std::sync::Arc;

use super::scripts::Scripts;
use super::start::{Started, start};
use crate::luau::source::{Script, Sources};
use crate::luau::vm::Vm;
use crate::mind::Host;
use crate::pack::{Diagnostic, Diagnostics, Files, Limits, Lineage, Pack, Setting, SourceFile, lineages};
use crate::program::{Catalogue, Program, bind};

/// Parsers recurse as deep as the source nests, and callers' stacks may be small.
const STACK_BYTES: usize = 64 << 20;
/// Each loading thread reserves that stack, so there are few.
const MOST_LOADING_THREADS: usize = 4;

pub(crate) struct Loaded {
    pub program: Arc<Program>,
    pub scripts: Arc<Scripts>,
    /// There is one for each thread. There are none if the scripts are an earlier load's, which has them.
    pub vms: Vec<Vm>,
    /// These settings were laid over the files.
    pub settings: Vec<Setting>,
    pub files: Arc<Files>,
    /// This is a hash of the files that were loaded.
    pub fingerprint: u64,
    /// What files printed as they loaded.
    pub printed: Vec<String>,
    /// These are files that are not used because of where they are.
    pub misplaced: Diagnostics,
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

fn cannot_load(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::in_file("scripts", format!("the scripts could not be loaded: {cause}"))
}

/// Runs `count` copies of `work` side by side, each on a thread with room to parse. Each is told its number.
fn on_deep_stacks<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Result<Vec<T>, Diagnostic> {
    if cfg!(target_family = "wasm") {
        return Ok((0..count).map(work).collect());
    }
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for number in 0..count {
            let (thread, work) = (std::thread::Builder::new().stack_size(STACK_BYTES), &work);
            let spawned = thread.spawn_scoped(scope, move || work(number));
            threads.push(
                spawned.map_err(|error| cannot_load(format_args!("the system refused a thread: {error}")))?,
            );
        }
        threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| cannot_load("a thread panicked")))
            .collect()
    })
}

/// Compiles each script, unless `earlier` has it as it is.
fn compile(files: &Files, earlier: Option<&Scripts>, found: &mut Diagnostics) -> Sources {
    let mut compile = |name: &String, file: &Arc<SourceFile>| {
        let pack = files.script_packs.get(name).copied().unwrap_or_default();
        let known = earlier.and_then(|earlier| earlier.sources.get(name)?.clone());
        known
            .filter(|script| script.file == *file && script.pack == pack)
            .or_else(|| found.keep(Script::compile(name, file, pack)).map(Arc::new))
    };
    files
        .scripts
        .iter()
        .map(|(name, file)| (name.clone(), file.as_ref().and_then(|file| compile(name, file))))
        .collect()
}

impl Loader {
    pub fn read(&self) -> Files {
        Files::read(&self.packs, &self.limits)
    }

    /// Loads `files`. What `earlier` has compiled is not compiled again.
    pub fn load(&self, files: &Arc<Files>, earlier: Option<&Arc<Scripts>>) -> Result<Loaded, Diagnostics> {
        let mut found = Diagnostics::default();
        let (mut loaded, _) = self.load_what_can_be(files, earlier, |_| Vec::new(), &mut found)?;
        if !found.is_empty() {
            // A name that was not found may be in one of these.
            found.append(loaded.misplaced);
            return Err(found);
        }
        if !loaded.vms.is_empty() {
            loaded.vms.extend(self.fresh_vms(&loaded.scripts, self.threads - 1)?);
        }
        Ok(loaded)
    }

    /// Loads with one VM, and notes errors in `found`. `extra` adds behaviours that have no file. It
    /// also returns the scripts' warnings.
    pub fn load_what_can_be(
        &self,
        files: &Arc<Files>,
        earlier: Option<&Arc<Scripts>>,
        extra: impl Fn(&Catalogue) -> Vec<Lineage>,
        found: &mut Diagnostics,
    ) -> Result<(Loaded, Diagnostics), Diagnostic> {
        found.append(files.unreadable.clone());
        let settings = self.settings.clone();
        let mut lineages = lineages(files, &settings, &self.limits, found);
        let (mut vms, mut printed, mut warnings) = (Vec::new(), Vec::new(), Diagnostics::default());
        let scripts = match earlier.filter(|earlier| earlier.are_those_of(files)) {
            Some(unchanged) => unchanged.clone(),
            None => {
                let (sources, started) = self.compile_and_start(files, earlier.map(|earlier| &**earlier))?;
                found.append(started.errors);
                (printed, warnings) = (started.printed, started.warnings);
                let functions = started.vm.functions.len();
                vms.push(started.vm);
                Arc::new(Scripts {
                    sources,
                    catalogue: started.catalogue,
                    functions,
                    misplaced: started.misplaced,
                })
            }
        };
        lineages.extend(extra(&scripts.catalogue));
        let program = Arc::new(bind(&scripts.catalogue, &lineages, found));
        let mut misplaced = files.misplaced.clone();
        misplaced.append(scripts.misplaced.clone());
        let (files, fingerprint) = (files.clone(), files.fingerprint());
        Ok((Loaded { program, scripts, vms, settings, files, fingerprint, printed, misplaced }, warnings))
    }

    fn compile_and_start(
        &self,
        files: &Files,
        earlier: Option<&Scripts>,
    ) -> Result<(Arc<Sources>, Started), Diagnostic> {
        let attempt = |_| {
            let mut errors = Diagnostics::default();
            let sources = Arc::new(compile(files, earlier, &mut errors));
            let started =
                start(&sources, &self.host, &self.limits).map_err(|failure| cannot_load(failure.message))?;
            errors.append(started.errors);
            Ok((sources, Started { errors, ..started }))
        };
        on_deep_stacks(1, attempt)?.remove(0)
    }

    /// Returns a VM that can [trace](Vm::trace).
    pub fn tracing_vm(&self, scripts: &Scripts) -> Option<Vm> {
        let mut host = Host::clone(&self.host);
        host.forbids_native_code = true;
        Self { host: host.into(), ..self.clone() }.fresh_vms(scripts, 1).ok()?.pop()
    }

    /// VMs like the one that `scripts` were read from, as it was when new.
    pub fn fresh_vms(&self, scripts: &Scripts, count: usize) -> Result<Vec<Vm>, Diagnostic> {
        let fresh = |_| match start(&scripts.sources, &self.host, &self.limits) {
            Ok(started) if started.errors.is_empty() && started.vm.functions.len() == scripts.functions => {
                Ok(started.vm)
            }
            Ok(started) => Err(started
                .errors
                .first()
                .cloned()
                .unwrap_or_else(|| cannot_load("they did not load the same way twice"))),
            Err(failure) => Err(cannot_load(failure.message)),
        };
        let threads = count.min(MOST_LOADING_THREADS);
        let shares =
            on_deep_stacks(threads, |first| (first..count).step_by(threads).map(fresh).collect::<Vec<_>>())?;
        shares.into_iter().flatten().collect()
    }
}
