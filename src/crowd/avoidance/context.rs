//! What every agent's avoidance reads, and which of the others each must mind.

use rustc_hash::FxHashMap;

use super::velocity_obstacle::BERTH;
use crate::agents::{Agent, Agents, Random};
use crate::crowd::{KeepClear, RightOfWay};
use crate::senses::{Body, Senses};
use crate::space::{Hits, Terrain};

pub(super) const NEIGHBOURS: usize = 10;
/// The bodies that a search aims to hold, so that it seldom holds too few.
const USUAL_COUNT: f32 = 12.0;
/// A search stops at this many bodies, and then looks again with more care.
const MOST_SEEN: usize = 64;
/// A body that overlaps this many is in a pile.
const PILED: usize = 10;
/// This size is in an agent's own radii. A bigger body counts as nearer, up to this size, so that a crowd cannot hide
/// it.
const GIANT: f32 = 8.0;
/// The quick test is only for a crowd in which nobody has more than this many times its radius.
const ALIKE_SIZE: f32 = 1.5;
/// Two bodies are taken to close at no more than this many times the faster one. Head-on pairs at top speed are rare.
const USUAL_CLOSING: f32 = 1.5;
/// A search begins at no less than this share of the distance that the agent covers in its horizon.
const FIRST_REACH_SHARE: f32 = 1.0 / 32.0;
/// A search that finds too few tries again with this many times the reach, which about doubles its area.
const WIDENING: f32 = 1.5;
/// The next step's search reaches this many times as far as the last neighbour, so that one try is usually enough.
const NEXT_REACH: f32 = 1.08;

pub(crate) struct AvoidanceContext<'a> {
    pub agents: &'a Agents,
    pub senses: &'a Senses,
    pub terrain: &'a Terrain,
    /// These are indexed by rank.
    pub rights_of_way: &'a [RightOfWay],
    /// These are the ends of links that agents must keep clear of, by rank.
    pub link_circles: &'a FxHashMap<u32, KeepClear>,
    /// This stream is new in each step.
    pub random: Random,
    pub dt: f32,
}

/// Distance is in the high half, and index in the low, which unlike rank settles a tie alike on any grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Neighbour(u64);

impl Neighbour {
    fn new(distance: f32, index: u32) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(index))
    }

    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn index(self) -> u32 {
        self.0 as u32
    }
}

impl AvoidanceContext<'_> {
    #[inline]
    pub(super) fn body_and_right_of_way(&self, neighbour: Neighbour) -> (&Body, &RightOfWay) {
        let rank = self.agents.rank_at_index(neighbour.index());
        (self.senses.body(rank), &self.rights_of_way[rank as usize])
    }

    pub(super) fn agent(&self, neighbour: Neighbour) -> Agent<'_> {
        self.agents.at(self.agents.rank_at_index(neighbour.index()))
    }

    /// Two cannot meet if the other is on another floor, or on a link. Between two at one height, any gap is a wall.
    fn could_meet(&self, me: &Body, other: u32) -> bool {
        let other = self.agents.at(other);
        let rise = f64::from(other.position().z - me.position.z).abs();
        let is_level = self.terrain.ground.as_ref().is_none_or(|ground| rise <= ground.band);
        other.transit().is_none() && (is_level || self.terrain.is_one_floor(me.position, other.position()))
    }

    /// If nobody within `reach` could make the agent turn aside within `horizon`, the reach to try next time.
    /// It spares most walkers the choosing and sorting of their neighbours.
    pub(super) fn reach_if_clear(
        &self,
        me: &Body,
        (rank, reach): (u32, f32),
        horizon: f32,
        hits: &mut Hits,
    ) -> Option<f32> {
        let (senses, own) = (self.senses, &self.rights_of_way[rank as usize]);
        senses.grid.some_within(me.position, reach, rank, MOST_SEEN, hits);
        // A neighbour's half-plane leaves the agent at least half of its leeway.
        let margin = 2.0 * (horizon * own.unrest + own.top_speed * self.dt);
        let is_a_threat = |&other: &u32| {
            let (other, theirs) = (senses.body(other), &self.rights_of_way[other as usize]);
            let (offset, closing) =
                ((other.position - me.position).truncate(), (me.velocity - other.velocity).truncate());
            let seconds = (offset.dot(closing) / closing.length_squared().max(1e-20)).clamp(0.0, horizon);
            let room = (me.radius + other.radius) * BERTH + margin + horizon * theirs.unrest;
            other.radius > 0.0 && (offset - closing * seconds).length_squared() <= room * room
        };
        let (count, range) = (hits.ranks().len(), self.range(me, horizon, own.top_speed));
        let has_seen_enough = (count >= NEIGHBOURS || reach >= range)
            && count < MOST_SEEN
            && senses.widest <= me.radius * ALIKE_SIZE;
        (has_seen_enough && !hits.ranks().iter().any(is_a_threat))
            .then(|| range.min(reach * (USUAL_COUNT / count.max(1) as f32).sqrt().sqrt()))
    }

    /// Returns the furthest that a body can be, and still be met within `horizon`.
    fn range(&self, me: &Body, horizon: f32, max_speed: f32) -> f32 {
        let Senses { widest, fastest, .. } = *self.senses;
        (me.radius + widest) * BERTH
            + horizon * (max_speed + fastest).min(USUAL_CLOSING * max_speed.max(fastest))
    }

    /// Keeps a few of the `hits` that overlap `me` deeply. Returns whether there are enough for a pile.
    #[cold]
    fn keep_pile(&self, me: &Body, hits: &mut Hits) -> bool {
        let mut count = 0;
        hits.retain(|other| {
            let overlaps =
                |it: &Body| it.position.distance_squared(me.position) < (it.radius + me.radius).powi(2) / 2.0;
            let is_kept = count < PILED && overlaps(self.senses.body(other));
            count += usize::from(is_kept);
            is_kept
        });
        count == PILED
    }

    /// Fills `nearest`. Tries `last_reach` first, and returns the reach to try first next time.
    pub(super) fn find_nearest(
        &self,
        me: &Body,
        (rank, last_reach): (u32, f32),
        (horizon, max_speed): (f32, f32),
        (hits, nearest): (&mut Hits, &mut Vec<Neighbour>),
    ) -> f32 {
        let senses = self.senses;
        let bulge = |radius: f32| (radius.min(GIANT * me.radius) - me.radius).max(0.0);
        let neighbour = |&other: &u32| {
            let body = senses.body(other);
            let distance = body.position.distance(me.position) - bulge(body.radius);
            Neighbour::new(if distance > 0.0 { distance } else { 0.0 }, senses.grid.indices()[other as usize])
        };
        let range = self.range(me, horizon, max_speed);
        // This goes by its own speed, as one body that is flung across the world makes `range` vast for all.
        let least = me.radius.max(horizon * max_speed * FIRST_REACH_SHARE);
        let mut reach = last_reach.max(least).min(range);
        loop {
            // To find a giant it looks further, and so meets more of its own kind.
            let most = if bulge(senses.widest) > me.radius { 4 * MOST_SEEN } else { MOST_SEEN };
            senses.grid.some_within(me.position, reach + bulge(senses.widest), rank, most, hits);
            let is_crowded = hits.ranks().len() >= most;
            if is_crowded && !self.keep_pile(me, hits) {
                senses.nearest_few(rank, reach + bulge(senses.widest), None, most, hits);
            } else if is_crowded && self.agents.at(rank).summary().is_solid {
                // No velocity would keep it clear, and its contacts will part it from them.
                nearest.clear();
                return reach;
            }
            if self.terrain.ground.is_some() || !self.terrain.links.is_empty() {
                hits.retain(|other| self.could_meet(me, other));
            }
            nearest.clear();
            let bodies = hits.ranks().iter().filter(|&&other| senses.body(other).radius > 0.0);
            nearest.extend(bodies.map(neighbour).filter(|it| it.distance() <= reach));
            if nearest.len() >= NEIGHBOURS || reach >= range || is_crowded {
                break;
            }
            reach = range.min(reach * WIDENING + 1e-6);
        }
        if nearest.len() > 2 * NEIGHBOURS {
            nearest.select_nth_unstable(NEIGHBOURS);
            nearest.truncate(NEIGHBOURS);
        }
        nearest.sort_unstable();
        nearest.truncate(NEIGHBOURS);
        nearest.get(NEIGHBOURS - 1).map_or(range, |furthest| furthest.distance() * NEXT_REACH)
    }
}
