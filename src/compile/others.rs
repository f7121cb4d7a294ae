//! A list of agents for each lane. A loop over it takes the k-th agent of every list together.

use std::cell::OnceCell;

use super::operand::Operand;
use crate::crowd::Neighbourhoods;
use crate::lanes::{Column, Mask};

pub(super) struct Others {
    pub lists: Neighbourhoods,
    /// The lanes that have a list.
    lanes: Mask,
    /// The rank of lane 0, if a list may hold the lane's own agent.
    first_rank: Option<u32>,
    /// Each k's agents, and the lanes that have so many.
    columns: OnceCell<Vec<(Operand, Mask)>>,
}

impl Others {
    pub fn new(lists: Neighbourhoods, lanes: Mask, first_rank: Option<u32>) -> Self {
        Self { lists, lanes, first_rank, columns: OnceCell::new() }
    }

    pub fn columns(&self) -> &[(Operand, Mask)] {
        self.columns.get_or_init(|| {
            let mut having = self.lanes;
            let counts = Column::gather(having, |lane| self.lists.of(lane).len() as u32);
            let column = |at: usize| {
                having = counts.test(having, |count| count > at as u32);
                let ranks = Column::gather(having, |lane| self.lists.of(lane)[at]);
                let is_me = |first| having.filter(|lane| ranks.get(lane) == first + lane as u32);
                let selves = self.first_rank.map_or(Mask::NONE, is_me);
                let mut agents = Operand::Other(ranks);
                agents.merge(having - selves, Operand::Me, selves);
                (agents, having)
            };
            (0..self.lists.longest()).map(column).collect()
        })
    }
}
