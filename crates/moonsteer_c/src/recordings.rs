//! Recordings, and comparing them.

use std::sync::{Arc, Mutex, PoisonError};

use crate::boundary::arguments::{AgentId, List, Text, required};
use crate::boundary::loan::Loan;
use crate::builder::{Builder, take};
use crate::simulation::{Simulation, ask, change};
use crate::status::{Status, answer};

/// The first place where two runs differ.
#[repr(C)]
pub struct Difference {
    /// This many steps had been taken.
    step: u64,
    /// `MOONSTEER_NO_AGENT` for a part of the world.
    agent: AgentId,
    /// This is what differs, such as `target`, `memory.gold` or `map`.
    field: Text,
    /// Only one side made this call. It may be NULL.
    call: Text,
    /// This `file:line` of a script gave the other value. It may be NULL.
    place: Text,
    /// This says it all in words.
    text: Text,
}

/// What came of comparing two runs.
#[repr(C)]
pub struct Comparison {
    /// NULL if they are the same.
    difference: *const Difference,
    /// These say what else a reader should know, such as that the packs or the releases differ.
    notes: List<Text>,
}

impl Comparison {
    fn lend(comparison: &moonsteer::Comparison, loan: &Loan) -> Self {
        let difference = comparison.difference.as_ref().map(|it| Difference {
            step: it.step,
            agent: AgentId::or_none(it.agent),
            field: loan.text(&it.field),
            call: loan.optional_text(it.call.as_deref()),
            place: loan.optional_text(it.place.as_deref()),
            text: loan.text(&it.to_string()),
        });
        let notes: Vec<_> = comparison.notes.iter().map(|note| loan.text(note)).collect();
        Self { difference: loan.optional(difference), notes: loan.list(notes) }
    }
}

struct Memory(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Memory {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Records the game from now on into one file. A path that cannot be written or a full disk is no error here: it ends the
/// recording with an event.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_record_to(sim: Option<&Simulation>, path: Text) -> Status {
    change(sim, |sim| Ok(sim.record_to(path.read("path")?)?))
}

/// Records into memory, for `moonsteer_take_recorded`. Bytes of an earlier recording that were not taken are dropped.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_record(sim: Option<&Simulation>) -> Status {
    change(sim, |inner| {
        let recorded = &required(sim, "sim")?.recorded;
        inner.stop_recording()?;
        recorded.lock().unwrap_or_else(PoisonError::into_inner).clear();
        Ok(inner.record_into(Memory(recorded.clone()))?)
    })
}

/// The bytes that `moonsteer_record` has written since this was last called. Joined in order, they are the file.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_take_recorded(sim: Option<&Simulation>, out: Option<&mut List<u8>>) -> Status {
    ask(sim, out, |_, loan| {
        let mut recorded = required(sim, "sim")?.recorded.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(loan.list(std::mem::take(&mut *recorded)))
    })
}

/// Ends the recording, if there is one, and waits until all of it is written. `moonsteer_free` does too.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_stop_recording(sim: Option<&Simulation>) -> Status {
    change(sim, |sim| Ok(sim.stop_recording()?))
}

/// Whether a recording is under way.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_is_recording(sim: Option<&Simulation>, out: Option<&mut bool>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.is_recording()))
}

/// Plays a whole recording, with the builder's packs and values on top of its own, and checks every step.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_replay(
    builder: Option<&Builder>,
    recording: List<u8>,
    out: Option<&mut Comparison>,
) -> Status {
    answer(out, |loan| {
        let recording = recording.read("recording")?;
        Ok(Comparison::lend(take(builder)?.replay(recording)?.finish()?, loan))
    })
}

/// Finds the first difference between two recordings, two saves, or one of each.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_diff(
    builder: Option<&Builder>,
    first: List<u8>,
    second: List<u8>,
    out: Option<&mut Comparison>,
) -> Status {
    answer(out, |loan| {
        let (first, second) = (first.read("first")?, second.read("second")?);
        Ok(Comparison::lend(&take(builder)?.diff(first, second)?, loan))
    })
}
