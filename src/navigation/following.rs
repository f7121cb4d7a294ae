//! Following a planned route, and knowing when to ask for another.

use glam::{DVec3, Vec2, Vec3};

use super::patch::comfort;
use super::plan::{Corner, Plan};
use super::route::{Aim, Route, Sighting};
use crate::space::{Bearer, FORBIDDEN, Piece, Space, Terrain};

/// Routes kept for one agent, whose brain may be weighing several goals: to follow, and to measure.
const MOST_ROUTES: (usize, usize) = (32, 256);
/// Seconds that a route is kept at least.
const REST: f64 = 0.25;
/// Seconds between replans for an agent that stays stalled.
const STALLED_REST: f64 = 2.0;
/// In radii: how far a body may stray from a line that it has seen to be clear, and how far it goes along
/// one before it looks for a corner to cut.
const STRAY: f32 = 0.1;
const STRIDE: f32 = 1.5;

pub(crate) struct Traveller<'a> {
    pub terrain: &'a Terrain,
    pub bearer: Bearer<'a>,
    pub position: Vec3,
    pub radius: f32,
    pub max_speed: f32,
    pub is_stalled: bool,
    /// Where the link that is carrying it ends.
    pub landing: Option<Vec3>,
    pub step: u64,
    pub dt: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Directions {
    /// Zero while a plan is awaited.
    pub direction: Vec3,
    /// Infinite while the first plan is awaited.
    pub left: f32,
    /// The point now aimed at.
    pub corner: Vec3,
    /// The direction from there on. Zero at the end.
    pub onward: Vec3,
    pub falls_short: bool,
}

/// A route to store, and the one that it replaces.
pub(crate) struct RouteUpdate(Option<usize>, Route);

impl RouteUpdate {
    pub fn apply(self, routes: &mut Vec<Route>) {
        let Self(slot, new) = self;
        if let Some(slot) = slot {
            return routes[slot] = new;
        }
        let is_alike = |route: &Route| (route.aim == Aim::Measure) == (new.aim == Aim::Measure);
        let most = if new.aim == Aim::Measure { MOST_ROUTES.1 } else { MOST_ROUTES.0 };
        if routes.iter().filter(|route| is_alike(route)).count() >= most {
            // One that is waiting is never dropped, or too many goals would all wait for ever.
            let Some(oldest) = routes.iter().position(|route| is_alike(route) && route.asked.is_none())
            else {
                return;
            };
            routes.remove(oldest);
        }
        routes.reserve_exact(1);
        routes.push(new);
    }
}

impl Traveller<'_> {
    fn sees(&self, point: Vec3, margin: f64) -> bool {
        let radius = f64::from(self.radius).max(1e-4) + margin;
        self.terrain.is_clear(self.position.as_dvec3(), point.as_dvec3(), radius, self.bearer)
    }

    /// Towards `point`. In a volume it climbs steadily, so as to reach `height` after `beyond` more.
    fn towards(&self, point: Vec3, beyond: f32, onward: Vec2, height: f32) -> Directions {
        let level = point.truncate().distance(self.position.truncate());
        let (corner, climb) = match (self.terrain.space, height - self.position.z) {
            (Space::Plane, _) => (point, 0.0),
            (_, climb) if beyond > 0.0 => {
                (point.with_z(self.position.z + climb * level / (level + beyond)), climb)
            }
            (_, climb) => (point.with_z(height), climb),
        };
        Directions {
            direction: self.terrain.space.admit(corner - self.position).normalize_or_zero(),
            left: Vec2::new(level + beyond, climb).length(),
            corner,
            onward: onward.extend(0.0),
            falls_short: false,
        }
    }

    /// Whether no region or link could make a longer way to `goal` the better one. With `is_last_leg`, a
    /// plan has already said that straight on is best, and only the goal has moved.
    fn is_straight_best(&self, goal: Vec3, is_last_leg: bool) -> bool {
        let Terrain { regions, links, .. } = self.terrain;
        if regions.is_empty() && links.is_empty() {
            return true;
        }
        let length = f64::from(goal.truncate().distance(self.position.truncate()));
        let cost = regions.cost_along(self.position.as_dvec3(), goal.as_dvec3(), self.bearer);
        let least = regions.least_cost(self.bearer);
        let has_shortcut = || links.faster_than(self.max_speed / least as f32).next().is_some();
        (is_last_leg && cost < FORBIDDEN * f64::from(self.radius) / 8.0)
            || (cost <= least * length * 1.001 && !has_shortcut())
    }

    /// The real distance to the nearest of the spheres that the body would overlap from above at `point`.
    fn sphere_gap(&self, point: DVec3, radius: f64) -> Option<f64> {
        let mut parts = Vec::new();
        self.terrain.parts_near(point, radius, self.bearer, &mut parts);
        let spheres = parts.iter().map(|part| part.piece).filter(|piece| matches!(piece, Piece::Ball { .. }));
        let overlapped = spheres.filter(|sphere| sphere.flat().gap(point.with_z(0.0)).distance < radius);
        overlapped.map(|sphere| sphere.gap(point).distance).min_by(f64::total_cmp)
    }

    /// The way to a goal that is in sight, or that a plan made from above cannot serve.
    fn without_a_plan(&self, direct: Directions) -> Option<Directions> {
        if self.terrain.space == Space::Plane {
            return self.sees(direct.corner, 0.0).then_some(direct);
        }
        let (start, goal) = (self.position.as_dvec3(), direct.corner.as_dvec3());
        let radius = f64::from(self.radius).max(1e-4);
        let Some(hit) = self.terrain.cast(start, goal, radius, self.bearer).0 else { return Some(direct) };
        let touch = start.lerp(goal, hit.share);
        let sphere = self.sphere_gap(touch, radius * 1.01).filter(|&gap| gap < radius * 1.01);
        let is_stacked = |end| self.sphere_gap(end, radius).is_some_and(|gap| gap > 0.0);
        (sphere.is_some() && (is_stacked(start) || is_stacked(goal))).then(|| {
            let aside = (goal - start).reject_from_normalized(hit.normal).try_normalize();
            let aside = aside.unwrap_or_else(|| hit.normal.any_orthonormal_vector());
            let corner = (touch + (hit.normal + aside * 3.0) * comfort(radius)).as_vec3();
            let direction = (corner - self.position).normalize_or_zero();
            Directions { direction, corner, onward: aside.as_vec3(), ..direct }
        })
    }

    fn distance_to(&self, corner: &Corner) -> f64 {
        corner.point.truncate().distance(self.position.truncate()).into()
    }

    /// A body that is this near a corner has come to it.
    fn closeness(&self) -> f64 {
        (2.0 * comfort(self.radius.into())).max(f64::from(self.max_speed) * self.dt)
    }

    /// The corner to head for now, and a point on the way there that is in sight.
    fn choose_corner(&self, corners: &[Corner], next: usize) -> (usize, Option<Vec3>) {
        let (room, corner) = (comfort(self.radius.into()), &corners[next]);
        let is_close = self.distance_to(corner) < self.closeness();
        let can_skip_to = |after: &&Corner| {
            let points = [self.position, corner.point, after.point].map(|point| point.as_dvec3());
            corner.link.is_none()
                && (is_close || self.terrain.regions.allow_cutting(points, room, self.bearer))
                && self.sees(after.point, if is_close { 0.0 } else { room / 2.0 })
        };
        if let Some(after) = corners.get(next + 1).filter(can_skip_to) {
            return (next + 1, Some(after.point));
        }
        let behind = Some(&corners[next - 1]).filter(|behind| behind.link.is_none());
        let (from, to) = (behind.map_or(self.position, |behind| behind.point), corner.point);
        let (way, length) = (to - from).truncate().normalize_and_length();
        let offset = (self.position - from).truncate();
        // A body that is off the planned line is likely to be drifting further off.
        let margin = f64::from(offset.perp_dot(way).abs() / 2.0).min(room / 4.0);
        if self.sees(to, margin) {
            return (next, Some(to));
        }
        // It has swung wide, or been pushed, and goes back to the line.
        let on_line = |ahead: f32| {
            from.lerp(to, ((offset.dot(way) + ahead * self.radius) / length.max(1e-6)).clamp(0.0, 1.0))
        };
        let points =
            [on_line(1.2), on_line(0.5), to, on_line(0.0)].into_iter().chain((next > 1).then_some(from));
        let mut points =
            points.filter(|&point| point == to || point.distance(self.position) > self.radius / 8.0);
        (next, points.find(|&point| self.sees(point, 0.0)))
    }

    /// The route that is for `goal`. A goal that is a little way from an old one is that one on the move,
    /// unless a wall is between them, or the old one was new in this very step.
    fn slot_for(&self, routes: &[Route], goal: Vec3, aim: Aim, distance: f32) -> Option<usize> {
        let moved = |route: &Route| route.goal.truncate().distance(goal.truncate());
        let is_for_it = |route: &Route| {
            route.aim == aim
                && moved(route) <= (0.25 * distance).max(1.0)
                && (self.terrain.ground.is_none() || (route.goal.z - goal.z).abs() <= moved(route) + 0.5)
        };
        let candidates = routes.iter().enumerate().filter(|(_, route)| is_for_it(route));
        let (slot, route) = candidates.min_by(|a, b| moved(a.1).total_cmp(&moved(b.1)))?;
        // A goal that is inside something sees nothing.
        let is_in_sight = || {
            (aim != Aim::Measure && route.plan.says_no_way())
                || self.terrain.is_clear(route.goal.as_dvec3(), goal.as_dvec3(), 1e-6, self.bearer)
        };
        let is_same = moved(route) == 0.0 || (route.asked != Some(self.step) && is_in_sight());
        is_same.then_some(slot)
    }

    fn towards_corner(&self, corners: &[Corner], at: usize, falls_short: bool, height: f32) -> Directions {
        let Corner { point, left, link } = corners[at];
        let after = corners.get(at + 1).filter(|_| link.is_none());
        let onward = after.map_or(Vec2::ZERO, |after| (after.point - point).truncate().normalize_or_zero());
        Directions { falls_short, ..self.towards(point, left, onward, height) }
    }

    /// The way to `goal`, if the body is still on the line that `route` last saw to be clear.
    fn as_before(&self, route: &Route, goal: Vec3) -> Option<Directions> {
        let is_undisturbed = !self.is_stalled && self.landing.is_none();
        let seen = route
            .sighting
            .filter(|seen| is_undisturbed && seen.goal.distance(goal) <= STRAY * self.radius)?;
        let (found, stride) = match &route.plan {
            _ if seen.is_direct => (self.towards(goal, 0.0, Vec2::ZERO, goal.z), f32::INFINITY),
            Plan::Found { corners, next, falls_short } => {
                let (corner, is_last) = (&corners[*next], next + 1 == corners.len());
                if !is_last && self.distance_to(corner) < self.closeness() + f64::from(self.radius) {
                    return None;
                }
                (self.towards_corner(corners, *next, *falls_short, goal.z), STRIDE * self.radius)
            }
            _ => return None,
        };
        let (moved, ahead) = (self.position - seen.from, (found.corner - seen.from).truncate());
        let along = ahead.normalize_or_zero() * moved.truncate().length().min(ahead.length());
        // A body that has jumped may be on another floor.
        let is_on_floor = self.terrain.space == Space::Plane && moved.z.abs() <= 0.5;
        let is_on_line = moved.truncate().distance(along) <= STRAY * self.radius;
        (is_on_floor && is_on_line && along.length() <= stride).then_some(found)
    }

    /// Which way to go now, or `None` if there is no way; and any change to the agent's routes.
    pub fn directions(
        &self,
        routes: &[Route],
        goal: Vec3,
        aim: Aim,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        let is_for_it = |route: &&Route| route.aim == aim;
        if let Some(found) = routes.iter().filter(is_for_it).find_map(|route| self.as_before(route, goal)) {
            return (Some(found), None);
        }
        let (terrain, grounded) = (self.terrain, self.terrain.settle(goal));
        let goal = grounded.unwrap_or(goal);
        let direct = self.towards(goal, 0.0, Vec2::ZERO, goal.z);
        if terrain.is_open() && terrain.regions.is_empty() && terrain.links.is_empty() {
            return (Some(direct), None);
        }
        let slot = self.slot_for(routes, goal, aim, direct.left);
        let corners_ahead = slot.map_or(0, |slot| routes[slot].plan.ahead().len());
        let waiting =
            Directions { direction: Vec3::ZERO, corner: self.position, left: f32::INFINITY, ..direct };
        if let Some(landing) = self.landing {
            let next = slot.and_then(|slot| routes[slot].plan.ahead().first());
            let beyond = next.map_or(f32::INFINITY, |next| next.left + next.point.distance(landing));
            let left = beyond + self.position.distance(landing);
            return (Some(Directions { left, ..self.towards(landing, 0.0, Vec2::ZERO, goal.z) }), None);
        }
        let is_last_leg = slot.is_some_and(|slot| {
            corners_ahead == 1 && !routes[slot].is_stale && !routes[slot].plan.says_no_way()
        });
        if corners_ahead < 2
            && grounded.is_some()
            && self.is_straight_best(goal, is_last_leg)
            && let Some(found) = self.without_a_plan(direct)
        {
            return (Some(found), self.note_direct(routes, slot, goal, aim));
        }
        match slot {
            Some(slot) => self.follow(&routes[slot], slot, direct, waiting),
            None => (Some(waiting), Some(RouteUpdate(None, Route::new(goal, aim, self.step)))),
        }
    }

    /// Goals that need no plan never crowd out those that have one.
    fn note_direct(
        &self,
        routes: &[Route],
        slot: Option<usize>,
        goal: Vec3,
        aim: Aim,
    ) -> Option<RouteUpdate> {
        let is_spare = |route: &Route| route.asked.is_none() && matches!(route.plan, Plan::Unknown);
        let slot = slot.or_else(|| matches!(routes, [only] if is_spare(only)).then_some(0));
        if aim == Aim::Measure || self.terrain.space != Space::Plane || (slot.is_none() && !routes.is_empty())
        {
            return None;
        }
        let planned = slot.map(|slot| &routes[slot]).filter(|route| !is_spare(route));
        let route = planned.cloned().unwrap_or(Route { asked: None, ..Route::new(goal, aim, self.step) });
        let sighting = Some(Sighting { from: self.position, goal, is_direct: true });
        Some(RouteUpdate(slot, Route { sighting, ..route }))
    }

    fn follow(
        &self,
        route: &Route,
        slot: usize,
        direct: Directions,
        waiting: Directions,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        let (goal, age) = (direct.corner, self.step.saturating_sub(route.planned) as f64 * self.dt);
        let moved = route.goal.truncate().distance(goal.truncate());
        let tolerance = if route.aim == Aim::Measure { 0.02 } else { 0.1 };
        let mut is_stale = route.is_stale || moved > (tolerance * direct.left).max(0.05);
        let (mut new_plan, mut is_boarding, mut sighting) = (None, false, None);
        let found = match &route.plan {
            Plan::Unknown if route.asked.is_none() => {
                return (
                    Some(waiting),
                    Some(RouteUpdate(Some(slot), Route::new(goal, route.aim, self.step))),
                );
            }
            Plan::Unknown => Some(waiting),
            Plan::Unreachable => None,
            &Plan::Found { ref corners, next, falls_short } => {
                let (at, aim) = self.choose_corner(corners, next);
                let is_in_sight = aim == Some(corners[at].point);
                // A body that is not following the route strays from it, and a better one may open.
                let has_strayed = || {
                    self.distance_to(&corners[at]) as f32 + corners[at].left
                        > 1.1 * corners[at - 1].left + 1.0
                };
                is_stale |= aim
                    .is_none_or(|aim| !is_in_sight && aim.distance(self.position) > 4.0 * self.radius)
                    || (self.is_stalled && age >= STALLED_REST)
                    || (route.aim == Aim::Measure && has_strayed());
                let Corner { point, link, .. } = corners[at];
                let is_settled = is_in_sight && !is_stale && self.terrain.space == Space::Plane;
                sighting = is_settled.then_some(Sighting { from: self.position, goal, is_direct: false });
                let reach = f64::from(self.radius).max(0.05) + f64::from(self.max_speed) * self.dt;
                is_boarding = link.is_some()
                    && route.aim != Aim::Measure
                    && is_in_sight
                    && self.distance_to(&corners[at]) <= reach;
                new_plan =
                    (at != next).then(|| Plan::Found { corners: corners.clone(), next: at, falls_short });
                // While a new plan is awaited, a graze is not worth stopping for.
                let aim = aim.or_else(|| self.sees(point, -0.3 * f64::from(self.radius)).then_some(point));
                let found = self.towards_corner(corners, at, falls_short, goal.z);
                Some(match aim {
                    Some(aim) if aim == point => found,
                    Some(aim) => Directions {
                        direction: (aim - self.position).with_z(0.0).normalize_or_zero(),
                        ..found
                    },
                    None => Directions { left: found.left.max(self.radius), ..waiting },
                })
            }
        };
        let asks = is_stale && route.asked.is_none() && age >= REST;
        let change = (asks || is_boarding || new_plan.is_some() || sighting.or(route.sighting).is_some())
            .then(|| {
                let (goal, asked) = if asks { (goal, Some(self.step)) } else { (route.goal, route.asked) };
                let plan = new_plan.unwrap_or_else(|| route.plan.clone());
                RouteUpdate(Some(slot), Route { goal, asked, plan, is_boarding, sighting, ..*route })
            });
        (found, change)
    }
}
