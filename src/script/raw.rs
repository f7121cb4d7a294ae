//! Luau's C API, for the calls made once per agent: mlua's own cost three times as much.
//!
//! A [`Stack`] exists only inside a protected call, so a Lua error always has a catcher. Luau
//! throws C++ exceptions, which run Rust destructors on their way. The rest of `script` keeps
//! to two rules that types do not check: it uses only indices that it pushed or was passed, and
//! it pushes no more than the room that Luau guarantees, or that it [reserves](Stack::reserve).
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, ffi};

use super::layout::Slot;
use super::meter::{Frame, Meter};
use super::session::Session;

thread_local! {
    /// Interrupts left before the meter is looked at.
    pub(super) static COUNTDOWN: Cell<i32> = const { Cell::new(0) };
}

/// Takes `ticks` off the countdown, and returns what is left.
#[inline(always)]
pub(super) fn count_down(ticks: i32) -> i32 {
    COUNTDOWN.with(|left| {
        left.set(left.get() - ticks);
        left.get()
    })
}

/// A value kept in the VM's registry.
#[derive(Clone, Copy)]
pub(super) struct Ref(c_int, pub(super) Slot);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Nil,
    Boolean,
    Number,
    Vector,
    String,
    Table,
    Other,
}

/// What callbacks can reach from a `lua_State`.
struct Context {
    meter: Rc<Meter>,
    session: Cell<*const ()>,
}

/// A Lua state whose every call is metered.
pub(super) struct Engine {
    pub lua: Lua,
    /// Dropped after `lua`, which points at it.
    context: Rc<Context>,
}

// SAFETY: a VM's handles, `Rc`s and pinned tables are all reached through that `Vm` alone, so
// they change thread together. Luau keeps nothing in thread-locals, and `COUNTDOWN` is set
// afresh for each call. mlua's `send` feature would bind the host too.
unsafe impl Send for super::vm::Vm {}

impl Engine {
    pub fn new(lua: Lua, meter: Rc<Meter>) -> mlua::Result<Self> {
        let context = Rc::new(Context { meter, session: Cell::new(std::ptr::null()) });
        // SAFETY: the context outlives the state, and mlua uses neither of these two slots
        // unless `set_interrupt` is called.
        protected::<()>(&lua, (), |stack| unsafe {
            ffi::lua_setthreaddata(stack.0, Rc::as_ptr(&context).cast_mut().cast());
            (*ffi::lua_callbacks(stack.0)).interrupt = Some(interrupt);
        })?;
        protected::<()>(&lua, (), |stack| stack.check_layout())?;
        Ok(Self { lua, context })
    }

    pub fn meter(&self) -> &Rc<Meter> {
        &self.context.meter
    }

    /// Runs `body` with natives able to reach `session`.
    pub fn enter(&self, session: &Session, body: impl FnOnce(Stack)) -> mlua::Result<()> {
        struct Leave<'a>(&'a Context);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                self.0.session.set(std::ptr::null());
            }
        }
        self.context.session.set(std::ptr::from_ref(session).cast());
        let _leave = Leave(&self.context);
        protected(&self.lua, (), body)
    }
}

/// Runs `body` with `arguments` on the stack, and returns what it leaves there.
pub(super) fn protected<R: FromLuaMulti>(
    lua: &Lua,
    arguments: impl IntoLuaMulti,
    body: impl FnOnce(Stack),
) -> mlua::Result<R> {
    // mlua wants a closure with nothing to drop.
    let mut body = Some(body);
    // SAFETY: the state is valid for the call, and the `Stack` cannot outlive it.
    unsafe {
        lua.exec_raw(arguments, |state| {
            if let Some(body) = body.take() {
                body(Stack(state, PhantomData));
            }
        })
    }
}

unsafe extern "C-unwind" fn interrupt(state: *mut ffi::lua_State, collector: c_int) {
    // The collector calls too, at times that depend on the clock.
    if collector < 0 && count_down(1) <= 0 {
        read_meter(Stack(state, PhantomData));
    }
}

#[cold]
#[inline(never)]
fn read_meter(stack: Stack) {
    let meter = &stack.context().meter;
    // SAFETY: only reads the state.
    if !meter.may_go_on(unsafe { ffi::lua_stackdepth(stack.0) } as usize) {
        meter.locate(|| stack.script_frame());
        // SAFETY: a Lua frame has no spare slot for the message, so one is made without checks.
        unsafe { ffi::lua_rawcheckstack(stack.0, 1) };
        stack.raise("the script passed a limit");
    }
}

/// The error handler: notes the line while the failing frames are still there.
unsafe extern "C-unwind" fn locate(state: *mut ffi::lua_State) -> c_int {
    let stack = Stack(state, PhantomData);
    stack.context().meter.locate(|| stack.script_frame());
    1
}

pub(super) fn error_handler(lua: &Lua) -> mlua::Result<Function> {
    // SAFETY: `locate` returns the one argument that Luau gives it.
    unsafe { lua.create_c_function(locate) }
}

/// How many results a native pushed, or the error to raise.
pub(super) type Outcome = Result<i32, String>;

/// Makes a Lua function of `function`, which must be a plain `fn` item.
pub(super) fn native<F: Fn(&Session, Stack) -> Outcome + Copy>(lua: &Lua, _: F) -> mlua::Result<Function> {
    unsafe extern "C-unwind" fn call<F: Fn(&Session, Stack) -> Outcome + Copy>(
        state: *mut ffi::lua_State,
    ) -> c_int {
        const { assert!(size_of::<F>() == 0) };
        let stack = Stack(state, PhantomData);
        // SAFETY: `enter` keeps the session alive while the pointer is set, and it is only ever
        // shared. `F` has no bytes, and `native` was given one, so it can be conjured.
        let (session, function) =
            unsafe { (stack.context().session.get().cast::<Session>().as_ref(), std::mem::zeroed::<F>()) };
        let Some(session) = session else {
            stack.raise(
                "this needs an agent, so it cannot be used while a file loads; move it into a function",
            );
        };
        function(session, stack).unwrap_or_else(|message| stack.raise(&message))
    }
    // SAFETY: `call` keeps to the calling rules of a C function.
    unsafe { lua.create_c_function(call::<F>) }
}

#[derive(Clone, Copy)]
pub(super) struct Stack<'a>(pub(super) *mut ffi::lua_State, PhantomData<&'a ()>);

/// Calls into Luau with this stack's state.
macro_rules! luau {
    ($function:ident($stack:ident $(, $argument:expr)*)) => {
        // SAFETY: the state is live and protected, and callers keep this module's two rules.
        unsafe { ffi::$function($stack.0 $(, $argument)*) }
    };
}

fn copy_text(from_luau: *const std::ffi::c_char) -> Option<String> {
    // SAFETY: Luau gives null, or a terminated string that a function on the stack keeps alive.
    (!from_luau.is_null()).then(|| unsafe { CStr::from_ptr(from_luau) }.to_string_lossy().into_owned())
}

impl<'a> Stack<'a> {
    #[inline]
    fn context(self) -> &'a Context {
        let context = luau!(lua_getthreaddata(self));
        // SAFETY: `Engine::new` set it before any script ran, and scripts have no coroutines.
        unsafe { &*context.cast() }
    }

    fn raise(self, message: &str) -> ! {
        self.push_text(message);
        luau!(lua_error(self))
    }

    /// The script, line and name of a running function, or of one on the stack if `level` is negative.
    fn info(self, level: i32) -> Option<(Option<String>, usize, Option<String>)> {
        // SAFETY: the struct is plain data, for Luau to fill in.
        let mut info: ffi::lua_Debug = unsafe { std::mem::zeroed() };
        (luau!(lua_getinfo(self, level, c"sln".as_ptr(), &mut info)) != 0).then(|| {
            let chunk = copy_text(info.source).and_then(|source| Some(source.strip_prefix('@')?.into()));
            (chunk, info.currentline.max(1) as usize, copy_text(info.name))
        })
    }

    /// The innermost frame that is in a script's file.
    pub fn script_frame(self) -> Option<Frame> {
        let mut called = None;
        for (chunk, line, name) in (0..64).map_while(|level| self.info(level)) {
            if let Some(chunk) = chunk {
                return Some(Frame { chunk, line, called });
            }
            called = name;
        }
        None
    }

    /// The script that the function on top is from.
    pub fn chunk_of_top(self) -> Option<String> {
        self.info(-1)?.0
    }

    /// Calls the function under `arguments` values. An error is left on top, and the result says
    /// whether it was for want of memory.
    #[inline]
    pub fn call(self, arguments: i32, results: i32, handler: i32) -> Result<(), bool> {
        match luau!(lua_pcall(self, arguments, results, handler)) {
            ffi::LUA_OK => Ok(()),
            status => Err(status == ffi::LUA_ERRMEM),
        }
    }

    pub fn reserve(self, slots: i32) {
        luau!(luaL_checkstack(self, slots, std::ptr::null()));
    }

    pub fn is_true(self, at: i32) -> bool {
        luau!(lua_toboolean(self, at)) != 0
    }

    pub fn push_boolean(self, flag: bool) {
        luau!(lua_pushboolean(self, flag.into()));
    }

    pub fn push_text(self, text: &str) {
        luau!(lua_pushlstring_(self, text.as_ptr().cast(), text.len()));
    }

    pub fn push_table(self, items: usize, fields: usize) {
        luau!(lua_createtable(self, items as c_int, fields as c_int));
    }

    /// Keeps the value at `at` alive until it is [released](Self::release).
    pub fn keep(self, at: i32) -> Ref {
        Ref(luau!(lua_ref(self, at)), self.slot(at))
    }

    pub fn release(self, reference: Ref) {
        luau!(lua_unref(self, reference.0));
    }

    /// Luau does not check that what it indexes is a table.
    fn table(self, at: i32) -> i32 {
        if self.kind(at) != Kind::Table {
            self.raise("expected a table");
        }
        at
    }

    pub fn push_clone(self, table: i32) {
        let table = self.table(table);
        luau!(lua_clonetable(self, table));
    }

    pub fn length(self, table: i32) -> usize {
        luau!(lua_objlen(self, table))
    }

    /// `index` counts from 0.
    pub fn push_item(self, table: i32, index: usize) {
        let table = self.table(table);
        luau!(lua_rawgeti_(self, table, index as c_int + 1));
    }

    pub fn push_field(self, table: i32, key: &CStr) {
        let table = self.table(table);
        luau!(lua_rawgetfield(self, table, key.as_ptr()));
    }

    /// Pushes the key and value after `cursor`, which starts at 0, and returns the next cursor.
    pub fn push_pair(self, table: i32, cursor: i32) -> Option<i32> {
        let table = self.table(table);
        Some(luau!(lua_rawiter(self, table, cursor))).filter(|&next| next >= 0)
    }

    /// Pops a value into the table under it. `index` counts from 0.
    pub fn set_item(self, index: usize) {
        let table = self.table(-2);
        luau!(lua_rawseti_(self, table, index as c_int + 1));
    }

    /// Pops a value into the table under it.
    pub fn set_field(self, key: &CStr) {
        let table = self.table(-2);
        luau!(lua_rawsetfield(self, table, key.as_ptr()));
    }

    /// Pops a key and a value into the table under them.
    pub fn set_pair(self) {
        let table = self.table(-3);
        luau!(lua_rawset(self, table));
    }

    /// Freezes or thaws the table on top.
    pub fn set_frozen(self, frozen: bool) {
        let table = self.table(-1);
        luau!(lua_setreadonly(self, table, frozen.into()));
    }

    /// Pushes a function's upvalue, counted from 1, and returns its name.
    pub fn push_upvalue(self, function: i32, number: i32) -> Option<String> {
        copy_text(luau!(lua_getupvalue(self, function, number)))
    }
}
