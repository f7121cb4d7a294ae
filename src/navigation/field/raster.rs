//! Finds the triangle that a point is in, by a grid of squares that list the triangles which may meet them.

use glam::{UVec2, Vec2};

/// A triangle is listed in at most this many squares, on average. Long, thin ones make the grid coarser.
const MOST_SQUARES_EACH: usize = 16;
/// A square with more triangles than this is given up, because a look at them all would be slow.
const MOST_IN_SQUARE: usize = 96;
/// A point may be outside a side by this many square metres, over the side's length. Tiles meet only within rounding.
const SLACK: f32 = 1e-3;

/// Its corners go anticlockwise.
pub(super) type Triangle = [Vec2; 3];

/// The squares at its edge go on for ever.
#[derive(Debug, Default)]
pub(super) struct Raster {
    corner: Vec2,
    squares_a_metre: Vec2,
    /// It is this many squares along each side.
    side: u32,
    /// Each square's list ends here in `listed`, and begins where the one before it ends.
    ends: Vec<u32>,
    listed: Vec<u32>,
}

impl Raster {
    #[inline]
    fn square_at(&self, point: Vec2) -> UVec2 {
        ((point - self.corner) * self.squares_a_metre).as_uvec2().min(UVec2::splat(self.side - 1))
    }

    /// Most of the `triangles` lie between `min` and `max`.
    pub fn new(triangles: &[Triangle], [min, max]: [Vec2; 2]) -> Self {
        let mut raster = Self { corner: min, side: (triangles.len() as u32).isqrt() + 1, ..Self::default() };
        // These are the lowest and the highest square of each triangle.
        let spans = loop {
            raster.squares_a_metre = raster.side as f32 / (max - min).max(Vec2::ONE);
            let span =
                |&[a, b, c]: &Triangle| [a.min(b).min(c), a.max(b).max(c)].map(|it| raster.square_at(it));
            let spans: Vec<_> = triangles.iter().map(span).collect();
            let count: usize =
                spans.iter().map(|&[low, high]| (high - low + 1).element_product() as usize).sum();
            if count <= MOST_SQUARES_EACH * triangles.len() {
                raster.listed = vec![0; count];
                break spans;
            }
            raster.side /= 2;
        };
        let Self { side, ref mut ends, ref mut listed, .. } = raster;
        let rows = |[low, high]: [UVec2; 2]| {
            (low.y..high.y + 1).map(move |y| (y * side + low.x) as usize..(y * side + high.x + 1) as usize)
        };
        *ends = vec![0; (side * side) as usize];
        for row in spans.iter().flat_map(|&span| rows(span)) {
            ends[row].iter_mut().for_each(|count| *count += 1);
        }
        ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        for (&span, triangle) in spans.iter().zip(0..) {
            for row in rows(span) {
                for end in &mut ends[row] {
                    listed[*end as usize] = triangle;
                    *end += 1;
                }
            }
        }
        raster
    }

    /// Returns an index into the `triangles` that it was made for.
    #[inline]
    pub fn find(&self, triangles: &[Triangle], point: Vec2) -> Option<usize> {
        let square = self.square_at(point);
        let square = (square.y * self.side + square.x) as usize;
        let start = square.checked_sub(1).map_or(0, |before| self.ends[before]);
        let listed = &self.listed[start as usize..self.ends[square] as usize];
        let holds = |&index: &usize| {
            let [a, b, c] = triangles[index].map(|corner| corner - point);
            (a.perp_dot(b) >= -SLACK) & (b.perp_dot(c) >= -SLACK) & (c.perp_dot(a) >= -SLACK)
        };
        listed.iter().take(MOST_IN_SQUARE).map(|&index| index as usize).find(holds)
    }
}
