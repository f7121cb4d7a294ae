//! Other numbers for the files that are in use.

use std::sync::Arc;

use crate::luau::{Loaded, Loader, Vm};
use crate::pack::{Diagnostics, Files, Setting, lineages};
use crate::program::{Program, rebind};
use crate::simulation::program_mapping::ProgramMapping;
use crate::simulation::{Error, Simulation};

impl Simulation {
    /// Lays one value, written in RON, over every pack, as [`Builder::set`](crate::Builder::set) does. Agents
    /// have it at once. It reads no file, compiles no script, and switches none on again.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), Error> {
        let others = self.loader.settings.iter().filter(|setting| setting.path != path).cloned();
        let settings = others.chain([Setting { path: path.into(), value: value.into() }]).collect();
        Ok(self.retune(settings, self.overlay.clone())?)
    }

    /// Replaces the game's settings, and the inspector's over them.
    pub(crate) fn retune(
        &mut self,
        settings: Vec<Setting>,
        overlay: Vec<Setting>,
    ) -> Result<(), Diagnostics> {
        let Loaded { program, .. } = self.bind([&settings[..], &overlay].concat())?;
        let old = self.active.program.clone();
        let has_same_sites = program.sites.iter().map(|it| &it.key).eq(old.sites.iter().map(|it| &it.key));
        match ProgramMapping::new(&old, &program, &self.state).ok().filter(|_| has_same_sites) {
            Some(mapping) => {
                mapping.apply(&mut self.state);
                self.active.vms.get_mut().iter_mut().for_each(Vm::forget_params);
                self.active.program = program;
            }
            // Some behaviour has another script.
            None => self.install(self.bind(settings.clone())?)?,
        }
        self.reloader.iter().for_each(|reloader| reloader.retune(settings.clone()));
        (self.loader.settings, self.overlay) = (settings, overlay);
        self.record_packs(&self.all_settings(), false);
        Ok(())
    }

    pub(crate) fn overlay(&self) -> &[Setting] {
        &self.overlay
    }

    /// Returns the parts of the overlay that reloads have dropped since this was last asked, each with the reason.
    pub(crate) fn take_misfits(&mut self) -> Vec<(Setting, String)> {
        std::mem::take(&mut self.misfits)
    }

    fn bind(&self, settings: Vec<Setting>) -> Result<Loaded, Diagnostics> {
        Loader { settings, ..self.loader.clone() }.load(&self.active.files, Some(&self.active.scripts))
    }

    /// Returns what the files in use come to with no settings.
    pub(crate) fn bare_program(&self) -> Arc<Program> {
        let has_settings = !(self.loader.settings.is_empty() && self.overlay.is_empty());
        let bare = has_settings.then(|| self.bind(Vec::new()).ok()).flatten();
        bare.map_or_else(|| self.active.program.clone(), |loaded| loaded.program)
    }

    /// Returns the program with some more `numbers` set. It goes over only the behaviours that those reach.
    pub(crate) fn program_with(&self, numbers: &[Setting]) -> Result<Arc<Program>, Diagnostics> {
        let (program, all) = (&self.active.program, [&self.loader.settings[..], numbers].concat());
        let is_set = |name: &String| numbers.iter().any(|setting| setting.parts().0 == name);
        if numbers.iter().any(|setting| program.behaviour_named(setting.parts().0).is_none()) {
            return Ok(self.bind(all)?.program);
        }
        let reached = program.behaviours.iter().filter(|behaviour| behaviour.ancestry.iter().any(is_set));
        let layers = |name: &String| Some((name.clone(), self.active.files.behaviours.get(name)?.clone()));
        let files = Files {
            behaviours: reached.flat_map(|it| &it.ancestry).filter_map(layers).collect(),
            ..Files::default()
        };
        let needed: Vec<_> =
            all.into_iter().filter(|it| files.behaviours.contains_key(it.parts().0)).collect();
        let mut found = Diagnostics::default();
        let lineages = lineages(&files, &needed, &self.loader.limits, &mut found);
        let program = rebind(program, &lineages, &mut found);
        found.or(Arc::new(program))
    }

    /// Runs a program that is of the same scripts, with nothing switched off or reported. Agents are dropped.
    pub(crate) fn run_program(&mut self, program: Arc<Program>) -> Result<(), Diagnostics> {
        self.state.agents = Default::default();
        let (scripts, files, fingerprint) =
            (self.active.scripts.clone(), self.active.files.clone(), self.active.fingerprint);
        let (vms, settings, printed, misplaced) = Default::default();
        self.install(Loaded { program, scripts, vms, settings, files, fingerprint, printed, misplaced })
    }

    /// Returns the packs as they are on disk now.
    pub(crate) fn read_packs(&self) -> Files {
        self.loader.read()
    }

    pub(crate) fn files_in_use(&self) -> &Files {
        &self.active.files
    }

    /// Returns whether `files` would load by themselves, with no settings.
    pub(crate) fn check_files(&self, files: Files) -> Result<(), Diagnostics> {
        let loader = Loader { settings: Vec::new(), threads: 1, ..self.loader.clone() };
        loader.load(&Arc::new(files), Some(&self.active.scripts)).map(drop)
    }
}
