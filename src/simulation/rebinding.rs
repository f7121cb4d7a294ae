//! What the packs would come to with other numbers, for those that try many or save some.

use std::sync::Arc;

use super::Simulation;
use crate::luau::{Loaded, Loader};
use crate::pack::{Diagnostics, Files, Setting};
use crate::program::Program;

impl Simulation {
    /// The program that the files in use give, with `overlay` over the game's settings.
    pub(crate) fn bind_with(&self, overlay: Vec<Setting>) -> Result<Arc<Program>, Diagnostics> {
        let loader = Loader { overlay, ..self.loader.clone() };
        Ok(loader.load(&self.minds.files, Some(&self.minds.scripts))?.program)
    }

    /// Runs a program that is of the same scripts, with nothing switched off or reported. Agents are dropped.
    pub(crate) fn run_program(&mut self, program: Arc<Program>) -> Result<(), Diagnostics> {
        self.state.agents = Default::default();
        let (scripts, files, fingerprint) =
            (self.minds.scripts.clone(), self.minds.files.clone(), self.minds.fingerprint);
        let (vms, settings, printed, misplaced) = Default::default();
        self.install(Loaded { program, scripts, vms, settings, files, fingerprint, printed, misplaced })
    }

    /// The packs as they are on disk now.
    pub(crate) fn read_packs(&self) -> Files {
        self.loader.read()
    }

    /// Whether `files` would load by themselves, with no settings.
    pub(crate) fn check_files(&self, files: Files) -> Result<(), Diagnostics> {
        let loader = Loader { settings: Vec::new(), overlay: Vec::new(), threads: 1, ..self.loader.clone() };
        loader.load(&Arc::new(files), Some(&self.minds.scripts)).map(drop)
    }
}
