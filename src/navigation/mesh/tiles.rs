//! The quadtree of tiles for one radius class. It is a cache: a tile is built when it is first needed, and
//! forgotten when something near it changes.

use glam::{DVec2, DVec3};

use super::square::{Area, Square};
use super::strait::RadiusClass;
use super::strokes::{Meshing, parts_in};
use super::tile::Tile;
use super::tile_slots::{CellId, TileSlot, TileSlots};
use crate::space::{Piece, Terrain};

/// A square is split if it has more pieces than this, in it or near it.
const MOST_PIECES: usize = 96;
/// These are the sides of the smallest square, and of the largest that has any corner in it, in the class's radii. The
/// second keeps the rounding of corners small.
const SIZES: (f64, f64) = (4.0, 256.0);
/// A whole mesh is built this many tiles at a time, which is about a tenth of a second's work.
const TILES_AT_A_TIME: usize = 512;

#[derive(Debug, Default)]
enum Branch {
    #[default]
    Unknown,
    Split(Box<[Branch; 4]>),
    Leaf(u32),
}

#[derive(Debug)]
pub(in crate::navigation) struct Tiles {
    pub meshing: Meshing,
    root: Branch,
    slots: TileSlots,
}

/// These tiles are out of the tree, and keep their slots.
#[derive(Default)]
pub(in crate::navigation) struct SetAside(Vec<u32>);

fn is_split(square: Square, meshing: Meshing, terrain: &Terrain) -> bool {
    let radius_class = meshing.radius_class;
    if square.size <= SIZES.0 * radius_class.radius {
        return false;
    }
    let area = square.padded(radius_class.influence());
    let borders = terrain.regions.outlines.fixed().within(area.min, area.max).map(|part| part.piece);
    let pieces = parts_in(terrain, area, meshing)
        .map(|part| part.piece)
        .chain(borders.filter(|&it| area.is_crossed_by(it)));
    let has_corner = |piece| match piece {
        Piece::Edge { from, to } => area.distance(from).min(area.distance(to)) == 0.0,
        _ => true,
    };
    let is_large = square.size > SIZES.1 * radius_class.radius;
    pieces.enumerate().any(|(earlier, piece)| earlier == MOST_PIECES || (is_large && has_corner(piece)))
}

fn each_leaf(node: Branch, visit: &mut impl FnMut(u32)) {
    match node {
        Branch::Unknown => {}
        Branch::Split(quarters) => quarters.into_iter().for_each(|quarter| each_leaf(quarter, visit)),
        Branch::Leaf(index) => visit(index),
    }
}

/// Takes out the tiles that meet `area`, and joins the quarters there that need no longer be apart.
fn prune(
    node: &mut Branch,
    square: Square,
    area: Area,
    stays_split: &impl Fn(Square) -> bool,
    taken: &mut Vec<u32>,
) {
    if !square.padded(0.0).meets(area) {
        return;
    }
    if let Branch::Split(quarters) = node {
        for (number, quarter) in quarters.iter_mut().enumerate() {
            prune(quarter, square.quarter(number), area, stays_split, taken);
        }
        // A square has all the pieces that any of its quarters has.
        if quarters.iter().any(|quarter| matches!(quarter, Branch::Split(_))) || stays_split(square) {
            return;
        }
    }
    each_leaf(std::mem::take(node), &mut |index| taken.push(index));
}

/// Builds on two threads where it can. The tiles come back in order.
fn build_together(squares: &[Square], meshing: Meshing, terrain: &Terrain) -> Vec<Tile> {
    let build =
        |squares: &[Square]| squares.iter().map(|&it| Tile::build(it, meshing, terrain)).collect::<Vec<_>>();
    if squares.len() < TILES_AT_A_TIME {
        return build(squares);
    }
    let (first, second) = squares.split_at(squares.len() / 2);
    std::thread::scope(|scope| {
        let helper = std::thread::Builder::new().spawn_scoped(scope, || build(second));
        let mut tiles = build(first);
        tiles.extend(helper.ok().and_then(|helper| helper.join().ok()).unwrap_or_else(|| build(second)));
        tiles
    })
}

impl Tiles {
    pub fn new(radius_class: RadiusClass) -> Self {
        let meshing = Meshing { radius_class, has_moving_obstacles: false };
        Self { meshing, root: Branch::Unknown, slots: TileSlots::default() }
    }

    /// Forgets what a change to the terrain in `area` affects. Only a removal can make a square whole again.
    pub fn forget(&mut self, area: Area, is_removal: bool, terrain: &Terrain) {
        for index in self.take_out(area, is_removal, terrain) {
            self.slots.release(index);
        }
    }

    /// Takes out the tiles near `areas`, so that the mesh can have more obstacles there for a while.
    pub fn set_aside(&mut self, areas: &[Area], terrain: &Terrain) -> SetAside {
        let tiles: Vec<_> = areas.iter().flat_map(|&area| self.take_out(area, false, terrain)).collect();
        tiles.iter().for_each(|&index| self.slots.detach(index));
        SetAside(tiles)
    }

    /// Undoes [`set_aside`](Self::set_aside), once the terrain is as it was. A paused search can then go on, since its
    /// cells have their old ids.
    pub fn put_back(&mut self, SetAside(tiles): SetAside, areas: &[Area], terrain: &Terrain) {
        areas.iter().for_each(|&area| self.forget(area, true, terrain));
        tiles.into_iter().for_each(|index| self.plant(index));
    }

    fn take_out(&mut self, area: Area, is_removal: bool, terrain: &Terrain) -> Vec<u32> {
        let (mut taken, meshing) = (Vec::new(), self.meshing);
        let stays_split = |square| !is_removal || is_split(square, meshing, terrain);
        prune(
            &mut self.root,
            Square::ROOT,
            area.padded(meshing.radius_class.influence()),
            &stays_split,
            &mut taken,
        );
        taken
    }

    /// Puts a slot's tile in the tree, where there is none.
    fn plant(&mut self, index: u32) {
        let wanted = self.slot(index).tile.square;
        let (mut node, mut square) = (&mut self.root, Square::ROOT);
        while square.size > wanted.size {
            if !matches!(node, Branch::Split(_)) {
                *node = Branch::Split(Box::default());
            }
            let Branch::Split(quarters) = node else { return };
            let number = square.quarter_at(wanted.middle());
            (node, square) = (&mut quarters[number], square.quarter(number));
        }
        *node = Branch::Leaf(index);
    }

    /// Returns the tile that `point` is in. `None` if that is smaller than `least`.
    pub fn tile_of_size(&mut self, point: DVec2, least: f64, terrain: &Terrain) -> Option<u32> {
        let (mut node, mut square) = (&mut self.root, Square::ROOT);
        while square.size >= least {
            match node {
                Branch::Leaf(index) => return Some(*index),
                Branch::Split(quarters) => {
                    let number = square.quarter_at(point);
                    (node, square) = (&mut quarters[number], square.quarter(number));
                }
                Branch::Unknown if is_split(square, self.meshing, terrain) => {
                    *node = Branch::Split(Box::default())
                }
                Branch::Unknown => {
                    *node = Branch::Leaf(self.slots.add(Tile::build(square, self.meshing, terrain)))
                }
            }
        }
        None
    }

    /// Builds and joins every tile that meets `area`. It tells `progress` the tiles that are done, and how many there are.
    pub fn build_all(&mut self, area: Area, terrain: &Terrain, progress: &dyn Fn(usize, usize)) {
        let (mut waiting, mut missing) = (vec![(&mut self.root, Square::ROOT)], Vec::new());
        while let Some((node, square)) = waiting.pop() {
            if !square.padded(0.0).meets(area) {
                continue;
            }
            if matches!(node, Branch::Unknown) && is_split(square, self.meshing, terrain) {
                *node = Branch::Split(Box::default());
            }
            match node {
                Branch::Unknown => missing.push(square),
                Branch::Split(quarters) => waiting
                    .extend(quarters.iter_mut().enumerate().map(|(number, it)| (it, square.quarter(number)))),
                Branch::Leaf(_) => {}
            }
        }
        let mut built = Vec::with_capacity(missing.len());
        self.slots.all.reserve(missing.len());
        for squares in missing.chunks(TILES_AT_A_TIME) {
            progress(built.len(), missing.len());
            for tile in build_together(squares, self.meshing, terrain) {
                let index = self.slots.add(tile);
                self.plant(index);
                built.push(index);
            }
        }
        built.into_iter().for_each(|index| self.find_doors(index, terrain));
        progress(missing.len(), missing.len());
    }

    #[inline]
    pub fn slot(&self, tile: u32) -> &TileSlot {
        &self.slots.all[tile as usize]
    }

    #[inline]
    pub fn slot_mut(&mut self, tile: u32) -> &mut TileSlot {
        &mut self.slots.all[tile as usize]
    }

    pub fn cell_at(&mut self, point: DVec3, terrain: &Terrain) -> Option<CellId> {
        let tile = self.tile_of_size(point.truncate(), 0.0, terrain)?;
        Some(CellId { tile, cell: self.slot(tile).tile.cell_at(point, terrain)? })
    }
}
