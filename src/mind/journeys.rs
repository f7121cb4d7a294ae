//! How a script learns that its journey has ended.

use std::cell::{Cell, RefCell};

use glam::Vec3;

use super::steering::kept_wish::steering_period;
use super::turn::Turn;
use super::world::World;
use crate::agents::{Journey, Scope};
use crate::crowd::{GoalCrowd, Settling, Stage};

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
        let (stage, changed) = self.look_up_journey(way);
        if let Some(journey) = changed {
            self.mind_mut().keep_journey(journey);
        }
        stage
    }

    /// As [`settle_for`](Self::settle_for), but any change to the journey is left to the caller.
    pub fn look_up_journey(&mut self, way: WayToGoal) -> (Stage, Option<Journey>) {
        let WayToGoal { scope, goal, left, stop_radius, ahead } = way;
        let (agent, mind, max_speed) = (self.agent(), self.mind(), self.max_speed_of(self.rank()));
        let (target, order) = (mind.target, mind.order);
        let before =
            mind.journeys.iter().find(|it| it.scope == scope).copied().unwrap_or(Journey::new(scope));
        let World { agents, senses, terrain, step, dt, .. } = *self.world;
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
            dt: dt as f32,
            steering_period: steering_period(self.world, agent)
                .max(agent.stride().map(|it| it.period))
                .unwrap_or(1),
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
