//! How agents move among each other: right of way, avoidance, contacts and formations.

mod avoidance;
mod avoidance_context;
mod avoidance_share;
mod bystanders;
mod contact;
mod contacts;
mod formation;
mod half_planes;
mod hold_up;
mod right_of_way;
#[cfg(test)]
mod test_crowd;
mod velocity_obstacle;

pub(crate) use avoidance::{Avoided, Avoider};
pub(crate) use avoidance_context::AvoidanceContext;
pub(crate) use bystanders::bystanders;
pub(crate) use contacts::Contacts;
pub(crate) use formation::{Formation, Member};
pub(crate) use right_of_way::RightOfWay;
