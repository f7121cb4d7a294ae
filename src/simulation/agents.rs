//! What a host does to agents between steps.

use glam::Vec3;

use super::ground::off_the_ground;
use super::{AgentRef, Error, NoSuchAgent, Simulation};
use crate::crowd::{Agent, AgentId, Course, Individual, Random, Record, Target, Value};
use crate::mind::{Event, Message};
use crate::motion::is_sane;
use crate::pack::{Limits, suggestion};

fn check_value(value: &Value, limits: &Limits) -> Result<(), Error> {
    value.check().map_err(Error::invalid)?;
    if value.bulk() > limits.record_bytes {
        return Err(Error::Invalid(format!("the value is over the limit of {} bytes", limits.record_bytes)));
    }
    Ok(())
}

/// Sets a key, or leaves the record as it was.
pub(super) fn store(
    record: &mut Record,
    key: &str,
    value: Option<Value>,
    limits: &Limits,
) -> Result<(), Error> {
    value.iter().try_for_each(|value| check_value(value, limits))?;
    record.set_within(key, value, limits.record_keys, limits.record_bytes).map_err(Error::Invalid)
}

impl Simulation {
    fn agent_mut(&mut self, id: AgentId) -> Result<&mut Agent, NoSuchAgent> {
        self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))
    }

    fn admit(&self, vector: Vec3, name: &str) -> Result<Vec3, Error> {
        if !is_sane(vector) {
            return Err(Error::Invalid(format!("the {name} must be finite and within 1e12, not {vector}")));
        }
        Ok(self.state.terrain.space.admit(vector))
    }

    /// `point` in the world's space, and then on a level's ground, if any is in reach.
    fn admit_point(&self, point: Vec3, name: &str) -> Result<(Vec3, Option<Vec3>), Error> {
        self.admit(point, name)?;
        let point = self.state.terrain.admit_point(point);
        Ok((point, self.state.terrain.settle(point)))
    }

    fn behaviour_named(&self, name: &str) -> Result<u32, Error> {
        let program = &self.minds.program;
        program.behaviour_named(name).ok_or_else(|| Error::no_such_behaviour(name, program))
    }

    /// The names that can be spawned, in order.
    pub fn behaviours(&self) -> impl Iterator<Item = &str> {
        self.minds.program.behaviours.iter().map(|behaviour| &*behaviour.name)
    }

    /// Adds an agent, at rest and facing along x. On a level it goes to the nearest ground, and a
    /// scripted one must have some within 5 m.
    pub fn spawn(&mut self, behaviour: &str, position: Vec3) -> Result<AgentId, Error> {
        let (behaviour, (given, grounded)) =
            (self.behaviour_named(behaviour)?, self.admit_point(position, "position")?);
        let is_scripted = self.minds.program.behaviour(behaviour).script.is_some();
        let position =
            grounded.or((!is_scripted).then_some(given)).ok_or_else(|| off_the_ground("position", given))?;
        if self.state.agents.count() >= self.loader.limits.agents {
            return Err(Error::Invalid(format!(
                "the world is at its limit of {} agents",
                self.loader.limits.agents
            )));
        }
        let agent = self.state.agents.add(position);
        self.minds.program.cast_afresh(agent, behaviour, Random::new(self.state.seed), self.state.steps);
        Ok(agent.id)
    }

    /// Removes an agent. Its pursuers lose their target on the next step.
    pub fn despawn(&mut self, id: AgentId) -> Result<(), NoSuchAgent> {
        self.state.agents.remove(id).ok_or(NoSuchAgent(id))
    }

    /// One agent.
    pub fn agent(&self, id: AgentId) -> Result<AgentRef<'_>, NoSuchAgent> {
        self.state.agents.get(id).map(|agent| AgentRef { simulation: self, agent }).ok_or(NoSuchAgent(id))
    }

    /// Every agent, in spawn order.
    pub fn agents(&self) -> impl Iterator<Item = AgentRef<'_>> + Clone {
        self.state.agents.living().map(|agent| AgentRef { simulation: self, agent })
    }

    /// How many agents there are.
    pub fn agent_count(&self) -> usize {
        self.state.agents.count()
    }

    /// Sets `me.target` to a point or to another agent.
    pub fn set_target(&mut self, id: AgentId, target: impl Into<Target>) -> Result<(), Error> {
        let target = match target.into() {
            Target::Point(point) => {
                self.admit_point(point, "target").map(|(given, grounded)| grounded.unwrap_or(given))?.into()
            }
            Target::Agent(other) => Target::Agent(self.agent(other)?.id()),
        };
        self.agent_mut(id)?.mind.retarget(Some(target));
        Ok(())
    }

    /// Sets `me.target` to nil.
    pub fn clear_target(&mut self, id: AgentId) -> Result<(), NoSuchAgent> {
        self.agent_mut(id).map(|agent| agent.mind.retarget(None))
    }

    /// Sets `me.path` to a path given to [`add_path`](Self::add_path), or to nil.
    pub fn set_path(&mut self, id: AgentId, name: Option<&str>) -> Result<(), Error> {
        let paths = &self.state.terrain.paths;
        if let Some(name) = name.filter(|&name| !paths.contains_key(name)) {
            return Err(Error::Invalid(format!(
                "there is no path `{name}`; {}",
                suggestion(name, paths.keys())
            )));
        }
        self.agent_mut(id)?.mind.path = name.map(|name| Course::Named(name.into()));
        Ok(())
    }

    /// Changes an agent's behaviour. It keeps its motion, memory and target, and its state if the
    /// new brain has one of that name. Another script starts with no `speed_scale` or `face`.
    pub fn set_behaviour(&mut self, id: AgentId, behaviour: &str) -> Result<(), Error> {
        let (behaviour, program) = (self.behaviour_named(behaviour)?, &self.minds.program);
        let agent = self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        program.recast(agent, behaviour, Random::new(self.state.seed), self.state.steps);
        Ok(())
    }

    /// Has one agent steer only once in so many seconds, such as while it is far from the player.
    /// It keeps its last wish in between, and still moves, avoids and collides in every step.
    /// `None` goes back to its behaviour's `steer_interval`.
    pub fn set_steer_interval(&mut self, id: AgentId, seconds: Option<f64>) -> Result<(), Error> {
        let agent = self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        self.minds.program.set_steer_interval(agent, seconds).map_err(Error::Invalid)
    }

    /// Says where an agent is and how it moves: for players, teleports, and physics engines that
    /// own the position. On a level, a scripted agent goes to the nearest ground. One that is on a
    /// link leaves it, if it is moved by more than its radius.
    pub fn set_motion(&mut self, id: AgentId, position: Vec3, velocity: Vec3) -> Result<(), Error> {
        let ((given, grounded), velocity) =
            (self.admit_point(position, "position")?, self.admit(velocity, "velocity")?);
        let agent = self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        let stays_on_link = agent.transit.is_some() && given.distance(agent.position) <= agent.vehicle.radius;
        let position = if agent.scripted && !stays_on_link { grounded } else { Some(given) };
        let position = position.ok_or_else(|| off_the_ground("position", given))?;
        if let Some(transit) = agent.transit.take_if(|_| !stays_on_link) {
            self.outbox.post(Event::LinkLeft { agent: id, link: transit.link });
        }
        // Progress is still measured from where it was, so a body that physics holds back stalls.
        let progress = agent.progress;
        agent.place(position);
        agent.progress = progress;
        agent.set_whole_velocity(velocity);
        Ok(())
    }

    /// Knocks an agent back. It slides `impulse / mass / drag` metres in all, on top of its steering
    /// and past its limits, but never through a wall.
    pub fn push(&mut self, id: AgentId, impulse: Vec3) -> Result<(), Error> {
        let impulse = self.admit(impulse, "impulse")?;
        let agent = self.agent_mut(id)?;
        agent.slide.push(impulse, agent.vehicle.mass);
        Ok(())
    }

    /// Turns an agent at once to face along `direction`.
    pub fn set_heading(&mut self, id: AgentId, direction: Vec3) -> Result<(), Error> {
        let heading = self.admit(direction, "heading")?.try_normalize();
        let heading = heading.ok_or_else(|| Error::invalid("a heading cannot be zero"))?;
        let agent = self.agent_mut(id)?;
        (agent.heading, agent.previous.heading) = (heading, heading);
        Ok(())
    }

    /// Sets a key of `me.memory`. `None` removes it.
    pub fn set_memory(&mut self, id: AgentId, key: &str, value: Option<Value>) -> Result<(), Error> {
        let agent = self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        store(&mut agent.mind.record, key, value, &self.loader.limits)
    }

    /// Sends a message, which the agent's `on` handlers get in the next step, with a nil sender.
    pub fn send(&mut self, id: AgentId, name: &str, value: Option<Value>) -> Result<(), Error> {
        value.iter().try_for_each(|value| check_value(value, &self.loader.limits))?;
        self.state.mail.push(Message { to: self.agent(id)?.id(), sender: None, name: name.into(), value });
        Ok(())
    }
}

/// For scenes.
impl Simulation {
    pub(crate) fn give_tag(&mut self, id: AgentId, tag: &str) -> Result<(), Error> {
        let agent = self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        let by_behaviour = self.minds.program.has_tag(agent.behaviour, tag);
        agent.mind.set_tag(tag.into(), true, by_behaviour).map_err(Error::Invalid)
    }

    /// Gives an agent a team, a label and values of its own, in place of any that it had.
    pub(crate) fn set_individual(&mut self, id: AgentId, individual: Individual) -> Result<(), NoSuchAgent> {
        let agent = self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        agent.individual = individual.into();
        self.minds.program.recast(agent, agent.behaviour, Random::new(self.state.seed), self.state.steps);
        Ok(())
    }
}
