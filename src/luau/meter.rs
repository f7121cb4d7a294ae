//! Counts what scripts use, and says when a call has passed a limit.
//!
//! Fuel and depth are judged at the same moments on every machine. The clock is a last resort, for
//! work that Luau does without telling anyone, such as comparing two vast strings.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use crate::mind::{Failure, FailureKind, Limit};
use crate::pack::Limits;

/// This much fuel passes between two checks of the depth, and then between two readings of the clock.
const STRIDE: u64 = 64;
/// The time that a unit of fuel may take. Honest work takes a tenth of it or less.
const NANOS_PER_FUEL: u64 = if cfg!(debug_assertions) { 2500 } else { 250 };
/// Each call is allowed the time of this much fuel for starting and ending.
const CALL_OVERHEAD: u64 = 16;

#[derive(Clone, Copy)]
struct Reading {
    time: Instant,
    burnt: u64,
}

pub(super) struct Meter {
    pub limits: Limits,
    /// This is all the fuel that this VM has used. The next four are moments on this scale.
    burnt: Cell<u64>,
    /// This is in the far future until the first call, so that setting up the sandbox is free.
    call_began: Cell<u64>,
    next_depth_check: Cell<u64>,
    next_reading: Cell<u64>,
    /// The earliest moment at which anything needs attention.
    next_look: Cell<u64>,
    /// What one of Luau's interrupts costs.
    pub tick: Cell<u64>,
    last_reading: Cell<Reading>,
    calls_since_reading: Cell<u64>,
    call_time: Cell<Duration>,
    /// Time in this pass that fuel does not account for.
    overtime: Cell<Duration>,
    /// Whether the clock is read at every interrupt.
    is_wary: Cell<bool>,
    trip: RefCell<Option<Failure>>,
    is_tripped: Cell<bool>,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            burnt: Cell::new(0),
            call_began: Cell::new(u64::MAX),
            next_depth_check: Cell::new(u64::MAX),
            next_reading: Cell::new(4 * STRIDE),
            next_look: Cell::new(0),
            tick: Cell::new(1),
            last_reading: Cell::new(Reading { time: Instant::now(), burnt: 0 }),
            calls_since_reading: Cell::new(0),
            call_time: Cell::default(),
            overtime: Cell::default(),
            is_wary: Cell::new(false),
            trip: RefCell::new(None),
            is_tripped: Cell::new(false),
        }
    }

    pub fn begin_pass(&self) {
        self.overtime.set(Duration::ZERO);
    }

    /// The time since the last reading was not the scripts'.
    pub fn restart_clock(&self) {
        self.last_reading.set(Reading { time: Instant::now(), burnt: self.burnt.get() });
    }

    #[inline]
    pub fn begin_call(&self) {
        let now = self.burnt.get() + 1;
        self.burnt.set(now);
        self.calls_since_reading.set(self.calls_since_reading.get() + 1);
        self.call_began.set(now);
        self.call_time.set(Duration::ZERO);
        self.next_depth_check.set(now + STRIDE);
        if self.next_look.get() > now {
            self.next_look.set(self.next_reading.get().min(now + self.limits.fuel.min(STRIDE)));
        }
        self.is_tripped.set(false);
        // Then the time that passes a limit is all this call's, and no other is blamed for it.
        if self.is_wary.get() {
            self.restart_clock();
        }
    }

    /// Returns the fuel used by the call so far. Work that was refused for costing too much does not count.
    #[inline]
    pub fn used(&self) -> u64 {
        self.charged().min(self.limits.fuel)
    }

    #[inline]
    fn charged(&self) -> u64 {
        self.burnt.get().saturating_sub(self.call_began.get())
    }

    /// Counts fuel, and says whether it is time to [`look`](Self::look).
    #[inline]
    pub fn burn(&self, fuel: u64) -> bool {
        let burnt = self.burnt.get() + fuel.min(1 << 40);
        self.burnt.set(burnt);
        burnt >= self.next_look.get()
    }

    /// Brings the next look forward to the next interrupt.
    #[inline]
    pub fn look_soon(&self) {
        self.next_look.set(0);
    }

    /// Judges the call against the limits. `has_large_values` says that one operator could be slow.
    pub fn look(&self, depth: impl FnOnce() -> usize, has_large_values: bool) -> Result<(), Failure> {
        let Limits { fuel, call_depth, call_time, .. } = self.limits;
        let now = self.burnt.get();
        if self.charged() > fuel {
            let message =
                format!("the script ran out of fuel (the limit is {fuel} a call): is a loop endless?");
            return Err(Failure::over_limit(message));
        }
        if now >= self.next_depth_check.get() {
            self.next_depth_check.set(now + STRIDE);
            if depth() > call_depth {
                let message =
                    format!("calls went past the depth limit of {call_depth}: is a recursion endless?");
                return Err(Failure::over_limit(message));
            }
        }
        if now >= self.next_reading.get() || has_large_values {
            self.read_clock()?;
            self.is_wary.set(has_large_values || self.overtime.get() > call_time / 10);
            self.next_reading.set(now + if self.is_wary.get() { 1 } else { STRIDE });
        }
        let out_of_fuel = self.call_began.get().saturating_add(fuel).saturating_add(1);
        self.next_look.set(out_of_fuel.min(self.next_depth_check.get()).min(self.next_reading.get()));
        Ok(())
    }

    fn read_clock(&self) -> Result<(), Failure> {
        let limit = self.limits.call_time;
        let now = Reading { time: Instant::now(), burnt: self.burnt.get() };
        let then = self.last_reading.replace(now);
        // One long gap counts for little: it is likelier a debugger or a sleeping laptop.
        let gap = (now.time - then.time).min(limit / 2);
        if then.burnt >= self.call_began.get() {
            self.call_time.set(self.call_time.get().saturating_add(gap));
        }
        let fuel = now.burnt - then.burnt + CALL_OVERHEAD * self.calls_since_reading.take();
        let paid_for = Duration::from_nanos(fuel.saturating_mul(NANOS_PER_FUEL));
        self.overtime.set(self.overtime.get().saturating_add(gap).saturating_sub(paid_for));
        let message = if self.call_time.get() >= limit {
            format!("one call ran past the time limit of {limit:?}")
        } else if self.overtime.get() >= limit {
            format!("calls that are slow on little fuel together ran past the time limit of {limit:?}")
        } else {
            return Ok(());
        };
        Err(Failure::new(FailureKind::Limit(Limit::Time), message))
    }

    /// Fails the call for good, so that `pcall` cannot save it. The first reason stands.
    pub fn trip(&self, failure: Failure) {
        if !self.is_tripped.replace(true) {
            self.trip.replace(Some(failure));
        }
        self.look_soon();
    }

    /// Returns why the call has failed for good, if it has.
    #[inline]
    pub fn tripped(&self) -> Option<Failure> {
        if self.is_tripped.get() { self.trip.borrow().clone() } else { None }
    }
}
