//! Owns a Luau state.

use std::ffi::{c_int, c_void};

use mlua::ffi;

use super::locale::NeutralLocale;
use super::native_code;
use super::shared::{Override, RUNNING, Shared};
use super::stack::Stack;
use super::watchdog::interrupt;
use crate::luau::meter::Meter;
use crate::mind::Failure;
use crate::pack::Limits;

/// Luau's libraries that reach nothing outside. The sandbox thins them further.
const LIBRARIES: [ffi::lua_CFunction; 7] = [
    ffi::luaopen_base,
    ffi::luaopen_table,
    ffi::luaopen_string,
    ffi::luaopen_utf8,
    ffi::luaopen_bit32,
    ffi::luaopen_math,
    ffi::luaopen_vector,
];

/// A Luau state whose every call is metered.
pub(in crate::luau) struct Engine {
    state: *mut ffi::lua_State,
    /// This comes from a `Box`, and is freed after the state.
    shared: *mut Shared,
    /// A panic has unwound through Luau, and left it in the middle of a call.
    is_broken: bool,
}

// SAFETY: the state and `Shared` are reached only through this engine, so they change thread
// together. Nothing is left in a thread-local, natives are `Send`, no `Rc` of theirs is held
// elsewhere, and nothing is on loan between two runs.
unsafe impl Send for Engine {}

unsafe extern "C" fn allocate(
    shared: *mut c_void,
    block: *mut c_void,
    old_size: usize,
    new_size: usize,
) -> *mut c_void {
    // SAFETY: Luau passes back the pointer that it was made with, and the blocks that it was given.
    let (shared, resized) = unsafe {
        let shared = &*shared.cast::<Shared>();
        (shared, shared.heap.resize(block.cast(), old_size, new_size))
    };
    if shared.heap.needs_collecting() || shared.heap.has_large_blocks() {
        shared.meter.look_soon();
    }
    resized.cast()
}

unsafe extern "C-unwind" fn note_creation(
    state: *mut ffi::lua_State,
    block: *mut c_void,
    _old_size: usize,
    _new_size: usize,
    _category: u8,
    kind: c_int,
    _tag: c_int,
) {
    if kind == ffi::LUA_TTABLE || kind == ffi::LUA_TFUNCTION {
        // SAFETY: an engine's thread data is its `Shared`.
        let shared = unsafe { &*ffi::lua_getthreaddata(state).cast::<Shared>() };
        shared.creation_order.borrow_mut().note(block.addr());
    }
}

impl Engine {
    pub fn new(limits: &Limits, may_generate_code: bool) -> Result<Self, Failure> {
        // mlua sets Luau's process-wide flags when it first compiles, which no running state may see.
        mlua::chunk::Compiler::new().compile("").ok();
        // SAFETY: it only looks at the processor.
        let generates_code = may_generate_code && unsafe { native_code::luau_codegen_supported() } != 0;
        let shared = Box::into_raw(Box::new(Shared::new(limits, generates_code)));
        // SAFETY: `shared` outlives the state. The heap is not limited yet, so the state is not null.
        let state = unsafe {
            let state = ffi::lua_newstate(allocate, shared.cast());
            ffi::lua_setthreaddata(state, shared.cast());
            (*ffi::lua_callbacks(state)).interrupt = Some(interrupt);
            (*ffi::lua_callbacks(state)).onallocate = Some(note_creation);
            if generates_code {
                native_code::luau_codegen_create(state);
            }
            state
        };
        let mut engine = Self { state, shared, is_broken: false };
        engine.run(|stack| {
            // SAFETY: this call is protected, its stack is empty, and the state outlives the store's use.
            unsafe { stack.shared.store.open(stack.state) };
            stack.take_over_collection();
            for open in LIBRARIES {
                stack.reserve(1);
                // SAFETY: there is room, and each is a C function of Luau's.
                unsafe { ffi::lua_pushcfunction(stack.state, open) };
                let function = stack.pushed();
                stack.call(function);
                stack.truncate(0);
            }
        })?;
        Ok(engine)
    }

    pub fn meter(&self) -> &Meter {
        // SAFETY: it lives as long as the engine.
        unsafe { &(*self.shared).meter }
    }

    /// Runs `body` on an empty stack. It fails if a Lua error is raised that `body` does not catch.
    pub fn run<R>(&mut self, body: impl FnOnce(&mut Stack) -> R) -> Result<R, Failure> {
        unsafe extern "C-unwind" fn enter(state: *mut ffi::lua_State) -> c_int {
            // SAFETY: `lua_cpcall` has just called this, with the pointer from below as its argument.
            let (task, mut stack) = unsafe {
                let task = ffi::lua_tolightuserdata(state, 1).cast::<&mut dyn FnMut(&mut Stack)>();
                (&mut *task, Stack::of(state, ffi::LUA_MINSTACK))
            };
            stack.truncate(0);
            task(&mut stack);
            0
        }

        if self.is_broken {
            return Err(Failure::ordinary("the Lua VM was broken by a panic"));
        }
        let (mut body, mut result) = (Some(body), None);
        let mut task = |stack: &mut Stack| result = body.take().map(|body| body(stack));
        let mut task: &mut dyn FnMut(&mut Stack) = &mut task;
        let _locale = NeutralLocale::enter();
        self.is_broken = true;
        // SAFETY: the state is idle, and `task` outlives the call. Any error value is dropped.
        RUNNING.with(|running| unsafe {
            let _running = Override::new(running, self.shared);
            ffi::lua_cpcall(self.state, enter, std::ptr::from_mut(&mut task).cast());
            ffi::lua_settop(self.state, 0);
        });
        self.is_broken = false;
        result.ok_or_else(|| Failure::ordinary("the Lua VM failed outside any script"))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: no `Stack` outlives a run, and nothing points at `shared` once the state is closed.
        unsafe {
            ffi::lua_close(self.state);
            drop(Box::from_raw(self.shared));
        }
    }
}
