/// An agent's body and its limits, as its behaviour file gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vehicle {
    /// Top speed in metres a second.
    pub max_speed: f32,
    /// This is the steering budget, in newtons. Lower it for wide, heavy turns.
    pub max_force: f32,
    /// It is in kilograms. Acceleration is at most `max_force / mass`.
    pub mass: f32,
    /// Size of the body in metres.
    pub radius: f32,
    /// It takes this many seconds to close the gap to a desired velocity. Raise it for a lazier feel.
    pub response_time: f32,
    /// How fast the heading turns, in radians a second. Without a turning radius, it does not limit the velocity.
    pub turn_rate: f32,
    /// Solid bodies do not overlap each other.
    pub solid: bool,
    /// Collisions with other agents are avoided this many seconds ahead. Zero turns it off.
    pub avoid_horizon: f32,
    /// How fast a knock-back dies away, as a rate a second.
    pub drag: f32,
    /// It is in metres. Above zero, the body moves only along its heading, and turns no tighter than this.
    pub turning_radius: f32,
    /// How fast a body with a turning radius may back up, in metres a second.
    pub reverse_speed: f32,
    /// It never chooses to go slower than this, in metres a second.
    pub min_speed: f32,
    /// When two agents meet, the one with the lower priority gives way.
    pub priority: f32,
}

impl Vehicle {
    /// With no size, nothing avoids it, touches it or makes way for it.
    #[inline]
    pub(crate) fn has_body(&self) -> bool {
        self.radius > 0.0
    }

    /// Returns the names of two numbers that cannot both hold, and why.
    pub(crate) fn contradiction(&self) -> Option<([&'static str; 2], String)> {
        let Self { min_speed, max_speed, reverse_speed, turning_radius, turn_rate, .. } = *self;
        if min_speed > max_speed {
            Some((
                ["min_speed", "max_speed"],
                format!("`min_speed` is {min_speed}, above `max_speed`, which is {max_speed}"),
            ))
        } else if min_speed > 0.0 && reverse_speed > 0.0 {
            Some((
                ["min_speed", "reverse_speed"],
                "a body with a `min_speed` never stops, so it cannot have a `reverse_speed`".into(),
            ))
        } else if turning_radius > 0.0 && turn_rate == 0.0 {
            let cause = "a body with a `turning_radius` steers by turning, so its `turn_rate` cannot be 0";
            Some((["turning_radius", "turn_rate"], cause.into()))
        } else {
            None
        }
    }
}

impl Default for Vehicle {
    fn default() -> Self {
        Self {
            max_speed: 4.0,
            max_force: 12.0,
            mass: 1.0,
            radius: 0.4,
            response_time: 0.1,
            turn_rate: 12.0,
            solid: false,
            avoid_horizon: 0.0,
            drag: 5.0,
            turning_radius: 0.0,
            reverse_speed: 0.0,
            min_speed: 0.0,
            priority: 0.0,
        }
    }
}

/// This is one of a vehicle's numbers, for code that handles them all alike.
#[derive(Debug)]
pub(crate) struct VehicleNumber {
    pub name: &'static str,
    pub least: f64,
    pub doc: &'static str,
    pub field: fn(&mut Vehicle) -> &mut f32,
}

impl VehicleNumber {
    /// Small enough that no product of two limits overflows.
    pub const MOST: f64 = 1e9;
}

pub(crate) static VEHICLE_NUMBERS: [VehicleNumber; 12] = [
    VehicleNumber { name: "max_speed", least: 0.0, doc: "Top speed, m/s.", field: |v| &mut v.max_speed },
    VehicleNumber { name: "max_force", least: 0.0, doc: "Steering budget, N.", field: |v| &mut v.max_force },
    VehicleNumber { name: "mass", least: 1e-6, doc: "Mass, kg.", field: |v| &mut v.mass },
    VehicleNumber { name: "radius", least: 0.0, doc: "Size of the body, m.", field: |v| &mut v.radius },
    VehicleNumber {
        name: "response_time",
        least: 0.0,
        doc: "Time taken to reach a desired velocity, s.",
        field: |v| &mut v.response_time,
    },
    VehicleNumber {
        name: "turn_rate",
        least: 0.0,
        doc: "How fast the heading turns, rad/s.",
        field: |v| &mut v.turn_rate,
    },
    VehicleNumber {
        name: "avoid_horizon",
        least: 0.0,
        doc: "How far ahead other agents are avoided, s. Zero is off.",
        field: |v| &mut v.avoid_horizon,
    },
    VehicleNumber {
        name: "drag",
        least: 0.0,
        doc: "How fast a knock-back dies away, 1/s.",
        field: |v| &mut v.drag,
    },
    VehicleNumber {
        name: "turning_radius",
        least: 0.0,
        doc: "Its tightest turn, m. Zero lets it move any way.",
        field: |v| &mut v.turning_radius,
    },
    VehicleNumber {
        name: "reverse_speed",
        least: 0.0,
        doc: "How fast it backs up, with a turning radius, m/s.",
        field: |v| &mut v.reverse_speed,
    },
    VehicleNumber {
        name: "min_speed",
        least: 0.0,
        doc: "The slowest that it chooses to go, m/s.",
        field: |v| &mut v.min_speed,
    },
    VehicleNumber {
        name: "priority",
        least: -VehicleNumber::MOST,
        doc: "The lower gives way.",
        field: |v| &mut v.priority,
    },
];
