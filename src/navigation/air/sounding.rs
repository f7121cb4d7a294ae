//! The air as one kind of body finds it: how much room there is, and which lines are clear.

use glam::DVec3;

use crate::navigation::patch::comfort;
use crate::navigation::profile::Profile;
use crate::space::{FORBIDDEN, Gap, GroundAccess, Part, Terrain};

/// A look at what is near a point is this much work, and so is a cast. Each piece that is tried adds one.
const LOOK_WORK: usize = 6;
const CAST_WORK: usize = 16;
/// A leg keeps this share of the spare room that a corner has.
const LEG_SHARE: f64 = 0.7;
/// A point is moved off the walls at most this many times.
const MOST_MOVES: usize = 6;
/// A body is planned for as at least this many metres in radius, as the finest cubes go by that.
const LEAST_RADIUS: f64 = 0.05;

pub(in crate::navigation) struct Air<'a> {
    pub(super) terrain: &'a Terrain,
    access: GroundAccess<'a>,
    /// The body is in forbidden ground, and must be let out.
    is_escaping: bool,
    pub(super) radius: f64,
    /// A way is looked for that has this radius all along it, which may be more than the body needs.
    pub(super) sought: f64,
    parts: Vec<Part>,
    pub work: usize,
}

/// What is near a point.
pub(super) struct Sounding {
    pub nearest: Option<Gap>,
    /// There is more than one obstacle.
    pub is_cluttered: bool,
}

impl<'a> Air<'a> {
    pub fn new(terrain: &'a Terrain, profile: &'a Profile) -> Self {
        let (radius, is_escaping) = (profile.radius.max(LEAST_RADIUS), profile.escapes.is_some());
        Self {
            terrain,
            access: profile.access(false),
            is_escaping,
            radius,
            sought: radius,
            parts: Vec::new(),
            work: 0,
        }
    }

    /// Returns the radius with the spare room that a route keeps where it can.
    pub(super) fn room(&self) -> f64 {
        self.radius + comfort(self.radius)
    }

    /// Returns the radius that a leg keeps clear where it can.
    pub(super) fn roomy(&self) -> f64 {
        self.radius + comfort(self.radius) * LEG_SHARE
    }

    /// Looks at what is within `reach` of `point`.
    pub(super) fn sound(&mut self, point: DVec3, reach: f64) -> Sounding {
        self.work += LOOK_WORK + self.terrain.parts_near(point, reach, self.access, &mut self.parts);
        let (mut sounding, mut first) = (Sounding { nearest: None, is_cluttered: false }, None);
        let parts = self.parts.iter().map(|part| (part.piece.gap(point), Some(part)));
        let all = parts.chain(self.terrain.sides().map(|side| (side.gap(point), None)));
        for (gap, part) in all.filter(|(gap, _)| gap.distance < reach) {
            sounding.nearest =
                sounding.nearest.filter(|nearest| nearest.distance <= gap.distance).or(Some(gap));
            let id = part.map(|part| part.key.0);
            // The sides of the bounds count as one obstacle.
            sounding.is_cluttered |= *first.get_or_insert(id) != id;
        }
        sounding
    }

    /// Returns the way from what is nearest to `point`, of all that the last [`sound`](Self::sound) found.
    pub(super) fn normal_at(&mut self, point: DVec3) -> DVec3 {
        self.work += self.parts.len() / 4;
        let gaps = self
            .parts
            .iter()
            .map(|part| part.piece)
            .chain(self.terrain.sides())
            .map(|piece| piece.gap(point));
        gaps.min_by(|a, b| a.distance.total_cmp(&b.distance)).map_or(DVec3::ZERO, |gap| gap.normal)
    }

    pub(super) fn is_buried(&self, point: DVec3) -> bool {
        self.terrain.buries(point, self.access)
    }

    /// Moves a point away from what is nearest until it is `wanted` from everything, as far as there is room. Returns the best
    /// place that it has found, unless the body does not fit there.
    pub(super) fn ease(&mut self, mut point: DVec3, wanted: f64) -> Option<DVec3> {
        let (mut best, mut stride) = ((f64::MIN, point), 1.0);
        for _ in 0..MOST_MOVES {
            let Some(gap) = self.sound(point, wanted * 0.999).nearest else {
                best = (wanted, point);
                break;
            };
            if gap.distance > best.0 {
                best = (gap.distance, point);
            } else {
                // It has gone past the middle of a narrow place.
                stride /= 2.0;
            }
            point += gap.normal * (wanted - gap.distance) * stride;
        }
        (best.0 >= self.sought && !self.is_buried(best.1)).then_some(best.1)
    }

    pub(super) fn is_clear(&mut self, from: DVec3, to: DVec3, radius: f64) -> bool {
        let (touch, tried) = self.terrain.cast(from, to, radius, self.access);
        self.work += CAST_WORK + tried;
        touch.is_none()
    }

    /// Returns how far a body can go from `from` towards `to`, as a share of the way.
    pub(super) fn share_clear(&mut self, from: DVec3, to: DVec3) -> f64 {
        self.work += CAST_WORK;
        self.terrain.cast(from, to, self.room(), self.access).0.map_or(1.0, |touch| touch.share)
    }

    /// Returns what a straight line costs, which is infinite if it is forbidden.
    pub(super) fn cost(&mut self, from: DVec3, to: DVec3) -> f64 {
        let (length, level) = (from.distance(to), from.truncate().distance(to.truncate()));
        if self.terrain.regions.is_empty() || level == 0.0 {
            return length;
        }
        self.work += CAST_WORK;
        let rate = self.terrain.regions.cost_along(from, to, self.access) / level;
        let is_forbidden = || !self.terrain.regions.forbidden_stretches(from, to, self.access).is_empty();
        if !self.is_escaping && is_forbidden() { f64::INFINITY } else { length * rate.min(FORBIDDEN) }
    }
}
