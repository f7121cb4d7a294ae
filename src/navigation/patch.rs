//! Moves a point off the walls until a body fits there.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::space::{Gap, GroundAccess, Part, Piece, Terrain};

/// How far, in radii, a point may be moved.
const REACH: f64 = 4.0;
/// A route keeps this many radii of spare room from a corner, which covers the swing of an ordinary turn.
const COMFORT_RADII: f64 = 0.6;
/// It keeps this many metres more, so that a body with no size has some too.
const LEAST_COMFORT: f64 = 0.02;
/// A point is moved at most this many times. Each move reaches a new wall, and few places have so many.
const MOST_MOVES: usize = 12;
/// This share of the wanted clearance is enough, because rounding may keep the rest out of reach.
const NEARLY: f64 = 0.999;
/// A goal within this many metres of an edge is on it, and on neither side.
const ON_EDGE: f64 = 1e-4;
/// A goal is eased to this many radii from a wall, so that a body which stands on it does not touch.
const STANDING_CLEARANCE: f64 = 1.01;
/// Where a metre of moving gains less clearance than this, the point is in a wedge, and takes only what it needs.
const OPEN_GAIN: f64 = 0.6;
/// It then aims for this many times what it needs, so that rounding does not leave it short.
const NEEDED_MARGIN: f64 = 1.005;
/// With less gain than this, the walls are as good as parallel, and moving is of no use.
const LEAST_GAIN: f64 = 0.01;

/// Returns how much further than it must a route keeps from a corner, where there is room.
pub(super) fn comfort(radius: f64) -> f64 {
    COMFORT_RADII * radius + LEAST_COMFORT
}

/// The pieces round one place, seen from above.
#[derive(Debug, Default)]
pub(super) struct Patch {
    parts: Vec<Part>,
    pieces: Vec<Piece>,
}

/// A point, and its distance from the nearest piece.
#[derive(Clone, Copy)]
pub(super) struct Eased {
    pub point: DVec3,
    pub clearance: f64,
}

impl Patch {
    fn gather(&mut self, terrain: &Terrain, centre: DVec3, reach: f64, access: GroundAccess) {
        terrain.parts_near(centre, reach, access, &mut self.parts);
        self.pieces.clear();
        let sides = terrain.sides().take(4).filter(|side| side.gap(centre).distance <= reach);
        self.pieces.extend(self.parts.iter().map(|part| part.piece).chain(sides));
    }

    /// Moves `point` away from what is nearest, until it is `wanted` from everything or half-way to
    /// something else. There it goes on only while it is under `needed`. It never crosses a piece.
    pub fn ease(
        &mut self,
        terrain: &Terrain,
        point: DVec3,
        (needed, wanted): (f64, f64),
        access: GroundAccess,
    ) -> Eased {
        let (mut at, mut clearance, mut gathered) = (point.with_z(0.0), 0.0, 0.0);
        for _ in 0..MOST_MOVES {
            let moved = at.distance(point.with_z(0.0));
            if moved + wanted > gathered {
                gathered = if moved == 0.0 { wanted } else { 2.0 * (moved + wanted) };
                self.gather(terrain, point, gathered, access);
            }
            let mut gaps: SmallVec<[Gap; 16]> = self.pieces.iter().map(|piece| piece.gap(at)).collect();
            gaps.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            clearance = gaps.first().map_or(wanted, |gap| gap.distance.min(wanted));
            let step = (clearance < wanted * NEARLY).then(|| next_step(&gaps, needed, wanted)).flatten();
            let Some(step) = step.filter(|step| moved + step.length() <= REACH * wanted) else { break };
            // What is further off than has been looked for might be in the way.
            if moved + step.length() > gathered {
                gathered = 2.0 * (moved + step.length() + wanted);
                self.gather(terrain, point, gathered, access);
            } else {
                at += step;
            }
        }
        match terrain.follow_ground(point, at.with_z(point.z)) {
            Some(point) => Eased { point, clearance },
            None => Eased { point, clearance: 0.0 },
        }
    }

    /// Returns the place nearest to `goal` where a body can stand. `None` if the goal is inside something.
    pub fn standing_place(
        &mut self,
        terrain: &Terrain,
        goal: DVec3,
        radius: f64,
        access: GroundAccess,
    ) -> Option<DVec3> {
        self.gather(terrain, goal, radius, access);
        let clearance =
            self.pieces.iter().map(|it| it.gap(goal.with_z(0.0)).distance).fold(f64::INFINITY, f64::min);
        if clearance < -ON_EDGE || (clearance > ON_EDGE && terrain.buries(goal, access)) {
            return None;
        }
        if clearance >= radius {
            return Some(goal);
        }
        // A goal exactly on an edge may be eased to the wrong side of it.
        let shifts = [DVec2::ZERO, DVec2::ONE, -DVec2::ONE, DVec2::ONE.perp(), -DVec2::ONE.perp()];
        shifts.into_iter().take(if clearance > ON_EDGE { 1 } else { 5 }).find_map(|shift| {
            let eased = self.ease(
                terrain,
                goal + shift.extend(0.0) * (2.0 * ON_EDGE),
                (radius, radius * STANDING_CLEARANCE),
                access,
            );
            (eased.clearance >= radius * (1.0 - 1e-6) && !terrain.buries(eased.point, access))
                .then_some(eased.point)
        })
    }
}

/// `gaps` are nearest first. Distance from a convex piece never falls faster than it begins to, so a
/// step that is worked out from the present slopes is safe.
fn next_step(gaps: &[Gap], needed: f64, wanted: f64) -> Option<DVec3> {
    let nearest = gaps[0];
    let is_as_near = |gap: &&Gap| gap.distance <= nearest.distance + 1e-3 * wanted;
    let opposed = gaps
        .iter()
        .take_while(is_as_near)
        .min_by(|a, b| a.normal.dot(nearest.normal).total_cmp(&b.normal.dot(nearest.normal)))?;
    let way = (nearest.normal + opposed.normal).try_normalize()?;
    let gain = way.dot(nearest.normal);
    let aim = if gain > OPEN_GAIN { wanted } else { needed * NEEDED_MARGIN };
    let catches_up = |gap: &Gap| {
        let closing = gain - way.dot(gap.normal);
        (closing > 1e-6).then(|| (gap.distance - nearest.distance) / closing)
    };
    let length =
        gaps.iter().filter_map(catches_up).fold((aim - nearest.distance) / gain, f64::min).min(wanted);
    (gain > LEAST_GAIN && length > 1e-5 * wanted).then(|| way * length)
}
