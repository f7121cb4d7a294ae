//! Routes round obstacles, on the ground plane.
//!
//! A script's `route` leaves a request in the agent's [`Route`]. The `planner` spends each step's
//! budget on a `search` of a `graph` that is built only where searches go.

mod graph;
mod ground;
mod planner;
mod route;
mod search;

pub(crate) use planner::{Planner, RouteRequest, SavedPlanner};
pub(crate) use route::{Corner, Directions, Plan, Route, Traveller, directions};
pub(crate) use search::Job;
