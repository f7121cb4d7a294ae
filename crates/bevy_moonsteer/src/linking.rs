//! Agents come and go with their entities, and entities with their agents.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_transform::components::Transform;
use moonsteer::{AgentId, Error, Simulation, Spawn, Target};

use crate::components::{Agent, AgentState, AgentTarget, AgentVelocity};
use crate::steering::{Aim, Link, Steering};

/// The agent of an entity that is disabled.
struct Parked {
    id: AgentId,
    behaviour: String,
    /// It has no target, which may have gone by the time that it is back.
    definition: Spawn,
    target: Option<Target>,
}

impl Parked {
    fn take_out(simulation: &mut Simulation, id: AgentId) -> Option<Self> {
        let target = simulation.agent(id).ok()?.target();
        simulation.clear_target(id).ok()?;
        let agent = simulation.agent(id).ok()?;
        let parked = Self { id, behaviour: agent.behaviour().into(), definition: agent.to_spawn(), target };
        simulation.despawn(id).ok().map(|()| parked)
    }
}

/// The entities that have an `Agent`, and no agent.
#[derive(Resource, Default)]
pub(crate) struct Absentees {
    parked: EntityHashMap<Parked>,
    /// With the edition that refused each, so that its error is logged once.
    refused: EntityHashMap<u64>,
}

/// After a load, the simulation says which agents there are, and what the game has written meanwhile is dropped.
pub(crate) fn follow_restore(
    mut commands: Commands,
    mut steering: ResMut<Steering>,
    mut absentees: ResMut<Absentees>,
    agents: Query<(&Transform, &AgentVelocity, Option<&AgentTarget>)>,
) {
    let (simulation, links, _) = steering.parts();
    if links.restores == simulation.telemetry().restores {
        return;
    }
    links.restores = simulation.telemetry().restores;
    let mut undone = Vec::new();
    for (&entity, link) in &mut links.by_entity {
        if simulation.agent(link.id).is_err() {
            undone.push(entity);
        } else if let Ok((transform, velocity, target)) = agents.get(entity) {
            (link.translation, link.velocity) = (transform.translation, velocity.0);
            link.aim.component = target.copied();
        }
    }
    for entity in undone {
        links.remove(entity);
        commands.entity(entity).try_despawn();
    }
    for parked in absentees.parked.values_mut().filter(|parked| links.entity(parked.id).is_none()) {
        if let Some(again) = Parked::take_out(simulation, parked.id) {
            *parked = again;
        }
    }
}

pub(crate) fn unlink_agents(
    mut steering: ResMut<Steering>,
    mut absentees: ResMut<Absentees>,
    agents: Query<(Ref<Agent>, Has<Disabled>), Allow<Disabled>>,
) {
    let (simulation, links, _) = steering.parts();
    let mut leaving = Vec::new();
    for (&entity, link) in &mut links.by_entity {
        match agents.get(entity) {
            Ok((agent, is_disabled)) if *link.added.get_or_insert(agent.added()) == agent.added() => {
                leaving.extend(is_disabled.then_some((entity, true)));
            }
            _ => leaving.push((entity, false)),
        }
    }
    for (entity, is_disabled) in leaving {
        let Some(Link { id, .. }) = links.remove(entity) else { continue };
        if is_disabled {
            absentees.parked.extend(Parked::take_out(simulation, id).map(|parked| (entity, parked)));
        } else {
            simulation.despawn(id).ok();
        }
    }
    absentees.parked.retain(|&entity, _| agents.contains(entity));
    absentees.refused.retain(|&entity, _| agents.get(entity).is_ok_and(|(agent, _)| !agent.is_changed()));
}

pub(crate) fn link_agents(
    mut steering: ResMut<Steering>,
    mut absentees: ResMut<Absentees>,
    mut agents: Query<(Entity, Ref<Agent>, &Transform, &mut AgentState)>,
) {
    if !steering.is_ready() {
        return;
    }
    let edition = steering.edition;
    let (simulation, links, frame) = steering.parts();
    for (entity, agent, transform, mut state) in &mut agents {
        if links.id(entity).is_some() || absentees.refused.get(&entity) == Some(&edition) {
            continue;
        }
        let parked = absentees.parked.remove(&entity);
        let mut definition = parked.as_ref().map_or_else(|| agent.definition(), |it| it.definition.clone());
        definition = definition.at(frame.to_sim(transform.translation));
        definition =
            frame.heading_of(transform, simulation.space()).into_iter().fold(definition, Spawn::heading);
        if parked.is_none() {
            definition = state.wanted.iter().fold(definition, |definition, state| definition.state(state));
        }
        let spawned = simulation.spawn_with(&definition).and_then(|id| {
            parked.iter().flat_map(|it| it.target).for_each(|target| _ = simulation.set_target(id, target));
            Ok::<_, Error>(simulation.agent(id)?)
        });
        match spawned {
            Ok(spawned) => {
                let (id, behaviour, translation) =
                    (spawned.id(), spawned.behaviour().into(), transform.translation);
                let aim = Aim { held: spawned.target(), ..Aim::default() };
                links.insert(
                    entity,
                    Link { id, added: Some(agent.added()), behaviour, translation, aim, ..Link::default() },
                );
                if parked.is_none() {
                    state.bypass_change_detection().wanted = None;
                }
            }
            Err(error) => {
                log::error!(
                    "{entity} cannot be a `{}`: {error}",
                    parked.as_ref().map_or(&agent.behaviour, |it| &it.behaviour)
                );
                absentees.refused.insert(entity, edition);
            }
        }
    }
}

/// Gives an entity to each agent that has none.
pub(crate) fn adopt_agents(mut commands: Commands, mut steering: ResMut<Steering>) {
    let (simulation, links, frame) = steering.parts();
    for agent in simulation.agents() {
        if links.entity(agent.id()).is_none() {
            let transform = frame.posed(Transform::IDENTITY, agent.pose(), frame.is_flat);
            let state = AgentState { name: agent.state().map(Into::into), wanted: None };
            let entity = commands.spawn((Agent::new(agent.behaviour()), transform, state)).id();
            let (id, behaviour, translation) = (agent.id(), agent.behaviour().into(), transform.translation);
            links.insert(entity, Link { id, behaviour, translation, ..Link::default() });
        }
    }
}
