//! Joins one piece's rim to the pieces beyond it.
//!
//! Pieces are baked apart, so their edges overlap or fall short by a voxel or so. An open edge of the rim is taken away
//! where another piece goes on from it, and a *bridge* of ground covers any gap.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::baked::Baked;
use super::surface::CRACK;
use crate::space::collision::piece::Piece;

/// The edges of two pieces may be this many voxels apart.
const GAP_CELLS: f64 = 2.5;
/// Whether the ground goes on is asked at least once in this many metres, as two floors may part in height.
const LONGEST_STRETCH: f64 = 1.0;
const MOST_STRETCHES: f64 = 256.0;

/// Returns how far apart two pieces may be, and still be joined.
pub(super) fn widest_gap(one: &Baked, other: &Baked) -> f64 {
    GAP_CELLS * f64::from(one.walkable.cell.max(other.walkable.cell)) + 1.5 * CRACK
}

/// What has become of an edge of the rim that is joined, in whole or in part.
#[derive(Clone, Debug, Default)]
pub(super) struct Seam {
    /// These parts of it are still rim.
    pub stubs: Vec<[Vec3; 2]>,
    pub bridges: Vec<[Vec3; 3]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Beyond {
    Nothing,
    /// Another piece lies right at the edge.
    Ground,
    Gap,
}

struct Edge<'a> {
    from: DVec3,
    to: DVec3,
    along: DVec2,
    length: f64,
    gap: f64,
    step: f64,
    others: &'a [&'a Baked],
}

impl Seam {
    /// Returns `None` if no part of the open edge with these `ends` is joined. `others` are the pieces near it.
    pub fn of(own: &Baked, ends: [Vec3; 2], others: &[&Baked]) -> Option<Self> {
        let [from, to] = ends.map(|end| end.as_dvec3());
        let (along, length) = (to - from).truncate().normalize_and_length();
        let gap = others.iter().map(|other| widest_gap(own, other)).max_by(f64::total_cmp)?;
        let edge = Edge { from, to, along, length, gap, step: own.walkable.stature.step(), others };
        let mut stretches = SmallVec::<[(Beyond, [f64; 2]); 4]>::new();
        for cuts in edge.cuts().windows(2) {
            match (edge.beyond([cuts[0], cuts[1]]), stretches.last_mut()) {
                (beyond, Some((last, [_, end]))) if beyond == *last => *end = cuts[1],
                (beyond, _) => stretches.push((beyond, [cuts[0], cuts[1]])),
            }
        }
        stretches.iter().find(|stretch| stretch.0 != Beyond::Nothing)?;
        let mut seam = Self::default();
        for (beyond, metres) in stretches {
            match beyond {
                Beyond::Ground => {}
                // A stub that is this short would be a post in open ground.
                Beyond::Nothing if metres[1] - metres[0] > gap => {
                    seam.stubs.push(metres.map(|it| edge.at(it).as_vec3()))
                }
                _ => seam.bridges.extend(edge.bridge(metres)),
            }
        }
        Some(seam)
    }
}

impl Edge<'_> {
    fn at(&self, metres: f64) -> DVec3 {
        self.from.lerp(self.to, metres / self.length.max(f64::MIN_POSITIVE))
    }

    fn outward(&self) -> DVec2 {
        -self.along.perp()
    }

    /// Returns the metres along it at which what lies beyond may change, with its ends.
    fn cuts(&self) -> Vec<f64> {
        let count = (self.length / LONGEST_STRETCH).ceil().clamp(1.0, MOST_STRETCHES);
        let mut cuts: Vec<_> =
            (1..count as u32).map(|number| self.length * f64::from(number) / count).collect();
        let (from, to) = (self.from.truncate(), self.to.truncate());
        let far = Piece::Edge { from: from + self.outward() * self.gap, to: to + self.outward() * self.gap };
        for part in self
            .others
            .iter()
            .flat_map(|other| other.rim.within(from.min(to) - self.gap, from.max(to) + self.gap))
        {
            let Piece::Edge { from: start, to: end } = part.piece else { continue };
            let crossing = far.crossing(start, end).map(|share| start.lerp(end, share));
            let near =
                [start, end].into_iter().filter(|it| (it - from).dot(self.outward()).abs() <= self.gap);
            cuts.extend(near.chain(crossing).map(|it| (it - from).dot(self.along)));
        }
        cuts.retain(|cut| (CRACK..self.length - CRACK).contains(cut));
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.dedup_by(|later, earlier| *later - *earlier < CRACK);
        [0.0].into_iter().chain(cuts).chain([self.length]).collect()
    }

    fn beyond(&self, [start, end]: [f64; 2]) -> Beyond {
        let middle = start.midpoint(end);
        if [middle, start, end].into_iter().all(|metres| self.goes_on(self.at(metres), CRACK / 2.0)) {
            return Beyond::Ground;
        }
        // Where three pieces meet, a short stretch may face the gap between the other two.
        let asides: &[f64] = if end - start < self.gap { &[0.0, -0.5, 0.5] } else { &[0.0] };
        let mut places =
            asides.iter().map(|aside| self.at(middle) + (self.along * aside * self.gap).extend(0.0));
        let is_joined = places
            .any(|place| [0.1, 0.5, 1.0].into_iter().any(|share| self.goes_on(place, share * self.gap)));
        if is_joined { Beyond::Gap } else { Beyond::Nothing }
    }

    /// Returns whether another piece has ground so many `metres` out from `point`, with none of its walls between.
    fn goes_on(&self, point: DVec3, metres: f64) -> bool {
        let (start, end) = (point.truncate(), point.truncate() + self.outward() * metres);
        self.others.iter().any(|other| {
            let is_level = |height: f64| (height - point.z).abs() <= self.step;
            let is_walled = || {
                let band = other.walkable.stature.band();
                other.rim.within(start.min(end), start.max(end)).any(|part| {
                    let edge = &other.walkable.rim[part.key.0.0 as usize];
                    let [one, other] = edge.ends.map(|end| f64::from(end.z));
                    !edge.is_open
                        && (one.min(other) - band..=one.max(other) + band).contains(&point.z)
                        && part.piece.crossing(start, end).is_some()
                })
            };
            let mut floors = other.surface.floor_hits(end).filter(|hit| !hit.is_beside);
            floors.any(|hit| {
                is_level(hit.height)
                    || (is_level(hit.face.height_at(start))
                        && (hit.height - point.z).abs() <= self.step + 2.0 * metres)
            }) && !is_walled()
        })
    }

    /// It reaches a little past both ends, to fill the wedge where the rim bends.
    fn bridge(&self, [start, end]: [f64; 2]) -> [[Vec3; 3]; 2] {
        let (aside, out) = ((self.along * self.gap / 2.0).extend(0.0), self.outward().extend(0.0));
        let near = [self.at(start) - aside, self.at(end) + aside];
        let ([a, b], [d, c]) =
            (near.map(|it| (it - out * CRACK).as_vec3()), near.map(|it| (it + out * self.gap).as_vec3()));
        [[a, b, c], [a, c, d]]
    }
}
