//! Before a step: agents notice how the ground has changed, and bodies are put outside what they are in.

use crate::agents::{Agent, Motion, Pace};
use crate::simulation::Simulation;
use crate::space::Sweeper;
use crate::vehicles::in_range;

/// A step may look at the walls this many times to free bodies, and this many more for each agent. That frees a few
/// hundred, and in a large world a fifth of all.
const FREEING_WORK: usize = 2000;
const FREEING_WORK_FOR_EACH_AGENT: usize = 2;

impl Simulation {
    pub(in crate::simulation) fn notice_alterations(&mut self) {
        let (alterations, agents) = (self.state.planning.take_alterations(), &mut self.state.agents);
        for rank in (0..agents.unparked_count() as u32).take_while(|_| !alterations.is_empty()) {
            let agent = agents.at(rank);
            let (position, radius) = (agent.position(), agent.radius());
            if agent.motion().pace == Pace::Asleep || self.active.program.is_spot(agent) {
                continue;
            } else if agent
                .stride()
                .is_some_and(|it| alterations.may_cover(position, radius + position.distance(it.end)))
            {
                agents.body_mut(rank).cut_stride_short();
            }
            agents.body_mut(rank).motion.is_placed |= alterations.may_cover(position, radius);
            if !agents.at(rank).mind().routes.is_empty() {
                let routes = &mut agents.at_mut(rank).mind.routes;
                routes
                    .iter_mut()
                    .for_each(|route| route.notice(&alterations, position, radius, &self.terrain));
            }
        }
    }

    /// Returns whether it may overlap something that it has not walked into.
    #[inline]
    pub(in crate::simulation) fn may_be_buried(&self, agent: Agent) -> bool {
        let (position, radius) = (agent.position(), agent.radius());
        let (point, reach) = (position.truncate().as_dvec2(), f64::from(radius));
        agent.motion().is_placed
            || self.terrain.obstacles.moving().may_meet(point - reach, point + reach)
            || self.state.planning.alterations.may_cover(position, radius)
    }

    /// The oldest go first. Those that the budget does not reach are suspended for this step.
    pub(super) fn free_bodies(&mut self) {
        let agents = &self.state.agents;
        let is_doubtful = |agent: &Agent| {
            let Motion { is_suspended, is_groundless, pace, .. } = *agent.motion();
            pace != Pace::Asleep
                && (is_suspended || is_groundless || (agent.is_scripted() && self.may_be_buried(*agent)))
        };
        let mut doubtful: Vec<_> =
            agents.unparked().filter(is_doubtful).map(|it| (it.summary().index, it.rank())).collect();
        doubtful.sort_unstable();
        self.scratch.freed = doubtful.iter().map(|&(index, _)| index).collect();
        let (terrain, mut sweeper) = (&self.terrain, Sweeper::default());
        let mut budget = FREEING_WORK + FREEING_WORK_FOR_EACH_AGENT * agents.count();
        for (_, rank) in doubtful {
            let mut body = self.state.agents.body_mut(rank);
            let (position, radius, access) =
                (body.motion.position, body.limits.radius, body.details.access());
            // It may have asked for a route while it could have none.
            self.scratch.is_routing |= body.motion.is_suspended;
            body.motion.is_suspended = body.motion.is_groundless && body.summary.is_scripted;
            if body.motion.is_suspended || !body.summary.is_scripted || body.rare.or_none().transit.is_some()
            {
                continue;
            }
            if terrain.is_open() || sweeper.fits(terrain, position, radius, access) {
                body.motion.is_placed = false;
            } else if budget == 0 {
                body.wake();
                (body.motion.is_suspended, body.motion.is_placed) = (true, true);
            } else {
                sweeper.work = 0;
                let outside = sweeper.put_outside(terrain, position, radius, access);
                budget = budget.saturating_sub(sweeper.work);
                if let Some(outside) = outside {
                    body.place(in_range(outside));
                    body.wake();
                }
                body.motion.is_placed = false;
                if outside.is_some() {
                    self.state.agents.at_mut(rank).corrections += 1;
                    self.telemetry.corrections += 1;
                }
            }
        }
    }
}
