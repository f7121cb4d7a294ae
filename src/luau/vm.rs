use std::sync::Arc;

use super::ffi::{Engine, Stack};
use super::runner::{KeptFunction, VmRunner};
use super::vm_state::VmState;
use crate::compile::{Hindrance, Library};
use crate::mind::{Caller, Host, RanLine, Turn};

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

    /// Returns the lines that run in `work`. The VM is slow from then on, and must have no machine code.
    pub fn trace(&mut self, work: impl FnOnce(&mut Self)) -> Vec<RanLine> {
        fn look(stack: &mut Stack) {
            stack.borrow(|stack, VmState { tracer, sources, views, .. }: &mut VmState, turn| {
                tracer.as_mut()?.look(stack, sources, views, turn?)
            });
        }
        self.engine.run(|stack| stack.observe_steps(look)).ok();
        self.state.tracer = Some(Box::default());
        work(self);
        let mut lines = self.state.tracer.take().unwrap_or_default().lines;
        // Luau lays the jump or the return that closes a block at its `end`.
        let is_end = |line: &RanLine| {
            line.place.text().split(|it: char| !it.is_alphanumeric() && it != '_').next() == Some("end")
        };
        lines.retain(|line| !line.values.is_empty() || !is_end(line));
        lines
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
