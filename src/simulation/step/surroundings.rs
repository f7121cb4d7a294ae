//! Notices when something changes that a steady stack may have read.

use std::sync::Arc;

use crate::program::Program;

/// This is all that a steady stack depends on, besides its own agent.
#[derive(Default)]
pub(in crate::simulation) struct Surroundings {
    program: Option<Arc<Program>>,
    switched_off: Vec<bool>,
    muted: Vec<usize>,
    counts: [u64; 3],
}

impl Surroundings {
    /// Brings it up to date, and returns whether it had changed. `counts` change whenever anything else does.
    pub fn update(
        &mut self,
        program: &Arc<Program>,
        switched_off: &[bool],
        muted: &[usize],
        counts: [u64; 3],
    ) -> bool {
        let is_same = self.program.as_ref().is_some_and(|known| Arc::ptr_eq(known, program))
            && (counts, switched_off, muted) == (self.counts, &self.switched_off, &self.muted);
        if !is_same {
            *self = Self {
                program: Some(program.clone()),
                switched_off: switched_off.into(),
                muted: muted.into(),
                counts,
            };
        }
        !is_same
    }
}
