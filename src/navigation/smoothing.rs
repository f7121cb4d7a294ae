//! Turns a way that a point could take into corners that the body can.

use glam::{DVec2, DVec3};

use super::funnel::pull_tight;
use super::patch::comfort;
use super::plan::{Corner, Plan};
use super::route_filter::{Portal, RouteFilter};
use super::search::Entrance;
use crate::space::{LinkId, Space};

/// The work counted for one cast, or for easing one point.
const CAST: usize = 12;
/// A cast counts one more for each this many radii of its length.
const RADII_FOR_EACH_WORK: f64 = 8.0;
/// A long cast counts at most this much, since it soon ends or else passes little.
const LONGEST_CAST: f64 = 100.0;
/// How often one stretch may be halved.
const MOST_HALVINGS: usize = 12;
/// A stretch may be halved this many times in all, and this many more for each corner, which bounds the work on a bad one.
const SPARE_HALVINGS: usize = 64;
const HALVINGS_FOR_EACH_CORNER: usize = 16;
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

/// The part of a way that is between two links.
struct Stretch {
    from: DVec3,
    portals: Vec<Portal>,
    to: DVec3,
    /// This link leads on from its end.
    link: Option<LinkId>,
}

/// A stretch whose corners are being found.
struct Walk {
    /// These corners of the tight line have yet to be eased. The last is the stretch's end.
    tight: std::vec::IntoIter<Option<DVec2>>,
    to: DVec3,
    link: Option<LinkId>,
    last: Knot,
    spare_halvings: usize,
    points: Vec<DVec3>,
    /// Each of the points before this one has been kept or dropped.
    next_to_cut: usize,
    last_kept: DVec3,
}

/// Makes a plan, a corner at a time.
pub(super) struct Smoothing {
    /// The next is last.
    stretches: Vec<Stretch>,
    walk: Option<Walk>,
    corners: Vec<Corner>,
    falls_short: bool,
}

impl Smoothing {
    /// `way` is as a search gives it, from `start` back to `goal`.
    pub fn new(start: DVec3, way: &[Entrance], goal: DVec3, falls_short: bool) -> Self {
        let (mut stretches, mut portals, mut from) = (Vec::new(), Vec::with_capacity(way.len()), start);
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
            stretches.push(Stretch {
                from,
                portals: std::mem::take(&mut portals),
                to,
                link: jump.map(|it| it.link),
            });
            from = jump.map_or(to, |jump| jump.near.point);
        }
        stretches.reverse();
        Self { stretches, walk: None, corners: Vec::new(), falls_short }
    }

    /// Eases one corner or tries to cut one. Returns the plan once it is whole.
    pub fn advance(&mut self, filter: &mut RouteFilter) -> Option<Plan> {
        let Some(walk) = &mut self.walk else {
            let Some(Stretch { from, portals, to, link }) = self.stretches.pop() else {
                return Some(Plan::along(std::mem::take(&mut self.corners), self.falls_short, Space::Plane));
            };
            filter.work += 1 + portals.len() / 2;
            let room = filter.profile.radius + comfort(filter.profile.radius);
            let tight = pull_tight(from.truncate(), &portals, to.truncate(), room).into_iter().map(Some);
            self.corners.push(Corner::at(from, None));
            self.walk = Some(Walk {
                tight: tight.chain([None]).collect::<Vec<_>>().into_iter(),
                to,
                link,
                last: Knot { tight: from, eased: from },
                spare_halvings: SPARE_HALVINGS,
                points: vec![from],
                next_to_cut: 1,
                last_kept: from,
            });
            return None;
        };
        if let Some(corner) = walk.tight.next() {
            let (last, end) = (walk.last, Knot { tight: walk.to, eased: walk.to });
            walk.last = corner.map_or(end, |it| filter.knot(last.tight, it.extend(last.tight.z)));
            walk.spare_halvings += HALVINGS_FOR_EACH_CORNER;
            filter.join(last, walk.last, MOST_HALVINGS, &mut walk.spare_halvings, &mut walk.points);
        } else if let [corner, after, ..] = walk.points[walk.next_to_cut..] {
            walk.next_to_cut += 1;
            if !filter.can_cut([walk.last_kept, corner, after]) {
                walk.last_kept = corner;
                self.corners.push(Corner::at(corner, None));
            }
        } else {
            self.corners.push(Corner::at(walk.to, walk.link));
            self.walk = None;
        }
        None
    }
}

impl RouteFilter<'_> {
    fn knot(&mut self, from: DVec3, point: DVec3) -> Knot {
        self.work += CAST;
        let (radius, access) = (self.profile.radius, self.access);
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
        self.work += CAST + (from.distance(to) / radius / RADII_FOR_EACH_WORK).min(LONGEST_CAST) as usize;
        self.terrain.is_clear(from, to, radius, self.access)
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

    /// Returns whether the body can as well do without the middle one of three corners.
    fn can_cut(&mut self, corners: [DVec3; 3]) -> bool {
        let radius = self.profile.radius + comfort(self.profile.radius) * CUT_COMFORT_SHARE;
        self.work += if self.terrain.regions.is_empty() { 0 } else { 2 * CAST };
        self.terrain.regions.allow_cutting(corners, radius / 2.0, self.access)
            && self.is_clear(corners[0], corners[2], radius)
    }
}
