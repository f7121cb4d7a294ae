//! What scripts and games both ask of the terrain.

use glam::{Vec2, Vec3};

use super::{GroundAccess, Sweeper, Terrain};

/// Where a cast met something.
pub(crate) struct Impact {
    pub distance: f64,
    pub normal: Vec3,
    /// The point is on the surface that was hit.
    pub point: Vec3,
    /// Where the body's middle has stopped.
    pub stop: Vec3,
}

impl Terrain {
    /// Returns the first obstacle or solid edge that a body of radius `padding` meets, and the pieces tried.
    #[inline]
    pub fn impact(
        &self,
        from: Vec3,
        to: Vec3,
        padding: f64,
        access: GroundAccess,
    ) -> (Option<Impact>, usize) {
        let (start, motion) = (from.as_dvec3(), to.as_dvec3() - from.as_dvec3());
        let (touch, tried) = self.cast(start, to.as_dvec3(), padding, access);
        let impact = touch.map(|touch| Impact {
            distance: touch.share * self.space.confine_exact(motion).length(),
            normal: touch.normal.as_vec3(),
            point: (start + motion * touch.share - touch.normal * padding).as_vec3(),
            stop: (start + motion * touch.share).as_vec3(),
        });
        (impact, tried)
    }

    /// Returns how far a body may walk along a line, unless that is all the way, and the pieces tried. Forbidden ground
    /// stops it as a wall does, but only where its middle would enter, and not if it is there already. A walk that
    /// ends over or under `to` has not gone all the way.
    pub fn room_along(
        &self,
        from: Vec3,
        to: Vec3,
        padding: f64,
        access: GroundAccess,
    ) -> (Option<f64>, usize) {
        let to = self.settle(to).unwrap_or(to);
        let (impact, tried) = self.impact(from, to, padding, access);
        let length = f64::from(self.space.confine(to - from).length());
        let forbidden = self.regions.forbidden_stretches(from.into(), to.into(), access);
        let to_border = forbidden.first().map(|[begins, _]| (begins * length - padding).max(0.0));
        let stop = impact.map(|impact| impact.distance).into_iter().chain(to_border).min_by(f64::total_cmp);
        let is_on_another_floor =
            || self.ground.as_ref().is_some_and(|ground| !ground.leads_to(from.into(), to.into()));
        (stop.or_else(|| is_on_another_floor().then_some(length)), tried)
    }

    /// Returns whether the walls on the two sides of `point` are under `width` apart, measured across `way`.
    pub fn is_narrower_than(&self, width: f32, point: Vec3, way: Vec2, access: GroundAccess) -> bool {
        let across = (way.normalize_or_zero().perp() * width).extend(0.0);
        let to_wall =
            |to| self.impact(point, to, 0.0, access).0.map_or(width, |impact| impact.distance as f32);
        to_wall(point + across) + to_wall(point - across) < width
    }

    /// Returns whether a body could stand there, and the pieces tried. On a level, the point may be above its floor by
    /// the headroom.
    pub fn has_room(&self, point: Vec3, radius: f64, access: GroundAccess) -> (bool, usize) {
        let (mut sweeper, point) = (Sweeper::default(), point.as_dvec3());
        let floor = self.ground.as_ref().and_then(|ground| {
            ground.floor_of(point).filter(|floor| point.z - floor <= ground.stature.headroom.into())
        });
        let point = point.with_z(floor.unwrap_or(point.z));
        let is_free = !self.regions.forbids(point, access) && sweeper.is_free(self, point, radius, access);
        (is_free, sweeper.pieces_tried())
    }
}
