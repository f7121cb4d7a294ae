//! Calls scripts' functions for a mind: pushes the arguments, and reads what comes back.

use super::api::Call;
use super::ffi::{Kept, Peek, Slot, Stack};
use super::vm_state::VmState;
use crate::mind::{Desire, Failure, FailureKind, Reply, Request, Runner, Turn};
use crate::pack::suggestion;
use crate::program::{Code, Hook};

const HANDLER: Slot = 1;
/// Where the function goes, and then its first result.
const RESULT: Slot = 2;

/// One of the functions that scripts define.
pub(super) struct KeptFunction {
    function: Kept,
    /// It has only `me` and `p`, or less, so there is no need to make any other argument.
    is_short: bool,
}

impl KeptFunction {
    pub fn at(stack: &mut Stack, slot: Slot) -> Self {
        Self { function: stack.keep(slot), is_short: stack.arity(slot).is_some_and(|arity| arity <= 2) }
    }
}

/// A VM, for the length of one batch.
pub(crate) struct VmRunner<'a, 's> {
    stack: &'a mut Stack<'s>,
    vm: &'a mut VmState,
    functions: &'a [KeptFunction],
}

impl<'a, 's> VmRunner<'a, 's> {
    /// `stack` must be empty.
    pub(super) fn new(stack: &'a mut Stack<'s>, vm: &'a mut VmState, functions: &'a [KeptFunction]) -> Self {
        stack.push_error_handler();
        Self { stack, vm, functions }
    }
}

impl Runner for VmRunner<'_, '_> {
    #[inline(always)]
    fn call(&mut self, turn: &mut Turn, hook: &Hook, request: Request) -> Result<Reply, Failure> {
        let Code::Script(function) = hook.function.code else { return Ok(Reply::Nothing) };
        let mut call = Call { stack: self.stack, vm: self.vm, turn };
        call.stack.truncate(HANDLER);
        call.stack.begin_call();
        call.vm.call_number += 1;
        call.vm.unknown_global = None;
        call.vm.views.show_me(call.stack, call.turn);
        let KeptFunction { function, is_short } = &self.functions[function];
        call.stack.push(function);
        call.stack.push(&call.vm.views.me);
        call.vm.views.push_params(call.stack, call.turn, hook.params);
        if !is_short {
            push_other_arguments(&mut call, request);
        }

        let called = call.stack.lend(call.vm, Some(call.turn), |stack| stack.try_call(HANDLER, RESULT, 2));
        call.turn.charge(call.stack.meter().used() as usize);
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
        Request::Desire(focus) => {
            call.push_focus(focus);
            call.stack.push(&call.vm.views.records.own);
        }
        Request::Handle(message) => {
            call.push_value(message.value.as_ref());
            call.push_value(message.sender.map(Into::into).as_ref());
        }
        Request::Target | Request::Think | Request::Effect => {}
    }
}

#[inline(always)]
fn read_reply(call: &mut Call, request: Request) -> Result<Reply, Failure> {
    match request {
        Request::Desire(_) => read_desire(call),
        Request::Target => call.focus_at(RESULT).map(Reply::Target),
        Request::Think | Request::Handle(_) => read_state(call),
        Request::Effect if named_role(call).is_some() => {
            Err(Failure::ordinary("`enter` and `exit` cannot change the state; return it from `think`"))
        }
        Request::Effect => Ok(Reply::Nothing),
    }
}

#[inline(always)]
fn read_desire(call: &Call) -> Result<Reply, Failure> {
    let velocity = match call.stack.vector(RESULT) {
        Some(velocity) if velocity.is_finite() => velocity,
        None if call.stack.is_nil(RESULT) => return Ok(Reply::Nothing),
        _ => {
            let found = call.stack.get(RESULT).describe();
            return Err(Failure::ordinary(format!(
                "`desire` must return a finite vector or nil, not {found}"
            )));
        }
    };
    let urgency = match call.stack.get(RESULT + 1) {
        Peek::Nil => 1.0,
        Peek::Number(urgency) if !urgency.is_nan() => urgency as f32,
        _ => return Err(call.wrong(RESULT + 1, "the urgency that `desire` returns", "a number")),
    };
    Ok(Reply::Desire(Desire { velocity, urgency }))
}

fn named_role(call: &Call) -> Option<u32> {
    call.turn.world.program.role_named(call.turn.agent().behaviour, call.stack.bytes(RESULT)?)
}

fn read_state(call: &Call) -> Result<Reply, Failure> {
    match call.stack.get(RESULT) {
        // `return hungry and "eat"` gives false.
        Peek::Nil | Peek::Boolean(false) => Ok(Reply::Nothing),
        Peek::Text(_) => named_role(call).map(Reply::State).ok_or_else(|| {
            let name = call.quoted(RESULT);
            let hint = suggestion(&name, call.turn.world.program.states(call.turn.agent().behaviour));
            Failure::new(
                FailureKind::UnknownState(name.as_str().into()),
                format!("there is no state `{name}`; {hint}"),
            )
        }),
        other => {
            let found = other.describe();
            Err(Failure::ordinary(format!("this must return a state's name or nothing, not {found}")))
        }
    }
}
