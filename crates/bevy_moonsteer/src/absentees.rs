//! Entities that have an `Agent`, and no agent.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use moonsteer::{AgentId, Simulation, Spawn, Target};

/// The agent of an entity that is disabled.
pub(crate) struct Parked {
    /// The last few that it has had, the latest last.
    pub ids: Vec<AgentId>,
    /// It has no target, which may have gone by the time that it is back.
    pub definition: Spawn,
    pub target: Option<Target>,
}

impl Parked {
    const MOST_IDS: usize = 8;

    pub fn take_out(simulation: &mut Simulation, id: AgentId, former_ids: &[AgentId]) -> Option<Self> {
        let target = simulation.agent(id).ok()?.target();
        simulation.clear_target(id).ok()?;
        let definition = simulation.agent(id).ok()?.to_spawn();
        let mut ids = former_ids[former_ids.len().saturating_sub(Self::MOST_IDS)..].to_vec();
        ids.extend(Some(id).filter(|id| !former_ids.contains(id)));
        simulation.despawn(id).ok().map(|()| Self { ids, definition, target })
    }
}

#[derive(Resource, Default)]
pub(crate) struct Absentees {
    pub parked: EntityHashMap<Parked>,
    /// With the edition that refused each, so that its error is logged once.
    pub refused: EntityHashMap<u64>,
    /// Those that have lost their `Agent` since the last run. They may have another by now.
    pub removed: EntityHashSet,
}
