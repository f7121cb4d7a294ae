use glam::Vec3;

use crate::lanes::{Column, Mask, plain_lanes};

/// What a Rust recipe asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Desire {
    /// The velocity that it would like. Zero asks to stop.
    pub velocity: Vec3,
    /// Multiplies the entry's weight. Zero abstains.
    pub urgency: f32,
}

impl Desire {
    /// Makes a desire with urgency 1.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, urgency: 1.0 }
    }

    /// Returns the same desire with another urgency.
    pub fn urgency(self, urgency: f32) -> Self {
        Self { urgency, ..self }
    }
}

/// A [`Desire`] for each of `lanes`.
#[derive(Default)]
pub(crate) struct Desires {
    pub lanes: Mask,
    pub velocities: Column<Vec3>,
    pub urgencies: Column<f32>,
}

/// A target as it stands in this step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Focus {
    #[default]
    Nothing,
    Point {
        position: Vec3,
        velocity: Vec3,
    },
    /// The number is the agent's rank.
    Agent(u32),
}

plain_lanes!(Focus: |choice, first, second| if choice == 0 { second } else { first });
