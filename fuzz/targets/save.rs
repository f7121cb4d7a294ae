#![no_main]

use std::sync::{LazyLock, Mutex};

use moonsteer::Simulation;

static SIMULATION: LazyLock<Mutex<Simulation>> =
    LazyLock::new(|| Simulation::builder().build().unwrap().into());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Mend the checksum, or nothing would get past it.
    let mut save = bytes.to_vec();
    if let Some((header, body)) = save.split_at_mut_checked(27) {
        header[19..].copy_from_slice(&xxhash_rust::xxh3::xxh3_64(body).to_le_bytes());
    }
    let mut simulation = SIMULATION.lock().unwrap();
    if simulation.load(&save).is_ok() {
        (0..3).for_each(|_| simulation.step());
        simulation.drain_events().for_each(drop);
        simulation.agents().for_each(|agent| assert!(agent.pose().position.is_finite()));
        let again = simulation.save();
        simulation.load(&again).unwrap();
    }
});
