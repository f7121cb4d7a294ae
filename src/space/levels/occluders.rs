//! A level's own triangles, in a tree for lines of sight.

use glam::{DVec3, Vec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::leaf_collapser::collapse;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::ray::Ray;
use rustc_hash::FxHashMap;

use super::face::pierces;
use crate::motion::is_sane;

/// Each box is widened by this many metres, and by this share of its distance from the origin. The tree's rounding then
/// loses no triangle, so no answer depends on its shape.
const SLACK: (f32, f32) = (1e-3, 1e-6);
/// A leaf may hold this many triangles, and a step down the tree is taken to cost as much as this many tests of one.
const LEAF: (u32, f32) = (4, 2.0);

/// Each triangle is three indices into the vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TriangleList {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl TriangleList {
    pub(super) fn welded(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), FxHashMap::default());
        let mut index_of = |corner: Vec3| {
            let corner = corner + 0.0;
            *indices.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let triangles = triangles.map(|corners| corners.map(&mut index_of)).collect();
        Self { vertices, triangles }
    }

    fn corners(&self, index: usize) -> [Vec3; 3] {
        self.triangles[index].map(|vertex| self.vertices[vertex as usize])
    }
}

pub(super) struct Occluders {
    pub list: TriangleList,
    tree: Bvh2,
}

impl Occluders {
    /// Returns `None` if a number in `list` is out of range.
    pub fn new(list: TriangleList) -> Option<Self> {
        let is_vertex = |&index: &u32| (index as usize) < list.vertices.len();
        if !list.vertices.iter().copied().all(is_sane) || !list.triangles.iter().flatten().all(is_vertex) {
            return None;
        }
        let box_round = |index| {
            let [a, b, c] = list.corners(index).map(Vec3A::from);
            let (min, max) = (a.min(b).min(c), a.max(b).max(c));
            let slack = SLACK.0 + SLACK.1 * min.abs().max(max.abs()).max_element();
            Aabb::new(min - slack, max + slack)
        };
        let boxes: Vec<_> = (0..list.triangles.len()).map(box_round).collect();
        let indices = (0..boxes.len() as u32).collect();
        let mut tree = PlocBuilder::with_capacity(boxes.len()).build(
            PlocSearchDistance::Minimum,
            &boxes,
            indices,
            SortPrecision::U64,
            0,
        );
        collapse(&mut tree, LEAF.0, LEAF.1);
        tree.nodes.shrink_to_fit();
        Some(Self { list, tree })
    }

    /// Returns the corners of the box round them, unless there are none.
    pub fn extent(&self) -> Option<[DVec3; 2]> {
        self.tree.nodes.first().map(|root| [root.aabb().min, root.aabb().max].map(|corner| corner.as_dvec3()))
    }

    pub fn hide(&self, [from, to]: [DVec3; 2]) -> bool {
        let ray = Ray::new(from.as_vec3a(), (to - from).as_vec3a(), 0.0, 1.0 + 1e-4);
        // The crate's own test of a triangle lets a ray through a side that two of them share.
        let distance = |_: &Ray, place: usize| {
            let corners = self.list.corners(self.tree.primitive_indices[place] as usize);
            if pierces([from, to], corners) { 0.0 } else { f32::INFINITY }
        };
        !self.tree.ray_traverse_miss(ray, distance)
    }
}
