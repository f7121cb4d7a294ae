//! Routes round obstacles, over maps and through levels.
//!
//! The `mesh` cuts the world into squares, and makes each alone into a tile of triangles when a search
//! first needs it. Every narrow place is marked by a strait with its width, so one mesh serves bodies of
//! many sizes, which then search it as points. The mesh is a pure function of the terrain, and is never
//! saved.
//!
//! A script's `route` leaves a request in the agent's [`KeptRoute`]. The `planner` asks `rooms` whether there
//! is a way, `search` for the triangles that it crosses, and `smoothing` for its corners.

mod approach;
mod cone;
mod following;
mod funnel;
mod heuristic;
mod measuring;
mod mesh;
mod outlook;
mod passage;
mod patch;
mod plan;
mod planner;
mod rooms;
mod route;
mod route_filter;
mod route_follower;
mod search;
mod smoothing;
mod swing;
mod way_round;

pub(crate) use following::RouteUpdate;
pub use outlook::{Order, Route};
pub(crate) use passage::Passage;
pub(crate) use plan::{Corner, Plan};
pub(crate) use planner::{Planner, RouteRequest};
pub(crate) use route::{Aim, Alteration, Bystander, KeptRoute, Sighting};
pub(crate) use route_follower::{Directions, RouteFollower};
