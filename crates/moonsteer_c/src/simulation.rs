//! The handle, and its clock.

use std::sync::{Arc, Mutex, RwLock, TryLockError};

use crate::boundary::arguments::required;
use crate::boundary::loan::Loan;
use crate::boundary::retention::FrameCount;
use crate::status::{Outcome, Status, answer_about, attempt};

/// A world of agents. Many threads may ask at once, but a call that changes it must have it to itself.
pub struct Simulation {
    inner: RwLock<moonsteer::Simulation>,
    frames: FrameCount,
    /// These bytes of a recording in memory are yet to be taken.
    pub(crate) recorded: Arc<Mutex<Vec<u8>>>,
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.frames.end();
    }
}

impl Simulation {
    pub(crate) fn handle(simulation: moonsteer::Simulation) -> *mut Self {
        Box::into_raw(Box::new(Self {
            inner: simulation.into(),
            frames: FrameCount::default(),
            recorded: Arc::default(),
        }))
    }
}

#[track_caller]
pub(crate) fn ask<T>(
    sim: Option<&Simulation>,
    out: Option<&mut T>,
    body: impl FnOnce(&moonsteer::Simulation, &Loan) -> Outcome<T>,
) -> Status {
    answer_about(sim.map(|sim| &sim.frames), out, |loan| {
        body(&*required(sim, "sim")?.inner.try_read()?, loan)
    })
}

pub(crate) fn change(
    sim: Option<&Simulation>,
    body: impl FnOnce(&mut moonsteer::Simulation) -> Outcome<()>,
) -> Status {
    attempt(|| body(&mut *required(sim, "sim")?.inner.try_write()?))
}

#[track_caller]
pub(crate) fn change_and_answer<T>(
    sim: Option<&Simulation>,
    out: Option<&mut T>,
    body: impl FnOnce(&mut moonsteer::Simulation, &Loan) -> Outcome<T>,
) -> Status {
    answer_about(sim.map(|sim| &sim.frames), out, |loan| {
        body(&mut *required(sim, "sim")?.inner.try_write()?, loan)
    })
}

/// Frees it, unless a call is still using it. NULL is ignored.
///
/// # Safety
/// It must not be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn moonsteer_free(sim: *mut Simulation) -> Status {
    attempt(|| {
        // SAFETY: it is null, or a handle that has not been freed.
        let Some(handle) = (unsafe { sim.as_ref() }) else { return Ok(()) };
        if let Err(busy @ TryLockError::WouldBlock) = handle.inner.try_write() {
            return Err(busy.into());
        }
        // SAFETY: it came from a `Box`, nothing is using it, and the caller promises that nothing will.
        drop(unsafe { Box::from_raw(sim) });
        Ok(())
    })
}

/// Takes one fixed step.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_step(sim: Option<&Simulation>) -> Status {
    change(sim, |inner| {
        sim.inspect(|sim| sim.frames.count_frame());
        inner.step();
        Ok(())
    })
}

/// Takes as many fixed steps as a frame covers, up to a quarter of a second, and says how many. Poses allow for the time left over.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_advance(
    sim: Option<&Simulation>,
    frame_seconds: f64,
    out: Option<&mut u32>,
) -> Status {
    change_and_answer(sim, out, |inner, _| {
        sim.inspect(|sim| sim.frames.count_frame());
        Ok(inner.advance(frame_seconds))
    })
}

/// Seconds in a step.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_dt(sim: Option<&Simulation>, out: Option<&mut f64>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.dt()))
}

/// Steps taken, those before a save included.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_steps(sim: Option<&Simulation>, out: Option<&mut u64>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.steps()))
}

/// Seconds simulated.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_time(sim: Option<&Simulation>, out: Option<&mut f64>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.time()))
}
