//! How agents move among each other: right of way, avoidance, contacts, formations, settling and turns at links.

mod avoidance;
mod bystanders;
mod chases;
mod contact;
mod contact_groups;
mod contact_search;
mod contacts;
mod formation;
mod goal_crowd;
mod link_traffic;
mod rest;
mod right_of_way;
mod settling;
#[cfg(test)]
mod test_crowd;

pub(crate) use avoidance::{AvoidanceContext, Avoider};
pub(crate) use bystanders::bystanders;
pub(crate) use chases::Chases;
pub(crate) use contacts::Contacts;
pub(crate) use formation::{Formation, Member};
pub(crate) use goal_crowd::GoalCrowd;
pub(crate) use link_traffic::{KeepClear, LinkTraffic};
pub(crate) use rest::find_those_at_rest;
pub(crate) use right_of_way::RightOfWay;
pub(crate) use settling::{Rhythm, Settling, Stage};
