//! Following a planned route, and knowing when to ask for another.

use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3};

use super::ground::{comfort, is_clear, sphere_gap};
use crate::space::{Space, Terrain};

/// Routes kept for one agent, whose brain may be weighing several goals.
const MOST_ROUTES: usize = 8;
/// Seconds that a route is kept at least.
const REST: f64 = 0.25;
/// Seconds between replans for an agent that stays stalled.
const STALLED_REST: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub point: Vec2,
    /// The distance from here to the end.
    pub left: f32,
}

#[derive(Clone, Debug)]
pub(crate) enum Plan {
    Unknown,
    Unreachable,
    /// From the start to the goal, or to as near it as the body can stand.
    Found {
        corners: Arc<[Corner]>,
        next: usize,
    },
}

impl Plan {
    pub(super) fn along(points: &[DVec2]) -> Self {
        let mut corners: Vec<_> =
            points.iter().map(|point| Corner { point: point.as_vec2(), left: 0.0 }).collect();
        for at in (1..corners.len()).rev() {
            corners[at - 1].left = corners[at].left + corners[at].point.distance(corners[at - 1].point);
        }
        Self::Found { corners: corners.into(), next: 1 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub goal: Vec2,
    /// The step since which it has been waiting for the planner. The old plan serves meanwhile.
    pub asked: Option<u64>,
    pub plan: Plan,
    /// The step and the terrain's revision when it was planned.
    pub planned: (u64, u64),
}

impl Route {
    pub fn is_sound(&self) -> bool {
        let is_sane = |point: Vec2| point.abs().cmple(Vec2::splat(1e14)).all();
        is_sane(self.goal)
            && match &self.plan {
                Plan::Found { corners, next } => {
                    (1..corners.len()).contains(next)
                        && corners.iter().all(|corner| is_sane(corner.point) && corner.left.is_finite())
                }
                _ => true,
            }
    }
}

pub(crate) struct Traveller {
    pub position: Vec3,
    pub radius: f32,
    pub is_stalled: bool,
    pub step: u64,
    pub dt: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Directions {
    /// Zero while the first plan is awaited.
    pub direction: Vec3,
    pub left: f32,
    /// The point now aimed at.
    pub corner: Vec3,
    /// The direction from there on. Zero at the end.
    pub onward: Vec3,
}

/// A route to store, and the one that it replaces.
pub(crate) struct Change(Option<usize>, Route);

impl Change {
    pub fn apply(self, routes: &mut Vec<Route>) {
        match self {
            Self(Some(slot), route) => routes[slot] = route,
            Self(None, route) => {
                routes.drain(..routes.len().saturating_sub(MOST_ROUTES - 1));
                routes.reserve_exact(1);
                routes.push(route);
            }
        }
    }
}

impl Traveller {
    fn sees(&self, terrain: &Terrain, point: Vec2, margin: f64) -> bool {
        let radius = f64::from(self.radius).max(1e-4) + margin;
        is_clear(terrain, self.position.truncate().as_dvec2(), point.as_dvec2(), radius)
    }

    /// Towards `point`, climbing steadily so as to reach `height` after `beyond` more.
    fn towards(&self, point: Vec2, beyond: f32, onward: Vec2, height: f32) -> Directions {
        let (level, climb) = (point.distance(self.position.truncate()), height - self.position.z);
        let corner = point.extend(if beyond > 0.0 {
            self.position.z + climb * level / (level + beyond)
        } else {
            height
        });
        let direction = (corner - self.position).normalize_or_zero();
        Directions {
            direction,
            left: Vec2::new(level + beyond, climb).length(),
            corner,
            onward: onward.extend(0.0),
        }
    }

    /// The way to a goal that is in sight, or that a plan made from above cannot serve.
    fn without_a_plan(&self, terrain: &Terrain, direct: Directions) -> Option<Directions> {
        if terrain.space == Space::Plane {
            return self.sees(terrain, direct.corner.truncate(), 0.0).then_some(direct);
        }
        let (start, goal) = (self.position.as_dvec3(), direct.corner.as_dvec3());
        let radius = f64::from(self.radius).max(1e-4);
        let Some(hit) = terrain.cast(start, goal - start, radius).0 else { return Some(direct) };
        let touch = start.lerp(goal, hit.share);
        let sphere = sphere_gap(terrain, touch, radius * 1.01).filter(|&gap| gap < radius * 1.01);
        let is_stacked = |end| sphere_gap(terrain, end, radius).is_some_and(|gap| gap > 0.0);
        (sphere.is_some() && (is_stacked(start) || is_stacked(goal))).then(|| {
            let aside = (goal - start).reject_from_normalized(hit.normal).try_normalize();
            let aside = aside.unwrap_or_else(|| hit.normal.any_orthonormal_vector());
            let corner = (touch + (hit.normal + aside * 3.0) * comfort(radius)).as_vec3();
            let direction = (corner - self.position).normalize_or_zero();
            Directions { direction, corner, onward: aside.as_vec3(), ..direct }
        })
    }

    /// The corner to aim at now, and whether it is in sight.
    fn aim(&self, terrain: &Terrain, corners: &[Corner], next: usize) -> (usize, bool) {
        let room = comfort(self.radius.into());
        let is_close = f64::from(corners[next].point.distance(self.position.truncate())) < 2.0 * room;
        let margin = if is_close { 0.0 } else { room / 2.0 };
        if corners.get(next + 1).is_some_and(|after| self.sees(terrain, after.point, margin)) {
            return (next + 1, true);
        }
        let in_sight =
            [next, next - 1].into_iter().find(|&at| at > 0 && self.sees(terrain, corners[at].point, 0.0));
        (in_sight.unwrap_or(next), in_sight.is_some())
    }
}

/// Which way to go now, or `None` if there is no way; and any change to the agent's routes.
pub(crate) fn directions(
    terrain: &Terrain,
    routes: &[Route],
    me: &Traveller,
    goal: Vec3,
) -> (Option<Directions>, Option<Change>) {
    let (height, goal) = (goal.z, goal.truncate());
    let direct = me.towards(goal, 0.0, Vec2::ZERO, height);
    let moved = |route: &Route| route.goal.distance(goal);
    let slot = (0..routes.len()).min_by(|&a, &b| moved(&routes[a]).total_cmp(&moved(&routes[b])));
    // A goal that is a little way from an old one is that one on the move.
    let slot = slot.filter(|&slot| moved(&routes[slot]) <= (0.25 * direct.left).max(1.0));
    let is_midway =
        |slot: usize| matches!(&routes[slot].plan, Plan::Found { corners, next } if next + 1 < corners.len());
    if terrain.is_open() {
        return (Some(direct), None);
    }
    if let Some(found) = (!slot.is_some_and(is_midway)).then(|| me.without_a_plan(terrain, direct)).flatten()
    {
        return (Some(found), None);
    }
    let waiting = Directions { direction: Vec3::ZERO, corner: me.position, ..direct };
    let Some(slot) = slot else {
        let route = Route { goal, asked: Some(me.step), plan: Plan::Unknown, planned: (0, 0) };
        return (Some(waiting), Some(Change(None, route)));
    };

    let route = &routes[slot];
    let age = me.step.saturating_sub(route.planned.0) as f64 * me.dt;
    let mut is_stale = route.planned.1 != terrain.revision || moved(route) > (0.1 * direct.left).max(0.05);
    let (found, new_plan) = match &route.plan {
        Plan::Unknown => (Some(waiting), None),
        Plan::Unreachable => (None, None),
        Plan::Found { corners, next } => {
            let (at, is_in_sight) = me.aim(terrain, corners, *next);
            is_stale |= !is_in_sight || (me.is_stalled && age >= STALLED_REST);
            let Corner { point, left } = corners[at];
            let onward =
                corners.get(at + 1).map_or(Vec2::ZERO, |after| (after.point - point).normalize_or_zero());
            // While a new plan is awaited, a graze is not worth stopping for.
            let goes_on = is_in_sight || me.sees(terrain, point, -0.3 * f64::from(me.radius));
            let found = if goes_on { me.towards(point, left, onward, height) } else { waiting };
            (Some(found), (at != *next).then(|| Plan::Found { corners: corners.clone(), next: at }))
        }
    };
    let asks = is_stale && route.asked.is_none() && age >= REST;
    let change = (asks || new_plan.is_some()).then(|| {
        let (goal, asked) = if asks { (goal, Some(me.step)) } else { (route.goal, route.asked) };
        Change(
            Some(slot),
            Route { goal, asked, plan: new_plan.unwrap_or_else(|| route.plan.clone()), ..*route },
        )
    });
    (found, change)
}
