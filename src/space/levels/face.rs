//! One triangle of ground.

use glam::{DVec2, DVec3, Vec3};

/// Its corners run anticlockwise, seen from above.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub corners: [DVec3; 3],
    /// The unit vector into it from each side.
    inward: [DVec2; 3],
    /// This is its rise for each metre along x and along y.
    gradient: DVec2,
}

impl Face {
    /// Returns `None` if it has no area from above.
    pub fn new(corners: [Vec3; 3]) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a);
        let corners = if normal.z > 0.0 { [a, b, c] } else { [a, c, b] };
        let inward =
            [0, 1, 2].map(|side| (corners[(side + 1) % 3] - corners[side]).truncate().perp().normalize());
        (normal.z.abs() > 1e-10).then(|| Self { corners, inward, gradient: -normal.truncate() / normal.z })
    }

    #[inline]
    fn depth(&self, side: usize, point: DVec2) -> f64 {
        (point - self.corners[side].truncate()).dot(self.inward[side])
    }

    /// Returns how far `point` is inside its nearest side. Negative if it is outside.
    #[inline]
    pub fn least_depth(&self, point: DVec2) -> f64 {
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        lesser(lesser(self.depth(0, point), self.depth(1, point)), self.depth(2, point))
    }

    #[inline]
    pub fn covers(&self, point: DVec2) -> bool {
        self.least_depth(point) >= 0.0
    }

    /// Returns the height of the face's plane, even outside the face.
    #[inline]
    pub fn height_at(&self, point: DVec2) -> f64 {
        self.corners[0].z + (point - self.corners[0].truncate()).dot(self.gradient)
    }

    /// Returns the least and the most x of its part between two values of y.
    pub fn width_between(&self, low: f64, high: f64) -> (f64, f64) {
        let mut width = (f64::MAX, f64::MIN);
        for side in 0..3 {
            let (from, to) = (self.corners[side], self.corners[(side + 1) % 3]);
            let crossings = [low, high].map(|y| (y - from.y) / (to.y - from.y));
            let shares = crossings.into_iter().filter(|share| (0.0..=1.0).contains(share));
            for share in shares.chain((low..=high).contains(&from.y).then_some(0.0)) {
                let x = from.lerp(to, share).x;
                width = (width.0.min(x), width.1.max(x));
            }
        }
        width
    }

    /// Returns its nearest point to `point`, seen from above.
    pub fn nearest(&self, point: DVec2) -> DVec3 {
        if self.covers(point) {
            return point.extend(self.height_at(point));
        }
        let on_side = |side: usize| {
            let (from, to) = (self.corners[side], self.corners[(side + 1) % 3]);
            let along = (to - from).truncate();
            from.lerp(to, ((point - from.truncate()).dot(along) / along.length_squared()).clamp(0.0, 1.0))
        };
        let gap = |near: DVec3| near.truncate().distance_squared(point);
        (1..3).map(on_side).fold(on_side(0), |best, near| if gap(near) < gap(best) { near } else { best })
    }

    /// Returns how far a point in it can go along the unit vector `way` before it leaves.
    pub fn room_along(&self, point: DVec2, way: DVec2) -> f64 {
        let leaving = (0..3).filter(|&side| self.inward[side].dot(way) < 0.0);
        let rooms = leaving.map(|side| self.depth(side, point) / -self.inward[side].dot(way));
        rooms.fold(f64::INFINITY, f64::min).max(0.0)
    }

    pub fn middle(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }
}

/// Returns whether the line from `start` to `end` goes through a triangle.
pub(super) fn pierces([start, end]: [DVec3; 2], corners: [Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - start);
    let (way, normal) = (end - start, (b - a).cross(c - a));
    let turns = [a.cross(b), b.cross(c), c.cross(a)].map(|it| it.dot(way));
    (0.0..=1.0).contains(&(a.dot(normal) / way.dot(normal)))
        && (turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0))
}
