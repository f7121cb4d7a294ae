use std::time::Duration;

/// Times are counted in buckets, of which a doubling has two to this power. So the median is right to about 2%.
const BUCKET_BITS: u32 = 5;
/// The longest time that has a bucket of its own is two to this power, in nanoseconds. It is 18 minutes.
const MOST_DOUBLINGS: usize = 40;

/// How long whole steps have taken, in nanoseconds of wall time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepTimes {
    /// Half of the steps took no longer.
    pub median: f64,
    /// No step took longer.
    pub slowest: f64,
}

/// Counts steps by how long they took, in a fixed amount of memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Histogram {
    counts: Vec<u64>,
    all: u64,
    /// The median is in this bucket, and this many steps are in earlier ones.
    middle: usize,
    below: u64,
}

impl Histogram {
    /// Returns the median, once this step has been counted.
    pub fn add(&mut self, time: Duration) -> f64 {
        // A float's bits are close to its logarithm.
        let (shift, one) = (f32::MANTISSA_DIGITS - 1 - BUCKET_BITS, 1f32.to_bits());
        self.counts.resize(MOST_DOUBLINGS << BUCKET_BITS, 0);
        let bucket = (((time.as_nanos().max(1) as f32).to_bits() - one) >> shift) as usize;
        let bucket = bucket.min(self.counts.len() - 1);
        self.counts[bucket] += 1;
        self.all += 1;
        self.below += u64::from(bucket < self.middle);
        while 2 * self.below >= self.all {
            self.middle -= 1;
            self.below -= self.counts[self.middle];
        }
        while 2 * (self.below + self.counts[self.middle]) < self.all {
            self.below += self.counts[self.middle];
            self.middle += 1;
        }
        f32::from_bits(one + ((self.middle as u32) << shift) + (1 << (shift - 1))).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_follows_that_of_all_the_times() {
        let (mut histogram, mut times, mut random) =
            (Histogram::default(), Vec::new(), fastrand::Rng::with_seed(1));
        for round in 0..500 {
            let time = random.u64(1..1000) * if round < 100 { 100_000 } else { 100 };
            times.insert(times.partition_point(|&it| it < time), time);
            let (found, exact) =
                (histogram.add(Duration::from_nanos(time)), times[(times.len() - 1) / 2] as f64);
            assert!((found / exact - 1.0).abs() < 0.02, "{found} {exact}");
        }
    }
}
