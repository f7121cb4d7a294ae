//! A level's walkable ground, with all that makes it quick to ask about and to put into a world.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, Vec3};

use super::face::Face;
use super::occluders::{Occluders, TriangleList};
use super::surface::Surface;
use super::walkable::Walkable;
use crate::space::collision::part_tree::{Part, PartTree};

/// No seam reaches further than this many of its piece's voxels, or of a usual piece's.
const SEAM_CELLS: f64 = 8.0;
const USUAL_CELL: f64 = 0.1;

/// The walkable ground of a [`Level`](crate::Level). It is cheap to clone, and never changes.
#[derive(Clone)]
pub struct BakedLevel(pub(super) Arc<Baked>);

pub(super) struct Baked {
    pub walkable: Walkable,
    pub surface: Surface,
    /// Each part's id is the index of its edge in the rim.
    pub rim: PartTree,
    pub occluders: Occluders,
    /// Without the level's own triangles, the occluders are only its floors, and a wall is taken to stand on all of its rim.
    pub has_own_triangles: bool,
    /// These are the corners of the box round the ground.
    pub min: DVec3,
    pub max: DVec3,
    /// This is the checksum of its file.
    pub digest: OnceLock<u64>,
}

impl BakedLevel {
    /// `own` are the triangles that it was baked from. Returns `None` if those, or `walkable`, are not sound.
    pub(crate) fn new(walkable: Walkable, own: Option<TriangleList>) -> Option<Self> {
        let surface = walkable.is_sound().then(|| Surface::new(walkable.corners()))?;
        let rim = walkable.rim.iter().zip(0..).map(|(edge, index)| Part::of_rim(edge.ends, (index, 0)));
        let points = walkable.vertices.iter().chain(walkable.rim.iter().flat_map(|edge| &edge.ends));
        let boxes = points.map(|point| (point.as_dvec3(), point.as_dvec3()));
        let (min, max) = boxes.reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))?;
        let rim = PartTree::new(rim.collect());
        let floors =
            || TriangleList { vertices: walkable.vertices.clone(), triangles: walkable.triangles.clone() };
        let (has_own_triangles, occluders) = (own.is_some(), Occluders::new(own.unwrap_or_else(floors))?);
        let has_no_slivers = surface.faces.len() == walkable.triangles.len();
        has_no_slivers.then(|| {
            Self(
                Baked {
                    walkable,
                    surface,
                    rim,
                    occluders,
                    has_own_triangles,
                    min,
                    max,
                    digest: OnceLock::new(),
                }
                .into(),
            )
        })
    }

    /// Returns `None` if it would be out of range, or rounding would leave nothing of it.
    pub(crate) fn moved(&self, offset: Vec3) -> Option<Self> {
        let mut moved = self.0.walkable.clone();
        let rim = moved.rim.iter_mut().flat_map(|edge| &mut edge.ends);
        moved.vertices.iter_mut().chain(rim).for_each(|point| *point += offset);
        let faces = moved.corners().zip(moved.triangles.iter().zip(&moved.islands));
        let (triangles, islands) =
            faces.filter(|it| Face::new(it.0).is_some()).map(|(_, (&a, &b))| (a, b)).unzip();
        let mut own = self.own_triangles().cloned();
        own.iter_mut().flat_map(|own| &mut own.vertices).for_each(|point| *point += offset);
        Self::new(Walkable { triangles, islands, ..moved }, own)
    }

    pub(super) fn own_triangles(&self) -> Option<&TriangleList> {
        self.0.has_own_triangles.then_some(&self.0.occluders.list)
    }

    /// Returns how far what blocks sight sticks out of its footprint, in metres.
    pub(super) fn overhang(&self) -> f64 {
        let [min, max] = self.0.occluders.extent().unwrap_or([self.0.min, self.0.max]);
        (self.0.min - min).max(max - self.0.max).truncate().max_element().max(0.0)
    }

    pub(crate) fn walkable(&self) -> &Walkable {
        &self.0.walkable
    }

    /// Returns the corners of the box round it, seen from above.
    pub(crate) fn footprint(&self) -> [DVec2; 2] {
        [self.0.min.truncate(), self.0.max.truncate()]
    }

    /// Returns a box that also holds the seams which join it to other pieces.
    pub(crate) fn reach(&self) -> [DVec2; 2] {
        let ([min, max], cell) = (self.footprint(), f64::from(self.0.walkable.cell));
        let margin = SEAM_CELLS * cell.max(USUAL_CELL);
        [min - margin, max + margin]
    }

    /// Returns whether `point` is in its footprint.
    pub(crate) fn covers(&self, point: DVec2) -> bool {
        let [min, max] = self.footprint();
        point.cmpge(min).all() && point.cmple(max).all()
    }

    /// Returns whether `point` is in the box round it, or is on a floor that could be.
    pub(crate) fn encloses(&self, point: DVec3) -> bool {
        let slack = DVec3::Z * self.0.walkable.stature.band();
        point.cmpge(self.0.min - slack).all() && point.cmple(self.0.max + slack).all()
    }
}

impl PartialEq for BakedLevel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.walkable(), self.own_triangles()) == (other.walkable(), other.own_triangles())
    }
}

impl std::fmt::Debug for BakedLevel {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("BakedLevel")
            .field("triangles", &self.0.walkable.triangles.len())
            .finish_non_exhaustive()
    }
}
