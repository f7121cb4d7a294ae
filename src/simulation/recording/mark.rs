//! Where in a recording a snapshot was taken, so that a rollback to it costs the file nothing.

use std::sync::atomic::{AtomicU64, Ordering};

/// Every stretch of every recording has a number of its own.
static STRETCHES: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
pub(in crate::simulation) struct Mark {
    stretch: u64,
    pub(super) row: u64,
    /// These entries of the row had been written.
    pub(super) entries: Vec<u8>,
}

/// Knows which marks are still in the recording's past. A stretch lasts from one rollback to the next.
pub(super) struct Stretches {
    /// Each has its number, and the row and the byte up to which it has not been rolled back.
    ended: Vec<(u64, (u64, usize))>,
    present: u64,
}

impl Stretches {
    /// A game that rolls back in every frame can go back this many frames, at no cost.
    const MOST_KEPT: usize = 4096;

    pub fn new() -> Self {
        Self { ended: Vec::new(), present: STRETCHES.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn mark(&self, row: u64, entries: &[u8]) -> Mark {
        Mark { stretch: self.present, row, entries: entries.into() }
    }

    /// Begins a new stretch at `mark`. Returns false, and changes nothing, if that is not in the past.
    pub fn go_back_to(&mut self, mark: &Mark) -> bool {
        let place = (mark.row, mark.entries.len());
        let is_kept = |&(stretch, end): &(u64, _)| stretch == mark.stretch && place <= end;
        if mark.stretch != self.present && !self.ended.iter().rev().any(is_kept) {
            return false;
        }
        self.ended.push((std::mem::replace(&mut self.present, Self::new().present), place));
        self.ended
            .iter_mut()
            .rev()
            .skip(1)
            .take_while(|(_, end)| *end > place)
            .for_each(|(_, end)| *end = place);
        if self.ended.len() > 2 * Self::MOST_KEPT {
            self.ended.drain(..Self::MOST_KEPT);
        }
        true
    }
}
