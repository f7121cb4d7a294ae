//! Before a step: gives each agent its pace, by its distance from the viewers.
//!
//! A sleeping agent that no viewer is close to waking is *parked*, and no step looks at it. That changes no result.
//! A spot is always parked.

use super::viewers::{LEEWAY, Viewers};
use crate::agents::{Agent, Pace, Stride, Tier};
use crate::program::Program;
use crate::simulation::Simulation;

/// Returns the seconds between an agent's turns, as far as its distance goes.
#[inline]
fn interval(tiers: &[Tier], distance: f32) -> f64 {
    tiers.iter().rfind(|tier| distance > tier.beyond).map_or(0.0, |tier| tier.every)
}

fn is_viewer(agent: Agent, by_behaviour: &[bool]) -> bool {
    let own = agent.own_tags().iter().find(|(name, _)| **name == *Tier::VIEWER);
    own.map_or(by_behaviour[agent.behaviour() as usize], |&(_, is_on)| is_on)
}

/// Returns whether a sleeping agent will stay so until a viewer has left the `anchors`.
#[inline]
fn can_be_parked(agent: Agent, program: &Program, anchors: &Viewers) -> bool {
    let tiers = &program.behaviour(agent.behaviour()).detail;
    !agent.is_scripted()
        || agent.motion().is_groundless
        || interval(tiers, anchors.distance(agent.position()) - LEEWAY).is_infinite()
}

impl Simulation {
    /// A spot is unparked when it is added or changed.
    pub(in crate::simulation) fn park_spots(&mut self) {
        let (agents, program) = (&mut self.state.agents, &self.active.program);
        for rank in (0..agents.unparked_count() as u32).rev() {
            if program.is_spot(agents.at(rank)) {
                agents.park(rank);
            }
        }
    }

    pub(super) fn choose_paces(&mut self) {
        self.state.mail.iter().for_each(|message| self.state.agents.wake(message.to));
        self.park_spots();
        let (agents, program, step, dt) =
            (&mut self.state.agents, &*self.active.program, self.state.steps, self.state.dt);
        let has_tiers = program.behaviours.iter().any(|behaviour| !behaviour.detail.is_empty());
        let by_behaviour: Vec<_> =
            (0..program.behaviours.len() as u32).map(|it| program.has_tag(it, Tier::VIEWER)).collect();
        let watching =
            agents.unparked().take_while(|_| has_tiers).filter(|&agent| is_viewer(agent, &by_behaviour));
        let viewers = Viewers::new(watching.map(Agent::position).collect());
        if viewers.have_left(&self.scratch.anchors) {
            self.scratch.anchors = Viewers::new(viewers.places.clone());
            agents.unpark_unless(|agent| can_be_parked(agent, program, &self.scratch.anchors));
        }
        self.scratch.has_far = false;
        // Parking moves a row that has already been looked at.
        for rank in (0..agents.unparked_count() as u32).rev() {
            let agent = agents.at(rank);
            let (motion, tiers) = (agent.motion(), || &program.behaviour(agent.behaviour()).detail);
            if motion.pace == Pace::Near && !motion.is_groundless && (!has_tiers || tiers().is_empty()) {
                continue;
            }
            let every = match motion.is_groundless {
                _ if !agent.is_scripted() => 0.0,
                true => f64::INFINITY,
                // It is seen to the end of a link or a knock-back.
                false if agent.transit().is_some() || agent.is_sliding() => 0.0,
                false => interval(tiers(), viewers.distance(motion.position)),
            };
            let (old, period) = (motion.pace, (every / dt + 0.5) as u64);
            let pace = match agent.stride().filter(|stride| stride.period == period) {
                _ if every.is_infinite() && old == Pace::Near => Pace::Drowsy,
                _ if every.is_infinite() => Pace::Asleep,
                _ if period <= 1 => Pace::Near,
                Some(stride) if step < stride.until => Pace::Striding,
                Some(_) if !step.wrapping_add(agent.id().0).is_multiple_of(period) => Pace::Steering,
                _ => Pace::Thinking,
            };
            let is_parked = pace == Pace::Asleep
                && !is_viewer(agent, &by_behaviour)
                && can_be_parked(agent, program, &self.scratch.anchors);
            self.scratch.has_far |= pace.is_far();
            let mut body = agents.body_mut(rank);
            if !pace.is_far() {
                body.cut_stride_short();
            } else if pace != Pace::Striding {
                // Consecutive ids take consecutive steps, so a crowd's work is spread evenly.
                let until = step.saturating_add(period - step.wrapping_add(body.summary.id.0) % period);
                let (end, heading) = (body.motion.position, body.motion.heading);
                body.motion.is_placed |= body.rare.or_none().stride.is_some_and(|stride| step < stride.until);
                body.rare.make_mut().stride = Some(Stride { end, heading, until, period });
            }
            body.motion.pace = pace;
            if pace == Pace::Asleep && old != pace {
                body.fall_asleep();
                // It will not hear of changes to the ground.
                agents
                    .at_mut(rank)
                    .mind
                    .routes
                    .iter_mut()
                    .for_each(|route| (route.is_stale, route.sighting) = (true, None));
            }
            if is_parked {
                agents.park(rank);
            }
        }
    }
}
