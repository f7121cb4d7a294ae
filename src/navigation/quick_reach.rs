//! Says at once whether there is a way, if a little work will tell.

use super::errand::RouteRequest;
use super::meshed_blocks::MeshedBlocks;
use super::party::{Outcome, Party};
use super::planner::Planner;
use super::route_filter::Jumps;
use super::search::SearchBuffers;
use crate::space::Terrain;

/// It gives up after this much work, which floods about 150 tiles and takes some tens of microseconds.
const MOST_WORK: usize = 600;

impl Planner {
    /// Returns the answer, unless that needs a search of its own, and the work done. Neither depends on the cache.
    pub fn has_way(
        &mut self,
        terrain: &Terrain,
        meshed: &MeshedBlocks,
        request: RouteRequest,
    ) -> (Option<bool>, usize) {
        if terrain.obstacles.airspace().is_some() {
            return (None, 0);
        }
        let (errand, mut jumps) = (request.errand(terrain, [].into_iter()), Jumps::default());
        // Only the step's own searches may make ground count as meshed.
        let mut meshed = meshed.clone();
        let (mut filter, _) = self.workshop.filter(terrain, &errand.profile, &mut jumps, Some(&mut meshed));
        let (mut party, mut dead_ends) = (Party::new(&mut filter, &errand, vec![0]), Vec::new());
        while filter.work < MOST_WORK && !party.has_anyone_going() {
            match party.advance(&mut filter, &errand, &mut dead_ends, &mut SearchBuffers::default()) {
                Outcome::Working => {}
                Outcome::Answered(..) => return (Some(false), filter.work.min(MOST_WORK)),
                Outcome::Wedged(..) | Outcome::Done => break,
            }
        }
        (party.has_anyone_going().then_some(true), filter.work.min(MOST_WORK))
    }
}
