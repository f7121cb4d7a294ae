//! Finds where some triangles of ground end, and which of them can be walked between.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::face::Face;
use super::occluders::TriangleList;
use super::surface::{CRACK, Surface};
use super::walkable::{RimEdge, Stature, Walkable};

/// Returns how far rounding to `f32` may have moved a point near `point`, with room to spare.
pub(super) fn rounding(point: DVec3) -> f64 {
    1e-4 + 4e-7 * point.abs().max_element()
}

/// These are faces in groups, as a union-find forest. Each has another of its island with a lower index, or else itself.
struct Islands(Vec<u32>);

impl Islands {
    fn first_of(&mut self, mut face: u32) -> u32 {
        while self.0[face as usize] != face {
            // Halving the path keeps later searches short.
            self.0[face as usize] = self.0[self.0[face as usize] as usize];
            face = self.0[face as usize];
        }
        face
    }

    fn join(&mut self, faces: [u32; 2]) {
        let [a, b] = faces.map(|face| self.first_of(face));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Returns each face's island. They are numbered from 0.
    fn numbered(self) -> Vec<u32> {
        let (mut numbers, mut count) = (self.0, 0);
        for face in 0..numbers.len() {
            let earlier = numbers[face] as usize;
            numbers[face] = if earlier == face { count } else { numbers[earlier] };
            count += u32::from(earlier == face);
        }
        numbers
    }
}

/// Returns the vertices of these triangles, and each that has an area, anticlockwise.
pub(super) fn weld(triangles: impl Iterator<Item = [Vec3; 3]>) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let faces = triangles.filter_map(Face::new).map(|face| face.corners.map(|corner| corner.as_vec3()));
    let TriangleList { vertices, triangles } = TriangleList::welded(faces);
    (vertices, triangles)
}

impl Walkable {
    /// All of its rim is open. It also returns the island of each edge of that. `is_open` says whether a side surely has no wall.
    pub(crate) fn outlined(
        triangles: impl Iterator<Item = [Vec3; 3]>,
        stature: Stature,
        cell: f32,
        is_open: &dyn Fn([Vec3; 2]) -> bool,
    ) -> (Self, Vec<u32>) {
        let ((vertices, triangles), (islands, rim)) = (weld(triangles), Default::default());
        let mut walkable = Self { vertices, triangles, islands, rim, stature, cell };
        let finder =
            RimFinder { surface: Surface::new(walkable.corners()), stature, is_seamless: cell > 0.0 };
        let sides = || {
            let triangles = walkable.triangles.iter().zip(0..);
            triangles.flat_map(|(&[a, b, c], face)| [[a, b], [b, c], [c, a]].map(|side| (side, face)))
        };
        // Of faces that repeat a side, the last speaks for all.
        let owners: FxHashMap<_, u32> = sides().collect();
        let (mut islands, mut rim_faces) =
            (Islands((0..walkable.triangles.len() as u32).collect()), Vec::new());
        for ([from, to], face) in sides() {
            let repeated = || Some(owners[&[from, to]]).filter(|&owner| owner != face);
            if let Some(other) = owners.get(&[to, from]).copied().or_else(repeated) {
                islands.join([face, other]);
                continue;
            }
            let [from, to] = [from, to].map(|index| walkable.vertices[index as usize].as_dvec3());
            for ends in finder.split_at_neighbours(from, to).windows(2) {
                // Patches that are smoothed apart may part by a hair. With no wall there, that is only a crack.
                let across_crack = || {
                    let other = finder.face_beyond(ends[0], ends[1], 2.0 * CRACK, false);
                    other.filter(|_| is_open([ends[0].as_vec3(), ends[1].as_vec3()]))
                };
                let reach = if finder.is_seamless { rounding(ends[0]) } else { CRACK };
                if let Some(other) =
                    finder.face_beyond(ends[0], ends[1], reach, finder.is_seamless).or_else(across_crack)
                {
                    islands.join([face, other]);
                } else {
                    walkable
                        .rim
                        .push(RimEdge { ends: [ends[0].as_vec3(), ends[1].as_vec3()], is_open: true });
                    rim_faces.push(face);
                }
            }
        }
        walkable.islands = islands.numbered();
        let rim_islands = rim_faces.into_iter().map(|face| walkable.islands[face as usize]).collect();
        (walkable, rim_islands)
    }
}

/// A side of a face is on the rim if it has no ground beyond it, and otherwise joins that ground.
struct RimFinder {
    surface: Surface,
    stature: Stature,
    /// Faces that are joined meet exactly. Those that overlap or nearly meet have a thin wall between them.
    is_seamless: bool,
}

impl RimFinder {
    /// Returns a side, with the corners of other faces that lie along it.
    fn split_at_neighbours(&self, from: DVec3, to: DVec3) -> Vec<DVec3> {
        let (way, length) = (to - from).truncate().normalize_and_length();
        let near = self.surface.faces_near(from.midpoint(to).truncate(), length / 2.0);
        let share_at = |corner: DVec3| {
            let offset = (corner - from).truncate();
            let share = offset.dot(way) / length;
            let is_on_it = (CRACK..length - CRACK).contains(&offset.dot(way))
                && offset.perp_dot(way).abs() < CRACK
                && (from.lerp(to, share).z - corner.z).abs() <= self.stature.step();
            is_on_it.then_some(share)
        };
        let mut shares: Vec<_> = near.flat_map(|face| face.corners).filter_map(share_at).collect();
        shares.sort_unstable_by(f64::total_cmp);
        shares.dedup_by(|later, earlier| (*later - *earlier) * length < CRACK);
        [from].into_iter().chain(shares.into_iter().map(|share| from.lerp(to, share))).chain([to]).collect()
    }

    /// Returns one of the faces that are `reach` beyond a side, if the ground goes on all along it. With `must_abut`, one that
    /// overlaps the side does not count.
    fn face_beyond(&self, from: DVec3, to: DVec3, reach: f64, must_abut: bool) -> Option<u32> {
        let outward = -(to - from).truncate().perp().normalize_or_zero() * reach;
        let floor_hit_at = |share: f64| {
            let point = from.lerp(to, share);
            self.surface.floor_hits(point.truncate() + outward).find(|floor_hit| {
                !floor_hit.is_beside
                    && (floor_hit.height - point.z).abs() <= self.stature.step()
                    && !(must_abut && floor_hit.face.covers(point.truncate() - outward))
            })
        };
        floor_hit_at(0.2)
            .and_then(|_| floor_hit_at(0.8))
            .and_then(|_| floor_hit_at(0.5))
            .map(|floor_hit| floor_hit.index)
    }
}
