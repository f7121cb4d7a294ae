//! The length of the route to a goal that has none of its own yet.
//!
//! Each goal gets its own search, so that two places never share an answer. A goal that keeps moving would then
//! never have one. So when the last goals form a trail, one of their routes is extended.

use glam::Vec3;

use super::following::{GOAL_DRIFT_TO_FOLLOW, REST, RouteUpdate};
use super::plan::Plan;
use super::route::{Aim, KeptRoute};
use super::route_follower::{Directions, RouteFollower};

/// After this many seconds, a route that was never asked about again makes room for the next of a trail.
const TRAIL_SECONDS: f64 = 4.0;
/// How far a goal may move before it is searched for again, as a share of its route's length.
const TRAIL_SPACING: f32 = 0.04;

/// Returns whether it has been measured, and its goal has not been asked about since.
fn is_left_behind(route: &KeptRoute) -> bool {
    route.aim == Aim::Measure
        && !matches!(route.plan, Plan::Unknown)
        && route.sighting.is_none_or(|seen| seen.goal != route.goal)
}

/// Returns the length of `route`, or of the straight line if it has none.
fn length_of(route: &KeptRoute, direct: Directions) -> f32 {
    match &route.plan {
        Plan::Found { corners, .. } => corners[0].left.max(direct.left),
        _ => direct.left,
    }
}

impl RouteFollower<'_> {
    /// `direct` is straight to the goal.
    pub(super) fn measure_new_goal(
        &self,
        routes: &[KeptRoute],
        direct: Directions,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        let request = KeptRoute::new(direct.corner, Aim::Measure, self.step);
        let Some(slot) = self.end_of_trail(routes, direct) else {
            return (Some(self.waiting()), Some(RouteUpdate::new(None, request)));
        };
        let known = &routes[slot];
        let extend = |found: Directions| Directions {
            left: found.left + self.extra_length(&known.plan, direct.corner),
            ..found
        };
        let is_spent = |route: &KeptRoute| is_left_behind(route) && self.age_of(route) > TRAIL_SECONDS;
        let is_outrun = known.goal.distance(direct.corner) > TRAIL_SPACING * length_of(known, direct);
        let update = (is_outrun || self.age_of(known) >= REST)
            .then(|| RouteUpdate::new(routes.iter().position(is_spent), request));
        (self.follow(known, slot, direct).0.map(extend), update)
    }

    /// Returns the route to extend. Two that were made at different times must show that the goal is on the move. Then
    /// it must be very near one of them, or where they lead to.
    fn end_of_trail(&self, routes: &[KeptRoute], direct: Directions) -> Option<usize> {
        let goal = direct.corner;
        let near = |point: Vec3| {
            routes.iter().enumerate().filter(move |(_, route)| {
                let drift = (GOAL_DRIFT_TO_FOLLOW * length_of(route, direct)).max(1.0);
                is_left_behind(route) && route.goal.distance(point) <= drift
            })
        };
        let nearer = |a: &KeptRoute, b: &KeptRoute, point: Vec3| {
            b.goal.distance(point).total_cmp(&a.goal.distance(point))
        };
        let last_near = |point: Vec3, before: u64| {
            let earlier = near(point).filter(|(_, route)| route.planned < before);
            earlier.max_by(|(_, a), (_, b)| a.planned.cmp(&b.planned).then(nearer(a, b, point)))
        };
        let (newest_slot, newest) = last_near(goal, u64::MAX)?;
        let (_, earlier) = last_near(newest.goal, newest.planned)?;
        let (nearest_slot, nearest) = near(goal).max_by(|(_, a), (_, b)| nearer(a, b, goal))?;
        let is_very_near = nearest.goal.distance(goal) <= TRAIL_SPACING * length_of(nearest, direct);
        let goes_on = (goal - newest.goal).dot(newest.goal - earlier.goal) > 0.0;
        let slots = [is_very_near.then_some(nearest_slot), goes_on.then_some(newest_slot)];
        slots.into_iter().flatten().find(|&slot| self.answer_holds_for(&routes[slot], goal))
    }

    /// Returns the metres that a plan gains if it ends at `goal`.
    fn extra_length(&self, plan: &Plan, goal: Vec3) -> f32 {
        let span = |from: Vec3, to: Vec3| from.truncate().distance(to.truncate());
        match plan.ahead() {
            [.., turn, end]
                if turn.link.is_none() && RouteFollower { position: turn.point, ..*self }.sees(goal, 0.0) =>
            {
                span(turn.point, goal) - span(turn.point, end.point)
            }
            [.., end] => span(end.point, goal),
            [] => 0.0,
        }
    }
}
