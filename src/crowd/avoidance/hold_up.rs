//! What an agent makes of the bodies that are in its way: whether to wait, go round or step aside.

use glam::Vec2;

use super::context::AvoidanceContext;
use crate::agents::{Agent, CROWD};
use crate::crowd::RightOfWay;
use crate::crowd::bystanders::bars;
use crate::navigation::Bystander;
use crate::senses::Body;

pub(super) struct HoldUp<'a> {
    pub context: &'a AvoidanceContext<'a>,
    pub agent: Agent<'a>,
    pub own: &'a RightOfWay,
    pub nearest: &'a [u32],
}

impl HoldUp<'_> {
    fn others(&self) -> impl Iterator<Item = (&Body, &RightOfWay)> {
        self.nearest.iter().map(|&neighbour| self.context.body_and_right_of_way(neighbour))
    }

    fn offset_of(&self, other: Agent) -> Vec2 {
        (other.position() - self.agent.position()).truncate()
    }

    /// Returns those that are close ahead. With none, it is just a wall that holds the agent up.
    #[inline]
    fn in_the_way(&self) -> impl Iterator<Item = (Agent<'_>, &RightOfWay)> {
        let (position, radius) = (self.agent.position(), self.agent.radius());
        let is_in_the_way = move |&&rank: &&u32| {
            let other = self.context.senses.body(rank);
            let (offset, reach) =
                ((other.position - position).truncate(), CROWD.in_the_way_reach * (other.radius + radius));
            (offset.dot(self.own.wished) > 0.0) & (offset.length_squared() < reach * reach)
        };
        let found = self.nearest.iter().filter(is_in_the_way);
        found.map(|&rank| (self.context.agents.at(rank), &self.context.rights_of_way[rank as usize]))
    }

    fn is_out_of_patience(&self) -> bool {
        self.agent.progress().stalled_for >= CROWD.patience
    }

    /// Returns whether it should ask for a route round. A body that should have made way may be wedged.
    pub fn wants_way_round(&self) -> bool {
        self.in_the_way().any(|(other, theirs)| {
            bars((other, theirs), self.own) && (!theirs.will_yield_to(self.own) || self.is_out_of_patience())
        })
    }

    /// Returns whether it should stop pressing on a body that will not move.
    pub fn heads_a_queue(&self) -> bool {
        let is_square_on = |other| {
            self.offset_of(other).normalize_or_zero().dot(self.own.wished.normalize_or_zero())
                > CROWD.square_on_cosine
        };
        (self.is_out_of_patience() || self.agent.avoidance().is_in_queue)
            && self.in_the_way().any(|(other, theirs)| {
                is_square_on(other) && !theirs.will_yield_to(self.own) && bars((other, theirs), self.own)
            })
    }

    /// Returns whether it is behind one who waits to go its way. Two cannot each be behind the other, so a queue ends.
    pub fn is_behind_a_queue(&self) -> bool {
        self.in_the_way().any(|(other, theirs)| {
            other.avoidance().is_in_queue
                && self.offset_of(other).dot(theirs.wished) > 0.0
                && self.own.wished.dot(theirs.wished) > 0.0
        })
    }

    /// Returns whether it is off its post for the sake of one that is still near.
    pub fn is_yielding(&self) -> bool {
        let is_coming = |other: &Body, theirs: &RightOfWay| {
            let offset = (self.agent.position() - other.position).truncate();
            let reach = if offset.dot(theirs.wished) > 0.0 {
                CROWD.yield_reach_ahead
            } else {
                CROWD.yield_reach_behind
            };
            !theirs.is_idle && offset.length() < reach * (other.radius + self.agent.radius())
        };
        self.own.is_disturbed
            && self
                .others()
                .any(|(other, theirs)| is_coming(other, theirs) && self.own.precedence(theirs).is_lt())
    }

    /// The longer it has been stalled the more seldom, unless the other is coming against it.
    pub fn wants_detour(&self, since_last: f32) -> bool {
        let pause = (CROWD.pause_growth * (self.agent.progress().stalled_for - CROWD.patience))
            .min(CROWD.longest_pause);
        let is_oncoming = |theirs: &RightOfWay| !theirs.is_idle && theirs.wished.dot(self.own.wished) < 0.0;
        // Its own formation will move on, and to go round a file of that would be to walk back along it.
        let mut strangers = self.in_the_way().filter(|(_, theirs)| !self.own.marches_with(theirs));
        strangers.any(|(_, theirs)| since_last >= pause || is_oncoming(theirs))
    }

    /// Returns the neighbours that it may not drive through.
    pub fn bodies(&self) -> Vec<Bystander> {
        let others = self.others().filter(|(_, theirs)| self.own.is_hindered_by(theirs));
        others.map(|(body, _)| Bystander { position: body.position, radius: body.radius }).collect()
    }
}
