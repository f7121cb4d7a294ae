//! Converts between a game's coordinates and moonsteer's.

use std::mem::MaybeUninit;

use crate::boundary::arguments::{Vec3, chosen};
use crate::status::{Outcome, Status, answer};

#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum Axes {
    /// The same as moonsteer's.
    ZUp,
    /// A right-handed 3D game whose ground is x and z.
    YUp,
    /// A 2D game whose y points down the screen.
    YDown,
    /// As in Unity.
    YUpLeftHanded,
    /// As in Unreal.
    ZUpLeftHanded,
}

fn scaled(axes: &MaybeUninit<Axes>, units_per_metre: f32) -> Outcome<moonsteer::Axes> {
    let axes = match chosen(axes, "axes")? {
        Axes::ZUp => moonsteer::Axes::Z_UP,
        Axes::YUp => moonsteer::Axes::Y_UP,
        Axes::YDown => moonsteer::Axes::Y_DOWN,
        Axes::YUpLeftHanded => moonsteer::Axes::Y_UP_LEFT_HANDED,
        Axes::ZUpLeftHanded => moonsteer::Axes::Z_UP_LEFT_HANDED,
    };
    Ok(axes.scaled(units_per_metre))
}

/// From the game's coordinates.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_axes_to_sim(
    axes: MaybeUninit<Axes>,
    units_per_metre: f32,
    vector: Vec3,
    out: Option<&mut Vec3>,
) -> Status {
    answer(out, |_| Ok(scaled(&axes, units_per_metre)?.to_sim(vector.into()).into()))
}

/// To the game's coordinates.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_axes_to_game(
    axes: MaybeUninit<Axes>,
    units_per_metre: f32,
    vector: Vec3,
    out: Option<&mut Vec3>,
) -> Status {
    answer(out, |_| Ok(scaled(&axes, units_per_metre)?.to_game(vector.into()).into()))
}
