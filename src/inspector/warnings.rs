//! What `moonsteer check` would warn of, found after each reload, on another thread if there can be one.

use std::thread::JoinHandle;

use crate::pack::{Diagnostic, Diagnostics};
use crate::scene::Stage;
use crate::simulation::Simulation;

#[derive(Default)]
pub(super) struct Warnings {
    /// These were found in the files that were last checked.
    pub present: Vec<Diagnostic>,
    pub is_stale: bool,
    checking: Option<JoinHandle<Diagnostics>>,
}

impl Drop for Warnings {
    /// It waits, so that nothing runs once the simulation has gone.
    fn drop(&mut self) {
        self.checking.take().map(JoinHandle::join);
    }
}

impl Warnings {
    /// Starts a check if one is due, and returns any warnings that are new.
    pub fn refresh(&mut self, simulation: &Simulation, stage: Option<&Stage>) -> Vec<String> {
        let mut found = self.checking.take_if(|it| it.is_finished()).and_then(|thread| thread.join().ok());
        if self.checking.is_none() && std::mem::take(&mut self.is_stale) {
            let tags = stage.iter().flat_map(|stage| stage.scene.tags_given()).map(String::from).collect();
            let check = simulation.checker(tags);
            if cfg!(target_family = "wasm") {
                found = Some(check());
            } else {
                let thread = std::thread::Builder::new().name("moonsteer check".into()).stack_size(8 << 20);
                self.checking = thread.spawn(check).ok();
            }
        }
        found.map_or(Vec::new(), |found| self.take_in(&found))
    }

    fn take_in(&mut self, found: &Diagnostics) -> Vec<String> {
        let warnings = found.iter().filter(|fault| fault.is_warning()).cloned().collect();
        let old = std::mem::replace(&mut self.present, warnings);
        let is_new =
            |it: &&Diagnostic| old.iter().all(|old| (old.file(), old.message()) != (it.file(), it.message()));
        self.present.iter().filter(is_new).map(|it| format!("{}: {}", it.file(), it.message())).collect()
    }
}
