//! The mesh as one kind of body finds it: which sides it may cross, and at what cost.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::mesh::tile::{Beyond, Cell, Gated, OPEN, Side, Tile};
use super::mesh::tiles::{CellId, Crossing, Threshold, Tiles};
use super::patch::Patch;
use crate::space::{FORBIDDEN, GroundAccess, LinkEnd, LinkId, Terrain};

/// A wall within this many radii of a point on a portal may push a route off that point.
const CRAMPED_RADII: f64 = 4.0;
/// A link's end is moved up to 4 radii off a wall, so a tile looks this many radii past its edge for them.
const LINK_REACH_RADII: f64 = 4.1;

/// All that decides which way a body goes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Profile<'a> {
    pub radius: f64,
    /// A link's time is turned into a cost by this speed, in metres a second.
    pub speed: f64,
    pub access: GroundAccess<'a>,
    /// A forbidden region that it is in, and so must be let out of.
    pub escapes: Option<Arc<str>>,
}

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

pub(super) struct RouteFilter<'a, 'p> {
    pub terrain: &'a Terrain,
    pub tiles: &'a mut Tiles,
    pub patch: &'a mut Patch,
    pub profile: Profile<'p>,
    /// This is the work done so far. It counts only what does not depend on the cache.
    pub work: usize,
    /// The key is a tile.
    jumps: FxHashMap<u32, Arc<[Jump]>>,
}

impl<'a, 'p> RouteFilter<'a, 'p> {
    pub fn new(
        terrain: &'a Terrain,
        tiles: &'a mut Tiles,
        patch: &'a mut Patch,
        profile: Profile<'p>,
    ) -> Self {
        Self { terrain, tiles, patch, profile, work: 0, jumps: FxHashMap::default() }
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
        self.work += 8;
        let point =
            self.patch.standing_place(self.terrain, point, self.profile.radius, self.profile.access)?;
        let cell = self.tiles.cell_at(point, self.terrain)?;
        self.cost(cell).is_finite().then_some(Spot { point, cell })
    }

    #[inline]
    pub fn is_too_narrow(&self, width: f64) -> bool {
        width < 2.0 * self.profile.radius * (1.0 + 1e-5)
    }

    pub fn is_barred_by(&self, tile: &Tile, barrier: &Gated) -> bool {
        let is_open = |&gate| self.terrain.lets_through(gate, self.profile.access);
        let is_forbidden = |region: u32| self.cost_of_region(&tile.regions[region as usize]).is_infinite();
        self.is_too_narrow(barrier.width)
            && !barrier.gates.iter().flatten().any(is_open)
            && barrier.beside.is_none_or(is_forbidden)
    }

    #[inline]
    pub fn may_cross(&self, tile: &Tile, side: &Side) -> bool {
        !self.is_too_narrow(side.width) && (side.gated.is_empty() || !self.is_shut(tile, side))
    }

    #[cold]
    fn is_shut(&self, tile: &Tile, side: &Side) -> bool {
        side.gated.clone().any(|index| self.is_barred_by(tile, &tile.gated[index as usize]))
    }

    pub fn cost_of_region(&self, (name, usual): &(Arc<str>, f32)) -> f64 {
        let cost = self.profile.access.cost(name, *usual);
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
        Some(Threshold::within(from.tile, cell, facing))
    }

    /// Adds the ways out of a cell through one of its sides.
    #[inline(always)]
    pub fn add_exits(&mut self, from: CellId, side: usize, exits: &mut Vec<Exit>) {
        let (tile, cell) = (self.tile(from.tile), self.cell(from));
        if !self.may_cross(tile, &cell.sides[side]) {
            return;
        }
        let [right, left] = cell.ends(side);
        let portal = Portal { left, right, berths: [cell.berths[(side + 1) % 3], cell.berths[side]] };
        match cell.sides[side].beyond {
            Beyond::Nothing => {}
            Beyond::Cell(cell, facing) => {
                let threshold = Threshold::within(from.tile, cell, facing);
                self.offer(Exit { to: CellId { cell, ..from }, facing, portal, threshold }, exits)
            }
            Beyond::Border(number) => self.add_border_exits(from.tile, number, portal, exits),
        }
    }

    /// `whole` is the side with this `number` on the tile's border.
    fn add_border_exits(&mut self, tile: u32, number: u32, whole: Portal, exits: &mut Vec<Exit>) {
        for index in self.tiles.crossings(tile, number, self.terrain) {
            let Crossing { to, facing, ends: [right, left], threshold } =
                self.tiles.slot(tile).crossings[index as usize];
            let other = self.cell(to);
            let berth = |end: DVec2, own: (DVec2, f32), corner: u8| {
                let berths = [own, (other.corners[usize::from(corner)], other.berths[usize::from(corner)])];
                berths.iter().filter(|(point, _)| *point == end).map(|it| it.1).fold(OPEN, f32::max)
            };
            let berths = [
                berth(left, (whole.left, whole.berths[0]), facing),
                berth(right, (whole.right, whole.berths[1]), (facing + 1) % 3),
            ];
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
        self.terrain.links.all()[&jump.link].carries(self.profile.access, jump.end ^ usize::from(backwards))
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
