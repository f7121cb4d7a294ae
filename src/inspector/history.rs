use std::collections::VecDeque;

use crate::simulation::{Error, Simulation};

const SECONDS: f64 = 30.0;
const MOST_BYTES: usize = 128 << 20;
/// Seconds between saves, when the budget allows it.
const FINEST: f64 = 0.05;

/// Saves of the recent past, by step. A big world gets fewer, so that they still span the time.
#[derive(Default)]
pub(super) struct History {
    saves: VecDeque<(u64, Vec<u8>)>,
    bytes: usize,
    /// The step that the simulation was last seen at.
    seen: u64,
}

impl History {
    pub fn record(&mut self, simulation: &Simulation) {
        let (step, dt) = (simulation.steps(), simulation.dt());
        let seen = std::mem::replace(&mut self.seen, step);
        // Playing on from a rewind abandons the old future.
        while step != seen && self.saves.back().is_some_and(|(saved, _)| *saved > seen.min(step)) {
            self.bytes -= self.saves.pop_back().map_or(0, |(_, save)| save.len());
        }
        let is_due = self.saves.back().is_none_or(|(saved, save)| {
            let interval = FINEST.max(SECONDS * save.len() as f64 / MOST_BYTES as f64);
            step > *saved && (step - saved) as f64 * dt >= interval - dt / 2.0
        });
        if is_due {
            self.push(simulation);
        }
    }

    fn push(&mut self, simulation: &Simulation) {
        let (step, mut save) = (simulation.steps(), simulation.save());
        save.shrink_to_fit();
        self.bytes += save.len();
        self.saves.push_back((step, save));
        let is_old = |(saved, _): &(u64, _)| (step - saved) as f64 * simulation.dt() > SECONDS;
        while self.saves.len() > 1 && (self.bytes > MOST_BYTES || self.saves.front().is_some_and(is_old)) {
            self.bytes -= self.saves.pop_front().map_or(0, |(_, save)| save.len());
        }
    }

    /// The first and last steps that can be gone back to.
    pub fn span(&self) -> Option<(u64, u64)> {
        Some((self.saves.front()?.0, self.saves.back()?.0))
    }

    /// Loads the last save at or before `step`.
    pub fn rewind(&mut self, simulation: &mut Simulation, step: u64) -> Result<(), Error> {
        self.record(simulation);
        // So that scrubbing can come back to the very moment that it left.
        if self.span().is_some_and(|(_, last)| last < simulation.steps()) {
            self.push(simulation);
        }
        let at = self.saves.partition_point(|(saved, _)| *saved <= step).saturating_sub(1);
        self.saves.get(at).map_or(Ok(()), |(_, save)| simulation.load(save))?;
        self.seen = simulation.steps();
        Ok(())
    }
}
