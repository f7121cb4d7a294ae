//! Divides a level into squares, so that voxels are spent only where the ground needs them.
//!
//! Where the triangles are all open floor, they are the ground as they stand. The rest are *plots* for `voxels`.

use glam::{DVec2, DVec3, I64Vec2, Vec3};
use smallvec::SmallVec;

use super::outline::rounding;

/// A plot's side is this many voxels, or half as many where that leaves out much open floor.
const SIDE: i64 = 64;
/// A plot sees this many voxels beyond each side, so that its ground meets its neighbour's.
pub(super) const MARGIN: i64 = 2;
/// The grid is moved by this share of a voxel, so that walls at round numbers do not lie exactly on its lines.
const OFFSET: f64 = 0.0371;
/// Open floor whose triangles cover fewer voxels than this each is too fine to walk on cheaply, and voxels simplify it.
const FINEST: f64 = 10.0;
/// The plots may have this many columns of voxels in all, and their triangles may cover this many voxels.
const MOST_COLUMNS: f64 = 1.6e8;
const MOST_COVERED: f64 = 2e9;

type Polygon = SmallVec<[DVec3; 8]>;

/// A square of the grid of voxels, with the triangles that meet it or its margin.
pub(super) struct Plot {
    pub corner: I64Vec2,
    pub side: i64,
    pub triangles: Vec<u32>,
}

/// Returns the place of a corner of the grid.
pub(super) fn on_grid(corner: I64Vec2, cell: f64) -> DVec2 {
    (corner.as_dvec2() + OFFSET) * cell
}

/// Returns the part of a triangle that lies over a box.
pub(super) fn clip(corners: [Vec3; 3], [min, max]: [DVec2; 2]) -> Polygon {
    let mut polygon: Polygon = corners.into_iter().map(Vec3::as_dvec3).collect();
    for (axis, line, inward) in [(0, min.x, 1.0), (0, max.x, -1.0), (1, min.y, 1.0), (1, max.y, -1.0)] {
        let is_inside = |point: &DVec3| (point[axis] - line) * inward >= 0.0;
        if polygon.iter().all(is_inside) {
            continue;
        }
        let whole = std::mem::take(&mut polygon);
        for (from, to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
            polygon.extend(is_inside(from).then_some(*from));
            if is_inside(from) != is_inside(to) {
                let mut crossing = from.lerp(*to, (line - from[axis]) / (to[axis] - from[axis]));
                crossing[axis] = line;
                polygon.push(crossing);
            }
        }
    }
    polygon
}

fn fan(polygon: &[DVec3]) -> impl Iterator<Item = [DVec3; 3]> {
    (2..polygon.len()).map(|last| [polygon[0], polygon[last - 1], polygon[last]])
}

fn area([a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).truncate().perp_dot((c - a).truncate()).abs() / 2.0
}

/// Rounding could turn a triangle over if it is thinner than this.
fn is_sliver(corners @ [a, b, c]: [DVec3; 3]) -> bool {
    let longest = [b - a, c - b, a - c].map(|side| side.truncate().length()).into_iter().fold(0.0, f64::max);
    2.0 * area(corners) <= longest * rounding(a) / 3.0
}

/// The part of a triangle that is in a square.
struct Fragment {
    triangle: u32,
    low: f64,
    high: f64,
    area: f64,
}

pub(super) struct Survey<'a> {
    pub corners: &'a [[Vec3; 3]],
    pub is_walkable: &'a [bool],
    pub cell: f64,
    pub headroom: f64,
    /// These two are what it has found.
    pub open_floor: Vec<[Vec3; 3]>,
    pub plots: Vec<Plot>,
    /// These count the plots' columns, and the voxels that their triangles cover.
    pub sizes: [f64; 2],
}

impl Survey<'_> {
    /// Covers the box from `min` to `max`. Returns `None` if that needs too many voxels.
    pub fn cover(&mut self, min: DVec2, max: DVec2) -> Option<()> {
        let [low, high] = [min, max].map(|corner| (corner / self.cell).floor().as_i64vec2());
        let corner = (low - MARGIN).div_euclid(I64Vec2::splat(SIDE)) * SIDE;
        let side = (((high + MARGIN - corner).max_element() + 1).max(SIDE) as u64).next_power_of_two() as i64;
        self.divide(Plot { corner, side, triangles: (0..self.corners.len() as u32).collect() })
    }

    fn bounds(&self, plot: &Plot, margin: i64) -> [DVec2; 2] {
        [plot.corner - margin, plot.corner + plot.side + margin].map(|corner| on_grid(corner, self.cell))
    }

    /// Drops the triangles that are not in the plot, and returns the parts of the rest.
    fn fragments(&self, plot: &mut Plot) -> Vec<Fragment> {
        let bounds @ [min, max] = self.bounds(plot, MARGIN);
        let fragment = |&triangle: &u32| {
            let corners @ [a, b, c] = self.corners[triangle as usize];
            let (least, most) =
                (a.min(b).min(c).truncate().as_dvec2(), a.max(b).max(c).truncate().as_dvec2());
            let polygon = (least.cmple(max).all() && min.cmple(most).all()).then(|| clip(corners, bounds))?;
            let heights = polygon.iter().map(|point| (point.z, point.z));
            let (low, high) = heights.reduce(|(low, high), (z, _)| (low.min(z), high.max(z)))?;
            Some(Fragment { triangle, low, high, area: fan(&polygon).map(area).sum() })
        };
        let fragments: Vec<_> = plot.triangles.iter().filter_map(fragment).collect();
        plot.triangles = fragments.iter().map(|it| it.triangle).collect();
        fragments
    }

    /// If the plot is nothing but whole floors, returns the triangles of those that have headroom.
    fn floors(&self, plot: &Plot, fragments: &mut [Fragment]) -> Option<Vec<u32>> {
        let columns = ((plot.side + 2 * MARGIN) as f64).powi(2);
        if fragments.len() as f64 > columns / FINEST
            || fragments.iter().any(|it| !self.is_walkable[it.triangle as usize])
        {
            return None;
        }
        fragments.sort_by(|a, b| b.high.total_cmp(&a.high));
        let (mut kept, mut rest, mut ceiling) = (Vec::new(), &*fragments, [f64::INFINITY; 2]);
        while let [top, ..] = rest {
            let mut low = top.low;
            let is_of_this_floor = |it: &&Fragment| {
                let is_joined = it.high >= low - 1e-6;
                low = if is_joined { low.min(it.low) } else { low };
                is_joined
            };
            let floor;
            (floor, rest) = rest.split_at(rest.iter().take_while(is_of_this_floor).count());
            // A hole of a hundredth of a voxel is only rounding.
            let is_whole = (floor.iter().map(|it| it.area).sum::<f64>() / (self.cell * self.cell) - columns)
                .abs()
                < 0.01;
            let has_headroom = ceiling[0] - top.high >= self.headroom;
            if !is_whole || (!has_headroom && ceiling[1] - low > self.headroom - 2.0 * self.cell) {
                return None;
            }
            kept.extend(floor.iter().map(|it| it.triangle).filter(|_| has_headroom));
            ceiling = [low, top.high];
        }
        Some(kept)
    }

    fn quarters(plot: &Plot) -> [Plot; 4] {
        let side = plot.side / 2;
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|place| Plot {
            corner: plot.corner + I64Vec2::from(place) * side,
            side,
            triangles: plot.triangles.clone(),
        })
    }

    fn divide(&mut self, mut plot: Plot) -> Option<()> {
        let mut fragments = self.fragments(&mut plot);
        if let Some(floors) = self.floors(&plot, &mut fragments) {
            let bounds = self.bounds(&plot, 0);
            for polygon in floors.into_iter().map(|triangle| clip(self.corners[triangle as usize], bounds)) {
                let triangles = fan(&polygon).filter(|&corners| !is_sliver(corners));
                self.open_floor.extend(triangles.map(|corners| corners.map(|corner| corner.as_vec3())));
            }
            return Some(());
        }
        let covered = fragments.iter().map(|it| it.area).sum::<f64>() / (self.cell * self.cell);
        drop(fragments);
        let is_open = |mut quarter: Plot| {
            let mut fragments = self.fragments(&mut quarter);
            usize::from(self.floors(&quarter, &mut fragments).is_some())
        };
        if plot.side > SIDE
            || (plot.side == SIDE && Self::quarters(&plot).map(is_open).iter().sum::<usize>() >= 2)
        {
            return Self::quarters(&plot).into_iter().try_for_each(|quarter| self.divide(quarter));
        }
        if plot.triangles.iter().any(|&triangle| self.is_walkable[triangle as usize]) {
            self.sizes = [self.sizes[0] + (plot.side * plot.side) as f64, self.sizes[1] + covered];
            self.plots.push(plot);
        }
        (self.sizes[0] <= MOST_COLUMNS && self.sizes[1] <= MOST_COVERED).then_some(())
    }
}
