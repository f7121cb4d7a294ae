use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::Time;
use bevy_transform::components::Transform;
use moonsteer::{AgentId, Error, Event, Space};

use crate::{Agent, Link, Steering, SteeringEvent};

impl Steering {
    fn face_as(&self, id: AgentId, transform: &Transform) {
        let ahead = transform.rotation * if self.is_flat { Vec3::X } else { Vec3::NEG_Z };
        // One that looks straight up keeps the heading that it had.
        self.simulation().set_heading(id, self.to_sim(ahead)).ok();
    }

    fn link(&mut self, entity: Entity, agent: &Agent, transform: &Transform) -> Result<(), Error> {
        if let Some(id) = self.id(entity) {
            return self.simulation().set_behaviour(id, &agent.behaviour);
        }
        let id = self.simulation().spawn(&agent.behaviour, self.to_sim(transform.translation))?;
        self.face_as(id, transform);
        self.links.insert(entity, Link { id, translation: transform.translation });
        self.entities.insert(id, entity);
        Ok(())
    }
}

pub(crate) fn link_agents(
    mut steering: ResMut<Steering>,
    mut removed: RemovedComponents<Agent>,
    changed: Query<(Entity, &Agent, &Transform), Changed<Agent>>,
) {
    for entity in removed.read() {
        if let Some(Link { id, .. }) = steering.links.remove(&entity) {
            steering.entities.remove(&id);
            steering.simulation().despawn(id).ok();
        }
    }
    for (entity, agent, transform) in &changed {
        if let Err(error) = steering.link(entity, agent, transform) {
            log::error!("{entity} cannot be a `{}`: {error}", agent.behaviour);
        }
    }
}

pub(crate) fn read_transforms(
    mut steering: ResMut<Steering>,
    time: Res<Time>,
    agents: Query<(Entity, &Transform), With<Agent>>,
) {
    for (entity, transform) in &agents {
        let Some(link) = steering.links.get_mut(&entity) else { continue };
        let (id, moved) = (
            link.id,
            transform.translation - std::mem::replace(&mut link.translation, transform.translation),
        );
        let (position, moved, mut simulation) =
            (steering.to_sim(transform.translation), steering.to_sim(moved), steering.simulation());
        let Ok(agent) = simulation.agent(id) else { continue };
        // A game that only keeps an agent on its terrain has not teleported it.
        let is_teleported = if simulation.space() == Space::Plane { moved.with_z(0.0) } else { moved }
            != moonsteer::Vec3::ZERO;
        let velocity = match agent.state() {
            None if time.delta_secs() > 0.0 => moved / time.delta_secs(),
            Some(_) if !is_teleported => continue,
            _ => agent.velocity(),
        };
        if let Err(error) = simulation.set_motion(id, position, velocity) {
            log::error!("{entity} cannot be moved: {error}");
        }
    }
}

pub(crate) fn advance(
    steering: ResMut<Steering>,
    time: Res<Time>,
    mut messages: MessageWriter<SteeringEvent>,
) {
    let mut simulation = steering.simulation();
    simulation.advance(time.delta_secs_f64());
    for event in simulation.drain_events() {
        match &event {
            Event::ReloadFailed { diagnostics } => log::error!("{diagnostics}"),
            Event::ScriptError { diagnostic, .. } => log::error!("{diagnostic}"),
            Event::Printed { text, .. } => log::info!("{text}"),
            _ => {}
        }
        messages.write(SteeringEvent { entity: event.agent().and_then(|id| steering.entity(id)), event });
    }
}

pub(crate) fn write_transforms(
    mut steering: ResMut<Steering>,
    mut agents: Query<(Entity, &mut Transform), With<Agent>>,
) {
    let keeps_height = steering.is_flat || steering.simulation().space() == Space::Plane;
    for (entity, mut transform) in &mut agents {
        let scripted_pose = |id| {
            steering
                .simulation()
                .agent(id)
                .ok()
                .filter(|agent| agent.state().is_some())
                .map(|agent| agent.pose())
        };
        let Some(pose) = steering.id(entity).and_then(scripted_pose) else { continue };
        let (mut translation, heading) = (steering.to_game(pose.position), steering.to_game(pose.heading));
        let up = if steering.is_flat { 2 } else { 1 };
        if keeps_height {
            translation[up] = transform.translation[up];
        }
        let rotation = match steering.is_flat {
            true => Quat::from_rotation_z(heading.truncate().to_angle()),
            false => Transform::IDENTITY.looking_to(heading, steering.to_game(pose.up)).rotation,
        };
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
        steering.links.entry(entity).and_modify(|link| link.translation = translation);
    }
}
