use std::sync::Arc;

use super::ffi::Engine;
use super::runner::{KeptFunction, VmRunner};
use super::vm_state::VmState;
use crate::compile::{Hindrance, Library};
use crate::mind::{Caller, Host, Turn};

/// This is one thread's copy of the scripts. It holds nothing of the simulation between batches.
pub(crate) struct Vm {
    pub(super) engine: Engine,
    pub(super) state: VmState,
    /// These are indexed by the numbers that the catalogue gives them.
    pub(super) functions: Vec<KeptFunction>,
    pub(super) library: Library,
    pub(super) host: Arc<Host>,
}

impl Vm {
    /// Call it when the program changes and the scripts do not.
    pub fn forget_params(&mut self) {
        self.state.views.params.forget();
    }

    /// Returns whether the catalogue's function of this number is compiled. `None` if it is no script's.
    pub fn compiled(&self, function: usize) -> Option<&Result<usize, Hindrance>> {
        self.functions.get(function)?.compiled.as_ref()
    }

    /// Starts afresh the count of the time that slow calls take together.
    pub fn begin_pass(&self) {
        self.engine.meter().begin_pass();
    }

    /// Runs one batch.
    pub fn run(&mut self, turn: &mut Turn, batch: impl FnOnce(&mut Caller<VmRunner>)) {
        let Self { engine, state, functions, library, host } = self;
        let ran = engine.run(|stack| {
            stack.collect_if_due();
            stack.meter().restart_clock();
            state.views.begin_batch(stack, turn.world);
            batch(&mut Caller { turn, scripts: &mut VmRunner::new(stack, state, functions, library), host });
        });
        if let Err(failure) = ran {
            turn.abandon(failure);
        }
    }
}
