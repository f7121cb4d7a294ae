//! Finds the nearest neighbours of eight agents at once, and whether any body near could make one turn aside.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, dispatch, f32x8, i32x8, mask32x8, u32x8};
use glam::Vec3;

use super::context::{AvoidanceContext, DISTANCE_BITS, GIANT, Lookout, MOST_SEEN};
use super::velocity_obstacle::{BERTH, NEIGHBOURS};
use crate::lanes::{Column, LANES, Mask, Page, WIDTH, WideVector, greatest, least, widest};
use crate::senses::{Candidates, Circles, Cluster};

/// A cluster may have this many candidates, so that the place of each fits beside the bits of a distance.
const MOST_CANDIDATES: usize = !DISTANCE_BITS as usize + 1;
/// This is a key that is after every real one.
const NOBODY: u32 = u32::MAX;

/// What one agent has seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Glance {
    nearest: [u32; NEIGHBOURS],
    count: usize,
    pub lookout: Lookout,
    /// This is how far to look at first in the next step.
    pub next_reach: f32,
    /// Somebody could make it turn aside within its horizon.
    pub is_threatened: bool,
}

impl Glance {
    /// Returns their ranks, nearest first and then by id.
    #[inline]
    pub fn nearest(&self) -> &[u32] {
        &self.nearest[..self.count]
    }
}

/// These are the glances of a batch.
#[derive(Debug, Default)]
pub(super) struct Glances {
    by_lane: Vec<Glance>,
    /// The other lanes have seen too few or too many, or a body that may be on another floor.
    served: Mask,
    /// Each candidate has a key for each lane of a cluster, which is its distance and then its place.
    unsorted: Vec<[u32; WIDTH]>,
}

/// What the lanes look with.
struct Lookers {
    reaches: Column<f32>,
    radii: Column<f32>,
    horizons: Column<f32>,
    /// A neighbour that will pass within this many more metres than they need is a threat.
    margins: Column<f32>,
    velocities: Column<Vec3>,
}

impl Glances {
    #[inline]
    pub fn of(&self, lane: usize) -> Option<&Glance> {
        self.served.contains(lane).then(|| &self.by_lane[lane])
    }

    /// Has each of `lanes` take a glance. Lane 0 has the rank `first`.
    pub fn take(&mut self, context: &AvoidanceContext, first: u32, lanes: Mask) {
        self.served = Mask::NONE;
        if lanes.is_empty() {
            return;
        }
        let lookout = Lookout { reach: 0.0, range: 0.0, bulge: 0.0 };
        let blank =
            Glance { nearest: [0; NEIGHBOURS], count: 0, lookout, next_reach: 0.0, is_threatened: true };
        self.by_lane.resize(LANES, blank);
        self.unsorted.resize(MOST_CANDIDATES, [NOBODY; WIDTH]);
        let (mut numbers, mut vectors) = <([Page<f32>; 5], [Page<Vec3>; 2])>::default();
        let [searches, reaches, radii, horizons, margins] = numbers.each_mut().map(Page::lanes_mut);
        let [positions, velocities] = vectors.each_mut().map(Page::lanes_mut);
        for lane in lanes {
            let agent = context.agents.at(first + lane as u32);
            let drive = agent.drive(agent.move_time(context.step, context.dt));
            let (lookout, horizon) =
                (Lookout::of(context, agent, &drive), agent.limits().avoid_horizon.max(drive.dt));
            let own = &context.rights_of_way[agent.rank() as usize];
            self.by_lane[lane].lookout = lookout;
            searches.set(lane, lookout.reach + lookout.bulge);
            reaches.set(lane, lookout.reach);
            radii.set(lane, agent.radius());
            horizons.set(lane, horizon);
            // A neighbour's half-plane leaves the agent at least half of its leeway.
            margins.set(lane, 2.0 * (horizon * own.unrest + own.top_speed * drive.dt));
            positions.set(lane, agent.position());
            velocities.set(lane, agent.velocity());
        }
        let [searches, reaches, radii, horizons, margins] = numbers.map(Column::Each);
        let [positions, velocities] = vectors.map(Column::Each);
        let lookers = Lookers { reaches, radii, horizons, margins, velocities };
        let candidates =
            Candidates::new(context.senses, (first, lanes), (positions, &searches), None, MOST_SEEN);
        dispatch!(widest(), simd => for cluster in &candidates.clusters {
            if candidates.of(cluster).len() <= MOST_CANDIDATES {
                self.take_together(simd, context, &lookers, (&candidates, cluster));
            }
        });
    }

    #[inline(always)]
    fn take_together<S: Simd>(
        &mut self,
        simd: S,
        context: &AvoidanceContext,
        lookers: &Lookers,
        (candidates, cluster): (&Candidates, &Cluster),
    ) {
        let (lanes, others, terrain) = (cluster.lanes, candidates.of(cluster), context.terrain);
        let Circles { centres, radii_squared, ranks } = candidates.circles(simd, lanes);
        let (reach, radius) = (lanes.numbers(simd, &lookers.reaches), lanes.numbers(simd, &lookers.radii));
        let (horizon, margin) =
            (lanes.numbers(simd, &lookers.horizons), lanes.numbers(simd, &lookers.margins));
        let (velocity, zero) = (lanes.vectors(simd, &lookers.velocities), f32x8::splat(simd, 0.0));
        let band = terrain.ground.as_ref().map_or(f32::INFINITY, |ground| (ground.band as f32).next_down());
        let (unsorted, mut count, mut seen) = (self.unsorted.as_mut_slice(), 0, i32x8::splat(simd, 0));
        let (mut threatened, mut doubtful) = (mask32x8::splat(simd, false), mask32x8::splat(simd, false));
        for (&rank, place) in others.iter().zip(0u32..) {
            let (other, theirs) = context.body_and_right_of_way(rank);
            if other.radius <= 0.0
                || (!terrain.links.is_empty() && context.agents.at(rank).transit().is_some())
            {
                continue;
            }
            let offset = WideVector::splat(simd, other.position) - centres;
            let (squared, its_radius) = (offset.length_squared(), f32x8::splat(simd, other.radius));
            let bulge = greatest(least(its_radius, radius * GIANT) - radius, zero);
            let distance = greatest(squared.sqrt() - bulge, zero);
            let is_near = squared.simd_le(radii_squared) & distance.simd_le(reach) & !ranks.simd_eq(rank);
            seen -= is_near.to_vector();
            doubtful |= is_near & offset.z.abs().simd_gt(band);

            let closing = velocity - WideVector::splat(simd, other.velocity);
            let rate = greatest(closing.x * closing.x + closing.y * closing.y, f32x8::splat(simd, 1e-20));
            let seconds =
                least(greatest((offset.x * closing.x + offset.y * closing.y) / rate, zero), horizon);
            let (miss, room) = (
                offset - closing * seconds,
                (radius + its_radius) * BERTH + margin + horizon * theirs.unrest,
            );
            threatened |= is_near & (miss.x * miss.x + miss.y * miss.y).simd_le(room * room);

            unsorted[count] =
                is_near.select(distance.to_bits() & DISTANCE_BITS | place, u32x8::splat(simd, NOBODY)).into();
            count += 1;
        }
        // Each key sinks through the sorted ones, and the greatest drops out. This loop needs all the registers to itself.
        let mut keys = [u32x8::splat(simd, NOBODY); NEIGHBOURS];
        for key in &unsorted[..count] {
            let mut key = u32x8::load_array_ref(simd, key);
            for kept in &mut keys {
                (*kept, key) = (kept.min(key), kept.max(key));
            }
        }
        let (seen, threatened, doubtful) = (seen.to_array(), threatened.to_bitmask(), doubtful.to_bitmask());
        for at in lanes.places() {
            let (lane, seen) = (lanes.base() + at, seen[at] as usize);
            let glance = &mut self.by_lane[lane];
            let has_seen_enough = seen >= NEIGHBOURS || glance.lookout.reach >= glance.lookout.range;
            if has_seen_enough && seen < MOST_SEEN && doubtful >> at & 1 == 0 {
                glance.count = seen.min(NEIGHBOURS);
                for (rank, key) in glance.nearest.iter_mut().zip(&keys) {
                    *rank = others.get((key[at] & !DISTANCE_BITS) as usize).copied().unwrap_or_default();
                }
                glance.next_reach =
                    glance.lookout.next_reach((seen >= NEIGHBOURS).then(|| keys[NEIGHBOURS - 1][at]));
                glance.is_threatened = threatened >> at & 1 == 1;
                self.served.insert(lane);
            }
        }
    }
}
