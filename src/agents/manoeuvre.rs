//! A few short legs, forwards and back, that take a body with a turning circle out of a tight spot.

use glam::{Vec2, Vec3};

use crate::motion::{Drive, Helm};

/// A leg at full lock turns by at least this many radians, so that a few legs get somewhere.
const LEAST_LEG_TURN: f32 = 0.05;
/// It turns by at most this many, so that a chord can stand for its arc.
const MOST_LEG_TURN: f32 = 0.1;
/// A leg is over once this share of it is done, because the body slows as it nears the end.
const LEG_DONE: f32 = 0.98;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leg {
    /// 1, or -1 in reverse.
    pub gear: f32,
    /// The way that the nose goes: 1 is left, at full lock.
    pub lock: f32,
}

pub(crate) const LEGS: [Leg; 6] = [
    Leg { gear: 1.0, lock: 0.0 },
    Leg { gear: 1.0, lock: 1.0 },
    Leg { gear: 1.0, lock: -1.0 },
    Leg { gear: -1.0, lock: 0.0 },
    Leg { gear: -1.0, lock: 1.0 },
    Leg { gear: -1.0, lock: -1.0 },
];

/// Returns the length of every leg.
pub(crate) fn stride(radius: f32, turning_radius: f32) -> f32 {
    (radius / 2.0).clamp(LEAST_LEG_TURN * turning_radius, MOST_LEG_TURN * turning_radius)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Manoeuvre {
    /// These are octal digits, the lowest first, that number [`LEGS`] from 1.
    pub legs: u64,
    /// The share of the first that is done.
    pub done: f32,
    /// The order that it was planned for.
    pub order: u32,
}

impl Manoeuvre {
    pub const NONE: Self = Self { legs: 0, done: 0.0, order: 0 };
    const MOST_LEGS: usize = 21;

    /// Keeps as many of the first legs as fit. They are indices of [`LEGS`].
    pub(crate) fn new(legs: &[usize], order: u32) -> Self {
        let legs = legs.iter().take(Self::MOST_LEGS).rev().fold(0, |all, &leg| all << 3 | (leg as u64 + 1));
        Self { legs, done: 0.0, order }
    }

    pub(crate) fn is_under_way(self) -> bool {
        self.legs != 0
    }

    fn ahead(self) -> impl Iterator<Item = Leg> {
        let digits = (0..Self::MOST_LEGS).map(move |at| (self.legs >> (3 * at) & 7) as usize);
        digits.map_while(|digit| LEGS.get(digit.checked_sub(1)?).copied())
    }

    /// Returns what it asks of a body now, unless it is over.
    pub(crate) fn helm(self, heading: Vec3, stride: f32, drive: &Drive, turn_rate: f32) -> Option<Helm> {
        let Leg { gear, lock } = self.ahead().next()?;
        let to_stop = (self.ahead().take_while(|leg| leg.gear == gear).count() as f32 - self.done) * stride;
        let limits = [
            if gear > 0.0 { drive.max_speed } else { drive.reverse_speed },
            (drive.max_acceleration * to_stop.clamp(0.0, drive.turning_radius / 4.0)).sqrt(),
            to_stop.max(0.0).min(stride / 4.0) / drive.dt,
            turn_rate * drive.turning_radius,
        ];
        let course = heading.truncate().rotate(Vec2::new(1.0, lock)).extend(0.0).normalize_or(heading);
        Some(Helm { course, speed: gear * limits.into_iter().fold(f32::INFINITY, f32::min) })
    }

    /// After the body has gone this many `strides` along its heading.
    pub(crate) fn advance(&mut self, strides: f32) {
        let Some(leg) = self.ahead().next() else { return };
        self.done += strides * leg.gear;
        if self.done > LEG_DONE {
            self.legs >>= 3;
            let keeps_gear = self.ahead().next().is_some_and(|next| next.gear == leg.gear);
            self.done = if keeps_gear { self.done - 1.0 } else { 0.0 };
        }
    }
}
