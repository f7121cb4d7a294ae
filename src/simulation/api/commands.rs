//! What a game tells one agent's mind between steps.

use glam::Vec3;

use super::checks::{check_value, store};
use crate::agents::{AgentId, Course, Random, Target, Value};
use crate::mind::Message;
use crate::simulation::recording::format::Call;
use crate::simulation::save::capture_value;
use crate::simulation::{Error, NoSuchAgent, Simulation};

/// # Commands
impl Simulation {
    /// Sets `me.target` to a point or to another agent.
    pub fn set_target(&mut self, id: AgentId, target: impl Into<Target>) -> Result<(), Error> {
        let target: Target = target.into();
        let _call = self.call(|| Call::SetTarget(id.0, target.into()));
        let target = match target {
            Target::Point(point) => {
                self.checked_point(point, "target").map(|(given, grounded)| grounded.unwrap_or(given))?.into()
            }
            Target::Agent(other) => Target::Agent(self.agent(other)?.id()),
        };
        let mut agent = self.agent_mut(id)?;
        if agent.mind.target != Some(target) {
            agent.body().wake();
        }
        let order = agent.mind.order;
        agent.mind.retarget(Some(target));
        if agent.mind.order != order {
            agent.body().progress.begin_order();
        }
        Ok(())
    }

    /// Sets `me.target` to nil.
    pub fn clear_target(&mut self, id: AgentId) -> Result<(), NoSuchAgent> {
        let _call = self.call(|| Call::ClearTarget(id.0));
        let mut agent = self.agent_mut(id)?;
        if agent.mind.target.is_some() {
            agent.body().wake();
        }
        agent.mind.retarget(None);
        Ok(())
    }

    /// Sets `me.path` to a path given to [`add_path`](Self::add_path), or to nil.
    pub fn set_path(&mut self, id: AgentId, name: Option<&str>) -> Result<(), Error> {
        let _call = self.call(|| Call::SetPath(id.0, name.map(Into::into)));
        let paths = &self.terrain.paths;
        if let Some(name) = name.filter(|&name| !paths.contains_key(name)) {
            return Err(Error::unknown("path", name, paths.keys()));
        }
        self.agent_mut(id)?.mind.path = name.map(|name| Course::Named(name.into()));
        self.state.agents.wake(id);
        Ok(())
    }

    /// Changes an agent's behaviour. It keeps its motion, memory and target, and its state if the
    /// new brain has one of that name. Another script starts with no `speed_scale` or `face`.
    pub fn set_behaviour(&mut self, id: AgentId, behaviour: &str) -> Result<(), Error> {
        let _call = self.call(|| Call::SetBehaviour(id.0, behaviour.into()));
        let (behaviour, program) = (self.behaviour_named(behaviour)?, &self.active.program);
        let agent = &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        program.change_behaviour(agent, behaviour, Random::new(self.state.seed), self.state.steps);
        agent.body().wake();
        Ok(())
    }

    /// Sends an agent to one of its brain's states, or into the same one afresh, whatever the cooldowns.
    ///
    /// [`AgentRef::state`](crate::AgentRef::state) shows it at once. The `exit` and `enter` hooks and the
    /// event come as the next step begins. A state with a `claim` is entered only if it wins a place then.
    pub fn set_state(&mut self, id: AgentId, state: &str) -> Result<(), Error> {
        let _call = self.call(|| Call::SetState(id.0, state.into()));
        let role = self.active.program.role(self.state_named(id, state)?);
        let agent = &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        // A brain that never thinks has one state, and nothing to do on entering it.
        if self.active.program.behaviour(agent.behaviour).thinks {
            agent.mind.rare.make_mut().forced_state = role.state.clone();
            agent.body().wake();
        }
        Ok(())
    }

    /// Has an agent turn to face along `direction` however it moves, as `me:face` does. With `None` it
    /// faces the way that it goes.
    pub fn set_facing(&mut self, id: AgentId, direction: Option<Vec3>) -> Result<(), Error> {
        let _call = self.call(|| Call::SetFacing(id.0, direction.map(Into::into)));
        let facing = direction.map(|direction| self.checked_direction(direction, "facing")).transpose()?;
        self.agent_mut(id)?.mind.facing = facing;
        Ok(())
    }

    /// Turns a tag on or off, whatever the agent's behaviour has.
    pub fn set_tag(&mut self, id: AgentId, tag: &str, is_on: bool) -> Result<(), Error> {
        let _call = self.call(|| Call::SetTag(id.0, tag.into(), is_on));
        if self.agent(id)?.has_tag(tag) == is_on {
            return Ok(());
        }
        let agent = &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        let by_behaviour = self.active.program.has_tag(agent.behaviour, tag);
        agent.mind.set_tag(tag.into(), is_on, by_behaviour).map_err(Error::Invalid)?;
        if self.terrain.heeds_tags() {
            agent.reassess_ground();
        }
        Ok(())
    }

    /// Puts an agent in a team, or with `None` back in its behaviour's.
    pub fn set_team(&mut self, id: AgentId, team: Option<&str>) -> Result<(), NoSuchAgent> {
        let _call = self.call(|| Call::SetTeam(id.0, team.map(Into::into)));
        let individual = &mut self.agent_mut(id)?.individual;
        if team.is_some() || individual.get().is_some() {
            individual.make_mut().team = team.map(Into::into);
        }
        Ok(())
    }

    /// Gives one agent a value in place of its behaviour's, or with `None` takes it away. The keys are those
    /// of [`set`](Self::set) less the behaviour, such as `vehicle.max_speed`, `weights.run.evade` and
    /// `params.fear`.
    pub fn set_own_value(&mut self, id: AgentId, key: &str, value: Option<Value>) -> Result<(), Error> {
        let _call = self.call(|| Call::SetOwnValue(id.0, key.into(), value.as_ref().map(capture_value)));
        self.set_own_values(id, [(key, value.as_ref())].into_iter())
    }

    pub(super) fn set_own_values<'a>(
        &mut self,
        id: AgentId,
        changes: impl Iterator<Item = (&'a str, Option<&'a Value>)> + Clone,
    ) -> Result<(), Error> {
        changes
            .clone()
            .filter_map(|(_, value)| value)
            .try_for_each(|it| check_value(it, &self.loader.limits))?;
        let (program, agent) =
            (&self.active.program, &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?);
        let old = agent.individual.list(|individual| &individual.settings);
        let new = program.with_own_values(agent.behaviour, old.to_vec(), changes).map_err(Error::Invalid)?;
        if new != old {
            agent.individual.make_mut().settings = new;
            program.change_behaviour(agent, agent.behaviour, Random::new(self.state.seed), self.state.steps);
        }
        Ok(())
    }

    /// Has one agent steer only once in so many seconds, such as while it is far from the player.
    /// It keeps its last wish in between, and still moves, avoids and collides in every step.
    /// `None` goes back to its behaviour's `steer_interval`.
    pub fn set_steer_interval(&mut self, id: AgentId, seconds: Option<f64>) -> Result<(), Error> {
        self.set_own_value(id, "steer_interval", seconds.map(Value::Number))
    }

    /// Keeps a number of the game's own with an agent, such as its entity. Scripts cannot see it. It is
    /// saved and hashed, so in a lockstep game it must be the same for every player.
    pub fn set_user_data(&mut self, id: AgentId, user_data: u64) -> Result<(), NoSuchAgent> {
        let _call = self.call(|| Call::SetUserData(id.0, user_data));
        self.agent_mut(id).map(|mut agent| agent.user_data = user_data)
    }

    /// Sets a key of `me.memory`. `None` removes it.
    pub fn set_memory(&mut self, id: AgentId, key: &str, value: Option<Value>) -> Result<(), Error> {
        let _call = self.call(|| Call::SetMemory(id.0, key.into(), value.as_ref().map(capture_value)));
        let agent = &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        store(&mut agent.record, key, value, &self.loader.limits)
    }

    /// Sends a message, which the agent's `on` handlers get in the next step, with a nil sender.
    pub fn send(&mut self, id: AgentId, name: &str, value: Option<Value>) -> Result<(), Error> {
        let _call = self.call(|| Call::Send(id.0, name.into(), value.as_ref().map(capture_value)));
        value.iter().try_for_each(|value| check_value(value, &self.loader.limits))?;
        self.state.mail.push(Message { to: self.agent(id)?.id(), sender: None, name: name.into(), value });
        Ok(())
    }
}
