//! Agents come and go with their entities, and entities with their agents.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_transform::components::Transform;
use moonsteer::Spawn;

use crate::absentees::{Absentees, Parked};
use crate::components::{Agent, AgentState};
use crate::steering::{Aim, Link, Steering};

/// `RemovedComponents` forgets within two frames, which a fixed schedule may skip.
pub(crate) fn note_removal(removal: On<Remove, Agent>, mut absentees: ResMut<Absentees>) {
    absentees.removed.insert(removal.entity);
}

pub(crate) fn unlink_agents(
    mut steering: ResMut<Steering>,
    mut absentees: ResMut<Absentees>,
    disabled: Query<Entity, (With<Agent>, With<Disabled>)>,
    changed: Query<Entity, (Changed<Agent>, Allow<Disabled>)>,
) {
    let (simulation, links, _) = steering.parts();
    let Absentees { parked, refused, removed } = &mut *absentees;
    for entity in removed.drain() {
        links.remove(entity).into_iter().for_each(|link| _ = simulation.despawn(link.id));
        parked.remove(&entity);
        refused.remove(&entity);
    }
    for (entity, link) in disabled.iter().filter_map(|entity| Some((entity, links.remove(entity)?))) {
        parked.extend(Parked::take_out(simulation, link.id, &link.former_ids).map(|it| (entity, it)));
    }
    changed.iter().for_each(|entity| _ = refused.remove(&entity));
}

pub(crate) fn link_agents(
    mut steering: ResMut<Steering>,
    mut absentees: ResMut<Absentees>,
    mut agents: Query<(Entity, &Agent, &Transform, &mut AgentState)>,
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
        let definition = match absentees.parked.get(&entity) {
            Some(parked) => parked.definition.clone(),
            None => state.wanted.iter().fold(agent.definition(), |definition, state| definition.state(state)),
        };
        let (translation, heading) = (transform.translation, frame.heading_of(transform, simulation.space()));
        let definition = heading.into_iter().fold(definition.at(frame.to_sim(translation)), Spawn::heading);
        let id = match simulation.spawn_with(&definition) {
            Ok(id) => id,
            Err(error) => {
                log::error!("{entity} cannot be a `{}`: {error}", agent.behaviour);
                absentees.refused.insert(entity, edition);
                continue;
            }
        };
        let parked = absentees.parked.remove(&entity);
        match &parked {
            Some(parked) => {
                parked.target.into_iter().for_each(|target| _ = simulation.set_target(id, target))
            }
            None => state.bypass_change_detection().wanted = None,
        }
        let Ok(spawned) = simulation.agent(id) else { continue };
        let (behaviour, aim) = (spawned.behaviour().into(), Aim { held: spawned.target(), ..Aim::default() });
        let former_ids = parked.map_or(Vec::new(), |parked| parked.ids);
        links.insert(entity, Link { id, former_ids, behaviour, translation, aim, ..Link::default() });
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
            links.insert(entity, Link { id, behaviour, translation, only_follows: true, ..Link::default() });
        }
    }
}
