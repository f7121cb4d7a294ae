use std::ops::RangeInclusive;

use crate::crowd::{Agents, Record, Teams};
use crate::mind::Message;
use crate::navigation::Planner;
use crate::space::Terrain;

/// The seconds that a step may last.
pub(crate) const STEP_LENGTHS: RangeInclusive<f64> = 1e-5..=100.0;

/// Everything that decides what happens next, and so everything in a save.
pub(super) struct State {
    pub dt: f64,
    pub seed: u64,
    pub steps: u64,
    pub agents: Agents,
    pub terrain: Terrain,
    pub vars: Record,
    pub teams: Teams,
    /// To be delivered in the next step.
    pub mail: Vec<Message>,
    /// The grid's cell size, which sets the order that agents take their turns in.
    pub cell: f32,
    /// Only a cache, which is not saved.
    pub planner: Planner,
}

impl State {
    pub fn new(dt: f64, seed: u64, terrain: Terrain) -> Self {
        Self {
            dt,
            seed,
            steps: 0,
            agents: Agents::default(),
            terrain,
            vars: Record::default(),
            teams: Teams::default(),
            mail: Vec::new(),
            cell: 4.0,
            planner: Planner::default(),
        }
    }
}
