//! Calls scripts' functions for a mind: pushes the arguments, and reads what comes back.

use super::api::Call;
use super::ffi::{Kept, Slot, Stack};
use super::linker::Linker;
use super::replies::{RESULT, read_reply};
use super::vm_state::VmState;
use crate::compile::{Batch, Hindrance, Library, call_together, hindrance};
use crate::lanes::Mask;
use crate::mind::{Answer, Failure, Group, Reply, Request, Runner, Turn};
use crate::program::{Code, Hook};

const HANDLER: Slot = 1;

/// This is one of the functions that scripts define.
pub(super) struct KeptFunction {
    function: Kept,
    /// It has only `me` and `p`, or less, so there is no need to make any other argument.
    is_short: bool,
    /// Its place in the library, or why it runs only in the VM. `None` if it is no script's function.
    pub compiled: Option<Result<usize, Hindrance>>,
}

impl KeptFunction {
    pub fn at(stack: &mut Stack, slot: Slot) -> Self {
        let is_short = stack.arity(slot).is_some_and(|arity| arity <= 2);
        Self { function: stack.keep(slot), is_short, compiled: None }
    }

    /// Compiles those that can be, once the scripts have loaded.
    pub fn compile_all(functions: &mut [Self], mut linker: Linker) -> Library {
        let indices: Vec<_> = functions.iter().map(|kept| linker.link(&kept.function)).collect();
        let library = linker.into_library();
        for (kept, index) in functions.iter_mut().zip(indices) {
            kept.compiled = index.map(|index| hindrance(&library, index).map_or(Ok(index), Err));
        }
        library
    }
}

/// A VM, for the length of one batch.
pub(crate) struct VmRunner<'a, 's> {
    stack: &'a mut Stack<'s>,
    vm: &'a mut VmState,
    functions: &'a [KeptFunction],
    library: &'a Library,
    batch: Batch,
}

impl<'a, 's> VmRunner<'a, 's> {
    /// `stack` must be empty.
    pub(super) fn new(
        stack: &'a mut Stack<'s>,
        vm: &'a mut VmState,
        functions: &'a [KeptFunction],
        library: &'a Library,
    ) -> Self {
        stack.push_error_handler();
        Self { stack, vm, functions, library, batch: Batch::default() }
    }

    /// Returns its place in the library.
    #[inline]
    fn compiled(&self, hook: &Hook) -> Option<usize> {
        let Code::Script(function) = hook.function.code else { return None };
        self.functions[function].compiled.as_ref()?.as_ref().ok().copied()
    }
}

impl Runner for VmRunner<'_, '_> {
    #[inline]
    fn is_compiled(&self, hook: &Hook) -> bool {
        self.compiled(hook).is_some()
    }

    fn call_together(
        &mut self,
        turn: &mut Turn,
        hook: &Hook,
        group: Group,
        answer: impl FnMut(Answer),
    ) -> Mask {
        let Some(function) = self.compiled(hook) else { return Mask::NONE };
        call_together((self.library, function), &mut self.batch, turn, hook, group, answer)
    }

    #[inline(always)]
    fn call(&mut self, turn: &mut Turn, hook: &Hook, request: Request) -> Result<Reply, Failure> {
        let Code::Script(function) = hook.function.code else { return Ok(Reply::Nothing) };
        let mut call = Call { stack: self.stack, vm: self.vm, turn };
        call.stack.truncate(HANDLER);
        call.stack.begin_call();
        call.vm.call_number += 1;
        call.vm.unknown_global = None;
        call.vm.views.show_me(call.stack, call.turn);
        let KeptFunction { function, is_short, .. } = &self.functions[function];
        call.stack.push(function);
        call.stack.push(&call.vm.views.me);
        call.vm.views.params.push(call.stack, call.turn, call.turn.param_table());
        if !is_short {
            push_other_arguments(&mut call, request);
        }

        let results = if let Request::Claim(_) = request { 3 } else { 2 };
        let called =
            call.stack.lend(call.vm, Some(call.turn), |stack| stack.try_call(HANDLER, RESULT, results));
        call.turn.charge(call.stack.meter().used() as usize);
        if let Some(tracer) = &mut call.vm.tracer {
            tracer.end_call(call.stack, &call.vm.views, call.turn, called.is_ok().then_some(RESULT));
        }
        match called {
            Ok(()) => read_reply(&mut call, request),
            Err(mut failure) => {
                if let Some(origin) = &mut failure.origin {
                    origin.unknown_global = call.vm.unknown_global.take();
                }
                Err(failure)
            }
        }
    }
}

#[inline(always)]
fn push_other_arguments(call: &mut Call, request: Request) {
    match request {
        Request::Desire => {
            call.push_scalar(call.turn.focus().into());
            call.stack.push(&call.vm.views.records.own);
        }
        Request::Handle(message) => {
            call.push_value(message.value.as_ref());
            call.push_value(message.sender.map(Into::into).as_ref());
        }
        Request::Exit { has_finished } => _ = call.stack.push(has_finished),
        _ => {}
    }
}
