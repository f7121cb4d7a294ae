use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::sync::atomic::{AtomicU64, Ordering};

use super::heap::Heap;
use crate::luau::births::Births;
use crate::luau::meter::Meter;
use crate::mind::{Failure, Origin};
use crate::pack::Limits;

/// What has been lent to natives, with its types and lifetimes rubbed out.
#[derive(Clone, Copy)]
pub(super) struct Loan {
    pub kind: TypeId,
    pub state: *mut (),
    /// Null while files load.
    pub turn: *mut (),
}

/// What the error handler saw while the failing frames were still there.
#[derive(Default)]
pub(super) struct ErrorSite {
    pub origin: Option<Box<Origin>>,
    /// Whether Luau itself, deep in calls, raised the error.
    pub could_be_overflow: bool,
}

/// What callbacks can reach from a `lua_State`. It outlives the state.
pub(super) struct Shared {
    /// Tells this VM's references from another's.
    pub id: u64,
    pub meter: Meter,
    pub heap: Heap,
    pub births: RefCell<Births>,
    pub loan: Cell<Option<Loan>>,
    /// Only ever added to, as Luau points at each.
    pub natives: RefCell<Vec<std::rc::Rc<dyn Any>>>,
    /// The last failure that a native raised, which knows its kind.
    pub raised: RefCell<Option<Failure>>,
    pub last_error: RefCell<ErrorSite>,
    /// A reference to the table whose weak keys are the metatables that scripts have set.
    pub metatables: Cell<c_int>,
    /// Luau is in the middle of something that a collection would break.
    pub forbids_collection: Cell<bool>,
}

impl Shared {
    pub fn new(limits: &Limits) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            meter: Meter::new(limits.clone()),
            heap: Heap::new(limits.script_memory),
            births: RefCell::default(),
            loan: Cell::new(None),
            natives: RefCell::default(),
            raised: RefCell::new(None),
            last_error: RefCell::default(),
            metatables: Cell::new(0),
            forbids_collection: Cell::new(false),
        }
    }
}

/// Changes a cell, and changes it back when dropped, as it is when a Lua error passes by.
pub(in crate::luau) struct Override<'a, T: Copy> {
    cell: &'a Cell<T>,
    before: T,
}

impl<'a, T: Copy> Override<'a, T> {
    #[inline]
    pub fn new(cell: &'a Cell<T>, value: T) -> Self {
        Self { cell, before: cell.replace(value) }
    }
}

impl<T: Copy> Drop for Override<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.cell.set(self.before);
    }
}
