use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;

use crate::agents::{Agents, Record, Teams};
use crate::mind::Message;
use crate::navigation::Planning;
use crate::space::ObstacleId;

/// The seconds that a step may last.
pub(crate) const STEP_LENGTHS: RangeInclusive<f64> = 1e-5..=100.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct LastMove {
    /// This many steps had been taken.
    pub step: u64,
    /// The obstacle blocked a route while its middle was here. Until it has left, routes take notice of each move.
    pub blocked_at: Option<Vec3>,
}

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
    /// This counts the events of each name that scripts emitted in the last step, for a scene's cues.
    pub emitted: BTreeMap<Arc<str>, u32>,
    /// The grid's cell size, which sets the order that agents take their turns in.
    pub cell: f32,
    pub planning: Planning,
    /// These obstacles have lately been moved.
    pub moved_obstacles: BTreeMap<ObstacleId, LastMove>,
}

impl State {
    pub fn new(dt: f64, seed: u64) -> Self {
        let (agents, vars, teams, mail, emitted, planning, moved_obstacles) = Default::default();
        Self { dt, seed, steps: 0, agents, vars, teams, mail, emitted, cell: 4.0, planning, moved_obstacles }
    }
}
