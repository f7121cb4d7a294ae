//! Routes as a game sees them.

use glam::Vec3;

use super::plan::Corner;
use super::route::{Aim, KeptRoute};
use super::route_follower::RouteFollower;
use crate::space::LinkId;

/// A way to a goal.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The points to go to in turn. The start is not among them, and the last is the end.
    pub corners: Vec<Vec3>,
    /// It is this many metres from the start to the end.
    pub length: f32,
    /// Each link on the way, with the index of the corner at which it is taken.
    pub links: Vec<(usize, LinkId)>,
}

impl Route {
    pub(crate) fn along(corners: &[Corner], length: f32) -> Self {
        let links = corners.iter().enumerate().filter_map(|(index, corner)| Some((index, corner.link?)));
        Self { corners: corners.iter().map(|corner| corner.point).collect(), length, links: links.collect() }
    }

    /// Makes a route that began at `old_start` begin at `start`.
    fn start_earlier(&mut self, start: Vec3, old_start: Vec3) {
        self.length += start.truncate().distance(old_start.truncate());
        if self.corners.first() != Some(&old_start) {
            self.corners.insert(0, old_start);
            self.links.iter_mut().for_each(|(corner, _)| *corner += 1);
        }
    }
}

/// What has become of an agent's order to go to its target.
#[derive(Clone, Debug, Default, PartialEq, strum::EnumCount)]
#[non_exhaustive]
pub enum Order {
    /// It has no target.
    #[default]
    Idle,
    /// The target is out of sight, and no route to it is ready.
    Pending,
    /// There is a way, and this is what is left of it.
    Following(Route),
    /// A recipe has arrived at the target of this order, and the agent is still there.
    Arrived,
    /// There is no way.
    Unreachable,
}

impl RouteFollower<'_> {
    /// Returns what a script that asked the way to `goal` would be told now.
    pub fn outlook(&self, routes: &[KeptRoute], goal: Vec3) -> Order {
        if let Some(landing) = self.landing {
            let mut order = self.at_landing(landing).outlook(routes, goal);
            if let Order::Following(route) = &mut order {
                route.start_earlier(self.position, landing);
            }
            return order;
        }
        let to_follow = routes.iter().filter(|route| route.aim != Aim::Measure);
        let nearest = to_follow.min_by(|a, b| a.goal.distance(goal).total_cmp(&b.goal.distance(goal)));
        let aim = nearest.map_or(Aim::Arrive, |route| route.aim);
        let Some(found) = self.directions_by_route(routes, goal, aim).0.filter(|found| !found.falls_short)
        else {
            return Order::Unreachable;
        };
        let slot =
            self.slot_for(routes, goal, aim, self.terrain.space.confine(goal - self.position).length());
        let ahead = slot.map_or(&[][..], |slot| routes[slot].plan.ahead());
        let is_waiting = found.direction == Vec3::ZERO && found.left > 0.0 && found.corner == self.position;
        let aimed_at = |corner: &Corner| corner.point.truncate() == found.corner.truncate();
        let first = Corner { point: found.corner, left: 0.0, link: None };
        match ahead.iter().position(aimed_at) {
            Some(next) if ahead[next].link.is_some() && found.left.is_finite() => {
                Order::Following(Route::along(&ahead[next..], found.left))
            }
            _ if is_waiting || !found.left.is_finite() => Order::Pending,
            Some(next) => Order::Following(Route::along(&ahead[next..], found.left)),
            None => Order::Following(Route::along(&[first], found.left)),
        }
    }
}
