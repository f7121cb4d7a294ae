//! Stops a running script when the meter or the heap says so.

use std::ffi::c_int;

use mlua::ffi;

use super::shared::Shared;
use super::stack::Stack;
use crate::mind::{Failure, FailureKind, Limit};

/// Luau calls this at each call, return and turn of a loop.
pub(super) unsafe extern "C-unwind" fn interrupt(state: *mut ffi::lua_State, collector_state: c_int) {
    // SAFETY: Luau interrupts only scripts and collections, which happen inside `Engine::run`.
    let meter = &unsafe { Shared::running() }.meter;
    if collector_state < 0 && meter.burn(meter.tick.get()) {
        // SAFETY: scripts run only inside protected calls, and any outer `Stack` is waiting on this one.
        unsafe { stop_if_past_a_limit(state) };
    }
}

/// # Safety
/// As for [`Stack::of`].
#[cold]
#[inline(never)]
unsafe fn stop_if_past_a_limit(state: *mut ffi::lua_State) {
    // SAFETY: the caller vouches for the state.
    let mut stack = unsafe { Stack::of(state, 0) };
    if let Err(failure) = stack.check_limits() {
        stack.raise(failure);
    }
}

impl Stack<'_> {
    /// Counts work that a native does. It fails if the call has passed a limit.
    #[inline]
    pub fn charge(&mut self, fuel: u64) -> Result<(), Failure> {
        if self.meter().burn(fuel) { self.check_limits() } else { Ok(()) }
    }

    fn check_limits(&mut self) -> Result<(), Failure> {
        self.trip_if_refused_memory();
        if let Some(failure) = self.meter().tripped() {
            return Err(failure);
        }
        self.collect_if_due();
        self.meter().look(|| self.depth(), self.shared.heap.has_large_blocks())
    }

    #[inline]
    pub(super) fn trip_if_refused_memory(&self) {
        if self.shared.heap.has_refused.take() {
            self.trip_for_memory();
        }
    }

    #[cold]
    pub(super) fn trip_for_memory(&self) {
        let limit = self.meter().limits.script_memory;
        let message = format!("the script ran out of memory (the limit is {limit} bytes)");
        self.meter().trip(Failure::new(FailureKind::Limit(Limit::Memory), message));
    }

    /// Makes a Lua error of `failure`. One that is a limit will be raised again until the call ends.
    #[cold]
    pub(super) fn raise(&mut self, failure: Failure) -> ! {
        if failure.limit().is_some() {
            self.meter().trip(Failure { origin: self.origin(), ..failure.clone() });
        }
        let message = failure.message.clone();
        self.shared.raised.replace(Some(failure));
        self.raise_text(&message)
    }
}
