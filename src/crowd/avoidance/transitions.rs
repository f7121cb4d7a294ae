//! The crowd's state machine. Its thresholds are in [`CROWD`].
//!
//! In each step an agent takes the first of these states whose condition holds.
//!
//! | State | Begins | Ends |
//! |---|---|---|
//! | queueing | it waits for its turn at a link | its turn has come |
//! | yielding | it must back out of a lane for an oncoming vehicle | that one is far off, or in the open |
//! | manoeuvring | it has a turning circle, is stuck, and a way out is found | its legs are done, or no longer serve |
//! | yielding | it is off its post, and one with the right of way is near or about to land | that one has passed, or has swept it far along in the open |
//! | detouring | it is stuck on a body, and has not given up on passing | its time is up |
//! | queueing | it has long pressed on a body that will not move, or on a queue | it is no longer hampered |
//! | settled | it wishes to stand | it wishes to go somewhere else |
//! | moving | | |

use super::context::AvoidanceContext;
use super::hold_up::HoldUp;
use super::limits::{VelocityLimits, turned};
use crate::agents::{Agent, AvoidanceState, CROWD, CrowdState, Manoeuvre};
use crate::crowd::{KeepClear, RightOfWay};
use crate::motion::Drive;
use crate::vehicles::TightSpot;

/// This is one agent, in one step.
pub(super) struct Transition<'a> {
    pub context: &'a AvoidanceContext<'a>,
    pub agent: Agent<'a>,
    pub own: &'a RightOfWay,
    pub drive: Drive,
    pub link_circle: Option<&'a KeepClear>,
}

/// Returns what [`AvoidanceState::remaining`] has come down to in this step.
#[inline]
fn remaining(agent: Agent, dt: f32) -> f32 {
    (agent.avoidance().remaining - dt).max(-CROWD.longest_pause)
}

#[inline]
fn is_stuck(own: &RightOfWay, remaining: f32) -> bool {
    own.is_held_up && own.is_hampered && remaining <= -CROWD.retry_time
}

/// Returns the next state of an agent that need not look at anyone. It is at rest, or it does not avoid and is not stuck.
#[inline(always)]
pub(super) fn unhindered(context: &AvoidanceContext, agent: Agent) -> Option<AvoidanceState> {
    let (own, remaining) = (
        &context.rights_of_way[agent.rank() as usize],
        remaining(agent, agent.move_time(context.step, context.dt)),
    );
    let just_walks = || {
        agent.limits().avoid_horizon == 0.0
            && !(agent.limits().has_turning_circle || own.is_disturbed || is_stuck(own, remaining))
            && remaining <= 0.0
            && !context.link_circles.contains_key(&agent.rank())
    };
    let state = if own.is_idle { CrowdState::Settled } else { CrowdState::Moving };
    let next =
        AvoidanceState { state, remaining, wants_way_round: false, is_in_queue: false, ..agent.avoidance() };
    (own.is_at_rest || just_walks()).then_some(next)
}

impl Transition<'_> {
    #[inline]
    pub fn remaining(&self) -> f32 {
        remaining(self.agent, self.context.dt)
    }

    /// Returns whether it has got nowhere for long enough to try something else.
    #[inline]
    pub fn is_stuck(&self) -> bool {
        is_stuck(self.own, self.remaining())
    }

    #[inline]
    pub fn is_manoeuvring(&self) -> bool {
        self.agent.rare_motion().manoeuvre.is_under_way()
    }

    /// Returns the state of an agent that has nothing in its way.
    #[inline]
    pub fn in_the_clear(&self, reach: f32) -> AvoidanceState {
        let AvoidanceState { detour, gear, .. } = self.agent.avoidance();
        AvoidanceState { reach, detour, gear, remaining: self.remaining(), ..AvoidanceState::default() }
    }

    /// `limits` must hold the agent's neighbours, which were found within `reach`.
    pub fn next(&self, limits: &mut VelocityLimits, reach: f32) -> (AvoidanceState, Manoeuvre) {
        let Self { context, agent, own, .. } = *self;
        let hold_up = HoldUp { context, agent, own, nearest: &limits.nearest };
        let is_behind_queue = own.is_hampered && hold_up.is_behind_a_queue();
        let mut next = AvoidanceState {
            is_in_queue: is_behind_queue || (own.is_hampered && hold_up.heads_a_queue()),
            wants_way_round: self.is_stuck() && hold_up.wants_way_round(),
            ..self.in_the_clear(reach)
        };
        if let Some(circle) = self.link_circle.filter(|circle| circle.is_waiting && !self.is_manoeuvring()) {
            (next.state, next.is_in_queue, next.remaining) =
                (CrowdState::Queueing, true, next.remaining.min(0.0));
            next.wants_way_round = circle.needs_other_way && self.is_stuck();
            return (next, Manoeuvre::NONE);
        }
        if self.drive.has_turning_circle() && hold_up.must_back_out() {
            (next.state, next.remaining) = (CrowdState::Yielding, 0.0);
            return (next, Manoeuvre::NONE);
        }
        let is_due = self.is_due_to_try();
        let manoeuvre = self.manoeuvre(&hold_up, is_due, &mut next.remaining);
        // One that follows routes has already asked for a way round what it waits for.
        let has_given_up = is_behind_queue || (next.is_in_queue && !agent.mind().routes.is_empty());
        next.state = if manoeuvre.is_under_way() {
            CrowdState::Manoeuvring
        } else if hold_up.is_yielding() || (self.link_circle.is_some() && own.is_idle && own.is_nimble) {
            next.remaining = next.remaining.min(0.0);
            CrowdState::Yielding
        } else if next.remaining > 0.0 {
            CrowdState::Detouring
        } else if is_due && !has_given_up && hold_up.wants_detour(-next.remaining) {
            (next.detour, next.remaining) = self.choose_detour(limits);
            CrowdState::Detouring
        } else if next.is_in_queue {
            CrowdState::Queueing
        } else if own.is_idle {
            CrowdState::Settled
        } else {
            CrowdState::Moving
        };
        (next, manoeuvre)
    }

    /// A vehicle's way out is expensive to find, so those of a jam are found in different steps.
    fn is_due_to_try(&self) -> bool {
        let chance = || self.context.random.branch(!self.agent.id().0).unit();
        self.is_stuck()
            && (!self.drive.has_turning_circle() || chance() < f64::from(self.context.dt / CROWD.retry_time))
    }

    /// Returns the manoeuvre to go on with or to begin, if any. It sets `remaining` when one begins or ends.
    fn manoeuvre(&self, hold_up: &HoldUp, is_due: bool, remaining: &mut f32) -> Manoeuvre {
        let Self { context, agent, own, drive, .. } = *self;
        let spot = || TightSpot { agent, drive, terrain: context.terrain, bodies: hold_up.bodies() };
        let current = agent.rare_motion().manoeuvre;
        if current.is_under_way() {
            if *remaining > 0.0 && spot().still_serves(current, own.wished) {
                return current;
            }
            *remaining = 0.0;
        } else if is_due
            && drive.has_turning_circle()
            && let Some(found) = spot().way_out(own.wished)
        {
            *remaining = CROWD.longest_manoeuvre;
            return found;
        }
        Manoeuvre::NONE
    }

    /// Returns an angle and its seconds. It goes to the side where it can move fastest. The longer it has been stuck,
    /// the more chance decides.
    fn choose_detour(&self, limits: &mut VelocityLimits) -> (f32, f32) {
        let (wished, angle) = (self.own.wished, CROWD.detour_angle);
        let mut random = self.context.random.branch(self.agent.id().0);
        let doubt = (self.agent.progress().stalled_for / CROWD.doubt_time).min(1.0);
        let mut freedom = |angle: f32| {
            let aim = turned(wished, angle);
            limits.allowed.nearest(aim, self.drive.max_speed).dot(aim)
                * (1.0 + doubt * random.signed() as f32)
        };
        let detour = if freedom(angle) > CROWD.right_bias * freedom(-angle) { angle } else { -angle };
        let crossing = 2.0 * self.agent.radius() / wished.length().max(1e-3);
        let seconds = (crossing + self.drive.response_time).min(CROWD.longest_detour);
        (detour, seconds * (1.0 + doubt * random.unit() as f32))
    }
}
