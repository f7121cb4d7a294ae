use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Where to draw an agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    /// It is in metres.
    pub position: Vec3,
    /// This is a unit vector.
    pub heading: Vec3,
    /// This is a unit vector. In a `Volume` it is square to the heading, and banks into turns. Elsewhere it is +z.
    #[serde(default = "upright")]
    pub up: Vec3,
}

fn upright() -> Vec3 {
    Vec3::Z
}
