//! What stands in one body's way, given its floor and the gates that let it through.

use glam::DVec3;

use super::obstacles::Touch;
use super::part_tree::PartKind;
use crate::space::{Bounds, GroundAccess, ObstacleId, Part, Piece, Space, Terrain};

/// The height of a body where there is no level to say.
const TALL: f64 = 1.8;

impl Terrain {
    /// Returns whether `part` is on the floor of a body at `point`, which is near it.
    pub fn is_on_floor(&self, part: &Part, point: DVec3) -> bool {
        match (part.kind, &self.ground, part.piece) {
            (PartKind::Rim(heights), Some(ground), Piece::Edge { from, to }) => {
                let share = part.piece.share_nearest(point.truncate());
                ground.is_one_floor(
                    point,
                    from.extend(heights[0].into()).lerp(to.extend(heights[1].into()), share),
                )
            }
            // In a volume, a piece has its heights in its shape.
            (PartKind::Conditional, ..) => {
                self.space == Space::Volume || self.is_at_height(part.key.0, point.z)
            }
            _ => true,
        }
    }

    fn is_at_height(&self, id: ObstacleId, feet: f64) -> bool {
        let tall = self.ground.as_ref().map_or(TALL, |ground| ground.stature.headroom.into());
        self.obstacles.options(id).heights.is_none_or(|heights| match self.space {
            Space::Plane => heights.reaches(feet, tall),
            Space::Volume => (heights.low.into()..=heights.high.into()).contains(&feet),
        })
    }

    /// Returns whether the obstacle is a gate that is open to `access`, or one that it overlooks.
    pub fn lets_through(&self, id: ObstacleId, access: GroundAccess) -> bool {
        let options = self.obstacles.options(id);
        (options.is_moving() && access.overlooks_moving) || access.has_any(&options.lets_through)
    }

    /// Returns as much of a body's `access` as obstacles heed. That is seldom in the processor's cache, and seldom matters.
    #[inline]
    pub fn access_to_gates<'a>(&self, access: impl Fn() -> GroundAccess<'a>) -> GroundAccess<'a> {
        // The compiler would otherwise read it ahead of the test.
        if self.obstacles.has_gates() { std::hint::black_box(&access)() } else { GroundAccess::NOBODY }
    }

    fn is_open_to(&self, part: &Part, access: GroundAccess) -> bool {
        part.kind == PartKind::Conditional && self.lets_through(part.key.0, access)
    }

    /// Fills `found` with the parts within `reach` of a body at `point` that are solid to it, by key.
    /// Returns how many it tried.
    #[inline]
    pub fn parts_near(&self, point: DVec3, reach: f64, access: GroundAccess, found: &mut Vec<Part>) -> usize {
        let (min, max) = (point.truncate() - reach, point.truncate() + reach);
        found.clear();
        self.obstacles.within(min, max, found);
        self.ground
            .iter()
            .for_each(|ground| ground.pieces().rim_within(min, max).for_each(|part| found.push(part)));
        found.sort_unstable_by_key(|part| part.key);
        let tried = found.len();
        if !self.obstacles.are_all_plain() || self.ground.is_some() {
            found.retain(|part| {
                part.kind == PartKind::Plain
                    || (part.piece.gap(point.with_z(0.0)).distance <= reach || self.space == Space::Volume)
                        && !self.is_open_to(part, access)
                        && self.is_on_floor(part, point)
            });
        }
        tried
    }

    /// Returns whether `test` holds for any part that a body of `padding` may touch on its way. They come in no fixed order.
    #[inline]
    fn any_along(
        &self,
        start: DVec3,
        motion: DVec3,
        padding: f64,
        mut test: impl FnMut(&Part) -> bool,
    ) -> bool {
        self.obstacles.along(start, motion, padding).any(&mut test)
            || self
                .ground
                .as_ref()
                .is_some_and(|it| it.pieces().rim_along(start, motion, padding).any(|part| test(&part)))
    }

    /// Returns whether `part`, which a body meets after `share` of its way, is solid to it there.
    #[inline]
    fn stops(&self, part: &Part, (from, to): (DVec3, DVec3), share: f64, access: GroundAccess) -> bool {
        part.kind == PartKind::Plain
            || !self.is_open_to(part, access) && {
                let point = from.lerp(to, share);
                let floor =
                    self.ground.as_ref().and_then(|ground| ground.floor_reached(from, point.truncate()));
                self.is_on_floor(part, point.with_z(floor.unwrap_or(point.z)))
            }
    }

    /// Returns whether it is plain at a glance that nothing is within `padding` of a line.
    #[inline]
    pub fn is_plainly_open(&self, from: DVec3, to: DVec3, padding: f64) -> bool {
        let padding = padding + 1e-5;
        let (low, high) = (from.min(to) - padding, from.max(to) + padding);
        let is_inside = |bounds: &Bounds| {
            let room = (low - bounds.min.as_dvec3()).min(bounds.max.as_dvec3() - high);
            room.x > 0.0 && room.y > 0.0 && (room.z > 0.0 || self.space == Space::Plane)
        };
        self.ground.is_none()
            && self.solid_bounds().is_none_or(is_inside)
            && !self.obstacles.may_meet(low.truncate(), high.truncate())
    }

    /// Returns the first obstacle or solid edge that a body of `padding` touches, and the pieces tried. On a level it
    /// follows the ground, and is stopped at the last if `to` is on another floor.
    #[inline]
    pub fn cast(&self, from: DVec3, to: DVec3, padding: f64, access: GroundAccess) -> (Option<Touch>, usize) {
        if self.is_plainly_open(from, to, padding) {
            (None, 0)
        } else {
            self.cast_among_parts(from, to, padding, access)
        }
    }

    fn cast_among_parts(
        &self,
        from: DVec3,
        to: DVec3,
        padding: f64,
        access: GroundAccess,
    ) -> (Option<Touch>, usize) {
        let from =
            from.with_z(self.ground.as_ref().and_then(|ground| ground.floor_under(from)).unwrap_or(from.z));
        let (start, motion) = (self.space.confine_exact(from), self.space.confine_exact(to - from));
        let (mut first, mut tried) = (None::<(Touch, (ObstacleId, u32))>, 0);
        self.any_along(start, motion, padding, |part| {
            tried += if part.kind == PartKind::Plain { 1 } else { 4 };
            // Ties go to the lowest key, as the order of the parts does not repeat.
            if let Some((share, normal)) = part.piece.hit(start, motion, padding)
                && first.is_none_or(|(hit, key)| (share, part.key) < (hit.share, key))
                && self.stops(part, (from, to), share, access)
            {
                first = Some((Touch { share, normal }, part.key));
            }
            false
        });
        let sides = self.sides().filter_map(|side| side.hit(start, motion, padding));
        let hits =
            first.map(|(hit, _)| hit).into_iter().chain(sides.map(|(share, normal)| Touch { share, normal }));
        let hit = hits.min_by(|a, b| a.share.total_cmp(&b.share));
        (hit.or_else(|| self.floor_between(from, to).map(|normal| Touch { share: 1.0, normal })), tried)
    }

    /// If a straight walk from `from` ends over or under `to`'s floor, it returns the way from that floor to `to`.
    fn floor_between(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        let ground = self.ground.as_ref()?;
        let floors = Some(ground.floors(to.truncate())).filter(|floors| floors.len() > 1)?;
        let meant = floors.iter().rfind(|&&height| height <= to.z + ground.band).unwrap_or(&floors[0]);
        let gap = ground.walk(from, to.truncate())? - meant;
        (gap.abs() > ground.band).then(|| DVec3::Z * gap.signum())
    }

    /// Returns whether a body can go straight from `from` to `to`.
    pub fn is_clear(&self, from: DVec3, to: DVec3, radius: f64, access: GroundAccess) -> bool {
        let (start, motion) = (self.space.confine_exact(from), self.space.confine_exact(to - from));
        let blocks = |part: &Part| {
            let hit = part.piece.hit(start, motion, radius);
            hit.is_some_and(|(share, _)| self.stops(part, (from, to), share, access))
        };
        !self.any_along(start, motion, radius, blocks)
            && self.sides().take(4).all(|side| side.hit(start, motion, radius).is_none())
            && self.floor_between(from, to).is_none()
    }

    /// Returns the first of the obstacles that keep moving which a body of `padding` touches, if it takes so many `seconds`
    /// over its way. It looks no further aside than that way is long.
    #[inline]
    pub fn first_moving(
        &self,
        (from, to): (DVec3, DVec3),
        seconds: f64,
        padding: f64,
        access: GroundAccess,
    ) -> Option<ObstacleId> {
        let (start, end) = (from.truncate(), to.truncate());
        let reach = padding + start.distance(end);
        let (min, max) = (start.min(end) - reach, start.max(end) + reach);
        if !self.obstacles.moving().may_meet(min, max) {
            return None;
        }
        let hit = |part: &Part| {
            let drift = self.obstacles.options(part.key.0).motion?.as_dvec3() * seconds;
            let (share, _) = part.piece.hit(start.extend(0.0), (end - start).extend(0.0) - drift, padding)?;
            self.stops(part, (from, to), share, access).then_some((share.to_bits(), part.key.0))
        };
        self.obstacles.moving().within(min, max).filter_map(hit).min().map(|(_, id)| id)
    }

    /// Returns whether a point that goes from `from` to `to` meets a solid edge, or a part that `counts`.
    pub(in crate::space) fn is_crossed(
        &self,
        from: DVec3,
        to: DVec3,
        access: GroundAccess,
        counts: impl Fn(&Part) -> bool,
    ) -> bool {
        let (start, motion) = (self.space.confine_exact(from), self.space.confine_exact(to - from));
        let blocks = |part: &Part| {
            // A point that lies on a wall may leave it on either side.
            let hit = part.piece.hit(start, motion, 1e-9).filter(|_| part.piece.gap(start).distance > 1e-9);
            hit.is_some_and(|(share, _)| counts(part) && self.stops(part, (from, to), share, access))
        };
        self.any_along(start, motion, 1e-9, blocks)
            || self.sides().any(|side| side.gap(start + motion).distance <= 0.0)
    }

    /// Returns the circles and polygons that `point` is in, and that are solid to `access`.
    pub(super) fn obstacles_around(&self, point: DVec3, access: GroundAccess) -> Vec<ObstacleId> {
        let mut parts = Vec::new();
        self.parts_near(point, 0.0, access, &mut parts);
        let circles =
            parts.iter().filter(|part| part.piece.gap(self.space.confine_exact(point)).distance < 0.0);
        let mut ids: Vec<_> =
            circles.map(|part| part.key.0).chain(self.polygons_around(point, access)).collect();
        ids.sort_unstable();
        ids
    }

    fn polygons_around(&self, point: DVec3, access: GroundAccess) -> impl Iterator<Item = ObstacleId> {
        let is_solid = move |&id: &ObstacleId| {
            self.obstacles.options(id).stops_bodies()
                && !self.lets_through(id, access)
                && self.is_at_height(id, point.z)
        };
        self.obstacles.polygons_at(point.truncate()).filter(is_solid)
    }

    /// Returns whether `point` is in a polygon or a blocked cell, or off the ground, where no piece need be near.
    pub fn buries(&self, point: DVec3, access: GroundAccess) -> bool {
        self.map.as_ref().is_some_and(|map| map.blocks(point.truncate()))
            || self.polygons_around(point, access).next().is_some()
            || self.ground.as_ref().is_some_and(|ground| ground.height_near(point, ground.band).is_none())
    }
}
