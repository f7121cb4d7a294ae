//! Finds a level's walkable ground: `plots` divides it, `voxels` does each plot, and `scenery` tidies the whole.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::baked::BakedLevel;
use super::occluders::TriangleList;
use super::plots::{Plot, Survey};
use super::scenery::Scenery;
use super::solids::Shells;
use super::surface::Surface;
use super::voxels::{Voxels, normal};
use super::walkable::{Stature, Walkable};
use crate::space::Level;

/// Unless a level says otherwise, a voxel's width is the headroom over the first of these. Its height is that over the second.
const VOXELS_IN_HEADROOM: (f32, f32) = (18.0, 36.0);
/// A level may be this many voxels wide, and this many high.
const MOST_VOXELS_ALONG: f32 = 200_000.0;
const MOST_VOXELS_UP: f32 = 60_000.0;
/// Another thread is worth starting for each this many plots.
const PLOTS_FOR_EACH_THREAD: usize = 8;

/// Does each plot on any free core. The results are in order. `progress` is called only on this thread.
fn find_all(
    voxels: &Voxels,
    plots: &[Plot],
    progress: &dyn Fn(usize, usize),
) -> Result<Vec<Vec<[Vec3; 3]>>, String> {
    let (next, results) = (AtomicUsize::new(0), Vec::from_iter(plots.iter().map(|_| OnceLock::new())));
    let do_next = || {
        let number = next.fetch_add(1, Ordering::Relaxed);
        let plot = plots.get(number)?;
        // rerecast indexes by what it finds in the geometry.
        let found = catch_unwind(AssertUnwindSafe(|| voxels.find_ground(plot).map_err(|it| it.to_string())));
        results[number].set(found.unwrap_or_else(|_| Err("its geometry is too tangled".into()))).ok()?;
        Some(number)
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for _ in 1..cores.min(plots.len() / PLOTS_FOR_EACH_THREAD) {
            // Where there are no threads, this one does it all.
            std::thread::Builder::new().spawn_scoped(scope, || while do_next().is_some() {}).ok();
        }
        while let Some(number) = do_next() {
            progress(number, plots.len());
        }
    });
    progress(plots.len(), plots.len());
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

impl Level {
    /// An error says why there is no ground. `progress` is told the plots that are done, and how many there are.
    pub(crate) fn bake_within(
        &self,
        most_triangles: usize,
        progress: &dyn Fn(usize, usize),
    ) -> Result<BakedLevel, String> {
        self.check(most_triangles)?;
        let walkable = if self.baked {
            self.check_baked_meshes()?;
            let triangles =
                self.corners().filter(|&corners| normal(corners).normalize_or_zero().z.abs() > 0.05);
            Walkable::outlined(triangles, self.stature(), 0.0, &|_| false).0
        } else {
            self.find_ground(progress)?
        };
        let has_area = |&corners: &[Vec3; 3]| normal(corners) != Vec3::ZERO;
        let own = (!self.baked).then(|| TriangleList::welded(self.corners().filter(has_area)));
        let baked = BakedLevel::new(walkable, own).ok_or_else(|| self.why_no_ground())?;
        // No step should have to work this out.
        baked.digest();
        Ok(baked)
    }

    fn stature(&self) -> Stature {
        Stature { climb: self.climb, headroom: self.headroom }
    }

    fn is_walkable(&self, corners: [Vec3; 3]) -> bool {
        normal(corners).normalize_or_zero().z.abs() >= libm::cosf(self.slope).clamp(1e-3, 1.0 - 1e-6)
    }

    fn extent(&self) -> (Vec3, Vec3) {
        let solid = self.corners().filter(|&corners| normal(corners) != Vec3::ZERO).flatten();
        let boxes = solid.map(|corner| (corner, corner));
        boxes.reduce(|(min, max), (corner, _)| (min.min(corner), max.max(corner))).unwrap_or_default()
    }

    fn too_large(&self) -> String {
        let (min, max) = self.extent();
        let Vec3 { x, y, z } = max - min;
        format!(
            "the level is {x:.0} by {y:.0} m and {z:.0} m high, and the limit is 200,000 voxels along a side, with \
             160 million under walls and steps; check its `scale`, bake it in pieces, give it a larger `cell`, or export it `baked`"
        )
    }

    fn find_ground(&self, progress: &dyn Fn(usize, usize)) -> Result<Walkable, String> {
        let ((min, max), cell) = (self.extent(), self.cell.unwrap_or(self.headroom / VOXELS_IN_HEADROOM.0));
        let rise = (self.headroom / VOXELS_IN_HEADROOM.1).max((max.z - min.z) / MOST_VOXELS_UP);
        if (max - min).truncate().max_element() > MOST_VOXELS_ALONG * cell || rise > self.headroom / 6.0 {
            return Err(self.too_large());
        }
        // A floor that is drawn from both sides is one floor.
        let mut seen = FxHashSet::default();
        let is_new = |corners: &[Vec3; 3]| {
            let mut key = corners.map(|corner| corner.to_array().map(f32::to_bits));
            key.sort_unstable();
            normal(*corners) != Vec3::ZERO && seen.insert(key)
        };
        let corners = &Vec::from_iter(self.corners().filter(is_new));
        drop(seen);
        let is_walkable = &Vec::from_iter(corners.iter().map(|&corners| self.is_walkable(corners)));
        let (open_floor, plots, sizes) = Default::default();
        let mut survey = Survey {
            corners,
            is_walkable,
            cell: cell.into(),
            headroom: self.headroom.into(),
            open_floor,
            plots,
            sizes,
        };
        survey.cover(min.truncate().as_dvec2(), max.truncate().as_dvec2()).ok_or_else(|| self.too_large())?;
        let floors = &Surface::new(corners.iter().zip(is_walkable).filter(|it| *it.1).map(|it| *it.0));
        let voxels =
            Voxels { corners, is_walkable, floors, stature: self.stature(), slope: self.slope, cell, rise };
        let in_plots = find_all(&voxels, &survey.plots, progress).map_err(|reason| {
            format!("the level could not be baked: {reason}; simplify it, or export it `baked`")
        })?;
        let triangles = survey.open_floor.into_iter().chain(in_plots.into_iter().flatten());
        let scenery = Scenery::new(corners, is_walkable, floors, Shells::new(self.corners()));
        let is_open =
            |ends| scenery.split_by_walls(ends, self.stature(), cell).iter().all(|part| part.is_open);
        let (found, rim_islands) = Walkable::outlined(triangles, self.stature(), cell, &is_open);
        Ok(scenery.tidy(found, &rim_islands))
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
