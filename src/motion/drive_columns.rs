//! What a stack needs to know of the vehicles of a batch.

use glam::Vec3;

use super::{Drive, excess, magnitude, truncate, truncate_modest};
use crate::lanes::{Column, LaneSet, Mask, Page, Values};

pub(crate) struct Drives<L: LaneSet> {
    pub velocities: L::Of<Vec3>,
    pub max_accelerations: L::Of<f32>,
    pub response_times: L::Of<f32>,
    pub dt: f32,
}

impl Drives<Mask> {
    /// `vehicle` gives a lane's drive and velocity.
    #[inline(always)]
    pub fn gather(lanes: Mask, dt: f32, mut vehicle: impl FnMut(usize) -> (Drive, Vec3)) -> Self {
        let (mut velocities, mut max_accelerations, mut response_times) =
            <(Page<_>, Page<_>, Page<_>)>::default();
        let pages = (velocities.lanes_mut(), max_accelerations.lanes_mut(), response_times.lanes_mut());
        for lane in lanes {
            let (drive, velocity) = vehicle(lane);
            pages.0.set(lane, velocity);
            pages.1.set(lane, drive.max_acceleration);
            pages.2.set(lane, drive.response_time);
        }
        Self {
            velocities: Column::Each(velocities),
            max_accelerations: Column::Each(max_accelerations),
            response_times: Column::Each(response_times),
            dt,
        }
    }

    /// Returns those of `lanes`.
    pub fn pick<L: LaneSet>(&self, lanes: L) -> Drives<L> {
        Drives {
            velocities: lanes.pick(&self.velocities),
            max_accelerations: lanes.pick(&self.max_accelerations),
            response_times: lanes.pick(&self.response_times),
            dt: self.dt,
        }
    }
}

impl<L: LaneSet> Drives<L> {
    /// Returns the [`excess`] of making for `desired`.
    pub fn excesses(&self, desired: &L::Of<Vec3>, lanes: L) -> L::Of<f32> {
        let changes = desired.zip(&self.velocities, lanes, |desired, velocity| magnitude(desired - velocity));
        let limits = (&self.max_accelerations, &self.response_times);
        changes.zip3(limits, lanes, excess)
    }

    /// Does [`Drive::towards`] for each lane.
    pub fn towards(&self, desired: &L::Of<Vec3>, lanes: L) -> L::Of<Vec3> {
        let changes = desired.zip(&self.velocities, lanes, |desired, velocity| desired - velocity);
        let limits = (&self.max_accelerations, &self.response_times);
        if changes.test(lanes, |change| change.length_squared() == f32::INFINITY).is_empty() {
            changes
                .zip3(limits, lanes, |change, most, time| truncate_modest(change, most * time) * time.recip())
        } else {
            changes.zip3(limits, lanes, |change, most, time| truncate(change, most * time) * time.recip())
        }
    }
}
