//! After a load, the simulation says which agents there are, and what the game has written meanwhile is dropped.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use moonsteer::{AgentId, Simulation};

use crate::absentees::{Absentees, Parked};
use crate::components::{AgentSpeedScale, AgentTarget, AgentVelocity};
use crate::steering::{Aim, Link, Links, Steering};

/// Whether the state that was restored has this agent. A later id may have been given to another since.
fn was_restored(simulation: &Simulation, id: AgentId) -> bool {
    id < simulation.telemetry().restored_next_id && simulation.agent(id).is_ok()
}

fn relink(
    commands: &mut Commands,
    simulation: &mut Simulation,
    links: &mut Links,
    absentees: &mut Absentees,
) {
    let undone = links.by_entity.iter().filter(|(_, link)| !was_restored(simulation, link.id));
    for entity in undone.map(|(&entity, _)| entity).collect::<Vec<_>>() {
        let Some(mut link) = links.remove(entity) else { continue };
        match link
            .former_ids
            .iter()
            .copied()
            .rfind(|&id| was_restored(simulation, id) && links.entity(id).is_none())
        {
            Some(id) => {
                link.former_ids.push(link.id);
                link.former_ids.retain(|&former| former != id);
                links.insert(entity, Link { id, ..link });
            }
            None => commands.entity(entity).try_despawn(),
        }
    }
    for parked in absentees.parked.values_mut() {
        let back = parked
            .ids
            .iter()
            .copied()
            .rfind(|&id| was_restored(simulation, id) && links.entity(id).is_none());
        if let Some(again) = back.and_then(|id| Parked::take_out(simulation, id, &parked.ids)) {
            *parked = again;
        }
    }
}

type Written =
    (&'static Transform, &'static AgentVelocity, Option<&'static AgentTarget>, Has<AgentSpeedScale>);

pub(crate) fn follow_restore(
    mut commands: Commands,
    mut steering: ResMut<Steering>,
    mut absentees: ResMut<Absentees>,
    agents: Query<Written>,
) {
    let (simulation, links, _) = steering.parts();
    let restores = simulation.telemetry().restores;
    if std::mem::replace(&mut links.restores, restores) == restores {
        return;
    }
    relink(&mut commands, simulation, links, &mut absentees);
    for entity in links.by_entity.keys().copied().collect::<Vec<_>>() {
        let Ok((transform, velocity, target, has_scale)) = agents.get(entity) else { continue };
        // The simulation knows only where such an entity was, so it is asked again.
        let follows_marker = matches!(target, Some(&AgentTarget::Entity(other)) if links.id(other).is_none());
        let Some(link) = links.by_entity.get_mut(&entity) else { continue };
        let Ok(agent) = simulation.agent(link.id) else { continue };
        (link.translation, link.velocity) = (transform.translation, velocity.0);
        let sent = if follows_marker { None } else { link.aim.sent };
        link.aim = Aim { component: target.copied(), sent, held: agent.target(), is_stale: !follows_marker };
        link.speed_scale = Some(agent.speed_scale()).filter(|&scale| has_scale || scale != 1.0);
        if let Some(scale) = link.speed_scale {
            commands.entity(entity).try_insert(AgentSpeedScale(scale));
        }
    }
}
