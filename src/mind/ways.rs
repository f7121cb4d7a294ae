//! How a script learns the way to a goal: from the field that its crowd shares, or from a route of its own.

use glam::Vec3;

use super::explanation::{Purpose, Shape};
use super::turn::Turn;
use crate::agents::{Mind, Target};
use crate::navigation::{Aim, Directions, Reader, RouteUpdate};

/// One unit of the planner's work costs this much fuel.
const PLANNER_WORK: usize = 8;

/// What asking the way does to a mind.
pub(crate) enum RouteChange {
    Own(RouteUpdate),
    /// It begins to read a field, and drops the route in this slot.
    Shared(Option<usize>),
}

impl RouteChange {
    pub fn apply(self, mind: &mut Mind) {
        match self {
            Self::Own(update) => {
                mind.reads_field &= update.aim() == Aim::Measure;
                update.apply(&mut mind.routes);
            }
            Self::Shared(slot) => {
                mind.reads_field = true;
                slot.map(|slot| mind.routes.remove(slot));
            }
        }
    }
}

impl Turn<'_> {
    /// Returns which way to go now, or `None` if there is no way. It asks the planner when it needs to.
    pub fn route(&mut self, goal: Vec3, aim: Aim) -> Option<Directions> {
        let (found, change) = self.look_up_route(goal, aim);
        if let Some(change) = change {
            change.apply(self.mind_mut());
        }
        if let Some(found) = found.filter(|_| aim != Aim::Measure) {
            self.draw(Purpose::Route, Shape::Point(found.corner));
        }
        found
    }

    /// Returns whether there is a way to `goal`. If it cannot tell yet, it asks the planner.
    pub fn can_reach(&mut self, goal: Vec3) -> Option<bool> {
        self.reach_at_once(goal)
            .or_else(|| self.route(goal, Aim::Measure).map_or(Some(false), Directions::proves_a_way))
    }

    /// Does the part of that which changes nothing.
    pub fn reach_at_once(&mut self, goal: Vec3) -> Option<bool> {
        let (world, agent) = (self.world, self.agent());
        if world.terrain.is_open() && world.terrain.regions.is_empty() {
            return Some(true);
        }
        let Some(goal) = self.settle(goal) else { return Some(false) };
        let request = agent.route_request(goal, Aim::Measure);
        let (answer, work) = world.planner.lock().has_way(world.terrain, world.meshed, request);
        self.charge(work * PLANNER_WORK);
        answer
    }

    /// As [`route`](Self::route), but any change to the agent's mind is left to the caller.
    #[inline]
    pub fn look_up_route(&mut self, goal: Vec3, aim: Aim) -> (Option<Directions>, Option<RouteChange>) {
        match self.read_field(goal, aim) {
            Some((found, change)) => {
                self.unsteady();
                (Some(found), change)
            }
            None => self.follow_own_route(goal, aim),
        }
    }

    #[inline]
    fn read_field(&self, goal: Vec3, aim: Aim) -> Option<(Directions, Option<RouteChange>)> {
        let (world, agent) = (self.world, self.agent());
        let field = world.chases.field_for(agent, goal).filter(|_| aim != Aim::Measure)?;
        let is_old =
            self.output.minds.get(self.lane()).map_or(agent.intent().reads_field, |it| it.reads_field);
        let mut found =
            field.directions(agent.position(), goal, if is_old { Reader::Old } else { Reader::New })?;
        let follower = || agent.route_follower(world.terrain, world.step, world.dt);
        if world.terrain.obstacles.moving().count() > 0 {
            found = follower().skirt(found).ok()?;
        }
        if is_old {
            return Some((found, None));
        }
        let routes = &self.mind().routes;
        let slot = follower().slot_for(routes, goal, aim, found.left);
        // A field knows nothing of the bodies that such a route goes round.
        slot.is_none_or(|slot| routes[slot].bystanders.is_none())
            .then_some((found, Some(RouteChange::Shared(slot))))
    }

    #[inline(never)]
    fn follow_own_route(&mut self, goal: Vec3, aim: Aim) -> (Option<Directions>, Option<RouteChange>) {
        let (agent, goal) = (self.agent(), self.world.agents.destination(goal, self.mind().target));
        let route_follower = agent.route_follower(self.world.terrain, self.world.step, self.world.dt);
        self.charge(self.mind().routes.len() + self.fuel_to_follow(agent.position(), goal));
        let (found, update) = route_follower.directions(&self.mind().routes, goal, aim);
        if !found.is_some_and(|found| found.is_steady) || matches!(self.mind().target, Some(Target::Agent(_)))
        {
            self.unsteady();
        }
        (found, update.map(RouteChange::Own))
    }
}
