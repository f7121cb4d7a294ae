//! Raw access to tables: no metamethod runs. Writing to a frozen one raises a Lua error.

use std::ffi::{CStr, c_int};

use mlua::ffi;

use super::stack::{Item, Slot, Stack};
use super::store::Kept;

/// How far a walk over a table has got.
#[derive(Default)]
pub(in crate::luau) struct Cursor(c_int);

/// Luau counts a list's items from 1, in a C `int`.
fn position(index: usize) -> c_int {
    c_int::try_from(index).map_or(c_int::MAX, |index| index.saturating_add(1))
}

impl Stack<'_> {
    /// Luau does not check that what it indexes is a table.
    #[inline]
    fn table(&mut self, slot: Slot) -> Slot {
        if !self.is_table(slot) {
            self.raise_text("expected a table");
        }
        slot
    }

    #[inline]
    pub fn push_table(&mut self, items: usize, fields: usize) -> Slot {
        let size = |count: usize| count.min(1 << 26) as c_int;
        self.reserve(1);
        // SAFETY: there is room, and neither size is negative.
        unsafe { ffi::lua_createtable(self.state, size(items), size(fields)) };
        self.pushed()
    }

    pub fn push_globals(&mut self) -> Slot {
        self.reserve(1);
        // SAFETY: there is room.
        unsafe { ffi::lua_pushvalue(self.state, ffi::LUA_GLOBALSINDEX) };
        self.pushed()
    }

    /// Returns a shallow copy, with the same metatable, that is not frozen.
    pub fn push_clone(&mut self, table: Slot) -> Slot {
        self.reserve(1);
        // SAFETY: it is a table, and there is room.
        unsafe { ffi::lua_clonetable(self.state, self.table(table)) };
        self.pushed()
    }

    /// Returns a list's items, or a string's bytes. Zero for anything else.
    pub fn length(&self, slot: Slot) -> usize {
        // SAFETY: the slot exists, and these two types are not converted.
        let length = || unsafe { ffi::lua_objlen(self.state, slot) };
        if matches!(self.type_of(slot), ffi::LUA_TTABLE | ffi::LUA_TSTRING) { length() } else { 0 }
    }

    /// `index` counts from 0.
    pub fn push_item(&mut self, table: Slot, index: usize) -> Slot {
        self.reserve(1);
        // SAFETY: it is a table, and there is room.
        unsafe { ffi::lua_rawgeti_(self.state, self.table(table), position(index)) };
        self.pushed()
    }

    pub fn push_field(&mut self, table: Slot, key: &CStr) -> Slot {
        self.reserve(1);
        // SAFETY: it is a table, and there is room.
        unsafe { ffi::lua_rawgetfield(self.state, self.table(table), key.as_ptr()) };
        self.pushed()
    }

    pub fn push_value_of<'i>(&mut self, table: Slot, key: impl Into<Item<'i>>) -> Slot {
        self.table(table);
        let slot = self.push(key);
        // SAFETY: it is a table, and the key on top is replaced by its value.
        unsafe { ffi::lua_rawget(self.state, table) };
        slot
    }

    /// Pushes the next key and its value, in the table's own order, and gives their slots.
    #[inline]
    pub fn push_pair(&mut self, table: Slot, cursor: &mut Cursor) -> Option<(Slot, Slot)> {
        self.reserve(2);
        // SAFETY: it is a table, there is room, and the cursor is never negative.
        let next = unsafe { ffi::lua_rawiter(self.state, self.table(table), cursor.0) };
        if next < 0 {
            return None;
        }
        cursor.0 = next;
        Some((self.pushed(), self.pushed()))
    }

    /// `index` counts from 0.
    #[inline]
    pub fn set_item<'i>(&mut self, table: Slot, index: usize, value: impl Into<Item<'i>>) {
        self.table(table);
        self.push(value);
        // SAFETY: it is a table, and the value on top is popped.
        unsafe { ffi::lua_rawseti_(self.state, table, position(index)) };
        self.top -= 1;
    }

    #[inline]
    pub fn set_field<'i>(&mut self, table: Slot, key: &CStr, value: impl Into<Item<'i>>) {
        self.table(table);
        self.push(value);
        // SAFETY: it is a table, and the value on top is popped.
        unsafe { ffi::lua_rawsetfield(self.state, table, key.as_ptr()) };
        self.top -= 1;
    }

    pub fn set<'k, 'v>(&mut self, table: Slot, key: impl Into<Item<'k>>, value: impl Into<Item<'v>>) {
        self.table(table);
        self.push(key);
        self.push(value);
        // SAFETY: it is a table, and the two values on top are popped. A bad key is a Lua error.
        unsafe { ffi::lua_rawset(self.state, table) };
        self.top -= 2;
    }

    /// Sets fields of a table that is frozen to scripts. Kept keys save looking their text up.
    #[inline(always)]
    pub fn refill<'i>(&mut self, table: &Kept, fields: impl IntoIterator<Item = (Item<'i>, Item<'i>)>) {
        if !self.shared.store.holds_table(table) {
            self.raise_text("expected a table");
        }
        let table = self.push(table);
        // SAFETY: it is a table, and the iterator has no way to reach this stack. Each key and value
        // that is pushed is popped.
        unsafe {
            ffi::lua_setreadonly(self.state, table, 0);
            for (key, value) in fields {
                self.push(key);
                self.push(value);
                ffi::lua_rawset(self.state, table);
                self.top -= 2;
            }
            ffi::lua_setreadonly(self.state, table, 1);
        }
        self.pop();
    }

    #[inline]
    pub fn push_list<'i>(&mut self, items: impl ExactSizeIterator<Item = &'i Kept>) -> Slot {
        let list = self.push_table(items.len(), 0);
        for (index, item) in items.enumerate() {
            self.push(item);
            // SAFETY: it is still a table, as the iterator cannot reach this stack. The item is popped.
            unsafe { ffi::lua_rawseti_(self.state, list, position(index)) };
            self.top -= 1;
        }
        list
    }

    pub fn is_frozen(&mut self, table: Slot) -> bool {
        // SAFETY: it is a table.
        unsafe { ffi::lua_getreadonly(self.state, self.table(table)) != 0 }
    }

    pub fn set_frozen(&mut self, table: Slot, is_frozen: bool) {
        // SAFETY: it is a table, and cannot be the registry.
        unsafe { ffi::lua_setreadonly(self.state, self.table(table), is_frozen.into()) };
    }

    /// Lets code whose globals are `table` take Luau's fast paths for built-in functions.
    pub fn trust_environment(&mut self, table: Slot) {
        // SAFETY: it is a table.
        unsafe { ffi::lua_setsafeenv(self.state, self.table(table), 1) };
    }

    /// Pushes the metatable of any value, even a protected one, if it has one.
    pub fn push_metatable(&mut self, slot: Slot) -> Option<Slot> {
        self.reserve(1);
        // SAFETY: the slot exists, and there is room.
        let has_one = self.exists(slot) && unsafe { ffi::lua_getmetatable(self.state, slot) } != 0;
        has_one.then(|| self.pushed())
    }

    pub fn set_metatable<'i>(&mut self, table: Slot, metatable: impl Into<Item<'i>>) {
        self.table(table);
        let metatable = self.push(metatable);
        self.table(metatable);
        // SAFETY: both are tables, and the one on top is popped.
        unsafe { ffi::lua_setmetatable(self.state, table) };
        self.top -= 1;
    }

    pub fn keep_copy_of(&mut self, template: &Kept) -> Kept {
        let template = self.push(template);
        self.push_clone(template);
        let copy = self.pop_kept();
        self.pop();
        copy
    }
}
