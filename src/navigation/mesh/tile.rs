//! One square's mesh: triangles that no wall, strait or region's border crosses, once for each floor.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};
use smallvec::{SmallVec, smallvec};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::snapping::Snapped;
use super::square::{Area, Square};
use super::strait::gate_of;
use super::strokes::{Meaning, Meshing, TileOutlines, bulge_of_circle};
use crate::space::{ObstacleId, Piece, Terrain};

/// A tile's side has this many pixels. Products of two such lengths fit an `i64`.
const PIXELS: i64 = 1 << 26;
/// A side shorter than this many pixels was left by rounding, and leads nowhere.
const SPLINTER: i64 = 16;
/// The berth of a corner that is not part of anything.
pub(in crate::navigation) const OPEN: f32 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::navigation) enum Beyond {
    Nothing,
    /// A cell of this tile, and its side that faces this one.
    Cell(u32, u8),
    /// This is another tile. The number is this side's among the tile's `border`.
    Border(u32),
}

#[derive(Clone, Debug)]
pub(in crate::navigation) struct Side {
    pub beyond: Beyond,
    /// This is the width of the widest body that may cross it, whatever its tags.
    pub width: f32,
    /// This is a range of the tile's `gated`.
    pub gated: Range<u16>,
}

impl Side {
    fn is_open_to_all(&self) -> bool {
        self.beyond != Beyond::Nothing && self.width == f32::INFINITY && self.gated.is_empty()
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct TileCorner {
    pub point: DVec2,
    /// How much more than its own radius a body keeps from it, or [`OPEN`].
    pub berth: f32,
    /// On a circle's outline, the real circle is up to this many metres further out.
    pub bulge: f32,
}

// The largest map has some five million cells.
const _: () = assert!(size_of::<Cell>() <= 72);

/// A triangle on one floor.
#[derive(Clone, Debug)]
pub(in crate::navigation) struct Cell {
    /// These index the tile's `corners`, anticlockwise. Each side runs from the corner of its number to the next.
    pub corners: [u32; 3],
    pub sides: [Side; 3],
    /// This is the height of the cell's middle.
    pub height: f32,
    /// This is an index into the tile's `regions`.
    pub region: Option<u16>,
    /// Every body can get from any cell of a pocket to any other, without leaving it.
    pub pocket: u32,
}

/// A wall or a strait that bars only some bodies.
#[derive(Clone, Copy, Debug)]
pub(in crate::navigation) struct Gated {
    pub width: f64,
    pub gates: [Option<ObstacleId>; 2],
    /// It bars only a body to which this one of the tile's `regions` is forbidden.
    pub beside: Option<u16>,
}

#[derive(Debug)]
pub(in crate::navigation) struct Tile {
    pub square: Square,
    pub corners: Vec<TileCorner>,
    pub cells: Vec<Cell>,
    /// Each cell lies within these steps of the square, which are its least and greatest column, and then row.
    boxes: Vec<[u8; 4]>,
    pub gated: Vec<Gated>,
    /// These are each one's name and usual cost.
    pub regions: Vec<(Arc<str>, f32)>,
    /// The cell and the side of each side that lies on the square's border.
    pub border: Vec<(u32, u8)>,
    /// Each pocket has one of its cells here.
    pub pockets: Vec<u32>,
    /// How far rounding may have moved a corner along its border.
    pub rounding: f64,
}

struct Vertex {
    pixel: I64Vec2,
    index: usize,
}

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.pixel.x as f64, self.pixel.y as f64)
    }
}

type Mesh = ConstrainedDelaunayTriangulation<Vertex>;

impl Tile {
    /// Returns the corners at the two ends of a side.
    #[inline]
    pub fn side_corners(&self, cell: &Cell, side: usize) -> [TileCorner; 2] {
        [self.corners[cell.corners[side] as usize], self.corners[cell.corners[(side + 1) % 3] as usize]]
    }

    #[inline]
    pub fn ends(&self, cell: &Cell, side: usize) -> [DVec2; 2] {
        let [from, to] = self.side_corners(cell, side);
        [from.point, to.point]
    }

    pub fn middle(&self, cell: &Cell) -> DVec3 {
        let sum: DVec2 = cell.corners.iter().map(|&corner| self.corners[corner as usize].point).sum();
        (sum / 3.0).extend(cell.height.into())
    }

    /// Returns the height of a cell's floor at `point`.
    #[inline]
    pub fn height_at(&self, cell: &Cell, point: DVec2, terrain: &Terrain) -> Option<f64> {
        terrain.ground.as_ref().map_or(Some(0.0), |ground| ground.walk(self.middle(cell), point))
    }

    fn pixel(square: Square) -> f64 {
        square.size / PIXELS as f64
    }

    /// A square that is too crowded to mesh has no cells, as if it were solid.
    pub fn build(square: Square, meshing: Meshing, terrain: &Terrain) -> Self {
        let (corners, cells, boxes, gated, regions, border, pockets) = Default::default();
        let sketch = TileOutlines::of(square, meshing, Self::pixel(square), terrain);
        let rounding = if sketch.strokes.is_empty() { 0.0 } else { Self::pixel(square) };
        let mut tile = Self { square, corners, cells, boxes, gated, regions, border, pockets, rounding };
        let round = |point: DVec2| {
            let pixel = ((point - square.min()) / Self::pixel(square)).round().as_i64vec2();
            pixel.clamp(I64Vec2::ZERO, I64Vec2::splat(PIXELS))
        };
        let lines: Vec<_> = sketch.strokes.iter().map(|stroke| stroke.ends.map(round)).collect();
        let corners = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|corner| I64Vec2::from(corner) * PIXELS);
        let points = sketch.posts.iter().map(|&(post, _)| round(post)).chain(corners).collect();
        let Some(snapped) = Snapped::new(&lines, points) else { return tile };
        let Some(mesh) = triangulate(&snapped) else { return tile };

        let (mut berths, mut bulges) = (vec![OPEN; snapped.points.len()], vec![0f32; snapped.points.len()]);
        for (ends, line) in &snapped.pieces {
            let Meaning::Wall(part) = sketch.strokes[*line].meaning else { continue };
            ends.iter().for_each(|&end| berths[end] = 0.0);
            if let Piece::Ball { radius, .. } = part.piece {
                let bulge = bulge_of_circle(radius, meshing.radius_class) as f32;
                ends.iter().for_each(|&end| bulges[end] = bulges[end].max(bulge));
            }
        }
        for &(post, radius) in &sketch.posts {
            let berth = &mut berths[snapped.index_of(round(post))];
            *berth = berth.max(radius as f32);
        }
        let corner = |((pixel, berth), bulge): ((&I64Vec2, f32), f32)| TileCorner {
            point: square.min() + pixel.as_dvec2() * Self::pixel(square),
            berth,
            bulge,
        };
        tile.corners = snapped.points.iter().zip(berths).zip(bulges).map(corner).collect();
        let floors = tile.add_cells(&mesh, terrain);
        Joiner { tile: &mut tile, mesh: &mesh, floors, snapped: &snapped, sketch: &sketch, terrain }.join();
        tile.number_pockets();
        tile.boxes = tile.cells.iter().map(|cell| tile.box_of(cell)).collect();
        tile.cells.shrink_to_fit();
        tile.border.shrink_to_fit();
        tile
    }

    /// Returns the cells of each face, by its index. Their sides lead nowhere yet.
    fn add_cells(&mut self, mesh: &Mesh, terrain: &Terrain) -> Vec<Range<u32>> {
        let mut floors = vec![0..0; mesh.num_all_faces()];
        self.cells.reserve_exact(mesh.num_inner_faces());
        for face in mesh.inner_faces() {
            let corners = face.adjacent_edges().map(|edge| edge.from().data().index as u32);
            let sides = [(); 3].map(|()| Side { beyond: Beyond::Nothing, width: f32::INFINITY, gated: 0..0 });
            let cell = Cell { corners, sides, height: 0.0, region: None, pocket: u32::MAX };
            let (middle, first) = (self.middle(&cell).truncate(), self.cells.len() as u32);
            let heights =
                terrain.ground.as_ref().map_or_else(|| smallvec![0.0], |ground| ground.floors(middle));
            for height in heights {
                let region = self.region_at(middle.extend(height), terrain);
                self.cells.push(Cell { height: height as f32, region, ..cell.clone() });
            }
            floors[face.fix().index()] = first..self.cells.len() as u32;
        }
        floors
    }

    /// Returns which of 256 columns and rows of the square `point` is in.
    #[inline]
    fn steps_to(&self, point: DVec2) -> [u8; 2] {
        let steps = (point - self.square.min()) * (256.0 / self.square.size);
        [steps.x as u8, steps.y as u8]
    }

    fn box_of(&self, cell: &Cell) -> [u8; 4] {
        let around = Area::round(cell.corners.map(|corner| self.corners[corner as usize].point));
        // This is far more than rounding, so that a point on a cell's side is in its box.
        let Area { min, max } = around.padded(self.square.size / 1024.0);
        let ([left, bottom], [right, top]) = (self.steps_to(min), self.steps_to(max));
        [left, right, bottom, top]
    }

    fn number_pockets(&mut self) {
        let mut waiting = Vec::new();
        for first in 0..self.cells.len() {
            if self.cells[first].pocket != u32::MAX {
                continue;
            }
            self.cells[first].pocket = self.pockets.len() as u32;
            self.pockets.push(first as u32);
            waiting.push(first);
            while let Some(from) = waiting.pop() {
                let Cell { sides, region, pocket, .. } = self.cells[from].clone();
                for side in sides.iter().filter(|side| side.is_open_to_all()) {
                    let Beyond::Cell(to, facing) = side.beyond else { continue };
                    let other = &mut self.cells[to as usize];
                    if other.pocket == u32::MAX
                        && other.region == region
                        && other.sides[usize::from(facing)].is_open_to_all()
                    {
                        other.pocket = pocket;
                        waiting.push(to as usize);
                    }
                }
            }
        }
        self.pockets.shrink_to_fit();
    }

    /// Returns an index into `regions`, to which it adds a new kind.
    fn region_at(&mut self, point: DVec3, terrain: &Terrain) -> Option<u16> {
        let kind = terrain.regions.at(point).map(|region| (region.name.clone(), region.cost))?;
        let known = self.regions.iter().position(|known| *known == kind);
        let index = known.unwrap_or_else(|| {
            self.regions.push(kind);
            self.regions.len() - 1
        });
        index.try_into().ok()
    }

    /// Returns the cell that `point` is in, on its floor.
    pub fn cell_at(&self, point: DVec3, terrain: &Terrain) -> Option<u32> {
        let slack = 2.0 * Self::pixel(self.square) + 1e-14 * point.abs().max_element();
        let outside = |cell: &Cell| {
            let mut furthest = f64::MIN;
            for [from, to] in (0..3).map(|side| self.ends(cell, side)) {
                let across = (point.truncate() - from).perp_dot(to - from);
                if across > slack * 2.0 * self.square.size {
                    return None;
                }
                furthest = furthest.max(across / from.distance(to));
            }
            let is_on_floor =
                |height: f64| terrain.ground.as_ref().is_none_or(|it| (height - point.z).abs() <= it.band);
            (furthest <= slack && self.height_at(cell, point.truncate(), terrain).is_some_and(is_on_floor))
                .then_some(furthest)
        };
        let [x, y] = self.steps_to(point.truncate());
        let may_hold =
            |&[left, right, bottom, top]: &[u8; 4]| (left <= x) & (x <= right) & (bottom <= y) & (y <= top);
        let near = self.boxes.iter().zip(0..).filter(|(it, _)| may_hold(it));
        let holding = near.filter_map(|(_, index)| Some((outside(&self.cells[index as usize])?, index)));
        holding.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }
}

fn triangulate(snapped: &Snapped) -> Option<Mesh> {
    let mut mesh =
        Mesh::with_capacity(snapped.points.len(), 3 * snapped.points.len(), 2 * snapped.points.len());
    let insert = |(index, &pixel)| mesh.insert(Vertex { pixel, index }).ok();
    let handles: Vec<_> = snapped.points.iter().enumerate().map(insert).collect::<Option<_>>()?;
    for same in snapped.pieces.chunk_by(|a, b| a.0 == b.0) {
        let [from, to] = same[0].0.map(|end| handles[end]);
        mesh.try_add_constraint(from, to);
    }
    Some(mesh)
}

/// Works out what lies beyond each side.
struct Joiner<'a> {
    tile: &'a mut Tile,
    mesh: &'a Mesh,
    floors: Vec<Range<u32>>,
    snapped: &'a Snapped,
    sketch: &'a TileOutlines,
    terrain: &'a Terrain,
}

impl Joiner<'_> {
    fn join(mut self) {
        let height_of = |cell: &Cell, side| {
            let [from, to] = self.tile.ends(cell, side);
            self.tile.height_at(cell, from.midpoint(to), self.terrain)
        };
        let heights: Vec<_> =
            self.tile.cells.iter().map(|cell| [0, 1, 2].map(|side| height_of(cell, side))).collect();
        let band = self.terrain.ground.as_ref().map_or(0.0, |ground| ground.band);
        for face in self.mesh.inner_faces() {
            for (side, edge) in face.adjacent_edges().into_iter().enumerate() {
                let (from, to) = (edge.from(), edge.to());
                if (from.data().pixel - to.data().pixel).abs().max_element() < SPLINTER {
                    continue;
                }
                let lines: SmallVec<[_; 4]> =
                    self.snapped.lines_between(from.data().index, to.data().index).collect();
                let across = edge.rev().face().as_inner().map(|other| {
                    let side =
                        other.adjacent_edges().iter().position(|it| *it == edge.rev()).unwrap_or_default();
                    (self.floors[other.fix().index()].clone(), side)
                });
                for cell in self.floors[face.fix().index()].clone() {
                    let Some(height) = heights[cell as usize][side] else { continue };
                    let beyond = across.clone().map(|(mut others, facing)| {
                        let meets = |other: &u32| {
                            heights[*other as usize][facing].is_some_and(|it| (it - height).abs() <= band)
                        };
                        others.find(meets).map_or(Beyond::Nothing, |other| Beyond::Cell(other, facing as u8))
                    });
                    self.open(cell, side, height, &lines, beyond);
                }
            }
        }
    }

    /// Lets a side lead to `beyond`, or else out of the tile, for those that the `lines` on it allow.
    fn open(&mut self, cell: u32, side: usize, height: f64, lines: &[usize], beyond: Option<Beyond>) {
        let [from, to] = self.tile.ends(&self.tile.cells[cell as usize], side);
        let (middle, first) = (from.midpoint(to).extend(height), self.tile.gated.len());
        let mut width = f64::INFINITY;
        for &line in lines {
            let barrier = match self.sketch.strokes[line].meaning {
                Meaning::Wall(part) if self.terrain.is_on_floor(&part, middle) => {
                    Gated { width: 0.0, gates: [gate_of(&part, self.terrain), None], beside: None }
                }
                Meaning::Strait(strait) if (strait.heights.0..=strait.heights.1).contains(&height) => {
                    let beside =
                        strait.beside.and_then(|it| self.tile.region_at(it.extend(height), self.terrain));
                    if beside.is_none() && strait.beside.is_some() {
                        continue;
                    }
                    Gated { width: strait.width, gates: strait.gates, beside }
                }
                _ => continue,
            };
            if barrier.gates == [None; 2] && barrier.beside.is_none() {
                width = width.min(barrier.width)
            } else {
                self.tile.gated.push(barrier)
            }
        }
        // A side with more gates than can be counted stays shut.
        if let Ok(end) = u16::try_from(self.tile.gated.len())
            && width > 0.0
        {
            let beyond = beyond.unwrap_or_else(|| {
                self.tile.border.push((cell, side as u8));
                Beyond::Border(self.tile.border.len() as u32 - 1)
            });
            self.tile.cells[cell as usize].sides[side] =
                Side { beyond, width: width as f32, gated: first as u16..end };
        }
    }
}
