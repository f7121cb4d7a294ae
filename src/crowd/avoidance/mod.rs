//! Reciprocal avoidance between agents, on the ground plane.
//!
//! Each neighbour rules out half of all velocities, and the agent takes the nearest that is left to the one it wished
//! for. `limits` finds those half-planes. `transitions` then chooses the agent's crowd state, and `avoider` acts on it.

mod avoider;
mod context;
mod glances;
mod half_planes;
mod hold_up;
mod limits;
mod share;
mod single_lane;
mod transitions;
mod velocity_obstacle;

pub(crate) use avoider::Avoider;
pub(crate) use context::AvoidanceContext;
pub(super) use context::avoidance_range;
pub(super) use limits::RESTING;
