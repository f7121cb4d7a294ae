//! How every call ends. No panic gets past this.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, Location, catch_unwind};

use moonsteer::{Diagnostics, Error};

use crate::boundary::arguments::{BadArgument, List, Text, required};
use crate::boundary::loan::{Loan, c_text};
use crate::boundary::retention::{FrameCount, keep};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub enum Status {
    Ok,
    /// A null pointer, text that is not UTF-8, or a number that is not in its enum.
    BadArgument,
    /// A NaN, an unknown name, or something out of range or past a limit.
    Invalid,
    /// A pack or a scene has errors. `moonsteer_last_diagnostics` lists them.
    Files,
    NoSuchAgent,
    NoSuchBehaviour,
    NoSuchObstacle,
    NoSuchRegion,
    NoSuchLink,
    BadSave,
    /// The system refused a file, a thread or a port.
    Io,
    /// Another thread, or the call that this callback came from, is using the handle.
    Busy,
    /// A fault in moonsteer. All that can now be done with the handle is to free it.
    Panicked,
    /// The header and the library are of different releases.
    WrongRelease,
}

pub(crate) struct Fault {
    status: Status,
    message: CString,
    diagnostics: Diagnostics,
}

pub(crate) type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn new(status: Status, message: &str) -> Self {
        Self { status, message: c_text(message), diagnostics: Diagnostics::default() }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        let status = match error {
            Error::Files(diagnostics) => return Self { diagnostics, ..Self::new(Status::Files, &message) },
            Error::NoSuchAgent(_) => Status::NoSuchAgent,
            Error::NoSuchBehaviour { .. } => Status::NoSuchBehaviour,
            Error::NoSuchObstacle(_) => Status::NoSuchObstacle,
            Error::NoSuchRegion(_) => Status::NoSuchRegion,
            Error::NoSuchLink(_) => Status::NoSuchLink,
            Error::BadSave(_) => Status::BadSave,
            Error::Io(_) => Status::Io,
            _ => Status::Invalid,
        };
        Self::new(status, &message)
    }
}

impl From<moonsteer::NoSuchAgent> for Fault {
    fn from(error: moonsteer::NoSuchAgent) -> Self {
        Error::from(error).into()
    }
}

impl From<BadArgument> for Fault {
    fn from(BadArgument(message): BadArgument) -> Self {
        Self::new(Status::BadArgument, &message)
    }
}

impl<Guard> From<std::sync::TryLockError<Guard>> for Fault {
    fn from(error: std::sync::TryLockError<Guard>) -> Self {
        match error {
            std::sync::TryLockError::WouldBlock => Self::new(Status::Busy, "another call is still using it"),
            std::sync::TryLockError::Poisoned(_) => {
                Self::new(Status::Panicked, "an earlier call on it panicked")
            }
        }
    }
}

thread_local! {
    static LAST_FAULT: RefCell<Option<Fault>> = const { RefCell::new(None) };
}

/// Runs a call that has no answer.
pub(crate) fn attempt(body: impl FnOnce() -> Outcome<()>) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::Ok,
        Ok(Err(fault)) => record(fault),
        Err(payload) => {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no reason was given");
            record(Fault::new(Status::Panicked, &format!("moonsteer panicked: {text}")))
        }
    }
}

fn record(fault: Fault) -> Status {
    let status = fault.status;
    // A thread that is ending has nowhere to keep it.
    LAST_FAULT.try_with(|last| last.replace(Some(fault))).ok();
    status
}

/// Runs a call whose answer goes in `out`.
#[track_caller]
pub(crate) fn answer<T>(out: Option<&mut T>, body: impl FnOnce(&Loan) -> Outcome<T>) -> Status {
    answer_about(None, out, body)
}

/// As [`answer`], for the simulation whose `frames` these are.
#[track_caller]
pub(crate) fn answer_about<T>(
    frames: Option<&FrameCount>,
    out: Option<&mut T>,
    body: impl FnOnce(&Loan) -> Outcome<T>,
) -> Status {
    let function = Location::caller();
    attempt(|| {
        let (out, loan) = (required(out, "out")?, Loan::default());
        let answer = body(&loan)?;
        keep(function, loan.into_storage(), frames);
        *out = answer;
        Ok(())
    })
}

/// Why this thread's latest failed call failed. It lasts until the next one fails, and is never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_last_error() -> *const c_char {
    let message = LAST_FAULT.try_with(|last| last.borrow().as_ref().map(|fault| fault.message.as_ptr()));
    message.ok().flatten().unwrap_or(c"".as_ptr())
}

/// Something wrong in a file.
#[repr(C)]
pub struct Diagnostic {
    file: Text,
    /// Counts from 1. It is 0 when the fault is the whole file's.
    line: usize,
    /// The cause, in one line.
    message: Text,
    /// All of it, with the line quoted.
    text: Text,
    is_warning: bool,
}

pub(crate) fn lend_diagnostics(all: &[moonsteer::Diagnostic], loan: &Loan) -> List<Diagnostic> {
    loan.list(all.iter().map(|it| Diagnostic {
        file: loan.text(it.file()),
        line: it.line().unwrap_or(0),
        message: loan.text(it.message()),
        text: loan.text(&it.to_string()),
        is_warning: it.is_warning(),
    }))
}

/// The faults in files that made this thread's latest failed call fail, if that is why it did.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_last_diagnostics(out: Option<&mut List<Diagnostic>>) -> Status {
    answer(out, |loan| {
        let lend = |fault: &Fault| lend_diagnostics(&fault.diagnostics, loan);
        Ok(LAST_FAULT.with_borrow(|last| last.as_ref().map(lend).unwrap_or_default()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_spoils_only_its_handle() {
        let handle = std::sync::Mutex::new(());
        let status = attempt(|| handle.try_lock().map(|_held| panic!("a fault {}", 7)).map_err(Fault::from));
        let message = LAST_FAULT.take().unwrap().message;
        assert_eq!((status, &*message), (Status::Panicked, c"moonsteer panicked: a fault 7"));
        assert_eq!(attempt(|| Ok(handle.try_lock().map(drop)?)), Status::Panicked);
        assert_eq!(attempt(|| Ok(())), Status::Ok);
    }
}
