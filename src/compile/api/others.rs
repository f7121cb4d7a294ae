//! A list of agents for each lane. A loop over it takes the k-th agent of every list together.

use std::cell::OnceCell;

use crate::lanes::{Column, Mask};
use crate::senses::Neighbourhoods;

pub(in crate::compile) struct Others {
    pub lists: Neighbourhoods,
    pub counts: Column<u32>,
    /// The lanes that have a list.
    lanes: Mask,
    /// The rank of lane 0, if a list may hold the lane's own agent.
    first_rank: Option<u32>,
    rows: OnceCell<Vec<Row>>,
}

/// The k-th agent of each list.
pub(in crate::compile) struct Row {
    pub ranks: Column<u32>,
    /// The lanes that have so many, and those for which it is their own.
    pub lanes: Mask,
    pub selves: Mask,
}

impl Others {
    pub fn new(lists: Neighbourhoods, lanes: Mask, first_rank: Option<u32>) -> Self {
        let counts = Column::gather(lanes, |lane| lists.span(lane).len() as u32);
        Self { lists, counts, lanes, first_rank, rows: OnceCell::new() }
    }

    pub fn rows(&self) -> &[Row] {
        self.rows.get_or_init(|| {
            let (all, mut lanes) = (self.lists.all(), self.lanes);
            let row = |at: usize| {
                lanes = self.counts.test(lanes, |count| count > at as u32);
                let ranks = Column::gather(lanes, |lane| all[self.lists.span(lane).start + at]);
                let is_me = |first| lanes.filter(|lane| ranks.get(lane) == first + lane as u32);
                Row { selves: self.first_rank.map_or(Mask::NONE, is_me), ranks, lanes }
            };
            (0..self.lists.longest()).map(row).collect()
        })
    }
}
