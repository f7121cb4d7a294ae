use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::motion::is_sane;

/// Straight pieces in each span of a smooth path.
const PIECES_PER_SPAN: usize = 12;

/// A line for agents to follow, in a corridor of some radius.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    pub(crate) points: Vec<Vec3>,
    pub(crate) looped: bool,
    pub(crate) radius: f32,
    pub(crate) smooth: bool,
}

impl Path {
    /// Makes an open path of straight lines through `points`, with a corridor radius of 0.5.
    pub fn new(points: impl Into<Vec<Vec3>>) -> Self {
        Self { points: points.into(), looped: false, radius: 0.5, smooth: false }
    }

    /// Joins the last point back to the first.
    pub fn looped(self, looped: bool) -> Self {
        Self { looped, ..self }
    }

    /// Sets how far from the line, in metres, still counts as on the path.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Curves through the points instead of turning at them.
    pub fn smooth(self, smooth: bool) -> Self {
        Self { smooth, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.points.is_empty() {
            Err("a path needs at least one point")
        } else if !self.points.iter().copied().all(is_sane) {
            Err("a path's points must be finite")
        } else if !(self.radius.is_finite() && self.radius >= 0.0) {
            Err("a path's radius must be 0 or more")
        } else {
            Ok(())
        }
    }
}

/// A [`Path`] laid out as straight pieces and measured. `s` is a distance along it.
#[derive(Debug, PartialEq)]
pub(crate) struct Track {
    pub path: Path,
    /// Tells this path from one that replaces it. Exact as a Lua number.
    pub id: u64,
    /// Never empty, and no two in a row are equal. A loop ends with its first point.
    pub corners: Vec<Vec3>,
    distances: Vec<f64>,
    /// The box round each run of [`RUN`] pieces, then round each run of those, and so on up to one.
    boxes: Vec<Vec<(Vec3, Vec3)>>,
}

/// Pieces, or boxes, that one box holds.
const RUN: usize = 8;

fn boxes_round(corners: &[Vec3]) -> Vec<Vec<(Vec3, Vec3)>> {
    let round =
        |run: &[(Vec3, Vec3)]| run.iter().fold(run[0], |(min, max), it| (min.min(it.0), max.max(it.1)));
    let pieces: Vec<_> =
        corners.windows(2).map(|ends| (ends[0].min(ends[1]), ends[0].max(ends[1]))).collect();
    let above = |boxes: &Vec<_>| (boxes.len() > 1).then(|| boxes.chunks(RUN).map(round).collect());
    std::iter::successors(Some(pieces.chunks(RUN).map(round).collect()), above).collect()
}

impl TryFrom<Path> for Track {
    type Error = &'static str;

    fn try_from(path: Path) -> Result<Self, Self::Error> {
        path.check()?;
        let mut corners = path.points.clone();
        corners.dedup();
        if path.looped && corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        if path.smooth && corners.len() > 2 {
            corners = spline(&corners, path.looped);
        }
        if path.looped {
            corners.push(corners[0]);
        }
        corners.dedup();
        let mut distances = vec![0.0];
        for pair in corners.windows(2) {
            distances.push(distances[distances.len() - 1] + pair[0].as_dvec3().distance(pair[1].as_dvec3()));
        }
        let id = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&corners)) >> 12;
        Ok(Self { path, id, boxes: boxes_round(&corners), corners, distances })
    }
}

impl Track {
    /// `place` brings each point into the world.
    pub fn new(mut path: Path, place: impl Fn(Vec3) -> Vec3) -> Result<Self, &'static str> {
        path.check()?;
        path.points.iter_mut().for_each(|point| *point = place(*point));
        path.try_into()
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// Brings `s` onto the path: round again on a loop, and to the nearer end otherwise.
    fn settle(&self, s: f64) -> f64 {
        if self.path.looped && self.length() > 0.0 {
            s.rem_euclid(self.length())
        } else {
            s.clamp(0.0, self.length())
        }
    }

    /// Returns the piece that a settled `s` lies on. There must be two corners or more.
    fn piece_at(&self, s: f64) -> usize {
        self.distances.partition_point(|&start| start <= s).clamp(1, self.corners.len() - 1) - 1
    }

    pub fn point(&self, s: f64) -> Vec3 {
        if self.corners.len() == 1 {
            return self.corners[0];
        }
        let s = self.settle(s);
        let piece = self.piece_at(s);
        let share =
            (s - self.distances[piece]) / (self.distances[piece + 1] - self.distances[piece]).max(1e-30);
        self.corners[piece].lerp(self.corners[piece + 1], share as f32)
    }

    /// Returns the `s` nearest to `point`, and how many pieces were tried.
    ///
    /// With `from`, only the stretch just ahead counts, so a path that crosses itself cannot
    /// trap its follower. The result is then never under `from`, and keeps growing round a loop.
    pub fn project(&self, point: Vec3, from: Option<f64>) -> (f64, usize) {
        let pieces = self.corners.len() - 1;
        if pieces == 0 {
            return (0.0, 0);
        }
        let Some(from) = from else {
            let mut nearest = Nearest { s: 0.0, squared_gap: f64::INFINITY, tried: 0 };
            self.search_box(self.boxes.len() - 1, 0, point, &mut nearest);
            return (nearest.s, nearest.tried);
        };
        // Twice the gap reaches round a cut corner, and half a loop is never the way back.
        let most = if self.path.looped { self.length() / 2.0 } else { self.length() };
        let (start, reach) = (self.settle(from), most.min(2.0 * f64::from(point.distance(self.point(from)))));
        let laps = if self.path.looped { from - start } else { 0.0 };
        let first = self.piece_at(start);
        let mut nearest = Nearest { s: start, squared_gap: f64::INFINITY, tried: 0 };
        for count in first..if self.path.looped { first + pieces + 1 } else { pieces } {
            let (piece, lap) = (count % pieces, (count / pieces) as f64 * self.length());
            if self.distances[piece] + lap > start + reach {
                break;
            }
            self.try_piece(piece, lap, (start, start + reach), point, &mut nearest);
        }
        (laps + nearest.s, nearest.tried)
    }

    /// Tries the stretch of a piece, `lap` metres on, that lies from `least` to `most`.
    fn try_piece(
        &self,
        piece: usize,
        lap: f64,
        (least, most): (f64, f64),
        point: Vec3,
        nearest: &mut Nearest,
    ) {
        let (begins, ends) = (self.distances[piece] + lap, self.distances[piece + 1] + lap);
        let corner = self.corners[piece].as_dvec3();
        let along = (self.corners[piece + 1].as_dvec3() - corner).normalize_or_zero();
        let s = (begins + (point.as_dvec3() - corner).dot(along)).min(ends.min(most)).max(begins.max(least));
        let squared_gap = (corner + along * (s - begins)).distance_squared(point.as_dvec3());
        if (squared_gap, s) < (nearest.squared_gap, nearest.s) {
            (nearest.s, nearest.squared_gap) = (s, squared_gap);
        }
        nearest.tried += 1;
    }

    /// Tries what is in a box, nearest first, until the rest is too far off.
    fn search_box(&self, tier: usize, index: usize, point: Vec3, nearest: &mut Nearest) {
        let Some(lower) = tier.checked_sub(1) else {
            let pieces = (index * RUN..self.corners.len() - 1).take(RUN);
            return pieces.for_each(|piece| self.try_piece(piece, 0.0, (0.0, f64::INFINITY), point, nearest));
        };
        let gap_to = |(inner, &(min, max))| {
            (point.as_dvec3().distance_squared(point.clamp(min, max).as_dvec3()), inner)
        };
        let mut inside: SmallVec<[(f64, usize); RUN]> =
            self.boxes[lower].iter().enumerate().skip(index * RUN).take(RUN).map(gap_to).collect();
        inside.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (squared_gap, inner) in inside {
            if squared_gap <= nearest.squared_gap {
                self.search_box(lower, inner, point, nearest);
            }
        }
    }
}

/// The best that a projection has found so far.
struct Nearest {
    s: f64,
    squared_gap: f64,
    tried: usize,
}

/// Returns a centripetal Catmull-Rom curve, which passes through every point and never loops between two.
fn spline(points: &[Vec3], looped: bool) -> Vec<Vec3> {
    let count = points.len() as isize;
    let point = |at: isize| match at {
        _ if looped => points[at.rem_euclid(count) as usize],
        -1 => 2.0 * points[0] - points[1],
        _ if at == count => 2.0 * points[at as usize - 1] - points[at as usize - 2],
        _ => points[at as usize],
    };
    let mut curve = Vec::new();
    for span in 0..if looped { count } else { count - 1 } {
        let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| point(span + offset));
        let [ab, bc, cd] = [(a, b), (b, c), (c, d)].map(|(from, to)| from.distance(to).sqrt().max(1e-6));
        let leaving = ((b - a) / ab - (c - a) / (ab + bc)) * bc + (c - b);
        let arriving = ((d - c) / cd - (d - b) / (bc + cd)) * bc + (c - b);
        curve.extend((0..PIECES_PER_SPAN).map(|piece| {
            let t = piece as f32 / PIECES_PER_SPAN as f32;
            b + (c - b) * (t * t * (3.0 - 2.0 * t)) + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t))
        }));
    }
    if !looped {
        curve.push(point(count - 1));
    }
    curve
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(points: &[(f32, f32)]) -> Path {
        Path::new(points.iter().map(|&(x, y)| Vec3::new(x, y, 0.0)).collect::<Vec<_>>())
    }

    #[test]
    fn projecting_from_a_known_place_ignores_a_later_pass_nearby() {
        let track = Track::try_from(path(&[(0., 0.), (10., 0.), (10., 4.), (5., 4.), (5., 0.5)])).unwrap();
        let point = Vec3::new(5.0, 0.4, 0.0);
        assert_eq!(track.project(point, None).0, 22.5);
        assert_eq!(track.project(point, Some(4.9)).0, 5.0);
    }

    #[test]
    fn progress_keeps_growing_round_a_loop() {
        let track = Track::try_from(path(&[(0., 0.), (4., 0.), (4., 4.), (0., 4.)]).looped(true)).unwrap();
        assert_eq!(track.project(Vec3::X, Some(31.5)).0, 33.0);
        assert_eq!(track.point(33.0), Vec3::X);
    }

    #[test]
    fn a_smooth_path_passes_through_its_points_without_a_sharp_turn() {
        let plain = path(&[(0., 0.), (6., 0.), (6., 0.), (6., 5.), (0., 7.)]);
        let track = Track::try_from(plain.clone().smooth(true)).unwrap();
        assert!(plain.points.iter().all(|point| track.corners.contains(point)));
        assert!(track.corners.windows(3).all(|c| (c[1] - c[0]).angle_between(c[2] - c[1]) < 0.6));
    }
}
