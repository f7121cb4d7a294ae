//! Saves and rollback.

use crate::boundary::arguments::{List, Text, required};
use crate::simulation::{Simulation, ask, change};
use crate::status::{Status, answer, attempt};

/// The whole state, in memory.
pub struct Snapshot(moonsteer::Snapshot);

/// A fingerprint of the whole state. Two games in lockstep have desynced if theirs differ.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_hash(sim: Option<&Simulation>, out: Option<&mut u64>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.hash()))
}

/// The whole state. Packs are not in it.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_save(sim: Option<&Simulation>, out: Option<&mut List<u8>>) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.list(sim.save())))
}

/// Writes a save to a file. A crash meanwhile leaves the old file whole.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_save_to(sim: Option<&Simulation>, path: Text) -> Status {
    ask(sim, Some(&mut ()), |sim, _| Ok(sim.save_to(path.read("path")?)?))
}

/// Replaces the whole state with a save's.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_load(sim: Option<&Simulation>, save: List<u8>) -> Status {
    change(sim, |sim| Ok(sim.load(save.read("save")?)?))
}

/// What a save holds, far more quickly, for `moonsteer_snapshot_free` to free.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_snapshot(sim: Option<&Simulation>, out: Option<&mut *mut Snapshot>) -> Status {
    ask(sim, out, |sim, _| Ok(Box::into_raw(Box::new(Snapshot(sim.snapshot())))))
}

/// Goes back to a snapshot. Ids that were given out since will be given out again.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_restore(sim: Option<&Simulation>, snapshot: Option<&Snapshot>) -> Status {
    change(sim, |sim| Ok(sim.restore(&required(snapshot, "snapshot")?.0)?))
}

/// The steps that had been taken.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_snapshot_steps(snapshot: Option<&Snapshot>, out: Option<&mut u64>) -> Status {
    answer(out, |_| Ok(required(snapshot, "snapshot")?.0.steps()))
}

/// NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_snapshot_free(snapshot: Option<Box<Snapshot>>) -> Status {
    attempt(|| {
        drop(snapshot);
        Ok(())
    })
}
