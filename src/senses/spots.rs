//! Adds spots to what a search of the grid has found.

use super::snapshot::Senses;
use crate::agents::{Agents, Tag};
use crate::space::Hits;

impl Senses {
    /// Adds the spots with `tag` that are within `radius` of the agent at `rank`, and keeps the `most` nearest of all.
    /// Returns a count of the work done.
    #[inline]
    pub fn add_spots(
        &self,
        agents: &Agents,
        rank: u32,
        (radius, tag, most): (f32, Option<Tag>, usize),
        hits: &mut Hits,
    ) -> usize {
        let Some(spots) = tag.and_then(|tag| tag.spots) else { return 0 };
        let (mut found, mut work) = (Vec::new(), 0);
        for reach in self.widening(rank, radius, tag).filter(|&reach| most < spots.count() || reach == radius)
        {
            found.clear();
            work += spots.within(self.body(rank).position, reach, |id| found.extend(agents.rank_of(id)));
            if found.len() >= most {
                break;
            }
        }
        found.extend_from_slice(hits.ranks());
        hits.choose(found.iter().copied());
        hits.keep_least(most, |other| self.nearness(rank, other));
        work + found.len()
    }
}
