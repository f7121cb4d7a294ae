//! Finds a level's walkable ground, with rerecast. The ground is not shrunk by any radius, so it serves
//! bodies of every size.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{Vec2, Vec3};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, Contour, ContourSet, DetailNavmesh, Heightfield,
    HeightfieldBuilder, PolygonNavmesh,
};

use super::partition::{divide_into_patches, height_on_patch};
use super::refining::Refiner;
use super::solids::Shells;
use super::surface::Surface;
use crate::space::{Ground, Level};

/// The width of a voxel, as a share of the headroom: the finest, and the coarsest that is of use.
const CELLS: (f32, f32) = (1.0 / 18.0, 1.0 / 6.0);
/// Past this many columns of voxels, they are made wider.
const AMPLE_COLUMNS: f32 = 3e5;
const MOST_COLUMNS: f32 = 16e6;
/// All the triangles together may cover this many voxels.
const MOST_COVERED: f32 = 2e8;
const MOST_VOXELS_ALONG: f32 = 60_000.0;

/// The box of voxels that a level is drawn into.
struct Voxels {
    min: Vec3,
    size: Vec3,
    cell: f32,
    rise: f32,
}

impl Voxels {
    /// Returns a corner of the ground that was found, in the world and at the height of its `source`. Voxels round
    /// every height up, and reach a little past every edge.
    fn exact(&self, corner: Vec3, source: &Surface) -> Vec3 {
        let guess = (corner + self.min - Vec3::Z * self.rise).as_dvec3();
        let near =
            source.faces_near(guess.truncate(), self.cell.into()).map(|face| face.nearest(guess.truncate()));
        let near = near.filter(|near| near.distance(guess) <= 2.0 * f64::from(self.rise + self.cell));
        let nearest = near.min_by(|a, b| a.distance(guess).total_cmp(&b.distance(guess)));
        guess.with_z(nearest.unwrap_or(guess).z).as_vec3()
    }
}

fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

impl Level {
    /// An error says why there is no ground.
    pub(crate) fn bake(&self, most_triangles: usize) -> Result<Ground, String> {
        self.check(most_triangles)?;
        let triangles = if self.baked {
            self.check_baked_meshes()?;
            self.corners().filter(|&corners| normal(corners).normalize_or_zero().z.abs() > 0.05).collect()
        } else {
            let voxels = self.voxels()?;
            // rerecast indexes by what it finds in the geometry.
            let baked = catch_unwind(AssertUnwindSafe(|| self.find_ground(&voxels)));
            baked.unwrap_or_else(|_| Err("its geometry is too tangled".into())).map_err(|reason| {
                format!("the level could not be baked: {reason}; simplify it, or export it `baked`")
            })?
        };
        if triangles.is_empty() {
            Err(self.why_no_ground())
        } else {
            Ok(self.ground_of(triangles.into_iter()))
        }
    }

    fn is_walkable(&self, corners: [Vec3; 3]) -> bool {
        normal(corners).normalize_or_zero().z.abs() >= libm::cosf(self.slope).clamp(1e-3, 1.0 - 1e-6)
    }

    fn extent(&self) -> (Vec3, Vec3) {
        let solid = self.corners().filter(|&corners| normal(corners) != Vec3::ZERO).flatten();
        let boxes = solid.map(|corner| (corner, corner));
        boxes.reduce(|(min, max), (corner, _)| (min.min(corner), max.max(corner))).unwrap_or_default()
    }

    fn voxels(&self) -> Result<Voxels, String> {
        let (min, max) = self.extent();
        let (span, coarsest) = (max - min, CELLS.1 * self.headroom);
        let ample = (span.x * span.y / AMPLE_COLUMNS).sqrt().clamp(CELLS.0 * self.headroom, coarsest / 2.0);
        let cell = ample.max((span.x * span.y / (MOST_COLUMNS / 4.0)).sqrt().min(coarsest));
        let rise = (self.headroom / 36.0).max(span.z / MOST_VOXELS_ALONG);
        let covered: f32 = self.corners().map(|corners| normal(corners).z.abs() / (2.0 * cell * cell)).sum();
        if span.x * span.y > MOST_COLUMNS * cell * cell
            || span.x.max(span.y) > MOST_VOXELS_ALONG * cell
            || rise > coarsest
            || covered > MOST_COVERED
        {
            return Err(format!(
                "the level is {:.0} by {:.0} m and {:.0} m high, and the limit is about {:.0} m square, with 12 floors; \
                 check its `scale`, or export it `baked`",
                span.x,
                span.y,
                span.z,
                MOST_COLUMNS.sqrt() * coarsest,
            ));
        }
        let margin = Vec3::new(2.0 * cell, 2.0 * cell, 4.0 * rise);
        Ok(Voxels { min: min - margin, size: span + 2.0 * margin, cell, rise })
    }

    fn rasterise(&self, voxels: &Voxels) -> Result<Heightfield, Box<dyn Error>> {
        // rerecast has y up. Near the origin, its floats are good enough for any level.
        let theirs = |point: Vec3| [point.x, point.z, point.y];
        let aabb = Aabb3d { min: [0.0; 3].into(), max: theirs(voxels.size).into() };
        let mut field =
            HeightfieldBuilder { aabb, cell_size: voxels.cell, cell_height: voxels.rise }.build()?;
        for corners in self.corners() {
            let area =
                if self.is_walkable(corners) { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
            if normal(corners) != Vec3::ZERO {
                field.rasterize_triangle(
                    corners.map(|corner| theirs(corner - voxels.min).into()),
                    area,
                    4,
                )?;
            }
        }
        Ok(field)
    }

    fn find_ground(&self, voxels: &Voxels) -> Result<Vec<[Vec3; 3]>, Box<dyn Error>> {
        let [climb, headroom] =
            [self.climb, self.headroom].map(|height| (height / voxels.rise).round() as u16);
        let mut solid = self.rasterise(voxels)?;
        solid.filter_low_hanging_walkable_obstacles(climb);
        // A floor and a ceiling each take up to a voxel of the room between them.
        let headroom = headroom.saturating_sub(2).max(1);
        solid.filter_walkable_low_height_spans(headroom);
        // Even a level with no steps has slopes.
        let climb = climb.max((voxels.cell * libm::tanf(self.slope.min(1.3)) / voxels.rise).ceil() as u16);
        let mut open = solid.into_compact(headroom, climb)?;
        let shells = Shells::new(self.corners());
        divide_into_patches(&mut open, |point| shells.is_solid_at(point.as_dvec3() + voxels.min.as_dvec3()));
        let mut outlines = open.build_contours(1.2, 0, BuildContoursFlags::empty());
        let mut triangles = Vec::new();
        for outline in std::mem::take(&mut outlines.contours) {
            let (patch, polygons) = (outline.region, polygons_of(outline, &outlines)?);
            let mut detail = DetailNavmesh::new(&polygons, &open, 5.0 * voxels.cell, 1.5 * voxels.rise)?;
            for vertex in &mut detail.vertices {
                vertex.y = height_on_patch(&open, patch, vertex.to_array());
            }
            triangles.extend(triangles_of(&polygons, &detail));
        }
        let source = Surface::new(self.corners().filter(|&corners| self.is_walkable(corners)));
        let refiner = Refiner {
            floors: &source,
            cell: voxels.cell.into(),
            reach: (f32::from(climb + 2) * voxels.rise).into(),
        };
        let mut refined = Vec::new();
        for corners in triangles {
            refiner.refine(corners.map(|corner| voxels.exact(corner, &source)), &mut refined);
        }
        Ok(refined)
    }

    fn why_no_ground(&self) -> String {
        let area = |corners| normal(corners).length() / 2.0;
        let level_area =
            |level: &Self| level.corners().filter(|&it| level.is_walkable(it)).map(area).sum::<f32>();
        let (min, max) = self.extent();
        let (span, other_up) = (max - min, self.other_up());
        let cause = if level_area(&self.clone().up(other_up)) > level_area(self) {
            format!("its triangles are too steep; try `up: {other_up:?}`, or check its `scale`")
        } else if span.max_element() < 2.0 * self.headroom {
            format!("it is only {:.3} by {:.3} m; try a larger `scale`, or check its `up`", span.x, span.y)
        } else {
            "every part is too steep, too small, too low or inside a solid; check its `up`, `scale`, `slope` and \
             `headroom`, and that a room's triangles face inwards"
                .into()
        };
        format!("the level has no walkable ground: {cause}")
    }
}

/// `setting` holds no outlines of its own.
fn polygons_of(outline: Contour, setting: &ContourSet) -> Result<PolygonNavmesh, Box<dyn Error>> {
    let cut = |outline| ContourSet { contours: vec![outline], ..setting.clone() }.into_polygon_mesh(6);
    // Where a patch is very narrow, its smoothed sides may cross.
    let unsmoothed = || {
        let vertices = outline.raw_vertices.iter().map(|&(corner, _)| (corner, 0)).collect();
        cut(Contour { vertices, ..outline.clone() })
    };
    Ok(cut(outline.clone()).or_else(|_| unsmoothed())?)
}

/// Returns them in our axes. A polygon whose detail does not cover it goes without.
fn triangles_of(polygons: &PolygonNavmesh, detail: &DetailNavmesh) -> Vec<[Vec3; 3]> {
    let area = |triangles: &[[Vec3; 3]]| triangles.iter().map(|&it| normal(it).z.abs()).sum::<f32>();
    let mut all = Vec::new();
    for (polygon, mesh) in polygons.polygons().zip(&detail.meshes) {
        let vertex = |index: usize| {
            let theirs = detail.vertices[mesh.base_vertex_index as usize + index];
            Vec2::new(theirs.x, theirs.z).extend(theirs.y)
        };
        let fine = &detail.triangles[mesh.base_triangle_index as usize..][..mesh.triangle_count as usize];
        let fine: Vec<_> = fine.iter().map(|triangle| triangle.map(|index| vertex(index.into()))).collect();
        let fan: Vec<_> = (2..polygon.count()).map(|last| [0, last - 1, last].map(vertex)).collect();
        all.extend(if (area(&fine) - area(&fan)).abs() <= 1e-3 * area(&fan) { fine } else { fan });
    }
    all
}
