//! Following a planned route, and knowing when to ask for another.

use glam::Vec3;

use super::plan::{Corner, Plan};
use super::route::{Aim, KeptRoute, Sighting};
use super::route_follower::{Directions, RouteFollower};
use crate::space::Space;

/// A body that sets off without a route goes no faster than lets it stop in this many metres.
const WARY_RUN_UP: f32 = 0.1;
/// Routes kept for one agent, whose brain may be weighing several goals: to follow, and to measure.
const MOST_ROUTES: (usize, usize) = (32, 256);
/// A route is kept for at least this many seconds.
pub(super) const REST: f64 = 0.25;
/// An agent that stays stalled plans again after this many seconds.
const STALLED_REST: f64 = 2.0;
/// An agent that another body holds up replans after this many seconds.
const HELD_UP_REST: f64 = 1.0;
/// In radii: how far a body may stray from a line that it has seen to be clear, and how far it goes along
/// one before it looks for a corner to cut.
const STRAY: f32 = 0.1;
const STRIDE: f32 = 1.5;
/// A line that was seen to be clear still serves if its goal has moved by no more than this share of the way there.
const GOAL_SWAY: f32 = 0.03;
/// How far a goal may be from an old one and still share its route, as a share of the distance to it. A route
/// that is followed is planned again on the way. A length must be right at once.
pub(super) const GOAL_DRIFT_TO_FOLLOW: f32 = 0.25;
const GOAL_DRIFT_TO_MEASURE: f32 = 0.01;
/// Heights that differ by no more than this, in metres, are on one floor. No headroom is so low.
const ONE_FLOOR: f32 = 0.5;
/// A route is planned again once its goal has moved by this share of the distance left.
pub(super) const REPLAN_DRIFT: f32 = 0.1;
/// It is never planned again for less than this many metres, which a standing goal may sway by.
const LEAST_REPLAN_DRIFT: f32 = 0.05;
/// A measured route is out of date once the way along it is this many times as long as it was.
const STRAYED_FACTOR: f32 = 1.1;
/// A body stands on a corner when it is within this share of its closeness.
const ON_CORNER_SHARE: f64 = 1.0 / 8.0;
/// A body that must go more than this many radii to rejoin its route asks for a new one.
const FURTHEST_REJOIN: f32 = 4.0;
/// Even a body with no size may board a link from this many metres away.
const LEAST_BOARDING_REACH: f64 = 0.05;
/// A line that cuts this many radii into a corner only grazes it, and the body slides past.
const GRAZE: f64 = 0.3;

/// This is the slot of a route to replace, and the route to store. Most steps have none, so it takes little room.
pub(crate) struct RouteUpdate(pub(super) Option<usize>, pub(super) Box<KeptRoute>);

impl RouteUpdate {
    pub fn aim(&self) -> Aim {
        self.1.aim
    }

    pub(super) fn new(slot: Option<usize>, route: KeptRoute) -> Self {
        Self(slot, route.into())
    }

    pub fn apply(self, routes: &mut Vec<KeptRoute>) {
        let (slot, new) = (self.0, *self.1);
        if let Some(slot) = slot {
            return routes[slot] = new;
        }
        let is_alike = |route: &KeptRoute| (route.aim == Aim::Measure) == (new.aim == Aim::Measure);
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

/// Returns how far a goal may move, and keep the route of a body that is `distance` from it.
fn drift_to_follow(distance: f32) -> f32 {
    (GOAL_DRIFT_TO_FOLLOW * distance).max(1.0)
}

impl KeptRoute {
    /// Returns whether it is a fresh answer that a body at `position` has no way to `goal`.
    pub fn refuses(&self, position: Vec3, goal: Vec3) -> bool {
        let distance = |point: Vec3| point.truncate().distance(goal.truncate());
        self.aim != Aim::Measure
            && self.plan.says_no_way()
            && !self.is_stale
            && distance(self.goal) <= drift_to_follow(distance(position))
    }
}

impl RouteFollower<'_> {
    /// Returns the route that is for `goal`. A goal that is a little way from an old one is that one on the move,
    /// unless a wall is between them, or the old one was new in this very step.
    pub fn slot_for(&self, routes: &[KeptRoute], goal: Vec3, aim: Aim, distance: f32) -> Option<usize> {
        let moved = |route: &KeptRoute| self.terrain.space.confine(route.goal - goal).length();
        let drift = match aim {
            Aim::Measure => GOAL_DRIFT_TO_MEASURE * distance,
            Aim::Arrive | Aim::Approach => drift_to_follow(distance),
        };
        let is_for_it = |route: &KeptRoute| {
            route.aim == aim
                && moved(route) <= drift
                && (self.terrain.ground.is_none()
                    || (route.goal.z - goal.z).abs() <= moved(route) + ONE_FLOOR)
        };
        let candidates = routes.iter().enumerate().filter(|(_, route)| is_for_it(route));
        let (slot, route) = candidates.min_by(|a, b| moved(a.1).total_cmp(&moved(b.1)))?;
        // An order that has no way keeps its route, so that the game hears of that only once.
        let is_refused = aim != Aim::Measure && route.plan.says_no_way();
        // A goal that passes through a rock would otherwise be a new one in every step.
        let is_buried = |point| aim != Aim::Measure && !self.terrain.has_room(point, 0.0, self.access).0;
        let is_on_the_move =
            || is_refused || self.answer_holds_for(route, goal) || (is_buried(goal) && is_buried(route.goal));
        let is_same = moved(route) == 0.0 || (route.asked != Some(self.step) && is_on_the_move());
        is_same.then_some(slot)
    }

    /// Returns whether `goal` has a way if the goal of `route` has one, and none if that has none.
    pub(super) fn answer_holds_for(&self, route: &KeptRoute, goal: Vec3) -> bool {
        let is_clear =
            |radius| self.terrain.is_clear(route.goal.as_dvec3(), goal.as_dvec3(), radius, self.access);
        if !route.plan.says_no_way() {
            return is_clear(1e-6);
        }
        // The smallest move can take a goal out of a wall, a pen or a forbidden region.
        self.terrain.regions.is_empty()
            && self.terrain.has_room(route.goal, self.radius.into(), self.access).0
            && is_clear(self.radius.into())
    }

    /// Returns the way to `goal`, if the body is still on the line that `route` last saw to be clear.
    fn as_before(&self, route: &KeptRoute, goal: Vec3) -> Option<Directions> {
        let seen = route.sighting.filter(|_| !self.is_stalled && !self.wants_way_round)?;
        let has_moved = seen.goal.distance_squared(goal) > (STRAY * self.radius).powi(2);
        // A far goal that is on the move hardly changes the way, so a body may go on for one stride.
        if has_moved
            && (route.aim == Aim::Measure
                || route.plan.says_no_way()
                || seen.goal.distance_squared(goal)
                    > GOAL_SWAY * GOAL_SWAY * self.position.distance_squared(goal))
        {
            return None;
        }
        let (found, stride) = match &route.plan {
            _ if seen.is_direct => (
                self.towards(goal, 0.0, Vec3::ZERO),
                if has_moved { STRIDE * self.radius } else { f32::INFINITY },
            ),
            Plan::Found { corners, next, falls_short } => {
                let (corner, is_last) = (&corners[*next], next + 1 == corners.len());
                if !is_last && self.distance_to(corner) < self.closeness() + f64::from(self.radius) {
                    return None;
                }
                (self.towards_corner(corners, *next, *falls_short), STRIDE * self.radius)
            }
            _ => return None,
        };
        let end = if seen.is_direct { seen.goal } else { found.corner };
        let (moved, ahead) = (self.position - seen.from, (end - seen.from).truncate());
        // This is how much of the line is behind the body.
        let share =
            (moved.truncate().dot(ahead) / ahead.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        let along = ahead * share;
        // A body that has jumped may be on another floor.
        let is_on_floor = self.terrain.space == Space::Plane && moved.z.abs() <= ONE_FLOOR;
        let is_on_line = moved.truncate().distance_squared(along) <= (STRAY * self.radius).powi(2);
        (is_on_floor && is_on_line && along.length_squared() <= stride * stride).then_some(found)
    }

    /// Returns which way to go now, or `None` if there is no way; and any change to the agent's routes.
    pub fn directions(
        &self,
        routes: &[KeptRoute],
        goal: Vec3,
        aim: Aim,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        let (found, update) = self.directions_by_route(routes, goal, aim);
        let may_skirt =
            self.terrain.obstacles.moving().count() > 0 && aim != Aim::Measure && self.landing.is_none();
        match found.filter(|_| may_skirt).map(|found| self.skirt(found)) {
            None => (found, update),
            Some(Ok(skirting)) => (Some(skirting), update),
            Some(Err(obstacle)) => {
                let RouteUpdate(slot, route) = update.unwrap_or_else(|| {
                    let slot = self.slot_for(routes, goal, aim, self.position.distance(goal));
                    RouteUpdate::new(
                        slot,
                        slot.map_or(KeptRoute::new(goal, aim, self.step), |slot| routes[slot].clone()),
                    )
                });
                (found, Some(RouteUpdate::new(slot, KeptRoute { blocked_by: Some(obstacle), ..*route })))
            }
        }
    }

    /// Does the same as if obstacles that keep moving were not there.
    pub(super) fn directions_by_route(
        &self,
        routes: &[KeptRoute],
        goal: Vec3,
        aim: Aim,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        if let Some(landing) = self.landing {
            let (onward, update) = self.at_landing(landing).directions_by_route(routes, goal, aim);
            return (onward.map(|onward| self.by_way_of(landing, onward)), update);
        }
        let is_for_it = |route: &&KeptRoute| route.aim == aim;
        if let Some(found) = routes.iter().filter(is_for_it).find_map(|route| self.as_before(route, goal)) {
            return (Some(Directions { is_steady: true, ..found }), None);
        }
        let (terrain, grounded) = (self.terrain, self.terrain.settle(goal));
        let goal = grounded.unwrap_or(goal);
        let direct = self.towards(goal, 0.0, Vec3::ZERO);
        let is_plain = terrain.is_open() && terrain.regions.is_empty() && terrain.links.is_empty();
        if is_plain && !self.wants_way_round && routes.iter().all(|route| route.bystanders.is_none()) {
            return (Some(Directions { is_steady: true, ..direct }), None);
        }
        let slot = self.slot_for(routes, goal, aim, direct.left);
        let route_follower =
            RouteFollower { bystanders: slot.map_or(&[], |slot| routes[slot].bystanders()), ..*self };
        let (found, update) = route_follower.find_way(routes, slot, (direct, grounded.is_some()), aim);
        (found, self.ask_for_a_way_round(routes, slot, direct.corner, aim).or(update))
    }

    fn ask_for_a_way_round(
        &self,
        routes: &[KeptRoute],
        slot: Option<usize>,
        goal: Vec3,
        aim: Aim,
    ) -> Option<RouteUpdate> {
        if !self.wants_way_round || aim == Aim::Measure || self.terrain.space != Space::Plane {
            return None;
        }
        let Some(route) = slot.map(|slot| &routes[slot]) else {
            return Some(RouteUpdate::new(None, KeptRoute::new(goal, aim, self.step)));
        };
        let is_rested = route.asked.is_none() && self.age_of(route) >= HELD_UP_REST;
        is_rested.then(|| RouteUpdate::new(slot, KeptRoute { goal, asked: Some(self.step), ..route.clone() }))
    }

    /// Seconds since it was planned.
    pub(super) fn age_of(&self, route: &KeptRoute) -> f64 {
        self.step.saturating_sub(route.planned) as f64 * self.dt
    }

    /// `direct` is straight to the goal, which may be off the ground.
    fn find_way(
        &self,
        routes: &[KeptRoute],
        slot: Option<usize>,
        (direct, is_grounded): (Directions, bool),
        aim: Aim,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        let goal = direct.corner;
        let corners_ahead = slot.map_or(0, |slot| routes[slot].plan.ahead().len());
        let is_last_leg = slot.is_some_and(|slot| {
            corners_ahead == 1 && !routes[slot].is_stale && !routes[slot].plan.says_no_way()
        });
        if corners_ahead < 2
            && is_grounded
            && self.is_straight_best(goal, is_last_leg)
            && self.sees(goal, 0.0)
        {
            return (Some(direct), self.note_direct(routes, slot, goal, aim));
        }
        match slot {
            Some(slot) => self.follow(&routes[slot], slot, direct),
            None if aim == Aim::Measure => self.measure_new_goal(routes, direct),
            None => {
                (Some(self.waiting()), Some(RouteUpdate::new(None, KeptRoute::new(goal, aim, self.step))))
            }
        }
    }

    /// Goals that need no plan never crowd out those that have one.
    fn note_direct(
        &self,
        routes: &[KeptRoute],
        slot: Option<usize>,
        goal: Vec3,
        aim: Aim,
    ) -> Option<RouteUpdate> {
        let is_spare = |route: &KeptRoute| route.asked.is_none() && matches!(route.plan, Plan::Unknown);
        let slot = slot.or_else(|| matches!(routes, [only] if is_spare(only)).then_some(0));
        if aim == Aim::Measure || self.terrain.space != Space::Plane || (slot.is_none() && !routes.is_empty())
        {
            return None;
        }
        let planned = slot.map(|slot| &routes[slot]).filter(|route| !is_spare(route));
        let route =
            planned.cloned().unwrap_or(KeptRoute { asked: None, ..KeptRoute::new(goal, aim, self.step) });
        let sighting = Some(Sighting { from: self.position, goal, is_direct: true });
        Some(RouteUpdate::new(slot, KeptRoute { sighting, ..route }))
    }

    pub(super) fn follow(
        &self,
        route: &KeptRoute,
        slot: usize,
        direct: Directions,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        let (goal, age) = (direct.corner, self.age_of(route));
        let moved = self.terrain.space.confine(route.goal - goal).length();
        let waiting = self.waiting();
        let may_have_a_way =
            route.plan.says_no_way() && goal != route.goal && !self.answer_holds_for(route, goal);
        let mut is_stale =
            route.is_stale || may_have_a_way || moved > (REPLAN_DRIFT * direct.left).max(LEAST_REPLAN_DRIFT);
        let (mut new_plan, mut is_boarding, mut sighting) = (None, false, None);
        let found = match &route.plan {
            Plan::Unknown if route.asked.is_none() => {
                return (
                    Some(waiting),
                    Some(RouteUpdate::new(Some(slot), KeptRoute::new(goal, route.aim, self.step))),
                );
            }
            &Plan::Begun(Some(corner)) => {
                let found = self.towards(corner, 0.0, Vec3::ZERO);
                new_plan = (f64::from(found.left) <= self.closeness()).then_some(Plan::Begun(None));
                // The route may come at any moment and go any way, so the body is kept ready to turn right round.
                let corner = self.position.move_towards(corner, 2.0 * self.radius + WARY_RUN_UP);
                Some(Directions { left: f32::INFINITY, corner, onward: -found.direction, ..found })
            }
            Plan::Unknown | Plan::Begun(None) => Some(waiting),
            Plan::Unreachable => {
                let asked_about = Sighting { from: self.position, goal, is_direct: false };
                sighting = (route.aim == Aim::Measure).then_some(asked_about);
                None
            }
            &Plan::Found { ref corners, next, falls_short } => {
                let (at, aim) = match self.choose_corner(corners, next) {
                    (at, None) => self.squeezed().map_or((at, None), |it| it.choose_corner(corners, next)),
                    chosen => chosen,
                };
                let is_in_sight = aim == Some(corners[at].point);
                // A body that is not following the route strays from it, and a better one may open.
                let has_strayed = || {
                    self.distance_to(&corners[at]) as f32 + corners[at].left
                        > STRAYED_FACTOR * corners[at - 1].left + 1.0
                };
                // It has come to a corner, and cannot see the next from there.
                let is_stranded = at + 1 < corners.len()
                    && corners[at].link.is_none()
                    && self.distance_to(&corners[at]) < self.closeness() * ON_CORNER_SHARE;
                is_stale |= is_stranded
                    || aim.is_none_or(|aim| {
                        !is_in_sight && aim.distance(self.position) > FURTHEST_REJOIN * self.radius
                    })
                    || (self.is_stalled && age >= STALLED_REST)
                    || (route.aim == Aim::Measure && has_strayed());
                let Corner { point, link, .. } = corners[at];
                let is_settled = is_in_sight && !is_stale && self.terrain.space == Space::Plane;
                sighting = is_settled.then_some(Sighting { from: self.position, goal, is_direct: false });
                let reach =
                    f64::from(self.radius).max(LEAST_BOARDING_REACH) + f64::from(self.max_speed) * self.dt;
                is_boarding = link.is_some()
                    && route.aim != Aim::Measure
                    && is_in_sight
                    && self.distance_to(&corners[at]) <= reach;
                new_plan =
                    (at != next).then(|| Plan::Found { corners: corners.clone(), next: at, falls_short });
                // While a new plan is awaited, a graze is not worth stopping for.
                let aim = aim.or_else(|| self.sees(point, -GRAZE * f64::from(self.radius)).then_some(point));
                let found = self.towards_corner(corners, at, falls_short);
                Some(match aim {
                    Some(aim) if aim == point => found,
                    Some(aim) => Directions {
                        direction: self.terrain.space.confine(aim - self.position).normalize_or_zero(),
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
                RouteUpdate::new(
                    Some(slot),
                    KeptRoute { goal, asked, plan, is_boarding, sighting, ..route.clone() },
                )
            });
        (found, change)
    }
}
