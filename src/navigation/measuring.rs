//! The length of the route to a goal that has none of its own yet.
//!
//! Each goal gets its own search, so that two places never share an answer. A goal that keeps moving would then
//! never have one. So when the last goals form a trail, the route to the newest is extended.

use glam::Vec3;

use super::following::{GOAL_DRIFT_TO_FOLLOW, REST, RouteUpdate};
use super::plan::Plan;
use super::route::{Aim, KeptRoute};
use super::traveller::{Directions, Traveller};

/// Seconds after which a route that was never asked about again makes room for the next of a trail.
const TRAIL_SECONDS: f64 = 4.0;
/// How far a goal may move before it is searched for again, as a share of its distance. An answer from a trail may be
/// too long by twice this.
const TRAIL_SPACING: f32 = 0.04;

/// Whether it has been measured, and its goal has not been asked about since.
fn is_left_behind(route: &KeptRoute) -> bool {
    route.aim == Aim::Measure
        && !matches!(route.plan, Plan::Unknown)
        && route.sighting.is_none_or(|seen| seen.goal != route.goal)
}

impl Traveller<'_> {
    /// `direct` is straight to the goal.
    pub(super) fn measure_new_goal(
        &self,
        routes: &[KeptRoute],
        direct: Directions,
    ) -> (Option<Directions>, Option<RouteUpdate>) {
        let request = KeptRoute::new(direct.corner, Aim::Measure, self.step);
        let Some(slot) = self.end_of_trail(routes, direct) else {
            return (Some(self.waiting()), Some(RouteUpdate(None, request)));
        };
        let newest = &routes[slot];
        let extend = |found: Directions| Directions {
            left: found.left + self.extra_length(&newest.plan, direct.corner),
            ..found
        };
        let is_spent = |route: &KeptRoute| is_left_behind(route) && self.age_of(route) > TRAIL_SECONDS;
        let is_outrun = newest.goal.distance(direct.corner) > TRAIL_SPACING * direct.left;
        let update = (is_outrun || self.age_of(newest) >= REST)
            .then(|| RouteUpdate(routes.iter().position(is_spent), request));
        (self.follow(newest, slot, direct).0.map(extend), update)
    }

    /// The newest of two routes, made at different times, whose goals lead up to this one.
    fn end_of_trail(&self, routes: &[KeptRoute], direct: Directions) -> Option<usize> {
        let goal = direct.corner;
        let drift = (GOAL_DRIFT_TO_FOLLOW * direct.left).max(1.0);
        let last_near = |point: Vec3, before: u64| {
            let near = routes.iter().enumerate().filter(|(_, route)| {
                is_left_behind(route) && route.planned < before && route.goal.distance(point) <= drift
            });
            near.max_by_key(|(_, route)| route.planned)
        };
        let (slot, newest) = last_near(goal, u64::MAX)?;
        let (_, earlier) = last_near(newest.goal, newest.planned)?;
        let goes_on = (goal - newest.goal).dot(newest.goal - earlier.goal) > 0.0;
        (goes_on && self.answer_holds_for(newest, goal)).then_some(slot)
    }

    /// The metres that a plan gains if it ends at `goal`.
    fn extra_length(&self, plan: &Plan, goal: Vec3) -> f32 {
        let span = |from: Vec3, to: Vec3| from.truncate().distance(to.truncate());
        match plan.ahead() {
            [.., turn, end]
                if turn.link.is_none() && Traveller { position: turn.point, ..*self }.sees(goal, 0.0) =>
            {
                span(turn.point, goal) - span(turn.point, end.point)
            }
            [.., end] => span(end.point, goal),
            [] => 0.0,
        }
    }
}
