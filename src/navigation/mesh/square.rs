//! The squares of a quadtree over the whole plane.

use glam::{DVec2, I64Vec2};

use crate::space::Piece;

const ROOT_LEVEL: i32 = 42;
/// A third of the root, so that the world's middle is well inside a square of every size.
const THIRD: f64 = ((1u64 << ROOT_LEVEL) / 3) as f64;
/// This is the root's low corner. The odd fractions keep borders off the round numbers where walls stand.
const ORIGIN: DVec2 = DVec2::new(653.0 / 2048.0 - THIRD, 291.0 / 2048.0 - THIRD);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::navigation) struct Square {
    pub size: f64,
    index: I64Vec2,
}

impl Square {
    pub const ROOT: Self = Self { size: (1u64 << ROOT_LEVEL) as f64, index: I64Vec2::ZERO };

    pub fn min(self) -> DVec2 {
        ORIGIN + self.index.as_dvec2() * self.size
    }

    pub fn max(self) -> DVec2 {
        self.min() + self.size
    }

    pub fn middle(self) -> DVec2 {
        self.min() + self.size / 2.0
    }

    pub fn quarter(self, number: usize) -> Self {
        Self {
            size: self.size / 2.0,
            index: self.index * 2 + I64Vec2::new(number as i64 & 1, number as i64 >> 1),
        }
    }

    /// Returns the number of the quarter that `point` is in.
    pub fn quarter_at(self, point: DVec2) -> usize {
        point.cmpge(self.middle()).bitmask() as usize
    }

    pub fn padded(self, padding: f64) -> Area {
        Area { min: self.min() - padding, max: self.max() + padding }
    }
}

/// Unlike `clamp`, it costs no check for NaN.
#[inline]
fn within(number: f64, least: f64, most: f64) -> f64 {
    let number = if number < least { least } else { number };
    if number > most { most } else { number }
}

/// A box on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub fn round(points: impl IntoIterator<Item = DVec2>) -> Self {
        let nothing = Self { min: DVec2::MAX, max: DVec2::MIN };
        points
            .into_iter()
            .fold(nothing, |area, point| Self { min: area.min.min(point), max: area.max.max(point) })
    }

    pub fn padded(self, padding: f64) -> Self {
        Self { min: self.min - padding, max: self.max + padding }
    }

    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn meets(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    #[inline]
    pub fn nearest(self, point: DVec2) -> DVec2 {
        DVec2::new(within(point.x, self.min.x, self.max.x), within(point.y, self.min.y, self.max.y))
    }

    #[inline]
    pub fn distance(self, point: DVec2) -> f64 {
        self.nearest(point).distance(point)
    }

    /// Returns the part of a line that is in it. An end that was cut lies exactly on its border.
    pub fn clip(self, mut ends: [DVec2; 2]) -> Option<[DVec2; 2]> {
        let [from, to] = ends;
        for axis in 0..2 {
            for (border, outward) in [(self.min[axis], -1.0), (self.max[axis], 1.0)] {
                match ends.map(|end| (end[axis] - border) * outward > 0.0) {
                    [true, true] => return None,
                    [false, false] => {}
                    [_, is_last_outside] => {
                        // This is worked out from the whole line, so that the area next door gets the same point.
                        let mut cut = from + (to - from) * ((border - from[axis]) / (to[axis] - from[axis]));
                        cut[axis] = border;
                        ends[usize::from(is_last_outside)] = cut;
                    }
                }
            }
        }
        Some(ends)
    }

    /// Returns whether the outline of `piece` passes through it.
    pub fn is_crossed_by(self, piece: Piece) -> bool {
        match piece {
            Piece::Edge { from, to } => self.clip([from, to]).is_some(),
            Piece::Ball { centre, radius } => {
                let centre = centre.truncate();
                let furthest = (self.min - centre).abs().max((self.max - centre).abs()).length();
                (self.distance(centre)..=furthest).contains(&radius)
            }
            Piece::Panel { .. } | Piece::Lid { .. } | Piece::Beyond { .. } => false,
        }
    }
}
