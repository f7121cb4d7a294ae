//! Changes scripts and numbers under living agents.

use crate::boundary::arguments::{File, List, Text};
use crate::simulation::{Simulation, ask, change};
use crate::status::Status;

/// The names that can be spawned.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_behaviours(sim: Option<&Simulation>, out: Option<&mut List<Text>>) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.list(sim.behaviours().map(|name| loan.text(name)))))
}

/// Reads the packs again now. On an error the old files stay in use.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_reload(sim: Option<&Simulation>) -> Status {
    change(sim, |sim| Ok(sim.reload()?))
}

/// Replaces the pack in memory of that name, or adds one, and reloads.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set_pack(sim: Option<&Simulation>, name: Text, files: List<File>) -> Status {
    change(sim, |sim| Ok(sim.set_pack(name.read("name")?, files.files()?)?))
}

/// Lays one value, written in RON, over every pack.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_set(sim: Option<&Simulation>, path: Text, value: Text) -> Status {
    change(sim, |sim| Ok(sim.set(path.read("path")?, value.read("value")?)?))
}

/// A fingerprint of the files and values in use, to compare before a lockstep game.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_pack_hash(sim: Option<&Simulation>, out: Option<&mut u64>) -> Status {
    ask(sim, out, |sim, _| Ok(sim.pack_hash()))
}
