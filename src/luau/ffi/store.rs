//! Keeps values alive for Rust, on the stack of a Lua thread that never runs. Copying from there is
//! quicker than looking in the registry.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::sync::atomic::{AtomicU64, Ordering};

use mlua::ffi;

/// A value that stays alive until it is released. To any other VM it is nil.
#[derive(Debug)]
pub(in crate::luau) struct Kept {
    slot: c_int,
    owner: u64,
    is_table: bool,
    /// Tells one living table or function from another.
    pub address: usize,
}

pub(super) struct Store {
    id: u64,
    /// This is null until the store is opened, and until then no `Kept` is its own.
    thread: Cell<*mut ffi::lua_State>,
    free_slots: RefCell<Vec<c_int>>,
}

impl Store {
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            thread: Cell::new(std::ptr::null_mut()),
            free_slots: RefCell::default(),
        }
    }

    /// # Safety
    /// `state` must be in a protected call, with a free slot, and outlive every use of the store.
    pub unsafe fn open(&self, state: *mut ffi::lua_State) {
        // SAFETY: the caller vouches for the state. The registry keeps the thread for good.
        unsafe {
            self.thread.set(ffi::lua_newthread(state));
            ffi::lua_ref(state, -1);
            ffi::lua_pop(state, 1);
        }
    }

    #[inline]
    pub fn holds_table(&self, kept: &Kept) -> bool {
        kept.owner == self.id && kept.is_table
    }

    /// Pops the value on top of `state`, unless there is no room for it.
    ///
    /// # Safety
    /// `state` must be the one that the store was opened with, and have a value on top.
    pub unsafe fn keep(&self, state: *mut ffi::lua_State, address: usize, is_table: bool) -> Option<Kept> {
        let thread = self.thread.get();
        // SAFETY: both are threads of one VM. One slot is always left spare, for `release`.
        unsafe {
            if ffi::lua_checkstack(thread, 2) == 0 {
                return None;
            }
            ffi::lua_xmove(state, thread, 1);
            let free = self.free_slots.borrow_mut().pop().inspect(|&slot| ffi::lua_replace(thread, slot));
            Some(Kept {
                slot: free.unwrap_or_else(|| ffi::lua_gettop(thread)),
                owner: self.id,
                is_table,
                address,
            })
        }
    }

    /// # Safety
    /// `state` must be the one that the store was opened with, and have a free slot.
    #[inline(always)]
    pub unsafe fn push(&self, kept: &Kept, state: *mut ffi::lua_State) {
        // SAFETY: the store's own slots exist, as its stack never gets lower.
        unsafe {
            if kept.owner == self.id {
                ffi::lua_xpush(self.thread.get(), state, kept.slot);
            } else {
                ffi::lua_pushnil(state);
            }
        }
    }

    pub fn release(&self, kept: Kept) {
        if kept.owner == self.id {
            // SAFETY: the slot exists, and `keep` has left room for the nil.
            unsafe {
                ffi::lua_pushnil(self.thread.get());
                ffi::lua_replace(self.thread.get(), kept.slot);
            }
            self.free_slots.borrow_mut().push(kept.slot);
        }
    }
}
