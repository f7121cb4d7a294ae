//! Rust functions that scripts can call.

use std::ffi::{CString, c_int};
use std::rc::Rc;

use mlua::ffi;

use super::stack::{Item, Slot, Stack};
use crate::mind::Failure;

/// How many of the values on top are a native's results, or the error to raise.
pub(in crate::luau) type Returned = Result<i32, Failure>;

struct Native<F> {
    /// What Luau's messages call it.
    name: CString,
    body: F,
}

unsafe extern "C-unwind" fn enter<F: Fn(&mut Stack) -> Returned>(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau has just called this as a C function. Its one upvalue, which nothing can change,
    // points at a `Native<F>` that outlives the state.
    let (native, mut stack) = unsafe {
        let native = ffi::lua_tolightuserdata(state, ffi::lua_upvalueindex(1)).cast::<Native<F>>();
        (&*native, Stack::of(state, ffi::LUA_MINSTACK))
    };
    match (native.body)(&mut stack) {
        Ok(results) => results.clamp(0, stack.top),
        Err(failure) => stack.raise(failure),
    }
}

impl Stack<'_> {
    /// Pushes a Lua function. `body` finds its arguments in the slots from 1 up.
    pub fn push_native<F: Fn(&mut Stack) -> Returned + Send + 'static>(
        &mut self,
        name: &str,
        body: F,
    ) -> Slot {
        let native = Rc::new(Native { name: CString::new(name).unwrap_or_default(), body });
        self.shared.natives.borrow_mut().push(native.clone());
        self.reserve(2);
        // SAFETY: there is room, and `Shared` now keeps the native and its name for the state's life.
        unsafe {
            ffi::lua_pushlightuserdata(self.state, Rc::as_ptr(&native).cast_mut().cast());
            ffi::lua_pushcclosurek(self.state, enter::<F>, native.name.as_ptr(), 1, None);
        }
        self.pushed()
    }

    /// Makes a native, and sets it in `table` under its name.
    pub fn set_native(
        &mut self,
        table: Slot,
        name: &str,
        body: impl Fn(&mut Stack) -> Returned + Send + 'static,
    ) {
        let native = self.push_native(name, body);
        self.set(table, name, Item::Copy(native));
        self.pop();
    }
}
