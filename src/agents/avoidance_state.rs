use crate::motion::Gear;

/// What avoidance remembers of an agent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AvoidanceState {
    /// A radius that held enough neighbours last time.
    pub reach: f32,
    /// The angle by which it is going round something.
    pub detour: f32,
    /// Seconds left of that.
    pub remaining: f32,
    /// It is held up by a body that stands still, and wants a route round.
    pub is_balked: bool,
    /// It has long been held up by such a body, or behind those who are, and has stopped pressing on.
    pub is_waiting: bool,
    pub gear: Gear,
    /// It is idle, and keeping out of another's way. This lasts only within a step.
    pub is_yielding: bool,
}
