//! An octree of the air, whose cubes are looked at only when a search asks about them.

use glam::{BVec3, DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use super::sounding::Air;

/// The finest cubes are this many of the body's radii wide, which finds a gap that is a little wider than the body.
const FINEST_RADII: f64 = 1.5;
/// Beside one obstacle alone, a cube may be this many radii wide. It may be any width where that obstacle is flat, which is
/// where its normals have at least this cosine.
const COARSEST_RADII: f64 = 6.1;
const FLAT: f64 = 0.95;
/// The air that is searched reaches this many radii past every obstacle, so that there is a way round them all.
const MARGIN_RADII: f64 = 8.0;
/// The root is at most two to this power times as wide as the finest cubes.
const MOST_LEVELS: u32 = 50;

/// A cube of level 0 is the finest, and each level is twice as wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cube {
    pub level: u32,
    pub place: I64Vec3,
}

impl Cube {
    fn ancestor(self, level: u32) -> Self {
        Self { level, place: self.place >> (level - self.level) }
    }

    /// Returns those of its eighths that lie against its face on the `side` of an `axis`, which is -1 or 1.
    pub fn eighths_on(self, axis: usize, side: i64) -> impl Iterator<Item = Self> {
        let eighths = (0..8).map(|bits| I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2));
        let on_face = eighths.filter(move |offset| offset[axis] == i64::from(side > 0));
        on_face.map(move |offset| Self { level: self.level - 1, place: 2 * self.place + offset })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Contents {
    Solid,
    /// A body fits at this point, which stands for the whole cube.
    Open(DVec3),
    Split,
}

pub(super) struct Cubes {
    /// These are the corners of the air that is searched.
    min: DVec3,
    max: DVec3,
    finest: f64,
    levels: u32,
    /// The cubes that hold these are split all the way, so that each is on the right side of every wall.
    ends: [DVec3; 2],
    known: FxHashMap<Cube, Contents>,
}

impl Cubes {
    pub fn new(air: &Air, ends @ [start, goal]: [DVec3; 2]) -> Self {
        let (mut min, mut max) = (start.min(goal), start.max(goal));
        if let (Some([low, high]), Some([bottom, top])) =
            (air.terrain.spread(), air.terrain.obstacles.airspace())
        {
            (min, max) = (min.min(low.extend(bottom)), max.max(high.extend(top)));
        }
        (min, max) = (min - MARGIN_RADII * air.radius, max + MARGIN_RADII * air.radius);
        if let Some(bounds) = air.terrain.bounds {
            let has_height = bounds.min.z < bounds.max.z;
            let (low, high) =
                (bounds.min.as_dvec3().min(start.min(goal)), bounds.max.as_dvec3().max(start.max(goal)));
            min = min.max(if has_height { low } else { low.with_z(min.z) });
            max = max.min(if has_height { high } else { high.with_z(max.z) });
        }
        let span = (max - min).max_element();
        let finest = (FINEST_RADII * air.radius).max(span / (1u64 << (MOST_LEVELS - 1)) as f64);
        let levels = ((span / finest) as u64 + 1).next_power_of_two().trailing_zeros();
        Self { min, max, finest, levels, ends, known: FxHashMap::default() }
    }

    pub fn side(&self, cube: Cube) -> f64 {
        self.finest * (1u64 << cube.level) as f64
    }

    /// Returns the point of a cube that is nearest to `point`.
    pub fn nearest_in(&self, cube: Cube, point: DVec3) -> DVec3 {
        let corner = self.min + cube.place.as_dvec3() * self.side(cube);
        point.clamp(corner, corner + self.side(cube))
    }

    pub fn finest_at(&self, point: DVec3) -> Cube {
        Cube { level: 0, place: ((point - self.min) / self.finest).floor().as_i64vec3() }
    }

    /// Returns `cube`, or the larger one that it is part of.
    pub fn whole(&mut self, air: &mut Air, cube: Cube) -> (Cube, Contents) {
        let known = (cube.level..=self.levels).find(|&level| self.known.contains_key(&cube.ancestor(level)));
        for ancestor in (cube.level..=known.unwrap_or(self.levels)).rev().map(|level| cube.ancestor(level)) {
            let contents = self.known.get(&ancestor).copied().unwrap_or_else(|| self.look_at(air, ancestor));
            self.known.insert(ancestor, contents);
            if ancestor == cube || !matches!(contents, Contents::Split) {
                return (ancestor, contents);
            }
        }
        (cube, Contents::Solid)
    }

    fn look_at(&self, air: &mut Air, cube: Cube) -> Contents {
        let side = self.side(cube);
        let low = self.min + cube.place.as_dvec3() * side;
        let high = (low + side).min(self.max);
        if cube.place.min_element() < 0 || low.cmpgt(high).any() {
            return Contents::Solid;
        }
        let (middle, half) = (low.midpoint(high), low.distance(high) / 2.0);
        let can_split = cube.level > 0;
        // A very large cube would list every obstacle, and is split unseen.
        if can_split
            && (cube.level + 2 > self.levels
                || self.ends.iter().any(|&end| self.nearest_in(cube, end) == end))
        {
            return Contents::Split;
        }
        let (sounding, is_buried) = (air.sound(middle, half + air.room()), air.is_buried(middle));
        let depth =
            sounding.nearest.map_or(f64::INFINITY, |gap| gap.distance) * if is_buried { -1.0 } else { 1.0 };
        let is_simple = |air: &mut Air, normal: DVec3| {
            let mut corners = (0..8)
                .map(|bits| DVec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), low, high));
            side <= COARSEST_RADII * air.radius
                || corners.all(|corner| air.normal_at(corner).dot(normal).abs() >= FLAT)
        };
        match sounding.nearest {
            _ if depth + half < air.sought => Contents::Solid,
            None => Contents::Open(middle),
            Some(gap) if can_split && (sounding.is_cluttered || !is_simple(air, gap.normal)) => {
                Contents::Split
            }
            Some(gap) => {
                let outside =
                    if is_buried { middle - gap.normal * (gap.distance + air.radius) } else { middle };
                air.ease(outside, air.room()).map_or(Contents::Solid, Contents::Open)
            }
        }
    }
}
