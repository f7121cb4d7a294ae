//! Points sorted by cell, row by row, so that a query reads a few unbroken runs.
//!
//! A point's place in that order is its *rank*. Within a cell, points keep the order they were
//! given in. A compact crowd finds its runs in a table of cells, and a scattered one by
//! searching the sorted cell keys; the order is the same either way.

use std::ops::Range;

use glam::{IVec3, Vec3};

use super::Space;
use wide::{f32x8, u32x8};

/// Cells are this many times narrower along a row, which tightens a run at no cost.
const SLIVERS: f32 = 4.0;
const LANES: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Grid {
    cells_per_metre: Vec3,
    low: IVec3,
    high: IVec3,
    /// The first rank in each cell from `low` to `high`. Empty when `keys` is in use.
    starts: Vec<u32>,
    /// Each rank's cell and index.
    keys: Vec<u128>,
    /// Each rank's index.
    order: Vec<u32>,
    /// Each index's rank.
    ranks: Vec<u32>,
    /// x, y and z by rank, padded so that a whole chunk can be read from any rank.
    axes: [Vec<f32>; 3],
    points: Vec<Vec3>,
}

/// The ranks that a query found.
#[derive(Debug, Default)]
pub(crate) struct Hits {
    ranks: Vec<u32>,
    count: usize,
}

impl Hits {
    pub fn ranks(&self) -> &[u32] {
        &self.ranks[..self.count]
    }

    /// Replaces the hits with `ranks`.
    pub fn choose(&mut self, ranks: impl Iterator<Item = u32>) {
        self.ranks.clear();
        self.ranks.extend(ranks);
        self.count = self.ranks.len();
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u32) -> bool) {
        let mut kept = 0;
        for at in 0..self.count {
            let rank = self.ranks[at];
            self.ranks[kept] = rank;
            kept += usize::from(keep(rank));
        }
        self.count = kept;
    }
}

/// For each 8-bit mask, the lanes that are set and how many they are.
static SET_LANES: [([u32; LANES], u32); 256] = {
    let mut table = [([0; LANES], 0); 256];
    let mut at = 0;
    while at < 256 * LANES {
        let (mask, lane) = (at / LANES, at % LANES);
        if mask >> lane & 1 == 1 {
            table[mask].0[table[mask].1 as usize] = lane as u32;
            table[mask].1 += 1;
        }
        at += 1;
    }
    table
};

fn key(cell: IVec3, index: u32) -> u128 {
    let unsigned = |coordinate: i32| u128::from(coordinate.cast_unsigned() ^ (1 << 31));
    unsigned(cell.z) << 96 | unsigned(cell.y) << 64 | unsigned(cell.x) << 32 | u128::from(index)
}

fn cell_in(key: u128) -> IVec3 {
    let signed = |shift: u32| ((key >> shift) as u32 ^ (1 << 31)).cast_signed();
    IVec3::new(signed(32), signed(64), signed(96))
}

impl Grid {
    /// Sorts `points` into cells that suit queries of about `radius`. In a plane, all floors share them.
    pub fn rebuild(&mut self, points: impl Iterator<Item = Vec3>, radius: f32, space: Space) {
        self.points.clear();
        self.points.extend(points);
        let count = self.points.len();
        self.cells_per_metre =
            Vec3::new(SLIVERS, 1.0, if space == Space::Plane { 1e-20 } else { 1.0 }) / radius;
        let first = self.points.first().copied().unwrap_or_default();
        let (min, max) = self.points.iter().fold((first, first), |(min, max), &p| (min.min(p), max.max(p)));
        (self.low, self.high) = (self.cell_of(min), self.cell_of(max));
        self.order.resize(count, 0);
        self.ranks.resize(count, 0);

        let cells = (self.high - self.low + 1).as_dvec3().element_product();
        if cells <= (32 * count + 1024) as f64 {
            self.sort_by_counting(cells as usize);
        } else {
            self.sort_by_key();
        }
        let [xs, ys, zs] = &mut self.axes;
        for axis in [&mut *xs, ys, zs] {
            axis.resize(count + LANES, 0.0);
        }
        for (rank, &index) in self.order.iter().enumerate() {
            [xs[rank], ys[rank], zs[rank]] = self.points[index as usize].to_array();
        }
    }

    fn sort_by_counting(&mut self, cells: usize) {
        self.starts.clear();
        self.starts.resize(cells + 1, 0);
        for index in 0..self.points.len() {
            let cell = self.table_index(self.cell_of(self.points[index]));
            self.ranks[index] = cell as u32;
            self.starts[cell] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        for (index, rank) in self.ranks.iter_mut().enumerate().rev() {
            let start = &mut self.starts[*rank as usize];
            *start -= 1;
            *rank = *start;
            self.order[*start as usize] = index as u32;
        }
    }

    fn sort_by_key(&mut self) {
        self.starts.clear();
        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        keys.extend(self.points.iter().zip(0..).map(|(&point, index)| key(self.cell_of(point), index)));
        keys.sort_unstable();
        for (rank, &key) in keys.iter().enumerate() {
            self.order[rank] = key as u32;
            self.ranks[key as u32 as usize] = rank as u32;
        }
        self.keys = keys;
    }

    /// Far-off points share the outermost cells, which slows a query but never fails it.
    #[inline]
    fn cell_of(&self, point: Vec3) -> IVec3 {
        let scaled = wide::f32x4::from_array((point * self.cells_per_metre).extend(0.0).to_array());
        // Rounding to nearest is one instruction, and any rounding that keeps order will do.
        let [x, y, z, _] = scaled.fast_max((-1e9).into()).fast_min(1e9.into()).fast_round_int().to_array();
        IVec3::new(x, y, z)
    }

    #[inline]
    fn table_index(&self, cell: IVec3) -> usize {
        let (size, at) = (self.high - self.low + 1, cell - self.low);
        ((at.z * size.y + at.y) * size.x + at.x) as usize
    }

    /// Returns the index of the point at each rank.
    pub fn indices(&self) -> &[u32] {
        &self.order
    }

    /// Puts `hits` in order of index, which unlike rank does not depend on the size of the cells.
    #[inline]
    pub fn sort_by_index(&self, hits: &mut Hits) {
        let found = &mut hits.ranks[..hits.count];
        match found.len().div_ceil(LANES) {
            0 => {}
            1 => self.sort_few::<LANES>(found),
            2 => self.sort_few::<{ 2 * LANES }>(found),
            3 | 4 => self.sort_few::<{ 4 * LANES }>(found),
            5..=8 => self.sort_few::<{ 8 * LANES }>(found),
            _ => found.sort_by_key(|&rank| self.order[rank as usize]),
        }
    }

    /// Each goes after as many as have a lower index. Counting them has no branch to guess wrong.
    #[inline]
    fn sort_few<const MOST: usize>(&self, found: &mut [u32]) {
        let (mut indices, mut ranks, mut places) = ([0; MOST], [0; MOST], [0u32; MOST]);
        for ((index, copy), &rank) in indices.iter_mut().zip(&mut ranks).zip(&*found) {
            *index = self.order[rank as usize] as i32;
            *copy = rank;
        }
        for &other in &indices[..found.len()] {
            for (place, &index) in places.iter_mut().zip(&indices) {
                *place += u32::from(other < index);
            }
        }
        for (&place, &rank) in places.iter().zip(&ranks).take(found.len()) {
            found[place as usize] = rank;
        }
    }

    pub fn rank_of(&self, index: usize) -> u32 {
        self.ranks[index]
    }

    /// Whether a query of `radius` around `centre` would look at every point.
    pub fn is_covered_by(&self, centre: Vec3, radius: f32) -> bool {
        self.cell_of(centre - radius).cmple(self.low).all()
            && self.cell_of(centre + radius).cmpge(self.high).all()
    }

    /// Finds the points within `radius` of `centre`, leaving out the rank `except`.
    /// Returns a count of the work done.
    pub fn within(&self, centre: Vec3, radius: f32, except: u32, hits: &mut Hits) -> usize {
        hits.count = 0;
        let mut work = 0;
        if radius >= 0.0 {
            let (low, high) = self.bounds(centre, radius);
            self.runs_between(low, high, |run| {
                work += 1 + run.len() / LANES;
                self.sift(run, centre, radius * radius, except, hits);
            });
        }
        work
    }

    /// The corners of a box that holds every point within `radius`.
    #[inline]
    pub fn bounds(&self, centre: Vec3, radius: f32) -> (Vec3, Vec3) {
        // The margin covers rounding in the distance test.
        let reach = radius * 1.00001 + 1e-18;
        (centre - reach, centre + reach)
    }

    /// Visits runs of ranks that between them hold every point of a box.
    #[inline(always)]
    pub fn runs_between(&self, low: Vec3, high: Vec3, mut visit: impl FnMut(Range<usize>)) {
        let (low, high) = (self.cell_of(low).max(self.low), self.cell_of(high).min(self.high));
        if self.order.is_empty() || low.cmpgt(high).any() {
            return;
        } else if self.starts.is_empty() {
            return self.runs_by_key(low, high, visit);
        }
        let width = (high.x - low.x + 1) as usize;
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                let first = self.table_index(IVec3::new(low.x, y, z));
                visit(self.starts[first] as usize..self.starts[first + width] as usize);
            }
        }
    }

    /// Leaps over empty rows, so a huge radius costs no more than the points it covers.
    fn runs_by_key(&self, low: IVec3, high: IVec3, mut visit: impl FnMut(Range<usize>)) {
        let seek = |from: usize, cell: IVec3| {
            let (rest, wanted) = (&self.keys[from..], key(cell, 0));
            let mut end = 8;
            while end < rest.len() && rest[end] < wanted {
                end *= 16;
            }
            from + rest[..end.min(rest.len())].partition_point(|&key| key < wanted)
        };
        let mut at = seek(0, low);
        while let Some(cell) = self.keys.get(at).map(|&key| cell_in(key)).filter(|cell| cell.z <= high.z) {
            let next = if cell.y > high.y {
                low.with_z(cell.z + 1)
            } else if cell.y < low.y || cell.x < low.x {
                IVec3::new(low.x, cell.y.max(low.y), cell.z)
            } else {
                let end = seek(at, cell.with_x(high.x + 1));
                visit(at..end);
                at = end;
                IVec3::new(low.x, cell.y + 1, cell.z)
            };
            at = seek(at, next);
        }
    }

    /// Appends a run's hits without branching on each point.
    #[inline(always)]
    fn sift(&self, run: Range<usize>, centre: Vec3, limit: f32, except: u32, hits: &mut Hits) {
        let room = hits.count + run.len() + LANES;
        if hits.ranks.len() < room {
            hits.ranks.resize(room, 0);
        }
        let (mut at, mut count, found) = (run.start, hits.count, hits.ranks.as_mut_slice());
        let [xs, ys, zs] = self.axes.each_ref().map(Vec::as_slice);
        loop {
            let offset = |axis: &[f32], from| f32x8::from(&axis[at..at + LANES]) - f32x8::splat(from);
            let (x, y, z) = (offset(xs, centre.x), offset(ys, centre.y), offset(zs, centre.z));
            let near = (x * x + y * y + z * z).simd_le(f32x8::splat(limit)).to_bitmask();
            let in_run = (1 << (run.end - at).min(LANES)) - 1;
            let excepted = 1 << except.wrapping_sub(at as u32).min(LANES as u32);
            let (lanes, set) = SET_LANES[usize::from((near & in_run & !excepted) as u8)];
            found[count..count + LANES]
                .copy_from_slice(&(u32x8::from(lanes) + u32x8::splat(at as u32)).to_array());
            count += set as usize;
            at += LANES;
            if at >= run.end {
                break;
            }
        }
        hits.count = count;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Clumps, lines and lone points, from centimetres to a billion metres apart.
    fn points() -> impl Strategy<Value = Vec<Vec3>> {
        let scale = || prop::sample::select(vec![0.0, 0.01, 3.0, 40.0, 1e6, 1e11]);
        let unit = || [-1f32..1.0, -1f32..1.0, -1f32..1.0].prop_map(Vec3::from);
        let clump = (unit(), scale(), [scale(), scale(), scale()], prop::collection::vec(unit(), 1..40))
            .prop_map(|(centre, distance, size, spread)| {
                spread.into_iter().map(|p| centre * distance + p * Vec3::from(size)).collect::<Vec<_>>()
            });
        prop::collection::vec(clump, 1..4).prop_map(|clumps| clumps.concat())
    }

    proptest! {
        #![proptest_config(crate::seeded(1500))]

        #[test]
        fn the_grid_agrees_with_brute_force(
            points in points(),
            cell in 0.1f32..50.0,
            radius in prop_oneof![0f32..60.0, Just(0.0), Just(1e6), Just(f32::INFINITY)],
        ) {
            let (mut grid, mut hits) = (Grid::default(), Hits::default());
            grid.rebuild(points.iter().copied(), cell, if cell.to_bits() % 2 == 0 { Space::Plane } else { Space::Volume });
            for (me, &centre) in points.iter().enumerate() {
                grid.within(centre, radius, grid.rank_of(me), &mut hits);
                prop_assert!(hits.ranks().is_sorted());
                let mut found: Vec<_> = hits.ranks().iter().map(|&rank| grid.indices()[rank as usize] as usize).collect();
                found.sort_unstable();
                let expected: Vec<_> = (0..points.len())
                    .filter(|&other| other != me && points[other].distance_squared(centre) <= radius * radius)
                    .collect();
                prop_assert_eq!(found, expected);
            }
        }
    }

    #[test]
    fn an_empty_grid_finds_nothing() {
        let (mut grid, mut hits) = (Grid::default(), Hits::default());
        grid.rebuild(std::iter::empty(), 1.0, Space::Volume);
        grid.within(Vec3::ZERO, f32::INFINITY, u32::MAX, &mut hits);
        assert!(hits.ranks().is_empty());
    }
}
