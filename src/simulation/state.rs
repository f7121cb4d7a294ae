use std::ops::RangeInclusive;

use crate::agents::{Agents, Record, Teams};
use crate::mind::Message;

/// The seconds that a step may last.
pub(crate) const STEP_LENGTHS: RangeInclusive<f64> = 1e-5..=100.0;

/// Everything that decides what happens next, but for the terrain.
#[derive(Clone)]
pub(super) struct State {
    pub dt: f64,
    pub seed: u64,
    pub steps: u64,
    pub agents: Agents,
    pub vars: Record,
    pub teams: Teams,
    /// These are delivered in the next step.
    pub mail: Vec<Message>,
    /// The grid's cell size, which sets the order that agents take their turns in.
    pub cell: f32,
}

impl State {
    pub fn new(dt: f64, seed: u64) -> Self {
        let (agents, vars, teams, mail) = Default::default();
        Self { dt, seed, steps: 0, agents, vars, teams, mail, cell: 4.0 }
    }
}
