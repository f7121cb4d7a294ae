//! The lines that one tile's mesh must follow.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec3};

use super::square::{Area, Square};
use super::strait::{RadiusClass, Strait, find_straits};
use super::verge::find_verges;
use crate::space::{ObstacleId, Part, PartKind, Piece, Terrain};

/// The sides of solid bounds take this id, which no obstacle has.
const BOUNDS: ObstacleId = ObstacleId(u64::MAX);
/// A strait is drawn this many pixels into what it abuts, because snapping moves each end by up to one.
const OVERSHOOT_PIXELS: f64 = 4.0;
/// A region's side is cut into at most this many strokes, which bounds the triangles that it adds.
const MOST_CUTS_IN_BORDER: f64 = 32.0;
/// No stroke is shorter than the side of its tile over this, for the same reason.
const MOST_CUTS_IN_TILE: f64 = 128.0;

/// Says what a mesh is made for.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Meshing {
    pub radius_class: RadiusClass,
    /// Obstacles that keep moving are left out, except for a search that must see all as it is now.
    pub has_moving_obstacles: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Wall(Part),
    Strait(Strait),
    RegionBorder,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stroke {
    pub ends: [DVec2; 2],
    pub meaning: Meaning,
}

#[derive(Default)]
pub(super) struct TileOutlines {
    /// These have been cut to the square.
    pub strokes: Vec<Stroke>,
    /// These are points that a route keeps off, besides the ends of walls, each with how much further it does.
    pub posts: Vec<(DVec2, f64)>,
}

/// Everything solid whose box meets `area`, seen from above, in no fixed order.
pub(super) fn parts_in(terrain: &Terrain, area: Area, meshing: Meshing) -> impl Iterator<Item = Part> {
    let sides = terrain.solid_bounds().into_iter().flat_map(|bounds| {
        let (min, max) = (bounds.min.truncate().as_dvec2(), bounds.max.truncate().as_dvec2());
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y), min];
        (0..4).map(move |side| Part {
            key: (BOUNDS, side as u32),
            piece: Piece::Edge { from: corners[side], to: corners[side + 1] },
            kind: PartKind::Plain,
            extent: (Vec3::ZERO, 0.0),
        })
    });
    let moving =
        terrain.obstacles.moving().within(area.min, area.max).filter(move |_| meshing.has_moving_obstacles);
    let obstacles = terrain.obstacles.fixed().within(area.min, area.max).chain(moving);
    let rim = terrain.ground.iter().flat_map(move |ground| ground.pieces().rim_within(area.min, area.max));
    let parts = obstacles.copied().chain(rim).chain(sides);
    parts.filter(move |part| area.is_crossed_by(part.piece))
}

impl TileOutlines {
    /// `pixel` is the length to which its points will be rounded.
    pub fn of(square: Square, meshing: Meshing, pixel: f64, terrain: &Terrain) -> Self {
        let radius_class = meshing.radius_class;
        let mut parts: Vec<_> = parts_in(terrain, square.padded(radius_class.influence()), meshing).collect();
        parts.sort_unstable_by_key(|part| part.key);
        let (mut sketch, area) = (Self::default(), square.padded(0.0));
        for &part in &parts {
            match part.piece {
                Piece::Edge { from, to } if from != to => sketch.add(area, [from, to], Meaning::Wall(part)),
                Piece::Edge { from, .. } => sketch.posts.push((from, 0.0)),
                Piece::Ball { centre, radius } if radius <= radius_class.inset() => {
                    sketch.posts.push((centre.truncate(), radius));
                }
                Piece::Ball { centre, radius } => {
                    let corners = corners_of_circle(centre.truncate(), radius, radius_class, square);
                    corners
                        .windows(2)
                        .for_each(|side| sketch.add(area, [side[0], side[1]], Meaning::Wall(part)));
                }
                Piece::Panel { .. } | Piece::Lid { .. } | Piece::Beyond { .. } => {}
            }
        }
        // Far enough that rounding cannot leave a slit.
        let past = (OVERSHOOT_PIXELS * pixel).max(1e-14 * square.middle().abs().max_element());
        let verges = find_verges(&parts, square.padded(2.0 * past), radius_class, past, terrain);
        for strait in
            find_straits(&parts, square.padded(2.0 * past), radius_class, terrain).into_iter().chain(verges)
        {
            let [before, after] =
                strait.is_abutting.map(|abuts| if abuts { strait.along * past } else { DVec2::ZERO });
            sketch.add(area, [strait.ends[0] - before, strait.ends[1] + after], Meaning::Strait(strait));
        }
        sketch.add_regions(square, radius_class, terrain);
        sketch.posts.retain(|&(post, _)| area.distance(post) == 0.0);
        sketch
    }

    fn add(&mut self, area: Area, ends: [DVec2; 2], meaning: Meaning) {
        self.strokes.extend(area.clip(ends).map(|ends| Stroke { ends, meaning }));
    }

    /// Borders are cut short, so that a search can choose where to cross them.
    fn add_regions(&mut self, square: Square, radius_class: RadiusClass, terrain: &Terrain) {
        let area = square.padded(0.0);
        let mut borders: Vec<_> = terrain.regions.outlines.fixed().within(area.min, area.max).collect();
        borders.sort_unstable_by_key(|part| part.key);
        for part in borders {
            let Piece::Edge { from, to } = part.piece else { continue };
            let Some([start, end]) = area.clip([from, to]) else { continue };
            self.posts.push((from, 0.0));
            let longest = (2.0 * radius_class.radius)
                .max(from.distance(to) / MOST_CUTS_IN_BORDER)
                .max(square.size / MOST_CUTS_IN_TILE);
            let count = (start.distance(end) / longest).ceil();
            let at = |number: u32| {
                if f64::from(number) == count { end } else { start.lerp(end, f64::from(number) / count) }
            };
            for number in 0..count as u32 {
                self.strokes
                    .push(Stroke { ends: [at(number), at(number + 1)], meaning: Meaning::RegionBorder });
            }
        }
    }
}

fn sides_of_circle(radius: f64, radius_class: RadiusClass) -> f64 {
    (PI / (2.0 * radius_class.sag() / radius).sqrt()).ceil().max(4.0)
}

/// Returns how far a circle bulges past the polygon that stands for it.
pub(super) fn bulge_of_circle(radius: f64, radius_class: RadiusClass) -> f64 {
    radius * (1.0 - libm::cos(PI / sides_of_circle(radius, radius_class)))
}

/// Returns a polygon inside a circle: all of it, or the stretch that may cross `square`.
fn corners_of_circle(centre: DVec2, radius: f64, radius_class: RadiusClass, square: Square) -> Vec<DVec2> {
    let sides = sides_of_circle(radius, radius_class);
    let offset = square.middle() - centre;
    let (first, last) = if offset.length() > 2.0 * square.size {
        let (facing, spread) = (libm::atan2(offset.y, offset.x), square.size / offset.length());
        (((facing - spread) / TAU * sides).floor(), ((facing + spread) / TAU * sides).ceil())
    } else {
        (0.0, sides)
    };
    let corner = |number: i64| {
        let (sin, cos) = libm::sincos(number.rem_euclid(sides as i64) as f64 / sides * TAU);
        centre + DVec2::new(cos, sin) * radius
    };
    (first as i64..=last as i64).map(corner).collect()
}
