//! The functions of Luau, of the prelude and of `world` that compiled code has its own forms of.

#[derive(Clone, Copy, Debug)]
pub(crate) enum Builtin {
    /// A function of one number that is too dear to work out for idle lanes.
    Dear(fn(f64) -> f64),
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
    /// `^`.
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
    /// `ipairs` and `pairs`.
    Walker,
    Cast,
    IsFree,
    Field,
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
            "world.cast" => Self::Cast,
            "world.is_free" => Self::IsFree,
            "world.field" => Self::Field,
            "__moonsteer_power" => Self::Power,
            "__moonsteer_floor_divide" => Self::FloorDivide,
            "__moonsteer_pause" => Self::Pause,
            _ => return None,
        })
    }

    pub(super) fn is(self, other: Self) -> bool {
        !matches!(self, Self::Dear(_)) && std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}
