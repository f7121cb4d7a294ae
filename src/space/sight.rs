//! Lines of sight, in three dimensions. Unlike a cast, one does not follow the ground, and passes over a ledge or a trench.

use glam::{DVec3, Vec3};

use super::{Blocks, GroundAccess, Heights, ObstacleId, Piece, Space, Terrain};

/// A line is this many metres thick, so that it cannot slip through the corner where two walls meet.
const THICKNESS: f64 = 1e-6;

/// Returns the part of a line that lies between two heights.
fn between([from, to]: [DVec3; 2], Heights { low, high }: Heights) -> Option<[DVec3; 2]> {
    let (low, high) = (f64::from(low), f64::from(high));
    if from.z == to.z {
        return (low..=high).contains(&from.z).then_some([from, to]);
    }
    let [one, other] = [low, high].map(|height| (height - from.z) / (to.z - from.z));
    let (first, last) = (one.min(other).max(0.0), one.max(other).min(1.0));
    (first <= last).then(|| [first, last].map(|share| from.lerp(to, share)))
}

impl Terrain {
    /// Returns whether nothing blocks sight between two points, and the pieces tried.
    pub fn sees(&self, from: Vec3, to: Vec3, access: GroundAccess) -> (bool, usize) {
        let line =
            [from, to].map(|end| self.ground.as_ref().map_or(end.as_dvec3(), |it| it.lifted(end.as_dvec3())));
        let (start, mut is_hidden, mut tried) = (line[0].truncate(), false, 0);
        // All are counted, because the order in which they come does not repeat.
        for part in self.obstacles.in_line(line[0], line[1] - line[0]) {
            is_hidden = is_hidden || self.hides(part.key.0, Some(&part.piece), line, access);
            tried += 1;
        }
        let is_hidden = is_hidden
            || self.obstacles.polygons_at(start).any(|id| self.hides(id, None, line, access))
            || self.map.as_ref().is_some_and(|map| map.blocks(start))
            || self.ground.as_ref().is_some_and(|ground| ground.pieces().hide(line));
        (!is_hidden, tried)
    }

    /// Returns whether the line meets this `piece` of an obstacle, or is inside that obstacle when it comes to its heights.
    fn hides(&self, id: ObstacleId, piece: Option<&Piece>, line: [DVec3; 2], access: GroundAccess) -> bool {
        let options = self.obstacles.options(id);
        let Some(ends) = options.heights.map_or(Some(line), |heights| between(line, heights)) else {
            return false;
        };
        // In a volume, a piece has its heights in its shape.
        let [from, to] = if self.space == Space::Volume { line } else { ends.map(|end| end.with_z(0.0)) };
        let is_met =
            |piece: &Piece| piece.hit(from, to - from, THICKNESS).is_some() || piece.gap(from).distance < 0.0;
        let is_inside = || self.obstacles.shapes()[&id].fills(ends[0].truncate());
        options.blocks != Blocks::Walking
            && (piece.is_some_and(is_met) || ((piece.is_none() || ends[0] != line[0]) && is_inside()))
            && !access.has_any(&options.lets_through)
    }
}
