//! What every agent's avoidance reads, and which of the others each must mind.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::velocity_obstacle::{BERTH, NEIGHBOURS};
use crate::agents::{Agent, Agents, Random};
use crate::crowd::{KeepClear, RightOfWay};
use crate::motion::Drive;
use crate::senses::{Body, Senses};
use crate::space::{Hits, Terrain};

/// A search stops at this many bodies, and then looks again with more care.
pub(super) const MOST_SEEN: usize = 64;
/// A body that overlaps this many is in a pile.
const PILED: usize = 10;
/// This size is in an agent's own radii. A bigger body counts as nearer, up to this size, so that a crowd cannot hide
/// it.
pub(super) const GIANT: f32 = 8.0;
/// Two bodies are taken to close at no more than this many times the faster one. Head-on pairs at top speed are rare.
const USUAL_CLOSING: f32 = 1.5;
/// A search begins at no less than this share of the distance that the agent covers in its horizon.
const FIRST_REACH_SHARE: f32 = 1.0 / 32.0;
/// A search that finds too few tries again with this many times the reach, which about doubles its area.
const WIDENING: f32 = 1.5;
/// Distances are told apart by these bits, which is to 1 part in 30,000. The rest are free to say whose distance it is.
pub(super) const DISTANCE_BITS: u32 = !0xff;
/// The next step's search reaches this many times as far as the last neighbour, so that one try is usually enough.
const NEXT_REACH: f32 = 1.08;

#[derive(Clone, Copy)]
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
    pub step: u64,
    /// This is the length of the step, or of one agent's stride.
    pub dt: f32,
}

/// This is how far an agent looks for its neighbours, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lookout {
    /// It looks this far at first, and no further than `range`.
    pub reach: f32,
    pub range: f32,
    /// A giant counts as up to this much nearer than it is.
    pub bulge: f32,
}

impl Lookout {
    #[inline]
    pub fn of(context: &AvoidanceContext, agent: Agent, drive: &Drive) -> Self {
        let (senses, radius) = (context.senses, agent.radius());
        // A vehicle needs room to manoeuvre in.
        let turning =
            if drive.has_turning_circle() { drive.turning_radius / drive.max_speed.max(1e-3) } else { 0.0 };
        let horizon = agent.limits().avoid_horizon.max(drive.dt).max(turning);
        let range = avoidance_range(senses, radius, horizon, drive.max_speed);
        // This goes by its own speed, as one body that is flung across the world makes `range` vast for all.
        let least = radius.max(horizon * drive.max_speed * FIRST_REACH_SHARE);
        Self {
            reach: agent.avoidance().reach.max(least).min(range),
            range,
            bulge: bulge(senses.census.widest, radius),
        }
    }

    /// Returns how far to look at first in the next step. `last` is the distance of the last neighbour, if there were enough.
    #[inline]
    pub fn next_reach(self, last: Option<u32>) -> f32 {
        last.map_or(self.range, |bits| f32::from_bits(bits & DISTANCE_BITS) * NEXT_REACH)
    }
}

/// Returns how much nearer a body of `radius` counts as, to one of the radius `own`.
#[inline]
fn bulge(radius: f32, own: f32) -> f32 {
    (radius.min(GIANT * own) - own).max(0.0)
}

/// Returns the furthest that a body can be, and still be met within `horizon`.
#[inline]
pub(in crate::crowd) fn avoidance_range(senses: &Senses, radius: f32, horizon: f32, max_speed: f32) -> f32 {
    let (widest, fastest) = (senses.census.widest, senses.census.fastest);
    (radius + widest) * BERTH + horizon * (max_speed + fastest).min(USUAL_CLOSING * max_speed.max(fastest))
}

impl AvoidanceContext<'_> {
    #[inline]
    pub(super) fn body_and_right_of_way(&self, rank: u32) -> (&Body, &RightOfWay) {
        (self.senses.body(rank), &self.rights_of_way[rank as usize])
    }

    /// Two cannot meet if the other is on another floor, or on a link. Between two at one height, any gap is a wall.
    fn could_meet(&self, me: &Body, other: u32) -> bool {
        let other = self.agents.at(other);
        let rise = f64::from(other.position().z - me.position.z).abs();
        let is_level = self.terrain.ground.as_ref().is_none_or(|ground| rise <= ground.band);
        other.transit().is_none() && (is_level || self.terrain.is_one_floor(me.position, other.position()))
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

    /// Fills `nearest` with ranks, nearest first and then by id. Returns the reach to try first next time.
    ///
    /// It serves those for whom a [glance](super::glances) is not enough.
    pub(super) fn find_nearest(
        &self,
        rank: u32,
        lookout: Lookout,
        hits: &mut Hits,
        nearest: &mut Vec<u32>,
    ) -> f32 {
        let (senses, me, mut reach) = (self.senses, self.senses.body(rank), lookout.reach);
        let distance_to = |other: u32| {
            let body = senses.body(other);
            (body.position.distance(me.position) - bulge(body.radius, me.radius)).max(0.0).abs()
        };
        let mut found = SmallVec::<[_; 2 * NEIGHBOURS]>::new();
        nearest.clear();
        loop {
            // To find a giant it looks further, and so meets more of its own kind.
            let most = if lookout.bulge > me.radius { 4 * MOST_SEEN } else { MOST_SEEN };
            senses.grid.some_within(me.position, reach + lookout.bulge, rank, most, hits);
            let is_crowded = hits.ranks().len() >= most;
            if is_crowded && !self.keep_pile(me, hits) {
                senses.nearest_few(rank, reach + lookout.bulge, None, most, hits);
            } else if is_crowded && self.agents.at(rank).summary().is_solid {
                // No velocity would keep it clear, and its contacts will part it from them.
                return reach;
            }
            if self.terrain.ground.is_some() || !self.terrain.links.is_empty() {
                hits.retain(|other| self.could_meet(me, other));
            }
            found.clear();
            for &other in hits.ranks().iter().filter(|&&other| senses.body(other).radius > 0.0) {
                let (distance, index) = (distance_to(other), senses.grid.indices()[other as usize]);
                if distance <= reach {
                    found.push(u64::from(distance.to_bits() & DISTANCE_BITS) << 32 | u64::from(index));
                }
            }
            if found.len() >= NEIGHBOURS || reach >= lookout.range || is_crowded {
                break;
            }
            reach = lookout.range.min(reach * WIDENING + 1e-6);
        }
        if found.len() > 2 * NEIGHBOURS {
            found.select_nth_unstable(NEIGHBOURS);
            found.truncate(NEIGHBOURS);
        }
        found.sort_unstable();
        nearest.extend(found.iter().take(NEIGHBOURS).map(|&key| self.agents.rank_at_index(key as u32)));
        lookout.next_reach(found.get(NEIGHBOURS - 1).map(|key| (key >> 32) as u32))
    }
}
