//! How two neighbours share the work of keeping clear of each other.

use std::cmp::Ordering;

use glam::Vec2;

use crate::agents::Target;
use crate::crowd::RightOfWay;
use crate::senses::Body;

/// The most seconds ahead that an idle agent makes way.
const NOTICE: f32 = 1.0;
/// Agents whose wishes have at least this cosine between them are going the same way.
const ALIKE: f32 = 0.5;
/// The most seconds ahead that solid agents who are going the same way keep clear of each other.
const CLOSE_RANKS: f32 = 0.25;
/// A latecomer and those who have settled at its goal keep clear of each other for this many seconds ahead, which is time to brake.
const JOINING: f32 = 0.4;
/// A body that goes this many times as fast as another can does not count on it to get clear.
const OUTPACES: f32 = 2.0;
/// A body within this many times the sum of their radii is close upon another.
const PRESSING: f32 = 1.5;

/// What an agent must do about one neighbour.
pub(super) struct AvoidanceShare {
    /// This is its share of turning aside, for so many seconds ahead, from a neighbour of this velocity.
    pub share: f32,
    pub horizon: f32,
    pub velocity: Vec2,
    /// It picks its side by where it wishes to go, and not by where it is going.
    pub goes_by_wish: bool,
    /// It may not press on the neighbour.
    pub keeps_off: bool,
}

impl AvoidanceShare {
    #[inline(always)]
    pub fn towards(
        (me, own): (&Body, &RightOfWay),
        (other, theirs): (&Body, &RightOfWay),
        horizon: f32,
    ) -> Self {
        let share = if theirs.avoids { 0.5 } else { 1.0 };
        let usual = Self {
            share,
            horizon,
            velocity: other.velocity.truncate(),
            goes_by_wish: false,
            keeps_off: true,
        };
        let can_press = own.is_solid && theirs.is_solid;
        match own.precedence(theirs) {
            // If it dodged, the other would follow, and drive it before it for ever.
            _ if theirs.visits(own) => Self { share: 0.0, ..usual },
            Ordering::Equal if own.visits(theirs) => {
                Self { share: 1.0, horizon: horizon.min(JOINING), ..usual }
            }
            Ordering::Greater if theirs.is_nimble => {
                let will_shove = can_press && (!theirs.is_idle || own.is_held_up || theirs.is_disturbed);
                let is_too_fast = own.speed > OUTPACES * theirs.top_speed;
                if (theirs.avoids || will_shove) && !is_too_fast {
                    Self { share: 0.0, keeps_off: !can_press, ..usual }
                } else {
                    usual
                }
            }
            // One that is held up is not moving, but would be.
            Ordering::Less if theirs.is_nimble && !theirs.is_idle => {
                let notice = || NOTICE.min(seconds_to_goal(other, theirs));
                let horizon = if own.is_idle { horizon.min(notice()) } else { horizon };
                Self { share: 1.0, horizon, velocity: theirs.wished, ..usual }
            }
            Ordering::Less => Self { share: 1.0, ..usual },
            // One that slows for its goal would otherwise be swept past it by those behind, and have to go back round them.
            Ordering::Equal
                if own.is_arriving != theirs.is_arriving
                    && own.avoids
                    && theirs.avoids
                    && are_walking(own, theirs)
                    && !own.shares_goal_with(theirs) =>
            {
                Self { share: if own.is_arriving { 0.0 } else { 1.0 }, ..usual }
            }
            // To keep clear of each other, those in a crush at a door would hang back from it.
            Ordering::Equal if can_press && are_fellows(own, theirs) => {
                if own.is_hampered || theirs.is_hampered {
                    Self { share: 0.0, keeps_off: false, ..usual }
                } else {
                    Self { horizon: horizon.min(CLOSE_RANKS), ..usual }
                }
            }
            // A latecomer would otherwise creep over the last metres, and stop well short of those who have settled.
            Ordering::Equal if can_press && is_joining(own, theirs) => {
                Self { horizon: horizon.min(JOINING), goes_by_wish: true, ..usual }
            }
            Ordering::Equal if can_press && is_joining(theirs, own) => {
                Self { horizon: horizon.min(JOINING), ..usual }
            }
            // Otherwise a stream of others would carry one along, or hold it for as long as it flowed.
            Ordering::Equal if own.avoids && theirs.avoids && are_walking(own, theirs) => {
                match (own.is_hampered, theirs.is_hampered) {
                    (true, false) => Self { share: 0.0, ..usual },
                    (false, true) => Self { share: 1.0, velocity: theirs.wished, ..usual },
                    // Where two streams have jammed across each other, keeping off would leave no way through.
                    (true, true) if can_press && own.course.dot(theirs.course) > -ALIKE => {
                        match (own.is_lingering, theirs.is_lingering) {
                            // One that is being carried along with the wrong stream gets through first.
                            (true, false) => Self { share: 0.0, keeps_off: false, ..usual },
                            (false, true) => Self { share: 1.0, ..usual },
                            _ => Self { keeps_off: false, ..usual },
                        }
                    }
                    _ => usual,
                }
            }
            // It would otherwise go the long way round, or shun a body that is beyond its goal.
            _ if theirs.is_idle && is_edging_in(me, own, horizon) => {
                Self { share: 1.0, horizon: seconds_to_goal(me, own), goes_by_wish: true, ..usual }
            }
            _ => usual,
        }
    }
}

/// Returns whether an idle body has one with the right of way close upon it. In a crowd it could only flee ahead of
/// that one, into the very place that it is making for.
#[inline]
pub(super) fn is_pressed_by((me, own): (&Body, &RightOfWay), (other, theirs): (&Body, &RightOfWay)) -> bool {
    own.is_idle
        && !theirs.is_idle
        && other.position.distance(me.position) < PRESSING * (other.radius + me.radius)
        && own.precedence(theirs).is_lt()
}

/// Returns whether one that is pressed may push this neighbour aside, and so need not avoid it.
#[inline]
pub(super) fn can_shoulder(own: &RightOfWay, theirs: &RightOfWay) -> bool {
    own.is_solid && theirs.is_solid && theirs.is_idle && theirs.is_nimble && own.precedence(theirs).is_ge()
}

/// Returns whether it is all but at its goal, and has been turned aside.
#[inline]
fn is_edging_in(body: &Body, right_of_way: &RightOfWay, horizon: f32) -> bool {
    right_of_way.is_nimble && right_of_way.is_hampered && seconds_to_goal(body, right_of_way) < horizon
}

#[inline]
fn seconds_to_goal(body: &Body, right_of_way: &RightOfWay) -> f32 {
    match right_of_way.target {
        Some(Target::Point(goal)) => goal.distance(body.position) / right_of_way.wished.length(),
        _ => f32::INFINITY,
    }
}

/// Returns whether `latecomer` is on its way to the goal at which `settled` stands.
#[inline]
fn is_joining(latecomer: &RightOfWay, settled: &RightOfWay) -> bool {
    latecomer.is_nimble && !latecomer.is_idle && settled.is_idle && latecomer.shares_goal_with(settled)
}

/// Returns whether both are on their way, and can step sideways.
#[inline]
fn are_walking(one: &RightOfWay, other: &RightOfWay) -> bool {
    [one, other].iter().all(|it| it.is_nimble && !it.is_idle)
}

/// Returns whether both are walking in one direction, or to one place.
#[inline]
fn are_fellows(one: &RightOfWay, other: &RightOfWay) -> bool {
    are_walking(one, other) && (one.course.dot(other.course) > ALIKE || one.shares_goal_with(other))
}
