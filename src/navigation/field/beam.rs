//! The straight ways back to one corner, through one row of triangles.
//!
//! Left and right are as seen from the goal. Points are measured from the goal too, so single precision is enough.

use glam::Vec2;

/// A line touches a pivot's room until it has cut this share into that. The rest is for rounding.
const TOUCHING_SHARE: f32 = 0.99;

/// A corner of the mesh, and how many metres a body keeps from it. That is 0 where nothing stands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pivot {
    pub point: Vec2,
    /// It is positive if a body has the pivot on its left, on the way to the goal.
    pub room: f32,
}

impl Pivot {
    /// Returns the direction in which a body at `from` just clears it, and the metres to where it does.
    #[inline]
    fn tangent(self, from: Vec2) -> (Vec2, f32) {
        let offset = self.point - from;
        let squared = offset.length_squared();
        let run_squared = squared - self.room * self.room;
        if run_squared > 0.0 {
            let run = run_squared.sqrt();
            ((offset * run - offset.perp() * self.room) / squared, run)
        } else {
            (offset.perp().normalize_or_zero() * -self.room.signum(), 0.0)
        }
    }

    /// Returns the direction in which a body that has gone round it leaves for `next`, unless they are one corner.
    #[inline]
    fn onward(self, next: Self) -> Option<Vec2> {
        (self.point != next.point).then(|| Self { room: next.room - self.room, ..next }.tangent(self.point).0)
    }
}

/// Where a body should go now.
pub(super) struct Course {
    pub direction: Vec2,
    /// It goes straight for this many metres, and then turns `onward`. That is zero at the end.
    pub run: f32,
    pub onward: Vec2,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Beam {
    apex: Pivot,
    /// The way from the apex to the goal is this many metres, and begins in this direction.
    beyond: f32,
    onward: Vec2,
    /// These are the left and the right edge of what can be seen from the apex. One that is the apex is no limit.
    limits: [Pivot; 2],
    /// These are the left and right ends of the side by which it has entered its triangle.
    pub portal: [Pivot; 2],
    /// This is the index of the beam that it comes from. The goal's own has none.
    pub parent: Option<u32>,
}

impl Beam {
    /// It is positive if `point` is to the left of `limit`.
    #[inline]
    fn side(&self, limit: Pivot, point: Vec2) -> f32 {
        (limit.point - self.apex.point).perp_dot(point - self.apex.point)
    }

    fn move_apex(&mut self, corner: Pivot) {
        if let Some(onward) = corner.onward(self.apex) {
            self.beyond += corner.point.distance(self.apex.point);
            (self.apex, self.onward) = (corner, onward);
        }
    }

    /// Returns what passes through `portal`. `index` is this beam's own.
    #[inline]
    pub fn through(&self, index: u32, portal: [Pivot; 2]) -> Self {
        let ([left, right], mut next) = (portal, Self { portal, parent: Some(index), ..*self });
        let is_hidden =
            [self.side(self.limits[0], right.point) > 0.0, self.side(self.limits[1], left.point) < 0.0];
        if let Some(side) = is_hidden.iter().position(|&is_hidden| is_hidden) {
            next.move_apex(self.limits[side]);
            // If it sees the portal from behind, the way must go on round the portal's own end.
            if next.side(right, left.point) < 0.0 {
                next.move_apex(portal[side]);
            }
            return Self { limits: portal, ..next };
        }
        if self.side(self.limits[0], left.point) <= 0.0 {
            next.limits[0] = left;
        }
        if self.side(self.limits[1], right.point) >= 0.0 {
            next.limits[1] = right;
        }
        next
    }

    /// Returns the limit that hides the apex from `point`.
    #[inline]
    fn hiding(&self, point: Vec2) -> Option<Pivot> {
        let [left, right] = self.limits;
        match (self.side(left, point) > 0.0, self.side(right, point) < 0.0) {
            (false, false) => None,
            (true, true) if right.point.distance_squared(point) < left.point.distance_squared(point) => {
                Some(right)
            }
            (true, _) => Some(left),
            (false, true) => Some(right),
        }
    }

    /// Returns the metres from `point` to the goal.
    #[inline]
    pub fn length_from(&self, point: Vec2) -> f32 {
        let corner = self.hiding(point).unwrap_or(self.apex).point;
        self.beyond + self.apex.point.distance(corner) + corner.distance(point)
    }

    /// Returns a length that no way through its portal is shorter than.
    #[inline]
    pub fn least_length(&self) -> f32 {
        let [left, right] = self.portal.map(|end| end.point - self.apex.point);
        let along = right - left;
        let share = (-left.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        self.beyond + (left + along * share).length()
    }

    /// Returns the course of a body at `from`, which is in the beam's triangle. `next_portal` is its parent's. The goal has
    /// moved to `goal` since the beam was made.
    #[inline]
    pub fn course(&self, from: Vec2, next_portal: [Pivot; 2], goal: Vec2) -> Course {
        let (mut aim, mut onward) = match self.hiding(from) {
            Some(limit) => (limit, limit.onward(self.apex).unwrap_or(self.onward)),
            None => (self.apex, self.onward),
        };
        // A beam forgets the corners that it has bent round since its limit, so the aim may miss the portal.
        let (way, [left, right]) = (aim.point - from, self.portal.map(|end| end.point - from));
        if onward == Vec2::ZERO {
            aim.point = goal;
        } else if way.perp_dot(left) > 0.0 || way.perp_dot(right) < 0.0 {
            let [left, right] = [left, right].map(|offset| offset.normalize_or_zero().dot(way));
            let end = self.portal[usize::from(right > left)];
            (aim, onward) = (end, end.onward(aim).unwrap_or(onward));
        }
        let (mut direction, mut run) = aim.tangent(from);
        // The nearest come last, and so have the last word.
        for pivot in [self.limits, next_portal, self.portal].as_flattened() {
            let offset = pivot.point - from;
            let (abreast, aside) = (direction.dot(offset), direction.perp_dot(offset));
            // Both sides are multiplied by the room, which takes care of its sign and of a pivot that has none.
            let is_in_the_way = (aside * pivot.room < TOUCHING_SHARE * pivot.room * pivot.room)
                & (abreast > 0.0)
                & (abreast < run);
            if is_in_the_way {
                (aim, onward) = (*pivot, pivot.onward(aim).unwrap_or(onward));
                (direction, run) = aim.tangent(from);
            }
        }
        // A body may stand exactly on a corner that is in the open.
        Course { direction: if direction == Vec2::ZERO { onward } else { direction }, run, onward }
    }
}
