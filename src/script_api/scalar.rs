use glam::Vec3;

use crate::mind::Focus;

/// A value that a member gives one agent's script. It needs no new Lua table.
#[derive(Clone, Copy)]
pub(crate) enum Scalar<'a> {
    Nil,
    Truth(bool),
    Number(f64),
    Vector(Vec3),
    Text(&'a str),
    /// The number is the agent's rank.
    Agent(u32),
    Point {
        position: Vec3,
        velocity: Vec3,
    },
    /// Compiled code has met a value that only the VM can hold. No member gives this.
    Irregular,
}

macro_rules! scalar_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for Scalar<'a> {
            #[inline(always)]
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

scalar_from!(bool => Truth, f64 => Number, f32 => Number, u32 => Number, Vec3 => Vector, &'a str => Text);

impl<T: Into<Self>> From<Option<T>> for Scalar<'_> {
    #[inline(always)]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

impl From<Focus> for Scalar<'_> {
    #[inline(always)]
    fn from(focus: Focus) -> Self {
        match focus {
            Focus::Nothing => Self::Nil,
            Focus::Point { position, velocity } => Self::Point { position, velocity },
            Focus::Agent(rank) => Self::Agent(rank),
        }
    }
}
