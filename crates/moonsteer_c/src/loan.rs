//! What answers point at. It is a copy, so nothing that is done to a simulation can leave it dangling.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::panic::Location;

use crate::arguments::{List, Text, Vec3};

thread_local! {
    /// Each function's latest, by its place in the source.
    static LOANS: RefCell<HashMap<&'static Location<'static>, Loan>> = RefCell::default();
}

#[derive(Default)]
pub(crate) struct Loan(RefCell<Vec<Box<dyn Any>>>);

impl Loan {
    /// Keeps it until `lender` next lends on this thread.
    pub fn keep_for(self, lender: &'static Location<'static>) {
        // A thread that is ending has nowhere to keep it, as when a game saves on exit. Then it is never freed.
        let loan = ManuallyDrop::new(self);
        if !loan.0.borrow().is_empty() {
            LOANS.try_with(|loans| loans.borrow_mut().insert(lender, ManuallyDrop::into_inner(loan))).ok();
        }
    }

    /// A script's text may hold a zero, which C's cannot.
    pub fn text(&self, text: &str) -> Text {
        let text = CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default().into_bytes_with_nul();
        // SAFETY: the bytes are on the heap, where the loan keeps them.
        let lent =
            unsafe { Text::pointing_at(std::ffi::CStr::from_bytes_with_nul(&text).unwrap_or_default()) };
        self.0.borrow_mut().push(Box::new(text));
        lent
    }

    pub fn optional_text(&self, text: Option<&str>) -> Text {
        text.map_or_else(Text::default, |text| self.text(text))
    }

    pub fn list<T: 'static>(&self, items: impl IntoIterator<Item = T>) -> List<T> {
        let items: Vec<_> = items.into_iter().collect();
        // SAFETY: the items are on the heap, where the loan keeps them.
        let lent = unsafe { List::pointing_at(&items) };
        self.0.borrow_mut().push(Box::new(items));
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
        self.0.borrow_mut().push(Box::new(holder));
        lent
    }
}
