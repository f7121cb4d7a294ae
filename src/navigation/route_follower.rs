//! A body on its way: what it can see from where it stands, and where it should aim.

use glam::{DVec3, Vec2, Vec3};

use super::patch::comfort;
use super::plan::Corner;
use super::route::Bystander;
use crate::space::{FORBIDDEN, GroundAccess, Piece, Space, Terrain, squeezed};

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
/// A sphere within this many radii of where a cast stopped is what stopped it.
const TOUCHING: f64 = 1.01;
/// A flyer aims this many times further along a sphere than out from it, so that it goes round smoothly.
const SPHERE_LEAD: f64 = 3.0;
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
        Directions { direction, left: f32::INFINITY, corner: self.position, onward, falls_short: false }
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
        Directions {
            falls_short: onward.falls_short,
            ..self.towards(landing, onward.left, Vec2::ZERO, landing.z)
        }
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

    /// Returns the directions to `point`. In a volume it climbs steadily, so as to reach `height` after `beyond` more.
    pub(super) fn towards(&self, point: Vec3, beyond: f32, onward: Vec2, height: f32) -> Directions {
        let level = point.truncate().distance(self.position.truncate());
        let (corner, climb) = match (self.terrain.space, height - self.position.z) {
            (Space::Plane, _) => (point, 0.0),
            (_, climb) if beyond > 0.0 => {
                (point.with_z(self.position.z + climb * level / (level + beyond)), climb)
            }
            (_, climb) => (point.with_z(height), climb),
        };
        Directions {
            direction: self.terrain.space.confine(corner - self.position).normalize_or_zero(),
            left: Vec2::new(level + beyond, climb).length(),
            corner,
            onward: onward.extend(0.0),
            falls_short: false,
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

    /// Returns the real distance to the nearest of the spheres that the body would overlap from above at `point`.
    fn sphere_gap(&self, point: DVec3, radius: f64) -> Option<f64> {
        let mut parts = Vec::new();
        self.terrain.parts_near(point, radius, self.access, &mut parts);
        let spheres = parts.iter().map(|part| part.piece).filter(|piece| matches!(piece, Piece::Ball { .. }));
        let overlapped = spheres.filter(|sphere| sphere.flat().gap(point.with_z(0.0)).distance < radius);
        overlapped.map(|sphere| sphere.gap(point).distance).min_by(f64::total_cmp)
    }

    /// Returns the way to a goal that is in sight, or that a plan made from above cannot serve.
    pub(super) fn without_a_plan(&self, direct: Directions) -> Option<Directions> {
        if self.terrain.space == Space::Plane {
            return self.sees(direct.corner, 0.0).then_some(direct);
        }
        let (start, goal) = (self.position.as_dvec3(), direct.corner.as_dvec3());
        let radius = f64::from(self.radius).max(LEAST_RADIUS);
        let Some(hit) = self.terrain.cast(start, goal, radius, self.access).0 else { return Some(direct) };
        let touch = start.lerp(goal, hit.share);
        let sphere = self.sphere_gap(touch, radius * TOUCHING).filter(|&gap| gap < radius * TOUCHING);
        let is_stacked = |end| self.sphere_gap(end, radius).is_some_and(|gap| gap > 0.0);
        (sphere.is_some() && (is_stacked(start) || is_stacked(goal))).then(|| {
            let aside = (goal - start).reject_from_normalized(hit.normal).try_normalize();
            let aside = aside.unwrap_or_else(|| hit.normal.any_orthonormal_vector());
            let corner = (touch + (hit.normal + aside * SPHERE_LEAD) * comfort(radius)).as_vec3();
            let direction = (corner - self.position).normalize_or_zero();
            Directions { direction, corner, onward: aside.as_vec3(), ..direct }
        })
    }

    pub(super) fn distance_to(&self, corner: &Corner) -> f64 {
        corner.point.truncate().distance(self.position.truncate()).into()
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
        let (way, length) = (to - from).truncate().normalize_and_length();
        let offset = (self.position - from).truncate();
        // A body that is off the planned line is likely to be drifting further off.
        let margin = f64::from(offset.perp_dot(way).abs() / 2.0).min(room * MOST_DRIFT_SHARE);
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

    pub(super) fn towards_corner(
        &self,
        corners: &[Corner],
        at: usize,
        falls_short: bool,
        height: f32,
    ) -> Directions {
        let Corner { point, left, link } = corners[at];
        let after = corners.get(at + 1).filter(|_| link.is_none());
        let onward = after.map_or(Vec2::ZERO, |after| (after.point - point).truncate().normalize_or_zero());
        let straight = self.towards(point, left, onward, height);
        Directions {
            falls_short,
            direction: self.swing_out(corners, at).unwrap_or(straight.direction),
            ..straight
        }
    }
}
