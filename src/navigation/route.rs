//! What an agent keeps of each goal that it has asked about.

use std::sync::Arc;

use glam::{DVec2, Vec3};

use super::mesh::square::Area;
use super::plan::Plan;
use crate::space::{Footprint, GROUND_REACH, Obstacle, Region};

/// No point of a saved route is further out than this many metres. It is far past any world.
const FURTHEST_POINT: f32 = 1e14;
/// No saved bystander has a greater radius than this, in metres. Variation cannot take a vehicle so far.
const WIDEST_BODY: f32 = 1e10;
/// A change that is within a body's width and this many metres of its route may matter to it.
const NOTICE_MARGIN: f64 = 0.1;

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
}

/// A change to the terrain.
#[derive(Clone, Copy)]
pub(crate) struct Alteration {
    pub(super) area: Area,
    /// It may have made a way costlier, and it may have made one cheaper.
    pub(super) closes: bool,
    pub(super) opens: bool,
    /// Links are no part of the mesh.
    pub(super) changes_mesh: bool,
    /// What it opens may lead anywhere, as a link does.
    is_far_reaching: bool,
}

impl Alteration {
    fn new(points: impl IntoIterator<Item = DVec2>, closes: bool, opens: bool) -> Self {
        Self { area: Area::round(points), closes, opens, changes_mesh: true, is_far_reaching: false }
    }

    pub fn obstacle(obstacle: &Obstacle, is_added: bool) -> Self {
        Self::solid(obstacle.footprint(), is_added)
    }

    pub fn solid(footprint: Footprint, is_added: bool) -> Self {
        Self::new(footprint, is_added, !is_added)
    }

    /// Describes a change of any kind.
    pub fn within(footprint: Footprint) -> Self {
        Self::new(footprint, true, true)
    }

    pub fn region(region: &Region) -> Self {
        Self::within(region.outline().footprint())
    }

    /// Describes a change at one of a link's two ends.
    pub fn link(end: Vec3, is_added: bool) -> Self {
        let corners = [-1.0, 1.0].map(|way| end.truncate().as_dvec2() + way * GROUND_REACH);
        Self { changes_mesh: false, is_far_reaching: is_added, ..Self::new(corners, !is_added, is_added) }
    }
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
                _ => true,
            }
    }

    /// Marks it stale if `alteration` could matter to a body at `position`: if it closes something beside the
    /// way, or opens something that a shorter way could use. `detour` is how many times longer than
    /// this way one that costs less could be.
    pub fn notice(&mut self, alteration: &Alteration, position: Vec3, radius: f32, detour: f64) {
        self.sighting = None;
        let flat = |point: Vec3| point.truncate().as_dvec2();
        let Some(next) = self.plan.ahead().first() else {
            self.is_stale |= alteration.opens;
            return;
        };
        let margin = 2.0 * f64::from(radius) + NOTICE_MARGIN;
        let area = Area { min: alteration.area.min - margin, max: alteration.area.max + margin };
        let points = [position].into_iter().chain(self.plan.ahead().iter().map(|corner| corner.point));
        let mut legs = points.clone().zip(points.skip(1));
        let length = f64::from(next.left) + flat(position).distance(flat(next.point));
        let could_use = area.distance(flat(position)) + area.distance(flat(self.goal)) < length * detour;
        self.is_stale |= (alteration.opens
            && (could_use || alteration.is_far_reaching || self.plan.says_no_way()))
            || (alteration.closes && legs.any(|(from, to)| area.clip([flat(from), flat(to)]).is_some()));
    }
}
