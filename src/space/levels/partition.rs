//! Divides a level's open voxels into patches that can each be outlined and triangulated alone.
//!
//! rerecast's watershed makes patches with holes and slits, which its later steps cannot take. Here a
//! patch has one unbroken run of voxels in each of its rows, so its outline is always simple.

use glam::Vec3;
use rerecast::{AreaType, CompactHeightfield, RegionId};

/// The most voxels along a patch's side. Larger ones would follow hills less closely.
const SIDE: u16 = 64;
/// The least area and mean width of an island, with the headroom as the unit of length.
const LEAST_OPEN: (f32, f32) = (0.1, 0.15);
const LEAST_COVERED: (f32, f32) = (1.0, 0.3);
/// The voxels of an island that are asked whether they are inside a solid.
const SOLID_SAMPLES: usize = 7;
/// Where in a voxel that is asked, so as to miss the sides of triangles that are laid out on a grid.
const OFF_CENTRE: [f32; 2] = [0.437, 0.571];
/// These are rerecast's numbers for directions.
const WEST: u8 = 0;
const EAST: u8 = 2;
const BACK: u8 = 3;

/// A column, and one of its spans by index.
#[derive(Clone, Copy)]
struct Voxel {
    x: u16,
    z: u16,
    span: usize,
}

/// These are voxels of one row that are joined from west to east.
struct Run {
    voxels: Vec<Voxel>,
    patch: RegionId,
    is_continued: bool,
}

fn row(field: &CompactHeightfield, z: u16) -> impl Iterator<Item = Voxel> {
    let column = move |x| field.cell_at(x, z).index_range().map(move |span| Voxel { x, z, span });
    (0..field.width).flat_map(column).filter(|voxel| field.areas[voxel.span] != AreaType::NOT_WALKABLE)
}

fn beside(field: &CompactHeightfield, voxel: Voxel, direction: u8) -> Option<Voxel> {
    let link = field.spans[voxel.span].con(direction)?;
    let (x, z, span) = field.con_indices(voxel.x.into(), voxel.z.into(), direction, link);
    Some(Voxel { x: x as u16, z: z as u16, span })
}

/// Ground that is cut off from all other ground.
#[derive(Default)]
struct Island {
    voxels: Vec<Voxel>,
    /// This counts the sides of its voxels that have nothing beside them.
    shore: usize,
    has_sky: bool,
}

impl Island {
    fn around(first: Voxel, field: &CompactHeightfield, is_seen: &mut [bool]) -> Self {
        let (mut island, mut waiting) = (Self::default(), vec![first]);
        while let Some(voxel) = waiting.pop() {
            island.voxels.push(voxel);
            island.has_sky |= field.spans[voxel.span].height() == u8::MAX;
            for next in (0..4).map(|direction| beside(field, voxel, direction)) {
                island.shore += usize::from(next.is_none());
                waiting.extend(next.filter(|next| !std::mem::replace(&mut is_seen[next.span], true)));
            }
        }
        island
    }

    /// Not if it is a speck, or else small and covered, like the inside of a wall or a pillar.
    fn is_worth_keeping(&self, field: &CompactHeightfield) -> bool {
        let voxel = field.cell_size / (f32::from(field.walkable_height) * field.cell_height);
        let (area, shore) = (self.voxels.len() as f32 * voxel * voxel, self.shore as f32 * voxel);
        let (least_area, least_width) = if self.has_sky { LEAST_OPEN } else { LEAST_COVERED };
        area >= least_area && 2.0 * area / shore >= least_width
    }

    /// A solid's walls cut off all the ground inside it, so a few voxels speak for the island.
    fn is_inside_a_solid(&self, field: &CompactHeightfield, is_solid_at: &impl Fn(Vec3) -> bool) -> bool {
        let is_buried = |voxel: &&Voxel| {
            let height = f32::from(field.spans[voxel.span].y) + f32::from(field.walkable_height) / 2.0;
            let [x, y] = [f32::from(voxel.x) + OFF_CENTRE[0], f32::from(voxel.z) + OFF_CENTRE[1]]
                .map(|it| it * field.cell_size);
            is_solid_at(Vec3::new(x, y, height * field.cell_height))
        };
        let samples = self.voxels.iter().step_by(self.voxels.len().div_ceil(SOLID_SAMPLES));
        2 * samples.clone().filter(is_buried).count() > samples.count()
    }
}

/// By span: whether it is part of ground that is worth keeping.
fn find_mainland(field: &CompactHeightfield, is_solid_at: impl Fn(Vec3) -> bool) -> Vec<bool> {
    let [mut is_seen, mut is_kept] = [(); 2].map(|()| vec![false; field.spans.len()]);
    for first in (0..field.height).flat_map(|z| row(field, z)) {
        if !std::mem::replace(&mut is_seen[first.span], true) {
            let island = Island::around(first, field, &mut is_seen);
            if island.is_worth_keeping(field) && !island.is_inside_a_solid(field, &is_solid_at) {
                island.voxels.iter().for_each(|voxel| is_kept[voxel.span] = true);
            }
        }
    }
    is_kept
}

fn runs_of_row(field: &CompactHeightfield, z: u16, is_kept: &[bool]) -> Vec<Run> {
    let next = |&voxel: &Voxel| {
        let is_mutual = |east: &Voxel| beside(field, *east, WEST).is_some_and(|it| it.span == voxel.span);
        beside(field, voxel, EAST).filter(|east| east.x % SIDE != 0 && is_mutual(east))
    };
    let is_first = |&voxel: &Voxel| {
        let from_the_west = beside(field, voxel, WEST).and_then(|west| next(&west));
        is_kept[voxel.span] && from_the_west.is_none_or(|it| it.span != voxel.span)
    };
    let run = |first| Run {
        voxels: std::iter::successors(Some(first), next).collect(),
        patch: RegionId::NONE,
        is_continued: false,
    };
    row(field, z).filter(is_first).map(run).collect()
}

impl Run {
    /// Returns whether it lies beside `earlier`, and is joined to it all the way along.
    fn can_continue(&self, earlier: &Self, field: &CompactHeightfield) -> bool {
        let across =
            |voxel: &Voxel| earlier.voxels.get(usize::from(voxel.x.checked_sub(earlier.voxels[0].x)?));
        let mut pairs = self.voxels.iter().filter_map(|voxel| Some((voxel, across(voxel)?))).peekable();
        pairs.peek().is_some()
            && pairs.all(|(&own, other)| beside(field, own, BACK).is_some_and(|it| it.span == other.span))
    }
}

/// Gives each span that is kept the number of its patch, which rerecast calls a region. `is_solid_at` is given
/// points in our axes, measured from the field's corner.
pub(super) fn divide_into_patches(field: &mut CompactHeightfield, is_solid_at: impl Fn(Vec3) -> bool) {
    let is_kept = find_mainland(field, is_solid_at);
    let (mut earlier, mut latest) = (Vec::<Run>::new(), 0);
    for z in 0..field.height {
        let mut runs = runs_of_row(field, z, &is_kept);
        for run in &mut runs {
            let block = |run: &Run| run.voxels[0].x / SIDE;
            let first = earlier.partition_point(|other| block(other) < block(run));
            let abreast = earlier[first..].iter_mut().take_while(|other| block(other) == block(run));
            let fitting = abreast
                .filter(|other| z % SIDE != 0 && !other.is_continued && run.can_continue(other, field));
            if let Some(continued) = fitting.max_by_key(|other| other.voxels.len()) {
                (continued.is_continued, run.patch) = (true, continued.patch);
            } else {
                // Only patches that are near each other need differ, so numbers are used again.
                latest = latest % (RegionId::BORDER_REGION.bits() - 1) + 1;
                run.patch = latest.into();
            }
            run.voxels.iter().for_each(|voxel| field.spans[voxel.span].region = run.patch);
        }
        earlier = runs;
    }
}

/// Returns the height that a vertex of `patch` should have, in rerecast's axes. A smoothed outline reaches a little
/// past its patch, and there rerecast may have taken the height of another floor.
pub(super) fn height_on_patch(field: &CompactHeightfield, patch: RegionId, [x, height, z]: [f32; 3]) -> f32 {
    let near = |along: f32, count: u16| {
        let middle = (along / field.cell_size) as u16;
        middle.saturating_sub(2)..count.min(middle.saturating_add(3))
    };
    let columns = near(x, field.width).flat_map(|x| near(z, field.height).map(move |z| field.cell_at(x, z)));
    let own =
        columns.flat_map(|column| &field.spans[column.index_range()]).filter(|span| span.region == patch);
    let gap = |other: &f32| (other - height).abs();
    let nearest =
        own.map(|span| f32::from(span.y) * field.cell_height).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    nearest.filter(|own| gap(own) > f32::from(field.walkable_climb + 2) * field.cell_height).unwrap_or(height)
}
