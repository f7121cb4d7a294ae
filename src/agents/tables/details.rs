use std::sync::Arc;

use crate::agents::{AgentId, Arrival, Individual, Mind, Rare, Record};
use crate::motion::Vehicle;
use crate::space::{BehaviourAccess, GroundAccess};

/// The part of an agent that a plain step does not read. A new field belongs here unless every step needs it.
#[derive(Clone, Debug)]
pub(crate) struct Details {
    pub id: AgentId,
    pub behaviour: u32,
    /// It comes from the behaviour, with this agent's own variation.
    pub vehicle: Vehicle,
    /// This is `None` until the agent has been given a behaviour.
    pub behaviour_access: Option<Arc<BehaviourAccess>>,
    /// This is the `speed` of the region that the agent was in when the step began.
    pub region_speed: f32,
    /// The game multiplies the top speed by this.
    pub game_speed: f32,
    pub arrival: Option<Arc<Arrival>>,
    /// This is false for a body that the game moves.
    pub is_scripted: bool,
    /// A script spawned it.
    pub is_offspring: bool,
    pub mind: Mind,
    /// It holds `me.memory`, and the `own` of each entry.
    pub record: Record,
    pub individual: Rare<Individual>,
    /// This is the step of its last think, or else the one on which it was given its brain.
    pub last_thought: u64,
    /// It counts the times that an obstacle or a solid edge has stopped the body.
    pub corrections: u64,
    pub user_data: u64,
}

impl Details {
    pub const MOST_GAME_SPEED: f32 = 1e3;

    pub fn new(id: AgentId) -> Self {
        Self {
            id,
            behaviour: 0,
            vehicle: Vehicle::default(),
            behaviour_access: None,
            region_speed: 1.0,
            game_speed: 1.0,
            arrival: None,
            is_scripted: false,
            is_offspring: false,
            mind: Mind::default(),
            record: Record::default(),
            individual: Rare::default(),
            last_thought: 0,
            corrections: 0,
            user_data: 0,
        }
    }

    /// Multiplies every factor on the top speed. `mind` is the agent's own, or a draft of that.
    #[inline]
    pub fn speed_factor(&self, mind: &Mind) -> f32 {
        mind.speed_scale * self.region_speed * self.game_speed
    }

    #[inline]
    pub fn access(&self) -> GroundAccess<'_> {
        let behaviour_access =
            self.behaviour_access.as_deref().unwrap_or(GroundAccess::NOBODY.behaviour_access);
        GroundAccess { behaviour_access, own_tags: self.mind.tags(), overlooks_moving: false }
    }
}
