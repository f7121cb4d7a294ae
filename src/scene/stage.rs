//! Sets a scene up in a simulation, and plays its timeline.

use std::collections::BTreeMap;

use super::Scene;
use super::groups::Datum;
use super::obstacle_ids::ObstacleIds;
use super::roster::Roster;
use super::scenery::NamedObstacle;
use super::spawning::{at, set_targets, spawn_groups};
use super::timeline::{Action, AgentAction};
use super::validation::vet;
use crate::agents::{AgentId, Random, Value};
use crate::pack::{Diagnostic, Diagnostics, Name, suggestion};
use crate::simulation::{Builder, Error, Simulation, Snapshot, Timeline};
use crate::space::ObstacleId;

/// It keeps nothing of a run, so it also fits a simulation that is resumed or rewound.
pub(crate) struct Stage {
    pub scene: Scene,
    pub roster: Roster,
    obstacle_ids: ObstacleIds,
    /// The cues that repeat, by index.
    repeating: Vec<usize>,
    /// The world before any agent is in it.
    furnished: Snapshot,
    piece_keys: BTreeMap<String, u64>,
}

impl Timeline for Stage {
    fn play(&self, simulation: &mut Simulation) -> Vec<Diagnostic> {
        let mut due: Vec<_> =
            self.due(simulation.steps(), simulation.dt()).into_iter().map(|cue| (cue, 0)).collect();
        let first = self.scene.timeline.partition_point(|cue| cue.on.is_none());
        for (index, cue) in self.scene.timeline.iter().enumerate().skip(first) {
            let times = cue.on.as_ref().map_or(0, |on| simulation.just_emitted(&on.key));
            due.extend((0..times).map(|nth| (index, nth)));
        }
        due.into_iter().filter_map(|(index, nth)| self.play_cue(index, nth, simulation).err()).collect()
    }

    fn agents_named(&self, name: &str, simulation: &Simulation) -> Result<Vec<AgentId>, String> {
        if self.roster.names().all(|known| known != name) {
            return Err(format!(
                "the scene has no agent `{name}`; {}",
                suggestion(name, self.roster.names())
            ));
        }
        Ok(self.roster.members(name, simulation).map(|agent| agent.id()).collect())
    }

    fn obstacle_named(&self, name: &str, simulation: &Simulation) -> Result<ObstacleId, String> {
        if self.obstacle_ids.names().all(|known| known != name) {
            return Err(format!(
                "the scene has no obstacle `{name}`; {}",
                suggestion(name, self.obstacle_ids.names())
            ));
        }
        self.obstacle_ids
            .standing(name, 0, &self.scene, simulation)
            .ok_or_else(|| format!("`{name}` is not standing now"))
    }
}

impl Stage {
    /// Builds the scene's world with `builder`'s packs, and all powers. The simulation does not hold the stage.
    pub fn set_up(scene: Scene, builder: Builder) -> Result<(Self, Simulation), Error> {
        let mut simulation = scene.shape(builder).allow_all().watch_with_packs(scene.files()).build()?;
        Ok((Self::new(scene, &mut simulation)?, simulation))
    }

    /// Fills a world that has been given the scene's [`shape`](Scene::shape).
    pub(super) fn new(scene: Scene, simulation: &mut Simulation) -> Result<Self, Error> {
        let roster = Self::check(&scene, simulation)?;
        let repeating =
            (0..scene.timeline.len()).filter(|&index| scene.timeline[index].repeat.is_some()).collect();
        let (obstacle_ids, furnished) = (ObstacleIds::new(&scene), simulation.snapshot());
        let mut stage =
            Self { obstacle_ids, piece_keys: scene.piece_keys(), scene, roster, repeating, furnished };
        stage.furnish(simulation).map_err(Diagnostics::from)?;
        simulation.mesh_ahead();
        stage.furnished = simulation.snapshot();
        stage.spawn_groups(simulation)?;
        Ok(stage)
    }

    /// Returns whether `scene` has all the names that it uses.
    pub fn check(scene: &Scene, simulation: &Simulation) -> Result<Roster, Diagnostics> {
        let mut found = Diagnostics::default();
        let roster = Roster::new(scene);
        vet(scene, &roster, simulation.program(), &mut found);
        found.or(roster)
    }

    /// Puts any simulation at the scene's start, as if it had been set up with `seed`.
    pub fn restart(&self, simulation: &mut Simulation, seed: u64) -> Result<(), Error> {
        simulation.restore(&self.furnished)?;
        simulation.reseed(seed);
        self.spawn_groups(simulation)
    }

    fn spawn_groups(&self, simulation: &mut Simulation) -> Result<(), Error> {
        let random = Random::new(simulation.seed()).branch(u64::MAX);
        spawn_groups(&self.scene.groups, false, random, &self.roster, simulation)
            .map_err(Diagnostics::from)?;
        Ok(())
    }

    fn furnish(&self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let scene = &self.scene;
        for piece in &scene.pieces {
            simulation.put_piece(self.piece_keys[&piece.key], &piece.value).map_err(at(&piece.place))?;
        }
        for NamedObstacle { shape, options, place, .. } in &scene.obstacles {
            simulation.add_obstacle_with(shape.clone(), options.clone()).map_err(at(place))?;
        }
        self.obstacle_ids.reserve(simulation);
        for region in &scene.regions {
            simulation.add_region(region.value.clone()).map_err(at(&region.place))?;
        }
        for link in &scene.links {
            simulation.add_link(link.value.clone()).map_err(at(&link.place))?;
        }
        for path in &scene.paths {
            simulation.add_path(&path.key, path.value.clone()).map_err(at(&path.place))?;
        }
        for field in &scene.fields {
            simulation.add_field(&field.key, field.value.clone()).map_err(at(&field.place))?;
        }
        for var in &scene.vars {
            simulation
                .set_var(&var.key, self.roster.value(&var.value, simulation))
                .map_err(at(&var.place))?;
        }
        Ok(())
    }

    /// Plays the cues that are due, and takes a step.
    pub fn step(&self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let failures = self.play(simulation);
        simulation.step();
        failures.into_iter().next().map_or(Ok(()), Err)
    }

    /// Returns the indices of the cues that are due, in order.
    fn due(&self, step: u64, dt: f64) -> Vec<usize> {
        let timeline = &self.scene.timeline;
        let [first, end] =
            [step, step + 1].map(|step| timeline.partition_point(|cue| cue.step_of(0, dt) < step));
        let is_due = |&index: &usize| {
            timeline[index].plays_before(step + 1, dt) > timeline[index].plays_before(step, dt)
        };
        let begun = self.repeating.iter().copied().take_while(|&index| index < first);
        begun.filter(is_due).chain(first..end).collect()
    }

    fn play_cue(
        &self,
        index: usize,
        nth_in_step: u32,
        simulation: &mut Simulation,
    ) -> Result<(), Diagnostic> {
        let cue = &self.scene.timeline[index];
        match &cue.action {
            Action::AddObstacle(obstacle) => {
                // When the cue repeats, the new one takes the place of the last.
                obstacle.name.iter().for_each(|name| self.remove_obstacle(name, index, simulation));
                let id = self.obstacle_ids.given((simulation.steps(), index), &self.scene, simulation.dt());
                simulation.stand_obstacle(id, obstacle.shape.clone(), obstacle.options.clone())
            }
            Action::AddRegion(region) => simulation.add_region(region.clone()).map(drop),
            Action::RemoveRegion(name) => {
                let named: Vec<_> =
                    simulation.regions().filter(|it| it.1.name() == name.key).map(|it| it.0).collect();
                named.into_iter().try_for_each(|id| simulation.remove_region(id).map(drop))
            }
            Action::AddLink(link) => simulation.add_link(link.clone()).map(drop),
            Action::RemoveLink(name) => {
                let named: Vec<_> =
                    simulation.links().filter(|it| it.1.name() == name.key).map(|it| it.0).collect();
                named.into_iter().try_for_each(|id| simulation.remove_link(id).map(drop))
            }
            Action::RemoveObstacle(name) => {
                self.remove_obstacle(name, index, simulation);
                Ok(())
            }
            Action::PutLevel(name, level) => simulation.put_piece(self.piece_keys[&name.key], level),
            Action::RemoveLevel(name) => {
                self.piece_keys.get(&name.key).and_then(|&key| simulation.remove_piece(key));
                Ok(())
            }
            Action::SetVar(key, datum) => simulation.set_var(key, self.value(datum, simulation)),
            Action::Spawn(groups) => {
                let random = Random::new(simulation.seed()).branch(u64::MAX - 1).branch(index as u64);
                return spawn_groups(
                    groups,
                    true,
                    random.branch(simulation.steps() | u64::from(nth_in_step) << 32),
                    &self.roster,
                    simulation,
                );
            }
            Action::Agents(name, action) => self.act_on(&name.key, action, simulation),
        }
        .map_err(at(&cue.place))
    }

    /// Does nothing if it is not standing.
    fn remove_obstacle(&self, name: &Name, cue: usize, simulation: &mut Simulation) {
        if let Some(id) = self.obstacle_ids.standing(&name.key, cue, &self.scene, simulation) {
            simulation.remove_obstacle(id).ok();
        }
    }

    fn value(&self, datum: &Option<Datum>, simulation: &Simulation) -> Option<Value> {
        self.roster.value(datum.as_ref()?, simulation)
    }

    fn act_on(&self, name: &str, action: &AgentAction, simulation: &mut Simulation) -> Result<(), Error> {
        let ids: Vec<AgentId> = self.roster.members(name, simulation).map(|agent| agent.id()).collect();
        let value = match action {
            AgentAction::SetTarget(Some(target)) => {
                return set_targets(&ids, target, self.roster.middle_of(name), &self.roster, simulation);
            }
            AgentAction::SetMemory(_, datum) | AgentAction::Send(_, datum) => self.value(datum, simulation),
            _ => None,
        };
        for id in ids {
            let (position, velocity) =
                simulation.agent(id).map(|agent| (agent.position(), agent.velocity()))?;
            match action {
                AgentAction::Despawn => simulation.despawn_on_cue(id)?,
                // The others of a group may not have come to the link yet.
                AgentAction::FinishLink if simulation.agent(id)?.link().is_none() => {}
                AgentAction::FinishLink => simulation.finish_link(id)?,
                AgentAction::SetTarget(_) => simulation.clear_target(id)?,
                AgentAction::SetPath(path) => {
                    simulation.set_path(id, path.as_ref().map(|name| name.key.as_str()))?
                }
                AgentAction::SetBehaviour(behaviour) => simulation.set_behaviour(id, &behaviour.key)?,
                AgentAction::SetVelocity(velocity) => simulation.set_motion(id, position, *velocity)?,
                AgentAction::SetPosition(position) => simulation.set_motion(id, *position, velocity)?,
                AgentAction::Push(impulse) => simulation.push(id, *impulse)?,
                AgentAction::SetMemory(key, _) => simulation.set_memory(id, key, value.clone())?,
                AgentAction::Send(name, _) => simulation.send(id, &name.key, value.clone())?,
            }
        }
        Ok(())
    }
}
