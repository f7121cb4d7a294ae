//! The mesh as one kind of body finds it: which sides it may cross, and at what cost.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::mesh::tile::{Beyond, Cell, Gated, OPEN, Side, Tile, TileCorner};
use super::mesh::tile_slots::{CellId, Crossing};
use super::mesh::tiles::Tiles;
use super::meshed_blocks::MeshedBlocks;
use super::patch::Patch;
use super::profile::Profile;
use crate::space::{FORBIDDEN, GroundAccess, LinkEnd, LinkId, Terrain};

/// Finding where a body can stand is this much work. One unit is about what a search does in one cell.
const SPOT_WORK: usize = 16;
/// A wall within this many radii of a point on a portal may push a route off that point.
const CRAMPED_RADII: f64 = 4.0;
/// A link's end is moved up to 4 radii off a wall, so a tile looks this many radii past its edge for them.
const LINK_REACH_RADII: f64 = 4.1;

/// The line between two cells, as it lies to a body that crosses it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    pub left: DVec2,
    pub right: DVec2,
    /// The left comes first, and then the right.
    pub berths: [f32; 2],
}

impl Portal {
    /// Returns the part that is close to `point`, which is on it. An end that a wall stands at keeps its room.
    pub fn near(&self, point: DVec2, radius: f64) -> Self {
        let ends = [(self.left, self.berths[0]), (self.right, self.berths[1])];
        let is_cramped = |&(end, berth): &(DVec2, f32)| {
            berth != OPEN && end.distance(point) < CRAMPED_RADII * radius + f64::from(berth)
        };
        if ends.iter().any(is_cramped) {
            return *self;
        }
        let [left, right] = ends.map(|(end, _)| point.move_towards(end, radius));
        Self { left, right, berths: [OPEN; 2] }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub to: CellId,
    /// The side of that cell which it comes in by.
    pub facing: u8,
    pub portal: Portal,
    pub threshold: Threshold,
}

/// Names one way into a cell.
#[derive(Clone, Copy, Debug)]
pub(super) enum Threshold {
    /// It comes in by this side, from the cell's own tile.
    Within(CellId, u8),
    /// It comes from the first cell into the second, which is in another tile.
    Across([CellId; 2]),
}

/// The links that have an end in each tile that has been looked at.
pub(super) type Jumps = FxHashMap<u32, Arc<[Jump]>>;

/// A place where a body can stand, and its cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub point: DVec3,
    pub cell: CellId,
}

/// A link, from one of its ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Jump {
    pub link: LinkId,
    pub end: usize,
    pub near: Spot,
    pub far: Spot,
    pub cost: f64,
}

pub(super) struct RouteFilter<'a> {
    pub terrain: &'a Terrain,
    pub tiles: &'a mut Tiles,
    pub patch: &'a mut Patch,
    pub profile: &'a Profile,
    pub access: GroundAccess<'a>,
    pub jumps: &'a mut Jumps,
    /// This is `None` if meshing is not charged for.
    pub meshed: Option<&'a mut MeshedBlocks>,
    /// This is the work done so far. It counts only what does not depend on the cache.
    pub work: usize,
}

impl RouteFilter<'_> {
    /// Charges for meshing a tile that a search has come to, unless that counts as done.
    #[inline]
    pub fn come_to(&mut self, tile: u32) {
        if let Some(meshed) = &mut self.meshed {
            self.work +=
                meshed.charge(&self.tiles.slot(tile).tile, self.tiles.meshing.radius_class, self.terrain);
        }
    }

    #[inline]
    pub fn tile(&self, tile: u32) -> &Tile {
        &self.tiles.slot(tile).tile
    }

    #[inline]
    pub fn cell(&self, id: CellId) -> &Cell {
        &self.tile(id.tile).cells[id.cell as usize]
    }

    /// Returns the nearest place to `point` where the body can stand.
    pub fn spot(&mut self, point: DVec3) -> Option<Spot> {
        self.work += SPOT_WORK;
        let point = self.patch.standing_place(self.terrain, point, self.profile.radius, self.access)?;
        let cell = self.tiles.cell_at(point, self.terrain)?;
        self.come_to(cell.tile);
        self.cost(cell).is_finite().then_some(Spot { point, cell })
    }

    #[inline]
    pub fn is_too_narrow(&self, width: f64) -> bool {
        width < 2.0 * self.profile.radius * (1.0 + 1e-5)
    }

    pub fn is_barred_by(&self, tile: &Tile, barrier: &Gated) -> bool {
        let is_open = |&gate| self.terrain.lets_through(gate, self.access);
        let is_forbidden = |region: u16| self.cost_of_region(&tile.regions[region as usize]).is_infinite();
        self.is_too_narrow(barrier.width)
            && !barrier.gates.iter().flatten().any(is_open)
            && barrier.beside.is_none_or(is_forbidden)
    }

    #[inline]
    pub fn may_cross(&self, tile: &Tile, side: &Side) -> bool {
        !self.is_too_narrow(side.width.into()) && (side.gated.is_empty() || !self.is_shut(tile, side))
    }

    #[cold]
    fn is_shut(&self, tile: &Tile, side: &Side) -> bool {
        side.gated.clone().any(|index| self.is_barred_by(tile, &tile.gated[index as usize]))
    }

    pub fn cost_of_region(&self, (name, usual): &(Arc<str>, f32)) -> f64 {
        let cost = self.access.cost(name, *usual);
        if self.profile.escapes.as_ref() == Some(name) { cost.min(FORBIDDEN) } else { cost }
    }

    /// Returns the cost of a metre in the cell. Infinite if it is forbidden.
    #[inline]
    pub fn cost(&self, id: CellId) -> f64 {
        self.cell(id)
            .region
            .map_or(1.0, |region| self.cost_of_region(&self.tile(id.tile).regions[region as usize]))
    }

    /// Returns the threshold on one side of a cell, unless that is on its tile's border.
    #[inline]
    pub fn way_out(&self, from: CellId, side: u8) -> Option<Threshold> {
        let Beyond::Cell(cell, facing) = self.cell(from).sides[usize::from(side)].beyond else { return None };
        Some(Threshold::Within(CellId { cell, ..from }, facing))
    }

    /// Adds the ways out of a cell through one of its sides.
    #[inline(always)]
    pub fn add_exits(&mut self, from: CellId, side: usize, exits: &mut Vec<Exit>) {
        let (tile, cell) = (self.tile(from.tile), self.cell(from));
        if !self.may_cross(tile, &cell.sides[side]) {
            return;
        }
        let [right, left] = tile.side_corners(cell, side);
        let portal = Portal { left: left.point, right: right.point, berths: [left.berth, right.berth] };
        match cell.sides[side].beyond {
            Beyond::Nothing => {}
            Beyond::Cell(cell, facing) => {
                let to = CellId { cell, ..from };
                self.offer(Exit { to, facing, portal, threshold: Threshold::Within(to, facing) }, exits)
            }
            Beyond::Border(number) => self.add_border_exits(from, number, [left, right], exits),
        }
    }

    /// `own` are the left and right ends of the side with this `number` on the tile's border.
    fn add_border_exits(&mut self, from: CellId, number: u32, own: [TileCorner; 2], exits: &mut Vec<Exit>) {
        for index in self.tiles.crossings(from.tile, number, self.terrain) {
            let Crossing { to, facing, ends: [right, left] } =
                self.tiles.slot(from.tile).crossings[index as usize];
            let theirs = self.tile(to.tile).side_corners(self.cell(to), facing.into());
            let berth = |end: DVec2, corners: [TileCorner; 2]| {
                corners.iter().filter(|corner| corner.point == end).map(|it| it.berth).fold(OPEN, f32::max)
            };
            let berths = [berth(left, [own[0], theirs[0]]), berth(right, [own[1], theirs[1]])];
            let threshold = Threshold::Across([from, to]);
            self.offer(Exit { to, facing, portal: Portal { left, right, berths }, threshold }, exits);
        }
    }

    #[inline(always)]
    fn offer(&self, exit: Exit, exits: &mut Vec<Exit>) {
        let facing = &self.cell(exit.to).sides[usize::from(exit.facing)];
        if facing.beyond != Beyond::Nothing
            && self.may_cross(self.tile(exit.to.tile), facing)
            && self.cost(exit.to).is_finite()
        {
            exits.push(exit);
        }
    }

    /// Returns whether the body may take a link away from its near end, or else, `backwards`, to it.
    pub fn may_take(&self, jump: &Jump, backwards: bool) -> bool {
        self.terrain.links.all()[&jump.link].carries(self.access, jump.end ^ usize::from(backwards))
    }

    /// Returns the links that have an end in a tile, and room for the body at both.
    #[inline]
    pub fn jumps(&mut self, tile: u32) -> Option<Arc<[Jump]>> {
        if self.terrain.links.is_empty() { None } else { self.find_jumps(tile) }
    }

    fn find_jumps(&mut self, tile: u32) -> Option<Arc<[Jump]>> {
        if !self.jumps.contains_key(&tile) {
            let area = self.tile(tile).square.padded(LINK_REACH_RADII * self.profile.radius);
            let ends = self.terrain.links.ends_within(area.min, area.max);
            let jumps =
                ends.into_iter().filter_map(|end| self.jump(end)).filter(|it| it.near.cell.tile == tile);
            let jumps = jumps.collect();
            self.jumps.insert(tile, jumps);
        }
        self.jumps.get(&tile).cloned()
    }

    fn jump(&mut self, (id, end): LinkEnd) -> Option<Jump> {
        let (terrain, link) = (self.terrain, &self.terrain.links.all()[&id]);
        let [near, far] = [end, 1 - end].map(|end| self.spot(terrain.settle(link.ends[end])?.as_dvec3()));
        // Even a teleport costs a little, so that none is taken for nothing.
        let cost = (f64::from(link.seconds) * self.profile.speed).max(self.profile.radius);
        Some(Jump { link: id, end, near: near?, far: far?, cost })
    }
}
