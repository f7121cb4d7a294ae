//! What an agent keeps of each goal that it has asked about.

use std::sync::Arc;

use glam::Vec3;

use super::plan::Plan;
use crate::space::ObstacleId;

/// No point of a saved route is further out than this many metres. It is far past any world.
const FURTHEST_POINT: f32 = 1e14;
/// No saved bystander has a greater radius than this, in metres. Variation cannot take a vehicle so far.
const WIDEST_BODY: f32 = 1e10;

/// What a route is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aim {
    Arrive,
    /// The body is to arrive, or else to get as near as it can.
    Approach,
    /// Only the route's length is wanted.
    Measure,
}

/// A line that was seen to be clear. A body that keeps to it need not look again in every step.
/// For a route that is only measured, it also shows which goal was last asked about.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sighting {
    pub from: Vec3,
    /// Where the goal then was.
    pub goal: Vec3,
    /// The line ends at the goal, and not at the plan's next corner.
    pub is_direct: bool,
}

/// A body that would not move, where it stood.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bystander {
    pub position: Vec3,
    pub radius: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct KeptRoute {
    pub goal: Vec3,
    pub aim: Aim,
    /// The step since which it has been waiting for the planner. The old plan serves meanwhile.
    pub asked: Option<u64>,
    pub plan: Plan,
    /// The step on which it was planned.
    pub planned: u64,
    /// Something has changed since, and the plan may be wrong.
    pub is_stale: bool,
    pub sighting: Option<Sighting>,
    /// The plan goes round these bodies.
    pub bystanders: Option<Arc<[Bystander]>>,
    /// The body is at its next corner, and would take the link there. It lasts only within a step.
    pub is_boarding: bool,
    /// The body cannot go round this moving obstacle. It too lasts only within a step.
    pub blocked_by: Option<ObstacleId>,
}

impl KeptRoute {
    pub(super) fn new(goal: Vec3, aim: Aim, step: u64) -> Self {
        Self {
            goal,
            aim,
            asked: Some(step),
            plan: Plan::Unknown,
            planned: 0,
            is_stale: false,
            sighting: None,
            bystanders: None,
            is_boarding: false,
            blocked_by: None,
        }
    }

    pub fn bystanders(&self) -> &[Bystander] {
        self.bystanders.as_deref().unwrap_or_default()
    }

    pub fn is_sound(&self) -> bool {
        let is_sane = |point: Vec3| point.abs().cmple(Vec3::splat(FURTHEST_POINT)).all();
        is_sane(self.goal)
            && self
                .bystanders()
                .iter()
                .all(|it| is_sane(it.position) && (0.0..=WIDEST_BODY).contains(&it.radius))
            && self.sighting.is_none_or(|seen| is_sane(seen.from) && is_sane(seen.goal))
            && match &self.plan {
                Plan::Found { corners, next, .. } => {
                    (1..corners.len()).contains(next)
                        && corners[corners.len() - 1].link.is_none()
                        && corners.iter().all(|corner| is_sane(corner.point) && corner.left.is_finite())
                }
                &Plan::Begun(corner) => {
                    corner.is_none_or(is_sane) && self.asked.is_some() && self.aim != Aim::Measure
                }
                _ => true,
            }
    }
}
