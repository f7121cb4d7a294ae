//! What a game does to one agent's body between steps.

use glam::Vec3;

use super::ground::off_the_ground;
use crate::agents::{AgentId, CROWD, Details};
use crate::mind::Event;
use crate::simulation::recording::format::Call;
use crate::simulation::{Error, NoSuchAgent, Simulation};
use crate::space::Sweeper;

/// # Bodies
impl Simulation {
    /// Says where an agent is and how it moves: for players, teleports, and physics engines that
    /// own the position. On a level, a scripted agent goes to the nearest ground. One that is on a
    /// link leaves it, if it is moved by more than its radius and the link is not [manual](crate::Link::manual).
    ///
    /// It is a teleport, so it passes through walls. [`nudge`](Self::nudge) does not.
    pub fn set_motion(&mut self, id: AgentId, position: Vec3, velocity: Vec3) -> Result<(), Error> {
        let _call = self.call(|| Call::SetMotion(id.0, position.into(), velocity.into()));
        let ((given, grounded), velocity) =
            (self.checked_point(position, "position")?, self.checked_vector(velocity, "velocity")?);
        let agent = &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        let (before, radius) = (agent.position(), agent.vehicle.radius);
        let moved = given.distance(self.terrain.confine_point(before));
        let is_teleport = moved > radius + CROWD.review_time * agent.vehicle.max_speed;
        if is_teleport {
            // To walk the same way again, after being put back, is not to circle.
            agent.mind.journeys.iter_mut().for_each(|journey| journey.headway = None);
        }
        let mut body = agent.body();
        let has_floor = grounded.is_some_and(|floor| floor.distance(given) <= radius);
        if body.motion.is_groundless && (position == before || !(is_teleport || has_floor)) {
            // A game that hands back what it read, or nearly that, must not move it off to the nearest piece.
            body.place(given);
            self.proximity.note_move(id);
            body.set_whole_velocity(velocity);
            return Ok(());
        }
        let position = match &body.rare.or_none().transit {
            // Only on a link has a body a height over flat ground.
            Some(transit) if transit.is_manual => position,
            Some(_) if moved <= radius => before + (given - self.terrain.confine_point(before)),
            _ => {
                let position = if body.summary.is_scripted { grounded } else { Some(given) };
                let position = position.ok_or_else(|| off_the_ground("position", given))?;
                if let Some(transit) = body.leave_link() {
                    self.outbox.post(Event::LinkLeft { agent: id, link: transit.link });
                }
                position
            }
        };
        let progress = *body.progress;
        body.place(position);
        body.cut_stride_short();
        body.motion.is_groundless = false;
        if !is_teleport {
            // Progress is still measured from where it was, so a body that physics holds back stalls.
            *body.progress = progress;
        }
        body.set_whole_velocity(velocity);
        self.proximity.note_move(id);
        Ok(())
    }

    /// Puts an agent at the end of the link that it is on, from where it walks on. A [manual](crate::Link::manual) link
    /// ends only so. It is an error if the agent is on no link.
    pub fn finish_link(&mut self, id: AgentId) -> Result<(), Error> {
        let _call = self.call(|| Call::FinishLink(id.0));
        let agent = &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        let mut body = agent.body();
        let transit =
            body.leave_link().ok_or_else(|| Error::Invalid(format!("agent {id} is not on a link")))?;
        body.place(transit.to);
        body.wake();
        self.outbox.post(Event::LinkLeft { agent: id, link: transit.link });
        self.proximity.note_move(id);
        Ok(())
    }

    /// Moves an agent at once by `offset`, or as far as obstacles and bounds let it slide. It keeps its
    /// velocity. Nothing stops a body on a manual link, and one on any other link stays where it is.
    pub fn nudge(&mut self, id: AgentId, offset: Vec3) -> Result<(), Error> {
        let _call = self.call(|| Call::Nudge(id.0, offset.into()));
        let (whole_offset, agent) = (offset, self.agent(id)?.agent);
        let offset = self.checked_vector(offset, "offset")?;
        match agent.transit() {
            Some(transit) if transit.is_manual => {
                return self.set_motion(id, agent.position() + whole_offset, agent.whole_velocity());
            }
            None if !agent.motion().is_groundless => {}
            _ => return Ok(()),
        }
        let (radius, mut sweeper) = (agent.radius(), Sweeper::default());
        let free = || sweeper.put_outside(&self.terrain, agent.position(), radius, agent.access());
        let start = self.may_be_buried(agent).then(free).flatten().unwrap_or(agent.position());
        let moved = sweeper.sweep(&self.terrain, start, offset, Vec3::ZERO, (radius, || agent.access()));
        self.set_motion(id, moved.position, agent.whole_velocity())
    }

    /// Scales an agent's top speed, by 0 to 1,000. It is the game's own factor: scripts cannot undo it, their
    /// `speed_scale` multiplies it, and it outlasts a change of behaviour.
    pub fn set_speed_scale(&mut self, id: AgentId, scale: f32) -> Result<(), Error> {
        let _call = self.call(|| Call::SetSpeedScale(id.0, scale));
        let most = Details::MOST_GAME_SPEED;
        if !(0.0..=most).contains(&scale) {
            return Err(Error::Invalid(format!("a speed scale must be from 0 to {most}, not {scale}")));
        }
        self.agent_mut(id)?.game_speed = scale;
        Ok(())
    }

    /// Knocks an agent back. It slides `impulse / mass / drag` metres in all, on top of its steering
    /// and past its limits, but never through a wall.
    pub fn push(&mut self, id: AgentId, impulse: Vec3) -> Result<(), Error> {
        let _call = self.call(|| Call::Push(id.0, impulse.into()));
        let impulse = self.checked_vector(impulse, "impulse")?;
        self.agent_mut(id)?.body().push(impulse);
        Ok(())
    }

    /// Turns an agent at once to face along `direction`.
    pub fn set_heading(&mut self, id: AgentId, direction: Vec3) -> Result<(), Error> {
        let _call = self.call(|| Call::SetHeading(id.0, direction.into()));
        let heading = self.checked_direction(direction, "heading")?;
        let space = self.space();
        self.agent_mut(id)?.body().turn_to(heading, space);
        Ok(())
    }
}
