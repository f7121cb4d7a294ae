use glam::{Mat3, Vec3};

/// Converts between a game's coordinates and moonsteer's, which are metres with z up.
///
/// It suits positions, velocities and, once normalised, headings.
///
/// ```
/// use moonsteer::{Axes, Vec3};
///
/// let pixels = Axes::Y_DOWN.scaled(32.0);
/// assert_eq!(pixels.to_sim(Vec3::new(64.0, 32.0, 0.0)), Vec3::new(2.0, -1.0, 0.0));
/// assert_eq!(Axes::Y_UP.to_game(Vec3::Z), Vec3::Y);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    /// Where moonsteer's x, y and z point in the game.
    turn: Mat3,
    units_per_metre: f32,
}

impl Axes {
    /// The same as moonsteer's, as in a 2D game whose y points up the screen.
    pub const Z_UP: Self = Self::turned(Vec3::Y, Vec3::Z);
    /// A right-handed 3D game whose ground is x and z.
    pub const Y_UP: Self = Self::turned(Vec3::NEG_Z, Vec3::Y);
    /// A 2D game whose y points down the screen.
    pub const Y_DOWN: Self = Self::turned(Vec3::NEG_Y, Vec3::NEG_Z);
    /// A left-handed 3D game whose ground is x and z, as in Unity.
    pub const Y_UP_LEFT_HANDED: Self = Self::turned(Vec3::Z, Vec3::Y);
    /// A left-handed 3D game whose ground is x and y, as in Unreal.
    pub const Z_UP_LEFT_HANDED: Self = Self::turned(Vec3::NEG_Y, Vec3::Z);

    const fn turned(y: Vec3, z: Vec3) -> Self {
        Self { turn: Mat3::from_cols(Vec3::X, y, z), units_per_metre: 1.0 }
    }

    /// Returns the same axes, in pixels or other units.
    pub const fn scaled(self, units_per_metre: f32) -> Self {
        Self { units_per_metre, ..self }
    }

    /// Returns whether the game's axes are left-handed.
    pub(super) fn is_mirrored(&self) -> bool {
        self.turn.determinant() * self.units_per_metre < 0.0
    }

    /// Converts a vector from the game's coordinates.
    pub fn to_sim(&self, vector: Vec3) -> Vec3 {
        self.turn.transpose() * vector / self.units_per_metre
    }

    /// Converts a vector to the game's coordinates.
    pub fn to_game(&self, vector: Vec3) -> Vec3 {
        self.turn * vector * self.units_per_metre
    }
}
