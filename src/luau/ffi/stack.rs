//! The values of one running function.

use std::ffi::c_int;

use glam::Vec3;
use mlua::ffi;

use super::shared::Shared;
use super::store::Kept;
use crate::luau::meter::Meter;
use crate::motion::is_sane;

/// A place on the stack, counted from 1.
pub(in crate::luau) type Slot = i32;

/// A value on its way in.
#[derive(Clone, Copy)]
pub(in crate::luau) enum Item<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a [u8]),
    Kept(&'a Kept),
    /// Whatever is in that slot.
    Copy(Slot),
}

/// What is in a slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::luau) enum Peek<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a [u8]),
    Table,
    /// Scripts can make no other kind of value.
    Function,
}

impl Peek<'_> {
    /// Returns the name that Lua's `type` gives.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Boolean(_) => "boolean",
            Self::Number(_) => "number",
            Self::Vector(_) => "vector",
            Self::Text(_) => "string",
            Self::Table => "table",
            Self::Function => "function",
        }
    }

    /// Returns words for an error message.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Boolean(_) => "a boolean",
            Self::Number(number) if number.is_nan() => "NaN",
            Self::Number(_) => "a number",
            Self::Vector(vector) if vector.is_nan() => "a vector with NaN in it",
            Self::Vector(vector) if !is_sane(vector) => "a vector that is infinite or over 1e12",
            Self::Vector(_) => "a vector",
            Self::Text(_) => "a string",
            Self::Table => "a table",
            Self::Function => "a function",
        }
    }
}

pub(in crate::luau) struct Stack<'a> {
    pub(super) state: *mut ffi::lua_State,
    pub(super) shared: &'a Shared,
    /// Always what `lua_gettop` would say.
    pub(super) top: Slot,
    /// The height that Luau has promised room for.
    room: Slot,
}

impl<'a> Stack<'a> {
    /// Luau has just called a C function, or else, with `spare` as 0, a callback.
    ///
    /// # Safety
    /// `state` must be an [`Engine`](super::Engine)'s, inside a protected call and with `spare` free
    /// slots. No other `Stack` may be used until this one is done with.
    #[inline]
    pub(super) unsafe fn of(state: *mut ffi::lua_State, spare: c_int) -> Self {
        // SAFETY: the caller vouches for the state, which is only ever called into by `Engine::run`.
        let (shared, top) = unsafe { (Shared::running(), ffi::lua_gettop(state)) };
        Self { state, shared, top, room: top + spare }
    }

    #[inline]
    pub fn meter(&self) -> &'a Meter {
        &self.shared.meter
    }

    #[inline]
    pub fn top(&self) -> Slot {
        self.top
    }

    /// Drops every value above `top`.
    #[inline]
    pub fn truncate(&mut self, top: Slot) {
        self.top = top.clamp(0, self.top);
        // SAFETY: the stack only gets lower, and nothing is borrowed from it.
        unsafe { ffi::lua_settop(self.state, self.top) };
    }

    #[inline]
    pub fn pop(&mut self) {
        self.truncate(self.top - 1);
    }

    #[inline]
    pub(super) fn exists(&self, slot: Slot) -> bool {
        (1..=self.top).contains(&slot)
    }

    /// Makes sure that `count` more values fit. It raises a Lua error if they cannot.
    #[inline]
    pub(super) fn reserve(&mut self, count: c_int) {
        if self.top + count > self.room {
            self.grow(count + 8);
        }
    }

    #[cold]
    fn grow(&mut self, count: c_int) {
        // SAFETY: any count may be asked for.
        unsafe { ffi::luaL_checkstack(self.state, count, c"too many values".as_ptr()) };
        self.room = self.top + count;
    }

    /// Counts a value that has just been pushed, and gives its slot.
    #[inline]
    pub(super) fn pushed(&mut self) -> Slot {
        self.top += 1;
        self.top
    }

    #[inline(always)]
    pub fn push<'i>(&mut self, item: impl Into<Item<'i>>) -> Slot {
        let (item, state) = (item.into(), self.state);
        self.reserve(1);
        // SAFETY: there is room, and each arm pushes one value. A slot is copied only if it exists.
        unsafe {
            match item {
                Item::Boolean(flag) => ffi::lua_pushboolean(state, flag.into()),
                Item::Number(number) => ffi::lua_pushnumber(state, number),
                Item::Vector(vector) => ffi::lua_pushvector(state, vector.x, vector.y, vector.z),
                Item::Text(text) => ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()),
                Item::Kept(kept) => self.shared.store.push(kept, state),
                Item::Copy(slot) if self.exists(slot) => ffi::lua_pushvalue(state, slot),
                Item::Copy(_) | Item::Nil => ffi::lua_pushnil(state),
            }
        }
        self.pushed()
    }

    /// Pops the top value into a lower slot.
    pub fn pop_into(&mut self, slot: Slot) {
        if self.exists(slot) && slot < self.top {
            // SAFETY: both slots exist.
            unsafe { ffi::lua_replace(self.state, slot) };
            self.top -= 1;
        }
    }

    #[inline]
    pub(super) fn type_of(&self, slot: Slot) -> c_int {
        // SAFETY: the slot exists.
        if self.exists(slot) { unsafe { ffi::lua_type(self.state, slot) } } else { ffi::LUA_TNIL }
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Peek<'_> {
        let state = self.state;
        // SAFETY: each value is read as the type that it has, so none is converted. A string stays
        // in its slot, and so alive and unmoved, for as long as `self` is borrowed.
        unsafe {
            match self.type_of(slot) {
                ffi::LUA_TNIL => Peek::Nil,
                ffi::LUA_TBOOLEAN => Peek::Boolean(ffi::lua_toboolean(state, slot) != 0),
                ffi::LUA_TNUMBER => Peek::Number(ffi::lua_tonumber(state, slot)),
                ffi::LUA_TVECTOR => {
                    Peek::Vector(ffi::lua_tovector(state, slot).cast::<[f32; 3]>().read().into())
                }
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(state, slot, &mut length);
                    Peek::Text(std::slice::from_raw_parts(start.cast(), length))
                }
                ffi::LUA_TTABLE => Peek::Table,
                _ => Peek::Function,
            }
        }
    }

    #[inline]
    pub fn is_nil(&self, slot: Slot) -> bool {
        self.type_of(slot) == ffi::LUA_TNIL
    }

    #[inline]
    pub fn is_table(&self, slot: Slot) -> bool {
        self.type_of(slot) == ffi::LUA_TTABLE
    }

    /// Returns whether Lua's `if` would take it as true.
    pub fn is_true(&self, slot: Slot) -> bool {
        !matches!(self.get(slot), Peek::Nil | Peek::Boolean(false))
    }

    #[inline(always)]
    pub fn number(&self, slot: Slot) -> Option<f64> {
        if let Peek::Number(number) = self.get(slot) { Some(number) } else { None }
    }

    /// Returns a number, or a string that Lua's arithmetic would take for one.
    pub fn coerced_number(&self, slot: Slot) -> Option<f64> {
        let mut is_number = 0;
        // SAFETY: the slot exists, and is not changed.
        let number =
            self.exists(slot).then(|| unsafe { ffi::lua_tonumberx(self.state, slot, &mut is_number) });
        number.filter(|_| is_number != 0)
    }

    #[inline]
    pub fn vector(&self, slot: Slot) -> Option<Vec3> {
        if !self.exists(slot) {
            return None;
        }
        // SAFETY: the slot exists. Luau gives null, or a pointer to a vector's three floats.
        unsafe { ffi::lua_tovector(self.state, slot).cast::<[f32; 3]>().as_ref() }.map(|&parts| parts.into())
    }

    #[inline]
    pub fn bytes(&self, slot: Slot) -> Option<&[u8]> {
        if let Peek::Text(bytes) = self.get(slot) { Some(bytes) } else { None }
    }

    /// Tells one living table, function or string from another. Zero for a plain value.
    #[inline]
    pub fn address(&self, slot: Slot) -> usize {
        // SAFETY: the slot exists.
        if self.exists(slot) { unsafe { ffi::lua_topointer(self.state, slot) }.addr() } else { 0 }
    }

    /// Higher for a table or a function that was made later.
    pub fn creation_number(&self, slot: Slot) -> u64 {
        self.shared.creation_order.borrow_mut().number(self.address(slot))
    }

    pub fn keep(&mut self, slot: Slot) -> Kept {
        self.push(Item::Copy(slot));
        self.pop_kept()
    }

    /// Pops the top value, and keeps it.
    pub fn pop_kept(&mut self) -> Kept {
        if self.top == 0 {
            self.push(Item::Nil);
        }
        let (address, is_table) = (self.address(self.top), self.is_table(self.top));
        // SAFETY: the state is the store's VM's, and has a value on top, which is popped.
        let kept = unsafe { self.shared.store.keep(self.state, address, is_table) };
        let Some(kept) = kept else { self.raise_text("too many values are being kept") };
        self.top -= 1;
        kept
    }

    pub fn release(&mut self, kept: Kept) {
        self.shared.store.release(kept);
    }

    #[cold]
    pub(super) fn raise_text(&mut self, message: &str) -> ! {
        self.push(message);
        // SAFETY: the error is on top, and the call is protected.
        unsafe { ffi::lua_error(self.state) }
    }
}

macro_rules! item_from {
    ($($from:ty => $make:expr),* $(,)?) => {$(
        impl<'a> From<$from> for Item<'a> {
            #[inline(always)]
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

item_from! {
    bool => Item::Boolean,
    f64 => Item::Number,
    f32 => |number: f32| Item::Number(number.into()),
    Vec3 => Item::Vector,
    &'a str => |text: &'a str| Item::Text(text.as_bytes()),
    &'a Kept => Item::Kept,
}

impl<'a, T: Into<Item<'a>>> From<Option<T>> for Item<'a> {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Item::Nil, Into::into)
    }
}
