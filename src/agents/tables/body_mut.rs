use glam::Vec3;

use super::details::Details;
use super::rows::{Motion, MotionLimits, PreviousPose, RareMotion, Summary};
use crate::agents::{AvoidanceState, Pace, Progress, Rare, Transit};
use crate::motion::{Drive, square_to};
use crate::space::Space;

/// One body, for code that moves it.
pub(crate) struct BodyMut<'a> {
    pub motion: &'a mut Motion,
    pub previous: &'a mut PreviousPose,
    pub remainder: &'a mut Vec3,
    pub desired: &'a mut Vec3,
    pub progress: &'a mut Progress,
    pub avoidance: &'a mut AvoidanceState,
    pub rare: &'a mut Rare<RareMotion>,
    pub limits: &'a MotionLimits,
    pub summary: &'a Summary,
    /// These are seldom in the processor's cache, so a plain step does not read them.
    pub details: &'a Details,
}

impl BodyMut<'_> {
    #[inline]
    pub fn drive(&self, dt: f32) -> Drive {
        self.limits.drive(|| self.details, dt)
    }

    /// Puts it somewhere else at once, with no glide for the eye to follow.
    #[inline]
    pub fn place(&mut self, position: Vec3) {
        let offset = position - self.motion.position;
        self.previous.position += offset;
        self.progress.shift(offset);
        self.motion.position = position;
        self.motion.is_placed = true;
    }

    /// Turns it at once to the unit vector `heading`, with no swing for the eye to follow.
    pub fn turn_to(&mut self, heading: Vec3, space: Space) {
        self.motion.heading = heading;
        self.previous.heading = heading;
        self.rare.change(|rare| {
            if space == Space::Volume {
                rare.up = square_to(rare.up, heading);
            }
            rare.previous_up = rare.up;
        });
    }

    /// Returns the link that it was on, if any.
    pub fn leave_link(&mut self) -> Option<Transit> {
        self.rare.or_none().transit.as_ref()?;
        self.rare.change(|rare| rare.transit.take())
    }

    /// Has it steer again from where it is, which is only roughly where a body could stand.
    pub fn cut_stride_short(&mut self) {
        if self.rare.or_none().stride.is_some() {
            self.rare.change(|rare| rare.stride = None);
            self.motion.is_placed = true;
        }
    }

    /// Gives it a turn in the next step, however far off it is.
    pub fn wake(&mut self) {
        self.cut_stride_short();
        self.motion.pace = Pace::Near;
    }

    /// It stays just as it is, also for the eye. The ground may have changed by the time that it wakes.
    pub fn fall_asleep(&mut self) {
        *self.previous = PreviousPose { position: self.motion.position, heading: self.motion.heading };
        self.rare.get_mut().into_iter().for_each(|rare| rare.previous_up = rare.up);
        (self.motion.is_suspended, self.motion.is_placed) = (true, true);
    }

    pub fn push(&mut self, impulse: Vec3) {
        self.wake();
        self.rare.change(|rare| rare.slide.push(impulse, self.details.vehicle.mass));
    }

    /// It keeps as much of its slide as `velocity` keeps of its motion, so a game that hands back
    /// what it read changes nothing, and one that stops it stops the slide too.
    #[inline]
    pub fn set_whole_velocity(&mut self, velocity: Vec3) {
        let slide = self.rare.or_none().slide;
        let whole = self.motion.velocity + slide.0;
        if !slide.is_moving() {
            self.motion.velocity = velocity;
        } else if velocity != whole {
            let share = velocity.dot(whole) / whole.length_squared();
            let kept = slide.0 * if share > 0.0 { share.min(1.0) } else { 0.0 };
            self.rare.change(|rare| rare.slide.0 = kept);
            self.motion.velocity = velocity - kept;
        }
    }
}
