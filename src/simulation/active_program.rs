use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::step::tallies::Tallies;
use crate::luau::{Loaded, Scripts, Vm};
use crate::pack::{Diagnostics, Files};
use crate::program::Program;

/// The sites that have passed a limit, in a form that outlives a program.
#[derive(Clone)]
pub(super) struct SwitchedOff {
    /// This is a hash of the files, as an edit switches everything on again.
    pub fingerprint: u64,
    pub keys: Vec<String>,
}

/// The program in use, what runs it, and what has become of its entries since it was loaded.
pub(super) struct ActiveProgram {
    pub program: Arc<Program>,
    pub scripts: Arc<Scripts>,
    /// The lock only lets other threads share the simulation. A step has it to itself.
    pub vms: Mutex<Vec<Vm>>,
    /// It is made when lines are first traced.
    pub tracing_vm: Mutex<Option<Vm>>,
    pub files: Arc<Files>,
    /// This is a hash of the files that were loaded.
    pub fingerprint: u64,
    pub misplaced: Diagnostics,
    /// There is one for each site.
    pub switched_off: Vec<bool>,
    pub tallies: Tallies,
    /// These are sites that the inspector has silenced.
    pub muted: Vec<usize>,
    /// The faults that the game has been told of.
    pub reported: HashSet<(usize, Option<usize>)>,
    /// The game is told of only the first.
    pub has_refused_a_spawn: bool,
}

impl ActiveProgram {
    pub fn new(Loaded { program, scripts, vms, files, fingerprint, misplaced, .. }: Loaded) -> Self {
        Self {
            switched_off: vec![false; program.sites.len()],
            tallies: Tallies::new(program.sites.len()),
            muted: Vec::new(),
            reported: HashSet::new(),
            has_refused_a_spawn: false,
            program,
            scripts,
            vms: vms.into(),
            tracing_vm: Mutex::default(),
            files,
            fingerprint,
            misplaced,
        }
    }

    pub fn note_switched_off(&self) -> Option<SwitchedOff> {
        let sites = self.program.sites.iter().zip(&self.switched_off).filter(|(_, is_off)| **is_off);
        let keys: Vec<_> = sites.map(|(site, _)| site.key.clone()).collect();
        (!keys.is_empty()).then_some(SwitchedOff { fingerprint: self.fingerprint, keys })
    }

    /// Switches off those that were `noted`, and no others.
    pub fn recall_switched_off(&mut self, noted: Option<&SwitchedOff>) {
        self.switched_off.fill(false);
        if let Some(noted) = noted.filter(|noted| noted.fingerprint == self.fingerprint) {
            let keys: HashSet<_> = noted.keys.iter().collect();
            self.switched_off = self.program.sites.iter().map(|site| keys.contains(&site.key)).collect();
        }
    }

    /// Returns what is slow to free.
    pub fn into_loaded(self) -> Loaded {
        let Self { program, scripts, vms, files, fingerprint, misplaced, .. } = self;
        Loaded {
            program,
            scripts,
            vms: vms.into_inner(),
            settings: Vec::new(),
            files,
            fingerprint,
            misplaced,
            printed: Vec::new(),
        }
    }
}
