//! Carries out, in order of id, what scripts did to the world in a step.

use std::collections::HashSet;

use glam::Vec3;

use crate::agents::{AgentId, Random, Scope};
use crate::mind::{Act, DeferredCommand, Event, Failure, Fault, OutsideInput, SpawnOptions, TeamWrite};
use crate::simulation::Simulation;

impl Simulation {
    /// The last write to each key wins.
    pub(super) fn land_team_writes(&mut self) {
        let mut writes = std::mem::take(&mut self.scratch.team_writes);
        if writes.is_empty() {
            return;
        }
        writes.sort_by_key(|write| write.agent);
        let mut written = HashSet::new();
        let mut winners: Vec<_> =
            writes.iter().rev().filter(|it| written.insert((&it.team, &it.key))).collect();
        winners.reverse();
        // Removals go first, as they make room.
        winners.sort_by_key(|write| write.value.is_some());

        let mut full = HashSet::new();
        for &TeamWrite { agent, site, ref team, ref key, ref value } in winners {
            let limits = &self.loader.limits;
            let record = self.state.teams.0.entry(team.clone()).or_default();
            if full.contains(team) && record.get(Scope::MEMORY, key.as_bytes()).is_none() {
                continue;
            }
            if let Err(reason) =
                record.set_within(key, value.clone(), limits.record_keys, limits.record_bytes)
            {
                full.insert(team);
                self.refuse(agent, site, || format!("a write to `me.team` was dropped: {reason}"));
            }
        }
        let (agents, program) = (&self.state.agents, &self.active.program);
        self.state
            .teams
            .forget_if_too_many(agents.count(), agents.living().map(|agent| &**program.team_of(agent)));
    }

    pub(super) fn run_deferred_commands(&mut self) {
        let mut deferred_commands = std::mem::take(&mut self.scratch.deferred_commands);
        deferred_commands.sort_by_key(|command| command.agent);
        let seed = Random::new(self.state.seed);
        for DeferredCommand { agent, site, act } in deferred_commands {
            let agents = &mut self.state.agents;
            match act {
                // A parent that has just despawned still leaves its young.
                Act::Spawn { behaviour, position, options } => {
                    if self.has_room_to_spawn(agent, site) {
                        let options = options.map(|options| *options).unwrap_or_default();
                        self.spawn_offspring(agent, behaviour, position, options);
                    }
                }
                Act::Despawn => {
                    self.outbox.pending.extend(agents.remove(agent).map(|()| Event::Despawned { agent }))
                }
                Act::Become(behaviour) => {
                    if let Some(mut agent) = agents.get_mut(agent) {
                        self.active.program.change_behaviour(&mut agent, behaviour, seed, self.state.steps);
                        agent.body().wake();
                    }
                }
                Act::Push(impulse) => {
                    if let Some(mut agent) = agents.get_mut(agent) {
                        agent.body().push(impulse);
                    }
                }
            }
        }
    }

    fn has_room_to_spawn(&mut self, parent: AgentId, site: usize) -> bool {
        let (agents, limits) = (&self.state.agents, &self.loader.limits);
        let (limit, what) = if agents.offspring >= limits.spawned {
            (limits.spawned, "living agents that scripts have spawned")
        } else if agents.count() >= limits.agents {
            (limits.agents, "agents")
        } else {
            return true;
        };
        if !std::mem::replace(&mut self.active.has_refused_a_spawn, true) {
            self.refuse(parent, site, || {
                format!("a spawn was refused: the world is at its limit of {limit} {what}")
            });
        }
        false
    }

    fn spawn_offspring(&mut self, parent: AgentId, behaviour: u32, position: Vec3, options: SpawnOptions) {
        let SpawnOptions { velocity, heading, target, memory, team } = options;
        self.state.agents.offspring += 1;
        let agent = &mut self.state.agents.add(position);
        self.active.program.assign_first_behaviour(
            agent,
            behaviour,
            Random::new(self.state.seed),
            self.state.steps,
        );
        agent.is_offspring = true;
        let mut body = agent.body();
        body.motion.velocity = velocity;
        body.turn_to(heading.or(velocity.try_normalize()).unwrap_or(body.motion.heading), self.terrain.space);
        agent.mind.target = target;
        for (key, value) in memory.iter().flat_map(|memory| memory.iter()) {
            agent.record.set(Scope::MEMORY, key, Some(value.clone()));
        }
        if team.is_some() {
            agent.individual.make_mut().team = team;
        }
        let behaviour = self.active.program.behaviour(behaviour).name.clone();
        self.outbox.pending.push(Event::Spawned { agent: agent.id, behaviour, parent });
    }

    /// Reports, once for each site, something that it asked for and did not get. It stays switched on.
    fn refuse(&mut self, agent: AgentId, site: usize, message: impl FnOnce() -> String) {
        if self.active.reported.insert((site, None)) {
            let function = self.active.program.sites[site].place.clone();
            self.report(
                &Fault {
                    site,
                    agent,
                    failure: Failure::ordinary(message()),
                    function,
                    outside_input: OutsideInput::None,
                },
                "",
            );
        }
    }
}
