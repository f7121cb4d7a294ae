//! The order in which tables and functions were made. Unlike their addresses, it repeats.

use rustc_hash::FxHashMap;

/// This many addresses may wait unsorted. Folding them in drops those that have been reused.
const MOST_RECENT: usize = 1 << 16;

#[derive(Default)]
pub(super) struct CreationOrder {
    while_loading: FxHashMap<usize, u64>,
    in_this_call: FxHashMap<usize, u64>,
    /// Few calls ever ask, so noting a creation is only a push.
    recent: Vec<usize>,
    count: u64,
}

impl CreationOrder {
    #[inline]
    pub fn note(&mut self, address: usize) {
        self.recent.push(address);
        if self.recent.len() == MOST_RECENT {
            self.fold();
        }
    }

    fn fold(&mut self) {
        for address in self.recent.drain(..) {
            self.count += 1;
            self.in_this_call.insert(address, self.count);
        }
    }

    /// Higher for what was made later.
    pub fn number(&mut self, address: usize) -> u64 {
        self.fold();
        self.in_this_call.get(&address).or(self.while_loading.get(&address)).copied().unwrap_or(0)
    }

    pub fn finish_loading(&mut self) {
        self.fold();
        self.while_loading = std::mem::take(&mut self.in_this_call);
    }

    #[inline]
    pub fn begin_call(&mut self) {
        self.recent.clear();
        if !self.in_this_call.is_empty() {
            self.in_this_call = FxHashMap::default();
        }
    }
}
