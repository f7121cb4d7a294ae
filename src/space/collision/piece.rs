//! The convex parts that obstacles are made of. They work in `f64`, so that a body far from the
//! origin, or against a very long wall, cannot slip through on rounding.

use glam::{DVec2, DVec3, Vec2};

/// A line that only grazes a corner halves its distance in each step, and is taken to touch it after so many.
const MOST_STEPS: usize = 40;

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
    /// This is a wall in a volume that stands between two heights.
    Panel {
        ends: [Vec2; 2],
        heights: [f32; 2],
    },
    /// This is a level triangle, anticlockwise, of the top or the bottom of a polygon in a volume.
    Lid {
        corners: [Vec2; 3],
        height: f32,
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
            Self::Panel { .. } | Self::Lid { .. } => return self.gap_to_face(point),
            Self::Beyond { normal, offset } => return Gap { distance: point.dot(normal) - offset, normal },
        };
        let length = out.length();
        let normal = if length > 1e-12 { out / length } else { fallback.normalize_or(DVec2::X).extend(0.0) };
        Gap { distance: length - radius, normal }
    }

    #[inline(never)]
    fn gap_to_face(&self, point: DVec3) -> Gap {
        let place = point.truncate();
        let nearest_on = |from: Vec2, to: Vec2| {
            let (from, to) = (from.as_dvec2(), to.as_dvec2());
            from.lerp(to, Self::Edge { from, to }.share_nearest(place))
        };
        let (nearest, fallback) = match *self {
            Self::Panel { ends: [from, to], heights: [low, high] } => {
                let across = (to - from).perp().as_dvec2().normalize_or(DVec2::X).extend(0.0);
                (nearest_on(from, to).extend(point.z.clamp(low.into(), high.into())), across)
            }
            Self::Lid { corners: [a, b, c], height } => {
                let sides = [(a, b), (b, c), (c, a)];
                let is_over = |&(from, to): &(Vec2, Vec2)| {
                    (to.as_dvec2() - from.as_dvec2()).perp_dot(place - from.as_dvec2()) >= 0.0
                };
                let on_sides =
                    sides.iter().filter(|side| !is_over(side)).map(|&(from, to)| nearest_on(from, to));
                let nearest =
                    on_sides.min_by(|a, b| a.distance_squared(place).total_cmp(&b.distance_squared(place)));
                (nearest.unwrap_or(place).extend(height.into()), DVec3::Z)
            }
            _ => return self.gap(point),
        };
        let (out, distance) = (point - nearest, point.distance(nearest));
        Gap { distance, normal: if distance > 1e-12 { out / distance } else { fallback } }
    }

    /// Goes forward by as much as is sure to be clear, again and again. On a convex piece that soon comes to the touch.
    #[inline(never)]
    fn hit_by_steps(&self, start: DVec3, motion: DVec3, padding: f64) -> Option<(f64, DVec3)> {
        // A point needs a little width, or it would land exactly on the face and have no side to come from.
        let (padding, mut share, mut normal) = (padding.max(1e-7), 0.0, DVec3::ZERO);
        for _ in 0..MOST_STEPS {
            let gap = self.gap(start + motion * share);
            let closing = -motion.dot(gap.normal);
            normal = gap.normal;
            if gap.distance - padding <= 1e-8 {
                break;
            }
            share += (gap.distance - padding) / closing;
            if closing <= 0.0 || share > 1.0 {
                return None;
            }
        }
        Some((share, normal))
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
            Self::Panel { .. } | Self::Lid { .. } => self.hit_by_steps(start, motion, padding)?,
            Self::Beyond { normal, .. } => ((gap.distance - padding) / closing, normal),
        };
        (share <= 1.0).then_some((share.max(0.0), normal))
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
            Self::Panel { ends: [a, b], .. } => (a.min(b).as_dvec2(), a.max(b).as_dvec2()),
            Self::Lid { corners: [a, b, c], .. } => (a.min(b).min(c).as_dvec2(), a.max(b).max(c).as_dvec2()),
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
