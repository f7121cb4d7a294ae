use crate::motion::Gear;

/// What an agent is doing about the others round it. Only the avoid pass changes it, in `crowd/avoidance/transitions.rs`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum CrowdState {
    /// It goes where it wishes, and turns aside for others as it must.
    #[default]
    Moving,
    /// It has been stuck, and goes sideways for a while. A body with a turning circle backs off instead.
    Detouring,
    /// It has stopped pressing on a body that will not move, or on those who wait for one.
    Queueing,
    /// It wishes to stand, but is off its post for the sake of one that has the right of way.
    Yielding,
    /// It has a turning circle, and follows a few planned legs out of a tight spot.
    Manoeuvring,
    /// It stands by choice, or is going back to its post.
    Settled,
}

/// What avoidance remembers of an agent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AvoidanceState {
    pub state: CrowdState,
    /// This radius held enough neighbours last time.
    pub reach: f32,
    /// Its last detour was this many radians to the left of its wish.
    pub detour: f32,
    /// This many seconds are left of a detour or a manoeuvre. Below zero, it is the time since one ended.
    pub remaining: f32,
    /// A body that stands still holds it up, so it wants a route round that.
    pub wants_way_round: bool,
    /// It has a place in a queue, so others wait behind it. It keeps that while it tries a detour.
    pub is_in_queue: bool,
    pub gear: Gear,
}
