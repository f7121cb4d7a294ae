//! What the compiled calls of one batch share, so that each thing is looked up once.

use std::rc::Rc;

use super::frame::Local;
use super::operand::Operand;
use super::others::Others;
use super::words::Word;
use crate::lanes::{Column, Mask};

/// Searches that are remembered.
const MOST_SEARCHES: usize = 4;

pub(super) struct Search {
    pub radii: Column<f32>,
    pub tag: [usize; 2],
    pub lanes: Mask,
    pub found: Rc<Others>,
    /// The last `me:flock` over them: its field of view, its lanes and its results.
    pub flock: Option<(Column<f64>, Mask, [Operand; 4])>,
}

#[derive(Default)]
pub(crate) struct Batch {
    /// Those fields of `me` that no call can change, for every lane.
    pub(super) fields: Vec<(Word, Operand)>,
    /// The lanes whose agents have params of their own.
    pub(super) individuals: Option<Mask>,
    /// The latest is last.
    pub(super) searches: Vec<Search>,
    pub(super) spare_locals: Vec<Local>,
}

impl Batch {
    /// Makes the search that has these radii and this tag the latest, if there is one.
    pub(super) fn recall(&mut self, radii: &Column<f32>, tag: [usize; 2], lanes: Mask) -> Option<&Search> {
        let is_same = |search: &Search| {
            search.tag == tag
                && (lanes - search.lanes).is_empty()
                && search.radii.compare(radii, lanes, |a, b| a.to_bits() == b.to_bits()) == lanes
        };
        let at = self.searches.iter().position(is_same)?;
        self.searches[at..].rotate_left(1);
        self.searches.last()
    }

    pub(super) fn remember(&mut self, search: Search) {
        if self.searches.len() == MOST_SEARCHES {
            self.searches.remove(0);
        }
        self.searches.push(search);
    }
}
