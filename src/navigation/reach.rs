//! Says whether there is any way at all between one place and others.
//!
//! It floods from both ends in turn, so an answer costs no more than the smaller side. A walled-in body costs next to
//! nothing, however large the world.

use std::sync::Arc;

use glam::DVec3;

use super::flood::{Flood, Pocket, PocketSet};
use super::profile::Profile;
use super::route_filter::{RouteFilter, Spot};

/// A flood that ran out within this many tiles is quick to make again, and is not remembered.
const FEW_TILES: usize = 64;
/// Starting a flood is this much work.
const FLOOD_WORK: usize = 6;

/// A flood from here has run out. So nothing leaves what it covered, or else, backwards, enters that.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DeadEnd {
    pub profile: Profile,
    pub origin: DVec3,
    pub is_backwards: bool,
}

/// These dead ends come with the pockets that they cover.
pub(super) type DeadEnds = Vec<(Arc<DeadEnd>, Arc<PocketSet>)>;

pub(super) struct Reach {
    /// This is `None` once it has run out.
    flood: Option<Flood>,
    origin: Spot,
    /// It asks which places lead to the origin, and not which that leads to.
    is_backwards: bool,
    /// This spreads from the place that is being asked about.
    probe: Option<Flood>,
    /// These are known to be in reach, besides what the flood has seen, and known not to be.
    joined: Arc<PocketSet>,
    parted: PocketSet,
}

impl Reach {
    /// Its own flood goes towards `aim` first.
    pub fn new(filter: &mut RouteFilter, origin: Spot, aim: DVec3, is_backwards: bool) -> Self {
        filter.work += FLOOD_WORK;
        let flood = Some(Flood::new(filter, origin, aim.truncate(), is_backwards));
        Self {
            flood,
            origin,
            is_backwards,
            probe: None,
            joined: Arc::default(),
            parted: PocketSet::default(),
        }
    }

    /// Returns the answer for `place`, if it is known without any flooding.
    #[inline]
    pub fn known(&self, filter: &RouteFilter, dead_ends: &DeadEnds, place: Pocket) -> Option<bool> {
        let Some(flood) = &self.flood else { return Some(self.joined.contains(place)) };
        if flood.seen.contains(place) || self.joined.contains(place) {
            return Some(true);
        }
        let origin = filter.pocket_of(self.origin.cell);
        let parts_them = |(dead_end, pockets): &(Arc<DeadEnd>, Arc<PocketSet>)| {
            let (inside, outside) =
                if dead_end.is_backwards == self.is_backwards { (origin, place) } else { (place, origin) };
            pockets.contains(inside) && !pockets.contains(outside) && dead_end.profile == *filter.profile
        };
        (self.parted.contains(place) || dead_ends.iter().any(parts_them)).then_some(false)
    }

    /// Does a little more to find out about `place`. Ask about the same one until there is an answer.
    pub fn advance(
        &mut self,
        filter: &mut RouteFilter,
        dead_ends: &mut DeadEnds,
        place: Spot,
    ) -> Option<bool> {
        let pocket = filter.pocket_of(place.cell);
        let Some(mut probe) = self.probe.take() else {
            let known = self.known(filter, dead_ends, pocket);
            filter.work += if known.is_some() { 1 } else { FLOOD_WORK };
            let probe = || Flood::new(filter, place, self.origin.point.truncate(), !self.is_backwards);
            self.probe = known.is_none().then(probe);
            return known;
        };
        let flood = self.flood.as_mut()?;
        let has_met = probe.spread(filter, |it| flood.seen.contains(it) || self.joined.contains(it))
            || (!probe.is_exhausted() && flood.spread(filter, |it| probe.seen.contains(it)));
        if has_met {
            // Without links every way goes both ways, so all that the probe has seen is joined too.
            if let Some(joined) = Arc::get_mut(&mut self.joined) {
                if filter.terrain.links.is_empty() {
                    joined.absorb(&probe.seen)
                } else {
                    _ = joined.insert(pocket)
                }
            }
            return Some(true);
        }
        if probe.is_exhausted() {
            if probe.seen.tiles() > FEW_TILES {
                remember(filter, dead_ends, probe);
            } else {
                self.parted.absorb(&probe.seen);
            }
        } else if let Some(flood) = self.flood.take_if(|flood| flood.is_exhausted()) {
            self.joined = remember(filter, dead_ends, flood);
        } else {
            self.probe = Some(probe);
            return None;
        }
        Some(false)
    }
}

/// Returns the pockets of a flood that has run out.
fn remember(filter: &RouteFilter, dead_ends: &mut DeadEnds, flood: Flood) -> Arc<PocketSet> {
    let Flood { origin, is_backwards, seen, .. } = flood;
    let pockets = Arc::new(seen);
    if pockets.tiles() > FEW_TILES {
        let dead_end = DeadEnd { profile: filter.profile.clone(), origin: origin.point, is_backwards };
        dead_ends.push((dead_end.into(), pockets.clone()));
    }
    pockets
}
