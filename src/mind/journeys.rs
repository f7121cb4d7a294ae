//! How a script learns that its journey has ended.

use std::cell::{Cell, RefCell};

use glam::Vec3;

use super::steering::kept_wish::steering_period;
use super::turn::Turn;
use super::world::World;
use crate::agents::{Journey, Scope};
use crate::crowd::{GoalCrowd, Rhythm, Settling, Stage};

/// What a script says of its way to a goal.
pub(crate) struct WayToGoal {
    /// The journey is kept with this record.
    pub scope: Scope,
    pub goal: Vec3,
    pub left: f32,
    pub stop_radius: f32,
    /// This point lies a little further along the way, if that is not straight to the goal.
    pub ahead: Option<Vec3>,
}

impl Turn<'_> {
    pub fn settle_for(&mut self, way: WayToGoal) -> Stage {
        if self.just_goes_on(way.left, way.stop_radius) {
            return Stage::OnTheWay;
        }
        let (stage, changed) = self.look_up_journey(way);
        if let Some(journey) = changed {
            self.mind_mut().keep_journey(journey);
        }
        stage
    }

    #[inline]
    fn rhythm(&self) -> Rhythm {
        let (world, agent) = (self.world, self.agent());
        let steering_period =
            steering_period(world, agent).max(agent.stride().map(|it| it.period)).unwrap_or(1);
        Rhythm { beat: world.step.wrapping_add(agent.id().0), dt: world.dt as f32, steering_period }
    }

    /// Returns whether the agent is on its way, and its journey needs no look in this step. That spares a read of its details.
    #[inline]
    pub fn just_goes_on(&mut self, left: f32, stop_radius: f32) -> bool {
        let agent = self.agent();
        let goes_on = agent.limits().is_plain
            && !agent.intent().has_stop
            && self.output.minds.get(self.lane()).is_none()
            && self.rhythm().is_between_looks(left, stop_radius, agent.limits().max_speed);
        if goes_on {
            self.unsteady();
        }
        goes_on
    }

    /// As [`settle_for`](Self::settle_for), but any change to the journey is left to the caller.
    pub fn look_up_journey(&mut self, way: WayToGoal) -> (Stage, Option<Journey>) {
        let (rhythm, max_speed) = (self.rhythm(), self.max_speed_of(self.rank()));
        let WayToGoal { scope, goal, left, stop_radius, ahead } = way;
        let (agent, mind) = (self.agent(), self.mind());
        let (target, order) = (mind.target, mind.order);
        let before =
            mind.journeys.iter().find(|it| it.scope == scope).copied().unwrap_or(Journey::new(scope));
        let World { agents, senses, terrain, step, .. } = *self.world;
        // This borrows the last search's buffer.
        self.forget_search();
        let (hits, work) = (RefCell::new(&mut self.output.search.hits), Cell::new(0));
        let ahead = ahead.unwrap_or(goal);
        let mut settling = Settling {
            crowd: GoalCrowd {
                agents,
                senses,
                terrain,
                agent,
                target,
                max_speed,
                goal,
                left,
                ahead,
                hits,
                work,
                is_piled: false.into(),
            },
            journey: before,
            stop_radius,
            order,
            step,
            rhythm,
        };
        let stage = settling.advance();
        let (after, work, until) = (settling.journey, settling.crowd.work.get(), settling.holds_until());
        self.output.steadiness.holds_until(self.lane(), until);
        self.charge(work);
        (stage, (after != before).then_some(after))
    }

    /// Notes that the game has heard of the arrival that the running function has come to.
    pub(super) fn mark_stops_as_reported(&mut self) {
        let (own, order) = (self.own, self.mind().order);
        let is_its = |journey: &Journey| journey.scope == own || journey.scope == Scope::MEMORY;
        if self.mind().journeys.iter().any(is_its) {
            let journeys = self.mind_mut().journeys.iter_mut().filter(|journey| is_its(journey));
            journeys
                .filter_map(|journey| journey.stop.as_mut())
                .for_each(|stop| stop.reported_for = Some(order));
        }
    }
}
