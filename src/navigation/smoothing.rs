//! Turns a way that a point could take into corners that the body can.

use glam::DVec3;

use super::funnel::pull_tight;
use super::patch::comfort;
use super::plan::{Corner, Plan};
use super::route_filter::{Portal, RouteFilter};
use super::search::Entrance;

/// The work counted for one cast, or for easing one point.
const CAST: usize = 3;
/// How often one stretch may be halved.
const MOST_HALVINGS: usize = 12;
/// A leg shorter than this share of the radius is not halved again, since no body could follow the difference.
const SHORTEST_LEG_SHARE: f64 = 1.0 / 16.0;
/// A leg is tried with this share of the radius, because its ends may just touch a wall.
const NEARLY: f64 = 0.999;
/// A corner is dropped only if the straight way keeps this share of the comfort.
const CUT_COMFORT_SHARE: f64 = 1.0 / 8.0;

/// A point of the line through the portals, and the same moved off the walls.
#[derive(Clone, Copy)]
struct Knot {
    tight: DVec3,
    eased: DVec3,
}

impl RouteFilter<'_, '_> {
    /// `way` is as a search gives it, from `start` back to `goal`.
    pub fn plan(&mut self, start: DVec3, way: &[Entrance], goal: DVec3, falls_short: bool) -> Plan {
        let (mut corners, mut portals, mut from) = (Vec::new(), Vec::new(), start);
        for entrance in way {
            let (to, jump) = match *entrance {
                Entrance::Through(Portal { left, right, berths: [on_left, on_right] }) => {
                    // The search came the other way.
                    portals.push(Portal { left: right, right: left, berths: [on_right, on_left] });
                    continue;
                }
                Entrance::Along(ref jump) => (jump.far.point, Some(jump)),
                Entrance::Start => (goal, None),
            };
            corners.extend(self.walk(from, &portals, to).into_iter().map(|point| Corner::at(point, None)));
            corners.push(Corner::at(to, jump.map(|jump| jump.link)));
            self.work += portals.len() / 4;
            portals.clear();
            from = jump.map_or(to, |jump| jump.near.point);
        }
        Plan::along(corners, falls_short)
    }

    /// Returns the corners from `from` up to, but not including, `to`.
    fn walk(&mut self, from: DVec3, portals: &[Portal], to: DVec3) -> Vec<DVec3> {
        let room = self.profile.radius + comfort(self.profile.radius);
        let (mut last, mut points) = (Knot { tight: from, eased: from }, vec![from]);
        let mut spare = 64;
        for corner in
            pull_tight(from.truncate(), portals, to.truncate(), room).into_iter().map(Some).chain([None])
        {
            let knot = corner
                .map_or(Knot { tight: to, eased: to }, |it| self.knot(last.tight, it.extend(last.tight.z)));
            spare += 16;
            self.join(last, knot, MOST_HALVINGS, &mut spare, &mut points);
            last = knot;
        }
        self.cut_corners(&points)
    }

    fn knot(&mut self, from: DVec3, point: DVec3) -> Knot {
        self.work += CAST;
        let (radius, access) = (self.profile.radius, self.profile.access);
        let floor = self
            .terrain
            .follow_ground(from, point)
            .or_else(|| Some(self.terrain.settle(point.as_vec3())?.as_dvec3()));
        let tight = floor.unwrap_or(point);
        let room = radius + comfort(radius);
        let cheaper = self.terrain.regions.off_the_border(tight, room, access);
        let cheaper = cheaper.filter(|&place| self.terrain.is_clear(tight, place, radius / 2.0, access));
        let start = cheaper.and_then(|place| self.terrain.follow_ground(tight, place)).unwrap_or(tight);
        let mut ease = |from, wanted| self.patch.ease(self.terrain, from, (radius, wanted), access).point;
        let eased = ease(start, room);
        // Between a wall and forbidden ground, there may be no room for comfort.
        let is_forbidden = self.terrain.regions.forbids(eased, access);
        Knot { tight, eased: if is_forbidden { ease(tight, radius / NEARLY / NEARLY) } else { eased } }
    }

    fn is_clear(&mut self, from: DVec3, to: DVec3, radius: f64) -> bool {
        self.work += CAST;
        self.terrain.is_clear(from, to, radius, self.profile.access)
    }

    /// Adds the points after `from`, up to `to`. The tight line crosses no strait that is too narrow, so
    /// enough of its points, each eased, make a way that is clear.
    fn join(&mut self, from: Knot, to: Knot, halvings: usize, spare: &mut usize, points: &mut Vec<DVec3>) {
        let is_short = from.tight.distance(to.tight) < self.profile.radius * SHORTEST_LEG_SHARE;
        if is_short
            || halvings == 0
            || *spare == 0
            || self.is_clear(from.eased, to.eased, self.profile.radius * NEARLY)
        {
            return points.push(to.eased);
        }
        *spare -= 1;
        let middle = self.knot(from.tight, from.tight.midpoint(to.tight));
        self.join(from, middle, halvings - 1, spare, points);
        self.join(middle, to, halvings - 1, spare, points);
    }

    /// Drops each corner that the body can as well do without, and the last point.
    fn cut_corners(&mut self, points: &[DVec3]) -> Vec<DVec3> {
        let (regions, access) = (&self.terrain.regions, self.profile.access);
        let radius = self.profile.radius + comfort(self.profile.radius) * CUT_COMFORT_SHARE;
        let mut kept = vec![points[0]];
        for pair in points[1..].windows(2) {
            let from = kept[kept.len() - 1];
            let is_no_dearer = regions.allow_cutting([from, pair[0], pair[1]], radius / 2.0, access);
            if !(is_no_dearer && self.is_clear(from, pair[1], radius)) {
                kept.push(pair[0]);
            }
        }
        kept
    }
}
