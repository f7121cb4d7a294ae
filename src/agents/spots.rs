//! Finds spots by tag and place. They never move, so this is changed only when one of them is, and costs a step nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::id::AgentId;
use crate::space::GroundAccess;

/// The side of a square, in metres. Searches for a bed or for cover are a few of these wide.
pub(crate) const SPOT_SQUARE: f32 = 8.0;

/// This is a square's row and column, and an agent in it.
type Key = (i32, i32, AgentId);

fn square_at(point: Vec3) -> (i32, i32) {
    let square = (point / SPOT_SQUARE).floor();
    (square.y as i32, square.x as i32)
}

/// The spots that have one tag.
#[derive(Clone, Debug, Default)]
pub(crate) struct TaggedSpots(BTreeMap<Key, Vec3>);

impl TaggedSpots {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Gives `found` each that is within `radius` of `centre`. Returns how many it has looked at.
    pub fn within(&self, centre: Vec3, radius: f32, mut found: impl FnMut(AgentId)) -> usize {
        let ((bottom, left), (top, right)) = (square_at(centre - radius), square_at(centre + radius));
        let (mut next_row, mut looks) = (Some(bottom).filter(|_| radius >= 0.0), 0);
        while let Some(row) = next_row.take().filter(|&row| row <= top) {
            for (&(its_row, column, id), position) in self.0.range((row, left, AgentId(0))..) {
                looks += 1;
                if its_row > row || column > right {
                    next_row = if its_row > row { Some(its_row) } else { row.checked_add(1) };
                    break;
                } else if position.distance_squared(centre) <= radius * radius {
                    found(id);
                }
            }
        }
        looks
    }
}

/// The key is a tag. Snapshots share those that have not changed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spots(FxHashMap<Box<[u8]>, Arc<TaggedSpots>>);

impl Spots {
    #[inline]
    pub fn tagged(&self, tag: &[u8]) -> Option<&TaggedSpots> {
        self.0.get(tag).map(|spots| &**spots)
    }

    pub(super) fn insert(&mut self, id: AgentId, position: Vec3, access: GroundAccess) {
        let (row, column) = square_at(position);
        for tag in access.tags() {
            Arc::make_mut(self.0.entry(tag.as_bytes().into()).or_default())
                .0
                .insert((row, column, id), position);
        }
    }

    /// The spot must be as it was when it was inserted.
    pub(super) fn remove(&mut self, id: AgentId, position: Vec3, access: GroundAccess) {
        let (row, column) = square_at(position);
        for tag in access.tags().map(str::as_bytes) {
            let Some(spots) = self.0.get_mut(tag) else { continue };
            Arc::make_mut(spots).0.remove(&(row, column, id));
            if spots.count() == 0 {
                self.0.remove(tag);
            }
        }
    }
}
