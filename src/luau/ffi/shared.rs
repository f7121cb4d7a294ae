use std::any::{Any, TypeId};
use std::cell::{Cell, OnceCell, RefCell};

use super::heap::Heap;
use super::store::{Kept, Store};
use crate::luau::creation_order::CreationOrder;
use crate::luau::meter::Meter;
use crate::mind::{Failure, Origin};
use crate::pack::Limits;

/// What has been lent to natives, with its types and lifetimes rubbed out.
pub(super) struct Loan {
    pub kind: TypeId,
    pub state: *mut (),
    /// This is null while files load.
    pub turn: *mut (),
}

/// What the error handler saw while the failing frames were still there.
#[derive(Default)]
pub(super) struct ErrorSite {
    pub origin: Option<Box<Origin>>,
    /// Whether Luau itself, deep in calls, raised the error.
    pub could_be_overflow: bool,
}

/// What callbacks need of their engine. It outlives the state.
pub(super) struct Shared {
    /// The state has a generator of machine code.
    pub generates_code: bool,
    pub store: Store,
    pub meter: Meter,
    pub heap: Heap,
    pub creation_order: RefCell<CreationOrder>,
    /// This is null when nothing is on loan.
    pub loan: Cell<*const Loan>,
    /// Nothing is ever removed, as Luau points at each.
    pub natives: RefCell<Vec<std::rc::Rc<dyn Any>>>,
    /// The last failure that a native raised, which knows its kind.
    pub raised: RefCell<Option<Failure>>,
    pub last_error: RefCell<ErrorSite>,
    /// The table whose weak keys are the metatables that scripts have set.
    pub metatables: OnceCell<Kept>,
    /// Luau is in the middle of something that a collection would break.
    pub forbids_collection: Cell<bool>,
    /// This many calls from natives into Lua are under way.
    pub nested_calls: Cell<usize>,
    /// It holds the function that is called before each instruction, if there is one.
    pub step_observer: OnceCell<Box<dyn Any>>,
}

thread_local! {
    /// That of the engine which is running on this thread. It is quicker to reach than through Luau.
    pub(super) static RUNNING: Cell<*const Shared> = const { Cell::new(std::ptr::null()) };
}

impl Shared {
    /// # Safety
    /// It must be called from inside `Engine::run`, and the result must not outlive that call.
    #[inline(always)]
    pub unsafe fn running<'a>() -> &'a Self {
        // SAFETY: `Engine::run` has set it, and puts it back before it returns.
        unsafe { &*RUNNING.get() }
    }

    pub fn new(limits: &Limits, generates_code: bool) -> Self {
        Self {
            generates_code,
            store: Store::new(),
            meter: Meter::new(limits.clone()),
            heap: Heap::new(limits.script_memory),
            creation_order: RefCell::default(),
            loan: Cell::new(std::ptr::null()),
            natives: RefCell::default(),
            raised: RefCell::new(None),
            last_error: RefCell::default(),
            metatables: OnceCell::new(),
            forbids_collection: Cell::new(false),
            nested_calls: Cell::new(0),
            step_observer: OnceCell::new(),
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
