//! From what the game has written in components to the simulation.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use bevy_transform::helper::TransformHelper;
use moonsteer::{Error, Simulation, Target};

use crate::components::{Agent, AgentSpeedScale, AgentState, AgentTarget, AgentVelocity, VelocityOnly};
use crate::frame::Frame;
use crate::pace::Pace;
use crate::steering::{Aim, Link, Steering};

fn complain(entity: Entity, result: Result<(), Error>) {
    // The game may have despawned the agent through the simulation.
    if let Some(error) = result.err().filter(|error| !matches!(error, Error::NoSuchAgent(_))) {
        log::error!("{entity}: {error}");
    }
}

pub(crate) fn read_minds(
    mut steering: ResMut<Steering>,
    mut agents: Query<(Entity, &Agent, &mut AgentState, Option<&AgentSpeedScale>)>,
) {
    let (simulation, links, _) = steering.parts();
    for (entity, agent, mut state, scale) in &mut agents {
        let Some(link) = links.by_entity.get_mut(&entity) else { continue };
        if link.behaviour != agent.behaviour {
            link.behaviour.clone_from(&agent.behaviour);
            complain(entity, simulation.set_behaviour(link.id, &agent.behaviour));
        }
        if let Some(wanted) = state.bypass_change_detection().wanted.take() {
            complain(entity, simulation.set_state(link.id, &wanted));
        }
        let scale = scale.map(|scale| scale.0);
        if std::mem::replace(&mut link.speed_scale, scale).map(f32::to_bits) != scale.map(f32::to_bits) {
            complain(entity, simulation.set_speed_scale(link.id, scale.unwrap_or(1.0)));
        }
    }
}

pub(crate) fn read_targets(
    mut steering: ResMut<Steering>,
    agents: Query<(Entity, Option<&AgentTarget>), With<Agent>>,
    places: TransformHelper,
) {
    let (simulation, links, frame) = steering.parts();
    for (entity, component) in &agents {
        let target = match component.copied().unwrap_or_default() {
            AgentTarget::None => None,
            AgentTarget::Point(point) => Some(frame.to_sim(point).into()),
            AgentTarget::Entity(other) => links.id(other).map(Target::from).or_else(|| {
                Some(frame.to_sim(places.compute_global_transform(other).ok()?.translation()).into())
            }),
        };
        let Some(Link { id, aim, .. }) = links.by_entity.get_mut(&entity) else { continue };
        let has_moved = matches!(component, Some(AgentTarget::Entity(_))) && aim.sent != target;
        if aim.component != component.copied() || has_moved {
            let sent = match target {
                Some(target) => simulation.set_target(*id, target),
                None => simulation.clear_target(*id).map_err(Error::from),
            };
            complain(entity, sent);
            let held = simulation.agent(*id).ok().and_then(|agent| agent.target());
            *aim = Aim { component: component.copied(), sent: target, held, is_stale: false };
        }
    }
}

pub(crate) fn read_bodies(
    mut commands: Commands,
    mut steering: ResMut<Steering>,
    agents: Query<(Entity, &Transform, &AgentVelocity, Has<VelocityOnly>)>,
    paces: Query<&Pace>,
) {
    let (simulation, links, frame) = steering.parts();
    for (entity, transform, &AgentVelocity(velocity), is_velocity_only) in &agents {
        let Some(link) = links.by_entity.get_mut(&entity) else { continue };
        let Ok(agent) = simulation.agent(link.id) else { continue };
        let (id, translation, pace) = (link.id, transform.translation, paces.get(entity).ok());
        let moved = translation - std::mem::replace(&mut link.translation, translation);
        let is_given = std::mem::replace(&mut link.velocity, velocity) != velocity;
        let given = is_given.then(|| frame.to_sim(velocity));
        link.only_follows &= moved == Vec3::ZERO;
        let result = if agent.state().is_none() && !link.only_follows {
            if pace.is_none() {
                commands.entity(entity).try_insert(Pace::at(translation));
            }
            simulation.set_motion(
                id,
                frame.to_sim(translation),
                frame.to_sim(pace.map_or(Vec3::ZERO, Pace::velocity)),
            )
        } else if is_velocity_only {
            let velocity = given.unwrap_or(agent.velocity());
            simulation.set_motion(id, frame.to_sim(translation), velocity)
        } else {
            displace(simulation, link, frame, moved, given)
        };
        complain(entity, result);
    }
}

/// The transform shows the agent between two steps, a little behind where it is. So it is moved by as much as
/// the transform was, and not to it.
fn displace(
    simulation: &mut Simulation,
    link: &Link,
    frame: Frame,
    moved: Vec3,
    velocity: Option<moonsteer::Vec3>,
) -> Result<(), Error> {
    let (agent, offset) = (simulation.agent(link.id)?, frame.to_sim(moved));
    let offset = if frame.leaves_height(simulation) { offset.with_z(0.0) } else { offset };
    let (position, is_small) = (agent.position(), offset.length() <= agent.vehicle().radius);
    if !is_small || velocity.is_some() {
        let to = if is_small { position } else { position + offset };
        simulation.set_motion(link.id, to, velocity.unwrap_or(agent.velocity()))?;
    }
    if is_small && offset != moonsteer::Vec3::ZERO {
        simulation.nudge(link.id, offset)?;
    }
    Ok(())
}
