//! Changes to the ground, and which routes they matter to.

use glam::{DVec2, Vec3};

use super::mesh::square::Area;
use super::route::KeptRoute;
use crate::space::{Footprint, GROUND_REACH, Obstacle, Region, Terrain};

/// A change that is within a body's width and this many metres of its route may matter to it.
const NOTICE_MARGIN: f64 = 0.1;
/// An opening matters to a route that is not beside it only if it could save this share of the length.
const LEAST_SAVING: f64 = 0.05;
/// No more changes of one kind than this are kept apart. Each is tried against every route.
const MOST_APART: usize = 16;
/// No saved area is further out than this many metres. It is far past any world.
const FURTHEST: f64 = 1e14;

/// A change to the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Alteration {
    pub area: Area,
    /// It may have made a way costlier, and it may have made one cheaper.
    pub closes: bool,
    pub opens: bool,
    /// Links are no part of the mesh.
    pub changes_mesh: bool,
    /// The mesh may now have fewer pieces there.
    pub may_have_removed: bool,
}

impl Alteration {
    fn new(points: impl IntoIterator<Item = DVec2>, closes: bool, opens: bool) -> Self {
        Self { area: Area::round(points), closes, opens, changes_mesh: true, may_have_removed: opens }
    }

    pub fn obstacle(obstacle: &Obstacle, is_added: bool) -> Self {
        Self::solid(obstacle.footprint(), is_added)
    }

    pub fn solid(footprint: Footprint, is_added: bool) -> Self {
        Self::new(footprint, is_added, !is_added)
    }

    /// Describes a change that only the mesh need know of, such as one wall that has become two.
    pub fn of_mesh(footprint: Footprint) -> Self {
        Self { may_have_removed: true, ..Self::new(footprint, false, false) }
    }

    pub fn region(region: &Region) -> Self {
        Self::new(region.outline().footprint(), true, true)
    }

    /// Describes a change at one of a link's two ends.
    pub fn link(end: Vec3, is_added: bool) -> Self {
        let corners = [-1.0, 1.0].map(|way| end.truncate().as_dvec2() + way * GROUND_REACH);
        Self { changes_mesh: false, ..Self::new(corners, !is_added, is_added) }
    }

    fn kind(&self) -> [bool; 3] {
        [self.closes, self.opens, self.changes_mesh]
    }
}

/// The changes between two steps. Those that are alike and side by side are one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Alterations(pub Vec<Alteration>);

impl Alterations {
    pub(super) fn add(&mut self, new: Alteration) {
        let girth = |area: Area| (area.max - area.min).element_sum();
        let growth = |old: &Alteration| girth(old.area.with(new.area)) - girth(old.area);
        let is_full = self.0.iter().filter(|old| old.kind() == new.kind()).count() >= MOST_APART;
        let alike = self.0.iter_mut().filter(|old| old.kind() == new.kind());
        match alike.min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            Some(old) if is_full || old.area.meets(new.area) => old.area = old.area.with(new.area),
            _ => self.0.push(new),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether something new may overlap a body.
    pub fn may_cover(&self, position: Vec3, radius: f32) -> bool {
        let (point, reach) = (position.truncate().as_dvec2(), f64::from(radius) * 1.01 + 0.01);
        self.0.iter().any(|it| it.closes && it.changes_mesh && it.area.distance(point) <= reach)
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_sound = |Area { min, max }: Area| {
            min.cmple(max).all() && min.abs().max(max.abs()).max_element() <= FURTHEST
        };
        self.0.len() <= 8 * MOST_APART && self.0.iter().all(|it| is_sound(it.area))
    }
}

impl KeptRoute {
    /// Marks it stale if a change could matter to a body at `position`: if it closes something beside the way, or opens
    /// something that a shorter way could use.
    pub fn notice(&mut self, alterations: &Alterations, position: Vec3, radius: f32, terrain: &Terrain) {
        let flat = |point: Vec3| point.truncate().as_dvec2();
        // With regions or links, a way that costs less may be any length.
        let is_plain = terrain.regions.is_empty() && terrain.links.is_empty();
        for alteration in alterations.0.iter().filter(|it| it.closes || it.opens) {
            let area = alteration.area.padded(2.0 * f64::from(radius) + NOTICE_MARGIN);
            let is_beside = |from: Vec3, to: Vec3| area.clip([flat(from), flat(to)]).is_some();
            let is_in_sight = self.sighting.is_some_and(|seen| !is_plain || is_beside(position, seen.goal));
            let Some(next) = self.plan.ahead().first() else {
                self.is_stale |= alteration.opens;
                self.sighting = self.sighting.filter(|_| !is_in_sight);
                continue;
            };
            let points = [position].into_iter().chain(self.plan.ahead().iter().map(|corner| corner.point));
            let length = f64::from(next.left) + flat(position).distance(flat(next.point));
            let by_way_of_it = area.distance(flat(position)) + area.distance(flat(self.goal));
            let could_use =
                !is_plain || self.plan.says_no_way() || by_way_of_it < length * (1.0 - LEAST_SAVING);
            let matters = (alteration.opens && could_use)
                || points.clone().zip(points.skip(1)).any(|(from, to)| is_beside(from, to));
            self.is_stale |= matters;
            self.sighting = self.sighting.filter(|seen| !(matters || (seen.is_direct && is_in_sight)));
        }
    }
}
