//! Which agents there are.

use glam::Vec3;

use super::ground::off_the_ground;
use crate::agents::{AgentId, Pose, Random, Target};
use crate::mind::Event;
use crate::simulation::recording::format::Call;
use crate::simulation::{AgentRef, Error, NoSuchAgent, Simulation, Spawn};

/// # Agents
impl Simulation {
    /// Returns the names that can be spawned, in order.
    pub fn behaviours(&self) -> impl Iterator<Item = &str> {
        self.active.program.behaviours.iter().map(|behaviour| &*behaviour.name)
    }

    /// Adds an agent, at rest and facing along x. On a level it goes to the nearest ground, and a
    /// scripted one must have some within 5 m.
    pub fn spawn(&mut self, behaviour: &str, position: Vec3) -> Result<AgentId, Error> {
        let _call = self.call(|| Call::Spawn(behaviour.into(), position.into()));
        let (behaviour, (given, grounded)) =
            (self.behaviour_named(behaviour)?, self.checked_point(position, "position")?);
        let is_scripted = self.active.program.behaviour(behaviour).script.is_some();
        let position =
            grounded.or((!is_scripted).then_some(given)).ok_or_else(|| off_the_ground("position", given))?;
        if self.state.agents.count() >= self.loader.limits.agents {
            return Err(Error::Invalid(format!(
                "the world is at its limit of {} agents",
                self.loader.limits.agents
            )));
        }
        let agent = &mut self.state.agents.add(position);
        self.active.program.assign_first_behaviour(
            agent,
            behaviour,
            Random::new(self.state.seed),
            self.state.steps,
        );
        self.proximity.note_move(agent.id);
        Ok(agent.id)
    }

    /// Adds an agent with all that `spawn` says of it. If any of that is wrong, it adds none.
    pub fn spawn_with(&mut self, spawn: &Spawn) -> Result<AgentId, Error> {
        let _call = self.call(|| Call::SpawnWith(Box::new(spawn.into())));
        if let Some(Target::Agent(other)) = spawn.target {
            // Otherwise the id that is about to be given out would pass.
            self.agent(other)?;
        }
        let id = self.spawn(&spawn.behaviour, spawn.position)?;
        self.fit_out(id, spawn).map(|()| id).inspect_err(|_| self.state.agents.take_back())
    }

    fn fit_out(&mut self, id: AgentId, spawn: &Spawn) -> Result<(), Error> {
        self.set_own_values(id, spawn.own_values.iter().map(|(key, value)| (key.as_str(), Some(value))))?;
        self.set_team(id, spawn.team.as_deref())?;
        spawn.tags.iter().try_for_each(|(tag, is_on)| self.set_tag(id, tag, *is_on))?;
        spawn.memory.iter().try_for_each(|(key, value)| self.set_memory(id, key, Some(value.clone())))?;
        spawn.target.into_iter().try_for_each(|target| self.set_target(id, target))?;
        self.set_path(id, spawn.path.as_deref())?;
        self.set_facing(id, spawn.facing)?;
        self.set_speed_scale(id, spawn.speed_scale)?;
        let velocity = self.checked_vector(spawn.velocity, "velocity")?;
        self.set_heading(id, spawn.heading.or(spawn.facing).or(velocity.try_normalize()).unwrap_or(Vec3::X))?;
        let state = spawn.state.as_deref().map(|state| self.state_named(id, state)).transpose()?;

        let agent = &mut self.state.agents.get_mut(id).ok_or(NoSuchAgent(id))?;
        agent.body().motion.velocity = velocity;
        agent.user_data = spawn.user_data;
        if spawn.label.is_some() {
            agent.individual.make_mut().label = spawn.label.clone();
        }
        if let Some(role) = state {
            self.active.program.begin_in(agent, role, Random::new(self.state.seed), self.state.steps);
        }
        Ok(())
    }

    /// Removes an agent. Its pursuers lose their target on the next step.
    pub fn despawn(&mut self, id: AgentId) -> Result<(), NoSuchAgent> {
        let _call = self.call(|| Call::Despawn(id.0));
        self.state.agents.remove(id).ok_or(NoSuchAgent(id))
    }

    /// A game whose level does this must hear of it, as its id has gone stale.
    pub(crate) fn despawn_on_cue(&mut self, id: AgentId) -> Result<(), NoSuchAgent> {
        let _call = self.call(|| Call::Despawn(id.0));
        self.despawn(id)?;
        if self.timeline.is_some() {
            self.outbox.post(Event::Despawned { agent: id });
        }
        Ok(())
    }

    /// Returns one agent.
    pub fn agent(&self, id: AgentId) -> Result<AgentRef<'_>, NoSuchAgent> {
        self.state.agents.get(id).map(|agent| AgentRef { simulation: self, agent }).ok_or(NoSuchAgent(id))
    }

    /// Returns every agent, in spawn order.
    pub fn agents(&self) -> impl Iterator<Item = AgentRef<'_>> + Clone {
        self.state.agents.living().map(|agent| AgentRef { simulation: self, agent })
    }

    /// Returns how many agents there are.
    pub fn agent_count(&self) -> usize {
        self.state.agents.count()
    }

    /// Returns where to draw every agent, in spawn order. Each is its [`AgentRef::pose`].
    pub fn poses(&self) -> impl Iterator<Item = (AgentId, Pose)> + Clone {
        self.agents().map(|agent| (agent.id(), agent.pose()))
    }
}
