//! Finds the agents near a point, as they stand between two steps.

use std::sync::OnceLock;

use glam::Vec3;

use super::state::State;
use crate::agents::AgentId;
use crate::space::{Grid, Hits, Space};

/// With more strays than this, it is quicker to sort everyone again.
const MOST_STRAYS: usize = 256;

/// It is built by the first question after a step, so a game that asks none pays nothing.
#[derive(Default)]
pub(super) struct Proximity {
    /// With the ids of the agents that it was given, in order.
    sorted: OnceLock<(Grid, Vec<AgentId>)>,
    /// These agents have been spawned or moved since it was sorted.
    strays: Vec<AgentId>,
}

impl Proximity {
    pub fn forget(&mut self) {
        self.sorted.take();
        self.strays.clear();
    }

    pub fn note_move(&mut self, id: AgentId) {
        if self.strays.len() >= MOST_STRAYS {
            self.forget();
        } else if self.sorted.get().is_some() {
            self.strays.push(id);
        }
    }

    /// Returns the nearest agent first. The lowest id wins a tie.
    pub fn within(&self, state: &State, space: Space, centre: Vec3, radius: f32) -> Vec<AgentId> {
        let (grid, ids) = self.sorted.get_or_init(|| {
            let mut grid = Grid::default();
            // In order of rank they are nearly sorted already.
            grid.rebuild(state.agents.ranked().map(|agent| agent.position()), state.cell, space);
            (grid, state.agents.ranked().map(|agent| agent.id()).collect())
        });
        let mut hits = Hits::default();
        grid.within(centre, radius, u32::MAX, &mut hits);
        let sorted = hits.ranks().iter().map(|&rank| ids[grid.indices()[rank as usize] as usize]);
        let mut found: Vec<_> = sorted
            .chain(self.strays.iter().copied())
            .filter_map(|id| Some((state.agents.get(id)?.position().distance_squared(centre), id)))
            .filter(|&(squared, _)| squared <= radius * radius)
            .collect();
        found.sort_unstable_by_key(|&(squared, id)| (squared.to_bits(), id));
        found.dedup();
        found.into_iter().map(|(_, id)| id).collect()
    }
}
