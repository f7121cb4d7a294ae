//! [`Senses::flock`] for a whole batch. Each candidate is added for eight agents at once, in the
//! same order and with the same arithmetic.

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdMask, dispatch, f32x8, u32x8};
use glam::Vec3;

use super::candidates::{Candidates, Cluster, WIDTH};
use super::snapshot::{Flock, SAME_SPOT, Senses, edge_of_view};
use crate::lanes::{Column, Mask, Page, widest};

#[derive(Clone, Default)]
pub(crate) struct Flocks {
    /// Neighbours, whether or not they are in view.
    pub found: Column<u32>,
    pub counts: Column<f64>,
    pub centres: Column<Vec3>,
    pub velocities: Column<Vec3>,
    pub pushes: Column<Vec3>,
}

/// A cluster's sums, axis by axis.
struct Sums {
    found: [f32; WIDTH],
    counts: [f32; WIDTH],
    /// These are offsets, velocities and pushes.
    vectors: [[[f32; WIDTH]; 3]; 3],
    /// A bit for each that shares its spot with a neighbour.
    coincident: u64,
}

impl Flocks {
    /// Also returns the lanes that it has not summed, which must be [set](Self::set) one by one.
    pub fn sum(candidates: &Candidates, senses: &Senses, fovs: &Column<f32>, lanes: Mask) -> (Self, Mask) {
        let edges = fovs.map_each(lanes, edge_of_view);
        let (mut found, mut counts, mut vectors) = <(Page<u32>, Page<f32>, [Page<Vec3>; 3])>::default();
        let pages = (found.lanes_mut(), counts.lanes_mut(), vectors.each_mut().map(Page::lanes_mut));
        let mut left = lanes;
        dispatch!(widest(), simd => for cluster in &candidates.clusters {
            let sums = sum_cluster(simd, candidates, cluster, senses, &edges);
            for (at, lane) in cluster.lanes.iter().map(|&lane| usize::from(lane)).enumerate().take(WIDTH) {
                pages.0.set(lane, sums.found[at] as u32);
                pages.1.set(lane, sums.counts[at]);
                for (which, [x, y, z]) in sums.vectors.iter().enumerate() {
                    pages.2[which].set(lane, Vec3::new(x[at], y[at], z[at]));
                }
                if sums.coincident >> at & 1 == 0 {
                    left.remove(lane);
                }
            }
        });
        let (counts, [offsets, velocities, pushes]) = (Column::Each(counts), vectors.map(Column::Each));
        let positions = Column::gather(lanes, |lane| senses.body(candidates.first + lane as u32).position);
        let means = counts.map(lanes, |count| 1.0 / count.max(1.0));
        let flocks = Self {
            found: Column::Each(found),
            counts: counts.map(lanes, f64::from),
            centres: positions
                .zip3((&offsets, &means), lanes, |position, offset, mean| position + offset * mean),
            velocities: velocities.zip(&means, lanes, |velocity, mean| velocity * mean),
            pushes,
        };
        (flocks, left)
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

#[inline(always)]
fn sum_cluster<S: Simd>(
    simd: S,
    candidates: &Candidates,
    cluster: &Cluster,
    senses: &Senses,
    edges: &Column<f32>,
) -> Sums {
    // Spare places have a position that is near nothing.
    let (mut ranks, mut own) = ([0; WIDTH], [[f32::NAN; WIDTH]; 8]);
    for (at, lane) in cluster.lanes.iter().map(|&lane| usize::from(lane)).enumerate().take(WIDTH) {
        ranks[at] = candidates.first + lane as u32;
        let body = senses.body(ranks[at]);
        let ([x, y, z], [a, b, c]) = (body.position.to_array(), body.heading.to_array());
        for (row, value) in
            own.iter_mut().zip([x, y, z, a, b, c, candidates.radii.get(lane), edges.get(lane)])
        {
            row[at] = value;
        }
    }
    let [x, y, z, ahead_x, ahead_y, ahead_z, radius, edge] = own.map(
        #[inline(always)]
        |row| f32x8::load_array(simd, row),
    );
    let (zero, one, ranks) =
        (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0), u32x8::load_array(simd, ranks));
    let (limit, fade, is_blinkered) = (radius * radius, one / radius.max(1e-20), edge.simd_ge(-1.0));
    let (mut found, mut counts, mut sums, mut coincident) = (zero, zero, [[zero; 3]; 3], 0);
    let rows = &candidates.rows[cluster.rows.clone()];
    for place in 0..cluster.count {
        let rank = rows[place / WIDTH].ranks[place % WIDTH];
        let other = senses.body(rank);
        let offset = [
            f32x8::splat(simd, other.position.x) - x,
            f32x8::splat(simd, other.position.y) - y,
            f32x8::splat(simd, other.position.z) - z,
        ];
        let squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
        let near = squared.simd_le(limit) & !ranks.simd_eq(rank);
        let (distance, ahead) =
            (squared.sqrt(), offset[0] * ahead_x + offset[1] * ahead_y + offset[2] * ahead_z);
        let seen = near & !(is_blinkered & ahead.simd_lt(edge * distance));
        coincident |= (seen & distance.simd_le(SAME_SPOT)).to_bitmask();
        let (strength, velocity) = (fade - one / distance, other.velocity.to_array());
        // A sum that starts at zero is never minus zero, so adding zero leaves its bits alone.
        found += near.select(one, zero);
        counts += seen.select(one, zero);
        for axis in 0..3 {
            sums[0][axis] += seen.select(offset[axis], zero);
            sums[1][axis] += seen.select(f32x8::splat(simd, velocity[axis]), zero);
            sums[2][axis] += seen.select(offset[axis] * strength, zero);
        }
    }
    Sums {
        found: found.into(),
        counts: counts.into(),
        vectors: sums.map(
            #[inline(always)]
            |sum| sum.map(Into::into),
        ),
        coincident,
    }
}
