//! How much of a step an agent takes part in, which depends on how far it is from every viewer.

use glam::Vec3;

/// Further than `beyond` metres from every viewer, an agent has a turn once in `every` seconds, which may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tier {
    pub beyond: f32,
    pub every: f64,
}

impl Tier {
    /// The agents that have this tag are viewers.
    pub const VIEWER: &str = "viewer";
    /// A behaviour may have this many, and a finite `every` may be this many seconds.
    pub const MOST: usize = 16;
    pub const LONGEST: f64 = 3600.0;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Pace {
    /// It takes part in every pass. So does an agent that has just been woken, until the next step has chosen its pace.
    #[default]
    Near,
    /// It is far off, and this is its turn: it thinks, steers and begins a [`Stride`].
    Thinking,
    /// It has come to a corner or the end of a timer before its turn. It begins a stride, and does not think.
    Steering,
    /// It only goes on with its stride.
    Striding,
    /// It takes this one ordinary step, and is then asleep.
    Drowsy,
    /// It is suspended, and in no pass.
    Asleep,
}

impl Pace {
    #[inline]
    pub fn is_far(self) -> bool {
        matches!(self, Self::Thinking | Self::Steering | Self::Striding)
    }
}

/// A far agent's move from one turn to the next. The whole move is made in the first step, and then shown a part at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stride {
    /// It will be here, and face this way, when the step `until` begins.
    pub end: Vec3,
    pub heading: Vec3,
    pub until: u64,
    /// Its tier gives it a turn once in this many steps.
    pub period: u64,
}
