//! What an agent makes of the bodies that are in its way: whether to wait, go round or step aside.

use glam::Vec2;

use super::RightOfWay;
use super::avoidance_context::{AvoidanceContext, Neighbour};
use super::bystanders::bars;
use crate::agents::Agent;
use crate::navigation::Bystander;
use crate::senses::Body;

/// Seconds of getting nowhere after which an agent stops counting on others to move.
const PATIENCE: f32 = 3.0;
/// The most seconds between the detours of an agent that stays stalled.
pub(super) const LONGEST_PAUSE: f32 = 10.0;
/// In the sum of their radii. An idle agent keeps out of the way of one that is this near: coming, and going.
const COURTESY: (f32, f32) = (10.0, 2.0);

pub(super) struct HoldUp<'a> {
    pub context: &'a AvoidanceContext<'a>,
    pub agent: Agent<'a>,
    pub own: &'a RightOfWay,
    pub nearest: &'a [Neighbour],
}

impl HoldUp<'_> {
    fn others(&self) -> impl Iterator<Item = (&Body, &RightOfWay)> {
        self.nearest.iter().map(|&neighbour| self.context.body_and_right_of_way(neighbour))
    }

    fn offset_of(&self, other: Agent) -> Vec2 {
        (other.position() - self.agent.position()).truncate()
    }

    /// Those that are close ahead. With none, it is just a wall that holds the agent up.
    fn in_the_way(&self) -> impl Iterator<Item = (Agent<'_>, &RightOfWay)> {
        let others = self.nearest.iter().map(|&it| self.context.agent(it));
        others.zip(self.others().map(|(_, theirs)| theirs)).filter(|&(other, _)| {
            let (offset, touching) = (self.offset_of(other), other.radius() + self.agent.radius());
            offset.dot(self.own.wished) > 0.0 && offset.length() < 1.5 * touching
        })
    }

    fn is_out_of_patience(&self) -> bool {
        self.agent.progress().stalled_for >= PATIENCE
    }

    /// Whether it should ask for a route round. A body that should have made way may be wedged.
    pub fn is_balked(&self) -> bool {
        self.in_the_way().any(|(other, theirs)| {
            bars((other, theirs), self.own) && (!theirs.will_yield_to(self.own) || self.is_out_of_patience())
        })
    }

    /// Whether it should stop pressing on a body that will not move.
    pub fn heads_a_queue(&self) -> bool {
        let is_square_on =
            |other| self.offset_of(other).normalize_or_zero().dot(self.own.wished.normalize_or_zero()) > 0.5;
        (self.is_out_of_patience() || self.agent.avoidance().is_waiting)
            && self.in_the_way().any(|(other, theirs)| {
                is_square_on(other) && !theirs.will_yield_to(self.own) && bars((other, theirs), self.own)
            })
    }

    /// Whether it is behind one who waits to go its way. Two cannot each be behind the other, so a queue ends.
    pub fn is_in_a_queue(&self) -> bool {
        self.in_the_way().any(|(other, theirs)| {
            other.avoidance().is_waiting
                && self.offset_of(other).dot(theirs.wished) > 0.0
                && self.own.wished.dot(theirs.wished) > 0.0
        })
    }

    /// Whether it is off its post for the sake of one that is still near.
    pub fn is_yielding(&self) -> bool {
        let is_coming = |other: &Body, theirs: &RightOfWay| {
            let offset = (self.agent.position() - other.position).truncate();
            let reach = if offset.dot(theirs.wished) > 0.0 { COURTESY.0 } else { COURTESY.1 };
            !theirs.is_idle && offset.length() < reach * (other.radius + self.agent.radius())
        };
        self.own.is_disturbed
            && self
                .others()
                .any(|(other, theirs)| is_coming(other, theirs) && self.own.precedence(theirs).is_lt())
    }

    /// The longer it has been stalled the more seldom, unless the other is coming against it.
    pub fn wants_detour(&self, since_last: f32) -> bool {
        let pause = (2.0 * (self.agent.progress().stalled_for - PATIENCE)).min(LONGEST_PAUSE);
        let is_oncoming = |theirs: &RightOfWay| !theirs.is_idle && theirs.wished.dot(self.own.wished) < 0.0;
        self.in_the_way().any(|(_, theirs)| since_last >= pause || is_oncoming(theirs))
    }

    /// The neighbours that it may not drive through.
    pub fn bodies(&self) -> Vec<Bystander> {
        let others = self.others().filter(|(_, theirs)| self.own.is_hindered_by(theirs));
        others.map(|(body, _)| Bystander { position: body.position, radius: body.radius }).collect()
    }
}
