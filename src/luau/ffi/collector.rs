//! Garbage collection, at moments of our choosing.
//!
//! Luau's own pacing is turned off, as it would let a script see the collector at work: any table
//! becomes weak when its metatable gains a `__mode`, and nothing can stop a script adding one
//! later. So each metatable that a script sets is noted, and its `__mode` is hidden from every
//! collection.

use mlua::ffi;

use super::shared::Override;
use super::stack::{Item, Slot, Stack};
use super::tables::Cursor;

impl Stack<'_> {
    pub(super) fn take_over_collection(&mut self) {
        let metatables = self.push_table(0, 0);
        let weak_keys = self.push_table(0, 1);
        self.set_field(weak_keys, c"__mode", "k");
        self.set_metatable(metatables, Item::Copy(weak_keys));
        self.pop();
        self.shared.metatables.set(self.pop_kept()).ok();
        // SAFETY: stopping the collector is always allowed.
        unsafe { ffi::lua_gc(self.state, ffi::LUA_GCSTOP, 0) };
    }

    fn push_noted_metatables(&mut self) -> Slot {
        self.push(self.shared.metatables.get())
    }

    /// No table will ever be weak on account of this metatable.
    pub fn keep_strong(&mut self, metatable: Slot) {
        let noted = self.push_noted_metatables();
        self.set(noted, Item::Copy(metatable), false);
        self.pop();
    }

    pub fn collect_if_due(&mut self) {
        if self.shared.heap.needs_collecting() {
            self.collect_if_allowed();
        }
    }

    pub fn collect_if_allowed(&mut self) {
        if !self.shared.forbids_collection.get() {
            self.collect();
        }
    }

    #[cold]
    fn collect(&mut self) {
        let _unlimited = Override::new(&self.shared.heap.is_limited, false);
        let noted = self.push_noted_metatables();
        self.swap_modes(noted);
        // SAFETY: a collection is allowed wherever Luau calls out, and no text is borrowed.
        unsafe {
            ffi::lua_gc(self.state, ffi::LUA_GCCOLLECT, 0);
            ffi::lua_gc(self.state, ffi::LUA_GCSTOP, 0);
        }
        self.swap_modes(noted);
        self.pop();
        self.shared.heap.note_collected();
    }

    /// Exchanges each metatable's `__mode` with its value in `noted`, if either is a string.
    fn swap_modes(&mut self, noted: Slot) {
        let mut cursor = Cursor::default();
        while let Some((metatable, hidden)) = self.push_pair(noted, &mut cursor) {
            let mode = self.push_field(metatable, c"__mode");
            if self.bytes(mode).is_some() || self.bytes(hidden).is_some() {
                let was_frozen = self.is_frozen(metatable);
                self.set_frozen(metatable, false);
                self.set_field(metatable, c"__mode", Item::Copy(hidden));
                self.set_frozen(metatable, was_frozen);
                self.set(noted, Item::Copy(metatable), Item::Copy(mode));
            }
            self.truncate(noted);
        }
    }
}
