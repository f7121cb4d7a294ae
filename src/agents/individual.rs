//! What sets one agent apart from the others of its behaviour.

use std::sync::Arc;

use super::Value;

/// This is one tunable value of a program, by its indices there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Knob {
    Weight { role: usize, entry: usize },
    Speed { role: usize, entry: usize },
    Param { table: usize, index: usize },
    Score { role: usize },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Individual {
    /// This replaces the team of its behaviour.
    pub team: Option<Arc<str>>,
    /// The name that a scene's timeline spawned it under.
    pub label: Option<Arc<str>>,
    /// These are its own values, under keys such as `vehicle.max_speed`. Later ones win.
    pub settings: Vec<(Arc<str>, Value)>,
    /// What those come to in the program that is running.
    pub knobs: Vec<(Knob, Value)>,
    pub think_interval: Option<f64>,
    pub steer_interval: Option<f64>,
}
