//! Points sorted by cell, row by row, so that a query reads a few unbroken runs.
//!
//! A point's place in that order is its *rank*. Within a cell, points are in order of their
//! *index*. A compact crowd finds its runs in a table of cells, and a scattered one by
//! searching the sorted cell keys; the order is the same either way.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdMask, dispatch, f32x8, mask32x8, u32x8};
use glam::{IVec3, Vec3, Vec3A};

use super::Space;
use crate::lanes::{WIDTH, widest};

/// Cells are this many times narrower along a row, which tightens a run at no cost.
const SLIVERS: f32 = 4.0;
/// A run is a pile if it is this many times as dense as a search expects.
const PILE_DENSITY: f32 = 4.0;

#[derive(Debug, Default)]
pub(crate) struct Grid {
    cells_per_metre: Vec3,
    low: IVec3,
    high: IVec3,
    /// It has the first rank in each cell from `low` to `high`. It is empty when `keys` is in use.
    starts: Vec<u32>,
    /// These three are by rank. A key holds a point's cell and its source, which is its place among `points`.
    keys: Vec<u128>,
    sources: Vec<u32>,
    order: Vec<u32>,
    /// These are x, y and z by rank. They are padded, so that a whole chunk can be read from any rank.
    axes: [Vec<f32>; 3],
    /// These two are in the order in which the points were given. Each point comes with its index.
    points: Vec<(u32, Vec3)>,
    cells: Vec<u32>,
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

    pub fn sort_by_key<K: Ord>(&mut self, key: impl Fn(u32) -> K) {
        self.ranks[..self.count].sort_unstable_by_key(|&rank| key(rank));
    }

    /// Keeps the `most` that have the least keys, in any order.
    pub fn keep_least<K: Ord>(&mut self, most: usize, key: impl Fn(u32) -> K) {
        let all = &mut self.ranks[..self.count];
        if all.len() <= most {
            return;
        } else if most == 1 {
            all[0] = all.iter().copied().min_by_key(|&rank| key(rank)).unwrap_or_default();
        } else {
            let mut keyed: Vec<_> = all.iter().map(|&rank| (key(rank), rank)).collect();
            keyed.select_nth_unstable(most);
            all.iter_mut().zip(keyed).for_each(|(place, (_, rank))| *place = rank);
        }
        self.count = most;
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

/// Pairs of ranks.
#[derive(Debug, Default)]
pub(crate) struct Pairs {
    /// These are the first of each pair, and the second. Those past `count` are room to work in.
    ranks: [Vec<u32>; 2],
    count: usize,
}

impl Pairs {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = [u32; 2]> {
        self.ranks[0][..self.count].iter().zip(&self.ranks[1]).map(|(&first, &second)| [first, second])
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline]
    fn make_room(&mut self, more: usize) {
        if self.ranks[0].len() < self.count + more {
            self.ranks.iter_mut().for_each(|ranks| ranks.resize(2 * self.count + more, 0));
        }
    }

    #[inline]
    pub fn push(&mut self, pair: [u32; 2]) {
        self.make_room(1);
        [self.ranks[0][self.count], self.ranks[1][self.count]] = pair;
        self.count += 1;
    }

    pub fn retain(&mut self, keep: impl Fn([u32; 2]) -> bool) {
        for at in 0..std::mem::take(&mut self.count) {
            let pair = [self.ranks[0][at], self.ranks[1][at]];
            if keep(pair) {
                self.push(pair);
            }
        }
    }
}

fn key(cell: IVec3, source: u32) -> u128 {
    let unsigned = |coordinate: i32| u128::from(coordinate.cast_unsigned() ^ (1 << 31));
    unsigned(cell.z) << 96 | unsigned(cell.y) << 64 | unsigned(cell.x) << 32 | u128::from(source)
}

fn cell_in(key: u128) -> IVec3 {
    let signed = |shift: u32| ((key >> shift) as u32 ^ (1 << 31)).cast_signed();
    IVec3::new(signed(32), signed(64), signed(96))
}

impl Grid {
    /// Sorts `points` into cells that suit queries of about `radius`. In a plane, all floors share them.
    /// A point's index is its place among `points`.
    pub fn rebuild(&mut self, points: impl Iterator<Item = Vec3>, radius: f32, space: Space) {
        self.rebuild_indexed((0..).zip(points), radius, space);
    }

    /// The points come with their indices, in any order. It is quickest if that is nearly the order of rank.
    pub fn rebuild_indexed(&mut self, points: impl Iterator<Item = (u32, Vec3)>, radius: f32, space: Space) {
        self.points.clear();
        self.points.extend(points);
        self.sort(radius, space);
    }

    fn sort(&mut self, radius: f32, space: Space) {
        let count = self.points.len();
        self.cells_per_metre =
            Vec3::new(SLIVERS, 1.0, if space == Space::Plane { 1e-20 } else { 1.0 }) / radius;
        let (_, first) = self.points.first().copied().unwrap_or_default();
        // These have one instruction for all three axes.
        let both = |(min, max): (Vec3A, Vec3A), &(_, point): &(_, Vec3)| {
            (min.min(point.into()), max.max(point.into()))
        };
        let (min, max) = self.points.iter().fold((first.into(), first.into()), both);
        (self.low, self.high) = (self.cell_of(min.into()), self.cell_of(max.into()));
        self.order.resize(count, 0);
        self.sources.resize(count, 0);

        let cells = (self.high - self.low + 1).as_dvec3().element_product();
        if cells <= (32 * count + 1024) as f64 {
            self.sort_by_counting(cells as usize);
        } else {
            self.sort_by_key();
        }
        let [xs, ys, zs] = &mut self.axes;
        for axis in [&mut *xs, ys, zs] {
            axis.resize(count + WIDTH, 0.0);
        }
        for (rank, &source) in self.sources.iter().enumerate() {
            let (index, point) = self.points[source as usize];
            self.order[rank] = index;
            [xs[rank], ys[rank], zs[rank]] = point.to_array();
        }
    }

    fn sort_by_counting(&mut self, cell_count: usize) {
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        cells.extend(self.points.iter().map(|&(_, point)| self.table_index(self.cell_of(point)) as u32));
        self.starts.clear();
        self.starts.resize(cell_count + 1, 0);
        let (starts, sources) = (self.starts.as_mut_slice(), self.sources.as_mut_slice());
        cells.iter().for_each(|&cell| starts[cell as usize] += 1);
        let mut total = 0;
        for start in &mut *starts {
            total += *start;
            *start = total;
        }
        for (source, &cell) in cells.iter().enumerate().rev() {
            starts[cell as usize] -= 1;
            sources[starts[cell as usize] as usize] = source as u32;
        }
        // Only a cell that a point has just entered can be out of order.
        let place =
            |source: u32| u64::from(cells[source as usize]) << 32 | u64::from(self.points[source as usize].0);
        for rank in 1..sources.len() {
            if place(sources[rank - 1]) > place(sources[rank]) {
                let cell = cells[sources[rank] as usize] as usize;
                sources[starts[cell] as usize..starts[cell + 1] as usize]
                    .sort_unstable_by_key(|&source| place(source));
            }
        }
        self.cells = cells;
    }

    fn sort_by_key(&mut self) {
        self.starts.clear();
        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        keys.extend(
            self.points.iter().zip(0..).map(|(&(_, point), source)| key(self.cell_of(point), source)),
        );
        keys.sort_unstable_by_key(|&key| key >> 32 << 32 | u128::from(self.points[key as u32 as usize].0));
        self.sources.iter_mut().zip(&keys).for_each(|(source, &key)| *source = key as u32);
        self.keys = keys;
    }

    /// Far-off points share the outermost cells, which slows a query but never fails it.
    #[inline(always)]
    fn cell_of(&self, point: Vec3) -> IVec3 {
        /// A sum with this has the other number, rounded, in its lowest bits. That is quick on every processor.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
        const OUTERMOST: Vec3 = Vec3::splat(1e9);
        let scaled = (point * self.cells_per_metre).max(-OUTERMOST).min(OUTERMOST);
        let round = |coordinate: f32| (f64::from(coordinate) + ROUNDER).to_bits() as i32;
        IVec3::new(round(scaled.x), round(scaled.y), round(scaled.z))
    }

    #[inline(always)]
    fn table_index(&self, cell: IVec3) -> usize {
        let (size, at) = (self.high - self.low + 1, cell - self.low);
        ((at.z * size.y + at.y) * size.x + at.x) as usize
    }

    /// Returns the index of the point at each rank.
    pub fn indices(&self) -> &[u32] {
        &self.order
    }

    /// Returns the x and the y of the points of a run.
    #[inline(always)]
    pub fn plan_of(&self, run: Range<usize>) -> [&[f32]; 2] {
        [&self.axes[0][run.clone()], &self.axes[1][run]]
    }

    /// Puts `hits` in order of index, which unlike rank does not depend on the size of the cells.
    #[inline]
    pub fn sort_by_index(&self, hits: &mut Hits) {
        let found = &mut hits.ranks[..hits.count];
        match found.len().div_ceil(WIDTH) {
            0 => {}
            1 => self.sort_few::<WIDTH>(found),
            2 => self.sort_few::<{ 2 * WIDTH }>(found),
            3 | 4 => self.sort_few::<{ 4 * WIDTH }>(found),
            5..=8 => self.sort_few::<{ 8 * WIDTH }>(found),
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

    /// Returns, for each rank, the place of its point among those that were given.
    pub fn sources(&self) -> &[u32] {
        &self.sources
    }

    /// Returns whether a query of `radius` around `centre` would look at every point.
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
            dispatch!(widest(), simd => self.runs_between(low, high, #[inline(always)] |run| {
                work += 1 + run.len() / WIDTH;
                self.sift(simd, run, (centre, except), (radius * radius, usize::MAX), hits);
            }));
        }
        work
    }

    /// Does what [`within`](Self::within) does, but stops at about `most` points, so that a pile costs no more than a
    /// crowd. It takes those that follow `except` first, so that each body in a pile finds different ones.
    pub fn some_within(&self, centre: Vec3, radius: f32, except: u32, most: usize, hits: &mut Hits) -> usize {
        self.limited_within(centre, radius, except, (most, usize::MAX), hits)
    }

    /// Does what [`some_within`](Self::some_within) does, but gives up on a run that is far denser than `most` allows for. So
    /// a pile costs little even beside the circle, where it may hide some that are within.
    pub fn sample_within(
        &self,
        centre: Vec3,
        radius: f32,
        except: u32,
        most: usize,
        hits: &mut Hits,
    ) -> usize {
        let cell = self.cells_per_metre.recip();
        let circles_in_run = (2.0 * radius + cell.x) * cell.y / (std::f32::consts::PI * radius * radius);
        let longest = most as f32 * circles_in_run.max(1.0) * PILE_DENSITY;
        self.limited_within(centre, radius, except, (most, longest as usize), hits)
    }

    /// It tries no more than `longest` points of any run.
    fn limited_within(
        &self,
        centre: Vec3,
        radius: f32,
        except: u32,
        (most, longest): (usize, usize),
        hits: &mut Hits,
    ) -> usize {
        hits.count = 0;
        let mut work = 0;
        if radius >= 0.0 {
            let ((low, high), own) = (self.bounds(centre, radius), except as usize);
            dispatch!(widest(), simd => {
                self.runs_between(low, high, #[inline(always)] |run| {
                    let middle = match run.len() {
                        length if length <= most => run.start,
                        _ if run.contains(&own) => own,
                        length => run.start + own % length,
                    };
                    let mut tried = 0;
                    for part in [middle..run.end, run.start..middle] {
                        let part = part.start..part.start + part.len().min(longest - tried);
                        if hits.count < most && !part.is_empty() {
                            tried += self.sift(simd, part, (centre, except), (radius * radius, most), hits);
                        }
                    }
                    work += 1 + tried / WIDTH;
                })
            });
        }
        work
    }

    /// Pairs each of the ranks `firsts` that has a `radius` with the later ones within that, in order. It stops at about
    /// `most` for each, and gives up on a run that is far denser than that allows for. Returns how many have stopped so.
    #[inline(always)]
    pub fn pairs_within(
        &self,
        firsts: Range<usize>,
        radius: impl Fn(usize) -> Option<f32>,
        most: usize,
        pairs: &mut Pairs,
    ) -> usize {
        let (mut stopped, longest) = (0, PILE_DENSITY as usize * WIDTH * most);
        pairs.clear();
        dispatch!(widest(), simd => for rank in firsts {
            let Some(radius) = radius(rank) else { continue };
            let centre = Vec3::new(self.axes[0][rank], self.axes[1][rank], self.axes[2][rank]);
            let ((mut low, high), enough) = (self.bounds(centre, radius), pairs.count + most);
            // Earlier layers and rows hold only earlier points.
            if self.low.z == self.high.z { low.y = centre.y } else { low.z = centre.z }
            pairs.make_room(most + WIDTH);
            let ([firsts, seconds], mut count) = (pairs.ranks.each_mut().map(Vec::as_mut_slice), pairs.count);
            self.runs_between(low, high, #[inline(always)] |run| {
                let mut at = run.start.max(rank + 1);
                let end = run.end.min(at + longest);
                while at < end && count < enough {
                    let (ranks, near) = self.near(simd, at..end, centre, radius * radius);
                    u32x8::splat(simd, rank as u32).store_slice(&mut firsts[count..count + WIDTH]);
                    ranks.compress(near).store_slice(&mut seconds[count..count + WIDTH]);
                    count += near.to_bitmask().count_ones() as usize;
                    at += WIDTH;
                }
            });
            stopped += usize::from(count >= enough);
            pairs.count = count.min(enough);
        });
        stopped
    }

    /// Returns the first eight ranks from the start of a run, and which of them are in it and near to `centre`.
    /// `limit` is the square of a radius.
    #[inline(always)]
    fn near<S: Simd>(&self, simd: S, run: Range<usize>, centre: Vec3, limit: f32) -> (u32x8<S>, mask32x8<S>) {
        let (at, [xs, ys, zs]) = (run.start, &self.axes);
        let x = f32x8::from_slice(simd, &xs[at..at + WIDTH]) - centre.x;
        let y = f32x8::from_slice(simd, &ys[at..at + WIDTH]) - centre.y;
        let z = f32x8::from_slice(simd, &zs[at..at + WIDTH]) - centre.z;
        let ranks = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + at as u32;
        (ranks, (x * x + y * y + z * z).simd_le(limit) & ranks.simd_lt(run.end as u32))
    }

    /// Returns the corners of a box that holds every point within `radius`.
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
    #[inline(always)]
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

    /// Appends a run's hits without branching on each point, until there are `most`. Returns the points that it has tried.
    #[inline(always)]
    fn sift<S: Simd>(
        &self,
        simd: S,
        run: Range<usize>,
        (centre, except): (Vec3, u32),
        (limit, most): (f32, usize),
        hits: &mut Hits,
    ) -> usize {
        let room = hits.count + run.len().min(most) + 2 * WIDTH;
        if hits.ranks.len() < room {
            hits.ranks.resize(room, 0);
        }
        let (mut at, mut count, found) = (run.start, hits.count, hits.ranks.as_mut_slice());
        loop {
            let (ranks, near) = self.near(simd, at..run.end, centre, limit);
            let near = near & !ranks.simd_eq(except);
            ranks.compress(near).store_slice(&mut found[count..count + WIDTH]);
            count += near.to_bitmask().count_ones() as usize;
            at += WIDTH;
            if at >= run.end || count >= most {
                break;
            }
        }
        hits.count = count;
        at.min(run.end) - run.start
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
            for (rank, &me) in (0..).zip(grid.indices()) {
                let (me, centre) = (me as usize, points[me as usize]);
                grid.within(centre, radius, rank, &mut hits);
                prop_assert!(hits.ranks().is_sorted());
                let mut found: Vec<_> = hits.ranks().iter().map(|&rank| grid.indices()[rank as usize] as usize).collect();
                found.sort_unstable();
                let expected: Vec<_> = (0..points.len())
                    .filter(|&other| other != me && points[other].distance_squared(centre) <= radius * radius)
                    .collect();
                prop_assert_eq!(found, expected);
            }
        }

        #[test]
        fn ranks_do_not_depend_on_the_order_in_which_points_are_given(points in points(), seed: u64) {
            let (mut in_order, mut shuffled) = (Grid::default(), Grid::default());
            in_order.rebuild(points.iter().copied(), 5.0, Space::Volume);
            let mut given: Vec<_> = (0..).zip(points).collect();
            fastrand::Rng::with_seed(seed).shuffle(&mut given);
            shuffled.rebuild_indexed(given.iter().copied(), 5.0, Space::Volume);
            prop_assert_eq!(shuffled.indices(), in_order.indices());
            prop_assert!(shuffled.sources().iter().map(|&source| &given[source as usize].0).eq(in_order.indices()));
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
