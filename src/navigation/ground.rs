//! The terrain seen from above, where a sphere is a disc.

use glam::{DVec2, DVec3};

use crate::space::{Gap, Part, Piece, Terrain};

/// How much further than it must a route keeps from a corner, where there is room.
pub(super) fn comfort(radius: f64) -> f64 {
    0.6 * radius + 0.02
}

fn flat(piece: Piece) -> Piece {
    match piece {
        Piece::Ball { centre, radius } => Piece::Ball { centre: centre.with_z(0.0), radius },
        _ => piece,
    }
}

fn edges(terrain: &Terrain) -> impl Iterator<Item = Piece> {
    terrain.sides().take(4)
}

fn blocks(piece: Piece, from: DVec2, to: DVec2, radius: f64) -> bool {
    piece.hit(from.extend(0.0), (to - from).extend(0.0), radius).is_some()
}

/// Whether a body can go straight from `from` to `to`.
pub(super) fn is_clear(terrain: &Terrain, from: DVec2, to: DVec2, radius: f64) -> bool {
    let parts = terrain.obstacles.along(from.extend(0.0), (to - from).extend(0.0), radius);
    !parts.map(|part| flat(part.piece)).chain(edges(terrain)).any(|piece| blocks(piece, from, to, radius))
}

/// The real distance to the nearest of the spheres that a body at `point` overlaps from above.
pub(super) fn sphere_gap(terrain: &Terrain, point: DVec3, radius: f64) -> Option<f64> {
    let mut parts = Vec::new();
    terrain.obstacles.near(point, radius, &mut parts);
    let spheres = parts.iter().map(|part| part.piece).filter(|piece| matches!(piece, Piece::Ball { .. }));
    let overlapped = spheres.filter(|&sphere| flat(sphere).gap(point.with_z(0.0)).distance < radius);
    overlapped.map(|sphere| sphere.gap(point).distance).min_by(f64::total_cmp)
}

/// The pieces around one place, for many small questions about it.
#[derive(Debug, Default)]
pub(super) struct Patch {
    pub parts: Vec<Part>,
    pieces: Vec<Piece>,
}

impl Patch {
    pub fn gather(&mut self, terrain: &Terrain, centre: DVec2, reach: f64) -> &Self {
        terrain.obstacles.near(centre.extend(0.0), reach, &mut self.parts);
        self.pieces.clear();
        self.pieces.extend(self.parts.iter().map(|part| flat(part.piece)).chain(edges(terrain)));
        self
    }

    pub fn nearest(&self, point: DVec2) -> Option<Gap> {
        let gaps = self.pieces.iter().map(|piece| piece.gap(point.extend(0.0)));
        gaps.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    pub fn clearance(&self, point: DVec2) -> f64 {
        self.nearest(point).map_or(f64::INFINITY, |gap| gap.distance)
    }

    pub fn is_clear(&self, from: DVec2, to: DVec2, radius: f64) -> bool {
        !self.pieces.iter().any(|&piece| blocks(piece, from, to, radius))
    }

    /// As near to `goal` as a body can stand. `None` if the goal is inside something.
    pub fn standing_place(&mut self, terrain: &Terrain, goal: DVec2, radius: f64) -> Option<DVec2> {
        self.gather(terrain, goal, 5.0 * radius);
        let is_buried = |point: DVec2| terrain.buries(point.extend(0.0));
        if self.clearance(goal) < -1e-4 || (is_buried(goal) && self.clearance(goal) > 1e-4) {
            return None;
        }
        let ease = |mut place: DVec2| {
            for _ in 0..24 {
                match self.nearest(place).filter(|gap| gap.distance < radius) {
                    Some(gap) => place += gap.normal.truncate() * (radius * 1.01 - gap.distance),
                    None => {
                        return Some(place)
                            .filter(|&place| place.distance(goal) <= 4.0 * radius && !is_buried(place));
                    }
                }
            }
            None
        };
        // A goal exactly on an edge may be eased to the wrong side of it.
        [DVec2::ZERO, DVec2::ONE, -DVec2::ONE, DVec2::ONE.perp(), -DVec2::ONE.perp()]
            .into_iter()
            .find_map(|shift| ease(goal + shift * 2e-4))
    }
}
