//! What answers point at. It is a copy, so nothing that is done to a simulation can leave it dangling.

use std::cell::RefCell;
use std::ffi::CString;

use rustc_hash::FxHashMap;

use crate::boundary::arguments::{List, Text, Vec3};
use crate::boundary::retention::Storage;

/// Names come again and again, so each thread keeps one copy of this many, of up to this many bytes each.
const MOST_NAMES: usize = 4096;
const LONGEST_NAME: usize = 64;
/// Bytes that each block takes besides its contents: a box, its place in a list, and the allocator's own.
const BLOCK_OVERHEAD: usize = 128;

thread_local! {
    static NAMES: RefCell<FxHashMap<Box<str>, CString>> = RefCell::default();
}

/// A script's text may hold a zero, which C's cannot.
pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// A copy that lasts as long as this thread.
fn as_name(text: &str) -> Option<Text> {
    let find_or_add = |names: &RefCell<FxHashMap<Box<str>, CString>>| {
        // SAFETY: the bytes are on the heap, and no name is ever removed.
        let lend = |name: &CString| unsafe { Text::pointing_at(name) };
        let mut names = names.borrow_mut();
        let known = names.get(text).map(lend);
        known.or_else(|| {
            (names.len() < MOST_NAMES).then(|| lend(names.entry(text.into()).or_insert(c_text(text))))
        })
    };
    (text.len() <= LONGEST_NAME).then(|| NAMES.try_with(find_or_add).ok())??
}

#[derive(Default)]
pub(crate) struct Loan(RefCell<Storage>);

impl Loan {
    pub fn into_storage(self) -> Storage {
        self.0.into_inner()
    }

    /// The items stay where they are on the heap.
    fn hold<T: 'static>(&self, items: Vec<T>) {
        let mut storage = self.0.borrow_mut();
        storage.bytes += items.capacity() * size_of::<T>() + BLOCK_OVERHEAD;
        storage.blocks.push(Box::new(items));
    }

    pub fn text(&self, text: &str) -> Text {
        as_name(text).unwrap_or_else(|| {
            let bytes = c_text(text).into_bytes_with_nul();
            // SAFETY: the bytes are on the heap, where the loan keeps them.
            let lent =
                unsafe { Text::pointing_at(std::ffi::CStr::from_bytes_with_nul(&bytes).unwrap_or_default()) };
            self.hold(bytes);
            lent
        })
    }

    pub fn optional_text(&self, text: Option<&str>) -> Text {
        text.map_or_else(Text::default, |text| self.text(text))
    }

    pub fn list<T: 'static>(&self, items: impl IntoIterator<Item = T>) -> List<T> {
        let items: Vec<_> = items.into_iter().collect();
        // SAFETY: the items are on the heap, where the loan keeps them.
        let lent = unsafe { List::pointing_at(&items) };
        if !items.is_empty() {
            self.hold(items);
        }
        lent
    }

    pub fn points(&self, points: &[moonsteer::Vec3]) -> List<Vec3> {
        self.list(points.iter().map(|&point| point.into()))
    }

    /// Null for `None`.
    pub fn optional<T: 'static>(&self, item: Option<T>) -> *const T {
        let Some(item) = item else { return std::ptr::null() };
        let holder = vec![item];
        let lent = holder.as_ptr();
        self.hold(holder);
        lent
    }
}
