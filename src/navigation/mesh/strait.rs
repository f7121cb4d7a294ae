//! The narrow places between obstacles.
//!
//! A disc can get from one free place to another exactly when a point can, without crossing a wall or
//! a strait that is narrower than the disc. A strait is the shortest line between two pieces. One with a third
//! piece in the circle that it spans can be left out, as narrower straits then bar the same way.

use glam::{DVec2, DVec3};
use smallvec::{SmallVec, smallvec};

use super::square::Area;
use crate::space::{ObstacleId, Part, PartKind, Piece, Terrain};

/// Below 1 m, one class takes radii that differ by up to this factor. Small bodies look only a short way, so that is
/// cheap.
const SMALL_CLASS_SPAN: f64 = 16.0;
/// A circle's outline may lie this share of the class's radius inside the real one. Finer outlines only add triangles.
const SAG_SHARE: f64 = 1.0 / 4.0;
/// A touch within this share of a gap's width of one of its ends is that end itself.
const END_SHARE: f64 = 1.0 / 8.0;

/// The widest body that a mesh serves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::navigation) struct RadiusClass {
    pub radius: f64,
}

impl RadiusClass {
    /// People and most animals share this one.
    pub const USUAL: Self = Self { radius: 1.0 };

    /// One class takes every radius from 1/16 to just under 1 m. Wider ones look further, so each takes fewer.
    pub fn for_radius(radius: f64) -> Self {
        let mut radius_class = 1.0;
        while radius_class <= radius {
            radius_class *= 2.0;
        }
        while radius_class / SMALL_CLASS_SPAN >= radius.max(1e-3) {
            radius_class /= SMALL_CLASS_SPAN;
        }
        Self { radius: radius_class }
    }

    /// Returns how far a circle's outline in the mesh may lie inside the real one.
    pub fn sag(self) -> f64 {
        self.radius * SAG_SHARE
    }

    /// Returns how far a strait reaches into a circle, to be sure of meeting that outline. A circle no bigger than this
    /// is a point in the mesh.
    pub fn inset(self) -> f64 {
        2.0 * self.sag()
    }

    /// Nothing further than this from a square has any effect on its tile.
    pub fn influence(self) -> f64 {
        2.0 * self.radius + 2.0 * self.inset()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Strait {
    pub ends: [DVec2; 2],
    /// The unit vector from the first end to the second, which may be one point.
    pub along: DVec2,
    /// Whether each end lies along an outline, and not on a corner. It must then be drawn a little past.
    pub is_abutting: [bool; 2],
    pub width: f64,
    /// The lowest and the highest ground that it bars.
    pub heights: (f64, f64),
    /// It does not bar a body that either of these lets through.
    pub gates: [Option<ObstacleId>; 2],
    /// It bars only a body to which the ground at this point is forbidden.
    pub beside: Option<DVec2>,
}

pub(super) fn gate_of(part: &Part, terrain: &Terrain) -> Option<ObstacleId> {
    let is_gate =
        part.kind == PartKind::Conditional && !terrain.obstacles.options(part.key.0).lets_through.is_empty();
    is_gate.then_some(part.key.0)
}

/// Returns the ends of an edge, or a whole circle: a point and a radius.
pub(in crate::navigation) fn tips(piece: Piece) -> SmallVec<[(DVec2, f64); 2]> {
    match piece {
        Piece::Edge { from, to } => smallvec![(from, 0.0), (to, 0.0)],
        Piece::Ball { centre, radius } => smallvec![(centre.truncate(), radius)],
        Piece::Panel { .. } | Piece::Lid { .. } | Piece::Beyond { .. } => smallvec![],
    }
}

/// A piece, as it lies from a tip.
struct Neighbour<'a> {
    part: &'a Part,
    width: f64,
    /// This points from the neighbour to the tip.
    normal: DVec2,
}

/// Returns the straits that cross `area`. `parts` are all that are within the radius class's influence, seen from
/// above.
pub(super) fn find_straits(
    parts: &[Part],
    area: Area,
    radius_class: RadiusClass,
    terrain: &Terrain,
) -> Vec<Strait> {
    let footprints: Vec<_> = parts.iter().map(|part| part.piece.footprint()).collect();
    let (mut straits, mut near) = (Vec::new(), Vec::new());
    for part in parts {
        for (tip, radius) in tips(part.piece) {
            let reach = radius + 2.0 * radius_class.radius;
            if area.distance(tip) > reach + radius_class.inset() {
                continue;
            }
            let boxed = parts
                .iter()
                .zip(&footprints)
                .filter(|(_, (min, max))| (*min - tip).max(tip - *max).max_element() < reach);
            near.clear();
            near.extend(boxed.filter_map(|(other, _)| {
                let gap = other.piece.gap(tip.extend(0.0));
                let neighbour =
                    Neighbour { part: other, width: gap.distance - radius, normal: gap.normal.truncate() };
                (gap.distance < reach).then_some(neighbour)
            }));
            near.sort_by(|a, b| a.width.total_cmp(&b.width));
            let finder = Finder { part, tip, radius, near: &near, radius_class, terrain };
            for other in near.iter().filter(|other| other.part.key != part.key) {
                straits
                    .extend(finder.straits_to(other).filter(|strait| Area::round(strait.ends).meets(area)));
            }
        }
    }
    straits
}

/// Finds the straits from one tip.
struct Finder<'a> {
    part: &'a Part,
    tip: DVec2,
    radius: f64,
    /// The nearest comes first.
    near: &'a [Neighbour<'a>],
    radius_class: RadiusClass,
    terrain: &'a Terrain,
}

impl Finder<'_> {
    /// Returns one for each floor that has both pieces.
    fn straits_to(&self, other: &Neighbour) -> impl Iterator<Item = Strait> {
        let Neighbour { part, width, normal } = *other;
        let ends = [self.tip - normal * (self.radius + width), self.tip - normal * self.radius];
        let middle = ends[0].midpoint(ends[1]);
        let shares_corner = self.radius == 0.0 && tips(part.piece).contains(&(self.tip, 0.0));
        // Outlines that overlap this deeply cross each other in the mesh.
        let is_needed = !shares_corner
            && width > -2.0 * self.radius_class.inset()
            && !self.lies_in(self.part, ends, width);
        let floors = match &self.terrain.ground {
            _ if !is_needed => smallvec![],
            Some(ground) => ground.floors(middle),
            None => smallvec![0.0],
        };
        floors.into_iter().filter_map(move |floor| self.strait_on_floor(other, ends, middle.extend(floor)))
    }

    /// Returns whether `part` reaches into the circle that a strait spans, anywhere but at the gap's ends.
    fn lies_in(&self, part: &Part, ends: [DVec2; 2], width: f64) -> bool {
        let (middle, slack) = (ends[0].midpoint(ends[1]), 1e-7 * self.radius_class.radius);
        let gap = part.piece.gap(middle.extend(0.0));
        let touch = middle - gap.normal.truncate() * gap.distance;
        gap.distance < width / 2.0 - slack
            || (gap.distance <= width / 2.0 + slack
                && ends.iter().all(|end| end.distance(touch) > width.abs() * END_SHARE + slack))
    }

    fn strait_on_floor(&self, other: &Neighbour, ends: [DVec2; 2], middle: DVec3) -> Option<Strait> {
        let (terrain, width) = (self.terrain, other.width);
        let gates = [other.part, self.part].map(|part| gate_of(part, terrain));
        let supersedes = |third: &Neighbour| {
            ![self.part.key, other.part.key].contains(&third.part.key)
                && self.lies_in(third.part, ends, width)
                && gate_of(third.part, terrain).is_none_or(|gate| gates.contains(&Some(gate)))
                && terrain.is_on_floor(third.part, middle)
        };
        if self.near.iter().take_while(|third| third.width < width).any(supersedes)
            || ![other.part, self.part].iter().all(|part| terrain.is_on_floor(part, middle))
        {
            return None;
        }
        let heights = floor_range(middle, ends, terrain);
        let anchor = |piece, touch, inward| anchor(piece, self.tip, touch, inward, self.radius_class);
        let (far, is_far_abutting) = anchor(other.part.piece, ends[0], -other.normal);
        let (own, is_own_abutting) = if self.radius == 0.0 {
            (self.tip, false)
        } else {
            anchor(self.part.piece, ends[1], other.normal)
        };
        Some(Strait {
            ends: [far, own],
            along: other.normal,
            is_abutting: [is_far_abutting, is_own_abutting],
            width,
            heights,
            gates,
            beside: None,
        })
    }
}

/// Returns the lowest and the highest ground that a line between `ends` bars, on the floor of its `middle`.
pub(super) fn floor_range(middle: DVec3, ends: [DVec2; 2], terrain: &Terrain) -> (f64, f64) {
    terrain.ground.as_ref().map_or((0.0, 0.0), |ground| {
        let [one, other] = ends.map(|end| ground.walk(middle, end).unwrap_or(middle.z));
        (middle.z.min(one).min(other) - ground.band, middle.z.max(one).max(other) + ground.band)
    })
}

/// Returns where a strait from `tip` that touches `piece` at `touch` meets its outline in the mesh, and whether it abuts.
pub(super) fn anchor(
    piece: Piece,
    tip: DVec2,
    touch: DVec2,
    inward: DVec2,
    radius_class: RadiusClass,
) -> (DVec2, bool) {
    match piece {
        Piece::Ball { centre, radius } if radius <= radius_class.inset() => (centre.truncate(), false),
        Piece::Edge { from, to } => match piece.share_nearest(tip) {
            0.0 => (from, false),
            1.0 => (to, false),
            _ => (touch, true),
        },
        _ => (touch + inward * radius_class.inset(), false),
    }
}
