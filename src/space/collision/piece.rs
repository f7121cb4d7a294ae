//! The convex parts that obstacles are made of. They work in `f64`, so that a body far from the
//! origin, or against a very long wall, cannot slip through on rounding.

use glam::{DVec2, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Piece {
    Ball {
        centre: DVec3,
        radius: f64,
    },
    /// This is a vertical sheet. Its ends may coincide.
    Edge {
        from: DVec2,
        to: DVec2,
    },
    /// Everything where `dot(point, normal)` is under `offset`: the outside of solid bounds.
    Beyond {
        normal: DVec3,
        offset: f64,
    },
}

/// How a point lies to a piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// It is negative inside the piece.
    pub distance: f64,
    /// The unit vector that leads away from the piece.
    pub normal: DVec3,
}

impl Piece {
    pub fn gap(&self, point: DVec3) -> Gap {
        let (out, radius, fallback) = match *self {
            Self::Ball { centre, radius } => (point - centre, radius, DVec2::X),
            Self::Edge { from, to } => {
                let out = point.truncate() - (from + (to - from) * self.share_nearest(point.truncate()));
                (out.extend(0.0), 0.0, (to - from).perp())
            }
            Self::Beyond { normal, offset } => return Gap { distance: point.dot(normal) - offset, normal },
        };
        let length = out.length();
        let normal = if length > 1e-12 { out / length } else { fallback.normalize_or(DVec2::X).extend(0.0) };
        Gap { distance: length - radius, normal }
    }

    /// Returns the share of `motion` after which a body of `padding` first touches this piece. A body that already
    /// touches it is stopped at once, unless it is leaving.
    pub fn hit(&self, start: DVec3, motion: DVec3, padding: f64) -> Option<(f64, DVec3)> {
        let gap = self.gap(start);
        let closing = -motion.dot(gap.normal);
        // The piece is convex, so whatever is not closing on it now never will.
        if closing <= 0.0 || closing * closing <= 1e-18 * motion.length_squared() {
            return None;
        }
        if gap.distance <= padding {
            return Some((0.0, gap.normal));
        }
        if gap.distance - padding > closing {
            return None;
        }
        let (share, normal) = match *self {
            Self::Ball { centre, radius } => hit_ball(start - centre, motion, radius + padding)?,
            Self::Edge { from, to } => hit_edge(from, to, start.truncate(), motion.truncate(), padding)?,
            Self::Beyond { normal, .. } => ((gap.distance - padding) / closing, normal),
        };
        (share <= 1.0).then_some((share.max(0.0), normal))
    }

    /// As it is seen from above, where a sphere is a disc.
    #[inline]
    pub fn flat(self) -> Self {
        match self {
            Self::Ball { centre, radius } => Self::Ball { centre: centre.with_z(0.0), radius },
            _ => self,
        }
    }

    /// Returns how far along an edge its nearest point to `point` is, from 0 to 1.
    #[inline]
    pub fn share_nearest(&self, point: DVec2) -> f64 {
        let Self::Edge { from, to } = *self else { return 0.0 };
        ((point - from).dot(to - from) / (to - from).length_squared().max(1e-300)).clamp(0.0, 1.0)
    }

    /// Returns the share of the line from `start` to `end` at which it crosses an edge.
    pub fn crossing(&self, start: DVec2, end: DVec2) -> Option<f64> {
        let Self::Edge { from, to } = *self else { return None };
        let skew = (end - start).perp_dot(to - from);
        let shares = [to - from, end - start].map(|other| (from - start).perp_dot(other) / skew);
        shares.iter().all(|share| (0.0..=1.0).contains(share)).then_some(shares[0])
    }

    /// Returns the corners of the box around it on the ground.
    #[inline]
    pub fn footprint(&self) -> (DVec2, DVec2) {
        match *self {
            Self::Ball { centre, radius } => (centre.truncate() - radius, centre.truncate() + radius),
            Self::Edge { from, to } => (from.min(to), from.max(to)),
            Self::Beyond { .. } => (DVec2::MIN, DVec2::MAX),
        }
    }
}

/// `start` is measured from the ball's centre.
fn hit_ball(start: DVec3, motion: DVec3, radius: f64) -> Option<(f64, DVec3)> {
    let squared = motion.length_squared();
    let abreast = -start.dot(motion) / squared;
    let spare = radius * radius - (start + motion * abreast).length_squared();
    (abreast > 0.0 && spare >= 0.0).then(|| {
        let share = abreast - (spare / squared).sqrt();
        (share, (start + motion * share).normalize_or(-motion.normalize()))
    })
}

fn hit_edge(from: DVec2, to: DVec2, start: DVec2, motion: DVec2, padding: f64) -> Option<(f64, DVec3)> {
    let (along, length) = (to - from).normalize_and_length();
    let height = along.perp_dot(start - from);
    let normal = along.perp() * height.signum();
    let closing = -motion.dot(normal);
    // A body that is exactly `padding` away may measure a hair less here than it did in `gap`.
    if length > 0.0 && closing > 0.0 && height.abs() >= padding * 0.999 {
        let share = (height.abs() - padding) / closing;
        if (0.0..=length).contains(&(start + motion * share - from).dot(along)) {
            return Some((share, normal.extend(0.0)));
        }
    }
    [from, to]
        .into_iter()
        .filter_map(|end| hit_ball((start - end).extend(0.0), motion.extend(0.0), padding))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}
