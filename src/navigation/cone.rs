//! What can be seen from the last corner that a way turned at. A search carries one along each way, so
//! its cost is nearly that of the taut line, however large the triangles are.

use glam::DVec2;

use super::route_filter::Portal;

/// What a border costs, in berths. Without it, to touch costly ground at one point would be free.
const TOLL: f64 = 0.01;
/// A chord, times one plus this share of its square, is within a tenth of the arc that it spans.
const ARC_CORRECTION: f64 = 0.1;
/// A distance counts as at least this share of the berth, so that a crossing does not stick to the end that it touches.
const NEAREST_SHARE: f64 = 1.0 / 8.0;
/// The crossing between two costs is improved this many times. More would move it by little.
const REFRACTION_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Cone {
    apex: DVec2,
    /// The unit vector along which the way came to the apex, or zero if it began there.
    heading: DVec2,
    /// The cost of the way up to the apex, and of each metre from there.
    spent: f64,
    pub rate: f64,
    /// How wide of each corner the body swings.
    berth: f64,
    /// The points that limit it. One that is the apex does not.
    left: DVec2,
    right: DVec2,
}

impl Cone {
    pub fn new(apex: DVec2, rate: f64, berth: f64) -> Self {
        Self { apex, heading: DVec2::ZERO, spent: 0.0, rate, berth, left: apex, right: apex }
    }

    /// Returns the cone of a way that begins again from `apex`, having cost `spent`.
    pub fn afresh(&self, apex: DVec2, spent: f64, rate: f64) -> Self {
        Self { spent, ..Self::new(apex, rate, self.berth) }
    }

    /// Returns the cone of a way that goes on from `point`, over ground that costs `rate`.
    pub fn onto(&self, point: DVec2, rate: f64) -> Self {
        let reached = self.reaching(point);
        Self { spent: reached.spent + TOLL * self.berth, rate, left: point, right: point, ..reached }
    }

    /// Positive if `point` is to the left of `limit`.
    #[inline]
    fn side(&self, limit: DVec2, point: DVec2) -> f64 {
        (limit - self.apex).perp_dot(point - self.apex)
    }

    /// Returns the cone with its apex moved straight on to `corner`.
    #[inline]
    fn advanced(&self, corner: DVec2) -> Self {
        let length = self.apex.distance(corner);
        if length == 0.0 {
            return *self;
        }
        let heading = (corner - self.apex) / length;
        // Within a tenth of the angle that it turns by, in radians.
        let chord = if self.heading == DVec2::ZERO { 0.0 } else { (heading - self.heading).length() };
        let swing = self.berth * chord * (1.0 + ARC_CORRECTION * chord * chord);
        Self {
            apex: corner,
            heading,
            spent: self.spent + self.rate * length + self.rate.min(1.0) * swing,
            ..*self
        }
    }

    /// Returns the corner that a way must turn at to reach `point`.
    #[inline]
    fn hiding(&self, point: DVec2) -> Option<DVec2> {
        let is_right_nearer = || self.right.distance_squared(point) < self.left.distance_squared(point);
        match (self.side(self.left, point) > 0.0, self.side(self.right, point) < 0.0) {
            (false, false) => None,
            (true, true) if is_right_nearer() => Some(self.right),
            (true, _) => Some(self.left),
            (false, true) => Some(self.right),
        }
    }

    #[inline]
    fn reaching(&self, point: DVec2) -> Self {
        self.hiding(point).map_or(*self, |corner| self.advanced(corner)).advanced(point)
    }

    #[inline]
    pub fn cost_to(&self, point: DVec2) -> f64 {
        self.reaching(point).spent
    }

    #[inline]
    pub fn through(mut self, &Portal { left, right, .. }: &Portal) -> Self {
        let hidden_by = match (self.side(self.left, right) > 0.0, self.side(self.right, left) < 0.0) {
            (true, _) => Some((self.left, left)),
            (_, true) => Some((self.right, right)),
            _ => None,
        };
        if let Some((corner, near_end)) = hidden_by {
            let turned = self.advanced(corner);
            // If it sees the portal from behind, the way must go on round the portal's own end.
            let turned = if turned.side(right, left) < 0.0 { turned.advanced(near_end) } else { turned };
            return Self { left, right, ..turned };
        }
        if self.side(self.left, left) <= 0.0 {
            self.left = left;
        }
        if self.side(self.right, right) >= 0.0 {
            self.right = right;
        }
        self
    }

    /// Returns where the best way on to `target` crosses `portal`, beyond which a metre costs `rate`.
    #[inline]
    pub fn crossing(&self, portal: &Portal, target: DVec2, rate: f64) -> DVec2 {
        let point = self.crossing_from(self.apex, portal, target, rate);
        let corner = self.hiding(point).filter(|&corner| corner != point);
        corner.map_or(point, |corner| self.crossing_from(corner, portal, target, rate))
    }

    #[inline]
    fn crossing_from(&self, from: DVec2, portal: &Portal, target: DVec2, rate: f64) -> DVec2 {
        let along = portal.left - portal.right;
        let [near, far] = [from, target].map(|point| point - portal.right);
        let [near_off, far_off] = [near, far].map(|offset| offset.perp_dot(along).abs());
        let share_between = |near_weight: f64, far_weight: f64| {
            let abreast = near.lerp(far, far_weight / (near_weight + far_weight).max(1e-300)).dot(along);
            (abreast / along.length_squared()).clamp(0.0, 1.0)
        };
        let mut share = share_between(far_off, near_off);
        // It bends as light does. Each round comes nearer to that (Weiszfeld, 1937).
        for _ in 0..if rate == self.rate { 0 } else { REFRACTION_ROUNDS } {
            let [to_near, to_far] =
                [near, far].map(|end| end.distance(along * share).max(self.berth * NEAREST_SHARE));
            share = share_between(self.rate * to_far, rate * to_near);
        }
        // An end may be the apex itself, and must then be so exactly.
        if share == 1.0 { portal.left } else { portal.right + along * share }
    }
}
