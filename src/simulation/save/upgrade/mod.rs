//! From each format to the next.

mod from_v1;
mod from_v2;
mod from_v3;

pub(super) use from_v1::from_v1;
pub(super) use from_v2::from_v2;
pub(super) use from_v3::from_v3;
