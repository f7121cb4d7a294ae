use std::collections::HashSet;
use std::sync::Arc;

use super::tallies::Tallies;
use crate::luau::{Loaded, Scripts, Vm};
use crate::pack::Diagnostics;
use crate::program::Program;

/// The program in use, what runs it, and what has become of its entries since it was loaded.
pub(super) struct Minds {
    pub program: Arc<Program>,
    pub scripts: Arc<Scripts>,
    pub vms: Vec<Vm>,
    /// Of the files.
    pub fingerprint: u64,
    pub misplaced: Diagnostics,
    /// By site.
    pub switched_off: Vec<bool>,
    pub tallies: Tallies,
    /// Sites that the inspector has silenced.
    pub muted: Vec<usize>,
    /// The faults that the game has been told of.
    pub reported: HashSet<(usize, Option<usize>)>,
    /// The game is told of only the first.
    pub has_refused_a_spawn: bool,
}

impl Minds {
    pub fn new(Loaded { program, scripts, vms, fingerprint, misplaced, .. }: Loaded) -> Self {
        Self {
            switched_off: vec![false; program.sites.len()],
            tallies: Tallies::new(program.sites.len()),
            muted: Vec::new(),
            reported: HashSet::new(),
            has_refused_a_spawn: false,
            program,
            scripts,
            vms,
            fingerprint,
            misplaced,
        }
    }

    /// What is slow to free.
    pub fn into_loaded(self) -> Loaded {
        let Self { program, scripts, vms, fingerprint, misplaced, .. } = self;
        Loaded { program, scripts, vms, fingerprint, misplaced, printed: Vec::new() }
    }
}
