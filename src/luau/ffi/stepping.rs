//! Has Luau report each instruction before it runs, and reads the locals of the running function.

use std::ffi::CStr;

use mlua::ffi;

use super::shared::Shared;
use super::stack::{Slot, Stack};

unsafe extern "C-unwind" fn before_instruction(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Luau steps only through scripts, which run inside a protected call of `Engine::run`.
    let (shared, mut stack) = unsafe { (Shared::running(), Stack::of(state, 0)) };
    let top = stack.top();
    if let Some(observer) = shared.step_observer.get().and_then(|it| it.downcast_ref::<fn(&mut Stack)>()) {
        observer(&mut stack);
    }
    stack.truncate(top);
}

impl Stack<'_> {
    /// Calls `observer` before each instruction from now on. Machine code would not, so the engine must make none.
    pub fn observe_steps(&mut self, observer: fn(&mut Stack)) {
        self.shared.step_observer.set(Box::new(observer)).ok();
        // SAFETY: both only set a field of the state, and the callback keeps to the rules of a hook.
        unsafe {
            (*ffi::lua_callbacks(self.state)).debugstep = Some(before_instruction);
            ffi::lua_singlestep(self.state, 1);
        }
    }

    /// Pushes a local of the running function, counted from 1, and gives its name and slot.
    pub fn push_local(&mut self, number: u8) -> Option<(String, Slot)> {
        self.reserve(1);
        // SAFETY: there is room, and a value is pushed only if a name is returned. The function keeps that alive.
        let name = unsafe {
            let name = ffi::lua_getlocal(self.state, 0, number.into());
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        }?;
        Some((name, self.pushed()))
    }
}
