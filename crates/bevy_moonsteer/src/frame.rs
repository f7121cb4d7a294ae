//! Between Bevy's coordinates and the simulation's.

use bevy_math::{Quat, Vec2, Vec3};
use bevy_transform::components::Transform;
use moonsteer::{Axes, Pose, Simulation, Space};

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub axes: Axes,
    /// The game is 2D.
    pub is_flat: bool,
}

impl Frame {
    pub fn to_sim(self, vector: Vec3) -> moonsteer::Vec3 {
        self.axes.to_sim(vector.to_array().into())
    }

    pub fn to_game(self, vector: moonsteer::Vec3) -> Vec3 {
        self.axes.to_game(vector).to_array().into()
    }

    pub fn length_in_game(self, metres: f32) -> f32 {
        self.to_game(moonsteer::Vec3::X * metres).length()
    }

    /// From x and y in 2D, and from x and z in 3D.
    pub fn on_ground(self, point: Vec2) -> Vec3 {
        if self.is_flat { point.extend(0.0) } else { Vec3::new(point.x, 0.0, point.y) }
    }

    /// `None` if it looks straight up, and the world has no use for that.
    pub fn heading_of(self, transform: &Transform, space: Space) -> Option<moonsteer::Vec3> {
        let ahead = self.to_sim(transform.rotation * if self.is_flat { Vec3::X } else { Vec3::NEG_Z });
        if space == Space::Plane { ahead.with_z(0.0) } else { ahead }.try_normalize()
    }

    /// Whether a transform's height, or in 2D its layer, is the game's own business.
    pub fn leaves_height(self, simulation: &Simulation) -> bool {
        self.is_flat || (simulation.space() == Space::Plane && !simulation.has_level())
    }

    /// `transform` at `pose`.
    pub fn posed(self, transform: Transform, pose: Pose, leaves_height: bool) -> Transform {
        let (mut translation, heading) = (self.to_game(pose.position), self.to_game(pose.heading));
        if leaves_height {
            let up = if self.is_flat { 2 } else { 1 };
            translation[up] = transform.translation[up];
        }
        let rotation = match self.is_flat {
            true => Quat::from_rotation_z(heading.truncate().to_angle()),
            false => Transform::IDENTITY.looking_to(heading, self.to_game(pose.up)).rotation,
        };
        Transform { translation, rotation, ..transform }
    }
}
