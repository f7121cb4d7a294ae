/// An agent's body and its limits, as its behaviour file gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vehicle {
    /// Top speed in metres a second.
    pub max_speed: f32,
    /// Steering budget in newtons. Lower it for wide, heavy turns.
    pub max_force: f32,
    /// Kilograms. Acceleration is at most `max_force / mass`.
    pub mass: f32,
    /// Size of the body in metres.
    pub radius: f32,
    /// Seconds taken to close the gap to a desired velocity. Raise it for a lazier feel.
    pub response_time: f32,
    /// How fast the heading turns, in radians a second. It does not limit the velocity.
    pub turn_rate: f32,
    /// Solid bodies do not overlap each other.
    pub solid: bool,
    /// Seconds ahead that collisions with other agents are avoided. Zero turns it off.
    pub avoid_horizon: f32,
    /// How fast a knock-back dies away, as a rate a second.
    pub drag: f32,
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
        }
    }
}

/// One of a vehicle's numbers, for code that handles them all alike.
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

pub(crate) static VEHICLE_NUMBERS: [VehicleNumber; 8] = [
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
];
