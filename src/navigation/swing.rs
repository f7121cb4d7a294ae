//! Swings a body with a turning circle out before a corner, so that it can round that in one sweep.

use glam::{Vec2, Vec3};

use super::plan::Corner;
use super::route_follower::RouteFollower;
use crate::space::Space;

/// Corners within this many radii of each other go round one point of an obstacle.
const ONE_BEND_RADII: f32 = 4.0;
/// It plans for this many times its turning radius, because it does not go to full lock at once.
const CIRCLE_MARGIN: f32 = 1.1;
/// A bend needs no swing unless its directions differ by this much, which is about as many radians.
const LEAST_BEND: f32 = 0.4;
/// The cosine between its nose and its route must be at least this. One that is backing or turning round has no run-up.
const LEAST_ALIGNMENT: f32 = 0.7;
/// Where a wall leaves no room for the whole swing, it tries these shares of it.
const SWING_SHARES: [f32; 3] = [1.0, 0.7, 0.4];

impl RouteFollower<'_> {
    /// Returns the direction to where it should begin its turn round the corner `at`, while that is still ahead. The
    /// turn is on the circle that touches the middle of the bend.
    pub(super) fn swing_out(&self, corners: &[Corner], at: usize) -> Option<Vec3> {
        if self.turning_radius <= self.radius || self.terrain.space != Space::Plane {
            return None;
        }
        let point = |index: usize| corners.get(index).map(|corner| corner.point.truncate());
        let first = point(at)?;
        let is_in_bend =
            |corner: &&Corner| corner.point.truncate().distance(first) <= ONE_BEND_RADII * self.radius;
        let last =
            at + corners[at..corners.len() - 1].iter().take_while(is_in_bend).count().checked_sub(1)?;
        if corners[at..=last].iter().any(|corner| corner.link.is_some()) {
            return None;
        }
        let entering = (first - point(at.checked_sub(1)?)?).normalize_or_zero();
        if entering.dot(self.heading.truncate()) < LEAST_ALIGNMENT {
            return None;
        }
        let leaving = (point(last + 1)? - point(last)?).normalize_or_zero();
        let (inward, bend) = (leaving - entering).normalize_and_length();
        let apex = (at..=last).filter_map(point).min_by(|a, b| a.dot(inward).total_cmp(&b.dot(inward)))?;
        let turn_in = |share: f32| {
            let radius = share * CIRCLE_MARGIN * self.turning_radius;
            let way = tangent(
                apex + inward * radius - self.position.truncate(),
                radius,
                entering.perp_dot(leaving),
            )?;
            let is_before_apex = way.dot(apex - self.position.truncate() - way) > 0.0;
            is_before_apex.then_some(way.extend(0.0))
        };
        // One that is inside the circle is already turning.
        turn_in(1.0).filter(|_| bend >= LEAST_BEND)?;
        let mut ways = SWING_SHARES.into_iter().filter_map(turn_in);
        ways.find(|&way| self.sees(self.position + way, 0.0))?.try_normalize()
    }
}

/// Returns the offset to where a line from the origin touches a circle, to go round it leftwards if `side` is positive.
fn tangent(centre: Vec2, radius: f32, side: f32) -> Option<Vec2> {
    let squared = centre.length_squared() - radius * radius;
    let length = (squared > 0.0).then(|| squared.sqrt())?;
    Some((centre * length - centre.perp() * radius.copysign(side)) * length / centre.length_squared())
}
