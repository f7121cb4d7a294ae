//! Calls Lua functions, and gives each error its kind.

use std::ffi::c_int;

use mlua::ffi;

use super::shared::{ErrorSite, Override};
use super::stack::{Peek, Slot, Stack};
use crate::mind::Failure;

/// Luau's own limit is 200 calls through C, so no stack overflows with fewer frames than this.
const LEAST_OVERFLOW_DEPTH: usize = 100;
/// Calls through library functions, such as `gsub` and `sort`, that may be under way at once. Each takes kilobytes of
/// the thread's stack, and a game's threads may have no more than 256 KiB.
const MOST_NESTED_CALLS: usize = 32;
const LONGEST_MESSAGE: usize = 1000;
const TOO_DEEP: &str = "calls are nested too deeply (stack overflow): is a recursion endless?";

unsafe extern "C-unwind" fn note_error_site(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau has just called this as a C function.
    let stack = unsafe { Stack::of(state, ffi::LUA_MINSTACK) };
    let is_scripts_own = matches!(stack.caller_name().as_deref(), Some("error" | "assert"));
    let could_be_overflow = stack.depth() >= LEAST_OVERFLOW_DEPTH && !is_scripts_own;
    stack.shared.last_error.replace(ErrorSite { origin: stack.origin(), could_be_overflow });
    stack.top.min(1)
}

impl Stack<'_> {
    /// Pushes what [`try_call`](Self::try_call) needs to say where a call failed.
    pub fn push_error_handler(&mut self) -> Slot {
        self.reserve(1);
        // SAFETY: there is room, and the handler keeps to the rules of a C function.
        unsafe { ffi::lua_pushcfunction(self.state, note_error_site) };
        self.pushed()
    }

    /// Starts the count of fuel and time for a call that an agent makes.
    #[inline]
    pub fn begin_call(&mut self) {
        self.meter().begin_call();
        self.shared.creation_order.borrow_mut().begin_call();
    }

    /// What has been made so far will be there in every call.
    pub fn finish_loading(&mut self) {
        self.shared.creation_order.borrow_mut().finish_loading();
    }

    /// Calls `function` with the values above it, and leaves all its results in their place. An
    /// error carries on to whoever called this native.
    #[inline]
    pub fn call(&mut self, function: Slot) {
        let nested_calls = &self.shared.nested_calls;
        if nested_calls.get() == MOST_NESTED_CALLS {
            self.raise(Failure::over_limit(TOO_DEEP));
        }
        let _nested = Override::new(nested_calls, nested_calls.get() + 1);
        if self.exists(function) {
            // SAFETY: the function and its arguments exist. Luau makes room for the results.
            self.top = unsafe {
                ffi::lua_call(self.state, self.top - function, ffi::LUA_MULTRET);
                ffi::lua_gettop(self.state)
            };
        }
    }

    /// Calls `function` with the values above it, under the limits, and leaves `results` values in
    /// their place. If it fails, it leaves none.
    #[inline(always)]
    pub fn try_call(&mut self, handler: Slot, function: Slot, results: u8) -> Result<(), Failure> {
        if !(self.exists(handler) && self.exists(function) && handler < function) {
            return Err(Failure::ordinary("there is no function to call"));
        }
        self.reserve(results.into());
        let limited = Override::new(&self.shared.heap.is_limited, true);
        // SAFETY: the handler, the function and its arguments exist, and there is room for the results.
        let status = unsafe { ffi::lua_pcall(self.state, self.top - function, results.into(), handler) };
        drop(limited);
        self.top = if status == ffi::LUA_OK { function - 1 + Slot::from(results) } else { function };
        self.trip_if_refused_memory();
        if status == ffi::LUA_OK && self.meter().tripped().is_none() {
            return Ok(());
        }
        let failure = self.failure(status);
        self.truncate(function - 1);
        Err(failure)
    }

    /// Returns why a call ended with `status`. Its error is on top.
    #[cold]
    fn failure(&self, status: c_int) -> Failure {
        let site = self.shared.last_error.take();
        let raised = self.shared.raised.take();
        if status == ffi::LUA_ERRMEM {
            self.trip_for_memory();
        }
        if let Some(trip) = self.meter().tripped() {
            return Failure { origin: trip.origin.or(site.origin), ..trip };
        }
        let failure = match self.get(self.top) {
            Peek::Text(text) => match raised {
                Some(raised) if raised.message.as_bytes() == text => raised,
                _ if status == ffi::LUA_ERRERR
                    || (site.could_be_overflow && text.ends_with(b"stack overflow")) =>
                {
                    Failure::over_limit(TOO_DEEP)
                }
                _ => Failure::ordinary(String::from_utf8_lossy(&text[..text.len().min(LONGEST_MESSAGE)])),
            },
            other => Failure::ordinary(format!("the script raised {} as its error", other.describe())),
        };
        Failure { origin: site.origin, ..failure }
    }
}
