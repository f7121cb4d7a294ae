//! From the simulation to components. Each is marked as changed only if it has.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use moonsteer::{Order, Target};

use crate::components::{
    Agent, AgentDesiredVelocity, AgentOrder, AgentRoute, AgentState, AgentTarget, AgentVelocity, VelocityOnly,
};
use crate::steering::{Aim, Steering};

pub(crate) fn write_bodies(
    mut steering: ResMut<Steering>,
    mut agents: Query<(Entity, &mut Transform, &mut AgentVelocity, Has<VelocityOnly>)>,
    mut desires: Query<&mut AgentDesiredVelocity>,
) {
    let (simulation, links, frame) = steering.parts();
    let leaves_height = frame.leaves_height(simulation);
    for (entity, mut transform, mut velocity, is_velocity_only) in &mut agents {
        let Some(link) = links.by_entity.get_mut(&entity) else { continue };
        let Ok(agent) = simulation.agent(link.id) else { continue };
        link.velocity = frame.to_game(agent.velocity());
        velocity.set_if_neq(AgentVelocity(link.velocity));
        if let Ok(mut desired) = desires.get_mut(entity) {
            desired.set_if_neq(AgentDesiredVelocity(frame.to_game(agent.desired_velocity())));
        }
        if (agent.state().is_some() || link.only_follows) && !is_velocity_only {
            let posed = frame.posed(*transform, agent.pose(), leaves_height);
            transform.set_if_neq(posed);
            link.translation = posed.translation;
        }
    }
}

pub(crate) fn write_minds(
    mut steering: ResMut<Steering>,
    mut agents: Query<(Entity, &mut Agent, &mut AgentState)>,
) {
    let (simulation, links, _) = steering.parts();
    for (entity, mut component, mut state) in &mut agents {
        let Some(link) = links.by_entity.get_mut(&entity) else { continue };
        let Ok(agent) = simulation.agent(link.id) else { continue };
        if link.behaviour != agent.behaviour() {
            link.behaviour = agent.behaviour().into();
            *component = Agent::new(agent.behaviour());
        }
        if state.get() != agent.state() {
            state.name = agent.state().map(Into::into);
        }
    }
}

pub(crate) fn write_targets(mut steering: ResMut<Steering>, mut agents: Query<(Entity, &mut AgentTarget)>) {
    let (simulation, links, frame) = steering.parts();
    for (entity, mut component) in &mut agents {
        let Some(link) = links.by_entity.get(&entity) else { continue };
        let Ok(held) = simulation.agent(link.id).map(|agent| agent.target()) else { continue };
        if held == link.aim.held && !link.aim.is_stale {
            continue;
        }
        let written = match held {
            Some(Target::Point(point)) => AgentTarget::Point(frame.to_game(point)),
            Some(Target::Agent(other)) => links.entity(other).map_or(AgentTarget::None, AgentTarget::Entity),
            _ => AgentTarget::None,
        };
        component.set_if_neq(written);
        links.by_entity.entry(entity).and_modify(|link| {
            link.aim = Aim { component: Some(written), sent: held, held, is_stale: false }
        });
    }
}

pub(crate) fn write_orders(
    mut steering: ResMut<Steering>,
    mut agents: Query<(Entity, &mut AgentOrder, Option<&mut AgentRoute>)>,
) {
    let (simulation, links, frame) = steering.parts();
    for (entity, mut status, route) in &mut agents {
        let Some(order) = links.id(entity).and_then(|id| Some(simulation.agent(id).ok()?.order())) else {
            continue;
        };
        status.set_if_neq(match order {
            Order::Pending => AgentOrder::Pending,
            Order::Following(_) => AgentOrder::Following,
            Order::Arrived => AgentOrder::Arrived,
            Order::Unreachable => AgentOrder::Unreachable,
            _ => AgentOrder::Idle,
        });
        if let Some(mut route) = route {
            let left = if let Order::Following(left) = order { left } else { Default::default() };
            let corners = left.corners.iter().map(|&corner| frame.to_game(corner)).collect();
            route.set_if_neq(AgentRoute { corners, length: frame.length_in_game(left.length) });
        }
    }
}
