//! Routes round obstacles, over maps and through levels.
//!
//! The `mesh` cuts the world into squares, and makes each alone into a tile of triangles when a search
//! first needs it. Every narrow place is marked by a strait with its width, so one mesh serves bodies of
//! many sizes, which then search it as points. The mesh is a pure function of the terrain, and is never
//! saved.
//!
//! A script's `route` leaves a request in the agent's [`KeptRoute`]. The `planner` makes a `job` of the requests that
//! have one goal. That asks `reach` whether there is a way, `search` for the triangles that it crosses, and `smoothing`
//! for its corners. Each of those advances a little at a time, so a job can pause when a step's budget is spent.
//! In a volume with things to fly over, a job searches the `air` in place of the mesh. A crowd that chases one agent
//! needs no jobs, because it reads one `field`.

mod air;
mod alteration;
mod approach;
mod chase;
mod cone;
mod errand;
mod field;
mod flood;
mod following;
mod funnel;
mod heuristic;
mod job;
mod measuring;
mod mesh;
mod meshed_blocks;
mod outlook;
mod party;
mod passage;
mod patch;
mod plan;
mod planner;
mod planning;
mod profile;
mod quick_reach;
mod reach;
mod route;
mod route_filter;
mod route_follower;
mod search;
mod setting_off;
mod skirting;
mod smoothing;
mod swing;
mod visits;
mod way_round;

pub(crate) use alteration::{Alteration, Alterations};
pub(crate) use chase::BodySize;
pub(crate) use errand::{Errand, RouteRequest, Traveller};
pub(crate) use field::{Reader, RouteField};
pub(crate) use following::RouteUpdate;
pub(crate) use mesh::square::Area;
pub(crate) use meshed_blocks::MeshedBlocks;
pub use outlook::{Order, Route};
pub(crate) use passage::Passage;
pub(crate) use plan::{Corner, Plan};
pub(crate) use planner::{Answer, Planner};
pub(crate) use planning::Planning;
pub(crate) use profile::Profile;
pub(crate) use reach::DeadEnd;
pub(crate) use route::{Aim, Bystander, KeptRoute, Sighting};
pub(crate) use route_follower::{Directions, RouteFollower};
