//! Finds the walkable ground of one plot, with rerecast. The ground is not shrunk by any radius, so it serves
//! bodies of every size.

use std::error::Error;
use std::f64::consts::SQRT_2;

use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, Contour, ContourSet, DetailNavmesh, Heightfield,
    HeightfieldBuilder, PolygonNavmesh,
};

use super::partition::{divide_into_patches, height_on_patch};
use super::plots::{MARGIN, Plot, clip, on_grid};
use super::refining::Refiner;
use super::surface::Surface;
use super::walkable::Stature;
use crate::space::collision::piece::Piece;

/// An outline may stray this many voxels from the ground's edge. Any less would follow each step of a slanting wall.
const STRAY: f32 = 1.2;

/// What all the plots of a level share.
pub(super) struct Voxels<'a> {
    pub corners: &'a [[Vec3; 3]],
    pub is_walkable: &'a [bool],
    /// These are the triangles that are walkable.
    pub floors: &'a Surface,
    pub stature: Stature,
    pub slope: f32,
    /// These are a voxel's width and height, in metres.
    pub cell: f32,
    pub rise: f32,
}

pub(super) fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

impl Voxels<'_> {
    /// Returns the plot's voxels, and the place of their least corner.
    fn rasterise(&self, plot: &Plot) -> Result<(Heightfield, DVec3), Box<dyn Error>> {
        let bounds =
            [plot.corner - MARGIN, plot.corner + plot.side + MARGIN].map(|it| on_grid(it, self.cell.into()));
        let points =
            plot.triangles.iter().flat_map(|&triangle| clip(self.corners[triangle as usize], bounds));
        let (low, high) =
            points.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it.z), high.max(it.z)));
        // Every plot has its layers at the same heights, and no floor at a round number lies exactly between two.
        let (rise, side) = (f64::from(self.rise), (plot.side + 2 * MARGIN) as f32 * self.cell);
        let origin = bounds[0].extend(((low / rise).floor() - 3.9) * rise);
        // rerecast has y up. Near the origin, its floats are good enough for any level.
        let aabb =
            Aabb3d { min: [0.0; 3].into(), max: [side, (high - origin.z + 4.0 * rise) as f32, side].into() };
        let mut field = HeightfieldBuilder { aabb, cell_size: self.cell, cell_height: self.rise }.build()?;
        for &triangle in &plot.triangles {
            let area = if self.is_walkable[triangle as usize] {
                AreaType::DEFAULT_WALKABLE
            } else {
                AreaType::NOT_WALKABLE
            };
            let corners =
                self.corners[triangle as usize].map(|corner| (corner.as_dvec3() - origin).as_vec3());
            field.rasterize_triangle(corners.map(|it| [it.x, it.z, it.y].into()), area, 4)?;
        }
        Ok((field, origin))
    }

    /// A slanting wall takes more than a voxel from the ground beside it. Returns the move that gives the excess back to
    /// a corner of that ground, so that a door loses no more than two voxels whichever way it faces.
    fn towards_wall(&self, corner: Vec3, plot: &Plot, origin: DVec3) -> DVec2 {
        let voxels = (corner.truncate() / self.cell).round().as_i64vec2();
        let point =
            on_grid(plot.corner - MARGIN + voxels, self.cell.into()).extend(origin.z + f64::from(corner.z));
        // A corner on the plot's side must stay on that.
        let is_free = voxels.cmpne(I64Vec2::splat(MARGIN)) & voxels.cmpne(I64Vec2::splat(MARGIN + plot.side));
        let (cell, place) = (f64::from(self.cell), point.truncate());
        // Steps beside it do not count, as the ground on them shares this corner.
        let body = [self.stature.step(), 2.0 * self.stature.step()].map(|height| point.z + height);
        let walls = plot.triangles.iter().filter(|&&triangle| !self.is_walkable[triangle as usize]);
        let gap_to = |&triangle: &u32| {
            let part = clip(self.corners[triangle as usize], [place - 1.5 * cell, place + 1.5 * cell]);
            let is_in_the_way = part.iter().any(|it| it.z > body[1]) && part.iter().any(|it| it.z < body[0]);
            let sides = part.iter().zip(part.iter().cycle().skip(1)).filter(|_| is_in_the_way);
            let gaps =
                sides.map(|(from, to)| Piece::Edge { from: from.truncate(), to: to.truncate() }.gap(point));
            gaps.min_by(|a, b| a.distance.total_cmp(&b.distance))
        };
        let nearest = walls.filter_map(gap_to).min_by(|a, b| a.distance.total_cmp(&b.distance));
        let excess = nearest.filter(|gap| (cell..SQRT_2 * cell).contains(&gap.distance));
        excess.map_or(DVec2::ZERO, |gap| {
            DVec2::select(is_free, gap.normal.truncate() * (cell - gap.distance), DVec2::ZERO)
        })
    }

    /// Returns a corner of the ground that was found, in the world and at the height of its floor. Voxels round every
    /// height up, and reach a little past every edge.
    fn exact(&self, (corner, nudge): (Vec3, DVec2), plot: &Plot, origin: DVec3) -> Vec3 {
        let (cell, voxels) = (f64::from(self.cell), corner.truncate().as_dvec2() / f64::from(self.cell));
        // Two plots must give the very same numbers for the line that they share.
        let on_line = on_grid(plot.corner - MARGIN + voxels.round().as_i64vec2(), cell);
        let is_on_line = (voxels - voxels.round()).abs().cmplt(DVec2::splat(1e-3));
        let place = DVec2::select(is_on_line, on_line, origin.truncate() + voxels * cell) + nudge;
        let guess = place.extend(origin.z + f64::from(corner.z - self.rise));
        let near = self.floors.faces_near(place, cell).map(|face| face.nearest(place));
        let near = near.filter(|near| near.distance(guess) <= 2.0 * f64::from(self.rise + self.cell));
        let nearest = near.min_by(|a, b| a.distance(guess).total_cmp(&b.distance(guess)));
        guess.with_z(nearest.unwrap_or(guess).z).as_vec3()
    }

    pub fn find_ground(&self, plot: &Plot) -> Result<Vec<[Vec3; 3]>, Box<dyn Error>> {
        let [climb, headroom] =
            [self.stature.climb, self.stature.headroom].map(|height| (height / self.rise).round() as u16);
        let (mut solid, origin) = self.rasterise(plot)?;
        solid.filter_low_hanging_walkable_obstacles(climb);
        // A floor and a ceiling each take up to a voxel of the room between them.
        let headroom = headroom.saturating_sub(2).max(1);
        solid.filter_walkable_low_height_spans(headroom);
        // Even a level with no steps has slopes.
        let climb = climb.max((self.cell * libm::tanf(self.slope.min(1.3)) / self.rise).ceil() as u16);
        let mut open = solid.into_compact(headroom, climb)?;
        // The margins are for other plots to do.
        let mut is_done = divide_into_patches(&mut open);
        let mut outlines = open.build_contours(STRAY, 0, BuildContoursFlags::empty());
        let reach = (f32::from(climb + 2) * self.rise).into();
        let (refiner, mut refined) =
            (Refiner { floors: self.floors, cell: self.cell.into(), reach }, Vec::new());
        let take_wanted = |outlines: Vec<Contour>, is_done: &mut [bool]| {
            let is_wanted = |it: &Contour| is_done.get(usize::from(it.region.bits())) == Some(&false);
            let wanted: Vec<_> = outlines.into_iter().filter(is_wanted).collect();
            wanted.iter().for_each(|it| is_done[usize::from(it.region.bits())] = true);
            wanted
        };
        let mut wanted = take_wanted(std::mem::take(&mut outlines.contours), &mut is_done);
        // Smoothing leaves nothing of a very small patch, which may be the corner of a doorway.
        if is_done.contains(&false) {
            wanted.extend(take_wanted(
                open.build_contours(0.0, 0, BuildContoursFlags::empty()).contours,
                &mut is_done,
            ));
        }
        for outline in wanted {
            let (patch, polygons) = (outline.region, polygons_of(outline, &outlines)?);
            let mut detail = DetailNavmesh::new(&polygons, &open, 5.0 * self.cell, 1.5 * self.rise)?;
            for vertex in &mut detail.vertices {
                vertex.y = height_on_patch(&open, patch, vertex.to_array());
            }
            for corners in triangles_of(&polygons, &detail, |corner| self.towards_wall(corner, plot, origin))
            {
                refiner.refine(corners.map(|corner| self.exact(corner, plot, origin)), &mut refined);
            }
        }
        Ok(refined)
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

/// Returns them in our axes, with the `nudge` for each corner. A polygon whose detail does not cover it goes without.
fn triangles_of(
    polygons: &PolygonNavmesh,
    detail: &DetailNavmesh,
    nudge: impl Fn(Vec3) -> DVec2,
) -> Vec<[(Vec3, DVec2); 3]> {
    let mut all = Vec::new();
    for (polygon, mesh) in polygons.polygons().zip(&detail.meshes) {
        let vertices = &detail.vertices[mesh.base_vertex_index as usize..][..mesh.vertex_count as usize];
        let vertices: Vec<_> =
            vertices.iter().map(|theirs| Vec2::new(theirs.x, theirs.z).extend(theirs.y)).collect();
        let corners: Vec<_> =
            vertices[..polygon.count()].iter().map(|&corner| (corner, nudge(corner))).collect();
        // A vertex on a side must stay on it, or the polygon beyond would no longer meet this one.
        let with_nudge = |index: usize| {
            let place = vertices[index].truncate().as_dvec2();
            let on_side = |(&(from, first), &(to, second)): (&(Vec3, DVec2), &(Vec3, DVec2))| {
                let side = Piece::Edge { from: from.truncate().as_dvec2(), to: to.truncate().as_dvec2() };
                let is_on_it = side.gap(place.extend(0.0)).distance < f64::from(polygons.cell_size) / 1e3;
                is_on_it.then(|| first.lerp(second, side.share_nearest(place)))
            };
            let along =
                || corners.iter().zip(corners.iter().cycle().skip(1)).find_map(on_side).unwrap_or_default();
            corners.get(index).copied().unwrap_or_else(|| (vertices[index], along()))
        };
        let area = |triangles: &[[usize; 3]]| {
            triangles.iter().map(|it| normal(it.map(|at| vertices[at])).z.abs()).sum::<f32>()
        };
        let fine = &detail.triangles[mesh.base_triangle_index as usize..][..mesh.triangle_count as usize];
        let fine: Vec<_> = fine.iter().map(|triangle| triangle.map(usize::from)).collect();
        let fan: Vec<_> = (2..corners.len()).map(|last| [0, last - 1, last]).collect();
        let chosen = if (area(&fine) - area(&fan)).abs() <= 1e-3 * area(&fan) { fine } else { fan };
        // A nudge could turn a triangle with no area into one that overlaps its neighbours.
        let has_area =
            |triangle: &[usize; 3]| area(&[*triangle]) > polygons.cell_size * polygons.cell_size / 1e3;
        all.extend(chosen.into_iter().filter(has_area).map(|triangle| triangle.map(with_nudge)));
    }
    all
}
