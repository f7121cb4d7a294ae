use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use moonsteer::{AgentId, Simulation, Target};

use crate::components::AgentTarget;
use crate::frame::Frame;

/// An entity's agent, and its components as the plugin last saw or wrote them. Any difference is the game's doing.
#[derive(Default)]
pub(crate) struct Link {
    pub id: AgentId,
    /// The last few that it had before it was disabled, which a load may bring back.
    pub former_ids: Vec<AgentId>,
    /// The plugin made the entity, and the game has yet to move it. So even with no script, it only follows.
    pub only_follows: bool,
    pub behaviour: String,
    pub translation: Vec3,
    pub velocity: Vec3,
    pub speed_scale: Option<f32>,
    pub aim: Aim,
}

#[derive(Default)]
pub(crate) struct Aim {
    pub component: Option<AgentTarget>,
    /// What that came to, and what the simulation made of it.
    pub sent: Option<Target>,
    pub held: Option<Target>,
    /// After a load, the component must be written whatever is held.
    pub is_stale: bool,
}

/// Which entity is which agent.
#[derive(Default)]
pub(crate) struct Links {
    pub by_entity: EntityHashMap<Link>,
    entities: HashMap<AgentId, Entity>,
    /// The simulation's count of restores, as last seen.
    pub restores: u64,
}

impl Links {
    pub fn insert(&mut self, entity: Entity, link: Link) {
        // After a load, an id may be given out again.
        self.entities.insert(link.id, entity).and_then(|former| self.by_entity.remove(&former));
        self.by_entity.insert(entity, link);
    }

    pub fn remove(&mut self, entity: Entity) -> Option<Link> {
        self.by_entity.remove(&entity).inspect(|link| _ = self.entities.remove(&link.id))
    }

    pub fn id(&self, entity: Entity) -> Option<AgentId> {
        self.by_entity.get(&entity).map(|link| link.id)
    }

    pub fn entity(&self, id: AgentId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }
}

/// The simulation, and which entity is which agent.
#[derive(Resource)]
pub struct Steering {
    simulation: Mutex<Simulation>,
    pub(crate) frame: Frame,
    links: Links,
    /// Packs or a level are still loading. New agents wait, and no steps are taken.
    pub(crate) awaits_packs: bool,
    pub(crate) awaits_level: bool,
    /// Goes up whenever an agent that was refused might now be taken.
    pub(crate) edition: u64,
}

impl Steering {
    pub(crate) fn new(simulation: Simulation, frame: Frame) -> Self {
        let links = Links { restores: simulation.telemetry().restores, ..Links::default() };
        Self {
            simulation: simulation.into(),
            frame,
            links,
            awaits_packs: false,
            awaits_level: false,
            edition: 0,
        }
    }

    pub(crate) fn parts(&mut self) -> (&mut Simulation, &mut Links, Frame) {
        (self.simulation.get_mut().unwrap_or_else(PoisonError::into_inner), &mut self.links, self.frame)
    }

    /// The simulation, behind a lock. Drop this before asking again.
    pub fn simulation(&self) -> MutexGuard<'_, Simulation> {
        self.simulation.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The simulation, for everything that it can do.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        self.parts().0
    }

    /// Whether the packs and the level have loaded. Until they have, new agents wait and no steps are taken.
    pub fn is_ready(&self) -> bool {
        !self.awaits_packs && !self.awaits_level
    }

    /// An entity's agent, once [`SteeringSystems`](crate::SteeringSystems) has run since it got its
    /// [`Agent`](crate::Agent).
    pub fn id(&self, entity: Entity) -> Option<AgentId> {
        self.links.id(entity)
    }

    /// An agent's entity.
    pub fn entity(&self, id: AgentId) -> Option<Entity> {
        self.links.entity(id)
    }

    /// A Bevy position or velocity in the simulation's coordinates.
    pub fn to_sim(&self, vector: Vec3) -> moonsteer::Vec3 {
        self.frame.to_sim(vector)
    }

    /// One of the simulation's positions or velocities in Bevy's coordinates.
    pub fn to_game(&self, vector: moonsteer::Vec3) -> Vec3 {
        self.frame.to_game(vector)
    }
}
