//! Tells the inside of a solid from a room. Both are closed meshes, but a solid's triangles face outwards.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::face::Face;
use super::surface::Surface;

/// Corners are one if they round to the same multiple of this, in metres. A seam's two sides may differ by rounding.
const WELD: f64 = 1e-4;

/// The triangles of the closed meshes, or *shells*, of a level.
pub(super) struct Shells {
    surface: Surface,
    /// By face: its shell, and 1 if it faces up or -1 if it faces down.
    sides: Vec<(u32, i32)>,
    /// Each is six times the space that a shell holds.
    volumes: Vec<f64>,
}

/// A side of a triangle, from one welded vertex to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    ends: [u32; 2],
    triangle: u32,
}

fn sides_of([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// These are all the sides, in order, so that those between two vertices are together.
struct HalfEdges(Vec<HalfEdge>);

impl HalfEdges {
    fn new(triangles: &[[u32; 3]]) -> Self {
        let of_triangle = |(&corners, triangle)| sides_of(corners).map(|ends| HalfEdge { ends, triangle });
        let mut all: Vec<_> = triangles.iter().zip(0..).flat_map(of_triangle).collect();
        all.sort_unstable();
        Self(all)
    }

    fn between(&self, ends: [u32; 2]) -> std::ops::Range<usize> {
        self.0.partition_point(|edge| edge.ends < ends)..self.0.partition_point(|edge| edge.ends <= ends)
    }
}

/// By triangle: whether it is left when those with an open side are peeled away, again and again.
fn find_closed(triangles: &[[u32; 3]], edges: &HalfEdges) -> Vec<bool> {
    let mut is_closed = vec![true; triangles.len()];
    // Each count is kept at the first of the half-edges between its two vertices.
    let mut peeled = vec![0; edges.0.len()];
    let is_open = |edge: &&HalfEdge| edges.between([edge.ends[1], edge.ends[0]]).is_empty();
    let mut waiting: Vec<_> = edges.0.iter().filter(is_open).map(|edge| edge.triangle).collect();
    while let Some(triangle) = waiting.pop() {
        if !std::mem::take(&mut is_closed[triangle as usize]) {
            continue;
        }
        for [from, to] in sides_of(triangles[triangle as usize]) {
            let alike = edges.between([from, to]);
            peeled[alike.start] += 1;
            if peeled[alike.start] == alike.len() {
                waiting.extend(edges.0[edges.between([to, from])].iter().map(|edge| edge.triangle));
            }
        }
    }
    is_closed
}

/// Returns the triangles that are `is_unplaced`, in groups that share sides which at most `most_uses` of them run along
/// one way.
fn group(
    triangles: &[[u32; 3]],
    edges: &HalfEdges,
    mut is_unplaced: Vec<bool>,
    most_uses: usize,
) -> Vec<Vec<usize>> {
    let mut is_crossed = vec![false; edges.0.len()];
    let mut groups = Vec::new();
    for first in 0..triangles.len() {
        let (mut group, mut waiting) = (Vec::new(), vec![first]);
        while let Some(triangle) = waiting.pop() {
            if std::mem::take(&mut is_unplaced[triangle]) {
                group.push(triangle);
                for across in sides_of(triangles[triangle]).map(|[from, to]| edges.between([to, from])) {
                    if across.len() <= most_uses && !std::mem::replace(&mut is_crossed[across.start], true) {
                        waiting.extend(edges.0[across].iter().map(|edge| edge.triangle as usize));
                    }
                }
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}

fn group_into_shells(triangles: &[[u32; 3]]) -> Vec<Vec<usize>> {
    let edges = HalfEdges::new(triangles);
    let mut is_unplaced = find_closed(triangles, &edges);
    // Shells that only touch along a side stay apart, as one may be a solid in the corner of a room.
    let mut shells = group(triangles, &edges, is_unplaced.clone(), 1);
    shells.retain(|shell| {
        let own = HalfEdges::new(&shell.iter().map(|&triangle| triangles[triangle]).collect::<Vec<_>>());
        own.0.iter().all(|edge| !own.between([edge.ends[1], edge.ends[0]]).is_empty())
    });
    shells.iter().flatten().for_each(|&triangle| is_unplaced[triangle] = false);
    shells.extend(group(triangles, &edges, is_unplaced, usize::MAX));
    shells
}

impl Shells {
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let (mut vertices, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut weld = |corner: Vec3| {
            *numbers.entry((corner.as_dvec3() / WELD).round().as_i64vec3()).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let welded = triangles.map(|corners| corners.map(&mut weld));
        let welded: Vec<_> = welded.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        let (mut faces, mut sides, mut volumes) = (Vec::new(), Vec::new(), Vec::new());
        for (shell, number) in group_into_shells(&welded).into_iter().zip(0..) {
            let origin = vertices[welded[shell[0]][0] as usize].as_dvec3();
            let mut volume = 0.0;
            for corners in
                shell.into_iter().map(|triangle| welded[triangle].map(|index| vertices[index as usize]))
            {
                let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin);
                volume += a.cross(b).dot(c);
                if let Some(face) = Face::new(corners) {
                    faces.push(face);
                    sides.push((number, if (b - a).cross(c - a).z > 0.0 { 1 } else { -1 }));
                }
            }
            volumes.push(volume.abs());
        }
        Self { surface: Surface::of_faces(faces), sides, volumes }
    }

    /// Returns whether the smallest shell round `point` faces outwards.
    pub fn is_solid_at(&self, point: DVec3) -> bool {
        // On its way up, a ray leaves a solid through one more face than it enters by, and a room through one less.
        let mut windings = SmallVec::<[(u32, i32); 8]>::new();
        let place = point.truncate();
        for (index, _) in self.surface.faces_over(place).filter(|(_, face)| face.height_at(place) > point.z) {
            let (shell, side) = self.sides[index];
            match windings.last_mut() {
                Some((last, winding)) if *last == shell => *winding += side,
                _ => windings.push((shell, side)),
            }
        }
        let volume = |shell: u32| self.volumes[shell as usize];
        let around = windings.into_iter().filter(|&(_, winding)| winding != 0);
        around.min_by(|a, b| volume(a.0).total_cmp(&volume(b.0))).is_some_and(|(_, winding)| winding > 0)
    }
}
