#![no_main]

#[path = "../../tests/suite/game_api/garbling.rs"]
mod garbling;

use moonsteer::Simulation;

const RECORDING: &[u8] = include_bytes!("../../tests/fixtures/format-1.replay");

libfuzzer_sys::fuzz_target!(|changes: Vec<(u8, u16, u8)>| {
    let garbled = garbling::garble(RECORDING, &changes);
    if let Ok(mut replay) = Simulation::builder().replay(&garbled[..]) {
        replay.finish().ok();
        replay.seek(1).ok();
        replay.simulation().agents().for_each(|agent| assert!(agent.pose().position.is_finite()));
        Simulation::builder().diff(RECORDING, &garbled).ok();
    }
});
