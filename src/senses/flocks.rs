//! [`Senses::flock`] for a whole batch. Each candidate is added for eight agents at once, in the
//! same order and with the same arithmetic.

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdInt, SimdMask, dispatch, f32x8, i32x8, mask32x8};
use glam::Vec3;

use super::candidates::{Candidates, Circles, Cluster};
use super::snapshot::{Flock, SAME_SPOT, Senses, edge_of_view};
use crate::lanes::{Column, Mask, Page, WideVector, greatest, widest};

#[derive(Clone, Default)]
pub(crate) struct Flocks {
    /// Neighbours, whether or not they are in view.
    pub found: Column<u32>,
    pub counts: Column<f64>,
    pub centres: Column<Vec3>,
    pub velocities: Column<Vec3>,
    pub pushes: Column<Vec3>,
}

/// These are a cluster's sums.
struct Sums<S: Simd> {
    found: i32x8<S>,
    counts: i32x8<S>,
    offsets: WideVector<S>,
    velocities: WideVector<S>,
    pushes: WideVector<S>,
    /// These share their spot with a neighbour.
    coincident: mask32x8<S>,
}

impl Flocks {
    /// Also returns the lanes that it has not summed, which must be [set](Self::set) one by one.
    pub fn sum(candidates: &Candidates, senses: &Senses, fovs: &Column<f32>, lanes: Mask) -> (Self, Mask) {
        let edges = fovs.map_each(lanes, edge_of_view);
        let blinkered = edges.test(lanes, |edge| edge >= -1.0);
        let headings = Column::gather(blinkered, |lane| senses.body(candidates.first + lane as u32).heading);
        let (mut found, mut counts, mut vectors) = <(Page<f32>, Page<f32>, [Page<Vec3>; 3])>::default();
        let (found_page, count_page) = (found.lanes_mut(), counts.lanes_mut());
        let [centre_page, velocity_page, push_page] = vectors.each_mut().map(Page::lanes_mut);
        let mut left = lanes;
        dispatch!(widest(), simd => for cluster in &candidates.clusters {
            let (lanes, view) = (cluster.lanes, (&headings, &edges));
            let sums = if !senses.census.has_heights && blinkered.is_empty() {
                sum_cluster::<_, true>(simd, candidates, cluster, senses, view)
            } else {
                sum_cluster::<_, false>(simd, candidates, cluster, senses, view)
            };
            let (one, counts) = (f32x8::splat(simd, 1.0), sums.counts.to_float());
            let mean = one / greatest(counts, one);
            lanes.set_numbers(found_page, sums.found.to_float());
            lanes.set_numbers(count_page, counts);
            lanes.set_vectors(centre_page, lanes.vectors(simd, &candidates.positions) + sums.offsets * mean);
            lanes.set_vectors(velocity_page, sums.velocities * mean);
            lanes.set_vectors(push_page, sums.pushes);
            left -= lanes.with(lanes.bits & !sums.coincident.to_bitmask() as u8).mask();
        });
        let [centres, velocities, pushes] = vectors.map(Column::Each);
        // A small whole number is in the lowest bits of this sum.
        let found = Column::Each(found).map(lanes, |found| (found + 8_388_608.0).to_bits() & 0x7f_ffff);
        (
            Self { found, counts: Column::Each(counts).map(lanes, f64::from), centres, velocities, pushes },
            left,
        )
    }

    /// Keeps what it has in `kept`.
    pub fn set(&mut self, kept: Mask, lane: usize, found: usize, flock: Flock) {
        self.found.set(kept, lane, found as u32);
        self.counts.set(kept, lane, flock.count as f64);
        self.centres.set(kept, lane, flock.centre);
        self.velocities.set(kept, lane, flock.velocity);
        self.pushes.set(kept, lane, flock.push);
    }
}

/// With `IS_PLAIN`, all heights are zero and everyone sees all round. Leaving those out changes no bit.
#[inline(always)]
fn sum_cluster<S: Simd, const IS_PLAIN: bool>(
    simd: S,
    candidates: &Candidates,
    cluster: &Cluster,
    senses: &Senses,
    (headings, edges): (&Column<Vec3>, &Column<f32>),
) -> Sums<S> {
    let Circles { centres, radii_squared, ranks } = candidates.circles(simd, cluster.lanes);
    let (heading, edge) = (cluster.lanes.vectors(simd, headings), cluster.lanes.numbers(simd, edges));
    let (zero, one) = (WideVector::splat(simd, Vec3::ZERO), f32x8::splat(simd, 1.0));
    let fade = one / greatest(cluster.lanes.numbers(simd, &candidates.radii), f32x8::splat(simd, 1e-20));
    let (none, coincident) = (i32x8::splat(simd, 0), mask32x8::splat(simd, false));
    let mut sums =
        Sums { found: none, counts: none, offsets: zero, velocities: zero, pushes: zero, coincident };
    for &rank in candidates.of(cluster) {
        let other = senses.body(rank);
        let offset = WideVector::splat(simd, other.position) - centres;
        let squared =
            if IS_PLAIN { offset.x * offset.x + offset.y * offset.y } else { offset.length_squared() };
        let (distance, mut seen) = (squared.sqrt(), squared.simd_le(radii_squared) & !ranks.simd_eq(rank));
        if !IS_PLAIN {
            sums.found -= seen.to_vector();
            seen &= !(edge.simd_ge(-1.0) & offset.dot(heading).simd_lt(edge * distance));
        }
        sums.counts -= seen.to_vector();
        sums.coincident |= seen & distance.simd_le(SAME_SPOT);
        // A sum that starts at zero is never minus zero, so adding zero leaves its bits alone.
        sums.offsets = sums.offsets + offset.where_or(seen, zero);
        sums.velocities = sums.velocities + WideVector::splat(simd, other.velocity).where_or(seen, zero);
        sums.pushes = sums.pushes + (offset * (fade - one / distance)).where_or(seen, zero);
    }
    if IS_PLAIN {
        let (offsets, velocities, pushes) =
            (sums.offsets.planar(), sums.velocities.planar(), sums.pushes.planar());
        return Sums { found: sums.counts, offsets, velocities, pushes, ..sums };
    }
    sums
}
