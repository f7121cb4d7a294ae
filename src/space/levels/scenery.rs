//! Holds the ground that was found up to the level's own triangles. It drops what is a speck or is inside a solid, and
//! marks where walls stand on the rim.

use glam::{DVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::face::{Face, pierces};
use super::outline::weld;
use super::solids::Shells;
use super::surface::Surface;
use super::walkable::{RimEdge, Stature, Walkable};

/// The least area and mean width of an island, with the headroom as the unit of length.
const LEAST_OPEN: (f64, f64) = (0.09, 0.14);
const LEAST_SHUT_IN: (f64, f64) = (0.9, 0.28);
/// A ceiling that is this many times the headroom up is as good as the sky.
const SKY: f64 = 7.0;
/// This many places on an island are asked whether they are inside a solid.
const SOLID_SAMPLES: f64 = 7.0;
/// These weights give a place in a face that misses the sides of triangles which are laid out on a grid.
const OFF_CENTRE: [f64; 3] = [0.291, 0.337, 0.372];
/// A wall is looked for from this many voxels inside the rim to this many outside it.
const WALL_REACH: [f64; 2] = [-1.0, 3.0];
/// One edge of the rim is looked at in no more than this many places.
const MOST_LOOKS: f64 = 4096.0;

type Wall = GeomWithData<Rectangle<[f32; 2]>, [Vec3; 3]>;

pub(super) struct Scenery<'a> {
    /// These are the level's walkable triangles, and the rest.
    floors: &'a Surface,
    walls: RTree<Wall>,
    shells: Shells,
}

#[derive(Clone, Default)]
struct Island {
    faces: Vec<u32>,
    shore: f64,
    has_open_shore: bool,
    /// It lies at the level's very edge, where another piece may go on from it.
    is_at_edge: bool,
}

fn area(face: &Face) -> f64 {
    let [a, b, c] = face.corners.map(DVec3::truncate);
    (b - a).perp_dot(c - a) / 2.0
}

fn place_in(face: &Face) -> DVec3 {
    face.corners.iter().zip(OFF_CENTRE).map(|(corner, weight)| corner * weight).sum()
}

impl<'a> Scenery<'a> {
    pub fn new(corners: &[[Vec3; 3]], is_walkable: &[bool], floors: &'a Surface, shells: Shells) -> Self {
        let wall = |(&corners, _): (&[Vec3; 3], _)| {
            Wall::new(AABB::from_points(&corners.map(|corner| [corner.x, corner.y])).into(), corners)
        };
        let walls = corners.iter().zip(is_walkable).filter(|(_, is_walkable)| !**is_walkable).map(wall);
        Self { floors, walls: RTree::bulk_load(walls.collect()), shells }
    }

    /// `rim_islands` has the island of each edge of the rim.
    pub fn tidy(&self, found: Walkable, rim_islands: &[u32]) -> Walkable {
        let count = found.islands.iter().max().map_or(0, |&last| last as usize + 1);
        let mut islands = vec![Island::default(); count];
        found.islands.iter().zip(0..).for_each(|(&island, face)| islands[island as usize].faces.push(face));
        let mut rim = Vec::new();
        for (edge, &number) in found.rim.iter().zip(rim_islands) {
            for part in self.split_by_walls(edge.ends, found.stature, found.cell) {
                let (island, [from, to]) =
                    (&mut islands[number as usize], part.ends.map(|end| end.truncate().as_dvec2()));
                let beyond = from.midpoint(to)
                    - (to - from).perp().normalize_or_zero() * f64::from(found.cell) * WALL_REACH[1];
                island.shore += from.distance(to);
                island.has_open_shore |= part.is_open;
                island.is_at_edge |= part.is_open && self.floors.floor_hits(beyond).next().is_none();
                rim.push((part, number));
            }
        }
        let is_kept: Vec<_> = islands.iter().map(|island| self.is_worth_keeping(island, &found)).collect();
        let kept = found.corners().zip(&found.islands).filter(|(_, island)| is_kept[**island as usize]);
        let (vertices, triangles) = weld(kept.map(|(corners, _)| corners));
        let islands = found.islands.iter().copied().filter(|&island| is_kept[island as usize]).collect();
        let rim =
            rim.into_iter().filter(|&(_, island)| is_kept[island as usize]).map(|(edge, _)| edge).collect();
        Walkable { vertices, triangles, islands, rim, ..found }
    }

    /// Returns an edge of the rim in parts, each of which has a wall all along it or nowhere.
    pub fn split_by_walls(&self, ends: [Vec3; 2], stature: Stature, cell: f32) -> Vec<RimEdge> {
        let ([from, to], cell) = (ends.map(|end| end.as_dvec3()), f64::from(cell));
        let (way, length) = (to - from).with_z(0.0).normalize_and_length();
        let (outward, reach) = (way.cross(DVec3::Z) * cell, (WALL_REACH[1] * cell) as f32);
        let [one, other] = ends.map(Vec3::truncate);
        let around =
            AABB::from_corners((one.min(other) - reach).to_array(), (one.max(other) + reach).to_array());
        let walls: Vec<_> =
            self.walls.locate_in_envelope_intersecting(around).map(|wall| wall.data).collect();
        let (lowest, highest) = (stature.step() + cell, f64::from(stature.headroom) - 2.0 * cell);
        let is_open = |share: f64| {
            let line = |height: f64| {
                WALL_REACH.map(|cells| from.lerp(to, share) + outward * cells + DVec3::Z * height)
            };
            let lines = [lowest, lowest.midpoint(highest), highest].map(line);
            !walls.iter().any(|&wall| lines.iter().any(|&line| pierces(line, wall)))
        };
        let looks = if walls.is_empty() { 1.0 } else { (length / cell).ceil().clamp(1.0, MOST_LOOKS) };
        let mut parts = Vec::<RimEdge>::new();
        for look in (0..looks as u32).map(f64::from) {
            let end =
                if look + 1.0 == looks { ends[1] } else { from.lerp(to, (look + 1.0) / looks).as_vec3() };
            match (is_open((look + 0.5) / looks), parts.last_mut()) {
                (is_open, Some(last)) if last.is_open == is_open => last.ends[1] = end,
                (is_open, last) => {
                    let start = last.map_or(ends[0], |last| last.ends[1]);
                    parts.push(RimEdge { ends: [start, end], is_open });
                }
            }
        }
        // A straight rim only runs near the walls that it follows, and may miss them for a voxel or two.
        let is_slip = |part: &RimEdge| part.is_open && part.ends[0].distance(part.ends[1]) <= reach;
        if parts.len() > 1 {
            parts.iter_mut().filter(|part| is_slip(part)).for_each(|part| part.is_open = false);
            parts.dedup_by(|later, earlier| {
                earlier.ends[1] =
                    if later.is_open == earlier.is_open { later.ends[1] } else { earlier.ends[1] };
                later.is_open == earlier.is_open
            });
        }
        parts
    }

    /// Not if it is a speck, or else small and shut in, like the inside of a wall or a pillar. Nor if it is inside a solid.
    fn is_worth_keeping(&self, island: &Island, found: &Walkable) -> bool {
        let face =
            |&index: &u32| Face::new(found.triangles[index as usize].map(|it| found.vertices[it as usize]));
        let (faces, headroom) = (|| island.faces.iter().filter_map(face), f64::from(found.stature.headroom));
        let whole: f64 = faces().map(|face| area(&face)).sum();
        let has_sky = |place: DVec3| {
            let overhead = place.z + headroom / 2.0..place.z + SKY * headroom;
            !self.floors.floor_hits(place.truncate()).any(|hit| overhead.contains(&hit.height))
        };
        let is_open = island.has_open_shore || faces().any(|face| has_sky(place_in(&face)));
        let (least_area, least_width) = if is_open { LEAST_OPEN } else { LEAST_SHUT_IN };
        let is_large =
            whole >= least_area * headroom * headroom && 2.0 * whole >= least_width * headroom * island.shore;
        // A solid's walls cut off all the ground inside it, so a few places speak for the island.
        let (mut passed, mut buried) = (0.0, 0.0);
        for face in faces() {
            let samples_before = |passed: f64| (passed / whole * SOLID_SAMPLES).round();
            let samples = samples_before(passed + area(&face)) - samples_before(passed);
            passed += area(&face);
            if samples > 0.0 && self.shells.is_solid_at(place_in(&face) + DVec3::Z * headroom / 2.0) {
                buried += samples;
            }
        }
        (is_large || island.is_at_edge) && 2.0 * buried < SOLID_SAMPLES
    }
}
