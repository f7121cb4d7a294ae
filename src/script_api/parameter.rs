//! What a method takes. Each engine checks its arguments by these, before the method's function sees them.

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    /// It may be nil, or be left out.
    pub is_optional: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// NaN is refused, and any other number is clamped to the range. `default` stands for nil.
    Number { least: f64, most: f64, default: f64 },
    /// This is a vector within range, brought into the world's space.
    Point,
    /// This is like a point, but it keeps its height in any world.
    PointInAir,
    /// This is like a point, but on a level it is horizontal.
    Direction,
    /// This is a string to look something up by. The random brains pass the `example`, which is in Lua.
    Text {
        #[cfg_attr(not(any(test, fuzzing)), expect(dead_code))]
        example: &'static str,
    },
    /// This is a string that is kept, so it must be short and be UTF-8.
    Name,
    /// This is anything that a record can hold.
    Value,
    /// This is an agent, which may have gone.
    Agent,
    /// This is an agent, or a target that is a point.
    Target,
    /// This is `own` or `me.memory`.
    Record,
    /// Anything but nil and false is true.
    Flag,
    /// The method's own code reads this table or function.
    Custom {
        #[cfg_attr(not(test), expect(dead_code))]
        lua_type: &'static str,
    },
}

impl Kind {
    pub const NUMBER: Self = Self::number(f64::NEG_INFINITY, f64::INFINITY);

    pub const fn number(least: f64, most: f64) -> Self {
        Self::Number { least, most, default: 0.0 }
    }

    pub const fn named(self, name: &'static str) -> Parameter {
        Parameter { name, kind: self, is_optional: false }
    }
}

impl Parameter {
    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Makes a number optional.
    pub const fn or(mut self, number: f64) -> Self {
        if let Kind::Number { default, .. } = &mut self.kind {
            *default = number;
        }
        self.optional()
    }
}
