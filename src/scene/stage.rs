//! Sets a scene up in a simulation, and plays its timeline.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;

use super::Scene;
use super::cast::{Datum, Group, Spread, WrittenTarget};
use super::expectation::{Expectation, Measure};
use super::timeline::{Action, AgentAction};
use crate::crowd::{AgentId, Random, Target, Value};
use crate::pack::{Diagnostic, Diagnostics, Name, Place, suggestion};
use crate::simulation::{Builder, Error, Simulation};
use crate::space::ObstacleId;

/// Names map to ids by counting, so a stage also fits a simulation that is resumed or rewound.
pub(crate) struct Stage {
    pub scene: Scene,
    /// Each group's ids.
    ids: Vec<Range<u64>>,
    groups: BTreeMap<String, usize>,
    /// For each cue that removes an obstacle, which.
    removals: BTreeMap<usize, ObstacleId>,
}

fn unknown<S: AsRef<str>>(what: &str, name: &Name, known: impl IntoIterator<Item = S>) -> Diagnostic {
    name.place.error(format!("there is no {what} `{}`", name.key), suggestion(&name.key, known))
}

fn at(place: &Place) -> impl Fn(Error) -> Diagnostic {
    move |error| place.error(error.to_string(), "")
}

impl Stage {
    /// Builds the scene's world with `builder`'s packs.
    pub fn set_up(scene: Scene, mut builder: Builder) -> Result<(Self, Simulation), Error> {
        builder = builder.dt(scene.dt).seed(scene.seed).space(scene.space);
        if let Some(bounds) = scene.bounds {
            builder = builder.bounds(bounds);
        }
        if let Some(map) = &scene.map {
            builder = builder.map(map.clone());
        }
        let mut simulation = builder.watch_with_packs(scene.files()).build()?;
        let mut stage = Self { scene, ids: Vec::new(), groups: BTreeMap::new(), removals: BTreeMap::new() };
        let mut found = Diagnostics::default();
        stage.name_groups(&mut found);
        let obstacles = stage.name_obstacles();
        found.keep(obstacles);
        stage.check_names(&simulation, &mut found);
        found.or(())?;
        stage.populate(&mut simulation).map_err(Diagnostics::from)?;
        Ok((stage, simulation))
    }

    fn name_groups(&mut self, found: &mut Diagnostics) {
        for (index, group) in self.scene.groups.iter().enumerate() {
            let first = self.agents_spawned();
            self.ids.push(first..first + group.count as u64);
            if let Some(name) =
                group.name.as_ref().filter(|name| self.groups.insert(name.key.clone(), index).is_some())
            {
                found.push(name.place.error(format!("two agents are named `{}`", name.key), ""));
            }
        }
    }

    fn name_obstacles(&mut self) -> Result<(), Diagnostic> {
        let (mut standing, mut ids) = (BTreeMap::new(), (0..).map(ObstacleId));
        let mut add = |standing: &mut BTreeMap<_, _>, name: &Option<Name>| match (ids.next(), name) {
            (Some(id), Some(name)) if standing.insert(name.key.clone(), id).is_some() => {
                Err(name.place.error(format!("two obstacles are named `{}`", name.key), ""))
            }
            _ => Ok(()),
        };
        self.scene.obstacles.iter().try_for_each(|obstacle| add(&mut standing, &obstacle.name))?;
        for (index, cue) in self.scene.timeline.iter().enumerate() {
            match &cue.action {
                Action::AddObstacle(obstacle) => add(&mut standing, &obstacle.name)?,
                Action::RemoveObstacle(name) => {
                    let id = standing
                        .remove(&name.key)
                        .ok_or_else(|| unknown("standing obstacle", name, standing.keys()))?;
                    self.removals.insert(index, id);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Finds now the mistakes that the timeline would otherwise meet halfway through a run.
    fn check_names(&self, simulation: &Simulation, found: &mut Diagnostics) {
        let behaviour = |name: &Name| match simulation.program().behaviour_named(&name.key) {
            Some(_) => Ok(()),
            None => Err(unknown("behaviour", name, simulation.behaviours())),
        };
        let paths = || self.scene.paths.iter().map(|path| &path.key);
        let path = |name: &Option<Name>| match name {
            Some(name) if paths().all(|path| *path != name.key) => Err(unknown("path", name, paths())),
            _ => Ok(()),
        };
        let aim = |aim: &Option<WrittenTarget>| {
            aim.iter().try_for_each(|aim| self.target(aim, Vec3::ZERO, Vec3::ZERO).map(drop))
        };
        let datum = |datum: &Option<Datum>| datum.iter().try_for_each(|datum| self.value(datum).map(drop));
        for group in &self.scene.groups {
            if !found.is_full() {
                found.keep(behaviour(&group.behaviour).and(path(&group.path)).and(aim(&group.target)));
            }
        }
        let mut gone = Vec::new();
        for cue in &self.scene.timeline {
            let checked = match &cue.action {
                Action::Agents(_, AgentAction::SetTarget(Some(WrittenTarget::Agent(name))))
                | Action::Agents(name, _)
                    if gone.contains(&&name.key) =>
                {
                    Err(name.place.error(format!("`{}` has been despawned by then", name.key), ""))
                }
                Action::Agents(name, action) => self.ids_of(name).and_then(|_| match action {
                    AgentAction::SetTarget(target) => aim(target),
                    AgentAction::SetPath(name) => path(name),
                    AgentAction::SetBehaviour(name) => behaviour(name),
                    AgentAction::SetMemory(_, value) | AgentAction::Send(_, value) => datum(value),
                    AgentAction::SetVelocity(_) => Ok(()),
                    AgentAction::Despawn => {
                        gone.push(&name.key);
                        Ok(())
                    }
                }),
                Action::SetVar(_, value) => datum(value),
                Action::AddObstacle(_) | Action::RemoveObstacle(_) => Ok(()),
            };
            found.keep(checked);
        }
        for name in self.scene.expectations.iter().filter_map(|expectation| expectation.agent.as_ref()) {
            found.keep(self.ids_of(name));
        }
        let states = || simulation.program().roles.iter().filter_map(|role| role.state.as_deref());
        for Expectation { measure, .. } in &self.scene.expectations {
            if let Measure::State(Name { key, place, .. }) = measure
                && states().all(|known| known != key)
            {
                found.push(place.error(format!("no brain has a state `{key}`"), suggestion(key, states())));
            }
        }
    }

    pub(super) fn ids_of(&self, name: &Name) -> Result<Range<u64>, Diagnostic> {
        self.ids_named(&name.key).ok_or_else(|| unknown("agent", name, self.names()))
    }

    pub fn ids_named(&self, name: &str) -> Option<Range<u64>> {
        self.groups.get(name).map(|&index| self.ids[index].clone())
    }

    pub fn agents_spawned(&self) -> u64 {
        self.ids.last().map_or(0, |ids| ids.end)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.groups.keys()
    }

    pub fn name_of(&self, id: AgentId) -> Option<&str> {
        let group = self.scene.groups.get(self.ids.partition_point(|ids| ids.end <= id.0))?;
        group.name.as_ref().map(|name| name.key.as_str())
    }

    /// The first, if the name is a group's.
    fn id_of(&self, name: &Name) -> Result<AgentId, Diagnostic> {
        self.ids_of(name)?.next().map(AgentId).ok_or_else(|| name.place.error("this group has no agents", ""))
    }

    fn target(&self, aim: &WrittenTarget, position: Vec3, middle: Vec3) -> Result<Target, Diagnostic> {
        Ok(match aim {
            WrittenTarget::Point(point) => (*point).into(),
            WrittenTarget::Agent(name) => self.id_of(name)?.into(),
            WrittenTarget::Offset(offset) => (position + *offset).into(),
            WrittenTarget::Across => (2.0 * middle - position).into(),
        })
    }

    fn value(&self, datum: &Datum) -> Result<Value, Diagnostic> {
        Ok(match datum {
            Datum::Plain(value) => value.clone(),
            Datum::Agent(name) => self.id_of(name)?.into(),
            Datum::List(items) => {
                items.iter().map(|item| self.value(item)).collect::<Result<Vec<_>, _>>()?.into()
            }
        })
    }

    fn populate(&self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let scene = &self.scene;
        let whole = Place::line(&scene.file, 1);
        for obstacle in &scene.obstacles {
            simulation.add_obstacle(obstacle.shape.clone()).map_err(at(&whole))?;
        }
        for path in &scene.paths {
            simulation.add_path(&path.key, path.value.clone()).map_err(at(&path.place))?;
        }
        for field in &scene.fields {
            simulation.add_field(&field.key, field.value.clone()).map_err(at(&field.place))?;
        }
        for var in &scene.vars {
            simulation.set_var(&var.key, Some(self.value(&var.value)?)).map_err(at(&var.place))?;
        }
        for (index, group) in (0..).zip(&scene.groups) {
            let mut random = Random::new(scene.seed).branch(u64::MAX).branch(index);
            (0..group.count)
                .try_for_each(|number| self.spawn(simulation, group, number, &mut random))
                .map_err(at(&group.place))?;
        }
        for (group, id) in scene
            .groups
            .iter()
            .zip(&self.ids)
            .flat_map(|(group, ids)| ids.clone().map(move |id| (group, AgentId(id))))
        {
            if let (Some(aim), Ok(agent)) = (&group.target, simulation.agent(id)) {
                simulation
                    .set_target(id, self.target(aim, agent.position(), group.position)?)
                    .map_err(at(&group.place))?;
            }
            for item in &group.memory {
                simulation
                    .set_memory(id, &item.key, Some(self.value(&item.value)?))
                    .map_err(at(&item.place))?;
            }
        }
        Ok(())
    }

    fn spawn(
        &self,
        simulation: &mut Simulation,
        group: &Group,
        number: usize,
        random: &mut Random,
    ) -> Result<(), Error> {
        let position = match group.spread {
            Spread::Spot => group.position,
            Spread::Area(min, max) => min + (max - min) * Vec3::from([(); 3].map(|()| random.unit() as f32)),
            Spread::Ring(radius) => {
                let (sin, cos) = libm::sincos(std::f64::consts::TAU * number as f64 / group.count as f64);
                group.position + Vec3::new(cos as f32, sin as f32, 0.0) * radius
            }
        };
        let velocity =
            self.scene.space.admit(group.velocity + random.direction(self.scene.space) * group.speed);
        let id = simulation.spawn(&group.behaviour.key, position)?;
        simulation.set_motion(id, position, velocity)?;
        simulation.set_heading(id, group.heading.or(velocity.try_normalize()).unwrap_or(Vec3::X))?;
        simulation.set_path(id, group.path.as_ref().map(|name| name.key.as_str()))
    }

    /// Plays the cues that are due, and takes a step.
    pub fn step(&self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let (timeline, step, dt) = (&self.scene.timeline, simulation.steps(), simulation.dt());
        let first = timeline.partition_point(|cue| cue.step(dt) < step);
        let due = timeline.iter().enumerate().skip(first).take_while(|(_, cue)| cue.step(dt) == step);
        let played =
            due.into_iter().try_for_each(|(index, cue)| self.play(simulation, index).map_err(at(&cue.place)));
        simulation.step();
        played
    }

    fn play(&self, simulation: &mut Simulation, index: usize) -> Result<(), Error> {
        let value = |datum: &Option<Datum>| datum.as_ref().and_then(|datum| self.value(datum).ok());
        let (name, action) = match &self.scene.timeline[index].action {
            Action::AddObstacle(obstacle) => {
                return simulation.add_obstacle(obstacle.shape.clone()).map(drop);
            }
            Action::RemoveObstacle(_) => return simulation.remove_obstacle(self.removals[&index]).map(drop),
            Action::SetVar(key, datum) => return simulation.set_var(key, value(datum)),
            Action::Agents(name, action) => (name, action),
        };
        let group = self.groups[&name.key];
        for id in self.ids[group].clone().map(AgentId) {
            // Somebody may have removed it in the inspector.
            let Ok(position) = simulation.agent(id).map(|agent| agent.position()) else { continue };
            match action {
                AgentAction::Despawn => simulation.despawn(id)?,
                AgentAction::SetTarget(None) => simulation.clear_target(id)?,
                AgentAction::SetTarget(Some(aim)) => {
                    let target = self.target(aim, position, self.scene.groups[group].position);
                    simulation.set_target(id, target.map_err(Diagnostics::from)?)?;
                }
                AgentAction::SetPath(path) => {
                    simulation.set_path(id, path.as_ref().map(|name| name.key.as_str()))?
                }
                AgentAction::SetBehaviour(behaviour) => simulation.set_behaviour(id, &behaviour.key)?,
                AgentAction::SetVelocity(velocity) => simulation.set_motion(id, position, *velocity)?,
                AgentAction::SetMemory(key, datum) => simulation.set_memory(id, key, value(datum))?,
                AgentAction::Send(name, datum) => simulation.send(id, &name.key, value(datum))?,
            }
        }
        Ok(())
    }
}
