//! The functions of Luau, of the prelude and of `world` that compiled code has its own forms of.

use crate::script_api::Member;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Builtin {
    /// This function of one number is too slow to work out for idle lanes.
    Expensive(fn(f64) -> f64),
    Abs,
    Ceil,
    Floor,
    Round,
    Sign,
    Sqrt,
    Degrees,
    Radians,
    Min,
    Max,
    Clamp,
    Atan2,
    Fmod,
    Log,
    Pow,
    /// This is `^`.
    Power,
    FloorDivide,
    Lerp,
    Random,
    Vector,
    Length,
    Dot,
    Cross,
    Normalize,
    VectorAbs,
    VectorMin,
    VectorMax,
    Angle,
    Distance,
    Direction,
    Truncate,
    Perpendicular,
    Rotate,
    Type,
    Assert,
    /// Returns its arguments.
    Pause,
    /// This is `ipairs` or `pairs`.
    Walker,
    /// This is a function of `world`.
    Member(&'static Member),
}

impl Builtin {
    /// `name` is a global's, or such as `math.abs`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "math.abs" => Self::Abs,
            "math.ceil" => Self::Ceil,
            "math.floor" => Self::Floor,
            "math.round" => Self::Round,
            "math.sign" => Self::Sign,
            "math.sqrt" => Self::Sqrt,
            "math.deg" => Self::Degrees,
            "math.rad" => Self::Radians,
            "math.min" => Self::Min,
            "math.max" => Self::Max,
            "math.clamp" => Self::Clamp,
            "math.atan2" => Self::Atan2,
            "math.fmod" => Self::Fmod,
            "math.log" => Self::Log,
            "math.pow" => Self::Pow,
            "math.random" => Self::Random,
            "lerp" => Self::Lerp,
            "vector.create" => Self::Vector,
            "vector.magnitude" => Self::Length,
            "vector.dot" => Self::Dot,
            "vector.cross" => Self::Cross,
            "vector.normalize" => Self::Normalize,
            "vector.abs" => Self::VectorAbs,
            "vector.min" => Self::VectorMin,
            "vector.max" => Self::VectorMax,
            "vector.angle" => Self::Angle,
            "distance" => Self::Distance,
            "direction" => Self::Direction,
            "truncate" => Self::Truncate,
            "perpendicular" => Self::Perpendicular,
            "rotate" => Self::Rotate,
            "type" | "typeof" => Self::Type,
            "assert" => Self::Assert,
            "ipairs" | "pairs" => Self::Walker,
            "__moonsteer_power" => Self::Power,
            "__moonsteer_floor_divide" => Self::FloorDivide,
            "__moonsteer_pause" => Self::Pause,
            _ => return None,
        })
    }

    pub(super) fn is(self, other: Self) -> bool {
        !matches!(self, Self::Expensive(_) | Self::Member(_))
            && std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}
