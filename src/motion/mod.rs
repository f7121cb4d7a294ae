//! The arithmetic of steering: a wish becomes an acceleration, a stack shares the
//! accelerations out, and the integrator clamps what is left.

mod drive;
mod drive_columns;
mod heading;
mod helm;
mod shares;
mod slide;
mod vector;
mod vehicle;
mod wide_wish;

pub(crate) use drive::{Drive, excess};
pub(crate) use drive_columns::Drives;
pub(crate) use heading::{bank, square_to, turn_heading};
pub(crate) use helm::{Gear, Helm, angle_between};
pub(crate) use shares::{Entries, MEANINGFUL, StackKind, Wishes};
pub(crate) use slide::Slide;
use vector::truncate_modest;
pub(crate) use vector::{FURTHEST, MOST_COORDINATE, is_identical, is_sane, is_within, magnitude, truncate};
pub use vehicle::Vehicle;
pub(crate) use vehicle::{VEHICLE_NUMBERS, VehicleNumber};
pub(crate) use wide_wish::PackedWishes;
