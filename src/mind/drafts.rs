//! Copies that a batch changes in place of the originals, which other threads are still reading.

use crate::lanes::{LANES, Mask};

/// This holds at most one draft for each lane.
#[derive(Debug, Default)]
pub(crate) struct Drafts<T> {
    /// Each comes with its lane. Those past `count` are spare, and are kept for their allocations.
    items: Vec<(u32, T)>,
    count: usize,
    lanes: Mask,
    /// It says which item is each lane's.
    places: Vec<u8>,
}

impl<T: Clone + Default> Drafts<T> {
    pub(super) fn clear(&mut self) {
        self.count = 0;
        self.lanes = Mask::NONE;
    }

    #[inline]
    pub(super) fn lanes(&self) -> Mask {
        self.lanes
    }

    #[inline]
    pub(super) fn get(&self, lane: usize) -> Option<&T> {
        self.lanes.contains(lane).then(|| &self.items[usize::from(self.places[lane])].1)
    }

    /// It copies `original` if the lane has no draft yet.
    pub(super) fn get_or_copy(&mut self, lane: usize, original: &T) -> &mut T {
        if !self.lanes.contains(lane) {
            if self.count == self.items.len() {
                self.items.push(Default::default());
                self.places.resize(LANES, 0);
            }
            self.items[self.count].0 = lane as u32;
            self.items[self.count].1.clone_from(original);
            self.places[lane] = self.count as u8;
            self.lanes.insert(lane);
            self.count += 1;
        }
        &mut self.items[usize::from(self.places[lane])].1
    }

    /// Each draft comes with its lane.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        self.items[..self.count].iter_mut().map(|(lane, draft)| (*lane, draft))
    }
}
