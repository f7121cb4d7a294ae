//! Divides a plot's open voxels into patches that can each be outlined and triangulated alone.
//!
//! rerecast's watershed makes patches with holes and slits, which its later steps cannot take. Here a
//! patch has one unbroken run of voxels in each of its rows, so its outline is always simple.

use rerecast::{AreaType, CompactHeightfield, RegionId};

use super::plots::MARGIN;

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

/// Returns 1 for a row or a column of the plot itself, and 0 or 2 for one of its margins. No patch is in two of these.
fn zone(field: &CompactHeightfield, along: u16) -> u8 {
    u8::from(i64::from(along) >= MARGIN) + u8::from(i64::from(along) >= i64::from(field.width) - MARGIN)
}

fn runs_of_row(field: &CompactHeightfield, z: u16) -> Vec<Run> {
    let next = |&voxel: &Voxel| {
        let is_mutual = |east: &Voxel| beside(field, *east, WEST).is_some_and(|it| it.span == voxel.span);
        beside(field, voxel, EAST)
            .filter(|east| zone(field, east.x) == zone(field, voxel.x) && is_mutual(east))
    };
    let is_first = |&voxel: &Voxel| {
        let from_the_west = beside(field, voxel, WEST).and_then(|west| next(&west));
        from_the_west.is_none_or(|it| it.span != voxel.span)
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

/// Gives each span the number of its patch, which rerecast calls a region. Returns, by that number, whether it is in a margin.
pub(super) fn divide_into_patches(field: &mut CompactHeightfield) -> Vec<bool> {
    let (mut earlier, mut is_in_margin) = (Vec::<Run>::new(), vec![true]);
    for z in 0..field.height {
        let mut runs = runs_of_row(field, z);
        for run in &mut runs {
            let zones = [zone(field, run.voxels[0].x), zone(field, z)];
            let is_alike =
                |other: &Run| [zone(field, other.voxels[0].x), zone(field, other.voxels[0].z)] == zones;
            let fitting = earlier
                .iter_mut()
                .filter(|it| is_alike(it) && !it.is_continued && run.can_continue(it, field));
            if let Some(continued) = fitting.max_by_key(|other| other.voxels.len()) {
                (continued.is_continued, run.patch) = (true, continued.patch);
            } else if is_in_margin.len() < RegionId::BORDER_REGION.bits().into() {
                run.patch = (is_in_margin.len() as u16).into();
                is_in_margin.push(zones != [1, 1]);
            }
            run.voxels.iter().for_each(|voxel| field.spans[voxel.span].region = run.patch);
        }
        earlier = runs;
    }
    is_in_margin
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
