//! Every region, and what a line across them costs.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use smallvec::SmallVec;

use super::access::LEAST_COST;
use super::{Gap, GroundAccess, ObstacleId, Obstacles, Part, Region, RegionId, Space};

/// What a forbidden metre counts as where it must be compared, as for a body that is already there.
pub(crate) const FORBIDDEN: f64 = 1e4;
/// A body keeps its middle this many radii from forbidden ground, which covers the lag of its brakes.
pub(crate) const BORDER_BERTH: f32 = 0.25;
/// The ground behind a border is tried this many metres past it.
const PAST_BORDER: f64 = 1e-3;

#[derive(Debug, Default)]
pub(crate) struct Regions {
    by_id: BTreeMap<RegionId, Region>,
    /// Each as a polygon, under its own number.
    pub outlines: Obstacles,
    /// The bits of each one's cost, which sort as the costs do.
    costs: BTreeSet<(u32, RegionId)>,
}

impl Regions {
    pub fn insert(&mut self, id: RegionId, region: Region) {
        self.outlines.insert(ObstacleId(id.0), region.outline(), Default::default(), Space::Plane);
        self.costs.insert((region.cost.abs().to_bits(), id));
        self.by_id.insert(id, region);
    }

    pub fn remove(&mut self, id: RegionId) -> Option<Region> {
        let region = self.by_id.remove(&id)?;
        self.outlines.remove(ObstacleId(id.0), Space::Plane);
        self.costs.remove(&(region.cost.abs().to_bits(), id));
        Some(region)
    }

    pub fn all(&self) -> &BTreeMap<RegionId, Region> {
        &self.by_id
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn at(&self, point: DVec3) -> Option<&Region> {
        let region = |id: ObstacleId| &self.by_id[&RegionId(id.0)];
        let is_at_height = |&id: &ObstacleId| region(id).heights.is_none_or(|it| it.reaches(point.z, 0.0));
        self.outlines.polygons_at(point.truncate()).filter(is_at_height).max().map(region)
    }

    /// No metre anywhere costs `access` less.
    pub fn least_cost(&self, access: GroundAccess) -> f64 {
        let Some(&(usual, _)) = self.costs.first() else { return 1.0 };
        let own = access.behaviour_access.costs.iter().map(|&(_, cost)| cost);
        f64::from(own.fold(f32::from_bits(usual).min(1.0), f32::min)).max(LEAST_COST)
    }

    /// Returns what the straight line costs `access`, seen from above.
    pub fn cost_along(&self, from: DVec3, to: DVec3, access: GroundAccess) -> f64 {
        let length = from.truncate().distance(to.truncate());
        if self.is_empty() {
            return length;
        }
        let shares = self.stretches(from, to);
        let cost_of = |stretch: &[f64]| {
            let rate = self.cost_at(from.lerp(to, stretch[0].midpoint(stretch[1])), access);
            rate * (stretch[1] - stretch[0]) * length
        };
        shares.windows(2).map(cost_of).sum()
    }

    /// Returns the shares of a line at which it crosses a border, in order, with its two ends.
    fn stretches(&self, from: DVec3, to: DVec3) -> SmallVec<[f64; 8]> {
        let borders = self.outlines.along(from, to - from, 0.0);
        let mut shares: SmallVec<_> =
            borders.filter_map(|part| part.piece.crossing(from.truncate(), to.truncate())).collect();
        shares.extend([0.0, 1.0]);
        shares.sort_unstable_by(f64::total_cmp);
        shares
    }

    /// Returns the share of a line at which it first crosses a border, if it does.
    pub fn first_border(&self, from: DVec3, to: DVec3) -> Option<f64> {
        Some(self.stretches(from, to)[1]).filter(|&share| share < 1.0)
    }

    /// Returns the cost of one metre at `point`.
    fn cost_at(&self, point: DVec3, access: GroundAccess) -> f64 {
        self.at(point).map_or(1.0, |region| access.cost(&region.name, region.cost).min(FORBIDDEN))
    }

    pub fn forbids(&self, point: DVec3, access: GroundAccess) -> bool {
        !self.is_empty()
            && self.at(point).is_some_and(|region| access.cost(&region.name, region.cost).is_infinite())
    }

    /// Returns the stretches of a line that are on forbidden ground, as shares of it. One that the line begins in is left
    /// out, because a body may always leave.
    pub fn forbidden_stretches(
        &self,
        from: DVec3,
        to: DVec3,
        access: GroundAccess,
    ) -> SmallVec<[[f64; 2]; 2]> {
        if self.is_empty() {
            return SmallVec::new();
        }
        let shares = self.stretches(from, to);
        let is_forbidden =
            |&[begins, ends]: &[f64; 2]| self.forbids(from.lerp(to, begins.midpoint(ends)), access);
        shares.windows(2).map(|it| [it[0], it[1]]).skip_while(is_forbidden).filter(is_forbidden).collect()
    }

    /// Returns the gap to each border within `reach` of `point` that has forbidden ground behind it. A body that is
    /// already on forbidden ground has only the nearest way off it, with no gap. `parts` is room to work in.
    pub fn forbidden_borders(
        &self,
        point: DVec3,
        reach: f64,
        access: GroundAccess,
        parts: &mut Vec<Part>,
    ) -> SmallVec<[Gap; 4]> {
        parts.clear();
        self.outlines.within(point.truncate() - reach, point.truncate() + reach, parts);
        parts.sort_unstable_by_key(|part| part.key);
        if parts.is_empty() {
            return SmallVec::new();
        }
        let gaps =
            parts.iter().map(|part| part.piece.gap(point.with_z(0.0))).filter(|gap| gap.distance <= reach);
        let is_forbidden_beyond =
            |gap: &Gap| self.forbids(point - gap.normal * (gap.distance + PAST_BORDER), access);
        if !self.forbids(point, access) {
            return gaps.filter(is_forbidden_beyond).collect();
        }
        let way_off =
            gaps.filter(|gap| !is_forbidden_beyond(gap)).min_by(|a, b| a.distance.total_cmp(&b.distance));
        way_off.map(|gap| Gap { distance: 0.0, normal: -gap.normal }).into_iter().collect()
    }

    /// Returns whether to go straight from the first point to the last costs no more than by the middle one, even for a
    /// body that strays by `margin`.
    pub fn allow_cutting(&self, [from, by, to]: [DVec3; 3], margin: f64, access: GroundAccess) -> bool {
        if self.is_empty() {
            return true;
        }
        let round_it = (self.cost_along(from, by, access) + self.cost_along(by, to, access)) * 1.000001;
        let aside = (to - from).truncate().perp().normalize_or_zero().extend(0.0) * margin;
        [aside, -aside].into_iter().all(|aside| self.cost_along(from + aside, to + aside, access) <= round_it)
    }

    /// Returns a point that is on a border, moved by `room` to its cheaper side. The best way runs along the very
    /// border, but no body can keep to that.
    pub fn off_the_border(&self, point: DVec3, room: f64, access: GroundAccess) -> Option<DVec3> {
        if self.is_empty() {
            return None;
        }
        let ways = [(2.0, 1.0), (1.0, 2.0), (-1.0, 2.0), (-2.0, 1.0)].map(|(x, y)| DVec3::new(x, y, 0.0));
        let around = [ways, ways.map(|way| -way)]
            .map(|ways| ways.map(|way| (way, self.cost_at(point + way * room / 16.0, access))));
        let least = around.as_flattened().iter().map(|&(_, cost)| cost).fold(f64::INFINITY, f64::min);
        let costlier = around.as_flattened().iter().filter(|&&(_, cost)| cost > least);
        let away = -costlier.map(|&(way, _)| way).sum::<DVec3>().try_normalize()?;
        // The cheap ground may be narrow.
        let mut places = [1.0, 0.5, 0.25].into_iter().map(|share| point + away * share * room);
        places.find(|&place| self.cost_at(place, access) <= least)
    }
}
