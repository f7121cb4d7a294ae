//! One VM's memory: how much it holds, when to collect, and when to refuse more.

use std::alloc::{self, Layout};
use std::cell::Cell;

/// What Luau expects of an allocator.
const ALIGNMENT: usize = 16;
/// An operator on a string of this size can take a noticeable time.
const LARGE_BLOCK: usize = 256 << 10;
/// Garbage that may build up however little is alive.
const LEAST_GARBAGE: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Heap {
    limit: usize,
    used: Cell<usize>,
    large_blocks: Cell<usize>,
    next_collection: Cell<usize>,
    /// The limit holds only while a script runs, so that there is always a script to blame.
    pub is_limited: Cell<bool>,
    /// A script has been refused memory, and has yet to be stopped for it.
    pub has_refused: Cell<bool>,
}

impl Heap {
    pub fn new(limit: usize) -> Self {
        Self { limit, next_collection: LEAST_GARBAGE.into(), ..Self::default() }
    }

    pub fn has_large_blocks(&self) -> bool {
        self.large_blocks.get() > 0
    }

    pub fn needs_collecting(&self) -> bool {
        self.used.get() >= self.next_collection.get()
    }

    /// Lets the heap double before the next collection, but never fill up with garbage.
    pub fn note_collected(&self) {
        let alive = self.used.get();
        let garbage = alive.max(LEAST_GARBAGE).min(self.limit.saturating_sub(alive) / 2);
        self.next_collection.set(alive + garbage.max(LEAST_GARBAGE / 16));
    }

    fn refuse(&self) -> *mut u8 {
        self.has_refused.set(true);
        self.next_collection.set(0);
        std::ptr::null_mut()
    }

    /// Allocates, resizes or frees, as `lua_Alloc` does. Null refuses.
    ///
    /// # Safety
    /// `block` must be null, or have come from this function with the size `old_size`.
    pub unsafe fn resize(&self, block: *mut u8, old_size: usize, new_size: usize) -> *mut u8 {
        let old_size = if block.is_null() { 0 } else { old_size };
        let used = (self.used.get() - old_size).saturating_add(new_size);
        if new_size > old_size && used > self.limit && self.is_limited.get() {
            return self.refuse();
        }
        let (Ok(old), Ok(new)) = (layout(old_size), layout(new_size)) else { return self.refuse() };
        // SAFETY: the caller vouches for the block and its size, and no size of zero is allocated.
        let resized = unsafe {
            match (old_size, new_size) {
                (0, 0) => std::ptr::null_mut(),
                (0, _) => alloc::alloc(new),
                (_, 0) => {
                    alloc::dealloc(block, old);
                    std::ptr::null_mut()
                }
                _ => alloc::realloc(block, old, new_size),
            }
        };
        if resized.is_null() && new_size > 0 {
            return if self.is_limited.get() { self.refuse() } else { alloc::handle_alloc_error(new) };
        }
        self.used.set(used);
        let large = |size| usize::from(size >= LARGE_BLOCK);
        self.large_blocks.set(self.large_blocks.get() + large(new_size) - large(old_size));
        resized
    }
}

fn layout(size: usize) -> Result<Layout, alloc::LayoutError> {
    Layout::from_size_align(size, ALIGNMENT)
}
