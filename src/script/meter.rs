//! Counts what one call to a script uses, and stops it at a limit.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use super::raw::{COUNTDOWN, count_down};
use crate::pack::Limits;

/// Interrupts between two looks at the limits.
const STRIDE: i32 = 128;

/// A place in a script.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Frame {
    /// The script's name in the pack.
    pub chunk: String,
    pub line: usize,
    /// The built-in function that it was calling.
    pub called: Option<String>,
}

/// Which limit was passed.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Trip {
    /// It may be the fault of garbage, or of another script.
    Memory,
    Other(String),
}

pub(super) struct Meter {
    pub limits: Limits,
    spent: Cell<u64>,
    /// When the clock was last read in this call, and the time counted so far.
    clock: Cell<Option<(Instant, Duration)>>,
    tripped: Cell<bool>,
    trip: Cell<Option<Trip>>,
    frame: RefCell<Option<Frame>>,
    /// The last global read that does not exist, as a hint for the error that may follow.
    pub unknown_global: RefCell<String>,
    /// While a file runs for the first time, the first few such globals and where each was read.
    pub unknown_in_file: RefCell<Option<Vec<(String, Frame)>>>,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        let (spent, clock, tripped, trip, frame, unknown_global, unknown_in_file) = Default::default();
        Self { limits, spent, clock, tripped, trip, frame, unknown_global, unknown_in_file }
    }

    #[inline]
    pub fn start(&self) {
        COUNTDOWN.with(|left| left.set(STRIDE));
        self.spent.set(0);
    }

    /// Counts work done in Rust. The next interrupt sees it.
    #[inline]
    pub fn charge(&self, work: usize) {
        if work < STRIDE as usize {
            count_down(work as i32);
        } else {
            self.charge_much(work);
        }
    }

    fn charge_much(&self, work: usize) {
        if self.spent.get() == 0 {
            self.clock.set(None);
        }
        let counted = (STRIDE - COUNTDOWN.get()) as u64;
        self.spent.set(self.spent.get().saturating_add(work as u64).saturating_add(counted) - STRIDE as u64);
        COUNTDOWN.set(0);
    }

    /// Once this says no it keeps saying no, so `pcall` cannot save the script.
    pub fn may_go_on(&self, depth: usize) -> bool {
        let Limits { fuel, call_depth, call_time, .. } = self.limits;
        let counted = (STRIDE - COUNTDOWN.get()) as u64;
        let earlier = self.spent.replace(self.spent.get().saturating_add(counted));
        let now = Instant::now();
        // One long gap counts for little: it is likelier a debugger or a sleeping laptop.
        let clock = self.clock.get().filter(|_| earlier > 0);
        let elapsed = clock.map_or(Duration::ZERO, |(then, sum)| sum + (now - then).min(call_time / 2));
        self.clock.set(Some((now, elapsed)));
        if self.spent.get() > fuel {
            self.stop(format!("the script ran out of fuel (the limit is {fuel} a call): is a loop endless?"));
        } else if depth > call_depth {
            self.stop(format!("calls went past the depth limit of {call_depth}: is a recursion endless?"));
        } else if elapsed >= call_time {
            self.stop(format!("one call ran past the time limit of {call_time:?}"));
        }
        COUNTDOWN.set(if self.tripped.get() { 0 } else { STRIDE });
        !self.tripped.get()
    }

    /// Fails the call for passing a limit, and gives the reason back.
    pub fn stop(&self, reason: String) -> String {
        self.trip(Trip::Other(reason.clone()));
        reason
    }

    pub fn trip(&self, trip: Trip) {
        if !self.tripped.replace(true) {
            self.trip.set(Some(trip));
        }
        COUNTDOWN.set(0);
    }

    #[inline]
    pub fn is_tripped(&self) -> bool {
        self.tripped.get()
    }

    /// Notes where the call first failed.
    pub fn locate(&self, find: impl FnOnce() -> Option<Frame>) {
        if self.frame.borrow().is_none() {
            self.frame.replace(find());
        }
    }

    /// Why and where the call failed. The meter is then clear for the next.
    pub fn take_failure(&self) -> (Option<Trip>, Option<Frame>) {
        self.tripped.set(false);
        (self.trip.take(), self.frame.take())
    }
}
