//! A body on its way: what it can see from where it stands, and where it should aim.

use glam::Vec3;

use super::patch::comfort;
use super::plan::Corner;
use super::route::Bystander;
use crate::space::{FORBIDDEN, GroundAccess, Piece, Terrain, squeezed};

/// A body counts as at least this many metres in radius, so that it cannot slip through the joint of two walls.
const LEAST_RADIUS: f64 = 1e-4;
/// A body looks past a bystander with this share of its radius, because the two may already touch.
const BYSTANDER_FIT: f64 = 0.98;
/// A last leg may cross a forbidden region for this share of the radius, as its goal may be on the border.
const CLIP_SHARE: f64 = 1.0 / 8.0;
/// A line is in sight if no more than this many radii of it are forbidden. A route runs close by such corners.
const FORBIDDEN_GRAZE: f64 = 1.0;
/// A line that costs under this many times the least possible is the best, within rounding.
const COST_TOLERANCE: f64 = 1.001;
/// A drifting body allows for at most this share of the comfort. More would hide corners that it can reach.
const MOST_DRIFT_SHARE: f64 = 1.0 / 4.0;
/// A body first tries to rejoin its line this many radii ahead, which is a gentle angle.
const FAR_REJOIN: f32 = 1.2;
/// If a wall hides that place, it tries this many radii ahead.
const NEAR_REJOIN: f32 = 0.5;
/// A point within this share of the radius is where the body already is, and gives no direction.
const ON_POINT_SHARE: f32 = 1.0 / 8.0;

#[derive(Clone, Copy)]
pub(crate) struct RouteFollower<'a> {
    pub terrain: &'a Terrain,
    pub access: GroundAccess<'a>,
    pub position: Vec3,
    pub radius: f32,
    pub max_speed: f32,
    pub turning_radius: f32,
    pub heading: Vec3,
    pub is_stalled: bool,
    /// It is held up by a body that stands still.
    pub wants_way_round: bool,
    /// The route in hand goes round these bodies.
    pub bystanders: &'a [Bystander],
    /// Where the link that is carrying it ends.
    pub landing: Option<Vec3>,
    pub step: u64,
    pub dt: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Directions {
    /// It may be zero while a plan is awaited.
    pub direction: Vec3,
    /// Infinite while the first plan is awaited.
    pub left: f32,
    /// The point now aimed at.
    pub corner: Vec3,
    /// The direction from there on. Zero at the end.
    pub onward: Vec3,
    pub falls_short: bool,
    /// A body that stays where it is would be told the same in any later step.
    pub is_steady: bool,
}

impl Directions {
    /// Returns `None` while the first search is pending.
    pub fn proves_a_way(self) -> Option<bool> {
        self.left.is_finite().then_some(true)
    }
}

impl RouteFollower<'_> {
    pub(super) fn sees(&self, point: Vec3, margin: f64) -> bool {
        let radius = f64::from(self.radius).max(LEAST_RADIUS) + margin;
        let (from, to) = (self.position.as_dvec3(), point.as_dvec3());
        let is_in_the_way = |it: &Bystander| {
            let body = Piece::Ball { centre: it.position.with_z(0.0).as_dvec3(), radius: it.radius.into() };
            let hit = body.hit(from.with_z(0.0), (to - from).with_z(0.0), radius * BYSTANDER_FIT);
            hit.is_some_and(|(share, _)| {
                self.terrain.is_one_floor(from.lerp(to, share).as_vec3(), it.position)
            })
        };
        let forbidden_metres = || {
            let stretches = self.terrain.regions.forbidden_stretches(from, to, self.access);
            stretches.iter().map(|[begins, ends]| ends - begins).sum::<f64>() * from.distance(to)
        };
        self.terrain.is_clear(from, to, radius, self.access)
            && !self.bystanders.iter().any(is_in_the_way)
            && forbidden_metres() <= radius * FORBIDDEN_GRAZE
    }

    /// Returns the directions to give until the first plan is ready.
    pub(super) fn waiting(&self) -> Directions {
        let (direction, onward) = (Vec3::ZERO, Vec3::ZERO);
        Directions {
            direction,
            left: f32::INFINITY,
            corner: self.position,
            onward,
            falls_short: false,
            is_steady: false,
        }
    }

    /// Returns the follower as it will be when its link has ended.
    pub(super) fn at_landing(&self, landing: Vec3) -> Self {
        Self { position: landing, landing: None, ..*self }
    }

    /// Returns the directions for a body on a link, given the `onward` ones from its end.
    pub(super) fn by_way_of(&self, landing: Vec3, onward: Directions) -> Directions {
        if onward.left.is_infinite() {
            return self.waiting();
        }
        Directions { falls_short: onward.falls_short, ..self.towards(landing, onward.left, Vec3::ZERO) }
    }

    /// As a smaller body, if it has outgrown its place.
    pub(super) fn squeezed(&self) -> Option<Self> {
        let (position, mut parts) = (self.position.as_dvec3(), Vec::new());
        self.terrain.parts_near(position, self.radius.into(), self.access, &mut parts);
        let pieces = parts.iter().map(|part| part.piece).chain(self.terrain.sides());
        let gaps = pieces.map(|piece| piece.gap(self.terrain.space.confine_exact(position)).distance);
        let radius = squeezed(self.radius.into(), gaps.fold(f64::INFINITY, f64::min)) as f32;
        (radius < self.radius).then_some(Self { radius, ..*self })
    }

    /// Returns the directions to `point`, from which the way goes `onward` for `beyond` more metres.
    pub(super) fn towards(&self, point: Vec3, beyond: f32, onward: Vec3) -> Directions {
        let (direction, length) = self.terrain.space.confine(point - self.position).normalize_and_length();
        let direction = if length > 0.0 { direction } else { Vec3::ZERO };
        Directions {
            direction,
            left: length + beyond,
            corner: point,
            onward,
            falls_short: false,
            is_steady: false,
        }
    }

    /// Returns whether no region or link could make a longer way to `goal` the better one. With `is_last_leg`, a plan
    /// has already said that straight on is best, and only the goal has moved.
    pub(super) fn is_straight_best(&self, goal: Vec3, is_last_leg: bool) -> bool {
        let Terrain { regions, links, .. } = self.terrain;
        if regions.is_empty() && links.is_empty() {
            return true;
        }
        let length = f64::from(goal.truncate().distance(self.position.truncate()));
        let cost = regions.cost_along(self.position.as_dvec3(), goal.as_dvec3(), self.access);
        let least = regions.least_cost(self.access);
        let has_shortcut = || links.faster_than(self.max_speed / least as f32).next().is_some();
        (is_last_leg && cost < FORBIDDEN * f64::from(self.radius) * CLIP_SHARE)
            || (cost <= least * length * COST_TOLERANCE && !has_shortcut())
    }

    pub(super) fn distance_to(&self, corner: &Corner) -> f64 {
        self.terrain.space.confine(corner.point - self.position).length().into()
    }

    /// A body that is this near a corner has come to it.
    pub(super) fn closeness(&self) -> f64 {
        (2.0 * comfort(self.radius.into())).max(f64::from(self.max_speed) * self.dt)
    }

    /// Returns the corner to head for now, and a point on the way there that is in sight.
    pub(super) fn choose_corner(&self, corners: &[Corner], next: usize) -> (usize, Option<Vec3>) {
        let (room, corner) = (comfort(self.radius.into()), &corners[next]);
        let is_close = self.distance_to(corner) < self.closeness();
        let can_skip_to = |after: &&Corner| {
            let points = [self.position, corner.point, after.point].map(|point| point.as_dvec3());
            corner.link.is_none()
                && (is_close || self.terrain.regions.allow_cutting(points, room, self.access))
                && self.sees(after.point, if is_close { 0.0 } else { room / 2.0 })
        };
        if let Some(after) = corners.get(next + 1).filter(can_skip_to) {
            return (next + 1, Some(after.point));
        }
        let behind = Some(&corners[next - 1]).filter(|behind| behind.link.is_none());
        let (from, to) = (behind.map_or(self.position, |behind| behind.point), corner.point);
        let (way, length) = self.terrain.space.confine(to - from).normalize_and_length();
        let offset = self.terrain.space.confine(self.position - from);
        // A body that is off the planned line is likely to be drifting further off.
        let margin = f64::from(offset.cross(way).length() / 2.0).min(room * MOST_DRIFT_SHARE);
        if self.sees(to, margin) {
            return (next, Some(to));
        }
        // It has swung wide, or been pushed, and goes back to the line.
        let on_line = |ahead: f32| {
            from.lerp(to, ((offset.dot(way) + ahead * self.radius) / length.max(1e-6)).clamp(0.0, 1.0))
        };
        let points = [on_line(FAR_REJOIN), on_line(NEAR_REJOIN), to, on_line(0.0)]
            .into_iter()
            .chain((next > 1).then_some(from));
        let mut points = points
            .filter(|&point| point == to || point.distance(self.position) > self.radius * ON_POINT_SHARE);
        (next, points.find(|&point| self.sees(point, 0.0)))
    }

    pub(super) fn towards_corner(&self, corners: &[Corner], at: usize, falls_short: bool) -> Directions {
        let Corner { point, left, link } = corners[at];
        let after = corners.get(at + 1).filter(|_| link.is_none());
        let onward = after
            .map_or(Vec3::ZERO, |after| self.terrain.space.confine(after.point - point).normalize_or_zero());
        let straight = self.towards(point, left, onward);
        Directions {
            falls_short,
            direction: self.swing_out(corners, at).unwrap_or(straight.direction),
            ..straight
        }
    }
}
