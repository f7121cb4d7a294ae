//! What `moonsteer check` would warn of, found on another thread after each reload.

use std::thread::JoinHandle;

use crate::pack::{Diagnostic, Diagnostics};
use crate::scene::Stage;
use crate::simulation::Simulation;

#[derive(Default)]
pub(super) struct Warnings {
    /// Of the files that were last checked.
    pub present: Vec<Diagnostic>,
    pub is_stale: bool,
    checking: Option<JoinHandle<Diagnostics>>,
}

impl Warnings {
    /// Starts a check if one is due, and returns any warnings that are new.
    pub fn refresh(&mut self, simulation: &Simulation, stage: Option<&Stage>) -> Vec<String> {
        let mut new = Vec::new();
        if let Some(Ok(found)) = self.checking.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            let found: Vec<_> = found.iter().filter(|fault| fault.is_warning()).cloned().collect();
            let is_new = |it: &&Diagnostic| {
                self.present.iter().all(|old| (old.file(), old.message()) != (it.file(), it.message()))
            };
            new.extend(found.iter().filter(is_new).map(|it| format!("{}: {}", it.file(), it.message())));
            self.present = found;
        }
        if self.checking.is_none() && std::mem::take(&mut self.is_stale) {
            let tags = stage.iter().flat_map(|stage| stage.scene.tags_given()).map(String::from).collect();
            let thread = std::thread::Builder::new().name("moonsteer check".into()).stack_size(8 << 20);
            self.checking = thread.spawn(simulation.checker(tags)).ok();
        }
        new
    }
}
