//! Levels that are baked apart, and put into a world as pieces.

use crate::boundary::arguments::{List, required};
use crate::shapes::Level;
use crate::simulation::{Simulation, ask, change};
use crate::status::{Status, answer, attempt};

/// The walkable ground of a level. Any thread may use it, and several at once.
pub struct BakedLevel(moonsteer::BakedLevel);

/// Finds a level's walkable ground, for `moonsteer_baked_level_free` to free. It needs no simulation, so any thread may call it.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_bake(level: Option<&Level>, out: Option<&mut *mut BakedLevel>) -> Status {
    answer(out, |_| Ok(Box::into_raw(Box::new(BakedLevel(required(level, "level")?.read()?.bake()?)))))
}

/// Reads the contents of a `.ground` file, for `moonsteer_baked_level_free` to free.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_baked_level_from_bytes(
    bytes: List<u8>,
    out: Option<&mut *mut BakedLevel>,
) -> Status {
    answer(out, |_| {
        Ok(Box::into_raw(Box::new(BakedLevel(moonsteer::BakedLevel::from_bytes(bytes.read("bytes")?)?))))
    })
}

/// The contents of a `.ground` file.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_baked_level_to_bytes(
    baked: Option<&BakedLevel>,
    out: Option<&mut List<u8>>,
) -> Status {
    answer(out, |loan| Ok(loan.list(required(baked, "baked")?.0.to_bytes())))
}

/// A world that has it as a piece keeps that. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_baked_level_free(baked: Option<Box<BakedLevel>>) -> Status {
    attempt(|| {
        drop(baked);
        Ok(())
    })
}

/// Adds a piece of level under a number of the game's own, or replaces the one that has that number.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_put_level_piece(
    sim: Option<&Simulation>,
    key: u32,
    piece: Option<&BakedLevel>,
) -> Status {
    change(sim, |sim| Ok(sim.put_level_piece(key, &required(piece, "piece")?.0)?))
}

/// The agents that stood on it are suspended until it comes back.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_remove_level_piece(sim: Option<&Simulation>, key: u32) -> Status {
    change(sim, |sim| Ok(sim.remove_level_piece(key).map(drop)?))
}

/// The keys of the pieces that are in, in order.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_level_pieces(sim: Option<&Simulation>, out: Option<&mut List<u32>>) -> Status {
    ask(sim, out, |sim, loan| Ok(loan.list(sim.level_pieces().map(|(key, _)| key))))
}
